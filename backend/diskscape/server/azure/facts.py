"""Stores what ARM says about VMs as dated versions, and hands it to judging."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from pydantic import TypeAdapter
from sqlalchemy import bindparam, delete, insert, select, update
from sqlalchemy.orm import Session

from diskscape.core.model.azure import ArmReading, AzureVm, Nic, vm_ids_for
from diskscape.core.model.signs import Placing, Sign
from diskscape.core.sources.parsing import Json
from diskscape.server.azure import changes
from diskscape.server.db.azure import Subscription, UnattachedDisk, Vm, VmVersion, short_name
from diskscape.server.db.engine import lock
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import HostState
from diskscape.server.db.owed import Work, owe, owe_judging
from diskscape.server.settings import Settings

_VM = TypeAdapter(AzureVm)
PLACING, SIGN = TypeAdapter(Placing), TypeAdapter(Sign)
_BY_ID = select(Vm).where(Vm.resource_id == bindparam("id"))
# Either database limits the parameters of one statement.
_IDS_AT_ONCE = 10_000


@dataclass(frozen=True)
class Observation:
    """A NIC with no facts, or a VM with no limits or power state, was not read this time and keeps what it had."""

    vm: AzureVm
    power_state: str | None


def subscription_of(resource_id: str) -> str:
    return resource_id.removeprefix("/subscriptions/").partition("/")[0]


def reading(db: Session, resource_id: str | None, settings: Settings) -> ArmReading | None:
    row = db.scalar(_BY_ID, {"id": resource_id}) if resource_id else None
    return as_reading(row, settings) if row else None


def as_reading(row: Vm, settings: Settings) -> ArmReading:
    return ArmReading(
        _VM.validate_python(row.facts), row.since, row.observed_at, row.observed_at + settings.arm_lifetime
    )


def owe_reading(db: Session, resource_id: str | None, settings: Settings, now: datetime) -> None:
    if not resource_id or subscription_of(resource_id) not in settings.azure_subscriptions:
        return
    # While its sweep fails, a request from each of a subscription's hosts would only fail too.
    subscription = db.get(Subscription, subscription_of(resource_id))
    if not (subscription and subscription.error):
        owe(db, Work.READ_VM, resource_id, now)


def store(
    db: Session,
    subscription_id: str,
    observations: Sequence[Observation],
    at: datetime,
    settings: Settings,
    now: datetime,
) -> None:
    """`at` is when the reading began, so a slow sweep never replaces a later read of one VM."""
    lock(db, f"azure:{subscription_id}")
    of_subscription = select(Vm).where(Vm.subscription_id == subscription_id)
    if len(observations) == 1:
        of_subscription = of_subscription.where(Vm.resource_id == observations[0].vm.resource_id)
    rows = {row.resource_id: row for row in db.scalars(of_subscription)}
    news, seen_again, readings = set(), [], {}
    for seen in observations:
        resource_id = seen.vm.resource_id or ""
        row = rows.get(resource_id)
        if row and row.observed_at > at:
            continue
        was_stale = row is not None and row.observed_at + settings.arm_lifetime <= now
        if row is None:
            row = rows[resource_id] = Vm(
                resource_id=resource_id, subscription_id=subscription_id, facts={}, observed_at=at
            )
        elif row.observed_at < at:
            seen_again.append(row.id)
        earlier = row.facts
        if _update(db, row, seen, at) or was_stale:
            news.add(resource_id)
        if earlier and row.facts is not earlier:
            readings[resource_id] = changes.Readings(earlier, row.observed_at, row.facts)
    changes.note(db, subscription_id, readings, at, now)
    for start in range(0, len(seen_again), _IDS_AT_ONCE):
        db.execute(update(Vm).where(Vm.id.in_(seen_again[start : start + _IDS_AT_ONCE])).values(observed_at=at))
    hosts = select(Host.id, Host.resource_id, HostState.awaits_arm).outerjoin(HostState)
    hosts = hosts.where(Host.is_in_subscription(subscription_id))
    read = {seen.vm.resource_id for seen in observations}
    affected = [host_id for host_id, vm, awaits in db.execute(hosts) if vm in news or (awaits and vm in read)]
    owe_judging(db, affected + _identify_hosts(db, {seen.vm.vm_id: seen.vm.resource_id for seen in observations}), now)


def owe_judging_for_stale(db: Session, settings: Settings, now: datetime) -> None:
    """For hosts with no report. If each of them were due at a time, all would be judged every few sweeps."""
    old = select(Host.id).join(Vm, Vm.resource_id == Host.resource_id).where(Host.retired_at.is_(None))
    old = old.where(Vm.observed_at <= now - settings.arm_lifetime)
    due = select(HostState).where(HostState.host_id.in_(old), HostState.report_id.is_(None), ~HostState.is_azure_stale)
    states = db.scalars(due.with_for_update(skip_locked=True)).all()
    for state in states:
        state.is_azure_stale = True
    owe_judging(db, (state.host_id for state in states), now)


def store_placings(db: Session, subscription_id: str, placings: Mapping[str, Placing], is_complete: bool) -> None:
    """What Azure Center for SAP solutions says. A listing that is not complete only adds VMs."""
    known = select(Vm.id, Vm.resource_id, Vm.registration).where(Vm.subscription_id == subscription_id)
    updates = []
    for vm_id, resource_id, earlier in db.execute(known):
        current = PLACING.dump_python(placings[resource_id], mode="json") if resource_id in placings else None
        if current != earlier and (is_complete or earlier is None):
            updates.append({"id": vm_id, "registration": current})
    if updates:
        db.execute(update(Vm), updates)


def store_unattached(db: Session, subscription_id: str, disks: Sequence[Json], at: datetime) -> None:
    db.execute(delete(UnattachedDisk).filter_by(subscription_id=subscription_id))
    if disks:
        rows = [disk | {"subscription_id": subscription_id, "observed_at": at} for disk in disks]
        db.execute(insert(UnattachedDisk), rows)


def _update(db: Session, row: Vm, seen: Observation, at: datetime) -> bool:
    vm, earlier = seen.vm, _VM.validate_python(row.facts)
    known_nics = {nic.resource_id: nic for nic in earlier.nics}
    nics = tuple(known_nics.get(nic.resource_id, nic) if nic == Nic(nic.resource_id) else nic for nic in vm.nics)
    limits = vm.limits or (earlier.limits if earlier.size == vm.size else None)
    resource_mib = limits.resource_disk_mib if limits else None
    vm = replace(vm, nics=nics, limits=limits, has_resource_disk=None if resource_mib is None else resource_mib > 0)
    row.name, row.resource_group, row.os_type = vm.name or "", vm.resource_group or "", vm.os_type
    row.host_name = short_name(vm.computer_name or row.name)
    row.power_state = seen.power_state or row.power_state
    if vm == earlier:
        return False
    row.facts, row.since = _VM.dump_python(vm, mode="json"), at
    db.add(VmVersion(vm=row, since=at, facts=row.facts))
    return True


def _identify_hosts(db: Session, resource_ids: Mapping[str | None, str | None]) -> list[int]:
    """Ties a host that cannot reach its metadata to the VM whose id is its DMI UUID."""
    identified = []
    for host in db.scalars(select(Host).where(Host.resource_id.is_(None), Host.dmi_uuid.is_not(None))):
        resource_id = next(filter(None, map(resource_ids.get, vm_ids_for(host.dmi_uuid or ""))), None)
        if resource_id and not db.scalar(select(Host.id).filter_by(resource_id=resource_id).limit(1)):
            host.resource_id = resource_id
            identified.append(host.id)
    return identified
