"""Joins a host's evidence with Azure's facts, the policy's patterns and operators' corrections."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from typing import NamedTuple, TypeVar

from diskscape.core.assemble.areas import place_areas
from diskscape.core.assemble.ase import ase_folders
from diskscape.core.assemble.asm import disk_groups, with_areas
from diskscape.core.assemble.azure import awaiting_arm, azure_gap, deciding_facts
from diskscape.core.assemble.bounds import MOST_LETTERS, MOST_USES, MOST_VOLUMES, TooLarge, at_most
from diskscape.core.assemble.cuts import why_it_may_be_cut
from diskscape.core.assemble.devices import DeviceGraph
from diskscape.core.assemble.disk_sets import disk_sets, installations
from diskscape.core.assemble.disks import disks_by_name, unseen_by_host
from diskscape.core.assemble.guest import guest_of
from diskscape.core.assemble.installations import find_installations
from diskscape.core.assemble.listing import is_raw_device, listing_failure, listing_gap, unlisted_folder
from diskscape.core.assemble.mounts import covered_mounts, is_nfs, read_mounts
from diskscape.core.assemble.shares import share_of
from diskscape.core.assemble.signs import placing_of, recognise
from diskscape.core.assemble.suspicion import has_only_clients, with_suspected_areas
from diskscape.core.assemble.tracing import disks_of, in_order, traced
from diskscape.core.model import gaps
from diskscape.core.model.areas import Area, Correction, sids_of
from diskscape.core.model.azure import ArmReading, AzureShare, AzureVm
from diskscape.core.model.gaps import Records
from diskscape.core.model.grouping import grouped
from diskscape.core.model.guest import Mount
from diskscape.core.model.host import Host
from diskscape.core.model.outcome import first_gap
from diskscape.core.model.paths import holder
from diskscape.core.model.sap_paths import HANA_NODE, area_of
from diskscape.core.model.signs import Placing, Sign
from diskscape.core.model.stores import AnyDisk, Declaration, ManagedDisk
from diskscape.core.model.volumes import FileSystem, RawDevice, Space, Volume
from diskscape.core.policy.model import HostPolicy
from diskscape.core.policy.patterns import corrections_by_pattern
from diskscape.core.sources.capture import Capture
from diskscape.core.sources.evidence import Evidence, read_evidence

V = TypeVar("V", bound=Volume)

_NOT_ON_DISKS = ("tmpfs", "devtmpfs", "iso9660", "udf", "squashfs", "autofs")
_OFF_STORAGE = ("tmpfs", "ramfs", "cifs", "smb3")
_FROM_AZURE = "it is known from Azure alone"
_NO_SHARES = Records[AzureShare](())
_SHOWING_SIDS = ("sap-folders.json", "sapservices.txt", "fstab.txt")


class _Given(NamedTuple):
    now: datetime
    reported_at: datetime
    arm: ArmReading | None
    hostname: str | None
    shares: Records[AzureShare]
    declared: Mapping[str, Declaration]


def assemble(
    evidence: Evidence,
    now: datetime,
    *,
    reported_at: datetime | None = None,
    arm: ArmReading | None = None,
    corrections: Iterable[Correction] = (),
    declarations: Iterable[Declaration] = (),
    shares: Records[AzureShare] = _NO_SHARES,
    policy: HostPolicy | None = None,
    hostname: str | None = None,
    sign: Sign | None = None,
) -> Host:
    """An operator's correction of a mount goes before the policy's patterns.

    `sign` counts only for a host without a guest. If none is given, the VM's own tags and name are read.
    """
    reported_at, corrections = reported_at or now, list(corrections)
    if arm is None and evidence.arm:
        arm = ArmReading(evidence.arm, reported_at, reported_at, stale_at=datetime.max.replace(tzinfo=UTC))
    # What a sweep has read goes before what a capture says of the same volume.
    swept = {(each.path, each.addresses) for each in shares.rows}
    captured = {(each.path, each.addresses, each.resource_id): each for each in evidence.netapp.rows}
    known = (*shares.rows, *(each for key, each in captured.items() if key[:2] not in swept))
    shares = Records(known, evidence.failure_of("azure-netapp.json") or shares.gap)
    given = _Given(now, reported_at, arm, hostname, shares, {each.volume: each for each in declarations})
    if arm and not evidence.has_guest:
        sign = sign or recognise(arm.vm, (policy or HostPolicy()).policy.discovery)
        return _without_guest(given, evidence, arm.vm, sign, corrections)
    corrections = [each for each in corrections if each.disk is None]
    build = partial(_host, given)
    try:
        host = build(evidence, corrections)
        mounts = {volume.mount for volume in host.file_systems}
        mounts |= {entry.mount for entry in (*evidence.fstab.rows, *evidence.cluster_mounts.rows)}
        patterned = list(corrections_by_pattern(policy or HostPolicy(), host.name or "", sorted(mounts), host.sids))
        return build(evidence, patterned + corrections) if patterned else host
    except TooLarge as error:
        return build(evidence.set_aside(gaps.HOST_TOO_LARGE(str(error))), [])


def from_azure_alone(
    vm: AzureVm, now: datetime, policy: HostPolicy, sign: Sign | None = None, corrections: Iterable[Correction] = ()
) -> Host:
    """Takes the VM for one of SAP's, whether it shows a sign or not."""
    return assemble(read_evidence(Capture({}))._replace(arm=vm), now, policy=policy, sign=sign, corrections=corrections)


