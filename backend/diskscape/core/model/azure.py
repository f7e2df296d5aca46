"""What Azure says about a VM, in one shape whether it came from ARM or from the VM's own metadata."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

Source = Literal["arm", "imds"]
Tags = tuple[tuple[str, str], ...]
"""Names in lower case, in order, with their values."""

NONE, READ_ONLY, READ_WRITE = "None", "ReadOnly", "ReadWrite"
CACHE_SETTINGS = (NONE, READ_ONLY, READ_WRITE)
PREMIUM_V1 = ("Premium_LRS", "Premium_ZRS")
NEVER_CACHED = ("PremiumV2_LRS", "UltraSSD_LRS")
SMALLEST_UNCACHEABLE_GIB = 4096


# The server stores these records as JSON, so every field added later needs a default.
@dataclass(frozen=True)
class AzureDisk:
    """A disk as attached to a VM. None means that Azure did not say."""

    lun: int | None = None
    name: str | None = None
    resource_id: str | None = None
    caching: str | None = None
    write_accelerator: bool = False
    storage_type: str | None = None
    size_gib: int | None = None
    shared: bool = False
    ephemeral: bool = False
    tier: str | None = None
    iops: int | None = None
    mbps: int | None = None
    bursting: bool | None = None
    sector_size: int | None = None
    tags: Tags = ()
    generation: str | None = None
    """Of an OS disk: V1 or V2."""
    has_disk_encryption: bool | None = None
    """Azure Disk Encryption, which runs in the guest."""
    has_double_encryption: bool | None = None
    is_from_gallery: bool | None = None


@dataclass(frozen=True)
class Nic:
    resource_id: str
    accelerated: bool | None = None
    mac: str | None = None


@dataclass(frozen=True)
class SizeLimits:
    """A VM size's limits from the Resource SKUs listing, which omits some. None is unknown, not zero."""

    max_data_disks: int | None = None
    uncached_iops: int | None = None
    uncached_bytes_per_s: int | None = None
    cached_iops: int | None = None
    cached_read_bytes_per_s: int | None = None
    cached_write_bytes_per_s: int | None = None
    max_write_accelerator_disks: int | None = None
    resource_disk_mib: int | None = None
    memory_gib: float | None = None


@dataclass(frozen=True)
class AzureVm:
    resource_id: str | None = None
    subscription_id: str | None = None
    resource_group: str | None = None
    name: str | None = None
    vm_id: str | None = None
    location: str | None = None
    size: str | None = None
    os_type: str | None = None
    os_disk: AzureDisk | None = None
    data_disks: tuple[AzureDisk, ...] | None = None
    has_resource_disk: bool | None = None
    nics: tuple[Nic, ...] = ()
    limits: SizeLimits | None = None
    zone: str | None = None
    tags: Tags = ()
    computer_name: str | None = None
    has_sql_image: bool = False
    controller: str | None = None
    """In lower case: scsi or nvme."""

    @property
    def is_windows(self) -> bool:
        return (self.os_type or "").lower() == "windows"

    @property
    def disks_by_lun(self) -> dict[int, AzureDisk]:
        return {disk.lun: disk for disk in self.data_disks or () if disk.lun is not None}

    @property
    def has_ephemeral_os_disk(self) -> bool:
        return bool(self.os_disk and self.os_disk.ephemeral)

    @property
    def is_m_family(self) -> bool:
        return bool(re.match(r"standard_m\d", (self.size or "").lower()))

    @property
    def is_m_v3(self) -> bool:
        return self.is_m_family and (self.size or "").lower().endswith("_v3")


@dataclass(frozen=True)
class AzureShare:
    """A volume of NetApp Files or a share of Azure Files. None means that Azure did not say."""

    service: Literal["netapp", "azure-files"]
    path: str
    """What its export begins with, without the first slash: a creation token, or account/share in lower case."""
    resource_id: str | None = None
    addresses: tuple[str, ...] = ()
    """Of NetApp Files, whose volumes share addresses."""
    location: str | None = None
    zone: str | None = None
    service_level: str | None = None
    qos: Literal["auto", "manual"] | None = None
    size_bytes: int | None = None
    bytes_per_s: int | None = None
    """For reads and writes together."""
    iops: int | None = None


def vm_ids_for(dmi_uuid: str) -> tuple[str, str]:
    """A VM's id is its DMI UUID, whose first three fields generation 1 firmware stores in the other byte order."""
    fields = dmi_uuid.lower().split("-")
    return dmi_uuid, "-".join([*(bytes.fromhex(field)[::-1].hex() for field in fields[:3]), *fields[3:]])


@dataclass(frozen=True)
class ArmReading:
    """ARM's word on a VM: first seen like this at `since`, last confirmed at `observed_at`."""

    vm: AzureVm
    since: datetime
    observed_at: datetime
    stale_at: datetime
