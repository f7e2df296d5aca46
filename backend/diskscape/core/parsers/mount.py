"""`mount`, or /proc/mounts."""

import re
from dataclasses import dataclass

from diskscape.core.parsers.common import Parsed, parse_lines, unescape

# The atomic group takes the first " on /", which keeps the match linear on a hostile line.
_PRINTED = re.compile(r"(?>(.*?\S) ++on ++(?=/))(.*?\S) ++type ++(\S++) ++\(([^()]*+)\)(?: ++\[.*\])?")
_TABLE = re.compile(r"(\S+)\s+(/\S*)\s+(\S+)\s+(\S+)\s+\d+\s+\d+")


@dataclass(frozen=True)
class Mount:
    source: str
    mount: str
    fs_type: str | None
    options: tuple[str, ...] = ()


def parse_mount(text: str) -> Parsed[Mount]:
    return parse_lines(text, _read, ignore=r"#|(sudo )?(mount|cat /proc/mounts)$")


def _read(line: str) -> Mount | None:
    if not (found := _PRINTED.fullmatch(line) or _TABLE.fullmatch(line)):
        return None
    return Mount(unescape(found[1]), unescape(found[2]), found[3], tuple(found[4].split(",")))