def _without_guest(
    given: _Given, evidence: Evidence, vm: AzureVm, sign: Sign | None, corrections: list[Correction]
) -> Host:
    gap = (gaps.NO_WINDOWS_GUEST if vm.is_windows else gaps.NO_GUEST)(
        "the VM is known from Azure alone, so its real volumes are not known"
    )
    host = _host(given, evidence.set_aside(gap), [])
    placing: Placing = sign or placing_of(vm)
    if not placing.sids:
        placing = replace(placing, sids=tuple(each.sid for each in corrections if each.mount is None and each.sid))
    disks = [ManagedDisk(None, "os", note=_FROM_AZURE, azure=vm.os_disk)] if vm.os_disk else []
    disks += [
        ManagedDisk(None, "data", lun, _FROM_AZURE, azure=facts) for lun, facts in sorted(vm.disks_by_lun.items())
    ]
    sets = disk_sets(vm, disks, placing, corrections, gap)
    return replace(
        host,
        volumes=sets,
        disks=tuple(disks),
        installations=installations(sets, placing),
        sids=tuple(sorted({*placing.sids, *sids_of(area for each in sets for area in each.areas)})),
        guest=replace(host.guest, kernel_gap=gap, release_gap=gap),
        listing_gap=gap,
        sign=sign,
    )


