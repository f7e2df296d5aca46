"""/etc/fstab."""

from diskscape.core.parsers.common import Parsed, parse_lines, unescape
from diskscape.core.parsers.mount import Mount


def parse_fstab(text: str) -> Parsed[Mount]:
    return parse_lines(text, _read, may_be_empty=True)


def _read(line: str) -> Mount | None:
    fields = line.split()
    if len(fields) < 3 or not (fields[1].startswith("/") or "swap" in fields[1:3] or fields[1] == "none"):
        return None
    options = fields[3] if len(fields) > 3 else "defaults"
    return Mount(unescape(fields[0]), unescape(fields[1]).rstrip("/") or "/", fields[2], tuple(options.split(",")))
