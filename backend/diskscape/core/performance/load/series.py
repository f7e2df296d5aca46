"""The load of each volume and of the VM with their limits, as graphs draw it. None is unknown."""

from collections.abc import Sequence
from dataclasses import dataclass

from diskscape.core.limits.ceiling import METRICS, Bound, Ceiling, Limit, ceiling
from diskscape.core.limits.view import CeilingView, ceiling_view
from diskscape.core.model.grouping import grouped
from diskscape.core.model.load import VM_CACHED, VM_UNCACHED, Load
from diskscape.core.model.samples import filled
from diskscape.core.performance.load.layout import LoadLayout
from diskscape.core.performance.load.rates import Figures, Rates, added, mean_ms
from diskscape.core.performance.load.readings import Readings

Points = list[float | None]


@dataclass(frozen=True)
class VolumeSeries:
    """Each list has a point for each sample of the load. Rates are in IOPS and bytes per second."""

    volume: str
    """Its key, or that of one of the VM's limits."""
    iops: Points
    throughput: Points
    peak_iops: Points
    """Of a thinned sample, the peaks of the volume's disks added up."""
    peak_throughput: Points
    read_ms: Points
    write_ms: Points
    ms: Points
    ceiling: CeilingView | None
    includes_others: bool = False
    """Whether these are the figures of disks that it shares with other volumes."""


def volume_series(load: Load, layout: LoadLayout) -> list[VolumeSeries]:
    """A volume that was not sampled is unknown throughout."""
    readings = Readings(load, layout)
    return [
        _series(each.key, readings.sources(each), len(load), ceiling(each, layout.vm), readings.is_mixed(each))
        for each in layout.volumes
    ]


def vm_series(load: Load, layout: LoadLayout) -> list[VolumeSeries]:
    """What counts against the VM's uncached and cached limits. Reads that the cache answered are not in the first."""
    readings, found = Readings(load, layout), []
    of_vm = (meter for meter in layout.meters if meter.measured_as in (VM_UNCACHED, VM_CACHED))
    for key, meters in grouped(of_vm, lambda meter: meter.scope).items():
        in_use = [each for each in meters[0].stores if layout.volumes_on[each]] or meters[0].stores
        known = readings.sampled(in_use)
        means, peaks, bounds = [], [], []
        for meter, metric in zip(meters, METRICS, strict=True):
            counted = readings.counted(meter).likely
            parts = (
                readings.counted(meter, each).likely
                if meter.scope == "vm-uncached" and each in layout.cached
                else readings.rates[each].peaks(metric)
                for each in in_use
                if each in readings.rates
            )
            highest = added([filled(len(load), 0), *parts])
            means.append([round(each) if share else None for each, share in zip(counted, known, strict=True)])
            peaks.append(
                [
                    None if mean is None else round(max(mean, peak))
                    for mean, peak in zip(means[-1], highest, strict=True)
                ]
            )
            unknown = None if meter.base else layout.vm.unknown(f"the {key.removeprefix('vm-')} limit")
            bounds.append(Bound(metric, (Limit(meter.scope, meter.base, meter.burst, unknown=unknown),)))
        nothing: Points = [None] * len(load)
        top = ceiling_view(Ceiling(bounds[0], bounds[1], None, False))
        found.append(
            VolumeSeries(key, [*means[0]], [*means[1]], [*peaks[0]], [*peaks[1]], nothing, nothing, nothing, top)
        )
    return found


def _series(key: str, sources: Sequence[Rates], count: int, top: Ceiling | None, is_mixed: bool) -> VolumeSeries:
    sources = sources or [Rates({}, count, False)]
    iops, throughput = (_points(added([each.of(metric) for each in sources])) for metric in METRICS)
    peak_iops, peak_throughput = (_points(added([each.peaks(metric) for each in sources])) for metric in METRICS)
    return VolumeSeries(
        volume=key,
        iops=iops,
        throughput=throughput,
        peak_iops=peak_iops,
        peak_throughput=peak_throughput,
        read_ms=_points(mean_ms(sources, "reads")[0]),
        write_ms=_points(mean_ms(sources, "writes")[0]),
        ms=_points(mean_ms(sources, "requests")[0]),
        ceiling=ceiling_view(top) if top else None,
        includes_others=is_mixed,
    )


def _points(values: Figures) -> Points:
    return [round(value, 2) if value == value else None for value in values]
