"""The change that gives a volume's stores another speed, so that a fix can be priced."""

from collections.abc import Mapping
from math import ceil

from diskscape.core.limits.disk import IOPS_PER_MBPS, limits_of
from diskscape.core.limits.tables import MB, disk_tiers
from diskscape.core.model.azure import NEVER_CACHED, PREMIUM_V1
from diskscape.core.model.change import Change, Settings
from diskscape.core.model.stores import Disk
from diskscape.core.model.volumes import Volume


def lowered(volume: Volume, iops: int | None, bytes_per_s: int | None) -> Change:
    """To these speeds in all; None leaves one as it is. Premium SSD goes back to the tier of its size."""
    disks = volume.data_disks
    totals = {"iops": iops, "mbps": bytes_per_s and bytes_per_s / MB}

    def settings(disk: Disk) -> Settings:
        if disk.storage_type not in NEVER_CACHED:
            return {"tier": None}
        present: Mapping[str, int] = vars(disk.azure)
        return {name: min(ceil(total / len(disks)), present[name]) for name, total in totals.items() if total}

    shares = {share.export: {"bytes_per_s": bytes_per_s} for share in volume.shares if bytes_per_s}
    return Change(disks={disk.lun: settings(disk) for disk in disks}, shares=shares)


def raised(volume: Volume, width: int, bytes_per_s: int) -> Change | None:
    """Each of `width` stripes gets its part. None where no setting of the present disks can give that."""
    mbps, disks = ceil(bytes_per_s / MB / width), {}
    tiers = (row["tier"] for row in disk_tiers() if row["sku"] == PREMIUM_V1[0] and int(row["mbps"]) >= mbps)
    tier = next(tiers, "")
    for disk in volume.data_disks:
        base = limits_of(disk).base
        if (base.bytes_per_s or 0) >= mbps * MB:
            continue
        if disk.storage_type in NEVER_CACHED and base.iops:
            disks[disk.lun] = dict[str, object](mbps=mbps, iops=max(base.iops, mbps * IOPS_PER_MBPS))
        # Only a disk of more than 4 TiB can have the tiers above P50.
        elif disk.storage_type in PREMIUM_V1 and tier and (int(tier[1:]) <= 50 or (disk.size_gib or 0) > 4096):
            disks[disk.lun] = {"tier": tier}
        else:
            return None
    return Change(disks=disks) if disks else None
