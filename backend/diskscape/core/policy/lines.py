"""Finds the line of a key in a TOML text, which tomllib does not tell."""

import re
from collections import Counter
from collections.abc import Iterator

KeyPath = tuple[str | int, ...]

_KEY = r"""(?:[\w-]+|"[^"]*"|'[^']*')"""
_DOTTED = rf"{_KEY}(?:\s*\.\s*{_KEY})*"


def line_of(text: str, wanted: KeyPath) -> int:
    """The first line that shares the most with the path: a key of an inline table is on the line of that table."""
    best = (0, 1)
    for number, path in _paths(text):
        shared = next((n for n, pair in enumerate(zip(path, wanted, strict=False)) if pair[0] != pair[1]), len(path))
        if min(shared, len(wanted)) > best[0]:
            best = (min(shared, len(wanted)), number)
    return best[1]


def _paths(text: str) -> Iterator[tuple[int, KeyPath]]:
    table: KeyPath = ()
    entries: Counter[KeyPath] = Counter()
    for number, line in enumerate(text.split("\n"), 1):
        if header := re.match(rf"\s*(\[\[?)\s*({_DOTTED})\s*\]", line):
            table = _keys(header[2])
            if header[1] == "[[":
                entries[table] += 1
                table = (*table, entries[table] - 1)
            yield number, table
        elif assignment := re.match(rf"\s*({_DOTTED})\s*=", line):
            yield number, (*table, *_keys(assignment[1]))


def _keys(dotted: str) -> KeyPath:
    return tuple(key.strip("\"'") for key in re.findall(_KEY, dotted))
