"""Applies a change to a host's facts. Linux is taken to stay as it is."""

import re
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import replace
from typing import Any, TypeVar

from diskscape.core.assemble.build import from_azure_alone
from diskscape.core.assemble.tracing import in_order
from diskscape.core.limits.disk import disk_limits
from diskscape.core.limits.vm import known_controllers
from diskscape.core.model.azure import NEVER_CACHED, AzureDisk, AzureShare, AzureVm
from diskscape.core.model.change import UNKNOWN, Change, NewVolume, Settings
from diskscape.core.model.guest import Guest, Mount
from diskscape.core.model.host import AzureFacts, Host
from diskscape.core.model.stores import AnyDisk, GuestSettings, ManagedDisk, NfsShare
from diskscape.core.model.volumes import DiskSet, FileSystem, Layer, Segment, Space, Volume
from diskscape.core.model.wording import name_disks
from diskscape.core.policy.model import HostPolicy

Facts = TypeVar("Facts", AzureDisk, AzureShare)
V = TypeVar("V", bound=Volume)
# Rules read None in these as "not known". In the others it would be a value, so they keep the one that they have.
_MAY_BE_NONE = ("caching", "storage_type", "iops", "mbps", "bytes_per_s")


def changed(host: Host, change: Change, policy: HostPolicy) -> Host:
    vm, nvme = _vm(host, change), uses_nvme(host, change)
    facts: dict[int | None, AzureDisk | None] = {None: vm.os_disk} | vm.disks_by_lun
    added = {lun: _new_disk(lun, facts[lun], nvme) for each in change.added if isinstance(lun := each.get("lun"), int)}

    def after(disk: AnyDisk) -> AnyDisk:
        if not isinstance(disk, ManagedDisk):
            return disk
        if disk.lun is not None and disk.lun in change.removed:
            return added.get(disk.lun, disk)
        lun = change.lun_after(disk.lun)
        # Under another driver, Linux gives a disk other settings.
        guest = GuestSettings(nvme=nvme) if nvme != host.nvme else disk.guest
        return replace(disk, lun=lun, azure=facts.get(lun), guest=guest)

    disks = {disk: after(disk) for disk in host.disks}
    attached = (new for old, new in disks.items() if old.lun is None or old.lun not in change.removed)
    new_volumes = [_new_volume(each, added) for each in change.volumes]
    result = replace(
        host,
        azure=host.azure._replace(vm=vm) if host.azure else AzureFacts(vm, "arm") if vm != host.vm else None,
        disks=in_order([*attached, *added.values()]),
        volumes=(*(_volume(host, each, change, disks) for each in host.volumes), *new_volumes),
        space={**host.space, **dict(_space(host, change))},
        guest=_with_fstab_lines(host.guest, new_volumes),
    )
    spare = added.keys() - change.removed.keys() - {lun for each in change.volumes for lun in each.luns}
    return _with_guessed_sets(result, spare, policy) if spare and not host.has_guest else result


def _with_guessed_sets(host: Host, new: Set[int | None], policy: HostPolicy) -> Host:
    """Only new disks are grouped anew. An old one that changes its size must not leave its fellows by that."""
    guessed = from_azure_alone(host.vm, host.reported_at, policy, host.sign)
    sets = {frozenset(disk.lun for disk in each.disks): each for each in host.disk_sets}
    same = {guess: disk for guess in guessed.disks for disk in host.disks if disk.key == guess.key}
    for each in guessed.disk_sets:
        luns = frozenset(disk.lun for disk in each.disks)
        old = sets.get(luns - new)
        if luns <= new or (luns & new and old and not (old.lost_devices or old.confirmed)):
            sets.pop(luns - new, None)
            sets[luns] = _on(each, same)
        elif disks := tuple(same[disk] for disk in each.disks if disk.lun in new):
            sets[luns & new] = DiskSet(name_disks(disks), disks, chain_gap=host.mounts_gap)
    others = (each for each in host.volumes if not isinstance(each, DiskSet))
    return replace(host, volumes=(*sets.values(), *others), installations=host.installations or guessed.installations)


def uses_nvme(host: Host, change: Change) -> bool:
    if isinstance(change.nvme, bool):
        return change.nvme
    return host.nvme or (is_resize(host, change) and known_controllers(str(change.size)) == {"NVMe"})


def is_resize(host: Host, change: Change) -> bool:
    return change.size is not None and str(change.size).lower() != (host.vm.size or "").lower()


def _vm(host: Host, change: Change) -> AzureVm:
    vm = host.vm
    if is_resize(host, change):
        # What Azure stated was about the old size.
        vm = replace(vm, size=change.size if isinstance(change.size, str) else None, limits=None)
    kept = {lun: AzureDisk(lun) for lun in change.disks if lun is not None} | vm.disks_by_lun
    disks = [_disk(each, change.disks.get(lun, {})) for lun, each in kept.items() if lun not in change.removed]
    if host.vm.is_m_family and vm.size and not vm.is_m_family:
        disks = [replace(each, write_accelerator=False) for each in disks]
    disks += [_edited(AzureDisk(), each) for each in change.added if isinstance(each.get("lun"), int)]
    return replace(
        vm,
        os_disk=_disk(vm.os_disk or AzureDisk(), change.disks[None]) if None in change.disks else vm.os_disk,
        data_disks=tuple(sorted(disks, key=lambda each: each.lun or 0)) if disks or vm.data_disks else vm.data_disks,
    )


