"""Figures over time, column by column: one timeline, and for each device or store an array per figure."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from math import nan
from operator import add, le
from typing import Generic, Literal, TypeAlias, TypeVar

K = TypeVar("K", bound=Hashable)
UNKNOWN = nan
"""A figure that a sample lacks. It is never equal to itself, and stays unknown in every sum."""

Column = Literal[
    # Requests per second as Linux counts them, bytes per second, and the mean milliseconds of one request.
    "reads",
    "writes",
    "read_bytes",
    "write_bytes",
    "read_ms",
    "write_ms",
    # The same for reads and writes together, only from sources that do not tell them apart.
    "requests",
    "bytes",
    "ms",
    # From Azure Monitor: how much of the limit and of the burst credits was used, and NetApp's flag (0 or 1).
    "iops_percent",
    "throughput_percent",
    "iops_credits_percent",
    "throughput_credits_percent",
    "limit_reached",
    # Of a sample that was made from others: their highest rates, their length, and the share of it that they cover.
    "peak_requests",
    "peak_bytes",
    "grain",
    "sampled",
]
SPLIT: tuple[Column, ...] = ("reads", "writes", "read_bytes", "write_bytes", "read_ms", "write_ms")
MEASURED: tuple[Column, ...] = (
    "iops_percent",
    "throughput_percent",
    "iops_credits_percent",
    "throughput_credits_percent",
    "limit_reached",
)
Values: TypeAlias = "array[float]"
Columns = dict[Column, Values]
"""Each is as long as the timeline. A column that is absent is unknown throughout."""


def filled(count: int, value: float = UNKNOWN) -> Values:
    return array("f", [value]) * count


@dataclass(frozen=True)
class Samples(Generic[K]):
    """In order of time and without overlap. Time that no sample covers is a gap."""

    starts: "array[int]" = field(default_factory=lambda: array("q"))
    """In seconds since 1970, UTC."""
    lengths: "array[int]" = field(default_factory=lambda: array("q"))
    series: dict[K, Columns] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.starts)

    @property
    def start(self) -> int:
        return self.starts[0]

    @property
    def end(self) -> int:
        return self.starts[-1] + self.lengths[-1]

    def indices(self, start: float, end: float) -> range:
        """Of the samples that overlap the period."""
        first = bisect_right(self.starts, start)
        first -= first > 0 and self.starts[first - 1] + self.lengths[first - 1] > start
        return range(first, bisect_left(self.starts, end))

    def between(self, start: float, end: float) -> "Samples[K]":
        found = self.indices(start, end)
        cut = slice(found.start, found.stop)
        series = {key: {name: each[cut] for name, each in columns.items()} for key, columns in self.series.items()}
        return Samples(self.starts[cut], self.lengths[cut], series)


class Collector(Generic[K]):
    """Gathers samples as a reader meets them: `begin` one, then `put` the figures of each device."""

    def __init__(self) -> None:
        self.starts, self.lengths = array("q"), array("q")
        self._rows: dict[tuple[K, tuple[Column, ...]], tuple[array[int], Values]] = {}

    def begin(self, start: int, seconds: int) -> None:
        self.starts.append(start)
        self.lengths.append(seconds)

    def put(self, key: K, names: tuple[Column, ...], values: Iterable[float]) -> None:
        """One value for each name."""
        if (rows := self._rows.get((key, names))) is None:
            rows = self._rows[key, names] = array("i"), array("f")
        rows[0].append(len(self.starts) - 1)
        rows[1].extend(values)

    @property
    def cells(self) -> int:
        """How many figures `finish` will hold, for readers to refuse what would not fit in memory."""
        return len(self.starts) * sum(len(names) for _, names in self._rows)

    def finish(self, missing: float = UNKNOWN) -> Samples[K]:
        """`missing` stands for a device that a sample does not list."""
        count, series = len(self.starts), dict[K, Columns]()
        every = array("i", range(count))
        for (key, names), (indices, values) in self._rows.items():
            columns = series.setdefault(key, {})
            for place, name in enumerate(names):
                own = values[place :: len(names)]
                if indices == every:
                    columns[name] = own
                else:
                    column = columns.setdefault(name, filled(count, missing))
                    for index, value in zip(indices, own, strict=True):
                        column[index] = value
        return joined([Samples(self.starts, self.lengths, series)])


def joined(pieces: Iterable[Samples[K]]) -> Samples[K]:
    """The same whatever the pieces' order, and however often a sample is repeated.

    Where samples overlap the shorter is kept, and takes from the longer only what it does not know itself.
    """
    ordered = sorted((piece for piece in pieces if piece), key=lambda piece: piece.start)
    whole = ordered[0] if len(ordered) == 1 else _in_a_row(ordered)
    if all(map(le, map(add, whole.starts, whole.lengths), whole.starts[1:])):
        return whole
    return _without_overlap(whole)


def _in_a_row(pieces: Sequence[Samples[K]]) -> Samples[K]:
    whole, unknown = Samples[K](), filled(sum(map(len, pieces)))
    for piece in pieces:
        place = slice(len(whole), len(whole) + len(piece))
        for key, columns in piece.series.items():
            own = whole.series.setdefault(key, {})
            for name, values in columns.items():
                if name not in own:
                    own[name] = unknown[:]
                own[name][place] = values
        whole.starts.extend(piece.starts)
        whole.lengths.extend(piece.lengths)
    return whole


def _without_overlap(whole: Samples[K]) -> Samples[K]:
    result, kept, displaced = Samples[K](), list[int](), list[int]()
    for index in sorted(range(len(whole)), key=lambda index: (whole.lengths[index], whole.starts[index])):
        start, seconds = whole.starts[index], whole.lengths[index]
        if found := result.indices(start, start + seconds):
            displaced.append(index)
        else:
            result.starts.insert(found.start, start)
            result.lengths.insert(found.start, seconds)
            kept.insert(found.start, index)
    pairs = list(_covered(whole, displaced, result))
    for key, columns in whole.series.items():
        own = result.series[key] = {name: array("f", [each[at] for at in kept]) for name, each in columns.items()}
        _borrow(own, columns, pairs, result.lengths, whole.lengths)
    return result


def _covered(whole: Samples[K], displaced: Iterable[int], result: Samples[K]) -> Iterator[tuple[int, int]]:
    """Each displaced sample, with each kept one whose middle lies in it."""
    for index in displaced:
        start, end = whole.starts[index], whole.starts[index] + whole.lengths[index]
        for place in result.indices(start, end):
            if start <= result.starts[place] + result.lengths[place] / 2 < end:
                yield index, place


def _borrow(
    own: Columns, other: Columns, pairs: Sequence[tuple[int, int]], lengths: Sequence[int], others: Sequence[int]
) -> None:
    rates = [own[name] for name in ("read_bytes", "bytes") if name in own]
    for index, place in pairs:
        has_rates = any(values[place] == values[place] for values in rates)
        for name, values in other.items():
            if (name in MEASURED or not has_rates) and own[name][place] != own[name][place]:
                own[name][place] = values[index]
        if not has_rates and others[index] > lengths[place] and any(each[place] == each[place] for each in rates):
            grain = own.setdefault("grain", filled(len(lengths)))
            if grain[place] != grain[place]:
                grain[place] = others[index]
