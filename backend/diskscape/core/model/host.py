"""One machine, from its stores to its SIDs."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from diskscape.core.model import gaps
from diskscape.core.model.areas import Area, Database
from diskscape.core.model.azure import ArmReading, AzureVm, Source
from diskscape.core.model.gaps import Gap
from diskscape.core.model.grouping import grouped
from diskscape.core.model.guest import Guest
from diskscape.core.model.outcome import Basis
from diskscape.core.model.paths import folders_above, holder
from diskscape.core.model.signs import Sign
from diskscape.core.model.stores import ASM, AnyDisk, Disk, ManagedDisk, SharedFolder, UnmappedDisk
from diskscape.core.model.volumes import DiskSet, FileSystem, Space, Volume


@dataclass(frozen=True)
class Installation:
    """A database that is installed on the host."""

    database: Database
    sid: str | None
    not_found: Gap | None = None
    """Says which of its data and log could not be placed on a volume."""
    passive: bool = False


@dataclass(frozen=True)
class DeviceFile:
    path: str
    size_bytes: int | None
    mount: str | None
    """None for a raw device."""


class AseFolder(NamedTuple):
    path: str
    area: Area
    mount: str | None
    """The mount point on which it lies."""
    is_mount_point: bool
    files: tuple[DeviceFile, ...] = ()
    listed: bool = False
    """Whether `files` is complete."""


class AzureFacts(NamedTuple):
    vm: AzureVm
    source: Source
    stale: bool = False


@dataclass(frozen=True)
class Host:
    name: str | None
    reported_at: datetime
    volumes: tuple[Volume, ...]
    disks: tuple[AnyDisk, ...]
    installations: tuple[Installation, ...]
    sids: tuple[str, ...]
    guest: Guest
    space: Mapping[str, Space]
    """By the volume's key."""
    unmounted: Mapping[str, tuple[Area, ...]]
    """The SAP mount points of fstab that should be mounted and are not."""
    elsewhere: frozenset[str]
    """The mount points that the cluster has not mounted on this node."""
    covered: Mapping[str, str]
    """The mount points that a later mount hides, each with that mount."""
    off_storage: Mapping[str, tuple[str, tuple[Area, ...]]]
    """The SAP mount points that are in memory or on SMB, and so are no volumes, each with its type and its areas."""
    ase_folders: tuple[AseFolder, ...]
    hana_node_folders: tuple[str, ...]
    """Each mnt0000N that is a mount point or holds files."""
    has_guest: bool
    """False for a VM that is known from Azure alone."""
    lacking: Mapping[str, str]
    """The command for each kind of output that is missing."""
    has_listing: bool
    """Whether SAP's folders were listed, if only in part."""
    problems: Mapping[str, str]
    """For people: what is wrong with each piece of evidence."""
    may_be_cut: str | None
    """Why lines may be missing from a capture that looks whole, and what to do. It closes no finding."""
    azure: AzureFacts | None
    """Those that decide."""
    arm: ArmReading | None
    metadata: AzureVm | None
    """What the VM itself says."""
    awaiting_arm: frozenset[int | None]
    """LUNs (None for the OS disk) on which the report contradicts an older reading of ARM."""
    azure_gap: Gap | None
    """Why nothing is known of the data disks' settings."""
    mounts_gap: Gap | None
    """Why a mount may be missing from `volumes`."""
    removal_gap: Gap | None
    """Why a mount that is missing may not have been removed for good."""
    sids_gap: Gap | None
    """Why a SID may be missing."""
    groups_gap: Gap | None
    """Why an ASM disk group may be missing, or go by another name."""
    space_gap: Gap | None
    contents_gap: Gap | None
    """Why a disk that looks empty may be in use."""
    listing_gap: Gap | None
    """Why a database folder may have gone unseen."""
    listing_failure: Gap | None
    """The same, if a listing was tried and may have missed data or log."""
    sign: Sign | None = None
    """What a host without a guest was recognised by."""
    untraced: tuple[DiskSet, ...] = ()
    """What Azure alone suggests of the disks whose use a report fails to show. They are not among `volumes`."""

    @cached_property
    def file_systems(self) -> tuple[FileSystem, ...]:
        return tuple(volume for volume in self.volumes if isinstance(volume, FileSystem))

    @cached_property
    def disk_sets(self) -> tuple[DiskSet, ...]:
        """The volumes of a host without a guest."""
        return tuple(volume for volume in self.volumes if isinstance(volume, DiskSet))

    @cached_property
    def vm(self) -> AzureVm:
        return self.azure.vm if self.azure else AzureVm()

    @property
    def source(self) -> Source | None:
        return self.azure.source if self.azure else None

    @property
    def azure_as_of(self) -> datetime:
        return self.arm.observed_at if self.arm and self.source == "arm" else self.reported_at

    @cached_property
    def nvme(self) -> bool:
        return any(disk.guest.nvme for disk in self.disks if isinstance(disk, ManagedDisk))

    @cached_property
    def database_disks(self) -> tuple[Disk, ...]:
        held = {disk for each in self.volumes if each.database_areas or not each.mount for disk in each.disks}
        used = (disk for disk in self.disks if disk in held or disk.content == ASM)
        return tuple(disk for disk in used if disk.kind in ("data", "unmapped"))

    @cached_property
    def by_source(self) -> Mapping[str, list[FileSystem]]:
        """Bind mounts show one file system several times."""
        return grouped(self.file_systems, lambda volume: volume.source)

    @cached_property
    def above_mounts(self) -> set[str]:
        return folders_above(volume.mount for volume in self.file_systems)

    @cached_property
    def on_temporary_disk(self) -> tuple[Volume, ...]:
        """The SAP volumes that a deallocation would destroy."""
        return tuple(each for each in self.volumes if each.areas and "resource" in each.store_kinds)

    def shared_folder(self, path: str) -> SharedFolder | None:
        """Where a folder lies, if that is on NFS."""
        if not ((volume := self.file_system_of(path)) and volume.shares):
            return None
        return volume.shares[0].folder(path.removeprefix(volume.mount.rstrip("/")))

    def file_system_of(self, path: str) -> FileSystem | None:
        return self._by_mount.get(holder(path, self._by_mount) or "")

    @cached_property
    def _by_mount(self) -> Mapping[str, FileSystem]:
        return {volume.mount: volume for volume in self.file_systems}

    def has(self, basis: Basis) -> bool:
        if basis == "arm":
            return bool(self.azure and self.azure.source == "arm" and not self.azure.stale)
        return self.listing_gap is None

    def size_of(self, volume: Volume) -> int | None:
        return volume.size_bytes or (self.space[volume.key].size if volume.key in self.space else None)

    def areas_on(self, disks: Iterable[Disk]) -> tuple[Area, ...]:
        areas = {area for disk in disks for area in self._areas_by_disk.get(disk, ())}
        return tuple(sorted(areas, key=lambda area: area.order))

    @cached_property
    def _areas_by_disk(self) -> Mapping[Disk, set[Area]]:
        areas: dict[Disk, set[Area]] = {}
        for volume in self.volumes:
            for disk in volume.disks:
                areas.setdefault(disk, set()).update(volume.areas)
        return areas

    def gap_of(self, disk: Disk) -> Gap | None:
        """Why Azure's facts about a disk are not good enough for a pass."""
        if isinstance(disk, UnmappedDisk):
            return disk.gap
        if not isinstance(disk, ManagedDisk):
            return None
        if disk.lun in self.awaiting_arm:
            reason = f"the VM's latest report contradicts older facts about {disk.label}; Azure is being asked again"
            return gaps.AWAITING_ARM(reason, disk.key)
        if disk.azure is None:
            return self.azure_gap or gaps.AZURE_FACT_UNKNOWN(f"Azure lists no disk for {disk.label}", disk.key)
        if self.azure and self.azure.stale:
            return gaps.ARM_UNREAD(
                "the facts from Azure Resource Manager are old, and the VM's metadata cannot stand in"
            )
        return None

    def type_gap_of(self, disk: Disk) -> Gap | None:
        if (gap := self.gap_of(disk)) or disk.kind != "data" or disk.storage_type:
            return gap
        return gaps.AZURE_FACT_UNKNOWN(f"Azure gives no storage type for {disk.label}", disk.key)
