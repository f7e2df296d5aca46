"""Colour, wrapping and trees for `diskscape check`, which cannot wait for Rich to load."""

import os
import sys
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

_CODES = {"bold": "1", "dim": "2", "red": "31", "green": "32", "yellow": "33", "magenta": "35", "cyan": "36"}
_BRANCHES: Mapping[bool, tuple[str, str]] = {False: ("├── ", "│   "), True: ("└── ", "    ")}
_ASCII = str.maketrans("├└│─", "+`|-")
_NARROWEST, _USUAL_COLUMNS = 40, 80


class Node(NamedTuple):
    label: str
    children: Sequence["Node"] = ()


def styled(text: str, style: str) -> str:
    """`style` is such as "bold red". Only a terminal gets it."""
    if not text or not sys.stdout.isatty() or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return text
    return f"\x1b[{';'.join(_CODES[word] for word in style.split())}m{text}\x1b[0m"


def paragraph(text: str) -> str:
    """Indented and wrapped. A path or an address stays whole, so that it can be copied."""
    width = max(_columns() - 2, _NARROWEST)
    return textwrap.fill(
        text, width, initial_indent="  ", subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    )


def _columns() -> int:
    try:
        return os.get_terminal_size(sys.stdout.fileno()).columns or _USUAL_COLUMNS
    except (OSError, ValueError):
        return _USUAL_COLUMNS


def drawn(node: Node) -> Iterator[str]:
    yield node.label
    for place, child in enumerate(node.children, 1):
        branch, beside = _BRANCHES[place == len(node.children)]
        first, *rest = drawn(child)
        yield branch + first
        yield from (beside + line for line in rest)


def show(text: str) -> None:
    """Prints it even where the output cannot encode all of it."""
    encoding = sys.stdout.encoding
    print(text if encoding.lower() == "utf-8" else text.translate(_ASCII).encode(encoding, "replace").decode(encoding))
