"""Holds each sample against each meter: was it at that limit, and could one tell?"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from operator import add
from typing import Literal, NamedTuple

from diskscape.core.model.load import Load, volume_key
from diskscape.core.model.samples import Column, filled
from diskscape.core.model.thinning import either
from diskscape.core.model.volumes import Volume
from diskscape.core.performance.gauges import AT_LEAST, AT_MOST, CLOSE
from diskscape.core.performance.load.layout import LoadLayout, Meter
from diskscape.core.performance.load.rates import Figures, Rates, added, is_complete, packed

SHORTEST, LONGEST_DIP = 60, 30
"""In seconds: an episode, and a dip that does not end it."""
Doubt = Literal["unknown-limit", "coarse", "above-limit", "cache"]
# The host cache answers in well under a millisecond, and a disk at its limit always has a request waiting.
_FASTEST_DISK_MS, _IN_FLIGHT = 1.0, 0.8
_ALIKE = 1.02


class Counted(NamedTuple):
    """What each sample counts against a meter. The guest sees neither cache hits nor the size of each request."""

    certain: Figures
    likely: Figures
    possible: Figures


class Readings:
    """What is worked out of a load is kept, since episodes, their causes and the verdict ask for the same."""

    def __init__(self, load: Load, layout: LoadLayout) -> None:
        self.load, self.layout = load, layout
        self.rates = {
            key: Rates(columns, len(load), key in layout.counted_by_size)
            for key, columns in load.series.items()
            if any(value == value for each in columns.values() for value in each)
        }
        self._counted: dict[tuple[Meter, str | None], Counted] = {}
        self._held_by_cache = set[int]()
        self.hits = self._all_hits()
        """The samples at each meter's base limit (False) and burst limit (True)."""

    def sources(self, volume: Volume) -> list[Rates]:
        """Those that add up to a volume's load. Empty if it was not sampled."""
        if own := self.rates.get(volume_key(volume)):
            return [own]
        keys = self.layout.keys[volume.key]
        return [self.rates[key] for key in keys] if all(key in self.rates for key in keys) else []

    def is_mixed(self, volume: Volume) -> bool:
        """Whether its sources hold the load of other volumes too."""
        shares_a_store = any(len(self.layout.volumes_on[key]) > 1 for key in self.layout.keys[volume.key])
        return shares_a_store and volume_key(volume) not in self.rates

    def sampled(self, keys: Sequence[str]) -> Figures:
        """The share of each sample for which all these stores have figures."""
        count = len(self.load)
        if not keys or any(key not in self.rates for key in keys):
            return filled(count, 0)
        parts = []
        for each in (self.rates[key] for key in keys):
            if "sampled" in each.columns or not (is_complete(each.bytes) and is_complete(each.requests)):
                shares = either(each.columns.get("sampled"), filled(count, 1))
                rows = zip(shares, map(add, each.bytes, each.requests), strict=True)
                parts.append([share if load == load else 0 for share, load in rows])
        return list(map(min, filled(count, 1), *parts)) if parts else filled(count, 1)

    def bound(self, meter: Meter) -> float:
        return sum(self.rates[key].bounds[meter.metric] for key in meter.stores if key in self.rates)

    def counted(self, meter: Meter, store: str | None = None) -> Counted:
        """Of one of the meter's stores, or of all. What is unknown counts as nothing here."""
        if (meter, store) not in self._counted:
            self._counted[meter, store] = self._of_store(meter, store) if store else self._of_all(meter)
        return self._counted[meter, store]

    def _of_all(self, meter: Meter) -> Counted:
        parts = [self.counted(meter, key) for key in meter.stores]
        if meter.scope == "share" and len(parts) > 1:
            once = [sum(without_repeats(values)) for values in zip(*(part.likely for part in parts), strict=True)]
            return Counted(once, once, once)
        return Counted(*(added(each) for each in zip(*parts, strict=True)))

    def _of_store(self, meter: Meter, key: str) -> Counted:
        if not (rates := self.rates.get(key)):
            return Counted(*[filled(len(self.load), 0)] * 3)
        reads, writes = map(_known, rates.directions(meter.metric))
        least_reads, least_writes = map(_known, rates.directions(meter.metric, at_least=True))
        both = packed(map(add, reads, writes))
        if meter.scope == "write-accelerator":
            return Counted(least_writes, writes, writes)
        if meter.scope == "vm-cached" or key not in self.layout.cached:
            return Counted(packed(map(add, least_reads, least_writes)), both, both)
        times = either(rates.columns.get("read_ms"), rates.columns.get("ms") or filled(len(reads)))
        likely, possible = list(writes), list(writes)
        for index, (ms, count) in enumerate(zip(times, rates.requests, strict=True)):
            if not (ms < _FASTEST_DISK_MS or ms * count < 1000 * _IN_FLIGHT or index in self._held_by_cache):
                possible[index] = both[index]
                likely[index] = both[index] if ms == ms else writes[index]
        return Counted(least_writes, packed(likely), packed(possible))

    def measured(self, meter: Meter, name: Column | None = None) -> Figures | None:
        """What Azure Monitor says of a meter: by default, the percentage of it that was used."""
        name = name or ("iops_percent" if meter.metric == "iops" else "throughput_percent")
        return self.load.series.get(meter.measured_as or "", {}).get(name)

    def _all_hits(self) -> dict[tuple[Meter, bool], list[int]]:
        found = {}
        for meter in self.layout.meters:
            for burst, indices in self._hits(meter):
                if indices:
                    found[meter, burst] = indices
                if meter.scope == "vm-cached":
                    self._held_by_cache.update(indices)
        return found

    def _hits(self, meter: Meter) -> Iterator[tuple[bool, list[int]]]:
        percent, bound = self.measured(meter), self.bound(meter)
        at_base, at_burst = (
            self._at(meter, limit, percent) if limit and bound >= AT_LEAST * limit else []
            for limit in (meter.base, meter.burst)
        )
        said = [index for index, each in enumerate(percent or ()) if AT_LEAST <= each / 100 <= AT_MOST]
        if said and meter.base and meter.burst:
            # Whether Azure's percentage stops at 100 during a burst is not documented.
            certain = self.counted(meter).certain
            said = [index for index in said if certain[index] <= AT_MOST * meter.base]
        if meter.metric == "throughput":
            said += [index for index, flag in enumerate(self.measured(meter, "limit_reached") or ()) if flag >= 0.5]
        yield False, sorted({*at_base, *said}) if said else at_base
        yield True, at_burst

    def _at(self, meter: Meter, limit: int, percent: Figures | None) -> list[int]:
        low, high, counted = AT_LEAST * limit, AT_MOST * limit, self.counted(meter)
        return [
            index
            for index, (certain, likely) in enumerate(zip(counted.certain, counted.likely, strict=True))
            if low <= certain <= high or (low <= likely <= high and not (percent and percent[index] < 100 * CLOSE))
        ]

    @cached_property
    def grains(self) -> Figures:
        """Over how many seconds each sample's figures were averaged when they were taken."""
        kept = [
            either(each["grain"], filled(len(self.load), 0)) for each in self.load.series.values() if "grain" in each
        ]
        if not kept:
            return self.load.lengths
        return [max(grains) or length for length, *grains in zip(self.load.lengths, *kept, strict=True)]

    @cached_property
    def _coarse(self) -> list[int]:
        # A sample of a minute may be a second or two longer.
        return [index for index, grain in enumerate(self.grains) if grain > SHORTEST + 5]

    def doubts(self, meter: Meter) -> dict[Doubt, list[int]]:
        """The samples in which an episode at this meter could have gone unseen, by the reason."""
        found: dict[Doubt, list[int]] = {}
        least, is_busy = AT_LEAST * meter.least, self.bound(meter) >= AT_LEAST * meter.least
        keys = [key for key in meter.stores if key in self.rates]
        if not keys or not (is_busy or self._coarse):
            return found
        at_base, at_burst = (self.hits.get((meter, burst), ()) for burst in (False, True))
        counted, percent = self.counted(meter), self.measured(meter) or self.measured(meter, "limit_reached")
        # At worst, half of the shortest episode lies in each of two samples.
        found["coarse"] = [
            index for index in self._coarse if counted.possible[index] * self.grains[index] >= least * SHORTEST / 2
        ]
        if not meter.base:
            peaks = added([_known(self.rates[key].peaks(meter.metric)) for key in keys])
            found["unknown-limit"] = [index for index, peak in enumerate(peaks) if peak >= least]
        elif is_busy:
            top = AT_MOST * (meter.burst or meter.base)
            found["above-limit"] = [index for index, each in enumerate(counted.certain) if each > top]
            if meter.scope != "vm-cached" and not self.layout.cached.isdisjoint(keys):
                rows = enumerate(zip(counted.certain, counted.possible, strict=True))
                found["cache"] = [at for at, (sure, most) in rows if most >= least and most - sure > 0.1 * least]
        settled = {*at_base, *at_burst}
        measured = {index for index, each in enumerate(percent or ()) if each == each}
        return {
            doubt: left
            for doubt, indices in found.items()
            if (left := [at for at in indices if at not in settled and (doubt == "coarse" or at not in measured)])
        }

    def seconds(self, indices: Sequence[int]) -> int:
        return sum(map(self.load.lengths.__getitem__, indices))

    def mean(self, values: Figures, indices: range) -> float:
        """Over the samples in which it is known."""
        rows = [(values[at], self.load.lengths[at]) for at in indices if values[at] == values[at]]
        return sum(value * seconds for value, seconds in rows) / (sum(seconds for _, seconds in rows) or 1)


def without_repeats(loads: Iterable[float]) -> list[float]:
    """Linux shows the same counters for several mounts of one share, though read a moment apart."""
    return [load for lower, load in pairwise([0, *sorted(loads)]) if load > _ALIKE * lower]


def _known(values: Figures) -> Figures:
    return values if is_complete(values) else [value if value == value else 0 for value in values]
