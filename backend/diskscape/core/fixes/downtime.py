"""Fixes that need a downtime, worded alike so that a plan can join them."""

import shlex
from collections.abc import Sequence

from diskscape.core.fixes.commands import az_commands, powershell_commands
from diskscape.core.fixes.fstab import edit_fstab
from diskscape.core.fixes.terraform import terraform_attributes
from diskscape.core.model.change import Change
from diskscape.core.model.host import Host
from diskscape.core.model.outcome import Downtime, Fix
from diskscape.core.model.volumes import FileSystem
from diskscape.core.model.wording import name_some

SETTLE_FIRST = (
    "This is based on a guess of what the disks hold. Confirm it first: let the agent report as root, or give the "
    "volume its role on the host's page."
)
_EPHEMERAL_WARNING = (
    "The OS disk is ephemeral, so a new size erases it, and the VM cannot be deallocated. Create a new VM with the "
    "settings below instead, and attach the data disks to it."
)
_TEMPORARY_DISK_WARNING = "# WARNING: this empties the temporary disk, which holds database files. Move them first.\n"


def resize(host: Host, limit: str, needed: str, first: Sequence[str] = ()) -> Fix:
    return in_downtime(host, Downtime(before=tuple(first), size_needs=(f"{needed} or more under {limit}",)))


def remount(host: Host, volume: FileSystem, change: str, first: Sequence[str] = ()) -> Fix:
    mount = shlex.quote(volume.mount)
    edit = edit_fstab(volume.mount, change) + " If a cluster mounts it, change its resource instead."
    again = f"Mount it again: sudo umount {mount} && sudo mount {mount}"
    if volume.automounted and volume.mount not in host.guest.boot_mounts:
        edit = f"In the autofs map or the systemd unit of {mount}, {change}. Reload autofs or systemd."
        again = f"Unmount it, so that its next use mounts it again: sudo umount {mount}"
    # A file system cannot be unmounted while another is mounted beneath it.
    if volume.mount == "/" or volume.mount in host.above_mounts:
        return in_downtime(host, Downtime(tuple(first), while_stopped=(edit,), restarts=("Restart the VM.",)))
    return in_downtime(host, Downtime(tuple(first), while_stopped=(edit, again)))


def in_downtime(host: Host, work: Downtime) -> Fix:
    in_azure = bool(work.disks or work.to_premium or work.nics)
    restarts = in_azure or work.restarts or work.size_needs
    at_risk = host.on_temporary_disk if restarts else ()
    unsaved = name_some([shlex.quote(each.key) for each in at_risk if each.key not in work.moved])
    systems = f" of {', '.join(host.sids)}" if host.sids else ""
    to_stop, to_start = f"SAP, then the database{systems}", "the database and SAP"
    if host.sids and not host.installations and not any(each.database_areas for each in host.volumes):
        to_stop, to_start = "SAP on this host, and any database that runs on it", "what you stopped"
    stop = (
        "deallocate the VM, which empties its temporary disk"
        if work.deallocates
        else "shut the VM down, which keeps its capacity in Azure"
    )
    steps = [
        unsaved and f"First move {unsaved} off the temporary disk. The steps below would destroy what is there.",
        _EPHEMERAL_WARNING if host.vm.has_ephemeral_os_disk and (work.deallocates or work.size_needs) else "",
        *work.before,
        "Confirm the current settings in Azure: these come from the metadata of the VM, which can be out of date."
        if work.disks and host.source == "imds"
        else "",
        ("Make sure that you have a backup, and plan a downtime." if work.while_stopped else "Plan a downtime.")
        + (" Azure detaches a disk to change it, which can corrupt a running database." if work.disks else ""),
        f"If this host is in a cluster, put the cluster in maintenance. Stop {to_stop}.",
        *work.while_stopped,
        *work.restarts,
        f"Resize the VM from {host.vm.size} to a size that allows {', and '.join(work.size_needs)}. That restarts "
        "the VM and empties its temporary disk."
        if work.size_needs
        else "",
        _capacity_warning(host) if work.deallocates or work.size_needs else "",
        f"Run the Azure CLI or the PowerShell commands. They {stop}, make the change and start the VM again."
        if in_azure
        else "",
        f"Check that every file system is mounted, then start {to_start}, and end any cluster maintenance.",
        *work.afterwards,
    ]
    warning = _TEMPORARY_DISK_WARNING if at_risk else ""
    converted = {disk.lun: {"storage_type": "Premium_LRS"} for disk in work.to_premium}
    return Fix(
        steps=tuple(filter(None, steps)),
        az=warning + az_commands(host.vm, work) if in_azure else None,
        powershell=warning + powershell_commands(host.vm, work) if in_azure else None,
        caching={change.disk.key: change.caching for change in work.disks},
        downtime=work,
        terraform=terraform_attributes(work),
        change=Change(disks=converted) if converted else None,
    )


def _capacity_warning(host: Host) -> str:
    risk = (
        "The risk is highest for M-family sizes, such as this one"
        if host.vm.is_m_family
        else "The risk is highest for M-family sizes"
    )
    return (
        f"A VM that is deallocated gives up its capacity, and Azure may have none to start it again. {risk}. "
        "Reserve the capacity first, or ask Microsoft whether there is enough."
    )
