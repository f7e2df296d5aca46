"""A host's volumes, disks and VM, as they are printed and served."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal

from diskscape.core.evaluate import Judgement
from diskscape.core.limits.disk import limits_of
from diskscape.core.limits.tables import MB
from diskscape.core.limits.view import CeilingView, VmLimitsView, ceiling_view, vm_limits_view
from diskscape.core.model.areas import Database, Role
from diskscape.core.model.azure import Source
from diskscape.core.model.grouping import grouped
from diskscape.core.model.host import AseFolder, DeviceFile
from diskscape.core.model.stores import Declaration, Disk, DiskKind, NfsShare
from diskscape.core.model.volumes import DiskGroup, DiskSet, KnownBy, Layer, RawDevice, Volume
from diskscape.core.rules import catalogue
from diskscape.core.rules.support.inputs import RuleInput

_MOST_DEVICE_FILES = 100


# The server stores these records as JSON, so every field added later needs a default.
@dataclass(frozen=True)
class DiskView:
    key: str
    device: str | None
    kind: DiskKind
    lun: int | None
    note: str
    content: str | None
    size_bytes: int | None
    name: str | None
    caching: str | None
    write_accelerator: bool | None
    storage_type: str | None
    tier: str | None
    iops: int | None
    mbps: int | None
    limits_by_size: bool = False
    """Whether tier, IOPS and MB/s follow from the size alone, which hides a raised performance tier."""
    burst_iops: int | None = None
    burst_mbps: int | None = None


@dataclass(frozen=True)
class SegmentView:
    type: str | None
    stripes: int | None
    stripe_size: int | None
    size_bytes: int | None
    disk_keys: list[str]


@dataclass(frozen=True)
class ShareView:
    export: str
    service: Literal["netapp", "azure-files"] | None = None
    name: str | None = None
    """The NetApp volume or the share that Azure knows it as."""
    resource_id: str | None = None
    service_level: str | None = None
    qos: Literal["auto", "manual"] | None = None
    size_bytes: int | None = None
    bytes_per_s: int | None = None
    iops: int | None = None
    zone: str | None = None
    unknown: str | None = None
    """Why it is not tied to a resource in Azure."""


@dataclass(frozen=True, kw_only=True)
class VolumeView:
    key: str = ""
    """Its mount point, if it has one."""
    size_bytes: int | None
    sid: str | None
    sids: list[str]
    database: Database | None
    role: Role | None
    roles: list[Role]
    vg: str | None
    lv: str | None
    layers: list[Layer]
    stripes: int | None
    stripe_size: int | None
    segments: list[SegmentView]
    disks: list[DiskView]
    shares: list[ShareView] = field(default_factory=list)
    ceiling: CeilingView | None = None
    device_files: list[DeviceFile] = field(default_factory=list)
    """Those of ASE that lie on it: the largest 100."""
    device_file_count: int = 0
    suspected: bool = False
    """Whether its role is only a guess."""
    declared: Declaration | None = None
    can_be_declared: bool = False
    """Whether it lies on storage that Diskscape cannot know."""

    @property
    def kind(self) -> str | None:
        """In words."""
        return "raw device"


@dataclass(frozen=True, kw_only=True)
class FileSystemView(VolumeView):
    mount: str
    source: str
    fs_type: str | None
    nfs: bool

    def __post_init__(self) -> None:
        # Derived, because sealed go-live records hold these views and can never be rewritten.
        vars(self).update(key=self.mount, shares=self.shares or [ShareView(self.source)] * self.nfs)

    @property
    def kind(self) -> str | None:
        return self.fs_type


@dataclass(frozen=True, kw_only=True)
class DiskGroupView(VolumeView):
    name: str
    known_by: KnownBy | None
    holds_redo: bool

    @property
    def kind(self) -> str:
        return "ASM disk group" + ", with redo" * (self.holds_redo and "log" not in self.roles)


@dataclass(frozen=True, kw_only=True)
class DiskSetView(VolumeView):
    use: str | None
    """The word that its disks' names or tags share. Null if they have only their size in common."""
    confirmed_luns: list[int]

    @property
    def kind(self) -> str:
        return "suspected volume" + ", by size" * (self.use is None)


@dataclass(frozen=True)
class InstallationView:
    database: Database
    sid: str | None
    not_found: str | None = None
    """Says which of its data and log could not be placed on a volume."""
    passive: bool = False


@dataclass(frozen=True)
class AseFolderView:
    path: str
    sid: str | None
    role: Role
    mount: str | None
    """The mount point on which it lies."""
    is_mount_point: bool
    file_count: int | None
    file_bytes: int | None
    """Both are null if its files were not listed."""


@dataclass(frozen=True)
class VmView:
    source: Source
    stale: bool
    name: str | None
    size: str | None
    location: str | None
    resource_group: str | None
    subscription_id: str | None
    limits: VmLimitsView | None = None
    zone: str | None = None


@dataclass(frozen=True)
class TopologyView:
    os_release: str | None
    kernel: str | None
    vm: VmView | None
    sids: list[str]
    installations: list[InstallationView]
    volumes: list[FileSystemView]
    disks: list[DiskView]
    ase_folders: list[AseFolderView] = field(default_factory=list, kw_only=True)
    disk_groups: list[DiskGroupView] = field(default_factory=list, kw_only=True)
    raw_devices: list[VolumeView] = field(default_factory=list, kw_only=True)
    disk_sets: list[DiskSetView] = field(default_factory=list, kw_only=True)
    """The suspected volumes of a host that is known from Azure alone."""
    has_guest: bool = field(default=True, kw_only=True)
    rules_off: list[str] = field(default_factory=list, kw_only=True)
    """The rules that the policy turns off for one or more of the host's SIDs."""

    @property
    def all_volumes(self) -> list[VolumeView]:
        return [*self.volumes, *self.disk_groups, *self.raw_devices, *self.disk_sets]


