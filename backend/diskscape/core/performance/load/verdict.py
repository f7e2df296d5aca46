"""Answers for a period: was it the disks?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from itertools import takewhile
from math import isnan
from typing import Literal

from diskscape.core.limits.ceiling import format_rate
from diskscape.core.model.areas import DATA_AND_LOG
from diskscape.core.model.load import Episode, Load
from diskscape.core.model.volumes import Volume
from diskscape.core.model.wording import name_some, name_stores
from diskscape.core.performance.gauges import AT_LEAST, AT_MOST
from diskscape.core.performance.load.layout import LoadLayout, Meter
from diskscape.core.performance.load.rates import Direction, Rates, highest, mean_ms
from diskscape.core.performance.load.readings import SHORTEST, Doubt, Readings
from diskscape.core.performance.load.use import is_real_load
from diskscape.core.performance.load.wording import VM_LIMITS, length, load_on, milliseconds, period, told
from diskscape.core.performance.wording import sentence

Answer = Literal["at-limit", "slow", "unknown", "no-limit", "not-the-disks"]
"""The worst first."""
Span = tuple[datetime, datetime]
# Several times what any disk that SAP supports takes when it is at no limit.
_SLOW_LOG_MS, _SLOW_DATA_MS, _SLOW_SECONDS = 20, 50, 300
# At so many times these figures, one minute is too long.
_STALL_FACTOR = 10
_ROUNDING_SECONDS = 5


@dataclass(frozen=True)
class Verdict:
    answer: Answer
    text: str
    doubts: list[str]
    """Sentences on why an episode may have gone unseen."""
    gaps: list[Span]
    """When not all of the disks were sampled."""
    advice: list[str]
    """What would have helped in the episode that the text tells of."""


def verdict(
    load: Load, layout: LoadLayout, start: datetime, end: datetime, episodes: Sequence[Episode], zone: tzinfo = UTC
) -> Verdict:
    """`load` may be thinned, since `episodes` were found before that."""
    readings = Readings(load.between(start.timestamp(), end.timestamp()), layout)
    # Linux has no figures for NFS in iostat or sar, which must not hide the answer for a database on disks.
    has_database = any(volume.database_areas for volume in layout.volumes)
    shares = [each for each in layout.volumes if each.shares and each.areas]
    left_out = [each for each in shares if has_database and not each.database_areas and not readings.sources(each)]
    needed = [each for each in layout.volumes if _is_needed(each) and each not in left_out]
    keys = list(dict.fromkeys(key for each in needed for key in layout.keys[each.key]))
    gaps = list(_gaps(readings, keys, start.timestamp(), end.timestamp()))
    enough = min(SHORTEST, (end - start).total_seconds() / 2)
    doubts = [*_of_gaps(readings, keys, gaps, zone), *dict.fromkeys(_doubts(readings, needed, enough))]
    of_sap = [each for each in needed if each.areas]
    timed = [each for each in of_sap if each.areas_with(*DATA_AND_LOG)] or of_sap or needed
    too_long = min(_SLOW_SECONDS, (end - start).total_seconds() / 2)
    answer: Answer
    advice: list[str] = []
    if found := [each for each in episodes if each.start < end and each.end > start]:
        answer, (text, advice) = "at-limit", _of_episodes(layout, found, start, end, zone)
    elif slow := next(_slow(readings, timed, too_long), None):
        answer, text = "slow", f"It may have been the disks. No known limit was reached, but {slow}."
    elif doubts:
        answer, text = "unknown", f"It is not known whether it was the disks. {doubts[0]}"
    else:
        answer, text = _calm(readings, timed, too_long, period(start, end, zone), left_out)
    return Verdict(answer, text, doubts, gaps, advice)


def _is_needed(volume: Volume) -> bool:
    """SAP uses it, or its load counts against the VM's limits."""
    return bool(volume.areas or volume.store_kinds & {"data", "os", "unmapped"})


