"""A host's layout, from Azure disk to SID."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from diskscape.core.azure import AzureDisk, AzureVm, Source

Database = Literal["ase", "hana", "oracle", "db2", "maxdb"]
Role = Literal["log", "data", "system", "hadr-queue", "archive", "shared", "temp", "backup", "home", "sap", "other"]
"""Strictest first. `log` is the online log only, and `sap` is /usr/sap and /sapmnt."""
DiskKind = Literal["data", "os", "resource", "other", "unmapped"]
LayerKind = Literal["lvm", "md", "luks", "partition", "multipath", "mapper"]

ASM = "oracleasm"
"""The content of a disk that belongs to Oracle ASM."""
SID_PATTERN = r"[A-Z][A-Z0-9]{2}"
DATABASE_NAMES: dict[Database, str] = {"ase": "ASE", "hana": "HANA", "oracle": "Oracle", "db2": "Db2", "maxdb": "MaxDB"}
ROLE_NAMES: dict[Role, str] = {
    "log": "log",
    "data": "data",
    "system": "system databases",
    "hadr-queue": "HADR queue",
    "archive": "archived log",
    "shared": "shared",
    "temp": "temp",
    "backup": "backup",
    "home": "home",
    "sap": "SAP files",
    "other": "unknown role",
}
DATA_AND_LOG: tuple[Role, ...] = ("data", "log")
_STRICTNESS = list(ROLE_NAMES)


@dataclass(frozen=True)
class Area:
    """One use of a volume, such as the log of the ASE database PRD."""

    role: Role
    database: Database | None = None
    sid: str | None = None
    folder: str | None = None
    """Where the folder listing found it, if the mount point does not show it."""

    @property
    def label(self) -> str:
        return " ".join(filter(None, [self.database and DATABASE_NAMES[self.database], ROLE_NAMES[self.role]]))

    @property
    def order(self) -> tuple[int, str, str, str]:
        return _STRICTNESS.index(self.role), self.sid or "~", self.database or "~", self.folder or ""


def sids_of(areas: Iterable[Area]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(area.sid for area in areas if area.sid))


@dataclass(frozen=True)
class Correction:
    """An operator's word on a mount. With no mount, the SID of whatever on the host has none."""

    mount: str | None
    sid: str | None = None
    role: Role | None = None
    database: Database | None = None


@dataclass(frozen=True)
class GuestSettings:
    """What Linux says about a disk. None means that no file shows it."""

    nvme: bool = False
    scheduler: str | None = None
    timeout_seconds: int | None = None
    queue_depth: int | None = None
    state: str | None = None
    error_count: int | None = None
    sector_size: int | None = None


@dataclass(frozen=True)
class Disk:
    device: str | None
    """None for a disk that Azure lists and the host does not show."""
    kind: DiskKind
    lun: int | None = None
    note: str = ""
    """How the disk was identified, or why it could not be."""
    size_bytes: int | None = None
    content: str | None = None
    """What it holds, such as LVM2_member or oracleasm; None if nothing was seen."""
    azure: AzureDisk | None = None
    raw_areas: tuple[Area, ...] = ()
    """The areas that use it as a raw device, with no file system."""
    guest: GuestSettings = field(default_factory=GuestSettings)

    def __hash__(self) -> int:
        """Rules keep disks in sets, and these two tell them apart without hashing all of Azure's facts."""
        return hash((self.device, self.lun))

    @property
    def key(self) -> str:
        """A name that survives a reboot wherever the disk is identified."""
        if self.kind == "data":
            return f"lun-{self.lun}"
        return "os" if self.kind == "os" else f"{self.kind}-{self.device}"

    @property
    def caching(self) -> str | None:
        return self.azure.caching if self.azure else None

    @property
    def storage_type(self) -> str | None:
        return self.azure.storage_type if self.azure else None

    @property
    def accelerated(self) -> bool:
        return bool(self.azure and self.azure.write_accelerator)

    @property
    def size_gib(self) -> int | None:
        return (self.azure and self.azure.size_gib) or (self.size_bytes or 0) >> 30 or None

    @property
    def label(self) -> str:
        """Like `key`, it names a device only where nothing else is known."""
        names = {"data": f"LUN {self.lun}", "os": "the OS disk", "resource": "the temporary disk"}
        return names.get(self.kind) or self.device or "an unknown disk"


@dataclass(frozen=True)
class Layer:
    kind: LayerKind
    name: str
    level: str | None = None
    """Of an md array, such as raid0."""


