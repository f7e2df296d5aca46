"""Reads prices: an answer of the Azure Retail Prices API, or a team's own table."""

from datetime import date

from diskscape.core.model.prices import Prices
from diskscape.core.sources.capture.text import decode, plain
from diskscape.core.sources.prices.retail import JSON_START, saved_answer
from diskscape.core.sources.prices.table import own_table
from diskscape.core.sources.prices.units import UnusablePrices

LARGEST_FILE = 16 << 20


def read_prices(data: bytes, saved_on: date, today: date) -> Prices:
    if len(data) > LARGEST_FILE:
        raise UnusablePrices(f"it is larger than {LARGEST_FILE >> 20} MiB; keep only the rows for storage")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise UnusablePrices("it is a workbook or an archive; save the sheet with the prices as CSV")
    text = decode(data, "the price file")
    if JSON_START.search(text):
        return saved_answer(plain(text), saved_on, today)
    return own_table(text, saved_on)
