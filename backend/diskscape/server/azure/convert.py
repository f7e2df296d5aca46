"""Joins ARM's separate bodies into one record per VM. Ids vary in case, so every join is in lower case."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import replace

from diskscape.core.model.azure import AzureDisk, AzureVm, Nic, SizeLimits
from diskscape.core.sources.azure.azure_vm import parse_azure_vm, read_tags
from diskscape.core.sources.parsing import Json, as_int, as_text, child

_CAPABILITIES = {
    "max_data_disks": "MaxDataDiskCount",
    "uncached_iops": "UncachedDiskIOPS",
    "uncached_bytes_per_s": "UncachedDiskBytesPerSecond",
    "cached_iops": "CombinedTempDiskAndCachedIOPS",
    "cached_read_bytes_per_s": "CombinedTempDiskAndCachedReadBytesPerSecond",
    "cached_write_bytes_per_s": "CombinedTempDiskAndCachedWriteBytesPerSecond",
    "max_write_accelerator_disks": "MaxWriteAcceleratorDisksAllowed",
    "resource_disk_mib": "MaxResourceVolumeMB",
}


def by_id(bodies: Iterable[Json]) -> dict[str, Json]:
    return {str(as_text(body.get("id"))).lower(): body for body in bodies}


def read_vm(body: Json) -> AzureVm:
    vm = parse_azure_vm(json.dumps(body))
    return replace(vm, data_disks=vm.data_disks or ())


def with_disks(vm: AzureVm, disks: Mapping[str, Json]) -> AzureVm:
    data_disks = tuple(_disk(disk, disks) for disk in vm.data_disks or ())
    return replace(vm, os_disk=vm.os_disk and _disk(vm.os_disk, disks), data_disks=data_disks)


def _disk(attached: AzureDisk, disks: Mapping[str, Json]) -> AzureDisk:
    """The cache setting belongs to the VM's entry; type, size and performance belong to the disk's resource."""
    if (body := disks.get(attached.resource_id or "")) is None:
        return attached
    properties = child(body, "properties")
    return replace(
        attached,
        storage_type=as_text(child(body, "sku").get("name")) or attached.storage_type,
        size_gib=as_int(properties.get("diskSizeGB")) or attached.size_gib,
        shared=(as_int(properties.get("maxShares")) or 1) > 1,
        tier=as_text(properties.get("tier")),
        iops=as_int(properties.get("diskIOPSReadWrite")),
        mbps=as_int(properties.get("diskMBpsReadWrite")),
        bursting=properties.get("burstingEnabled") is True,
        sector_size=as_int(child(properties, "creationData").get("logicalSectorSize")),
        tags=read_tags(body),
        generation=as_text(properties.get("hyperVGeneration")),
        has_disk_encryption=attached.has_disk_encryption
        or child(properties, "encryptionSettingsCollection").get("enabled") is True,
        has_double_encryption=child(properties, "encryption").get("type")
        == "EncryptionAtRestWithPlatformAndCustomerKeys",
        is_from_gallery=bool(child(properties, "creationData", "galleryImageReference")),
    )


def unattached_disks(disks: Mapping[str, Json]) -> list[Json]:
    """As rows. The disks of a deallocated VM are Reserved, and Site Recovery's replicas are ActiveSAS."""
    rows = []
    for resource_id, body in disks.items():
        if child(body, "properties").get("diskState") == "Unattached" and not body.get("managedBy"):
            disk, parts = _disk(AzureDisk(resource_id=resource_id), disks), resource_id.split("/")
            row = {name: getattr(disk, name) for name in ("storage_type", "size_gib", "tier", "iops", "mbps")}
            names = {"name": as_text(body.get("name")) or parts[-1], "location": as_text(body.get("location"))}
            rows.append(row | names | {"resource_id": resource_id, "resource_group": parts[4]})
    return rows


def nic(resource_id: str, body: Json) -> Nic:
    properties = child(body, "properties")
    mac = as_text(properties.get("macAddress"))
    return Nic(
        resource_id, properties.get("enableAcceleratedNetworking") is True, mac and mac.replace("-", ":").lower()
    )


def power_state(body: Json) -> str | None:
    codes = (str(status.get("code")) for status in child(body, "properties", "instanceView").get("statuses") or ())
    return next((as_text(code.partition("/")[2]) for code in codes if code.startswith("PowerState/")), None)


def size_limits(skus: Iterable[Json]) -> dict[str, SizeLimits]:
    return {str(sku.get("name")).lower(): _limits(sku) for sku in skus if sku.get("resourceType") == "virtualMachines"}


def _limits(sku: Json) -> SizeLimits:
    values = {capability.get("name"): capability.get("value") for capability in sku.get("capabilities") or ()}
    memory = as_text(values.get("MemoryGB")) or ""
    return SizeLimits(
        **{field: as_int(values.get(name)) for field, name in _CAPABILITIES.items()},
        memory_gib=float(memory) if memory.replace(".", "", 1).isdecimal() else None,
    )
