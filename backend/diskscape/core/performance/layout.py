"""What a benchmark ran on: a real volume, or one that is only described."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from diskscape.core.limits.ceiling import Ceiling, ceiling
from diskscape.core.limits.disk import limits_of
from diskscape.core.limits.tables import disk_tiers
from diskscape.core.limits.vm import VmLimits
from diskscape.core.model import phrases
from diskscape.core.model.azure import (
    NEVER_CACHED,
    NONE,
    READ_ONLY,
    READ_WRITE,
    SMALLEST_UNCACHEABLE_GIB,
    AzureDisk,
    Source,
)
from diskscape.core.model.stores import AnyDisk, Disk, ManagedDisk
from diskscape.core.model.volumes import Segment, Volume

PREMIUM_V2, ULTRA = NEVER_CACHED
MOST_DISKS = 64
_PROVISIONED = {"premiumv2": PREMIUM_V2, "premiumssdv2": PREMIUM_V2, "pv2": PREMIUM_V2, "v2": PREMIUM_V2}
_PROVISIONED |= {"ultra": ULTRA, "ultrassd": ULTRA}


class BadLayout(Exception):
    """No such layout can exist; the message names the cause."""


# The server stores this record as JSON, so every field added later needs a default.
@dataclass(frozen=True)
class Layout:
    volume: Volume
    vm: VmLimits = field(default_factory=VmLimits)
    nvme: bool = False
    source: Source | None = None
    fs_type: str | None = None

    @property
    def ceiling(self) -> Ceiling | None:
        """Runs are held against the limits of disks only."""
        return None if self.volume.shares or self.volume.declared else ceiling(self.volume, self.vm)

    @property
    def caching(self) -> str | None:
        """None where it is not known, or differs between the disks."""
        settings = {disk.caching for disk in self.volume.disks}
        return settings.pop() if len(settings) == 1 else None

    @property
    def is_cached(self) -> bool:
        return any(disk.caching in (READ_ONLY, READ_WRITE) for disk in self.volume.disks)

    @property
    def is_provisioned(self) -> bool:
        """On Premium SSD v2 or Ultra, which answer in under a millisecond."""
        return bool(self.volume.disks) and all(disk.storage_type in NEVER_CACHED for disk in self.volume.disks)

    @property
    def width(self) -> int:
        """Over how many disks a file is sure to be spread."""
        return max(min(map(self.volume.width, self.volume.segments), default=1), 1)

    @property
    def stripe_size(self) -> int | None:
        return next((segment.stripe_size for segment in self.volume.stripe_sets), None)

    @property
    def disks_label(self) -> str:
        if not self.volume.disks:
            return "NFS" if self.volume.is_networked else "unknown disks"
        kinds = groupby(sorted(kind_of(disk) for disk in self.volume.disks))
        return " + ".join(f"{len(list(alike))} x {kind}" for kind, alike in kinds)

    @property
    def label(self) -> str:
        settings = "/".join(sorted({disk.caching for disk in self.volume.disks if disk.caching}))
        return ", ".join(filter(None, [self.disks_label, settings and f"cache {settings}", self.vm.size]))

    def with_disks(self, disks: Sequence[AzureDisk]) -> "Layout":
        return replace(self, volume=replace(stripe_set(disks, self.stripe_size), areas=self.volume.areas))

    def cached_as(self, setting: str) -> "Layout":
        def changed(disks: Sequence[AnyDisk]) -> tuple[AnyDisk, ...]:
            return tuple(replace(disk, azure=replace(disk.azure or AzureDisk(), caching=setting)) for disk in disks)

        segments = tuple(replace(segment, disks=changed(segment.disks)) for segment in self.volume.segments)
        return replace(
            self,
            volume=replace(self.volume, stores=changed(self.volume.disks) or self.volume.stores, segments=segments),
        )


def kind_of(disk: Disk) -> str:
    return limits_of(disk).tier or phrases.storage_type(disk.storage_type or "disk")


def stripe_set(disks: Sequence[AzureDisk], stripe_size: int | None = None) -> Volume:
    attached = tuple(ManagedDisk(None, "data", lun, azure=disk) for lun, disk in enumerate(disks))
    segment = Segment("striped", len(attached), stripe_size, None, attached)
    return Volume("", attached, segments=(segment,))


def can_be_cached(disk: AzureDisk) -> bool:
    return disk.storage_type not in NEVER_CACHED and (disk.size_gib or 0) < SMALLEST_UNCACHEABLE_GIB


def disk_named(name: str, caching: str | None = None) -> AzureDisk:
    """By its tier, such as P40, or as PremiumV2 or Ultra. One that cannot be cached gets the setting None."""
    key = re.sub(r"_lrs|[ _-]", "", name.lower())
    if key in _PROVISIONED:
        return AzureDisk(storage_type=_PROVISIONED[key], caching=NONE)
    row = next((row for row in disk_tiers() if row["tier"].lower() == key), None)
    if row is None:
        raise BadLayout(f"{name[:40]!r} is not a disk type; give a tier such as P30, E20 or S30, or PremiumV2 or Ultra")
    size = int(row["size_gib"])
    # One GiB less is still the same tier, and can be cached.
    size -= size == SMALLEST_UNCACHEABLE_GIB and caching != NONE
    disk = AzureDisk(storage_type=row["sku"], tier=row["tier"], size_gib=size)
    return replace(disk, caching=caching if can_be_cached(disk) else NONE)
