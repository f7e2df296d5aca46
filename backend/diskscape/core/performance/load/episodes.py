"""Episodes: what caused each stretch at a limit, and what it did to the volumes that it held."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from statistics import median

from diskscape.core.model.grouping import grouped
from diskscape.core.model.load import Episode, Latency, Load, volume_key
from diskscape.core.model.samples import Column
from diskscape.core.model.stores import Disk
from diskscape.core.model.volumes import Volume
from diskscape.core.performance.layout import Layout
from diskscape.core.performance.load.advice import advice_for
from diskscape.core.performance.load.layout import LoadLayout, Meter
from diskscape.core.performance.load.rates import Direction, highest, mean_ms
from diskscape.core.performance.load.readings import SHORTEST, Readings, without_repeats
from diskscape.core.performance.load.stretches import Stretch, grouped_stretches
from diskscape.core.performance.load.wording import Cause, headline_of, told

USUAL = 15 * 60
"""How far before an episode the usual latency is taken."""
CONTEXT = USUAL + 5 * SHORTEST
"""In seconds. An episode depends on no sample that is further from it, or from the episodes beside it."""
_LEAST_REQUESTS_PER_S, _LEAST_REQUESTS = 1, 30
_ALL_CREDITS = 95


def find_episodes(load: Load, layout: LoadLayout) -> list[Episode]:
    return [_episode(load, layout, group) for group in grouped_stretches(Readings(load, layout))]


def _episode(load: Load, layout: LoadLayout, group: Sequence[Stretch]) -> Episode:
    start, end = min(each.start for each in group), max(each.end for each in group)
    readings = Readings(load.between(start - USUAL, end), layout)
    by_limit = grouped(group, lambda each: each.limit)
    seconds = {limit: _seconds_at(readings, each) for limit, each in by_limit.items()}
    whole = _seconds_at(readings, group)
    limits = sorted(limit for limit in seconds if seconds[limit] > whole / 2) or [
        max(sorted(seconds), key=seconds.__getitem__)
    ]
    held = [each for limit in limits for each in by_limit[limit]]
    # Where the VM and a disk were both at their limits, the VM's held more.
    main = max(held, key=lambda each: (each.meter.is_of_vm, seconds[each.limit], each.meter.metric == "throughput"))
    during = readings.load.indices(start, end)
    meters = {key: each.meter for each in by_limit[main.limit] for key in each.meter.stores}
    loads = {key: readings.mean(readings.counted(meter, key).likely, during) for key, meter in meters.items()}
    stores = [key for key in layout.stores if any(key in each.meter.stores for each in held)]
    if main.meter.is_of_vm:
        stores = [key for key in stores if _has_load(readings, key, during)] or stores
    volumes = {each.key: each for key in stores for each in layout.volumes_on[key]}
    shares, mixed = _shares(readings, main.meter, loads, during)
    mounts = sorted(volumes, key=lambda key: (-shares.get(key, 0), key))
    latencies = list(_latencies(readings, [volumes[key] for key in mounts], during))
    disks = [disk for key in stores if isinstance(disk := layout.stores[key], Disk)]
    cause = _cause(readings, volumes[mounts[0]], shares, mixed, during) if mounts and shares.get(mounts[0]) else None
    hot = _hot_lun(readings, cause.volume, stores, main.meter, during) if cause and not main.meter.is_of_vm else None
    firsts = [by_limit[limit][0] for limit in limits]
    headline = headline_of(layout, held, cause, latencies, hot)
    if any(_had_no_credits(readings, each) for each in held):
        headline += " The burst credits had run out, as Azure Monitor measured."
    advice = advice_for(layout, firsts, cause, [volumes[key] for key in mounts], hot)
    at_own_limit = {key for each in held if not each.meter.is_of_vm for key in each.meter.stores}
    began, ended = datetime.fromtimestamp(start, UTC), datetime.fromtimestamp(end, UTC)
    return Episode(
        start=began,
        end=ended,
        limits=limits,
        luns=sorted(disk.lun for disk in disks if disk.kind == "data" and disk.lun is not None),
        mounts=mounts,
        shares={key: round(shares.get(key, 0), 3) for key in mounts},
        explanation=" ".join([told(began, ended, headline), *advice]),
        headline=headline,
        advice=advice,
        latencies=latencies,
        hot_lun=hot,
        stores=stores,
        stripes={key: Layout(volumes[key]).width for key in mounts if not at_own_limit.isdisjoint(layout.keys[key])},
        levels={each.limit: _level(readings, each) for each in firsts},
    )


def _seconds_at(readings: Readings, stretches: Sequence[Stretch]) -> int:
    """Without the dips, or a limit that was touched twice a minute would have held throughout."""
    found = set[int]()
    for start, end, meter, burst in stretches:
        found |= set(readings.load.indices(start, end)).intersection(readings.hits.get((meter, burst), ()))
    return readings.seconds(list(found))


def _had_no_credits(readings: Readings, stretch: Stretch) -> bool:
    name: Column = "iops_credits_percent" if stretch.meter.metric == "iops" else "throughput_credits_percent"
    used, during = readings.measured(stretch.meter, name) or (), readings.load.indices(stretch.start, stretch.end)
    return not stretch.burst and highest(used[during.start : during.stop]) >= _ALL_CREDITS


def _level(readings: Readings, stretch: Stretch) -> float:
    meter, during = stretch.meter, readings.load.indices(stretch.start, stretch.end)
    limit = (meter.burst if stretch.burst else meter.base) or 0
    return limit or round(readings.mean(readings.counted(meter).likely, during))


def _has_load(readings: Readings, key: str, during: range) -> bool:
    return key in readings.rates and readings.mean(readings.rates[key].requests, during) >= _LEAST_REQUESTS_PER_S


def _shares(
    readings: Readings, meter: Meter, loads: Mapping[str, float], during: range
) -> tuple[dict[str, float], dict[str, Sequence[str]]]:
    """Each volume's share of the limited load, and the volumes from which the samples do not tell it apart."""
    layout, whole = readings.layout, sum(loads.values()) or 1
    shares: dict[str, float] = defaultdict(float)
    mixed: dict[str, Sequence[str]] = {}
    for key, load in loads.items():
        volumes = layout.volumes_on[key]
        weights = {
            each.key: readings.mean(own.of(meter.metric), during) / len(each.stores)
            for each in volumes
            if (own := readings.rates.get(volume_key(each))) and any(own.bytes[at] >= 0 for at in during)
        }
        if others := [each.key for each in volumes if each.key not in weights]:
            weights |= dict.fromkeys(others, max(load - sum(weights.values()), 0) / len(others))
            mixed |= dict.fromkeys(others, others)
        for volume, weight in weights.items():
            shares[volume] += load / whole * weight / (sum(weights.values()) or 1)
    if meter.scope == "share" and len(without_repeats(loads.values())) < sum(map(bool, loads.values())):
        mixed = dict.fromkeys(shares, tuple(shares))
    return shares, mixed


