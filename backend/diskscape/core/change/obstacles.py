"""What Azure would refuse of a changed host, and what stands in the way of a migration."""

from collections.abc import Iterator
from dataclasses import replace

from diskscape.core.change.applying import is_resize
from diskscape.core.change.conditions import Obstacle, Unmet
from diskscape.core.change.to_nvme import is_switch, temporary_disk_in_fstab, unmet_for_nvme
from diskscape.core.change.to_premium_v2 import ONLY_ADVICE, unmet_for_premium_v2
from diskscape.core.limits.vm import lacks_temporary_disk
from diskscape.core.model import phrases
from diskscape.core.model.azure import NEVER_CACHED, READ_ONLY, READ_WRITE, SMALLEST_UNCACHEABLE_GIB, AzureDisk
from diskscape.core.model.change import Change
from diskscape.core.model.grouping import grouped
from diskscape.core.model.host import Host
from diskscape.core.model.stores import ManagedDisk
from diskscape.core.performance.layout import PREMIUM_V2
from diskscape.core.performance.provisioning import least_iops_for, provisioned_range
from diskscape.core.rules.support.inputs import RuleInput


def obstacles(before: RuleInput, change: Change, after: RuleInput) -> list[str]:
    """What exists today was accepted, whatever the published limits say."""
    accepted = {*_of_vm(before), *_of_disks(before.host)}
    found = [each for each in (*_of_disks(after.host), *_shrunk(before.host, change)) if each not in accepted]
    by_cause = grouped(found, lambda each: each[1])
    return [
        *(each for each in _of_vm(after) if each not in accepted),
        *(f"{cause} ({phrases.disk_list(key for key, _ in same)})." for cause, same in by_cause.items()),
        *(
            f"{each.text} {each.next_step}"
            for each in _of_moves(before.host, change, after.host)
            if isinstance(each, Obstacle) and each.code != ONLY_ADVICE
        ),
    ]


def advice(before: Host, change: Change, after: Host) -> list[str]:
    found = (each for each in _of_moves(before, change, after) if isinstance(each, Obstacle))
    return [f"{each.text} {each.next_step}" for each in found if each.code == ONLY_ADVICE]


def _of_moves(before: Host, change: Change, after: Host) -> Iterator[Unmet]:
    if is_switch(before, after):
        yield from unmet_for_nvme(before)
    elif before.vm.has_ephemeral_os_disk and is_resize(before, change):
        text = "The OS disk is ephemeral, so a new size erases it."
        yield Obstacle("ephemeral-os-disk", text, "Create a new VM of that size, and attach the data disks to it.")
    elif is_resize(before, change) and lacks_temporary_disk(size := after.vm.size or ""):
        for volume in before.on_temporary_disk:
            text = f"{volume.key} is on the temporary disk, and {size} has none."
            yield Obstacle("temporary-disk", text, "Move it to a managed disk first, or choose a size that has one.")
        yield from temporary_disk_in_fstab(before)
    # The same change may turn bursting off, or resize the VM.
    converted = [
        replace(disk, azure=replace(disk.azure, bursting=False)) if settings.get("bursting") is False else disk
        for disk in before.disks
        if isinstance(disk, ManagedDisk) and disk.azure and disk.lun not in change.removed
        if (settings := change.disks.get(disk.lun, {})).get("storage_type") == PREMIUM_V2
    ]
    yield from unmet_for_premium_v2(replace(before, azure=after.azure), converted)


def _of_vm(inputs: RuleInput) -> Iterator[str]:
    vm, limits = inputs.host.vm, inputs.limits
    disks = vm.data_disks or ()
    if limits.max_data_disks and len(disks) > limits.max_data_disks:
        yield f"{vm.size} takes {limits.max_data_disks} data disks, and it would have {len(disks)}."
    most, accelerated = limits.max_write_accelerator_disks, sum(each.write_accelerator for each in disks)
    if most is not None and accelerated > most:
        yield f"{vm.size} allows Write Accelerator on {most} disks, and {accelerated} would have it."


def _of_disks(host: Host) -> Iterator[tuple[str, str]]:
    return ((f"lun-{lun}", cause) for lun, disk in host.vm.disks_by_lun.items() for cause in _of_disk(disk))


def _of_disk(disk: AzureDisk) -> Iterator[str]:
    kind, is_cached = phrases.storage_type(disk.storage_type or ""), disk.caching in (READ_ONLY, READ_WRITE)
    if disk.write_accelerator and disk.caching == READ_WRITE:
        yield "Write Accelerator does not work with the cache setting ReadWrite"
    if disk.storage_type not in NEVER_CACHED:
        if is_cached and (disk.size_gib or 0) >= SMALLEST_UNCACHEABLE_GIB:
            yield f"A disk of {SMALLEST_UNCACHEABLE_GIB:,} GiB or more needs the cache setting None"
        return
    if is_cached:
        yield f"{kind} needs the cache setting None"
    if disk.write_accelerator:
        yield f"{kind} cannot have Write Accelerator"
    if disk.size_gib and disk.iops and disk.mbps:
        span, name = provisioned_range(disk.storage_type, disk.size_gib), f"{kind} of {disk.size_gib:,} GiB"
        if disk.size_gib < span.least_gib:
            yield f"{kind} has at least {span.least_gib} GiB"
        if not span.least_iops <= disk.iops <= span.most_iops:
            yield f"{name} can be set to between {span.least_iops:,} and {span.most_iops:,} IOPS"
        if not span.least_mbps <= disk.mbps <= span.most_mbps:
            yield f"{name} can be set to between {span.least_mbps:,} and {span.most_mbps:,} MB/s"
        elif disk.iops < least_iops_for(disk.mbps):
            yield f"{disk.mbps:,} MB/s needs at least {least_iops_for(disk.mbps):,} IOPS"


def _shrunk(host: Host, change: Change) -> Iterator[tuple[str, str]]:
    for disk in (disk for disk in host.disks if disk.kind in ("data", "os") and disk.lun not in change.removed):
        size = change.disks.get(disk.lun, {}).get("size_gib")
        if isinstance(size, int) and size < (disk.size_gib or 0):
            yield disk.key, "Azure cannot make a disk smaller"
