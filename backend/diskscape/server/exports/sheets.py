"""Writes rows as CSV or XLSX, a piece at a time. Text never becomes a formula or a link."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from itertools import chain, islice
from tempfile import TemporaryFile
from typing import Literal

from fastapi.responses import StreamingResponse
from xlsxwriter import Workbook

from diskscape.server.web import attachment

Format = Literal["csv", "xlsx"]
Cell = str | int | float | datetime | None
Rows = Iterable[Sequence[Cell]]

_TYPES: dict[Format, str] = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
_PIECE = 64 << 10
# Excel's limit, less the headings. XlsxWriter drops what lies beyond it without a word.
_ROWS_PER_SHEET = (1 << 20) - 1


def download(name: str, kind: Format, widths: Mapping[str, int], rows: Rows, now: datetime) -> StreamingResponse:
    """`widths` has each column's heading, and its width in characters."""
    body = _csv(chain([list(widths)], rows)) if kind == "csv" else _xlsx(name, widths, rows)
    headers = attachment(f"diskscape-{name}-{now:%Y-%m-%d}.{kind}")
    return StreamingResponse(body, media_type=_TYPES[kind], headers=headers)


def _csv(rows: Rows) -> Iterator[bytes]:
    # Without the mark, Excel takes the file for the local code page.
    buffer = io.StringIO()
    buffer.write("\ufeff")
    # Every text is quoted, since some locales split unquoted cells at a semicolon.
    writer = csv.writer(buffer, quoting=csv.QUOTE_NONNUMERIC)
    for row in rows:
        writer.writerow(map(_csv_cell, row))
        if buffer.tell() > _PIECE:
            yield buffer.getvalue().encode()
            buffer.seek(0)
            buffer.truncate()
    yield buffer.getvalue().encode()


def _csv_cell(cell: Cell) -> Cell:
    if isinstance(cell, datetime):
        return f"{cell:%Y-%m-%d %H:%M:%S}"
    if not isinstance(cell, str):
        return cell
    # A reader that splits at semicolons ignores the quotes, and starts a cell after each one and after each line.
    return re.sub(r'(^|[;\t\r\n])(?=[\s"]*[=+@-])', r"\1'", cell)


def _xlsx(name: str, widths: Mapping[str, int], rows: Rows) -> Iterator[bytes]:
    with TemporaryFile() as file:
        with Workbook(file, {"constant_memory": True, "remove_timezone": True}) as book:
            rest = iter(rows)
            _add_sheet(book, name.capitalize(), widths, islice(rest, _ROWS_PER_SHEET))
            for number, first in enumerate(rest, 2):
                more = chain([first], islice(rest, _ROWS_PER_SHEET - 1))
                _add_sheet(book, f"{name.capitalize()} {number}", widths, more)
        file.seek(0)
        yield from iter(lambda: file.read(_PIECE), b"")


def _add_sheet(book: Workbook, name: str, widths: Mapping[str, int], rows: Rows) -> None:
    bold, time = book.add_format({"bold": True}), book.add_format({"num_format": "yyyy-mm-dd hh:mm"})
    sheet, number = book.add_worksheet(name), 0
    for column, (heading, width) in enumerate(widths.items()):
        sheet.set_column(column, column, width)
        sheet.write_string(0, column, heading, bold)
    for number, row in enumerate(rows, 1):
        for column, cell in enumerate(row):
            if isinstance(cell, datetime):
                sheet.write_datetime(number, column, cell, time)
            elif isinstance(cell, str):
                # XlsxWriter takes text between <r> and </r> for its own markup.
                sheet.write_string(number, column, cell + " " * cell.endswith("</r>"))
            elif cell is not None:
                sheet.write_number(number, column, cell)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, number, len(widths) - 1)
