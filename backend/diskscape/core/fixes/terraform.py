"""The attributes of the azurerm provider that make a fix, since the next apply would undo one that is made with az."""

import math
from collections.abc import Iterable, Iterator

from diskscape.core.model.grouping import grouped
from diskscape.core.model.outcome import DiskChange, Downtime
from diskscape.core.model.stores import Disk
from diskscape.core.model.wording import name_disks

_HEADING = "# If Terraform or OpenTofu manages this, change its code. The next apply undoes any other change."
_VM = "azurerm_linux_virtual_machine or azurerm_windows_virtual_machine"


def terraform_attributes(work: Downtime) -> str | None:
    return _text(_blocks(work))


def faster_disks(disks: Iterable[Disk]) -> str | None:
    lines = ['tier = "HIGHER_TIER" # Premium SSD', "disk_mbps_read_write = MORE_MBPS # Premium SSD v2 and Ultra"]
    return _text([(f"azurerm_managed_disk of {name_disks(disks)}", lines)])


def faster_share(bytes_per_s: int) -> str | None:
    mibps = math.ceil(bytes_per_s / (1 << 20))
    lines = [f"throughput_in_mibps = {mibps} # With automatic QoS, raise storage_quota_in_gb or service_level."]
    return _text([("azurerm_netapp_volume", lines)])


def _blocks(work: Downtime) -> Iterator[tuple[str, list[str]]]:
    for same in grouped(work.disks, lambda each: (each.disk.kind, each.caching, each.write_accelerator)).values():
        if same[0].disk.kind == "os":
            yield f"the block os_disk of {_VM}", _settings(same[0])
        else:
            disks = name_disks(each.disk for each in same)
            yield f"azurerm_virtual_machine_data_disk_attachment or storage_data_disk of {disks}", _settings(same[0])
    if work.to_premium:
        yield f"azurerm_managed_disk of {name_disks(work.to_premium)}", ['storage_account_type = "Premium_LRS"']
    if work.nics:
        yield "each azurerm_network_interface of the VM", ["accelerated_networking_enabled = true"]
    if work.size_needs:
        yield _VM, ['size = "NEW_SIZE"']


def _settings(change: DiskChange) -> list[str]:
    accelerator = f"write_accelerator_enabled = {str(change.write_accelerator).lower()}"
    return [f'caching = "{change.caching}"', *[accelerator] * (change.write_accelerator is not None)]


def _text(blocks: Iterable[tuple[str, list[str]]]) -> str | None:
    lines = [line for place, attributes in blocks for line in (f"# In {place}:", *attributes)]
    return "\n".join([_HEADING, *lines]) if lines else None
