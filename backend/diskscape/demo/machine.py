"""A made-up Azure VM: its disks, and the devices and file systems stacked on them."""

import uuid
from dataclasses import dataclass, field

GIB = 1 << 30
SUBSCRIPTION = "11111111-0000-4000-8000-000000000001"


@dataclass(eq=False)
class Device:
    type: str
    """As lsblk names it: disk, part, raid0, lvm or crypt."""
    gib: int
    name: str = ""
    """Empty for a disk or a partition, which the kernel names at each boot."""
    parents: list["Device"] = field(default_factory=list)
    chunk_kib: int = 0
    asm_group: str = ""
    """The disk group that its ASM header names."""


@dataclass(eq=False, kw_only=True)
class Disk(Device):
    lun: int | None = None
    caching: str = "None"
    sku: str = "Premium_LRS"
    write_accelerator: bool = False
    max_shares: int = 1
    io_errors: int = 3
    azure_name: str = ""
    """What follows the VM's name in Azure. Without it, the name says nothing of the disk's use."""
    tags: dict[str, str] = field(default_factory=dict)


@dataclass(eq=False, kw_only=True)
class LogicalVolume(Device):
    vg: str
    lv: str
    segments: list[tuple[list[Device], int]] = field(default_factory=list)
    """The devices of each, and its stripe size in KiB."""

    def extend(self, devices: list[Device], stripe_kib: int = 0, gib: int | None = None) -> "LogicalVolume":
        self.segments.append((devices, stripe_kib if len(devices) > 1 else 0))
        self.parents += [device for device in devices if device not in self.parents]
        self.gib += gib or sum(device.gib for device in devices)
        return self


@dataclass(eq=False)
class NetAppVolume:
    name: str
    """Also its export path."""
    gib: int
    level: str = "Ultra"
    mibps: float | None = None
    """Set by hand, which puts it in a pool with manual QoS. The Flexible level needs it."""
    zone: str | None = None
    address: str = "10.1.9.4"
    account: str = "anf-sap"
    subscription: str = SUBSCRIPTION
    options: str = "vers=4.1,rsize=262144,wsize=262144,hard,timeo=600,nconnect=8,noatime,sec=sys"

    @property
    def export(self) -> str:
        return f"{self.address}:/{self.name}"


@dataclass(eq=False)
class FileShare:
    name: str
    gib: int
    provisioned: tuple[int, int] | None = None
    """IOPS and MiB/s, in an account with provisioned v2 billing."""
    protocol: str = "NFS"
    address: str = "10.1.8.4"
    account: str = "sapfiles"
    subscription: str = SUBSCRIPTION
    options: str = "vers=4.1,rsize=1048576,wsize=1048576,hard,timeo=600,nconnect=4,noresvport,sec=sys"

    @property
    def export(self) -> str:
        return f"{self.account}.file.core.windows.net:/{self.account}/{self.name}"


Share = NetAppVolume | FileShare


@dataclass(frozen=True)
class SapInstance:
    """A VM's place in Azure Center for SAP solutions."""

    sid: str
    tier: str = "application"
    """Or central, or database."""
    environment: str = "Prod"
    database_sid: str | None = None
    database_type: str = "hdb"


@dataclass
class Machine:
    name: str
    size: str = "Standard_E32ds_v5"
    resource_group: str = "rg-sap"
    subscription: str = SUBSCRIPTION
    zone: str | None = None
    nvme: bool = False
    os_type: str = "Linux"
    oracle_linux: bool = False
    """Otherwise it runs SLES."""
    power_state: str = "running"
    accelerated_networking: bool = True
    tags: dict[str, str] = field(default_factory=dict)
    sap_instance: SapInstance | None = None
    detached: list[Disk] = field(default_factory=list)
    """Disks that it once had, and that Azure still has."""
    boot: int = 0
    """Change it, and the disks get other device names."""
    disks: list[Disk] = field(default_factory=list)
    layers: list[Device] = field(default_factory=list)
    mounts: dict[str, Device | str] = field(default_factory=dict)
    """A device, or an NFS export, by mount point."""
    shares: dict[str, Share] = field(default_factory=dict)
    """What Azure has behind the exports, by export. Several machines may hold the same one."""
    folders: dict[str, list[str]] = field(default_factory=dict)
    """The names of the files in each SAP folder."""
    cluster_mounts: list[str] = field(default_factory=list)
    instances: list[tuple[str, str]] = field(default_factory=list)
    sysctl: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.os_disk = Disk("disk", 64, caching="ReadWrite")
        self.resource_disk = None if self.nvme else Disk("disk", 300)
        self.mounts["/"] = self.partition(self.os_disk)

    @property
    def resource_id(self) -> str:
        return self.azure_id("Microsoft.Compute/virtualMachines", self.name)

    @property
    def vm_id(self) -> str:
        return str(uuid.uuid5(uuid.NAMESPACE_URL, self.resource_id))

    def azure_id(self, kind: str, name: str) -> str:
        return f"/subscriptions/{self.subscription}/resourceGroups/{self.resource_group}/providers/{kind}/{name}"

    def lun(self, lun: int) -> Disk:
        return next(disk for disk in self.disks if disk.lun == lun)

    def attach(
        self, count: int, gib: int, caching: str = "None", sku: str = "Premium_LRS", write_accelerator: bool = False
    ) -> list[Device]:
        first = max((disk.lun or 0 for disk in self.disks), default=-1) + 1
        added = [
            Disk("disk", gib, lun=lun, caching=caching, sku=sku, write_accelerator=write_accelerator)
            for lun in range(first, first + count)
        ]
        self.disks += added
        return list(added)

    def partition(self, disk: Device) -> Device:
        self.layers.append(Device("part", disk.gib, parents=[disk]))
        return self.layers[-1]

    def raid0(self, members: list[Device], chunk_kib: int) -> Device:
        name = f"md{sum(layer.type == 'raid0' for layer in self.layers)}"
        self.layers.append(Device("raid0", sum(member.gib for member in members), name, members, chunk_kib))
        return self.layers[-1]

    def luks(self, name: str, device: Device) -> Device:
        self.layers.append(Device("crypt", device.gib, name, [device]))
        return self.layers[-1]

    def add_to_asm(self, group: str, disks: list[Device]) -> None:
        for disk in disks:
            self.partition(disk).asm_group = group

    def lv(self, path: str, devices: list[Device], stripe_kib: int = 0, gib: int | None = None) -> LogicalVolume:
        vg, lv = path.split("/")
        volume = LogicalVolume("lvm", 0, f"{vg.replace('-', '--')}-{lv.replace('-', '--')}", vg=vg, lv=lv)
        self.layers.append(volume)
        return volume.extend(devices, stripe_kib, gib)

    def mount(self, point: str, source: Device | str, *files: str) -> None:
        self.mounts[point] = source
        if files:
            self.folders[point] = list(files)

    def mount_share(self, point: str, share: Share, *files: str, folder: str = "") -> None:
        export = f"{share.export}/{folder}" if folder else share.export
        self.shares[export] = share
        self.mount(point, export, *files)
