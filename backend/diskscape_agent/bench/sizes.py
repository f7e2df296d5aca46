"""Sizes as people type and read them."""

import re

from diskscape_agent.errors import AgentError

MIB = 1 << 20
GIB = 1 << 30
SMALLEST = 4 * MIB

_UNITS = {"m": MIB, "g": GIB, "t": 1 << 40}


def parse(text: str) -> int:
    match = re.fullmatch(r"([0-9]{1,9}) ?([mgt])(ib)?", text.strip().lower())
    if not match or int(match.group(1)) * _UNITS[match.group(2)] < SMALLEST:
        raise AgentError(f"give a whole number of MiB, GiB or TiB, such as 512M or 8G, and at least {show(SMALLEST)}")
    return int(match.group(1)) * _UNITS[match.group(2)]


def show(size: int) -> str:
    return f"{size / GIB:,.1f} GiB" if size >= GIB else f"{size // MIB} MiB"
