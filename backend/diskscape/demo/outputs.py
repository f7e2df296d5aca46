"""Prints a made-up VM as its commands would, in the files that the agent sends."""

import json
import random
import uuid
from datetime import datetime
from string import ascii_lowercase

from diskscape.core.sources.parsing import Json
from diskscape.demo import arm_bodies
from diskscape.demo.machine import GIB, Device, Disk, LogicalVolume, Machine, NetAppVolume

_NVME_MODEL = "MSFT NVMe Accelerator v1.0"
_SIGNATURES = {"lvm": "LVM2_member", "raid0": "linux_raid_member", "crypt": "crypto_LUKS"}
_SLES = "5.14.21-150500.55.65-default", "sles", "15.5", "SUSE Linux Enterprise Server 15 SP5"
_ORACLE_LINUX = "5.15.0-206.153.7.el8uek.x86_64", "ol", "8.10", "Oracle Linux Server 8.10"
_ASM_MEMBER = 3


def report(machine: Machine, collected_at: datetime) -> Json:
    return {
        "format": 1,
        "report_id": str(uuid.uuid4()),
        "hostname": machine.name,
        "collected_at": collected_at.isoformat(),
        "files": capture(machine),
        "errors": {},
    }


def capture(machine: Machine) -> dict[str, str]:
    host = _Printer(machine)
    cluster = [
        {"id": f"fs_{n}", "device": "", "directory": path, "fstype": "xfs"}
        for n, path in enumerate(machine.cluster_mounts)
    ]
    headers = [
        {"device": name, "status": _ASM_MEMBER, "group": device.asm_group}
        for device, name in host.names.items()
        if device.asm_group
    ]
    kernel, distribution, version, title = _ORACLE_LINUX if machine.oracle_linux else _SLES
    files = {
        "hostname.txt": [machine.name],
        "uname.txt": [f"Linux {machine.name} {kernel} #1 SMP x86_64 GNU/Linux"],
        "os-release.txt": [f'ID="{distribution}"', f'VERSION_ID="{version}"', f'PRETTY_NAME="{title}"'],
        "dmi-uuid.txt": [machine.vm_id],
        "lsscsi.txt": host.lsscsi(),
        "lsblk.json": [json.dumps({"blockdevices": [host.lsblk(disk) for disk in host.disks]}, indent=2)],
        "asm-headers.json": [json.dumps({"disks": headers}, indent=2)] if headers else [],
        "lvs.json": [json.dumps({"report": [{"seg": host.lvs()}]}, indent=2)],
        "mdstat.txt": host.mdstat(),
        "mount.txt": host.mount_table(),
        "fstab.txt": host.fstab(),
        "df.txt": host.df(),
        "sysctl.txt": [f"{name} = {value}" for name, value in machine.sysctl.items()],
        "azure-links.txt": host.links(),
        "imds.json": [json.dumps(arm_bodies.imds(machine), indent=2)],
        "sap-folders.json": [json.dumps({"folders": _folders(machine), "unreadable": []}, indent=2)],
        "nics.json": [json.dumps({"interfaces": _interfaces(machine)}, indent=2)],
        "fstrim.txt": ["fstrim.timer: inactive", "cron: none"],
        "boot.txt": _boot(machine, kernel),
        "sapservices.txt": [
            f"/usr/sap/{sid}/{name}/exe/sapstartsrv pf=/usr/sap/{sid}/SYS/profile/{sid}_{name}_{machine.name} -D"
            for sid, name in machine.instances
        ],
        "pacemaker-filesystems.json": [json.dumps({"resources": cluster}, indent=2)] if cluster else [],
    }
    return {name: "\n".join(lines) + "\n" for name, lines in files.items() if lines}


def netapp_file(machine: Machine) -> dict[str, str]:
    """What a person adds to a capture by hand. The agent does not send it."""
    volumes = dict.fromkeys(share for share in machine.shares.values() if isinstance(share, NetAppVolume))
    return {"azure-netapp.json": json.dumps({"value": [arm_bodies.netapp_volume(each) for each in volumes]}, indent=2)}


def _boot(machine: Machine, kernel: str) -> list[str]:
    """Oracle Linux stands for an image that was never prepared for NVMe."""
    prepared = [f"drivers: {kernel} nvme nvme-core pci-hyperv", "timeout: /boot/grub2/grub.cfg 240"]
    kernel_facts = [f"drivers: {kernel} pci-hyperv"] if machine.oracle_linux else prepared
    return ["firmware: uefi", *kernel_facts, "lvm: read", 'lvm: filter="a|.*|"', "end: boot"]


def _folders(machine: Machine) -> list[Json]:
    return [
        {
            "path": path,
            "real_path": path,
            "has_files": bool(names),
            "files": [{"path": f"{path}/{name}", "real_path": f"{path}/{name}", "size": 8 * GIB} for name in names],
        }
        for path, names in sorted(machine.folders.items())
    ]


def _interfaces(machine: Machine) -> list[Json]:
    drivers = ["hv_netvsc", *["mlx5_core"] * machine.accelerated_networking]
    return [{"name": f"eth{n}", "mac": "00:0d:3a:00:00:01", "driver": driver} for n, driver in enumerate(drivers)]


