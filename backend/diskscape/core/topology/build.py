"""Joins devices, LUNs, Azure's facts and SAP's paths into a host's topology."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from diskscape.core.evidence import Evidence
from diskscape.core.parsers.lvs import LvRow
from diskscape.core.parsers.mount import Mount
from diskscape.core.topology.areas import place_areas
from diskscape.core.topology.ase import ase_folders
from diskscape.core.topology.bounds import LONGEST_NAME, MOST_DISKS, MOST_LETTERS, MOST_USES, MOST_VOLUMES, at_most
from diskscape.core.topology.devices import Chain, Device, DeviceGraph, mapper_name
from diskscape.core.topology.guest import guest_settings
from diskscape.core.topology.installations import find_installations
from diskscape.core.topology.listing import is_raw_device, listing_failure, listing_gap
from diskscape.core.topology.luns import identify_disks
from diskscape.core.topology.model import (
    ASM,
    Area,
    AzureFacts,
    Correction,
    Disk,
    GuestSettings,
    Layer,
    Segment,
    Topology,
    Volume,
)
from diskscape.core.topology.mounts import holder, is_nfs, read_mounts
from diskscape.core.topology.paths import area_of

_KIND_ORDER = ("os", "resource", "data", "other", "unmapped")
_NOT_ON_DISKS = ("tmpfs", "devtmpfs", "iso9660", "udf", "squashfs", "autofs")


def build_topology(evidence: Evidence, azure: AzureFacts | None, corrections: Iterable[Correction] = ()) -> Topology:
    """Raises `TooLarge` for a host beyond the bounds."""
    graph = DeviceGraph(evidence)
    mounts = read_mounts(evidence)
    chains = {
        point: graph.chain(graph.resolve(mount.source, point))
        for point, mount in mounts.items()
        if _is_on_a_disk(mount, graph)
    }
    on_nfs = {point for point, mount in mounts.items() if is_nfs(mount)}
    at_most(MOST_VOLUMES, len(chains) + len(on_nfs), "volumes")
    at_most(
        MOST_VOLUMES, len(evidence.fstab.rows) + len(evidence.cluster_mounts.rows), "mounts in fstab and its cluster"
    )
    at_most(MOST_LETTERS, sum(map(len, [*chains, *on_nfs])), "letters in the names of its volumes")
    root = chains.get("/")
    disks = _disks(graph, evidence, set(root.disks) if root and not root.breaks else set(), azure)
    has_asm = any(disk.content == ASM for disk in disks.values())
    unlisted = listing_gap(evidence)
    placement = place_areas(evidence, set(mounts), corrections, has_listing=unlisted is None)
    on_raw_disks = _give_roles_to_raw_disks(placement.areas, graph, disks)
    automounts = {mount.mount for mount in evidence.mounts.rows if mount.fs_type == "autofs"}
    empty = {folder.real_path for folder in evidence.folders.rows if folder.has_files is False}
    shows_contents = any(row.fs_type for row in evidence.block_devices.rows)
    volumes = []
    for point in sorted(on_nfs | chains.keys()):
        mount = mounts[point]
        volume = Volume(
            mount=point,
            source=mount.source,
            fs_type=mount.fs_type,
            options=mount.options,
            nfs=point in on_nfs,
            automounted=holder(point, automounts) is not None,
            empty=point in empty,
            areas=placement.areas[point],
        )
        volumes.append(_traced(volume, chains[point], graph, disks) if point in chains else volume)
    at_most(MOST_USES, sum(map(_links_of, volumes)), "links from its volumes to their disks")
    return Topology(
        volumes=tuple(volumes),
        disks=_in_order([*disks.values(), *_unseen_by_host(disks.values(), azure)]),
        installations=find_installations(evidence, placement, on_nfs | chains.keys() | on_raw_disks, has_asm),
        sids=placement.sids,
        unmounted=placement.unmounted,
        elsewhere=frozenset(placement.elsewhere),
        azure=azure,
        azure_gap=_azure_gap(evidence, azure, disks.values()),
        mounts_gap=evidence.mounts.gap or (None if volumes else "no mount on a disk could be read"),
        contents_gap=evidence.block_devices.gap or (None if shows_contents else "lsblk has no FSTYPE column"),
        listing_gap=unlisted,
        listing_failure=listing_failure(evidence),
        ase_folders=ase_folders(evidence, volumes, set(mounts)),
    )


def _links_of(volume: Volume) -> int:
    return (len(volume.areas) or 1) * (len(volume.disks) + sum(len(each.disks) for each in volume.segments))


def _is_on_a_disk(mount: Mount, graph: DeviceGraph) -> bool:
    if mount.fs_type in _NOT_ON_DISKS or not mount.source.startswith(("/dev/", "UUID=", "LABEL=")):
        return False
    return graph[graph.resolve(mount.source, mount.mount)].is_storage or area_of(mount.mount) is not None


def _disks(graph: DeviceGraph, evidence: Evidence, root_disks: set[str], azure: AzureFacts | None) -> dict[str, Disk]:
    vm = azure.vm if azure else None
    at_most(MOST_DISKS, sum(device.is_disk for device in graph.devices), "disks")
    by_lun = {disk.lun: disk for disk in (vm and vm.data_disks) or ()}
    contents, guest = _contents(graph), guest_settings(evidence)
    disks = {}
    for name, identity in identify_disks(graph, evidence, root_disks, vm).items():
        facts = vm.os_disk if vm and identity.kind == "os" else by_lun.get(identity.lun)
        disks[name] = Disk(
            device=f"/dev/{name}",
            kind=identity.kind,
            lun=identity.lun,
            note=identity.note[:LONGEST_NAME],
            size_bytes=graph[name].size_bytes,
            content=contents.get(name),
            azure=facts,
            guest=guest.get(name) or GuestSettings(),
        )
    return disks


def _contents(graph: DeviceGraph) -> dict[str, str]:
    """What each disk holds. ASM is named wherever in the stack it lies."""
    contents: dict[str, str] = {}
    for device in graph.devices:
        if content := device.fs_type or (device.layer if device.parents else None):
            for name in graph.chain(device.name).disks:
                if content == ASM or contents.get(name) in (None, "partition"):
                    contents[name] = content[:LONGEST_NAME]
    return contents


def _give_roles_to_raw_disks(
    areas: Mapping[str, tuple[Area, ...]], graph: DeviceGraph, disks: dict[str, Disk]
) -> set[str]:
    """Returns the raw devices that lie wholly on Azure data disks."""
    traced = set()
    for path in filter(is_raw_device, areas):
        chain = graph.chain(graph.resolve(path))
        if (
            areas[path]
            and not chain.breaks
            and all(name in disks and disks[name].kind == "data" for name in chain.disks)
        ):
            traced.add(path)
            for name in chain.disks:
                disks[name] = replace(disks[name], raw_areas=disks[name].raw_areas + areas[path])
    return traced


def _unseen_by_host(disks: Iterable[Disk], azure: AzureFacts | None) -> list[Disk]:
    seen = {disk.lun for disk in disks}
    return [
        Disk(None, "data", lun, "Azure lists it, and no device of the host is known to be it", azure=facts)
        for lun, facts in (azure.vm.disks_by_lun.items() if azure else ())
        if lun not in seen
    ]


def _azure_gap(evidence: Evidence, azure: AzureFacts | None, disks: Iterable[Disk]) -> str | None:
    if azure is None:
        name = "azure-vm.json" if "azure-vm.json" in evidence.problems else "imds.json"
        return f"nothing is known from Azure Resource Manager, and {name} {evidence.problems.get(name, 'is missing')}"
    if azure.vm.data_disks is None:
        return "Azure's description of the VM has no list of data disks"
    if azure.source == "imds" and not azure.vm.data_disks and any(disk.kind in ("data", "unmapped") for disk in disks):
        return "the VM's metadata lists no data disks although the host has some, which happens for a while"
    return None


def _in_order(disks: Iterable[Disk]) -> tuple[Disk, ...]:
    return tuple(sorted(disks, key=lambda disk: (_KIND_ORDER.index(disk.kind), disk.lun or 0, disk.device or "")))


def _disks_of(chain: Chain, disks: dict[str, Disk]) -> tuple[Disk, ...]:
    found = [disks.get(name) or Disk(f"/dev/{name}", "unmapped", note="no file describes it") for name in chain.disks]
    return _in_order(found + [Disk(_path(name), "unmapped", note=why) for name, why in chain.breaks.items()])


def _path(name: str) -> str:
    return (
        f"/dev/mapper/{name}" if re.fullmatch(r"[^/]*-[^/]*", name) and not name.startswith("dm-") else f"/dev/{name}"
    )


def _traced(volume: Volume, chain: Chain, graph: DeviceGraph, disks: dict[str, Disk]) -> Volume:
    top = chain.layers[0] if chain.layers else graph[chain.disks[0]]
    lvm = next((device for device in chain.layers if device.layer == "lvm"), None)
    vg, lv = _lvm_names(lvm) if lvm else (None, None)
    if lvm:
        rows = sorted(lvm.lv_rows, key=lambda row: row.start or 0)
        segments = tuple(segment for row in rows for segment in _lvm_segments(lvm, row, graph, disks))
    else:
        # Without any file on it, a device-mapper volume may well be striped.
        opaque = any(device.layer == "mapper" for device in chain.layers)
        segments = () if opaque else (_segment(None, chain, disks),)
    return replace(
        volume,
        fs_type=volume.fs_type or top.fs_type,
        size_bytes=top.size_bytes or (lvm.lv_rows[0].lv_size_bytes if lvm and lvm.lv_rows else None),
        vg=vg,
        lv=lv,
        layers=tuple(
            Layer(device.layer, f"{vg}/{lv}" if device is lvm and vg else device.name, _md_level(device))
            for device in chain.layers
            # Pools, mirror legs and the origins of snapshots are LVM's own business.
            if device is lvm or not (vg and device.layer == "lvm" and device.name.startswith(mapper_name(vg, "")))
        ),
        segments=segments,
        disks=_disks_of(chain, disks),
        uuid=top.uuid,
        chain_gap=next((f"{_path(name)}: {why}" for name, why in chain.breaks.items()), None),
    )


def _md_level(device: Device) -> str | None:
    return ((device.array and device.array.level) or device.type) if device.layer == "md" else None


def _lvm_names(device: Device) -> tuple[str | None, str | None]:
    if device.lv_rows:
        return device.lv_rows[0].vg, device.lv_rows[0].lv
    if names := re.fullmatch(r"((?:[^-]|--)+)-((?:[^-]|--)+)", device.name):
        return names[1].replace("--", "-"), names[2].replace("--", "-")
    return None, None


def _lvm_segments(lvm: Device, row: LvRow, graph: DeviceGraph, disks: dict[str, Disk]) -> list[Segment]:
    """A thin or cached volume has the shape of the volume that holds its data, which may have been grown."""
    beneath = graph.chain(*graph.segment_devices(row) or [lvm.name])
    holders = (
        device.lv_rows
        for device in beneath.layers
        if device is not lvm
        and any(each.type in ("linear", "striped") and not each.lv.endswith("meta") for each in device.lv_rows)
    )
    if row.stripes or row.type in ("raid1", "mirror") or not (held := next(holders, None)):
        return [_segment(row, beneath, disks)]
    return [
        _segment(
            each._replace(type=row.type, size_bytes=row.size_bytes if len(held) == 1 else None),
            graph.chain(*graph.segment_devices(each) or [mapper_name(each.vg, each.lv)]),
            disks,
        )
        for each in sorted(held, key=lambda each: each.start or 0)
    ]


def _segment(row: LvRow | None, beneath: Chain, disks: dict[str, Disk]) -> Segment:
    kind, stripes, stripe_size = (row.type, row.stripes, row.stripe_size or None) if row else ("linear", 1, None)
    if kind in ("raid1", "mirror"):
        stripes = 1
    elif not stripes:
        stripes, stripe_size = None, None
    md = next((device for device in beneath.layers if device.layer == "md"), None)
    if md and stripes in (1, None):
        kind = _md_level(md)
        stripes = None if kind is None else 1 if kind in ("raid1", "linear") else len(md.parents)
        stripe_size = md.array.chunk_bytes if md.array and stripes != 1 else None
    return Segment(kind, stripes, stripe_size, row.size_bytes if row else None, _disks_of(beneath, disks))