def _of_episodes(
    layout: LoadLayout, found: Sequence[Episode], start: datetime, end: datetime, zone: tzinfo
) -> tuple[str, list[str]]:
    database = {volume.key for volume in layout.volumes if volume.areas_with(*DATA_AND_LOG)}
    main = max(found, key=lambda it: (not database.isdisjoint(it.mounts), min(it.end, end) - max(it.start, start)))
    text = told(main.start, main.end, main.headline, zone)
    if database and database.isdisjoint(main.mounts) and all(layout.keys[key] for key in database):
        text += " It did not slow down any data or log volume."
    more = len(found) - 1
    return text + (f" The period has {more:,} more episode{'s' * (more > 1)}." if more else ""), main.advice


def _gaps(readings: Readings, keys: Sequence[str], start: float, end: float) -> Iterator[Span]:
    load, reached = readings.load, start
    rows = zip(load.starts, load.lengths, readings.sampled(keys), strict=True)
    whole = [
        (begin, begin + seconds)
        for begin, seconds, share in rows
        if share and (1 - share) * seconds <= _ROUNDING_SECONDS
    ]
    for begin, until in [*whole, (end, end)]:
        if begin - reached > _ROUNDING_SECONDS or not whole:
            yield datetime.fromtimestamp(reached, UTC), datetime.fromtimestamp(begin, UTC)
        reached = until


def _of_gaps(readings: Readings, keys: Sequence[str], gaps: Sequence[Span], zone: tzinfo) -> Iterator[str]:
    lacking = [readings.layout.stores[key] for key in keys if not any(readings.sampled([key]))]
    if not readings.load:
        yield f"There are no samples {period(*gaps[0], zone)}."
    elif not keys:
        yield "It is not known which disks this host uses."
    elif lacking:
        yield f"There are no samples of {name_stores(lacking)} {period(*gaps[0], zone)}."
    elif gaps:
        longest, more = max(gaps, key=lambda gap: gap[1] - gap[0]), len(gaps) - 1
        others = f", and in {more:,} more gap{'s' * (more > 1)}" * bool(more)
        yield f"Samples are missing {period(*longest, zone)}{others}."


def _doubts(readings: Readings, needed: Sequence[Volume], enough: float) -> Iterator[str]:
    of_sap = [volume for volume in needed if volume.areas] or needed
    keys = {key for volume in of_sap for key in readings.layout.keys[volume.key]}
    for meter in readings.layout.meters:
        for doubt, indices in readings.doubts(meter).items() if not keys.isdisjoint(meter.stores) else ():
            if readings.seconds(indices) >= enough:
                yield sentence(_doubt(readings, meter, doubt, indices))
    yield from _of_peaks(readings, keys)


def _thinned(readings: Readings) -> list[int]:
    """The samples that were made from finer ones, and are too long to show what happened for a few minutes."""
    rows = enumerate(zip(readings.load.lengths, readings.grains, strict=True))
    return [index for index, (seconds, grain) in rows if seconds > max(grain, _SLOW_SECONDS)]


def _of_peaks(readings: Readings, keys: set[str]) -> Iterator[str]:
    """What left a doubt in the finer samples shows only in their peaks now."""
    thinned, layout = _thinned(readings), readings.layout
    for meter in sorted(layout.meters, key=lambda each: each.is_of_vm) if thinned else ():
        if not meter.base or keys.isdisjoint(meter.stores):
            continue
        may_be_hits = meter.scope != "vm-cached" and not layout.cached.isdisjoint(meter.stores)
        most = AT_LEAST * meter.base if may_be_hits else AT_MOST * (meter.burst or meter.base)
        # The peaks of several disks may have come at the same time.
        peaks = [readings.rates[key].peaks(meter.metric) for key in meter.stores if key in readings.rates]
        if any(sum(each[index] for each in peaks if each[index] > 0) > most for index in thinned):
            yield f"Only averages and peaks were checked, and a peak may have been at {_limit_of(layout, meter)}."
            return