def topology_view(judgement: Judgement) -> TopologyView:
    host, inputs, vm_view = judgement.host, judgement.inputs, None
    if azure := host.azure:
        vm, limits = azure.vm, vm_limits_view(inputs.limits)
        vm_view = VmView(
            azure.source,
            azure.stale,
            vm.name,
            vm.size,
            vm.location,
            vm.resource_group,
            vm.subscription_id,
            limits,
            vm.zone,
        )
    files = grouped((file for folder in host.ase_folders for file in folder.files), lambda file: file.mount)
    disk_view = cache(_disk)
    off = {rule for policy in inputs.policies([]) for rule in policy.rules_off}

    def common(volume: Volume) -> dict[str, Any]:
        return _volume(inputs, volume, files.get(volume.key, []), disk_view)

    return TopologyView(
        os_release=host.guest.release.name if host.guest.release else None,
        kernel=host.guest.kernel,
        vm=vm_view,
        sids=list(host.sids),
        installations=[
            InstallationView(each.database, each.sid, each.not_found.reason if each.not_found else None, each.passive)
            for each in host.installations
        ],
        volumes=[
            FileSystemView(mount=it.mount, source=it.source, fs_type=it.fs_type, nfs=it.is_networked, **common(it))
            for it in host.file_systems
        ],
        disk_groups=[
            DiskGroupView(name=it.key, known_by=it.known_by, holds_redo=it.holds_redo, **common(it))
            for it in host.volumes
            if isinstance(it, DiskGroup)
        ],
        raw_devices=[VolumeView(**common(each)) for each in host.volumes if isinstance(each, RawDevice)],
        disk_sets=[
            DiskSetView(use=it.use, confirmed_luns=sorted(lun or 0 for lun in it.confirmed), **common(it))
            for it in host.disk_sets
        ],
        has_guest=host.has_guest,
        disks=[disk_view(disk) for disk in host.disks],
        ase_folders=[_ase_folder(folder) for folder in host.ase_folders],
        rules_off=[rule for rule in catalogue() if rule in off],
    )


def _ase_folder(folder: AseFolder) -> AseFolderView:
    sizes = [file.size_bytes or 0 for file in folder.files]
    # The agent lists no files of these.
    counted = folder.listed and folder.area.role not in ("home", "backup")
    count, size = (len(sizes), sum(sizes)) if counted else (None, None)
    return AseFolderView(
        folder.path, folder.area.sid, folder.area.role, folder.mount, folder.is_mount_point, count, size
    )


def _volume(
    inputs: RuleInput, volume: Volume, files: list[DeviceFile], disk_view: Callable[[Disk], DiskView]
) -> dict[str, Any]:
    top = None if isinstance(volume, DiskSet) and volume.chain_gap else inputs.ceiling(volume)
    largest = sorted(files, key=lambda file: -(file.size_bytes or 0))[:_MOST_DEVICE_FILES]
    # That the disks of a suspected volume are striped is only assumed.
    segments = () if isinstance(volume, DiskSet) else volume.segments
    first = segments[0] if segments else None
    roles: list[Role] = list(dict.fromkeys(area.role for area in volume.areas if area.role != "other"))
    return dict(  # noqa: C408 (these are the fields of VolumeView)
        key=volume.key,
        size_bytes=volume.size_bytes,
        sid=next(iter(volume.sids), None),
        sids=list(volume.sids),
        database=volume.database,
        role=next(iter(roles), None),
        roles=roles,
        vg=volume.vg,
        lv=volume.lv,
        layers=list(volume.layers),
        stripes=first.stripes if first else None,
        stripe_size=first.stripe_size if first else None,
        segments=[
            SegmentView(each.type, each.stripes, each.stripe_size, each.size_bytes, [disk.key for disk in each.disks])
            for each in segments
        ],
        disks=[disk_view(disk) for disk in volume.disks],
        shares=[_share(share) for share in volume.shares],
        suspected=any(area.suspected for area in volume.areas),
        declared=volume.declared,
        can_be_declared=volume.is_foreign,
        ceiling=ceiling_view(top) if top else None,
        device_files=sorted(largest, key=lambda file: file.path),
        device_file_count=len(files),
    )


def _share(share: NfsShare) -> ShareView:
    if (facts := share.azure) is None:
        return ShareView(share.export, share.service, unknown=share.gap.reason if share.gap else None)
    named = ("resource_id", "service_level", "qos", "size_bytes", "bytes_per_s", "iops", "zone")
    return ShareView(share.export, share.service, facts.path, **{name: getattr(facts, name) for name in named})


def _disk(disk: Disk) -> DiskView:
    facts, limits = disk.azure, limits_of(disk)
    return DiskView(
        key=disk.key,
        device=disk.device,
        kind=disk.kind,
        lun=disk.lun,
        note=disk.note,
        content=disk.content,
        size_bytes=facts.size_gib << 30 if facts and facts.size_gib else disk.size_bytes,
        name=facts.name if facts else None,
        caching=disk.caching,
        write_accelerator=facts.write_accelerator if facts else None,
        storage_type=facts.storage_type if facts else None,
        tier=(facts and facts.tier) or limits.tier,
        iops=limits.base.iops,
        mbps=limits.base.bytes_per_s and limits.base.bytes_per_s // MB,
        limits_by_size=limits.by_size,
        burst_iops=limits.burst.iops,
        burst_mbps=limits.burst.bytes_per_s and limits.burst.bytes_per_s // MB,
    )
