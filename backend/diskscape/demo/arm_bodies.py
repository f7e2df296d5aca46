"""A made-up VM as Azure Resource Manager and the metadata service describe it."""

from diskscape.core.sources.parsing import Json
from diskscape.demo.machine import GIB, Disk, FileShare, Machine, NetAppVolume, SapInstance, Share

LOCATION = "westeurope"
# Size in GiB -> tier, IOPS and MB/s of Premium SSD.
_PREMIUM = {
    64: ("P6", 240, 50),
    128: ("P10", 500, 100),
    256: ("P15", 1100, 125),
    512: ("P20", 2300, 150),
    1024: ("P30", 5000, 200),
    2048: ("P40", 7500, 250),
}
# Size -> data disks, uncached IOPS, uncached MB/s, and disks with Write Accelerator.
_SIZES = {
    "Standard_D8ds_v5": (16, 12800, 290, 0),
    "Standard_E16ds_v5": (32, 25600, 600, 0),
    "Standard_E32ds_v5": (32, 51200, 865, 0),
    "Standard_E64ds_v5": (32, 80000, 1735, 0),
    "Standard_E64s_v3": (32, 80000, 1200, 0),
    "Standard_M32ts": (32, 20000, 500, 4),
    "Standard_M64s": (64, 40000, 1000, 8),
    "Standard_M128s": (64, 80000, 2000, 16),
}
# Size -> cached IOPS and MB/s, which only ARM gives for these.
_CACHED = {"Standard_D8ds_v5": (38000, 500), "Standard_E16ds_v5": (75000, 1000), "Standard_E32ds_v5": (150000, 2000)}
_MIBPS_PER_TIB = {"Standard": 16, "Premium": 64, "Ultra": 128}


def _disk_id(machine: Machine, disk: Disk) -> str:
    name = disk.azure_name or ("os" if disk.lun is None else f"disk{disk.lun:02}")
    return machine.azure_id("Microsoft.Compute/disks", f"{machine.name}-{name}")


def _nic_id(machine: Machine) -> str:
    return machine.azure_id("Microsoft.Network/networkInterfaces", f"{machine.name}-nic")


def _attachment(machine: Machine, disk: Disk) -> Json:
    disk_id = _disk_id(machine, disk)
    # Real answers change the case of the resource group within one body.
    shouted = disk_id.replace(machine.resource_group, machine.resource_group.upper(), 1)
    entry: Json = {"name": disk_id.rpartition("/")[2], "caching": disk.caching, "managedDisk": {"id": shouted}}
    entry |= {"osType": machine.os_type} if disk.lun is None else {"lun": disk.lun}
    if disk.write_accelerator:
        entry["writeAcceleratorEnabled"] = True
    if machine.power_state != "deallocated":
        entry["diskSizeGB"], entry["managedDisk"]["storageAccountType"] = disk.gib, disk.sku
    return entry


def _storage_profile(machine: Machine) -> Json:
    data_disks = [_attachment(machine, disk) for disk in reversed(machine.disks)]
    return {"osDisk": _attachment(machine, machine.os_disk), "dataDisks": data_disks}


def vm(machine: Machine, *, configuration: bool = True, status: bool = False) -> Json:
    properties: Json = {"vmId": machine.vm_id}
    if configuration:
        properties["hardwareProfile"] = {"vmSize": machine.size}
        properties["osProfile"] = {"computerName": machine.name}
        properties["storageProfile"] = _storage_profile(machine)
        properties["networkProfile"] = {"networkInterfaces": [{"id": _nic_id(machine)}]}
    if status:
        codes = ("ProvisioningState/succeeded", f"PowerState/{machine.power_state}")
        properties["instanceView"] = {"statuses": [{"code": code} for code in codes]}
    optional = {"zones": machine.zone and [machine.zone], "tags": machine.tags}
    body = {"id": machine.resource_id, "name": machine.name, "location": LOCATION, "properties": properties}
    return body | {key: value for key, value in optional.items() if value}


def disks(machine: Machine) -> list[Json]:
    return [managed_disk(machine, disk) for disk in (machine.os_disk, *machine.disks, *machine.detached)]


def managed_disk(machine: Machine, disk: Disk) -> Json:
    properties: Json = {"diskSizeGB": disk.gib, "diskSizeBytes": disk.gib * GIB, "maxShares": disk.max_shares}
    if disk.sku == "Premium_LRS" and disk.gib in _PREMIUM:
        properties |= zip(("tier", "diskIOPSReadWrite", "diskMBpsReadWrite"), _PREMIUM[disk.gib], strict=True)
    elif disk.sku == "PremiumV2_LRS":
        properties |= {"diskIOPSReadWrite": 3000, "diskMBpsReadWrite": 425}
    disk_id, is_attached = _disk_id(machine, disk), disk not in machine.detached
    properties["diskState"] = "Attached" if is_attached else "Unattached"
    body = {"id": disk_id, "name": disk_id.rpartition("/")[2], "location": LOCATION, "sku": {"name": disk.sku}}
    optional = {"managedBy": is_attached and machine.resource_id, "tags": disk.tags}
    return body | {key: value for key, value in optional.items() if value} | {"properties": properties}


