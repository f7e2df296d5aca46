"""What Azure lets a Premium SSD v2 or Ultra disk be set to."""

from dataclasses import dataclass

from diskscape.core.limits.disk import IOPS_PER_MBPS
from diskscape.core.performance.layout import PREMIUM_V2

LARGEST_GIB = 65_536


@dataclass(frozen=True)
class Range:
    least_gib: int
    least_iops: int
    most_iops: int
    least_mbps: int
    most_mbps: int


def provisioned_range(storage_type: str, size_gib: int) -> Range:
    if storage_type == PREMIUM_V2:
        iops = min(max(500 * size_gib, 3000), 80_000)
        return Range(1, 3000, iops, 125, min(iops // IOPS_PER_MBPS, 2000))
    iops = min(1000 * size_gib, 400_000)
    return Range(4, 100, iops, 1, min(iops // IOPS_PER_MBPS, 10_000))


def least_iops_for(mbps: int) -> int:
    return mbps * IOPS_PER_MBPS