def _edited(facts: Facts, settings: Settings) -> Facts:
    known = {name: value for name, value in settings.items() if value is not UNKNOWN}
    cleared: dict[str, Any] = {name: None for name in _MAY_BE_NONE if name in settings}
    return replace(facts, **(cleared | known))


def _disk(old: AzureDisk, settings: Settings) -> AzureDisk:
    """The tier and the speed that Azure stated for one type and size do not hold for another."""
    new = _edited(old, settings)
    if new.storage_type != old.storage_type:
        new = _edited(replace(old, tier=None, iops=None, mbps=None), settings)
    if new.storage_type in NEVER_CACHED or (new.size_gib, new.tier) == (old.size_gib, old.tier):
        return new
    new = replace(new, iops=None, mbps=None)
    by_size = disk_limits(replace(new, tier=None)).base.iops or 0
    was_raised = old.tier != disk_limits(replace(old, tier=None)).tier
    keeps_tier = (was_raised or "tier" in settings) and (disk_limits(new).base.iops or 0) >= by_size
    return new if keeps_tier else replace(new, tier=None)


def _new_disk(lun: int, facts: AzureDisk | None, nvme: bool) -> ManagedDisk:
    """Nobody adds a disk to leave it empty, so it counts as in use."""
    return ManagedDisk(None, "data", lun, "it is planned", content="planned", azure=facts, guest=GuestSettings(nvme))


def _volume(host: Host, volume: Volume, change: Change, disks: Mapping[AnyDisk, AnyDisk]) -> Volume:
    shares = {each: _share(each, change) for each in volume.shares}
    return replace(_on(volume, disks, shares), lost_devices=(*volume.lost_devices, *_losses(host, volume, change)))


def _on(volume: V, disks: Mapping[AnyDisk, AnyDisk], shares: Mapping[NfsShare, NfsShare] | None = None) -> V:
    def after(old: Iterable[AnyDisk]) -> tuple[AnyDisk, ...]:
        return tuple(disks.get(disk, disk) for disk in old)

    segments = tuple(replace(each, disks=after(each.disks)) for each in volume.segments)
    return replace(volume, stores=(*after(volume.disks), *(shares or {}).values()), segments=segments)


def _share(share: NfsShare, change: Change) -> NfsShare:
    if not (settings := change.shares.get(share.export)):
        return share
    facts = share.azure or AzureShare("netapp", share.path.split("/")[1])
    return replace(share, service="netapp", azure=_edited(facts, settings), gap=None)


def _losses(host: Host, volume: Volume, change: Change) -> Iterator[str]:
    at_boot = host.guest.boot_mounts.get(volume.key)
    for disk in (disk for disk in volume.disks if isinstance(disk, ManagedDisk)):
        if disk.lun in change.removed:
            yield f"{disk.label} is {change.removed[disk.lun]}"
        elif change.lun_after(disk.lun) != disk.lun and at_boot and re.search(rf"lun/?{disk.lun}\b", at_boot.source):
            yield f"{disk.label} moves to another LUN, and /etc/fstab names it by the old one"
    yield from (f"{each.label} is destroyed" for each in volume.shares if each.export in change.destroyed_shares)


def _space(host: Host, change: Change) -> Iterator[tuple[str, Space]]:
    """Unlike a file system on a disk, a share has its new size at once."""
    for volume in host.volumes:
        for share in volume.shares:
            size, space = change.shares.get(share.export, {}).get("size_bytes"), host.space.get(volume.key)
            if isinstance(size, int) and share.azure and space and space.used is not None:
                yield volume.key, space._replace(size=size, available=max(size - space.used, 0), percent=None)


def _new_volume(new: NewVolume, added: Mapping[int, ManagedDisk]) -> FileSystem:
    disks = tuple(added[lun] for lun in new.luns)
    size = sum(disk.size_gib or 0 for disk in disks) << 30
    is_striped = len(disks) > 1
    stripe_size = new.stripe_size if is_striped else None
    return FileSystem(
        new.mount,
        disks,
        new.areas,
        source="/dev/mapper/planned" + new.mount.replace("/", "-"),
        size_bytes=size,
        layers=(Layer("lvm", "planned"),),
        segments=(Segment("striped" if is_striped else "linear", len(disks), stripe_size, size, disks),),
        fs_type="xfs",
        options=("rw",),
    )


def _with_fstab_lines(guest: Guest, volumes: Iterable[FileSystem]) -> Guest:
    lines = {each.mount: Mount(each.source, each.mount, each.fs_type, ("defaults", "nofail")) for each in volumes}
    fstab = guest.fstab._replace(rows=(*guest.fstab.rows, *lines.values()))
    return replace(guest, fstab=fstab, boot_mounts={**guest.boot_mounts, **lines})
