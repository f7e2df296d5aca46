"""Cost and savings as sheets. They have no row with a total, which a missing price would make wrong."""

from collections.abc import Iterator, Sequence

from fastapi.responses import StreamingResponse

from diskscape.core.cost.pricing import once_each
from diskscape.core.model.grouping import grouped
from diskscape.core.model.prices import Prices
from diskscape.core.views.cost import store_cost
from diskscape.server.accounts.auth import Caller
from diskscape.server.cost import bills
from diskscape.server.cost.savings import savings
from diskscape.server.exports.sheets import Cell, Format, download
from diskscape.server.prices.lists import in_force

_OF_PRICES = {"Currency": 10, "Why it has no price": 40, "Prices": 60}
_OF_COST = {"Hosts": 20, "SIDs": 10, "Disk or share": 24, "Name in Azure": 30, "Volumes": 36, "Storage": 36}
_OF_SAVINGS = {"Kind": 24, "Where": 28, "What": 50, "Storage": 36}
_NO_PRICES = (None, None, "Diskscape has no prices", None)


def export_cost(caller: Caller, kind: Format, system_id: int | None) -> StreamingResponse:
    with caller.reading() as db:
        prices, now = in_force(db, caller.runtime), caller.now
        hosts = bills.of_system(db, system_id, now) if system_id else list(bills.billed_hosts(db, now).values())
    return download("cost", kind, _OF_COST | {"Monthly cost": 14} | _OF_PRICES, _stores(hosts, prices), now)


def _stores(hosts: list[bills.BilledHost], prices: Prices | None) -> Iterator[Sequence[Cell]]:
    """One row for each, however many hosts have it."""
    pairs = enumerate((host, store) for host in hosts for store in host.bill.stores)
    for same in grouped(pairs, lambda each: each[1][1].id or each[0]).values():
        names, stores = [host.name for _, (host, _) in same], [store for _, (_, store) in same]
        [store] = once_each(stores)
        sids, volumes = {it for each in stores for it in each.sids}, {it for each in stores for it in each.volumes}
        row = (", ".join(names), ", ".join(sorted(sids)), store.label, store.name, ", ".join(sorted(volumes)))
        if prices:
            cost = store_cost(store, prices)
            yield *row, store.description, cost.monthly, prices.currency, cost.unknown, prices.origin
        else:
            yield *row, store.description, *_NO_PRICES


def export_savings(caller: Caller, kind: Format) -> StreamingResponse:
    with caller.reading() as db:
        found = savings(db, caller, prices := in_force(db, caller.runtime))
    rows = (
        (it.kind, it.place, it.summary, it.storage)
        + ((it.monthly, prices.currency, it.unknown, prices.origin) if prices else _NO_PRICES)
        for it in found
    )
    return download("savings", kind, _OF_SAVINGS | {"Monthly saving": 14} | _OF_PRICES, rows, caller.now)
