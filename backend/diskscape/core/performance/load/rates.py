"""The load of a store or a volume in one shape, whatever its source told apart."""

from array import array
from collections.abc import Iterable, Sequence
from functools import cached_property
from math import ceil
from operator import add, mul
from typing import Literal

from diskscape.core.limits.ceiling import Metric
from diskscape.core.model.samples import UNKNOWN, Column, Columns, filled
from diskscape.core.model.thinning import either, total
from diskscape.core.performance.gauges import IO_UNIT

Figures = Sequence[float]
Direction = Literal["reads", "writes", "requests"]
_NEARLY_ALL = 0.9
# Rates are printed with two decimals, which must not make two operations of a request of just 256 KiB.
_ROUNDING = 0.02


def highest(values: Iterable[float]) -> float:
    """Of those that are known."""
    return max(0.0, 0.0, *values)


def packed(values: Iterable[float]) -> Figures:
    """For what is kept: a list of floats takes four times the memory."""
    return array("d", list(values))


def is_complete(values: Figures) -> bool:
    return (whole := sum(values)) == whole


def added(parts: Sequence[Figures]) -> Figures:
    """Unknown where any part is."""
    return parts[0] if len(parts) == 1 else list(map(sum, zip(*parts, strict=True)))


class Rates:
    def __init__(self, columns: Columns, count: int, counts_by_size: bool) -> None:
        self.columns, self._count, self._counts_by_size = columns, count, counts_by_size

    def _column(self, name: Column) -> Figures:
        return self.columns.get(name) or filled(self._count)

    @cached_property
    def bytes(self) -> Figures:
        return packed(total(self.columns, "bytes", self._count))

    @cached_property
    def requests(self) -> Figures:
        return packed(total(self.columns, "requests", self._count))

    @cached_property
    def _written(self) -> Figures:
        """The writes' share of the bytes. What is not told apart may all have been reads."""
        pairs = zip(self._column("write_bytes"), self.bytes, strict=True)
        return packed([part / whole if part > 0 and whole > 0 else 0 for part, whole in pairs])

    def _part(self, name: Column, of: Column, writes: bool) -> Figures:
        if of not in self.columns:
            return self._column(name)
        shares = self._written if writes else [1 - share for share in self._written]
        return packed(either(self.columns.get(name), list(map(mul, self.columns[of], shares))))

    @cached_property
    def reads(self) -> Figures:
        return self._part("reads", "requests", False)

    @cached_property
    def writes(self) -> Figures:
        return self._part("writes", "requests", True)

    @cached_property
    def read_bytes(self) -> Figures:
        return self._part("read_bytes", "bytes", False)

    @cached_property
    def write_bytes(self) -> Figures:
        return self._part("write_bytes", "bytes", True)

    def count(self, direction: Direction) -> Figures:
        return self.reads if direction == "reads" else self.writes if direction == "writes" else self.requests

    def ms(self, direction: Direction) -> Figures:
        """A time for both directions together is that of one, where nearly all the load went that way."""
        if direction == "requests":
            spent = map(add, self._spent("reads", "read_ms"), self._spent("writes", "write_ms"))
            means = [each / count if count else UNKNOWN for each, count in zip(spent, self.requests, strict=True)]
            return either(self.columns.get("ms"), means)
        name: Column = "read_ms" if direction == "reads" else "write_ms"
        if "ms" not in self.columns:
            return self._column(name)
        if "write_bytes" not in self.columns:
            return filled(self._count)
        rows = zip(self.columns["ms"], self.count(direction), self.requests, strict=True)
        return either(self.columns.get(name), [ms if own >= _NEARLY_ALL * both else UNKNOWN for ms, own, both in rows])

    def _spent(self, count: Column, ms: Column) -> Figures:
        return [each and each * time for each, time in zip(self._column(count), self._column(ms), strict=True)]

    def directions(self, metric: Metric, at_least: bool = False) -> tuple[Figures, Figures]:
        """Reads and writes as Azure counts them: a request is one operation for each 256 KiB that it has begun.

        Only the mean size of requests is known. It is exact if all are alike, and `at_least` holds for any mix.
        """
        if metric == "throughput":
            return self.read_bytes, self.write_bytes
        return self._least_operations if at_least else self._operations

    @cached_property
    def _operations(self) -> tuple[Figures, Figures]:
        def counted(requests: Figures, moved: Figures) -> Figures:
            pairs = zip(requests, moved, strict=True)
            return [n * ceil(size / n / IO_UNIT - _ROUNDING) if size > n * IO_UNIT > 0 else n for n, size in pairs]

        if not self._counts_by_size:
            return self.reads, self.writes
        return packed(counted(self.reads, self.read_bytes)), packed(counted(self.writes, self.write_bytes))

    @cached_property
    def _least_operations(self) -> tuple[Figures, Figures]:
        def counted(requests: Figures, moved: Figures) -> Figures:
            return [size / IO_UNIT if size > n * IO_UNIT else n for n, size in zip(requests, moved, strict=True)]

        if not self._counts_by_size:
            return self.reads, self.writes
        return packed(counted(self.reads, self.read_bytes)), packed(counted(self.writes, self.write_bytes))

    @cached_property
    def operations(self) -> Figures:
        return packed(map(add, *self._operations))

    def of(self, metric: Metric) -> Figures:
        return self.operations if metric == "iops" else self.bytes

    def peaks(self, metric: Metric) -> Figures:
        """Of each sample, which may have been made from finer ones."""
        kept = self.columns.get("peak_requests" if metric == "iops" else "peak_bytes")
        if kept is None:
            return self.of(metric)
        return [peak if peak > mean else mean for peak, mean in zip(kept, self.of(metric), strict=True)]

    @cached_property
    def bounds(self) -> dict[Metric, float]:
        """What no sample exceeds. It is quick to find, and spares all further work on a quiet store."""

        def most(*names: Column) -> float:
            return sum(highest(self.columns[name]) for name in names if name in self.columns)

        moved = max(most("read_bytes", "write_bytes"), most("bytes"), most("peak_bytes"))
        requests = max(most("reads", "writes"), most("requests"), most("peak_requests"))
        return {"throughput": moved, "iops": requests + moved / IO_UNIT * self._counts_by_size}


def mean_ms(sources: Sequence[Rates], direction: Direction) -> tuple[Figures, Figures]:
    """For each sample, the mean time of a request to any of them, and the requests per second that it rests on."""
    counts = [each.count(direction) for each in sources]
    spent = [
        [count and count * ms for count, ms in zip(own, each.ms(direction), strict=True)]
        for each, own in zip(sources, counts, strict=True)
    ]
    whole = added(counts)
    return [time / count if count > 0 else UNKNOWN for time, count in zip(added(spent), whole, strict=True)], whole
