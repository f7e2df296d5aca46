"""Holds a run against each limit that can apply to it."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from diskscape.core.limits.ceiling import Limit, Metric, Scope
from diskscape.core.model.gaps import Gap
from diskscape.core.model.run import Run
from diskscape.core.performance.layout import Layout

# Throttled runs that were published lie between 0.93 and 1.05 of their limit, and none of the others above 0.84.
AT_LEAST, AT_MOST, CLOSE = 0.90, 1.10, 0.85
IO_UNIT = 256 << 10
_LARGEST_ACCELERATED = 64 << 10
_SMALLEST_STRIPE = 4 << 10


class Gauge(NamedTuple):
    """One level of one limit, in IOPS or bytes per second."""

    scope: Scope
    metric: Metric
    burst: bool
    limit: int
    measured: float
    unavoidable: float
    """The part of `measured` that the host cache cannot have kept from this limit."""
    has_cache_ceiling: bool
    """Whether a known cached limit is the ceiling for the rest."""
    is_buffered: bool = False
    """Whether Linux's page cache stood between the run and this limit. The figures then meet by chance."""

    @property
    def id(self) -> str:
        return f"{self.scope}-{self.metric}" + "-burst" * self.burst

    @property
    def is_by_writes(self) -> bool:
        """Where cache hits carry the total past a limit, the writes alone may still sit at it."""
        return AT_LEAST <= self.unavoidable / self.limit <= AT_MOST < self.measured / self.limit

    @property
    def ratio(self) -> float:
        return round((self.unavoidable if self.is_by_writes else self.measured) / self.limit, 6)

    @property
    def is_reached(self) -> bool:
        return AT_LEAST <= self.ratio <= AT_MOST and not self.is_buffered

    @property
    def is_passed(self) -> bool:
        return self.ratio > AT_MOST and (not self.has_cache_ceiling or self.unavoidable > AT_MOST * self.limit)


def gauges(run: Run, layout: Layout) -> Iterator[Gauge]:
    top = layout.ceiling
    for bound in top.bounds if top else ():
        measured = run.bytes_per_s if bound.metric == "throughput" else run.iops * operations_per_request(run, layout)
        if bound.metric == "iops" and (not run.iops or (run.tool == "dd" and not run.direct)):
            continue  # The page cache regroups dd's blocks, so their count says nothing.
        has_cache_ceiling = any(each.scope == "vm-cached" and each.base for each in bound.limits)
        for limit in bound.limits:
            yield from _levels(limit, bound.metric, measured, run, layout.is_cached, has_cache_ceiling)


def _levels(
    limit: Limit, metric: Metric, measured: float, run: Run, is_cached: bool, has_cache_ceiling: bool
) -> Iterator[Gauge]:
    written = measured * (run.write_bytes_per_s / run.bytes_per_s) if run.bytes_per_s else 0
    if limit.scope == "write-accelerator":
        if not written or run.io_size > _LARGEST_ACCELERATED:
            return
        measured = written
    unavoidable = written if is_cached and limit.scope != "vm-cached" else measured
    if limit.base:
        yield Gauge(limit.scope, metric, False, limit.base, measured, unavoidable, has_cache_ceiling)
        if limit.burst and limit.burst > limit.base:
            yield Gauge(limit.scope, metric, True, limit.burst, measured, unavoidable, has_cache_ceiling)


def operations_per_request(run: Run, layout: Layout) -> float:
    """Azure counts what reaches the disks: a request is split at each stripe, and Linux may merge neighbours."""
    disks = [device for device in run.devices if device.is_disk]
    ios, merges = sum(disk.ios for disk in disks), sum(disk.merges for disk in disks)
    unmerged = ios / (ios + merges) if merges > 0.1 * ios > 0 else 1
    seen = 1 if layout.stripe_size else _pieces_seen(run, ios + merges)
    return max(pieces_of(run.io_size, layout), seen) * unmerged


def pieces_of(io_size: float, layout: Layout) -> int:
    """How many operations one request counts as, before any merging."""
    units = [layout.stripe_size, None if layout.is_provisioned else IO_UNIT]
    return max([1, *(math.ceil(io_size / unit) for unit in units if unit)])


def _pieces_seen(run: Run, at_disks: int) -> int:
    """Other load and ramp time raise the disks' counts too, so only a clean power of two counts as a split."""
    requests = run.iops * (run.seconds or 0)
    if not requests or not at_disks or run.ramped:
        return 1
    pieces: int = 2 ** max(round(math.log2(at_disks / requests)), 0)
    is_clean = math.isclose(at_disks / requests, pieces, rel_tol=0.03) and run.io_size / pieces >= _SMALLEST_STRIPE
    return pieces if is_clean else 1


class Reach(NamedTuple):
    """What a layout sustains at one block size, with no help from the host cache or from bursting."""

    iops: float
    bytes_per_s: float
    bound_by: tuple[tuple[Scope, Metric], ...]
    gap: Gap | None
    """Why the truth may be lower."""


def reach(layout: Layout, io_size: float, writes: bool = True) -> Reach | None:
    top = layout.ceiling
    if top is None or not io_size:
        return None
    cost: dict[Metric, float] = {"iops": pieces_of(io_size, layout), "throughput": io_size}
    accelerated = writes and io_size <= _LARGEST_ACCELERATED
    rates = {
        (limit.scope, bound.metric): limit.base / cost[bound.metric]
        for bound in top.bounds
        for limit in bound.limits
        if limit.base and (accelerated or limit.scope != "write-accelerator")
    }
    if not rates:
        return None
    lowest = min(rates.values())
    ties = tuple(key for key, rate in rates.items() if rate <= 1.03 * lowest)
    return Reach(lowest, lowest * io_size, ties, top.iops.gap or top.throughput.gap)
