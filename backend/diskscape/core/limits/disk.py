"""What one store can do."""

from functools import lru_cache
from typing import NamedTuple

from diskscape.core.limits.tables import MB, Rate, Row, disk_tiers, rate_in
from diskscape.core.model.azure import AzureDisk
from diskscape.core.model.stores import Disk, ManagedDisk, NfsShare

IOPS_PER_MBPS = 4
"""What Premium SSD v2 and Ultra must have for each MB/s."""
_UNKNOWN = Rate()
_LEAST_OF_PREMIUM_V2 = Rate(3000, 125 * MB)


class StoreLimits(NamedTuple):
    tier: str | None = None
    base: Rate = _UNKNOWN
    burst: Rate = _UNKNOWN
    least: Rate = _UNKNOWN
    """What it gives for certain, where `base` is not known."""
    by_size: bool = False
    """Whether `base` follows from the size alone, which hides a raised performance tier."""


def limits_of(store: Disk | NfsShare) -> StoreLimits:
    if isinstance(store, NfsShare) and store.azure:
        return StoreLimits(base=Rate(store.azure.iops, store.azure.bytes_per_s))
    return disk_limits(store.azure if isinstance(store, ManagedDisk) else None)


def disk_limits(disk: AzureDisk | None) -> StoreLimits:
    if disk is None:
        return StoreLimits()
    return _limits(disk.storage_type, disk.size_gib, disk.tier, disk.iops, disk.mbps, disk.bursting)


@lru_cache(maxsize=1024)
def _limits(
    storage_type: str | None,
    size_gib: int | None,
    tier: str | None,
    iops: int | None,
    mbps: int | None,
    bursting: bool | None,
) -> StoreLimits:
    """A landscape has few kinds of disk."""
    stated = Rate(iops, mbps and mbps * MB)
    if (row := _tier(storage_type, size_gib, tier)) is None:
        return StoreLimits(base=stated, least=_LEAST_OF_PREMIUM_V2 if storage_type == "PremiumV2_LRS" else _UNKNOWN)
    bursts = row["burst_model"] == "credit" or (row["burst_model"] == "on-demand" and bursting)
    return StoreLimits(
        tier=row["tier"],
        base=stated.otherwise(rate_in(row)),
        burst=rate_in(row, "burst_") if bursts else _UNKNOWN,
        by_size=not (iops or tier),
    )


def _tier(storage_type: str | None, size_gib: int | None, tier: str | None) -> Row | None:
    # A zone-redundant disk has the figures of its local twin.
    sku = (storage_type or "").lower().replace("_zrs", "_lrs")
    rows = [row for row in disk_tiers() if row["sku"].lower() == sku]
    fitting = (row for row in rows if size_gib and size_gib <= int(row["size_gib"]))
    return next((row for row in rows if row["tier"] == tier), None) or next(fitting, None)