def _limit_of(layout: LoadLayout, meter: Meter) -> str:
    if meter.is_of_vm:
        return f"the {VM_LIMITS[meter.scope]} limit of the VM"
    return f"the limit of {layout.stores[meter.stores[0]].label}"


def _doubt(readings: Readings, meter: Meter, doubt: Doubt, indices: Sequence[int]) -> str:
    limit = _limit_of(readings.layout, meter)
    if doubt == "coarse":
        grain = length(max(readings.grains[index] for index in indices))
        return f"the samples are averages over {grain}, which can hide a few minutes at a limit"
    if doubt == "unknown-limit":
        return f"{limit} is not known"
    if doubt == "above-limit":
        known = format_rate(meter.metric, meter.burst or meter.base)
        return f"the load passed {known}, which should be {limit}, so the real limit is not known"
    return f"reads were high enough to reach {limit}, and Linux does not show how many the host cache answered"


def _slow(readings: Readings, volumes: Sequence[Volume], enough: float) -> Iterator[str]:
    for volume in volumes:
        if not (sources := readings.sources(volume)):
            continue
        # Where a log's writes have no time of their own, as in sar, that of all its requests still shows a slow disk.
        bounds: dict[Direction, int] = {"writes": _SLOW_LOG_MS} if volume.areas_with("log") else {}
        bounds["requests"] = _SLOW_DATA_MS
        for direction, most in bounds.items():
            times, counts = mean_ms(sources, direction)
            slow = [index for index, ms in enumerate(times) if ms > most and is_real_load(counts[index], ms)]
            stalled = [index for index in slow if times[index] > _STALL_FACTOR * most]
            hung = sum(_hung_before(readings, times, counts, index) for index in stalled)
            for indices, least in ((slow, enough), (stalled, min(enough, SHORTEST))):
                if indices and (seconds := readings.seconds(indices) + hung) >= least:
                    mean = sum(times[index] for index in indices) / len(indices)
                    yield f"{load_on(volume, direction)} took {milliseconds(mean)} for {length(seconds)}"


def _hung_before(readings: Readings, times: Sequence[float], counts: Sequence[float], index: int) -> int:
    """Linux counts a request when it ends, so a disk that hangs looks idle until then."""
    idle = takewhile(lambda earlier: counts[earlier] == 0, reversed(range(index)))
    waited = times[index] / 1000 * counts[index] * readings.load.lengths[index]
    return min(readings.seconds(list(idle)), round(waited))


def _is_timed(readings: Readings, source: Rates, enough: float) -> bool:
    """Whether the samples say how long its load took. A few requests can be too fast for Linux to time them."""
    times = [source.columns[name] for name in ("ms", "read_ms", "write_ms") if name in source.columns]
    if not times:
        return not highest(source.requests)
    busy = (at for at, count in enumerate(source.requests) if is_real_load(count, 0))
    return readings.seconds([at for at in busy if all(isnan(each[at]) for each in times)]) < enough


def _calm(
    readings: Readings, volumes: Sequence[Volume], enough: float, when: str, left_out: Sequence[Volume]
) -> tuple[Answer, str]:
    """Disks can be slow at no limit, so only their latency can clear them."""
    sources = [each for volume in volumes for each in readings.sources(volume)]
    unseen = f"; the samples do not cover NFS ({name_some([each.key for each in left_out])})" if left_out else ""
    if not any(highest(each.requests) for each in sources):
        why = f"No request to {name_some([each.key for each in volumes])} ended, as on disks that are idle or hang"
    elif not all(_is_timed(readings, each, enough) for each in sources):
        why = "The samples do not show latency"
    elif _thinned(readings):
        why = "Only averages were checked, which can hide a few slow minutes"
    else:
        text = f"It was not the disks. F{when[1:]}, no disk and no limit of the VM held the load back{unseen}."
        return "not-the-disks", text
    return "no-limit", f"It was not a limit of the disks or the VM: none was reached {when}. {why}{unseen}."