def _host(given: _Given, evidence: Evidence, corrections: list[Correction]) -> Host:
    now, reported_at, arm, hostname, shares, declared = given
    azure = deciding_facts(arm, evidence.imds, reported_at, now)
    graph, mounts, guest = DeviceGraph(evidence), read_mounts(evidence), guest_of(evidence)
    chains = {
        point: graph.chain(graph.resolve(mount.source, point))
        for point, mount in mounts.items()
        if _is_on_a_disk(mount, graph)
    }
    stored = sorted(point for point, mount in mounts.items() if point in chains or is_nfs(mount))
    at_most(MOST_VOLUMES, len(stored), "volumes")
    at_most(
        MOST_VOLUMES, len(evidence.fstab.rows) + len(evidence.cluster_mounts.rows), "mounts in fstab and its cluster"
    )
    at_most(MOST_LETTERS, sum(map(len, stored)), "letters in the names of its volumes")
    root = chains.get("/")
    disks = disks_by_name(graph, evidence, set(root.disks) if root and not root.breaks else set(), azure)
    unlisted = listing_gap(evidence)
    groups = disk_groups(evidence, graph, disks)
    placement = place_areas(evidence, set(mounts), corrections, not unlisted, {it.key: it.areas for it in groups})
    groups = [_with_declaration(each, declared) for each in with_areas(groups, placement.areas)]
    by_path = grouped(shares.rows, lambda share: share.path)
    empty = {folder.real_path for folder in evidence.folders.rows if folder.has_files is False}

    def file_system(point: str) -> FileSystem:
        mount = mounts[point]
        volume = FileSystem(
            key=point,
            stores=() if point in chains else (share_of(mount, guest.boot_mounts.get(point), by_path, shares.gap),),
            areas=placement.areas[point],
            source=mount.source,
            fs_type=mount.fs_type,
            options=mount.options,
            automounted=holder(point, guest.on_demand) is not None,
            empty=point in empty,
        )
        volume = traced(volume, chains[point], graph, disks) if point in chains else volume
        if point in evidence.dead_mounts and not volume.lost_devices:
            return replace(volume, lost_devices=(f"it does not answer df: {evidence.dead_mounts[point]}",))
        return volume

    all_disks = in_order([*disks.values(), *unseen_by_host(disks.values(), azure)])
    file_systems = [_with_declaration(file_system(point), declared) for point in stored]
    file_systems = with_suspected_areas(file_systems, all_disks, evidence, has_listing=not unlisted)
    at_most(MOST_USES, sum(map(_links_of, file_systems)), "links from its volumes to their disks")
    raw_paths, raw_devices = _raw_devices(placement.areas, graph, disks)
    mounts_gap = evidence.mounts.gap or (
        None if stored else gaps.GUEST_FACT_UNKNOWN("no mount on a disk could be read")
    )
    unlistable = (unlisted_folder(folder.path) for folder in evidence.folders.rows if folder.has_files is None)
    shows_contents = any(row.fs_type for row in evidence.block_devices.rows)
    contents_gap = evidence.block_devices.gap or (
        None if shows_contents else gaps.DISK_USE_UNKNOWN("lsblk has no FSTYPE column")
    )
    if not evidence.folders.rows and has_only_clients(file_systems, all_disks, evidence):
        placement = placement._replace(databases=frozenset(it for it in placement.databases if it[0] == "hana"))
    keys = set(stored)
    filled = {folder.path for folder in evidence.folders.rows if folder.has_files}
    return Host(
        name=hostname or evidence.hostname or (azure.vm.name if azure else None),
        reported_at=reported_at,
        volumes=(*file_systems, *groups, *raw_devices),
        disks=all_disks,
        installations=find_installations(
            evidence, placement, keys | raw_paths | {it.key for it in groups}, groups, all_disks
        ),
        sids=placement.sids,
        guest=guest,
        space={
            row.mount: Space(row.used_bytes, row.available_bytes, row.size_bytes, row.percent, row.inodes_percent)
            for row in evidence.usage.rows
            if row.mount in keys
        },
        unmounted=placement.unmounted,
        elsewhere=frozenset(placement.elsewhere),
        off_storage={
            point: (mount.fs_type, placement.areas[point])
            for point, mount in mounts.items()
            if mount.fs_type in _OFF_STORAGE and placement.areas[point]
        },
        ase_folders=ase_folders(evidence, file_systems, set(mounts)),
        hana_node_folders=tuple(sorted(filter(HANA_NODE.fullmatch, keys | filled))),
        covered=covered_mounts(evidence),
        has_guest=evidence.has_guest,
        lacking=evidence.lacking,
        has_listing=bool(evidence.folders.rows),
        problems=evidence.problems,
        may_be_cut=why_it_may_be_cut(evidence, file_systems),
        azure=azure,
        arm=arm,
        metadata=evidence.imds,
        awaiting_arm=awaiting_arm(arm, evidence.imds, disks.values(), reported_at, now),
        azure_gap=azure_gap(evidence, azure, disks.values()),
        mounts_gap=mounts_gap,
        removal_gap=mounts_gap or evidence.failure_of("fstab.txt"),
        sids_gap=mounts_gap or evidence.failure_of(*_SHOWING_SIDS) or first_gap(unlistable),
        space_gap=evidence.usage.gap,
        contents_gap=contents_gap,
        groups_gap=contents_gap or evidence.failure_of("asm-headers.json"),
        listing_gap=unlisted,
        listing_failure=listing_failure(evidence),
    )


def _with_declaration(volume: V, declared: Mapping[str, Declaration]) -> V:
    return replace(volume, declared=declared[volume.key]) if volume.key in declared and volume.is_foreign else volume


def _links_of(volume: Volume) -> int:
    return (len(volume.areas) or 1) * (len(volume.disks) + sum(len(each.disks) for each in volume.segments))


def _is_on_a_disk(mount: Mount, graph: DeviceGraph) -> bool:
    if mount.fs_type in _NOT_ON_DISKS or not mount.source.startswith(("/dev/", "UUID=", "LABEL=")):
        return False
    return graph[graph.resolve(mount.source, mount.mount)].is_storage or area_of(mount.mount) is not None


def _raw_devices(
    areas: Mapping[str, tuple[Area, ...]], graph: DeviceGraph, disks: dict[str, AnyDisk]
) -> tuple[set[str], list[RawDevice]]:
    """The paths of those that lie wholly on Azure data disks, and a volume for each of these disks."""
    paths, uses = set(), defaultdict[AnyDisk, list[Area]](list)
    for path in filter(is_raw_device, areas):
        beneath = disks_of(graph.chain(graph.resolve(path)), disks)
        if areas[path] and all(disk.kind == "data" for disk in beneath):
            paths.add(path)
            for disk in beneath:
                uses[disk] += areas[path]
    return paths, [RawDevice(disk.label, (disk,), tuple(uses[disk])) for disk in in_order(uses)]
