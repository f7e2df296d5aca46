"""Where SAP keeps files, and how that is laid out over its stores."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from diskscape.core.model import gaps
from diskscape.core.model.areas import Area, Database, Role, sids_of
from diskscape.core.model.gaps import Gap
from diskscape.core.model.stores import AnyDisk, Declaration, Disk, NfsShare, Store

KnownBy = Literal["header", "label", "disk name"]
LayerKind = Literal["lvm", "md", "luks", "partition", "multipath", "mapper"]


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
    disks: tuple[AnyDisk, ...]


@dataclass(frozen=True)
class Volume:
    key: str
    """Names it on its host, for people and in a finding's identity: a mount point, or the like."""
    stores: tuple[Store, ...] = ()
    areas: tuple[Area, ...] = ()
    """Strictest first."""
    source: str = ""
    """Its device or export. Bind mounts show one source as several volumes."""
    size_bytes: int | None = None
    vg: str | None = None
    lv: str | None = None
    layers: tuple[Layer, ...] = ()
    """From the top down."""
    segments: tuple[Segment, ...] = ()
    chain_gap: Gap | None = None
    """Why devices beneath it may be missing."""
    lost_devices: tuple[str, ...] = ()
    """A phrase for each device that it is known to have lost."""
    empty: bool = False
    """Whether the folder listing shows that it holds no files."""
    declared: Declaration | None = None

    @property
    def mount(self) -> str | None:
        return None

    @property
    def label(self) -> str:
        return self.key

    @property
    def identity(self) -> str:
        """Its part in the identity of a finding."""
        return f"volume:{self.key}"

    @cached_property
    def disks(self) -> tuple[AnyDisk, ...]:
        return tuple(store for store in self.stores if isinstance(store, Disk))

    @cached_property
    def shares(self) -> tuple[NfsShare, ...]:
        return tuple(store for store in self.stores if isinstance(store, NfsShare))

    @cached_property
    def contended(self) -> Mapping[object, Disk | NfsShare]:
        """Its stores, by what another volume must have in common to compete for them."""
        return {
            (store.azure or store.folder()) if isinstance(store, NfsShare) else store: store for store in self.stores
        }

    @property
    def is_foreign(self) -> bool:
        """On storage of which Azure knows nothing. An unmapped disk may well be Azure's."""
        return self.store_kinds <= {"other", "nfs"} and not any(share.service for share in self.shares)

    @property
    def is_identified(self) -> bool:
        """Whether its disks are known to belong together."""
        return True

    @cached_property
    def is_networked(self) -> bool:
        return any(store.is_networked for store in self.stores)

    @cached_property
    def is_misplaced(self) -> bool:
        """On the OS disk or the temporary disk. Two rules say so, and how it is laid out there does not matter."""
        return bool(self.store_kinds & {"os", "resource"})

    @property
    def striping_gap(self) -> Gap | None:
        """Why it is not known how the volume is spread over its disks."""
        if self.chain_gap or len(self.disks) < 2 or (self.segments and all(each.stripes for each in self.segments)):
            return self.chain_gap
        return gaps.DEVICES_UNKNOWN(
            "no file shows its segments: lvs -a --segments -o +devices,stripe_size does, and /proc/mdstat for md"
        )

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

    @property
    def certain_areas(self) -> tuple[Area, ...]:
        return tuple(area for area in self.areas if not area.suspected)

    @cached_property
    def store_kinds(self) -> frozenset[str]:
        return frozenset(store.kind for store in self.stores)

    def areas_with(self, *roles: Role) -> tuple[Area, ...]:
        return tuple([area for area in self.areas if area.role in roles])


@dataclass(frozen=True)
class FileSystem(Volume):
    """Its key is its mount point."""

    fs_type: str | None = None
    options: tuple[str, ...] = ()
    uuid: str | None = None
    automounted: bool = False
    is_write_protected: bool = False
    """By LVM, whatever the mount table says."""

    @property
    def mount(self) -> str:
        return self.key

    @property
    def identity(self) -> str:
        return f"mount:{self.key}"


@dataclass(frozen=True)
class RawDevice(Volume):
    """One data disk that a database uses with no file system."""

    @property
    def label(self) -> str:
        return "a raw device"

    @property
    def identity(self) -> str:
        return f"lun:{self.disks[0].lun}"


@dataclass(frozen=True)
class DiskGroup(Volume):
    """Of Oracle ASM. Its key is +NAME."""

    known_by: KnownBy | None = None
    """None for the members that tell nothing."""
    may_be_several: bool = False
    """Whether its labels share only a word, as DATA1_01 and DATA2_01 do, and its disks differ as the labels do."""
    holds_redo: bool = False
    """True of the data group too, where no other volume holds the log."""

    @property
    def is_identified(self) -> bool:
        return self.known_by is not None and not self.may_be_several


@dataclass(frozen=True)
class DiskSet(Volume):
    """Data disks that only Azure has seen, and that seem to form one volume. Its key lists their LUNs."""

    use: str | None = None
    """The word in their names or tags that they share, or the role that was confirmed. None if only their size is."""
    confirmed: frozenset[int | None] = frozenset()
    """The LUNs whose role an operator has confirmed."""

    @property
    def identity(self) -> str:
        return f"lun:{self.disks[0].lun}"

    @property
    def is_identified(self) -> bool:
        return self.use is not None


class Space(NamedTuple):
    """In bytes."""

    used: int | None
    available: int | None
    size: int | None
    percent: int | None = None
    """As df gives it, where its sizes are too rough to work that out."""
    inodes_percent: int | None = None