@dataclass(frozen=True)
class Segment:
    type: str | None
    stripes: int | None
    stripe_size: int | None
    size_bytes: int | None
    disks: tuple[Disk, ...]


@dataclass(frozen=True)
class Volume:
    mount: str
    source: str
    fs_type: str | None
    options: tuple[str, ...] = ()
    nfs: bool = False
    automounted: bool = False
    empty: bool = False
    """Whether the folder listing shows that it holds no files."""
    size_bytes: int | None = None
    vg: str | None = None
    lv: str | None = None
    layers: tuple[Layer, ...] = ()
    """From the file system down."""
    segments: tuple[Segment, ...] = ()
    disks: tuple[Disk, ...] = ()
    areas: tuple[Area, ...] = ()
    """Strictest first."""
    uuid: str | None = None
    chain_gap: str | None = None
    """Why devices beneath it may be missing."""

    @property
    def striping_gap(self) -> str | None:
        """Why it is not known how the volume is spread over its disks."""
        if self.chain_gap or len(self.disks) < 2 or (self.segments and all(each.stripes for each in self.segments)):
            return self.chain_gap
        return "no file shows its segments: lvs -a --segments -o +devices,stripe_size does, and /proc/mdstat for md"

    @cached_property
    def redundancy(self) -> str | None:
        """The kind of mirror or parity that any layer has."""
        kinds = (*(segment.type for segment in self.segments), *(layer.level for layer in self.layers))
        return next((kind for kind in kinds if kind and re.match(r"mirror|raid[1-9]", kind)), None)

    @cached_property
    def stripe_sets(self) -> tuple[Segment, ...]:
        return tuple(segment for segment in self.segments if (segment.stripes or 1) > 1)

    def width(self, segment: Segment) -> int:
        """Over how many disks the segment spreads its I/O. LVM may stripe over md arrays that stripe again."""
        if (segment.stripes or 1) > 1 and any(layer.level == "raid0" for layer in self.layers):
            return len(segment.disks)
        return min(segment.stripes or 1, len(segment.disks))

    @cached_property
    def sids(self) -> tuple[str, ...]:
        return sids_of(self.areas)

    @property
    def database(self) -> Database | None:
        return next((area.database for area in self.areas if area.database), None)

    @cached_property
    def data_disks(self) -> tuple[Disk, ...]:
        return tuple(disk for disk in self.disks if disk.kind == "data")

    @cached_property
    def database_areas(self) -> tuple[Area, ...]:
        return tuple(area for area in self.areas if area.database)

    @cached_property
    def disk_kinds(self) -> frozenset[DiskKind]:
        return frozenset(disk.kind for disk in self.disks)

    def areas_with(self, *roles: Role) -> tuple[Area, ...]:
        return tuple([area for area in self.areas if area.role in roles])


@dataclass(frozen=True)
class Installation:
    """A database that is installed on the host."""

    database: Database
    sid: str | None
    not_found: str | None = None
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
class Topology:
    volumes: tuple[Volume, ...]
    disks: tuple[Disk, ...]
    installations: tuple[Installation, ...]
    sids: tuple[str, ...]
    unmounted: Mapping[str, tuple[Area, ...]]
    """The SAP mount points of fstab that should be mounted and are not."""
    elsewhere: frozenset[str]
    """The mount points that the cluster has not mounted on this node."""
    azure: AzureFacts | None
    azure_gap: str | None
    """Why nothing is known of the data disks' settings."""
    mounts_gap: str | None
    """Why a mount may be missing from `volumes`."""
    contents_gap: str | None
    """Why a disk that looks empty may be in use."""
    listing_gap: str | None
    """Why a database folder may have gone unseen."""
    listing_failure: str | None
    """The same, if a listing was tried and may have missed data or log."""
    ase_folders: tuple[AseFolder, ...] = ()

    def areas_on(self, disks: Iterable[Disk]) -> tuple[Area, ...]:
        areas = {area for disk in disks for area in (*self._mounted_areas.get(disk, ()), *disk.raw_areas)}
        return tuple(sorted(areas, key=lambda area: area.order))

    @cached_property
    def _mounted_areas(self) -> Mapping[Disk, set[Area]]:
        areas: dict[Disk, set[Area]] = {}
        for volume in self.volumes:
            for disk in volume.disks:
                areas.setdefault(disk, set()).update(volume.areas)
        return areas
