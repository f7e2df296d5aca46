"""What Azure bills for the stores of a host, in meters and quantities. It needs no prices."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from diskscape.core.limits.disk import disk_limits
from diskscape.core.model import prices
from diskscape.core.model.azure import NEVER_CACHED, PREMIUM_V1, AzureDisk, AzureShare
from diskscape.core.model.host import Host
from diskscape.core.model.prices import region_named
from diskscape.core.model.stores import ForeignDisk, ManagedDisk, NfsShare
from diskscape.core.model.volumes import Volume
from diskscape.core.model.wording import name_size, name_type

Charges = tuple[tuple[str, float], ...]
"""Meters, each with its quantity."""
Caveat = Literal["tier-by-size", "shares-unseen", "outside-azure"]

_DECLARE = " (if it is on a server of your own, declare that on the host's page)"
_GIB, _MIB = 1 << 30, 1 << 20


# The server stores these records as JSON lists, so every field added later goes last and needs a default.
class Billed(NamedTuple):
    """A disk or a share as Azure bills it."""

    id: str | None
    """The same on every host that has it."""
    label: str
    description: str = ""
    region: str = ""
    charges: Charges = ()
    unknown: str | None = None
    """Why its charges are not known."""
    name: str | None = None
    volumes: tuple[str, ...] = ()
    sids: tuple[str, ...] = ()
    """Empty if it serves the whole host."""


def billed_disk(disk: AzureDisk, region: str | None, label: str = "") -> Billed:
    kind, tier = disk.storage_type, disk_limits(disk).tier
    size = name_size(disk.size_gib * _GIB) if disk.size_gib else None
    speeds = f"{disk.iops:,} IOPS, {disk.mbps:,} MB/s" if kind in NEVER_CACHED and disk.iops and disk.mbps else None
    description = ", ".join(filter(None, [kind and name_type(kind), tier, size, speeds]))
    billed = Billed(disk.resource_id, label, description, region_named(region), name=disk.name)
    if disk.ephemeral:
        return billed._replace(description="Ephemeral, which the price of the VM includes")
    if not (kind and disk.size_gib):
        return billed._replace(unknown="its type or size is not known")
    if kind in NEVER_CACHED:
        if not (disk.iops and disk.mbps):
            return billed._replace(unknown="its IOPS and MB/s are not known")
        meters = prices.V2_METERS if kind == "PremiumV2_LRS" else prices.ULTRA_METERS
        amounts = zip(meters, (disk.size_gib, disk.iops, disk.mbps), strict=True)
        paid = ((meter, amount - prices.FREE_OF_V2.get(meter, 0)) for meter, amount in amounts)
        return billed._replace(charges=tuple(each for each in paid if each[1] > 0))
    if not tier:
        return billed._replace(unknown="Diskscape knows no price tier for its type and size")
    redundancy = kind[-3:].upper()
    bursting = [(f"{redundancy} Burst Enablement", 1)] if disk.bursting and kind in PREMIUM_V1 else []
    return billed._replace(charges=((f"{tier} {redundancy} Disk", 1), *bursting))


def billed_share(share: AzureShare, label: str, neighbours: Sequence[AzureShare] = ()) -> Billed:
    """`neighbours` are the volumes that are known to use the free throughput of its pool, itself included."""
    level, is_netapp = share.service_level or "", share.service == "netapp"
    size = name_size(share.size_bytes) if share.size_bytes else None
    description = ", ".join(filter(None, ["NetApp Files" if is_netapp else "Azure Files", level, size]))
    billed = Billed(share.resource_id or share.path, label, description, region_named(share.location), name=share.path)
    if not (level and share.size_bytes):
        return billed._replace(unknown="its service level or size is not known")
    gib, speed = share.size_bytes / _GIB, share.bytes_per_s
    model, _, redundancy = level.upper().partition("_")
    if is_netapp and model in ("STANDARD", "PREMIUM", "ULTRA"):
        return billed._replace(charges=((f"{model.capitalize()} Capacity", gib),))
    if is_netapp and model == "FLEXIBLE" and speed:
        of_pool = sum(each.bytes_per_s or 0 for each in neighbours) or speed
        paid = speed * (1 - prices.FREE_OF_A_FLEXIBLE_POOL / of_pool) / _MIB
        charges = zip(prices.FLEXIBLE_METERS, (gib, paid), strict=True)
        return billed._replace(charges=tuple(each for each in charges if each[1] > 0))
    if not is_netapp and model == "PREMIUM":
        return billed._replace(charges=((f"Premium {redundancy} Provisioned", gib),))
    why = "its throughput is not known" if model == "FLEXIBLE" else f"Diskscape cannot price the service level {level}"
    return billed._replace(unknown=why)


def billed_stores(host: Host) -> list[Billed]:
    """Each once. The temporary disk is part of the VM's price, and storage that is declared as one's own has none."""
    return [*_disks(host), *_others(host)]


def caveats(host: Host) -> list[Caveat]:
    premium = (disk.azure for disk in host.disks if disk.storage_type in PREMIUM_V1)
    applying: dict[Caveat, object] = {
        "tier-by-size": any(disk_limits(disk).by_size for disk in premium),
        "shares-unseen": not host.has_guest or host.mounts_gap,
        "outside-azure": any(map(_is_own, host.volumes)),
    }
    return [code for code, applies in applying.items() if applies]


def _disks(host: Host) -> Iterator[Billed]:
    vm = host.vm
    seen = {disk.key: disk for disk in host.disks if isinstance(disk, ManagedDisk)}
    above: dict[str, list[Volume]] = defaultdict(list)
    for volume in host.volumes:
        for each in volume.disks:
            above[each.key].append(volume)
    for disk in ({"os": ManagedDisk(None, "os", azure=vm.os_disk)} | seen).values():
        billed = billed_disk(disk.azure or AzureDisk(), vm.location, disk.label)
        if gap := host.gap_of(disk):
            billed = billed._replace(charges=(), unknown=gap.reason)
        yield (billed := _under(billed, above[disk.key]))
        if disk.azure and disk.azure.shared and billed.charges and disk.storage_type not in NEVER_CACHED:
            mount = ((f"{billed.charges[0][0]} Mount", 1),)
            yield billed._replace(id=None, description="The fee for attaching a shared disk", charges=mount)
    if vm.data_disks is None and not seen.keys() - {"os"}:
        yield Billed(None, "the data disks", unknown="Azure has not listed them")


def _others(host: Host) -> Iterator[Billed]:
    found: dict[object, tuple[NfsShare | ForeignDisk, list[Volume]]] = {}
    for volume in (each for each in host.volumes if not _is_own(each)):
        for key, store in volume.contended.items():
            if isinstance(store, NfsShare | ForeignDisk):
                found.setdefault(key, (store, []))[1].append(volume)
    known = [key for key in found if isinstance(key, AzureShare)]
    for store, volumes in found.values():
        if isinstance(store, ForeignDisk):
            billed = Billed(None, store.label, unknown=f"no managed disk is known{_DECLARE}")
        elif share := store.azure:
            billed = billed_share(share, store.export, [each for each in known if _pool(each) == _pool(share)])
            billed = billed._replace(region=billed.region or region_named(host.vm.location))
        else:
            why = "Azure has not told its size" if store.service else f"no share in Azure is known{_DECLARE}"
            billed = Billed(store.export, store.export, unknown=why)
        yield _under(billed, volumes)


def _pool(share: AzureShare) -> str:
    return (share.resource_id or share.path).partition("/volumes/")[0]


def _is_own(volume: Volume) -> bool:
    return volume.is_foreign and volume.declared is not None and volume.declared.kind in ("nfs", "iscsi")


def _under(billed: Billed, volumes: Sequence[Volume]) -> Billed:
    sids = {sid for each in volumes for sid in each.sids} if all(each.sids for each in volumes) else set()
    # The stores that were found of a volume with further ones would pass for its whole cost.
    whole = (each for each in volumes if not each.chain_gap and "unmapped" not in each.store_kinds)
    return billed._replace(volumes=tuple(each.key for each in whole), sids=tuple(sorted(sids)))
