"""Commands that add a planned volume. People paste them, so they only create, and stop where anything exists."""

import re
import shlex
from dataclasses import dataclass
from itertools import count

from diskscape.core.fixes.commands import vm_names
from diskscape.core.model.azure import NEVER_CACHED, AzureVm
from diskscape.core.model.volumes import Volume
from diskscape.core.performance.layout import MOST_DISKS, ULTRA, Layout
from diskscape.server.benchmarks.planner import Start

_LVM_NAME = r"[A-Za-z0-9_][A-Za-z0-9_.+-]{0,99}"
_PLAIN_PATH = r"(?:/[A-Za-z0-9_][A-Za-z0-9_.-]*)+"
# Other digits are part of a name, as in the SID HN1, the instance HDB00 and /db2.
_NUMBERED = re.compile(r"(.*(?:[_-]|data|log|te?mp|arch|backups?|disk|vol|mnt))([0-9]{1,5})")


@dataclass(frozen=True)
class NewVolume:
    mount: str
    az: str
    host: str
    """To run as root on the VM."""
    notes: list[str]


def new_volume(layout: Layout, start: Start | None) -> NewVolume | None:
    """None if the volume's own mount point gives no safe name for the next one."""
    if start and not re.fullmatch(_PLAIN_PATH, start.volume.key):
        return None
    mount = _next_free(start.volume.key, _mount_points(start)) if start else "/sybase/SID/sapdata_1"
    free = _free_luns(start)[: len(layout.volume.disks)]
    is_known = len(free) == len(layout.volume.disks)
    luns = list(map(str, free)) if is_known else [f"FREE_LUN_{n}" for n, _ in enumerate(layout.volume.disks, 1)]
    in_cluster = bool(start and start.volume.key in start.host.guest.cluster_mounts.rows)
    az = _az(start.host.vm if start else AzureVm(), layout, mount, luns)
    notes = {
        "Replace the words in capitals. Until you do, the commands fail before they change anything.": not is_known
        or bool(re.search(r" (?:SUBSCRIPTION|RESOURCE_GROUP|VM_NAME) ", az)),
        "A cluster mounts the present volume, so the new one is left out of /etc/fstab. Add it there.": in_cluster,
        "These disks need a region and zone that offer them, and have 4 KiB sectors.": layout.is_provisioned,
        "Ultra disks attach only to a VM that has Ultra compatibility turned on.": any(
            disk.storage_type == ULTRA for disk in layout.volume.disks
        ),
    }
    host = _on_host(layout, start, mount, luns, in_cluster)
    return NewVolume(mount, az, host, [note for note, applies in notes.items() if applies])


def _lvm_name(name: str | None) -> str:
    """Hosts supply these names. One that LVM would not allow is dropped rather than quoted."""
    return name if name and re.fullmatch(_LVM_NAME, name) else ""


def _next_free(name: str, taken: set[str]) -> str:
    """After sapdata_1 comes sapdata_2, after data01 data02, after data data_2, and after HN1 HN1_2."""
    found = _NUMBERED.fullmatch(name)
    stem, digits = (found[1], len(found[2])) if found else (f"{name}_", 1)
    numbers = [int(each[2]) for other in {name, *taken} if (each := _NUMBERED.fullmatch(other)) and each[1] == stem]
    return f"{stem}{max(numbers, default=1) + 1:0{digits}}"


def _mount_points(start: Start) -> set[str]:
    guest, volumes = start.host.guest, start.host.volumes
    listed = {*(each.mount for each in guest.fstab.rows), *guest.cluster_mounts.rows, *(each.key for each in volumes)}
    return listed | {area.folder for each in volumes for area in each.areas if area.folder}


def _free_luns(start: Start | None) -> list[int]:
    """Those after the last one in use come first. None at all, unless Azure has listed the VM's disks."""
    if start is None or start.host.azure_gap or not start.host.vm.data_disks:
        return []
    host = start.host
    used = {disk.lun for disk in host.disks if disk.lun is not None}
    used |= {lun for vm in (host.vm, host.metadata, host.arm and host.arm.vm) if vm for lun in vm.disks_by_lun}
    return sorted(set(range(MOST_DISKS)) - used, key=lambda lun: (lun < max(used, default=0), lun))


