"""What a host's storage costs, as it is printed and served. Keys here are a promise."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from diskscape.core.cost.bill import Bill
from diskscape.core.cost.billing import Billed, Caveat
from diskscape.core.cost.pricing import Cost, CostChange, Unpriced, cost_change, cost_of, money, price_of
from diskscape.core.model.grouping import grouped
from diskscape.core.model.prices import Prices, PriceSource
from diskscape.core.sources.capture.text import printable

_LEFT_OUT = "VMs, transactions, snapshots, backups and the free space of NetApp capacity pools are not included."
_CAVEATS: dict[Caveat, str] = {
    "tier-by-size": "Where Azure Resource Manager was not read, a Premium SSD is priced at the tier of its size. A "
    "higher performance tier costs more.",
    "shares-unseen": "Where a host's mounts are not known, its NFS shares are missing. The agent reports them.",
    "outside-azure": "Storage that is declared as an NFS or iSCSI server of your own is not included.",
}


@dataclass(frozen=True)
class StoreCost:
    store: str
    name: str | None
    description: str
    volumes: list[str]
    monthly: float | None
    unknown: str | None
    """Why it has no price."""


@dataclass(frozen=True)
class VolumeCost:
    volume: str
    monthly: float | None
    """Of all the stores that it lies on."""
    shared_with: list[str]
    """The host's other volumes on those stores."""


@dataclass(frozen=True)
class FixCost:
    rule: str
    summary: str
    cost: CostChange


@dataclass(frozen=True)
class CostView(Cost):
    source: PriceSource
    date: str
    origin: str
    """The source and the date as a sentence."""
    stores: list[StoreCost]
    volumes: list[VolumeCost]
    fixes: list[FixCost]
    notes: list[str]


def cost_view(bill: Bill, prices: Prices) -> CostView:
    return CostView(
        **vars(cost_of(bill.stores, prices)),
        source=prices.source,
        date=str(prices.date),
        origin=prices.origin,
        stores=[store_cost(each, prices) for each in bill.stores],
        volumes=volume_costs(bill.stores, prices),
        fixes=[FixCost(each.rule, each.summary, cost_change(each.before, each.after, prices)) for each in bill.fixes],
        notes=notes_on(bill.caveats),
    )


def store_cost(store: Billed, prices: Prices) -> StoreCost:
    price = price_of(store, prices)
    monthly, unknown = (None, price.reason) if isinstance(price, Unpriced) else (round(price, 2), None)
    return StoreCost(store.label, store.name, store.description, list(store.volumes), monthly, unknown)


def volume_costs(stores: Sequence[Billed], prices: Prices) -> list[VolumeCost]:
    found = []
    for key, pairs in sorted(grouped(((key, it) for it in stores for key in it.volumes), lambda it: it[0]).items()):
        own = [store for _, store in pairs]
        others = {other for store in own for other in store.volumes} - {key}
        found.append(VolumeCost(key, cost_of(own, prices).monthly, sorted(others)))
    return found


def notes_on(caveats: Iterable[Caveat]) -> list[str]:
    applying = set(caveats)
    return [_LEFT_OUT, *(text for code, text in _CAVEATS.items() if code in applying)]


def cost_text(view: CostView) -> str:
    return "\n".join(map(printable, _lines(view)))


def _lines(view: CostView) -> Iterator[str]:
    def amount(monthly: float | None) -> str:
        return f"{'not known' if monthly is None else money(monthly, view.currency):>16}"

    if view.monthly is None:
        yield "Monthly cost of storage: not known, because not every disk and share below has a price."
    else:
        yield f"Monthly cost of storage: {money(view.monthly, view.currency)}"
    for store in view.stores:
        yield f"{amount(store.monthly)}  {store.store}: {'; '.join(filter(None, [store.description, store.unknown]))}"
    yield from ["By volume:"] * bool(view.volumes)
    for volume in view.volumes:
        yield f"{amount(volume.monthly)}  {volume.volume}" + " (shared with other volumes)" * bool(volume.shared_with)
    yield from ["If you fix a finding:"] * bool(view.fixes)
    yield from (f"  {each.summary}. {each.cost.text}" for each in view.fixes)
    yield from (view.origin, *view.notes)
