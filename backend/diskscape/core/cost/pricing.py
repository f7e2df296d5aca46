"""Sums and differences at the prices of one list, and so in one currency. A sum that lacks a price is no total."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from diskscape.core.cost.billing import Billed
from diskscape.core.model.grouping import grouped
from diskscape.core.model.prices import Prices

_MOST_NAMED = 3


@dataclass(frozen=True)
class Unpriced:
    store: str
    reason: str


@dataclass(frozen=True)
class Cost:
    monthly: float | None
    """Null unless every store has a price."""
    currency: str
    priced_part: float
    """What the stores that have a price cost."""
    unpriced: list[Unpriced]


@dataclass(frozen=True)
class CostChange:
    """Of the stores that a change touches. The others do not count, so they need no price."""

    before: float | None
    after: float | None
    difference: float | None
    currency: str
    unpriced: list[Unpriced]
    text: str
    origin: str
    """The source and the date of the prices."""


def price_of(store: Billed, prices: Prices) -> float | Unpriced:
    """For a month."""
    if store.unknown:
        return Unpriced(store.label, store.unknown)
    total = 0.0
    for meter, quantity in store.charges:
        if (price := prices.of(store.region, meter)) is None:
            where = f" in {store.region}" if store.region else ", or the region is not known"
            return Unpriced(store.label, f"there is no price for {meter}{where}")
        total += price * quantity
    return total


def once_each(stores: Iterable[Billed]) -> list[Billed]:
    """Of a disk or a share that several hosts have, a host that knows its charges decides."""
    found: dict[object, Billed] = {}
    for index, store in enumerate(stores):
        if (key := store.id or index) not in found or found[key].unknown:
            found[key] = store
    return list(found.values())


def cost_of(stores: Iterable[Billed], prices: Prices) -> Cost:
    amounts = [price_of(each, prices) for each in once_each(stores)]
    unpriced = [each for each in amounts if isinstance(each, Unpriced)]
    part = round(sum((each for each in amounts if isinstance(each, float)), 0.0), 2)
    return Cost(None if unpriced else part, prices.currency, part, unpriced)


def differing(before: Iterable[Billed], after: Iterable[Billed]) -> tuple[list[Billed], list[Billed]]:
    """Both sides, without the stores that are billed alike on each."""
    old, new = (Counter(each._replace(volumes=(), sids=()) for each in once_each(side)) for side in (before, after))
    return list((old - new).elements()), list((new - old).elements())


def cost_change(before: Iterable[Billed], after: Iterable[Billed], prices: Prices) -> CostChange:
    old, new = (cost_of(side, prices) for side in differing(before, after))
    unpriced = list(dict.fromkeys([*old.unpriced, *new.unpriced]))
    difference = None if unpriced else round(new.priced_part - old.priced_part, 2)
    if difference is None:
        text = f"The change in cost is not known. {why_unpriced(unpriced)}"
    elif difference:
        text = (
            f"Storage costs {money(abs(difference), prices.currency)} a month {'more' if difference > 0 else 'less'}."
        )
    else:
        text = "The monthly cost of storage does not change."
    return CostChange(old.monthly, new.monthly, difference, prices.currency, unpriced, text, prices.origin)


def money(amount: float, currency: str) -> str:
    return f"{amount:,.2f} {currency}"


def why_unpriced(unpriced: list[Unpriced]) -> str:
    """Each reason once, with the first store that it holds for."""
    firsts = [same[0] for same in grouped(unpriced, lambda each: each.reason).values()]
    named = [f"For {each.store}, {each.reason}." for each in firsts[:_MOST_NAMED]]
    more = len(unpriced) - len(named)
    return " ".join(named) + f" A price is also missing for {more} more." * bool(more)
