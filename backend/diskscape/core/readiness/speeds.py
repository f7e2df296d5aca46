"""The IOPS and MB/s to ask for when disks become Premium SSD v2."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from diskscape.core.limits.disk import limits_of
from diskscape.core.limits.tables import MB
from diskscape.core.model.areas import DATA_AND_LOG
from diskscape.core.model.volumes import DiskSet, Volume
from diskscape.core.model.wording import name_some
from diskscape.core.performance.layout import PREMIUM_V2
from diskscape.core.performance.load.use import merged
from diskscape.core.performance.provisioning import least_iops_for, provisioned_range
from diskscape.core.readiness.verdicts import DiskUse
from diskscape.core.rules.hana_sizing import least_iops
from diskscape.core.rules.hana_throughput import LEAST_MBPS
from diskscape.core.rules.support.inputs import RuleInput
from diskscape.core.rules.support.load import days_of

_HEADROOM = 1.2


@dataclass(frozen=True)
class Speed:
    """For each disk. All disks of a volume get the same, since the slowest sets the pace."""

    iops: int
    mbps: int
    reasons: list[str]


class _Need(NamedTuple):
    iops: float = 0
    mbps: float = 0

    def __str__(self) -> str:
        return f"{math.ceil(self.iops):,} IOPS and {math.ceil(self.mbps):,} MB/s"


def speed_for(inputs: RuleInput, use: DiskUse) -> Speed | None:
    """None unless every disk is a data disk of known size."""
    if not (use.disks and all(disk.kind == "data" and disk.size_gib for disk in use.disks)):
        return None
    rates = [limits_of(disk).base for disk in use.disks]
    today = _Need(max(each.iops or 0 for each in rates), max(each.bytes_per_s or 0 for each in rates) / MB)
    reasons = [f"Today the fastest disk has {today}." if all(today) else "The speed of today's disks is not known."]
    shares = []
    for volume in use.volumes:
        floor, peak, width = _floor(inputs, volume), _peak(inputs, volume), _width(volume)
        spread = f", spread over {width} disks" * (width > 1)
        if any(floor):
            reasons.append(f"For HANA, {volume.key} needs {floor}{spread}.")
        if days := [day for day in days_of(inputs, volume) if day.sampled]:
            hours = math.ceil(sum(day.sampled for day in days) / 3600)
            reasons.append(
                f"In {hours:,} h of measured load, {volume.key} reached {peak}{spread}. A fifth is added to that."
                + " It was at a limit at times, so it may need more." * any(day.held for day in days)
            )
        shares.append([max(least, most * _HEADROOM) / width for least, most in zip(floor, peak, strict=True)])
    if unmeasured := [each.key for each in use.volumes if not any(day.sampled for day in days_of(inputs, each))]:
        reasons.append(f"No load was measured on {name_some(unmeasured)}.")
    iops, mbps = (math.ceil(max(now, sum(needs))) for now, *needs in zip(today, *shares, strict=True))

    span = provisioned_range(PREMIUM_V2, size := min(disk.size_gib or 0 for disk in use.disks))
    iops, mbps = max(iops, span.least_iops), max(mbps, span.least_mbps)
    vm, width = inputs.limits.premium_v2.base, min(map(_width, use.volumes))
    limits = {
        f"{inputs.host.vm.size} allows": (
            vm.iops and vm.iops // width,
            vm.bytes_per_s and vm.bytes_per_s // MB // width,
        ),
        f"a disk of {size:,} GiB allows": (span.most_iops, span.most_mbps),
    }
    for cause, (most_iops, most_mbps) in limits.items():
        within = max(min(iops, most_iops or iops), span.least_iops), max(min(mbps, most_mbps or mbps), span.least_mbps)
        if within != (iops, mbps):
            reasons.append(f"{_Need(iops, mbps)} for each disk would be more than {cause}.")
            iops, mbps = within
    if not (vm.iops and vm.bytes_per_s):
        reasons.append("The limits of the VM's size are not known, so it may not deliver this.")
    if iops < least_iops_for(mbps):
        iops = least_iops_for(mbps)
        reasons.append(f"Azure gives {mbps:,} MB/s only with {iops:,} IOPS or more.")
    return Speed(iops, mbps, reasons)


def _width(volume: Volume) -> int:
    """In a volume that is not striped, one disk may take all the load."""
    if isinstance(volume, DiskSet):
        return len(volume.disks)
    return max(min(map(volume.width, volume.segments), default=1), 1)


def _floor(inputs: RuleInput, volume: Volume) -> _Need:
    if not (areas := tuple(area for area in volume.areas_with(*DATA_AND_LOG) if area.database == "hana")):
        return _Need()
    iops = least_iops(inputs, {area.role for area in areas}, areas, inputs.limits.memory_gib or 0)
    return _Need(iops, max(inputs.setting(LEAST_MBPS[area.role], [area]) for area in areas))


def _peak(inputs: RuleInput, volume: Volume) -> _Need:
    whole = merged(days_of(inputs, volume), 0)
    return _Need(whole.peak_iops, whole.peak_throughput / MB)
