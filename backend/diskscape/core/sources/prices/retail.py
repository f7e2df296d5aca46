"""Answers of the Azure Retail Prices API."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from diskscape.core.model.prices import FREE_OF_V2, Prices, meter_named, region_named
from diskscape.core.sources.parsing import Json, as_text
from diskscape.core.sources.prices.units import HIGHEST_PRICE, UnusablePrices, one_currency, to_monthly

JSON_START = re.compile(r'(?:\[\s*)?\{\s*"\w+"\s*:')
_MORE_PAGES = "The answer has further pages, which the file does not hold."


class _Row(NamedTuple):
    region: str
    meter: str
    since: date | None
    monthly: float | None
    """None if it is billed in a way that is not understood."""
    currency: str


def saved_answer(text: str, saved_on: date, today: date) -> Prices:
    """A page, several pages one after another or in a list, or a list of their items. Prompts may surround them."""
    pages = list(_pages(text))
    rows = _rows((item for page in pages for item in items_in(page)), today)
    newest = max((row.since for row in rows if row.since), default=saved_on)
    prices = replace(_prices(rows, newest), source="saved-answer")
    return replace(prices, warning=_MORE_PAGES) if pages[-1].get("NextPageLink") else prices


def retail_prices(items: Iterable[Json], today: date) -> Prices:
    return _prices(_rows(items, today), today)


def items_in(page: Json) -> Iterator[Json]:
    items = page.get("Items", [page] if "meterName" in page else None)
    if not isinstance(items, list) or not all(isinstance(each, dict) for each in items):
        raise UnusablePrices('the JSON is not an answer of the Retail Prices API, which has a list named "Items"')
    return ({"currencyCode": page.get("BillingCurrency")} | each for each in items)


def _pages(text: str) -> Iterator[Json]:
    decoder, at = json.JSONDecoder(), 0
    while found := JSON_START.search(text, at):
        try:
            document, at = decoder.raw_decode(text, found.start())
        except (ValueError, RecursionError):
            raise UnusablePrices("the JSON is cut off or damaged; save the answer again") from None
        for page in document if isinstance(document, list) else [document]:
            yield page if isinstance(page, dict) else {}


def _rows(items: Iterable[Json], today: date) -> list[_Row]:
    return [row for item in items if (row := _row(item, today))]


def _row(item: Json, today: date) -> _Row | None:
    def text(key: str) -> str:
        return as_text(item.get(key)) or ""

    meter, region = meter_named(text("meterName"), text("productName") or "none"), region_named(text("armRegionName"))
    price, since, until = item.get("retailPrice"), _day(text("effectiveStartDate")), _day(text("effectiveEndDate"))
    # A row at zero is the free share of Premium SSD v2, and never the price of what is above it.
    is_paid = isinstance(price, int | float) and 0 < price < HIGHEST_PRICE
    if not (meter and region and is_paid and text("type") == "Consumption"):
        return None
    if not (since or today) <= today <= (until or today):
        return None
    factor = to_monthly(text("unitOfMeasure"))
    is_flat = meter in FREE_OF_V2 or not item.get("tierMinimumUnits")
    monthly = item["retailPrice"] * factor if factor and is_flat else None
    return _Row(region, meter, since, monthly, text("currencyCode").upper())


def _day(text: str) -> date | None:
    try:
        return date.fromisoformat(text[:10])
    except ValueError:
        return None


def _prices(rows: list[_Row], day: date) -> Prices:
    """A meter whose newest rows disagree gets no price."""
    by_meter: dict[tuple[str, str], list[_Row]] = defaultdict(list)
    for row in rows:
        by_meter[row.region, row.meter].append(row)
    monthly: dict[str, dict[str, float]] = {}
    for (region, meter), same in by_meter.items():
        newest = max(row.since or date.min for row in same)
        price, *others = {row.monthly for row in same if (row.since or date.min) == newest}
        if price and not others:
            monthly.setdefault(region, {})[meter] = price
    currency = one_currency({row.currency for row in rows}) if rows else ""
    if not monthly:
        raise UnusablePrices("the answer holds no price of a managed disk, of NetApp Files or of Azure Files")
    return Prices("azure", day, currency, monthly)
