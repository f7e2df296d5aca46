"""Storage that is paid for and not needed: unattached disks, and the findings of rules that look for waste."""

from collections.abc import Iterator

from sqlalchemy import select
from sqlalchemy.orm import Session

from diskscape.core.cost.billing import Billed, billed_disk
from diskscape.core.cost.pricing import cost_change, why_unpriced
from diskscape.core.model.azure import AzureDisk
from diskscape.core.model.prices import Prices
from diskscape.core.rules import catalogue
from diskscape.server.accounts.auth import Caller
from diskscape.server.cost.bills import fix_of
from diskscape.server.cost.schemas import SavingOut
from diskscape.server.db.audit import fields
from diskscape.server.db.azure import UnattachedDisk
from diskscape.server.db.cost import HostBill
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import Finding

_Found = tuple[SavingOut, list[Billed], list[Billed]]


def savings(db: Session, caller: Caller, prices: Prices | None) -> list[SavingOut]:
    """The largest first. Where several hosts find waste on one store, the smallest saving counts, once."""
    by_stores: dict[object, SavingOut] = {}
    for saving, before, after in (*_unattached(db, caller), *_of_findings(db)):
        if prices:
            change = cost_change(before, after, prices)
            saving.monthly = None if change.difference is None else 0 - change.difference
            saving.unknown = why_unpriced(change.unpriced) or None
        key = frozenset(each.id or saving.id for each in before) or saving.id
        by_stores[key] = min(saving, by_stores.get(key, saving), key=lambda each: each.monthly or 0)
    return sorted(by_stores.values(), key=lambda each: (-(each.monthly or 0), each.id))


def _unattached(db: Session, caller: Caller) -> Iterator[_Found]:
    swept = select(UnattachedDisk).where(UnattachedDisk.subscription_id.in_(caller.settings.azure_subscriptions))
    for row in db.scalars(swept):
        facts = AzureDisk(**fields(row, "resource_id", "storage_type", "size_gib", "tier", "iops", "mbps"))
        disk = billed_disk(facts, row.location, row.name)
        if row.observed_at <= caller.now - caller.settings.arm_lifetime:
            disk = disk._replace(unknown="Azure has not been read lately, so it may be in use by now")
        what = {"kind": "Unattached disk", "summary": f"{row.name} is attached to no VM", "storage": disk.description}
        yield SavingOut(id=row.resource_id, place=f"Resource group {row.resource_group}", **what), [disk], []


def _of_findings(db: Session) -> Iterator[_Found]:
    rules = {rule.id: rule.title for rule in catalogue().values() if rule.finds_waste}
    query = select(Finding, Host.name, HostBill.fixes).join(Host, Host.id == Finding.host_id)
    query = query.outerjoin(HostBill, HostBill.host_id == Host.id)
    for finding, host, fixes in db.execute(query.where(Finding.closed_at.is_(None), Finding.rule.in_(rules))):
        own = fix_of(finding, fixes)
        doubted = [Billed(None, "this finding", unknown="the latest evidence does not show it")]
        before, after = (own.before, own.after) if own else (doubted, [])
        saving = SavingOut(
            id=str(finding.id),
            kind=rules[finding.rule],
            summary=finding.view["summary"],
            place=host,
            storage="; ".join(dict.fromkeys(each.description for each in before)),
            host_id=finding.host_id,
            finding_id=finding.id,
        )
        yield saving, before, after
