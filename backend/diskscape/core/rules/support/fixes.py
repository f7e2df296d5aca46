"""Fixes that follow the advice of several rules, so that making one raises no other finding."""

import re
import shlex
from collections.abc import Sequence

from diskscape.core.fixes.downtime import in_downtime
from diskscape.core.model.areas import DATA_AND_LOG, Area
from diskscape.core.model.outcome import DiskChange, Downtime, Fix
from diskscape.core.model.volumes import DiskGroup, Volume
from diskscape.core.rules.support.cache_advice import UNKNOWN_ROLE, guidance
from diskscape.core.rules.support.inputs import RuleInput
from diskscape.core.rules.support.stripes import advised_stripe_kib


def change_disks(inputs: RuleInput, changes: Sequence[DiskChange]) -> Fix:
    before = []
    if any(change.write_accelerator for change in changes):
        most = inputs.limits.max_write_accelerator_disks
        room = (
            f"This VM size allows it on {most} disks."
            if most
            else "Only M-family sizes have it, and each allows it on a limited number of disks."
        )
        before.append(f"Check that the VM allows Write Accelerator on these disks. {room}")
    return in_downtime(inputs.host, Downtime(before=tuple(before), disks=tuple(changes)))


def move_files(
    inputs: RuleInput,
    volume: Volume,
    areas: Sequence[Area],
    first: Sequence[str] = (),
    *,
    to_netapp: bool | None = None,
) -> Fix:
    """Whichever rule asks for it, the new volume is one that passes them all."""
    if isinstance(volume, DiskGroup):
        return _replace_members(inputs, volume, areas, first)
    by_folder = {shlex.quote(area.folder or volume.key): area for area in reversed(areas or [UNKNOWN_ROLE])}
    folders = sorted(by_folder)
    if to_netapp is None:
        to_netapp = any(share.service == "netapp" for share in volume.shares)
    new = _new_share if to_netapp else _new_volume
    work = Downtime(
        before=(*first, *(f"For {folder}, {new(inputs, by_folder[folder])}" for folder in folders)),
        while_stopped=tuple(
            f"Copy the files of {folder} to their new volume, with owners and permissions, before any restart or "
            "deallocation of the VM. Mount it where the database expects them, through /etc/fstab or the cluster."
            for folder in folders
        ),
        moved=(volume.key,) if set(areas) >= set(volume.database_areas or volume.areas) else (),
        afterwards=("Remove the old copies only once the database and SAP run.",),
    )
    return in_downtime(inputs.host, work)


def _replace_members(inputs: RuleInput, group: DiskGroup, areas: Sequence[Area], first: Sequence[str]) -> Fix:
    """ASM moves data between disks while the database runs."""
    cache = guidance(inputs, areas[0] if areas else UNKNOWN_ROLE).allowed[0]
    name = group.key[1:] if re.fullmatch(r"\+\w+", group.key, re.ASCII) else "GROUP"
    steps = (
        *first,
        "No header was read, so these disks may be in several groups, or in one of another name. Check that first, "
        "as the owner of the grid: asmcmd lsdsk -k"
        if group.known_by != "header"
        else "",
        f"Attach Premium SSD disks of one size with host cache {cache}, or one Premium SSD v2 disk, and label "
        "them for ASM.",
        f"As SYSASM, exchange all its disks in one statement: ALTER DISKGROUP {name} ADD DISK 'NEW_DISKS' DROP "
        "DISK OLD_DISKS;",
        "Detach the old disks only when V$ASM_OPERATION is empty and V$ASM_DISK shows them as FORMER.",
    )
    return Fix(tuple(filter(None, steps)))


def _new_share(_: RuleInput, area: Area) -> str:
    return (
        f"create a NetApp volume only for the {area.label}, with NFS 4.1 and in the zone of the VM. Give it no less "
        "throughput than the files have now."
    )


def _new_volume(inputs: RuleInput, area: Area) -> str:
    cache = f"host cache {guidance(inputs, area).allowed[0]}"
    if area.role not in DATA_AND_LOG:
        return f"attach a Premium SSD disk with {cache}, and create an LVM volume with XFS on it."
    disks = f"two or more Premium SSD disks of one size with {cache}, or one Premium SSD v2 disk,"
    if (area.database, area.role) == ("hana", "log"):
        accelerated = (
            f"Premium SSD disks of one size with Write Accelerator and {cache}, or " * inputs.host.vm.is_m_family
        )
        disks = f"{accelerated}a Premium SSD v2 or Ultra disk,"
    return (
        f"attach {disks} for these files only. Create an LVM volume with XFS, striped over all of them: lvcreate -i "
        f"COUNT -I {advised_stripe_kib(inputs, area):g}k -l 100%PVS -n LV VG DISKS"
    )
