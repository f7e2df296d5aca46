"""Commands for Azure. Diskscape never runs them, and people paste them, so they must be safe as printed."""

import re
import shlex
from collections.abc import Iterable, Iterator, Sequence

from diskscape.core.model.azure import AzureVm
from diskscape.core.model.outcome import Downtime
from diskscape.core.model.stores import Disk


def _name(name: str | None, placeholder: str) -> str:
    """Hosts supply these names. One that Azure would not allow is replaced rather than quoted."""
    return name if name and re.fullmatch(r"\w[\w.()-]{0,89}", name) else placeholder


def vm_names(vm: AzureVm) -> tuple[str, str, str]:
    """Its subscription, resource group and name, or a placeholder for each."""
    return (
        _name(vm.subscription_id, "SUBSCRIPTION"),
        _name(vm.resource_group, "RESOURCE_GROUP"),
        _name(vm.name, "VM_NAME"),
    )


def _group_and_name(resource_id: str) -> tuple[str, str]:
    group = resource_id.partition("/resourcegroups/")[2].partition("/")[0]
    return _name(group, "ITS_RESOURCE_GROUP"), _name(resource_id.rpartition("/")[2], "ITS_NAME")


def _disk_ids(disks: Iterable[Disk]) -> Iterator[str]:
    """A disk can lie in another resource group than its VM."""
    return (
        (disk.azure and disk.azure.resource_id) or ("OS_DISK" if disk.kind == "os" else f"DISK_OF_LUN_{disk.lun}")
        for disk in disks
    )


def _az_names(subscription: str, group: str, name: str) -> str:
    return f"--subscription {shlex.quote(subscription)} -g {shlex.quote(group)} -n {shlex.quote(name)}"


def az_vm(vm: AzureVm) -> str:
    """The arguments that name it."""
    return _az_names(*vm_names(vm))


def az_disk(vm: AzureVm, disk: Disk) -> str:
    [disk_id] = _disk_ids([disk])
    return _az_names(vm_names(vm)[0], *_group_and_name(disk_id))


def az_commands(azure_vm: AzureVm, work: Downtime, while_deallocated: Sequence[str] = ()) -> str:
    subscription, vm = vm_names(azure_vm)[0], az_vm(azure_vm)
    settings = []
    for change in work.disks:
        # Selecting by position would hit the wrong disk, and az reads an unquoted None as null.
        disk = "osDisk" if change.disk.kind == "os" else f"dataDisks[lun={change.disk.lun}]"
        settings.append(f"'storageProfile.{disk}.caching=\"{change.caching}\"'")
        if change.write_accelerator is not None:
            settings.append(f"'storageProfile.{disk}.writeAcceleratorEnabled={str(change.write_accelerator).lower()}'")
    updates = [" \\\n  ".join([f"az vm update {vm} --set", *settings])] if settings else []
    updates += [f"az disk update {az_disk(azure_vm, disk)} --sku Premium_LRS" for disk in work.to_premium]
    updates += [
        f"az network nic update --subscription {shlex.quote(subscription)} -g {shlex.quote(nic_group)} "
        f"-n {shlex.quote(nic)} --accelerated-networking true"
        for nic_group, nic in map(_group_and_name, work.nics)
    ]
    stop = "deallocate" if work.deallocates or while_deallocated else "stop"
    return " &&\n".join([f"az vm {stop} {vm}", *updates, *while_deallocated, f"az vm start {vm}"])


def powershell_commands(azure_vm: AzureVm, work: Downtime) -> str:
    subscription, group, name = vm_names(azure_vm)
    vm = f"-ResourceGroupName '{group}' -Name '{name}'"
    lines = [
        "$ErrorActionPreference = 'Stop'",
        f"Set-AzContext -Subscription '{subscription}'",
        f"Stop-AzVM {vm} -Force" + " -StayProvisioned" * (not work.deallocates),
    ]
    lines += [f"$vm = Get-AzVM {vm}"] if work.disks else []
    for change in work.disks:
        accelerated = f"${str(change.accelerated_after).lower()}"
        if change.disk.kind == "os":
            lines.append(f"$vm.StorageProfile.OsDisk.Caching = '{change.caching}'")
            lines.append(f"$vm.StorageProfile.OsDisk.WriteAcceleratorEnabled = {accelerated}")
        else:
            # Without the switch, Set-AzVMDataDisk turns Write Accelerator off.
            settings = f"-Caching {change.caching} -WriteAccelerator:{accelerated}"
            lines.append(f"Set-AzVMDataDisk -VM $vm -Lun {change.disk.lun} {settings}")
    lines += [f"Update-AzVM -ResourceGroupName '{group}' -VM $vm"] if work.disks else []
    lines += [
        "New-AzDiskUpdateConfig -SkuName Premium_LRS | "
        f"Update-AzDisk -ResourceGroupName '{disk_group}' -DiskName '{disk}'"
        for disk_group, disk in map(_group_and_name, _disk_ids(work.to_premium))
    ]
    for nic_group, nic in map(_group_and_name, work.nics):
        lines += [
            f"$nic = Get-AzNetworkInterface -ResourceGroupName '{nic_group}' -Name '{nic}'",
            "$nic.EnableAcceleratedNetworking = $true",
            "Set-AzNetworkInterface -NetworkInterface $nic",
        ]
    lines.append(f"Start-AzVM {vm}")
    # One block, so that a failed stop ends a pasted run before the disks are touched.
    return "\n".join(["& {", *(f"  {line}" for line in lines), "}"])
