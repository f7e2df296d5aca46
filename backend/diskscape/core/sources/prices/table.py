"""A team's own prices, as a spreadsheet saves them in CSV."""

import csv
import io
import re
from collections.abc import Iterable
from datetime import date
from itertools import islice
from typing import NamedTuple

from diskscape.core.model.prices import Prices, meter_named, region_named
from diskscape.core.sources.capture.text import printable
from diskscape.core.sources.prices.units import HIGHEST_PRICE, UnusablePrices, one_currency, to_monthly

# Patterns for the letters of a heading. Where a table has several of a column's, the earlier one counts.
_HEADINGS = {
    "meter": ("meter", "metername"),
    "price": ("price", "unitprice", "retailprice", "listprice"),
    "currency": ("currency", "currencycode"),
    "unit": ("unit", "unitofmeasure"),
    "region": ("armregionname", "region", "azureregion", "meterregion", "location"),
    "discount": ("(?!.*(?:price|after|discounted)).*discount.*",),
    "product": ("product", "productname"),
    "type": ("type", "pricetype"),
    "redundancy": (".*redundan.*", ".*replication.*"),
}
_REDUNDANCIES = {"LRS": r"(?<![a-z])(?:lrs|lo[ck]al)", "ZRS": r"(?<![a-z])(?:zrs|zon)"}
_PRICE_AND_MORE = re.compile(r"(?i:(.*price))(\s*[(\[/].*|\s+(?i:in|per)\s.*|\s+(?:[A-Z]{3}\b|[€£]).*)")
_LAST_HEADING_LINE = 50
_SYMBOLS = {"€": "EUR", "£": "GBP"}
_CURRENCY = re.compile(r"(?<![A-Za-z])[A-Z]{3}(?![A-Za-z])|[€£]")
# A file in a Windows code page has U+FFFD where its euro signs and no-break spaces were.
_NO_DIGITS = re.compile(r"[\s'\u2019%\ufffd¥₹₩]|(?<![A-Z])[A-Z]{0,2}\$|kr\.?|zł")
_MAY_BE_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


class _Row(NamedTuple):
    line: int
    cells: dict[str, str]

    def refused(self, column: str, why: str) -> UnusablePrices:
        return UnusablePrices(f'line {self.line} has the {column} "{printable(self.cells[column][:40])}", {why}')


def own_table(text: str, saved_on: date) -> Prices:
    headings, rows = _table(text)
    kept = [(row, meter) for row in rows if (meter := _meter(row)) and row.cells["price"]]
    if not kept:
        raise UnusablePrices("no row has a price and a meter that Diskscape knows, such as P30 LRS Disk")
    marks = _decimal_marks(_digits(row.cells[column]) for row in rows for column in ("price", "discount"))
    beside_price = _parts(headings["price"])[1]
    unit = found[0].strip() if (found := re.search(r"(?i)(?:\bper |/)[^)\]]*", _CURRENCY.sub("", beside_price))) else ""
    monthly: dict[str, dict[str, float]] = {}
    discounts = set()
    for row, meter in kept:
        discounts.add(discount := _discount(row, marks, "%" in headings.get("discount", "")))
        price = _number(row, "price", marks) * _factor(row, meter, unit) * (1 - discount / 100)
        if monthly.setdefault(region_named(row.cells["region"]), {}).setdefault(meter, price) != price:
            raise row.refused("meter", "which an earlier line gives another price for the same region")
    named = {row.cells["currency"].upper() for row, _ in kept} - {"", "$"}
    for cell in (beside_price, *(row.cells["price"] for row, _ in kept)):
        named.update(_CURRENCY.findall(cell))
    currency = one_currency({_SYMBOLS.get(each, printable(each[:10])) for each in named})
    return Prices("own-table", saved_on, currency, monthly, tuple(sorted(discounts)))


def _table(text: str) -> tuple[dict[str, str], list[_Row]]:
    """The headings, and the rows below them. The separator is the one with which the headings are found."""
    for separator in ",;\t|":
        reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
        lines = ((reader.line_num, cells) for cells in reader)
        above = list[tuple[int, list[str]]]()
        try:
            for line, cells in islice(lines, _LAST_HEADING_LINE):
                if {"meter", "price"} <= (columns := _columns(cells)).keys():
                    below = list(lines)
                    if "discount" not in columns:
                        _refuse_loose_discount([*above, *below])
                    rows = [_row(*each, columns, cells) for each in below]
                    return {name: cells[index] for name, index in columns.items()}, rows
                above.append((line, cells))
        except csv.Error:
            raise UnusablePrices(f"line {reader.line_num} is not CSV; check its quotation marks") from None
    raise UnusablePrices("the file is neither an answer of the Retail Prices API nor CSV with columns Meter and Price")


def _refuse_loose_discount(lines: Iterable[tuple[int, list[str]]]) -> None:
    """A discount in a line of its own may or may not be in the prices already."""
    for line, cells in lines:
        if "discount" in (text := " ".join(cells).lower()) and re.search(r"\d\s?%|discount\W+\d\d?\b", text):
            raise UnusablePrices(
                f"line {line} names a discount; put it in a column Discount, or remove it if the prices include it"
            )


