"""`mount`, or /proc/mounts."""

import re
from dataclasses import dataclass

from diskscape.core.parsers.common import Parsed, parse_lines, unescape

_PRINTED = re.compile(r"(.+?) +on +(/.*?) +type +(\S+) +\(([^()]*)\)(?: +\[.*\])?")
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
    if not (found := (line.endswith((")", "]")) and _PRINTED.fullmatch(line)) or _TABLE.fullmatch(line)):
        return None
    return Mount(unescape(found[1]), unescape(found[2]), found[3], tuple(found[4].split(",")))
