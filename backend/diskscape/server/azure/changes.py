"""Notes which hosts' VMs differ between two readings, so that the Activity Log is asked about those alone."""

from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from diskscape.core.sources.parsing import Json
from diskscape.server.db.activity import AzureChange
from diskscape.server.db.hosts import Host
from diskscape.server.db.owed import Work, owe

_OF_DISK = ("lun", "caching", "write_accelerator", "storage_type", "size_gib", "shared", "tier", "iops", "mbps")
_SETTINGS = ("size", "accelerated", "bursting", *_OF_DISK)


class Readings(NamedTuple):
    """Of one VM, as they are stored."""

    earlier: Json
    earlier_at: datetime
    later: Json


def note(db: Session, subscription_id: str, readings: Mapping[str, Readings], at: datetime, now: datetime) -> None:
    changed = {vm: resources for vm, each in readings.items() if (resources := _changed(each.earlier, each.later))}
    if not changed:
        return
    hosts = select(Host.id, Host.resource_id).where(Host.is_in_subscription(subscription_id))
    common = {"subscription_id": subscription_id, "at": at, "until": now, "ask_at": now}
    rows = [
        AzureChange(host_id=host_id, resources=changed[vm], since=readings[vm].earlier_at, **common)
        for host_id, vm in db.execute(hosts.where(Host.retired_at.is_(None)))
        if vm in changed
    ]
    if rows:
        db.add_all(rows)
        owe(db, Work.READ_ACTIVITY_LOG, subscription_id, now)


def _changed(earlier: Json, later: Json) -> dict[str, str]:
    """The VM is always among them, since a write to it can also change a disk's size or type."""
    before, after = _parts(earlier), _parts(later)
    keys = [key for key in before | after if key not in before or key not in after or _differs(before[key], after[key])]
    if not keys:
        return {}
    parts = [later, *(after.get(key) or before[key] for key in keys)]
    named = (part for part in parts if part.get("resource_id"))
    return {part["resource_id"]: part.get("name") or part["resource_id"].rpartition("/")[2] for part in named}


def _parts(vm: Json) -> dict[str | None, Json]:
    parts = filter(None, [vm, vm.get("os_disk"), *(vm.get("data_disks") or ()), *vm.get("nics", ())])
    return {part.get("resource_id") or part.get("name"): part for part in parts}


def _differs(before: Json, after: Json) -> bool:
    """A setting that only becomes known, as after an upgrade, has not changed."""
    return any(None not in (pair := (before.get(name), after.get(name))) and pair[0] != pair[1] for name in _SETTINGS)
