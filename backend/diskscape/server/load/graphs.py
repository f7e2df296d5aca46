"""Turns a host's samples into the series of its graphs: one for each volume, and the VM's totals."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from math import isnan

from diskscape.core.limits.view import BoundView
from diskscape.core.model.load import Load
from diskscape.core.model.thinning import thinned
from diskscape.core.performance.load.series import VolumeSeries, vm_series, volume_series
from diskscape.server.load.blocks import DAY, HOUR
from diskscape.server.load.episodes import seconds_of, time_of
from diskscape.server.load.layouts import Epoch
from diskscape.server.load.schemas import GapOut, LimitOut, LimitsOut, SeriesOut

MOST_POINTS = 500
_STEPS = (10, 20, 30, 60, 120, 180, 300, 600, 1800, HOUR, 2 * HOUR, 3 * HOUR, DAY)
_TOTALS = {"vm-uncached": "The VM, against its uncached limit", "vm-cached": "The VM, against its cached limit"}
_FIGURES = {
    "iops": "iops",
    "peak_iops": "peak_iops",
    "bytes_per_s": "throughput",
    "peak_bytes_per_s": "peak_throughput",
    "read_ms": "read_ms",
    "write_ms": "write_ms",
    "ms": "ms",
}
"""The names in the answer, and in the core."""
_WHOLE_FROM, _SHORTEST_GAP = 0.95, 15


def in_few_points(load: Load, since: datetime, until: datetime) -> Load:
    seconds = (until - since).total_seconds()
    step = next(step for step in _STEPS if seconds / step <= MOST_POINTS - 2)
    return load if len(load) <= MOST_POINTS else thinned(load, step)


def series_of(load: Load, parts: Iterable[tuple[Epoch, Load]], since: datetime, until: datetime) -> list[SeriesOut]:
    """`parts` are the samples of `load`, layout by layout. A volume is unknown while its layout lacks it."""
    found, offset = dict[str, SeriesOut](), 0
    for epoch, part in parts:
        volumes = {volume.key: volume for volume in epoch.layout.volumes}
        for each in [*vm_series(part, epoch.layout), *volume_series(part, epoch.layout)] if part else ():
            if each.volume not in found:
                found[each.volume] = _empty(each.volume, len(load))
            series = found[each.volume]
            if volume := volumes.get(each.volume):
                series.role, series.sids = next((area.role for area in volume.areas), None), list(volume.sids)
            series.includes_others |= each.includes_others
            series.limits.append(_limits(time_of(epoch.since), each))
            for name, core_name in _FIGURES.items():
                getattr(series, name)[offset : offset + len(part)] = getattr(each, core_name)
        offset += len(part)
    shown = [series for series in found.values() if any(value is not None for value in series.iops)]
    whole = list(_whole_points(load, seconds_of(since), seconds_of(until)))
    for series in shown:
        covered = [index for index in whole if series.iops[index] is not None]
        series.gaps = list(_gaps(load, covered, seconds_of(since), seconds_of(until)))
    return shown


def _empty(key: str, points: int) -> SeriesOut:
    described = {"key": key, "label": _TOTALS.get(key, key), "is_total": key in _TOTALS, "role": None, "sids": []}
    return SeriesOut(
        **described, includes_others=False, limits=[], gaps=[], **{name: [None] * points for name in _FIGURES}
    )


def _limits(since: datetime, series: VolumeSeries) -> LimitsOut:
    def limit(bound: BoundView | None) -> LimitOut:
        if bound is None:
            return LimitOut(base=None, burst=None, is_known=False)
        return LimitOut(base=bound.value, burst=bound.burst, is_known=bound.unknown is None)

    iops, throughput = (series.ceiling.iops, series.ceiling.throughput) if series.ceiling else (None, None)
    return LimitsOut(since=since, iops=limit(iops), throughput=limit(throughput))


def _whole_points(load: Load, since: int, until: int) -> Iterator[int]:
    """A thinned point may stand for a time of which only a part was sampled."""
    shares = [columns["sampled"] for columns in load.series.values() if "sampled" in columns]
    for index, (start, length) in enumerate(zip(load.starts, load.lengths, strict=True)):
        share = max((each[index] for each in shares if not isnan(each[index])), default=1)
        if share * length >= _WHOLE_FROM * (min(start + length, until) - max(start, since)):
            yield index


def _gaps(load: Load, covered: Sequence[int], since: int, until: int) -> Iterator[GapOut]:
    ends = [since, *(load.starts[index] + load.lengths[index] for index in covered)]
    for end, start in zip(ends, [*(load.starts[index] for index in covered), until], strict=True):
        if start - end >= _SHORTEST_GAP:
            yield GapOut(start=time_of(end), end=time_of(start))
