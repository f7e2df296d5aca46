"""Which updates stop a VM or detach a disk. A plan shows them all as "update"; this is how azurerm carries them out."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from diskscape.core.model.azure import NEVER_CACHED, SMALLEST_UNCACHEABLE_GIB
from diskscape.core.model.change import UNKNOWN, Settings
from diskscape.core.sources.terraform import settings
from diskscape.core.sources.terraform.attributes import LEGACY_VM
from diskscape.core.sources.terraform.resources import Resource

Kind = Literal["stops-vm", "may-stop-vm", "detaches-disk", "replaces-vm", "destroys-vm"]
_OF_VM = (
    "size",
    "disk_controller_type",
    "additional_capabilities.ultra_ssd_enabled",
    *(f"os_disk.{each}" for each in ("caching", "disk_size_gb", "write_accelerator_enabled", "disk_encryption_set_id")),
)
# The provider stops no legacy VM, but Azure restarts it for these.
_OF_LEGACY_VM = ("vm_size", "storage_os_disk.caching")
_OF_DISK = ("storage_account_type", "tier", "on_demand_bursting_enabled", "disk_encryption_set_id")
_OF_ATTACHMENT = {"caching": "caching", "write_accelerator": "write_accelerator_enabled", "lun": "lun"}


class Interruption(NamedTuple):
    kind: Kind
    address: str
    attributes: tuple[str, ...] = ()
    """Those whose change causes it. Empty if the resource is replaced or deleted."""
    lun: int | None = None


def of_vm(vm: Resource) -> Iterator[Interruption]:
    if vm.is_deleted:
        yield Interruption("replaces-vm" if vm.is_created else "destroys-vm", vm.address)
    elif causes := tuple(filter(vm.changes, _OF_LEGACY_VM if vm.type == LEGACY_VM else _OF_VM)):
        yield Interruption("stops-vm", vm.address, causes)


def of_disk(disk: Resource, lun: int | None) -> Iterator[Interruption]:
    causes = tuple(filter(disk.changes, _OF_DISK))
    if disk.changes("disk_size_gb"):
        old, new = settings.of_disk(disk.before), settings.of_disk(disk.after)
        sizes = (old.get("size_gib"), new.get("size_gib"))
        is_known = all(isinstance(each, int) for each in sizes)
        crosses = is_known and old["size_gib"] < SMALLEST_UNCACHEABLE_GIB <= new["size_gib"]
        if lun is None or old.get("shared") or (crosses and old.get("storage_type") not in NEVER_CACHED):
            causes += ("disk_size_gb",)
        elif UNKNOWN in sizes and not causes:
            yield Interruption("may-stop-vm", disk.address, ("disk_size_gb",), lun)
    if causes:
        yield Interruption("stops-vm", disk.address, causes, lun)


def of_attachment(by: Resource, lun: int, differing: Settings) -> Iterator[Interruption]:
    """For a disk that stays on its VM."""
    causes = tuple(attribute for name, attribute in _OF_ATTACHMENT.items() if name in differing)
    if causes or by.is_created:
        yield Interruption("detaches-disk", by.address, causes, lun)
    if "size_gib" in differing:
        yield Interruption("may-stop-vm", by.address, ("disk_size_gb",), lun)
