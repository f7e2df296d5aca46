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

_BLANKS = re.compile(r"\s*")


class _Row(NamedTuple):
    region: str
    meter: str
    since: date | None
    monthly: float | None
    """None if it is billed in a way that is not understood."""
    currency: str


def saved_answer(text: str, saved_on: date, today: date) -> Prices:
    """A page, several pages one after another or in a list, or a list of their items."""
    rows = _rows((item for document in _documents(text) for item in items_in(document)), today)
    newest = max((row.since for row in rows if row.since), default=saved_on)
    return replace(_prices(rows, newest), source="saved-answer")


def retail_prices(items: Iterable[Json], today: date) -> Prices:
    return _prices(_rows(items, today), today)


def items_in(document: object) -> Iterator[Json]:
    for page in document if isinstance(document, list) else [document]:
        body = page if isinstance(page, dict) else {}
        items = body.get("Items", [body] if "meterName" in body else None)
        if not isinstance(items, list) or not all(isinstance(each, dict) for each in items):
            raise UnusablePrices('the JSON is not an answer of the Retail Prices API, which has a list named "Items"')
        yield from ({"currencyCode": body.get("BillingCurrency")} | each for each in items)


def _documents(text: str) -> Iterator[object]:
    decoder, at = json.JSONDecoder(), 0
    while (blanks := _BLANKS.match(text, at)) and blanks.end() < len(text):
        try:
            document, at = decoder.raw_decode(text, blanks.end())
        except (ValueError, RecursionError):
            raise UnusablePrices("the JSON is cut off or damaged; save the answer again") from None
        yield document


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
