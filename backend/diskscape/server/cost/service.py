"""Prices the stored bills of hosts with the prices in force."""

from collections.abc import Iterable

from sqlalchemy import select

from diskscape.core.cost.pricing import cost_change, cost_of, why_unpriced
from diskscape.core.model.prices import Prices
from diskscape.core.views.cost import cost_view
from diskscape.server.accounts.auth import Caller
from diskscape.server.cost import bills, schemas
from diskscape.server.cost.savings import savings
from diskscape.server.db.base import existing
from diskscape.server.db.cost import HostBill
from diskscape.server.db.judging import Finding, SystemState
from diskscape.server.db.policy import System
from diskscape.server.prices.lists import in_force
from diskscape.server.prices.schemas import PriceListOut
from diskscape.server.web import Paging


def get_cost(caller: Caller, paging: Paging) -> schemas.CostOut:
    with caller.reading() as db:
        if (prices := in_force(db, caller.runtime)) is None:
            return schemas.CostOut(items=[], total=0, prices=None, cost=None, hosts=0, notes=[])
        hosts, members = bills.billed_hosts(db, caller.now), bills.members(db)
        systems = {it.id: it for it in db.scalars(select(System).join(SystemState, SystemState.system_id == System.id))}
        rows = []
        for system in systems.values():
            own = [hosts[key].of(sids) for key, sids in bills.sids_by_host(system, members).items() if key in hosts]
            database = systems.get(system.database_system_id or 0)
            names = {"sid": system.sid, "landscape": system.landscape, "database_sid": database and database.sid}
            rows.append(schemas.SystemCostRowOut(id=system.id, hosts=len(own), cost=_sum(own, prices), **names))
    rows.sort(key=lambda each: (-each.cost.priced_part, each.sid, each.id))
    return schemas.CostOut(
        items=rows[paging.offset :][: paging.limit],
        total=len(rows),
        prices=_described(prices),
        cost=_sum(hosts.values(), prices),
        hosts=len(hosts),
        notes=bills.notes_about(hosts.values()),
    )


def get_system_cost(caller: Caller, system_id: int) -> schemas.SystemCostOut:
    with caller.reading() as db:
        hosts, prices = bills.of_system(db, system_id, caller.now), in_force(db, caller.runtime)
    if prices is None:
        return schemas.SystemCostOut(prices=None, cost=None, hosts=[], notes=[])
    return schemas.SystemCostOut(
        prices=_described(prices),
        cost=_sum(hosts, prices),
        hosts=[schemas.HostCostOut(id=it.id, name=it.name, **vars(cost_view(it.bill, prices))) for it in hosts],
        notes=bills.notes_about(hosts),
    )


def list_savings(caller: Caller, paging: Paging) -> schemas.SavingsOut:
    with caller.reading() as db:
        found = savings(db, caller, prices := in_force(db, caller.runtime))
    part, lacking = round(sum(it.monthly or 0 for it in found), 2), [it for it in found if it.monthly is None]
    why = (lacking[0].unknown or "") if lacking else ""
    saving = schemas.SumOut(monthly=None if lacking else part, priced_part=part, unpriced=len(lacking), why=why)
    return schemas.SavingsOut(
        items=found[paging.offset :][: paging.limit],
        total=len(found),
        prices=_described(prices) if prices else None,
        saving=saving if prices else None,
    )


def get_finding_cost(caller: Caller, finding_id: int) -> schemas.FindingCostOut:
    with caller.reading() as db:
        finding = existing(db, Finding, finding_id, "finding")
        stored = db.scalar(select(HostBill.fixes).filter_by(host_id=finding.host_id))
        fix = None if finding.closed_at else bills.fix_of(finding, stored)
        prices = in_force(db, caller.runtime) if fix else None
    return schemas.FindingCostOut(change=cost_change(fix.before, fix.after, prices) if fix and prices else None)


def _sum(hosts: Iterable[bills.BilledHost], prices: Prices) -> schemas.SumOut:
    cost = cost_of((store for host in hosts for store in host.stores), prices)
    why = why_unpriced(cost.unpriced)
    return schemas.SumOut(monthly=cost.monthly, priced_part=cost.priced_part, unpriced=len(cost.unpriced), why=why)


def _described(prices: Prices) -> PriceListOut:
    return PriceListOut.model_validate(prices)
