"""Printed fixes. Diskscape never runs them, and people paste them, so they must be safe as printed."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from diskscape.core.rules.support.outcome import Fix, RuleInput
from diskscape.core.topology.model import Area, Disk, Volume


@dataclass(frozen=True)
class DiskChange:
    disk: Disk
    caching: str
    write_accelerator: bool | None = None
    """None leaves it as it is."""

    @property
    def accelerated_after(self) -> bool:
        if self.write_accelerator is None:
            return bool(self.disk.azure and self.disk.azure.write_accelerator)
        return self.write_accelerator


def change_disks(host: RuleInput, changes: Sequence[DiskChange], first: Sequence[str] = ()) -> Fix:
    vm = host.vm
    subscription = _name(vm.subscription_id, "SUBSCRIPTION")
    group, name = _name(vm.resource_group, "RESOURCE_GROUP"), _name(vm.name, "VM_NAME")
    steps = [*first]
    at_risk = [
        shlex.quote(volume.mount)
        for volume in host.topology.volumes
        if volume.database_areas and any(disk.kind == "resource" for disk in volume.disks)
    ]
    if at_risk:
        steps.insert(
            0, f"First move {', '.join(at_risk)} off the temporary disk. These commands would destroy what is there."
        )
    if host.source == "imds":
        steps.append("Confirm the current settings in Azure: these come from the metadata of the VM, which can lag.")
    steps += [
        "Plan a downtime. Azure detaches a disk to change it, which can corrupt a running database.",
        _stop_step(host),
        "Run the Azure CLI or the PowerShell commands. They deallocate the VM, which empties its temporary disk, "
        "make the change and start the VM again.",
        "Check that every file system is mounted, then start the database and SAP, and end any cluster maintenance.",
    ]
    warning = "# WARNING: this empties the temporary disk, which holds database files. Move them first.\n" * bool(
        at_risk
    )
    az, powershell = (warning + commands(subscription, group, name, changes) for commands in (_az, _powershell))
    return Fix(tuple(steps), az, powershell, {change.disk.key: change.caching for change in changes})


def move_files(host: RuleInput, volume: Volume, areas: Sequence[Area], target: str) -> Fix:
    folders = dict.fromkeys(area.folder or volume.mount for area in areas) or [volume.mount]
    return Fix(
        (
            f"Attach {target}, and create a volume on them.",
            "Take a backup and plan a downtime.",
            _stop_step(host),
            f"Copy the files of {', '.join(map(shlex.quote, folders))} to the new volume, with owners and permissions. "
            "Do this before any restart or deallocation of the VM.",
            "Mount the new volume where the database expects those files, and add it to /etc/fstab or to the cluster.",
            "Start the database and SAP. Remove the old copy only once they run.",
        )
    )


def _stop_step(host: RuleInput) -> str:
    systems = f" of {', '.join(host.topology.sids)}" if host.topology.sids else ""
    return f"If this host is in a cluster, put the cluster in maintenance. Stop SAP, then the database{systems}."


def _name(name: str | None, placeholder: str) -> str:
    """Hosts supply these names. One that Azure would not allow is replaced rather than quoted."""
    return name if name and re.fullmatch(r"\w[\w.()-]{0,89}", name) else placeholder


def _az(subscription: str, group: str, name: str, changes: Sequence[DiskChange]) -> str:
    vm = f"--subscription {shlex.quote(subscription)} -g {shlex.quote(group)} -n {shlex.quote(name)}"
    settings = []
    for change in changes:
        # Selecting by position would hit the wrong disk, and az reads an unquoted None as null.
        disk = "osDisk" if change.disk.kind == "os" else f"dataDisks[lun={change.disk.lun}]"
        settings.append(f"'storageProfile.{disk}.caching=\"{change.caching}\"'")
        if change.write_accelerator is not None:
            settings.append(f"'storageProfile.{disk}.writeAcceleratorEnabled={str(change.write_accelerator).lower()}'")
    update = " \\\n  ".join([f"az vm update {vm} --set", *settings])
    return " &&\n".join([f"az vm deallocate {vm}", update, f"az vm start {vm}"])


def _powershell(subscription: str, group: str, name: str, changes: Sequence[DiskChange]) -> str:
    vm = f"-ResourceGroupName '{group}' -Name '{name}'"
    lines = [
        "$ErrorActionPreference = 'Stop'",
        f"Set-AzContext -Subscription '{subscription}'",
        f"Stop-AzVM {vm} -Force",
        f"$vm = Get-AzVM {vm}",
    ]
    for change in changes:
        accelerated = f"${str(change.accelerated_after).lower()}"
        if change.disk.kind == "os":
            lines.append(f"$vm.StorageProfile.OsDisk.Caching = '{change.caching}'")
            lines.append(f"$vm.StorageProfile.OsDisk.WriteAcceleratorEnabled = {accelerated}")
        else:
            # Without the switch, Set-AzVMDataDisk turns Write Accelerator off.
            settings = f"-Caching {change.caching} -WriteAccelerator:{accelerated}"
            lines.append(f"Set-AzVMDataDisk -VM $vm -Lun {change.disk.lun} {settings}")
    lines += [f"Update-AzVM -ResourceGroupName '{group}' -VM $vm", f"Start-AzVM {vm}"]
    # One block, so that a failed stop ends a pasted run before the disks are touched.
    return "\n".join(["& {", *(f"  {line}" for line in lines), "}"])
