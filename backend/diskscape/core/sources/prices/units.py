"""What both forms of a price list share: the unit of a price, and its one currency."""

import re
from collections.abc import Set

from diskscape.core.sources.capture import UnusableCapture

HOURS_A_MONTH = 730
HIGHEST_PRICE = 1e12
_UNIT = re.compile(
    r"(?:per )?([1-9]\d{0,5})? ?(?:(tib|tb)|gib|gb|iops|mi?bps|mi?b/s|disk)?[ /]*(?:per |and |a )?"
    r"(?:(hours?|hourly|hr?)|months?|monthly|mo)"
)


class UnusablePrices(UnusableCapture):
    def __init__(self, cause: str) -> None:
        super().__init__(f"the prices cannot be used: {cause}")


def to_monthly(unit: str) -> float | None:
    """The factor that turns a price for a unit such as 1 GiB/Hour into that for one GiB, or one disk, a month."""
    if not (found := _UNIT.fullmatch(" ".join(unit.lower().split()))):
        return None
    return (HOURS_A_MONTH if found[3] else 1) / int(found[1] or 1) / (1024 if found[2] else 1)


def one_currency(named: Set[str]) -> str:
    if len(named) > 1:
        raise UnusablePrices(f"they are in several currencies ({', '.join(sorted(named)[:5])}); keep only one")
    if not re.fullmatch("[A-Z]{3}", currency := next(iter(named), "")):
        raise UnusablePrices("their currency is not named; give it as three letters, such as EUR, in a column Currency")
    return currency
