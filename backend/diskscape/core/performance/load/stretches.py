"""Finds the stretches at each limit, and tells which of them are one episode."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from diskscape.core.performance.gauges import AT_LEAST, AT_MOST
from diskscape.core.performance.load.layout import Meter
from diskscape.core.performance.load.readings import LONGEST_DIP, SHORTEST, Readings

# Counters are read a little early or late, which moves up to so many seconds of load from one sample to the next.
_JITTER = 2


class Stretch(NamedTuple):
    start: int
    end: int
    meter: Meter
    burst: bool

    @property
    def limit(self) -> str:
        return self.meter.name(self.burst)


def grouped_stretches(readings: Readings) -> list[list[Stretch]]:
    """A list for each episode, in order of time."""
    meters = dict.fromkeys(meter for meter, _ in readings.hits)
    found = [each for meter in meters for each in _stretches(readings, meter)]
    closed: list[list[Stretch]] = []
    groups: list[list[Stretch]] = []
    for stretch in sorted(found, key=lambda each: (each.start, each.end, each.limit, each.meter.stores)):
        own, others = [], []
        for group in groups:
            if not (near := [each for each in group if stretch.start - each.end <= LONGEST_DIP]):
                closed.append(group)
            elif any(_are_one(readings, each, stretch) for each in near):
                own += group
            else:
                others.append(group)
        groups = [*others, [*own, stretch]]
    return sorted([*closed, *groups], key=lambda group: min((it.start, it.limit, it.meter.stores) for it in group))


def _stretches(readings: Readings, meter: Meter) -> Iterator[Stretch]:
    """A burst that runs out is a stretch at each level. If either is too short for that, they are one."""
    hits = {burst: set(readings.hits.get((meter, burst), ())) for burst in (False, True)}
    for run in (run for part in _between_rises(readings, meter, hits) for run in _runs(readings, part)):
        levels = {burst: each.intersection(run) for burst, each in hits.items()}
        parts = [(burst, part) for burst, indices in levels.items() for part in _runs(readings, indices)]
        if len({burst for burst, _ in parts}) < 2:
            parts = [(max(levels, key=lambda burst: readings.seconds(list(levels[burst]))), run)]
        yield from (Stretch(*_span(readings, part), meter, burst) for burst, part in parts)


def _between_rises(readings: Readings, meter: Meter, hits: dict[bool, set[int]]) -> list[set[int]]:
    """A rise is no dip: load that goes on to pass a limit, by more than it fell short of it, was not held there."""
    indices, counted, lengths = sorted(hits[False] | hits[True]), readings.counted(meter), readings.load.lengths
    parts = [set(indices[:1])]
    for before, after in pairwise(indices):
        if after > before + 1 and (limit := meter.base if hits[True].isdisjoint((before, after)) else meter.burst):
            loads = counted.certain if counted.certain[before] >= AT_LEAST * limit else counted.likely
            if sum((loads[at] - AT_MOST * limit) * lengths[at] for at in range(before + 1, after)) > _JITTER * limit:
                parts.append(set())
        parts[-1].add(after)
    return parts


def _runs(readings: Readings, hits: set[int]) -> Iterator[list[int]]:
    """The samples of each run that is long enough for an episode."""
    runs: list[list[int]] = []
    for index in sorted(hits):
        if not runs or readings.load.starts[index] - _span(readings, runs[-1])[1] > LONGEST_DIP:
            runs.append([])
        runs[-1].append(index)
    for run in runs:
        start, end = _span(readings, run)
        # A few samples that happen to pass through the limit's range are no episode.
        if end - start >= SHORTEST and readings.seconds(run) >= min(SHORTEST, (end - start) / 2):
            yield run


def _span(readings: Readings, run: Sequence[int]) -> tuple[int, int]:
    load = readings.load
    return load.starts[run[0]], load.starts[run[-1]] + load.lengths[run[-1]]


def _are_one(readings: Readings, earlier: Stretch, later: Stretch) -> bool:
    overlap = min(earlier.end, later.end) - later.start
    shorter, longer = sorted(each.end - each.start for each in (earlier, later))
    store, vm = sorted((earlier.meter, later.meter), key=lambda meter: meter.is_of_vm)
    if not vm.is_of_vm:
        is_one_subject = not _beside(readings, store).isdisjoint(vm.stores)
    else:
        is_one_subject = (store.scope, store.stores) == (vm.scope, vm.stores)
    if is_one_subject:
        return earlier.limit == later.limit or overlap > shorter / 2
    if not vm.is_of_vm or overlap <= longer / 2:
        return False
    # Two limits at the same time are one episode if the same load is at both.
    during = readings.load.indices(later.start, later.start + overlap)
    common = sorted(_beside(readings, store).intersection(vm.stores))
    part = sum(readings.mean(readings.counted(vm, key).likely, during) for key in common)
    return part > readings.mean(readings.counted(vm).likely, during) / 2


def _beside(readings: Readings, meter: Meter) -> set[str]:
    """Its stores, and the others of the volumes on them."""
    layout = readings.layout
    return {
        *meter.stores,
        *(it for key in meter.stores for each in layout.volumes_on[key] for it in layout.keys[each.key]),
    }