def _cause(
    readings: Readings, volume: Volume, shares: Mapping[str, float], mixed: Mapping[str, Sequence[str]], during: range
) -> Cause:
    keys = readings.layout.keys[volume.key]
    sources = readings.sources(volume) or [readings.rates[key] for key in keys if key in readings.rates]
    requests = sum(readings.mean(each.requests, during) for each in sources)
    moved = sum(readings.mean(each.bytes, during) for each in sources)
    written = sum(readings.mean(each.write_bytes, during) for each in sources) / (moved or 1)
    is_told = all("write_bytes" in each.columns for each in sources)
    direction: Direction = "writes" if written > 0.8 else "reads" if written < 0.2 and is_told else "requests"
    together = mixed.get(volume.key, [volume.key])
    return Cause(volume, together, sum(shares[key] for key in together), direction, requests, moved)


def _latencies(readings: Readings, volumes: Sequence[Volume], during: range) -> Iterator[Latency]:
    for volume in volumes:
        if not (sources := readings.sources(volume)):
            continue
        keys = set(readings.layout.keys[volume.key])
        busy = {at for (meter, _), hits in readings.hits.items() if not keys.isdisjoint(meter.stores) for at in hits}
        reads, writes = (sum(readings.mean(it.count(way), during) for it in sources) for way in ("reads", "writes"))
        own: Direction = "writes" if volume.areas_with("log") or writes > reads else "reads"
        for direction in (own, "requests"):
            times, counts = mean_ms(sources, direction)
            requests = {at: counts[at] * readings.load.lengths[at] for at, ms in enumerate(times) if ms == ms}
            if (count := sum(requests.get(at, 0) for at in during)) >= _LEAST_REQUESTS:
                ms = round(sum(times[at] * requests[at] for at in during if at in requests) / count, 2)
                before = [at for at in requests if at < during.start and at not in busy]
                # The median, since the sample in which the episode began is partly of it.
                is_known = len(before) > 2 and sum(map(requests.__getitem__, before)) >= _LEAST_REQUESTS
                usual = round(median(times[at] for at in before), 2) if is_known else None
                yield Latency(volume.key, direction, ms, usual, usual is not None and ms >= max(2 * usual, usual + 1))
                break


def _hot_lun(readings: Readings, volume: Volume, stores: Sequence[str], meter: Meter, during: range) -> int | None:
    disk, keys = readings.layout.stores[stores[0]], readings.layout.keys[volume.key]
    is_linear = any(disk in each.disks and each.stripes and volume.width(each) == 1 for each in volume.segments)
    if len(stores) > 1 or len(keys) < 2 or not is_linear or volume.redundancy or not isinstance(disk, Disk):
        return None
    if not all(key in readings.rates for key in keys):
        return None
    loads = {key: readings.mean(readings.rates[key].of(meter.metric), during) for key in keys}
    own = loads.pop(stores[0])
    return disk.lun if max(loads.values()) < own / 2 else None