def _parts(heading: str) -> tuple[str, str]:
    """Its letters, and what follows them in one such as Price in EUR."""
    found = _PRICE_AND_MORE.fullmatch(heading := heading.strip()[:100])
    name, rest = found.groups() if found else (heading, "")
    return re.sub(r"\(.*|[^a-z]", "", name.lower()), rest


def _columns(cells: list[str]) -> dict[str, int]:
    names, found = [_parts(cell)[0] for cell in cells], {}
    for column, patterns in _HEADINGS.items():
        fitting = ([index for index, name in enumerate(names) if re.fullmatch(each, name)] for each in patterns)
        if indexes := next(filter(None, fitting), None):
            found[column] = indexes
    if {"meter", "price"} <= found.keys() and (twice := [name for name, each in found.items() if each[1:]]):
        raise UnusablePrices(f"the table has two columns for the {twice[0]}; remove one")
    return {column: indexes[0] for column, indexes in found.items()}


def _row(line: int, cells: list[str], columns: dict[str, int], headings: list[str]) -> _Row:
    given = {name: cells[index].strip() for name, index in columns.items() if index < len(cells)}
    row = _Row(line, dict.fromkeys(_HEADINGS, "") | given)
    if any(map(str.strip, cells[len(headings) :])) and _meter(row):
        raise UnusablePrices(f"line {line} has more cells than the headings; put a number with a comma in quotes")
    if any("\n" in cell for cell in given.values()):
        raise UnusablePrices(f"a cell that ends in line {line} spans several lines; check its quotation marks")
    return row


def _meter(row: _Row) -> str | None:
    is_other_offer = re.search("reserv|saving|devtest", row.cells["type"].lower())
    meter = None if is_other_offer else meter_named(row.cells["meter"], row.cells["product"])
    return _with_redundancy(meter, row) if meter and re.search("[LZ]RS", meter) else meter


def _with_redundancy(meter: str, row: _Row) -> str:
    """A bare P30 is taken for LRS only if no column says otherwise."""
    if not (cell := row.cells["redundancy"].lower().strip("- ")):
        return meter
    named = [name for name, pattern in _REDUNDANCIES.items() if re.search(pattern, cell)]
    if len(named) != 1 or "geo" in cell:
        raise row.refused("redundancy", "which is neither LRS nor ZRS")
    if named[0] not in meter and re.search("(?i)[lz]rs", row.cells["meter"]):
        raise row.refused("redundancy", "but its meter names another one")
    return meter.replace("LRS", named[0])


def _digits(cell: str) -> str:
    return _NO_DIGITS.sub("", _CURRENCY.sub("", cell))


def _decimal_marks(numbers: Iterable[str]) -> set[str]:
    """Those that the table uses where they cannot separate thousands."""
    return {mark for each in numbers if not _MAY_BE_THOUSANDS.fullmatch(each) and (mark := _last_mark(each))}


def _last_mark(number: str) -> str:
    marks = re.findall("[.,]", number)
    return marks[-1] if marks and marks.count(marks[-1]) == 1 else ""


def _number(row: _Row, column: str, marks: set[str]) -> float:
    mark = _last_mark(digits := _digits(row.cells[column]))
    if _MAY_BE_THOUSANDS.fullmatch(digits):
        if len(marks) != 1:
            raise row.refused(column, "whose mark may separate thousands or decimals; write it with four decimals")
        [mark] = marks
    whole, _, fraction = digits.partition(mark or "\n")
    if re.fullmatch(r"\d+|\d{1,3}([.,]\d{3})+", whole or "0") and re.search(r"\d", digits):
        plain = re.sub("[.,]", "", whole) + "." + fraction
    else:
        plain = digits.replace(",", ".") if "e" in digits.lower() else ""
    if not re.fullmatch(r"(?ai)(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", plain[:100]) or float(plain[:100]) >= HIGHEST_PRICE:
        raise row.refused(column, "which is not a number from zero upwards")
    return float(plain[:100])


def _discount(row: _Row, marks: set[str], is_in_percent: bool) -> float:
    if not row.cells["discount"]:
        return 0
    percent = _number(row, "discount", marks)
    if 0 < percent < 1 and not (is_in_percent or "%" in row.cells["discount"]):
        raise row.refused("discount", "which may be a share or a percentage; write it as in 15%")
    if percent >= 100:
        raise row.refused("discount", "which is not under 100%")
    return percent


def _factor(row: _Row, meter: str, of_heading: str) -> float:
    """A disk of a tier is priced by the month. Any other price may be for an hour or a month, so it needs its unit."""
    unit = row.cells["unit"] or of_heading or ("month" if " Disk" in meter else "")
    if (factor := to_monthly(unit)) is None:
        raise _Row(row.line, {"unit": unit}).refused(
            "unit", "but it needs one such as 1/Month or 1 GiB/Hour in a column Unit"
        )
    return factor
