"""Reads what Azure bills for hosts and systems."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from datetime import datetime
from typing import NamedTuple

from pydantic import TypeAdapter
from sqlalchemy import Text, cast, select
from sqlalchemy.orm import Session

from diskscape.core.cost.bill import Bill, BilledFix
from diskscape.core.cost.billing import Billed
from diskscape.core.views.cost import notes_on
from diskscape.server.db.base import existing
from diskscape.server.db.cost import HostBill
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import Finding, HostState, Membership
from diskscape.server.db.policy import System
from diskscape.server.landscape.hosts import stale_before

_FIXES = TypeAdapter(list[BilledFix])
_BILL = TypeAdapter(Bill)
_NOT_CHECKED = Bill([Billed(None, "the storage", unknown="Diskscape has no evidence that it could read")], [], [])


class BilledHost(NamedTuple):
    id: int
    name: str
    bill: Bill
    is_stale: bool

    @property
    def stores(self) -> list[Billed]:
        """Named so that they can stand among those of other hosts."""
        return [Billed(each.id, f"{each.label} of {self.name}", *each[2:]) for each in self.bill.stores]

    def of(self, sids: Collection[str]) -> "BilledHost":
        """With what these systems use, and what serves the whole host."""
        stores = [each for each in self.bill.stores if _serves(each.sids, sids)]
        fixes = [each for each in self.bill.fixes if _serves(each.sids, sids)]
        return self._replace(bill=self.bill._replace(stores=stores, fixes=fixes))


def _serves(own: Collection[str], sids: Collection[str]) -> bool:
    return not own or any(sid in sids for sid in own)


def billed_hosts(db: Session, now: datetime, ids: Collection[int] | None = None) -> dict[int, BilledHost]:
    """Those in service, by name. One that could not be checked has storage without a price."""
    # Read as text: decoding thousands of bills into lists first would double the objects that are made.
    parts = (cast(HostBill.stores, Text), cast(HostBill.fixes, Text), cast(HostBill.caveats, Text))
    query = select(Host.id, Host.name, HostState.reported_at, HostState.error, *parts).select_from(Host)
    query = query.outerjoin(HostState, HostState.host_id == Host.id).outerjoin(HostBill, HostBill.host_id == Host.id)
    query = query.where(Host.retired_at.is_(None), *([] if ids is None else [Host.id.in_(ids)]))
    return {
        host_id: BilledHost(
            host_id,
            name,
            _NOT_CHECKED if error or stores is None else _BILL.validate_json(f"[{stores},{fixes},{caveats}]"),
            bool(reported_at and reported_at < stale_before(now)),
        )
        for host_id, name, reported_at, error, stores, fixes, caveats in db.execute(query.order_by(Host.name, Host.id))
    }


def members(db: Session, system_ids: Collection[int] | None = None) -> dict[int, list[tuple[int, str]]]:
    """By system: the id of each host, with the SID."""
    query = select(Membership.system_id, Membership.host_id, System.sid).join(System)
    found = defaultdict(list)
    for system_id, host_id, sid in db.execute(query.where(System.id.in_(system_ids)) if system_ids else query):
        found[system_id].append((host_id, sid))
    return found


def sids_by_host(system: System, by_system: Mapping[int, list[tuple[int, str]]]) -> dict[int, set[str]]:
    sids = defaultdict(set)
    for host_id, sid in (each for included in system.included_ids for each in by_system.get(included, ())):
        sids[host_id].add(sid)
    return sids


def of_system(db: Session, system_id: int, now: datetime) -> list[BilledHost]:
    system = existing(db, System, system_id, "system")
    sids = sids_by_host(system, members(db, system.included_ids))
    return [host.of(sids[host.id]) for host in billed_hosts(db, now, list(sids)).values()]


def fix_of(finding: Finding, stored: object) -> BilledFix | None:
    """`stored` is the `fixes` of its host."""
    fixes = _FIXES.validate_python(stored or [])
    return next((each for each in fixes if (each.rule, each.subject) == (finding.rule, finding.subject)), None)


def notes_about(hosts: Iterable[BilledHost]) -> list[str]:
    hosts = list(hosts)
    late = "A host that has not reported lately counts with the storage that it last reported."
    return notes_on(code for host in hosts for code in host.bill.caveats) + [late] * any(it.is_stale for it in hosts)
