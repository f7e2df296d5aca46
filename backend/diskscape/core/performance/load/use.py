"""Sums up each volume's load by the hour, which is all that the rules read of it apart from episodes."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import groupby
from math import isnan
from operator import mul

from diskscape.core.model.grouping import grouped
from diskscape.core.model.load import Episode, Load, LoadHistory, Use
from diskscape.core.model.stores import Disk
from diskscape.core.model.volumes import Volume
from diskscape.core.performance.gauges import AT_MOST
from diskscape.core.performance.load.episodes import find_episodes
from diskscape.core.performance.load.layout import LoadLayout, Meter
from diskscape.core.performance.load.rates import Rates, added, highest, mean_ms
from diskscape.core.performance.load.readings import LONGEST_DIP, SHORTEST, Readings

DAY, HOUR, QUARTER = 86_400, 3600, 900
DAYS_KEPT = 32
_REAL_LOAD, _BUSY_MS = 5, 500


def is_real_load(per_second: float, ms: float) -> bool:
    """The time of a few requests says little, unless they are few because each of them takes so long."""
    return per_second >= _REAL_LOAD or per_second * ms >= _BUSY_MS


def hourly_use(load: Load, layout: LoadLayout, episodes: Sequence[Episode]) -> dict[str, list[Use]]:
    """By the volume's key. An hour is right if `load` holds all that is known of it and of the 15 minutes before."""
    readings = Readings(load, layout)
    runs = ((hour, list(run)) for hour, run in groupby(range(len(load)), lambda index: load.starts[index] // HOUR))
    hours = {hour * HOUR: slice(run[0], run[-1] + 1) for hour, run in runs}
    unsure = {meter: _unsure(readings, meter) for meter in layout.meters}
    return {
        volume.key: found
        for volume in layout.volumes
        if (found := list(_hours(readings, volume, hours, unsure, [it for it in episodes if volume.key in it.mounts])))
    }


def merged(uses: Iterable[Use], start: int) -> Use:
    """Hours as one day."""
    uses = [Use(start), *uses]
    timed, slowest = sum(each.timed for each in uses), max(uses, key=lambda each: each.slowest_ms)
    return Use(
        start=start,
        sampled=sum(each.sampled for each in uses),
        checked=sum(each.checked for each in uses),
        held=sum(each.held for each in uses),
        on_credits=sum(each.on_credits for each in uses),
        peak_iops=max(each.peak_iops for each in uses),
        peak_throughput=max(each.peak_throughput for each in uses),
        timed=timed,
        write_ms=round(sum(each.write_ms * each.timed for each in uses) / (timed or 1), 2),
        slowest_ms=slowest.slowest_ms,
        slowest_at=slowest.slowest_at,
        cache_unchecked=sum(each.cache_unchecked for each in uses),
    )


def history_of(load: Load, layout: LoadLayout, now: datetime) -> LoadHistory | None:
    """For load that is all at hand, as in a capture. The server keeps the hours and the episodes instead."""
    if not (load := load.between((now.timestamp() // DAY - DAYS_KEPT + 1) * DAY, now.timestamp())):
        return None
    episodes = find_episodes(load, layout)
    days = {
        key: [merged(each, day * DAY) for day, each in grouped(hours, lambda hour: hour.start // DAY).items()]
        for key, hours in hourly_use(load, layout, episodes).items()
    }
    return LoadHistory([each for each in episodes if (now - each.end).total_seconds() < DAY], days)


def held_seconds(episodes: Iterable[Episode], start: float, end: float) -> int:
    """Those of the period that lie in any of the episodes."""
    seconds, reached = 0.0, start
    for since, until in sorted((it.start.timestamp(), min(it.end.timestamp(), end)) for it in episodes):
        seconds += max(until - max(since, reached), 0)
        reached = max(reached, until)
    return round(seconds)


def _unsure(readings: Readings, meter: Meter) -> set[int]:
    """The samples that could hide an episode. At a limit of the VM, a disk without samples may have caused one."""
    found = {at for indices in readings.doubts(meter).values() for at in indices}
    layout = readings.layout
    in_use = [key for key in meter.stores if layout.volumes_on[key] and layout.stores[key].kind != "resource"]
    if meter.is_of_vm and in_use:
        percent = readings.measured(meter)
        lacking = (at for at, share in enumerate(readings.sampled(in_use)) if not share)
        found.update(at for at in lacking if not percent or isnan(percent[at]))
    return found


def _hours(
    readings: Readings,
    volume: Volume,
    hours: dict[int, slice],
    unsure: dict[Meter, set[int]],
    episodes: Sequence[Episode],
) -> Iterator[Use]:
    load, keys = readings.load, readings.layout.keys[volume.key]
    if not keys or any(key not in readings.rates for key in keys):
        return
    # Peaks are those of its stores, since they are what is paid for.
    stores, meters = [readings.rates[key] for key in keys], [it for it in unsure if not set(keys).isdisjoint(it.stores)]
    iops, throughput = added([it.peaks("iops") for it in stores]), added([it.peaks("throughput") for it in stores])
    sampled = list(map(mul, load.lengths, readings.sampled(keys)))
    # Most VM sizes have no published cached limit, and that must not keep every other finding open.
    unpublished = [meter for meter in meters if meter.scope == "vm-cached" and not meter.base]
    unchecked = set[int]().union(*(unsure[meter] for meter in meters if meter not in unpublished))
    of_cache = set[int]().union(*(unsure[meter] for meter in unpublished)) - unchecked
    on_credits = {index for meter in meters for index in _on_credits(readings, meter, keys)}
    limited = {at for meter in meters for burst in (False, True) for at in readings.hits.get((meter, burst), ())}
    for episode in episodes:
        limited.update(load.indices(episode.start.timestamp(), episode.end.timestamp()))
    is_log = bool(volume.areas_with("log"))
    minutes = _minutes(load, readings.sources(volume), limited | unchecked | of_cache) if is_log else []
    quarters = list(_quarters(minutes))
    for hour, cut in hours.items():
        if not (seconds := round(sum(sampled[cut]))):
            continue
        own = [(end - start, ms) for start, end, ms in minutes if hour <= start < hour + HOUR]
        timed = sum(length for length, _ in own)
        slowest = max(((ms, end) for end, ms in quarters if hour < end <= hour + HOUR), default=(0, 0))
        indices = range(cut.start, cut.stop)
        yield Use(
            start=hour,
            sampled=seconds,
            checked=seconds - round(sum(sampled[index] for index in unchecked.intersection(indices))),
            held=held_seconds(episodes, hour, hour + HOUR),
            on_credits=readings.seconds(list(on_credits.intersection(indices))),
            peak_iops=round(highest(iops[cut])),
            peak_throughput=round(highest(throughput[cut])),
            timed=timed,
            write_ms=round(sum(length * ms for length, ms in own) / (timed or 1), 2),
            slowest_ms=round(slowest[0], 2),
            slowest_at=slowest[1],
            cache_unchecked=round(sum(sampled[index] for index in of_cache.intersection(indices))),
        )


def _on_credits(readings: Readings, meter: Meter, keys: Sequence[str]) -> list[int]:
    """Above a limit of the VM, only the volume that has most of the load depends on the burst."""
    if not (meter.base and meter.burst) or readings.bound(meter) <= AT_MOST * meter.base:
        return []
    disk = readings.layout.stores[meter.stores[0]]
    if meter.scope == "disk" and isinstance(disk, Disk) and disk.azure and disk.azure.bursting:
        return []  # Bursting on demand needs no credits.
    whole = readings.counted(meter).certain
    own = added([readings.counted(meter, key).certain for key in keys if key in meter.stores])
    return [index for index, each in enumerate(whole) if each > AT_MOST * meter.base and own[index] > each / 2]


def _minutes(load: Load, sources: Sequence[Rates], left_out: set[int]) -> list[tuple[int, int, float]]:
    """The start, the end and the mean time of a write, of each minute with real load at no limit."""
    times, counts = mean_ms(sources, "writes")
    found = []
    for _, run in groupby(range(len(load)), lambda index: load.starts[index] // SHORTEST):
        indices = list(run)
        start, end = load.starts[indices[0]], load.starts[indices[-1]] + load.lengths[indices[-1]]
        rows = [(times[at], counts[at] * load.lengths[at]) for at in indices if times[at] == times[at]]
        writes = sum(count for _, count in rows)
        mean = sum(ms * count for ms, count in rows) / (writes or 1)
        if is_real_load(writes / (end - start), mean) and left_out.isdisjoint(indices):
            found.append((start, end, mean))
    return found


def _quarters(minutes: Sequence[tuple[int, int, float]]) -> Iterator[tuple[int, float]]:
    """The end of each 15 such minutes in a row, and the time that writes took at least in each of them."""
    window = deque[tuple[int, int, float]]()
    for minute in minutes:
        if window and minute[0] - window[-1][1] > LONGEST_DIP:
            window.clear()
        window.append(minute)
        while len(window) > 1 and minute[1] - window[1][0] >= QUARTER:
            window.popleft()
        if minute[1] - window[0][0] >= QUARTER:
            yield minute[1], min(ms for _, _, ms in window)
