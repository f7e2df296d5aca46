"""A host's configuration as flat facts, free of device letters, counters and used space.

Snapshots, timelines, Compare, replicas and the go-live digest each choose from these.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from diskscape.core.limits.disk import limits_of
from diskscape.core.model.azure import AzureDisk
from diskscape.core.model.grouping import grouped
from diskscape.core.model.host import DeviceFile, Host
from diskscape.core.model.stores import Disk, ManagedDisk
from diskscape.core.model.volumes import DiskSet, FileSystem, Volume

Facts = dict[str, Any]
"""By "kind:subject:fact", such as "disk:lun-6:caching". The values are JSON, and None is not known."""

AZURE_DISK_FACTS = (
    "name",
    "caching",
    "write_accelerator",
    "storage_type",
    "size_gib",
    "tier",
    "iops",
    "mbps",
    "bursting",
)
ACCELERATED_NETWORKING = "host::accelerated_networking"
# They differ from one mounting to the next.
_VOLATILE_OPTIONS = ("addr=", "clientaddr=", "mountaddr=", "mountport=", "port=", "subvolid=")
_NO_FACTS = AzureDisk()


def facts_of(host: Host) -> Facts:
    facts: Facts = {
        "host::kernel": host.guest.kernel,
        "host::os_release": host.guest.release and host.guest.release.name,
        ACCELERATED_NETWORKING: _accelerated_networking(host),
    }
    files = grouped((file for folder in host.ase_folders for file in folder.files), lambda file: file.mount)
    # A guess is no configuration, or the first report would look like a change.
    for volume in (each for each in host.volumes if not isinstance(each, DiskSet)):
        own = _volume_facts(host, volume, files.get(volume.key, []))
        facts |= {f"volume:{volume.key}:{name}": value for name, value in own}
    if host.azure:
        vm = host.vm
        facts["vm::size"] = vm.size and vm.size.lower()
        listed = {"os": vm.os_disk or _NO_FACTS} | {f"lun-{lun}": disk for lun, disk in vm.disks_by_lun.items()}
        for key, azure in listed.items():
            known = azure != _NO_FACTS
            facts |= {f"disk:{key}:{name}": getattr(azure, name) if known else None for name in AZURE_DISK_FACTS}
        facts |= {f"nic:{nic.resource_id}:accelerated": nic.accelerated for nic in vm.nics}
    for disk in host.disks:
        if isinstance(disk, ManagedDisk):
            rate, gib = limits_of(disk).base, disk.azure and disk.azure.size_gib
            facts[f"disk:{disk.key}:capacity"] = gib << 30 if gib else disk.size_bytes
            facts[f"disk:{disk.key}:limits"] = [rate.iops, rate.bytes_per_s] if rate.iops and rate.bytes_per_s else None
    return facts


def _accelerated_networking(host: Host) -> str | None:
    """Sizes that require it use it whatever a NIC's flag says, so a guest that shows it has the last word."""
    nics, guest = host.vm.nics, host.guest.interfaces
    active = {interface.mac for interface in guest.rows if interface.is_accelerated}
    seen = [interface.mac in active for interface in guest.rows if interface.driver == "hv_netvsc"]
    if active and all(seen):
        return "on"
    if nics and all(nic.accelerated is not None for nic in nics):
        seen = [bool(nic.accelerated or (nic.mac and nic.mac in active)) for nic in nics]
    elif guest.gap or not seen:
        return None
    return "on" if all(seen) else "on for some NICs" if any(seen) else "off"


def _volume_facts(host: Host, volume: Volume, files: list[DeviceFile]) -> Iterator[tuple[str, Any]]:
    striping_known = volume.segments and all(
        each.stripes == 1 or each.stripe_size or each.type == "asm" for each in volume.segments
    )
    segments = [[each.type, each.stripes, each.stripe_size, _names(each.disks)] for each in volume.segments]
    sizes = [file.size_bytes for file in files]
    if isinstance(volume, FileSystem):
        yield "fs_type", volume.fs_type
        yield "options", sorted(each for each in volume.options if not each.startswith(_VOLATILE_OPTIONS)) or None
    yield "source", volume.source if volume.is_networked else volume.vg and f"{volume.vg}/{volume.lv}"
    yield "size_bytes", volume.size_bytes
    yield "disks", _names(volume.disks)
    yield "layers", [layer.kind for layer in volume.layers]
    yield "segments", segments if striping_known else None
    yield (
        "areas",
        [
            list(use)
            for use in dict.fromkeys(
                (area.role, area.database, area.sid) for area in volume.areas if not area.suspected
            )
        ],
    )
    for share in volume.shares:
        yield "service_level", share.azure and share.azure.service_level
        yield "throughput", share.azure and share.azure.bytes_per_s
    # A share has no device to tell its size.
    yield "capacity", host.size_of(volume)
    yield "device_files", sizes if sizes and None not in sizes else None


def _names(disks: Iterable[Disk]) -> list[str]:
    return [disk.stable_name for disk in disks]


def split_key(key: str) -> tuple[str, str, str]:
    """Its kind, subject and fact. A mount point may hold a colon."""
    kind, _, rest = key.partition(":")
    subject, _, fact = rest.rpartition(":")
    return kind, subject, fact


def by_subject(facts: Facts, kind: str) -> dict[str, Facts]:
    """The facts of each volume, disk or NIC."""
    found: dict[str, Facts] = {}
    for key, value in facts.items():
        if key.startswith(f"{kind}:"):
            _, subject, fact = split_key(key)
            found.setdefault(subject, {})[fact] = value
    return found


def of_disks(facts: Facts, volume: str, fact: str) -> list[Any]:
    """One fact of each disk of a volume."""
    return [facts.get(f"disk:{disk}:{fact}") for disk in facts.get(f"volume:{volume}:disks", ["unmapped"])]