def sap_system(machine: Machine, instance: SapInstance) -> Json:
    kind = "Microsoft.Workloads/sapVirtualInstances"
    properties = {"environment": instance.environment, "sapProduct": "S4HANA"}
    return {"id": machine.azure_id(kind, instance.sid), "name": instance.sid, "type": kind, "properties": properties}


def sap_instance(machine: Machine, instance: SapInstance) -> Json:
    properties: Json = {"vmDetails": [{"virtualMachineId": machine.resource_id}]}
    if instance.tier == "database":
        properties |= {"databaseSid": instance.database_sid or instance.sid, "databaseType": instance.database_type}
    return _resource(sap_system(machine, instance), f"{instance.tier}Instances", machine.name, properties)


def nic(machine: Machine) -> Json:
    properties = {
        "enableAcceleratedNetworking": machine.accelerated_networking,
        "virtualMachine": {"id": machine.resource_id},
    }
    return {"id": _nic_id(machine), "properties": properties}


def skus() -> list[Json]:
    return [{"resourceType": "virtualMachines", "name": size, "capabilities": _capabilities(size)} for size in _SIZES]


def _capabilities(size: str) -> list[Json]:
    (most, iops, mbps, accelerated), (cached_iops, cached_mbps) = _SIZES[size], _CACHED.get(size, (0, 0))
    values = {
        "MaxDataDiskCount": most,
        "UncachedDiskIOPS": iops,
        "UncachedDiskBytesPerSecond": mbps * 10**6,
        "CombinedTempDiskAndCachedIOPS": cached_iops,
        "CombinedTempDiskAndCachedReadBytesPerSecond": cached_mbps * 10**6,
        "MaxWriteAcceleratorDisksAllowed": accelerated,
    }
    return [{"name": name, "value": str(value)} for name, value in values.items() if value]


def _resource(parent: Json, kind: str, name: str, properties: Json) -> Json:
    return {
        "id": f"{parent['id']}/{kind}/{name}",
        "name": name,
        "type": f"{parent['type']}/{kind.replace('/default', '')}",
        "properties": properties,
    }


def _account(share: Share, kind: str) -> Json:
    return {
        "id": f"/subscriptions/{share.subscription}/resourceGroups/rg-storage/providers/{kind}/{share.account}",
        "name": share.account,
        "type": kind,
        "location": LOCATION,
        "properties": {"provisioningState": "Succeeded"},
    }


def netapp_account(volume: NetAppVolume) -> Json:
    return _account(volume, "Microsoft.NetApp/netAppAccounts")


def netapp_pool(volume: NetAppVolume) -> Json:
    qos = "Auto" if volume.mibps is None else "Manual"
    name, properties = f"{volume.level}-{qos}", {"serviceLevel": volume.level, "qosType": qos, "size": 1 << 45}
    body = _resource(netapp_account(volume), "capacityPools", name, properties)
    return body | {"name": f"{volume.account}/{name}", "location": LOCATION}


def netapp_volume(volume: NetAppVolume) -> Json:
    properties: Json = {
        "creationToken": volume.name,
        "serviceLevel": volume.level,
        "usageThreshold": volume.gib * GIB,
        "protocolTypes": ["NFSv4.1"],
        "mountTargets": [{"ipAddress": volume.address}],
        "provisionedAvailabilityZone": volume.zone,
        "provisioningState": "Succeeded",
    }
    if volume.mibps is None:
        properties["actualThroughputMibps"] = _MIBPS_PER_TIB.get(volume.level, 0) * volume.gib / 1024
    else:
        properties["throughputMibps"] = volume.mibps
    pool = netapp_pool(volume)
    body = _resource(pool, "volumes", volume.name, properties)
    return body | {"name": f"{pool['name']}/{volume.name}", "location": LOCATION}


def storage_account(share: FileShare) -> Json:
    sku = {"name": "PremiumV2_ZRS" if share.provisioned else "Premium_ZRS", "tier": "Premium"}
    return _account(share, "Microsoft.Storage/storageAccounts") | {"kind": "FileStorage", "sku": sku}


def file_share(share: FileShare) -> Json:
    properties: Json = {"shareQuota": share.gib, "enabledProtocols": share.protocol, "rootSquash": "NoRootSquash"}
    if share.provisioned:
        properties |= zip(("provisionedIops", "provisionedBandwidthMibps"), share.provisioned, strict=True)
    else:
        properties["accessTier"] = "Premium"
    return _resource(storage_account(share), "fileServices/default/shares", share.name, properties)


def imds(machine: Machine) -> Json:
    resource_mib = machine.resource_disk.gib << 10 if machine.resource_disk else 0
    compute = {
        "name": machine.name,
        "location": LOCATION,
        "osType": machine.os_type,
        "resourceGroupName": machine.resource_group,
        "resourceId": machine.resource_id,
        "subscriptionId": machine.subscription,
        "vmId": machine.vm_id,
        "vmSize": machine.size,
        "zone": machine.zone or "",
        "storageProfile": _as_strings({**_storage_profile(machine), "resourceDisk": {"size": resource_mib}}),
    }
    return {"compute": compute}


def _as_strings(value: object) -> object:
    """Every leaf of the metadata document is a string."""
    if isinstance(value, dict):
        return {key: _as_strings(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_as_strings(item) for item in value]
    return str(value).lower() if isinstance(value, bool) else str(value)
