"""What one Azure disk can do."""

from dataclasses import dataclass, field

from diskscape.core.azure import AzureDisk
from diskscape.core.limits.tables import MB, Rate, Row, disk_tiers, rate_in

_LEAST_OF_PREMIUM_V2 = Rate(3000, 125 * MB)


@dataclass(frozen=True)
class DiskLimits:
    tier: str | None = None
    base: Rate = field(default_factory=Rate)
    burst: Rate = field(default_factory=Rate)
    least: Rate = field(default_factory=Rate)
    """What it gives for certain, where `base` is not known."""
    by_size: bool = False
    """Whether `base` follows from the size alone, which hides a raised performance tier."""


def disk_limits(disk: AzureDisk | None) -> DiskLimits:
    if disk is None:
        return DiskLimits()
    stated = Rate(disk.iops, disk.mbps and disk.mbps * MB)
    if (row := _tier(disk)) is None:
        return DiskLimits(base=stated, least=_LEAST_OF_PREMIUM_V2 if disk.storage_type == "PremiumV2_LRS" else Rate())
    bursts = row["burst_model"] == "credit" or (row["burst_model"] == "on-demand" and disk.bursting)
    return DiskLimits(
        tier=row["tier"],
        base=stated.otherwise(rate_in(row)),
        burst=rate_in(row, "burst_") if bursts else Rate(),
        by_size=not (disk.iops or disk.tier),
    )


def _tier(disk: AzureDisk) -> Row | None:
    # A zone-redundant disk has the figures of its local twin.
    sku = (disk.storage_type or "").lower().replace("_zrs", "_lrs")
    rows = [row for row in disk_tiers() if row["sku"].lower() == sku]
    fitting = (row for row in rows if disk.size_gib and disk.size_gib <= int(row["size_gib"]))
    return next((row for row in rows if row["tier"] == disk.tier), None) or next(fitting, None)