def _az(vm: AzureVm, layout: Layout, mount: str, luns: list[str]) -> str:
    subscription, group, name = vm_names(vm)
    scope = f"--subscription {shlex.quote(subscription)} -g {shlex.quote(group)}"
    stem = re.sub(r"[^A-Za-z0-9_-]", "-", f"{name[:40]}-{mount.rpartition('/')[2][:24]}").lstrip("-")
    taken = {(disk.name or "").lower() for disk in vm.data_disks or ()}
    names = (f"{stem}-{number}" for number in count(1) if f"{stem}-{number}".lower() not in taken)
    commands = []
    for lun, disk, disk_name in zip(
        luns, (each.azure for each in layout.volume.disks if each.azure), names, strict=False
    ):
        commands.append(
            f"az vm disk attach {scope} --vm-name {shlex.quote(name)} \\\n"
            f"  --new --name {disk_name} --sku {disk.storage_type} --size-gb {disk.size_gib} --lun {lun} "
            f"--caching {disk.caching}" + " --enable-write-accelerator" * disk.write_accelerator
        )
        if disk.storage_type in NEVER_CACHED:
            limits = f"--disk-iops-read-write {disk.iops} --disk-mbps-read-write {disk.mbps}"
            commands.append(f"az disk update {scope} \\\n  -n {disk_name} {limits}")
    return " &&\n".join(commands)


def _link_prefix(layout: Layout, start: Start | None) -> str:
    by_lun = layout.nvme or (start and start.host.guest.has_links_by_lun)
    return "/dev/disk/azure/data/by-lun/" if by_lun else "/dev/disk/azure/scsi1/lun"


def _lvm_names(layout: Layout, start: Start | None, mount: str) -> tuple[str, str, bool]:
    """The group, the volume, and whether the group is there already."""
    if start is None:
        return "vg_sapdata", "lv_sapdataSID_1", False
    volume, rows, word = start.volume, start.host.guest.logical_volumes, mount.rpartition("/")[2]
    old_group, old_name = _lvm_name(volume.vg), _lvm_name(volume.lv)
    name = _next_free(old_name, {lv for _, lv in rows}) if old_name else f"lv_{word}"
    # LVM refuses disks of different sector sizes in one group.
    if old_group and _has_plain_data_disks(volume) and not layout.is_provisioned:
        return old_group, name, True
    groups = {vg for vg, _ in rows}
    return _next_free(f"vg_{word}", groups) if f"vg_{word}" in groups else f"vg_{word}", name, False


def _has_plain_data_disks(volume: Volume) -> bool:
    plain = all(layer.kind in ("lvm", "partition") for layer in volume.layers)
    return plain and all(disk.kind == "data" and disk.storage_type not in NEVER_CACHED for disk in volume.disks)


def _on_host(layout: Layout, start: Start | None, mount: str, luns: list[str], in_cluster: bool) -> str:
    group, name, has_group = _lvm_names(layout, start, mount)
    device, prefix = f"/dev/{group}/{name}", _link_prefix(layout, start)
    striping = f"-i {len(luns)} -I {(layout.stripe_size or 0) >> 10}k " * (len(luns) > 1)
    lines = [
        "set -eu",
        f"disks=({' '.join(prefix + lun for lun in luns)})",
        'for disk in "${disks[@]}"; do',
        # A raw database device has no signature that pvcreate would notice, but it is not blank.
        '  cmp -s -n 16777216 "$disk" /dev/zero || { echo "$disk is missing or not blank" >&2; exit 1; }',
        "done",
        f"mkdir {mount}",
        'pvcreate "${disks[@]}"',
        f'{"vgextend" if has_group else "vgcreate"} {group} "${{disks[@]}}"',
        f'lvcreate {striping}-l 100%PVS -n {name} {group} "${{disks[@]}}"',
        f"mkfs.xfs {device}",
        *([] if in_cluster else [f"printf '\\n%s\\n' '{device} {mount} xfs defaults,nofail 0 2' >> /etc/fstab"]),
        f"mount {device} {mount}",
        *(f"{tool} --reference={start.volume.key} {mount}" for tool in ("chown", "chmod") if start),
    ]
    # A subshell, so that a failure ends the pasted lines and not the login.
    return "\n".join(["(", *(f"  {line}" for line in lines), ")"])