def _letters(number: int) -> str:
    return (_letters(number // 26 - 1) if number >= 26 else "") + ascii_lowercase[number % 26]


class _Printer:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.disks: list[Disk] = [machine.os_disk, *filter(None, [machine.resource_disk]), *machine.disks]
        random.Random(f"{machine.name} {machine.boot}").shuffle(self.disks)
        self.names: dict[Device, str] = {
            disk: f"nvme0n{number + 1}" if machine.nvme else f"sd{_letters(number)}"
            for number, disk in enumerate(self.disks)
        }
        for layer in machine.layers:
            self.names[layer] = layer.name or self.names[layer.parents[0]] + ("p1" if machine.nvme else "1")

    def path(self, device: Device) -> str:
        return f"/dev/{'mapper/' if device.type in ('lvm', 'crypt') else ''}{self.names[device]}"

    def address(self, disk: Disk) -> str:
        return f"0:0:0:{int(disk is self.machine.resource_disk)}" if disk.lun is None else f"1:0:0:{disk.lun}"

    def mounts(self) -> list[tuple[str, str, str]]:
        return [
            (source, point, "nfs4") if isinstance(source, str) else (self.path(source), point, "xfs")
            for point, source in self.machine.mounts.items()
        ]

    def mount_table(self) -> list[str]:
        lines = []
        for source, point, kind in self.mounts():
            share = self.machine.shares.get(source)
            options = f"{share.options},proto=tcp,addr={share.address}" if share else "relatime"
            lines.append(f"{source} on {point} type {kind} (rw,{options})")
        return lines

    def fstab(self) -> list[str]:
        lines = []
        for source, point, kind in self.mounts():
            stable = source if kind == "nfs4" or "mapper" in source else f"UUID={uuid.uuid5(uuid.NAMESPACE_URL, point)}"
            if point not in self.machine.cluster_mounts:
                share = self.machine.shares.get(source)
                how = f"nfs rw,{share.options},_netdev" if share else f"{kind} defaults,nofail"
                lines.append(" ".join([stable, point.replace(" ", r"\040"), how, "0 0"]))
        return lines

    def df(self) -> list[str]:
        lines = ["Filesystem Type 1-blocks Used Available Capacity Mounted on"]
        for source, point, kind in self.mounts():
            store = self.machine.shares.get(source) or self.machine.mounts[point]
            size, percent = (512 if isinstance(store, str) else store.gib) * GIB, random.Random(point).randint(20, 80)
            used = size * percent // 100
            lines.append(f"{source} {kind} {size} {used} {size - used} {percent}% {point}")
        return lines

    def lsscsi(self) -> list[str]:
        lines = []
        for number, disk in enumerate(self.disks, 1):
            if self.machine.nvme:
                namespace = 1 if disk.lun is None else disk.lun + 2
                lines += [f"[N:0:0:{number}]  disk  {_NVME_MODEL}__{number}  {self.path(disk)}", f"  nsid={namespace}"]
            else:
                lines += [f"[{self.address(disk)}]  disk  Msft  Virtual Disk  1.0  {self.path(disk)}"]
                lines += [f"  ioerr_cnt={disk.io_errors:#x}", "  queue_depth=2048", "  state=running", "  timeout=300"]
        return lines

    def lsblk(self, device: Device) -> Json:
        children = [layer for layer in self.machine.layers if device in layer.parents]
        point = next((point for point, source in self.machine.mounts.items() if source is device), None)
        row: Json = {"name": self.names[device], "type": device.type, "size": device.gib * GIB, "mountpoint": point}
        row["fstype"] = _SIGNATURES.get(children[0].type) if children else "xfs" if point else None
        if device.asm_group:
            row["fstype"] = "oracleasm"
        if isinstance(device, Disk):
            row["sched"] = "none"
            row |= {"model": _NVME_MODEL} if self.machine.nvme else {"hctl": self.address(device), "vendor": "Msft    "}
        return row | ({"children": [self.lsblk(child) for child in children]} if children else {})

    def lvs(self) -> list[Json]:
        return [
            {
                "vg_name": volume.vg,
                "lv_name": volume.lv,
                "lv_size": str(volume.gib * GIB),
                "segtype": "striped" if stripe_kib else "linear",
                "stripes": str(len(devices)),
                "stripe_size": str(stripe_kib << 10),
                "devices": ",".join(f"{self.path(device)}(0)" for device in devices),
            }
            for volume in self.machine.layers
            if isinstance(volume, LogicalVolume)
            for devices, stripe_kib in volume.segments
        ]

    def mdstat(self) -> list[str]:
        lines = []
        for array in (layer for layer in self.machine.layers if layer.type == "raid0"):
            members = " ".join(f"{self.names[member]}[{slot}]" for slot, member in enumerate(array.parents))
            lines += [
                f"{array.name} : active raid0 {members}",
                f"      {array.gib << 20} blocks {array.chunk_kib}k chunks",
            ]
        return lines

    def links(self) -> list[str]:
        def link(name: str, disk: Disk) -> str:
            return f"lrwxrwxrwx 1 root root 12 Jan  5 08:00 {name} -> ../../{self.names[disk]}"

        machine = self.machine
        lines = ["/dev/disk/azure:", link("os" if machine.nvme else "root", machine.os_disk)]
        lines += [link("resource", machine.resource_disk)] if machine.resource_disk else []
        folder, prefix = ("data/by-lun", "") if machine.nvme else ("scsi1", "lun")
        return [
            *lines,
            "",
            f"/dev/disk/azure/{folder}:",
            *(link(f"{prefix}{disk.lun}", disk) for disk in machine.disks),
        ]
