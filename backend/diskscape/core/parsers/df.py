"""`df`, with or without types, in blocks or human units."""

import re
from dataclasses import dataclass

from diskscape.core.parsers.common import Parsed, as_bytes, finish, not_understood, numbered_lines, unescape

_FIGURE = r"([\d.,]+[A-Za-z]{0,3}|-)"
_ROW = re.compile(rf"(\S.*?) {_FIGURE} {_FIGURE} {_FIGURE} (?:\d+ ?%|-) (/.*)")


@dataclass(frozen=True)
class Usage:
    source: str
    mount: str
    fs_type: str | None
    size_bytes: int | None
    used_bytes: int | None
    available_bytes: int | None


def parse_df(text: str) -> Parsed[Usage]:
    records, problems = [], []
    unit, has_types, wrapped, seen_header = 1024, False, "", False
    for number, line in numbered_lines(text):
        words = line.split()
        if row := _ROW.fullmatch(" ".join([*wrapped.split(), *words])):
            source, _, fs_type = row[1].rpartition(" ") if has_types else (row[1], "", "")
            size, used, available = (as_bytes(figure, unit) for figure in row.group(2, 3, 4))
            records.append(Usage(unescape(source), unescape(row[5]), fs_type or None, size, used, available))
            wrapped = ""
        elif len(words) == 1 and not wrapped:
            wrapped = words[0]
        elif not seen_header and not records and len(words) >= 6:
            seen_header, has_types = True, words[1].lower().startswith(("typ", "tipo"))
            if blocks := re.search(r" (\d{1,9}[KMGT]?)B?-bl", line, re.IGNORECASE):
                unit = as_bytes(blocks[1]) or unit
        else:
            problems.append(not_understood(number, line))
            wrapped = ""
    if wrapped:
        problems.append("its last line is cut off")
    return finish(records, problems)
