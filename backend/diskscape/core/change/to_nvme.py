"""What keeps a VM from starting, or from finding its disks, once its controller is NVMe."""

import re
import shlex
from collections.abc import Iterator

from diskscape.core.change.conditions import Obstacle, Unmet
from diskscape.core.limits.vm import known_controllers
from diskscape.core.model.gaps import COLLECT_NOW, GapKind
from diskscape.core.model.guest import BootFact
from diskscape.core.model.host import Host

_DRIVERS = ("nvme", "nvme-core", "pci-hyperv")
_TIMEOUT_SECONDS = 240
_UNSEEN = GapKind(
    "nvme-unseen", "Let the agent report as root, and upgrade it if it is older than this server.", COLLECT_NOW
)
_BY_HAND = GapKind("nvme-check", "Try the change on a copy of the VM, and check that copy.")
_ENCRYPTION_UNKNOWN = GapKind("nvme-encryption", "Connect its subscription under Settings, so that its disks are read.")
# The ids are those of Azure's disks. A disk over iSCSI keeps its id and its path.
_SCSI_PATH = re.compile(
    r"/dev/sd[a-z\d]*(?![\w/-])|/dev/mapper/3600224|/dev/disk/(?:azure/(?:scsi|root)|cloud/azure_root"
    r"|by-path/(?!ip-).*(?:scsi|-lun-)|by-id/(?:(?:scsi|dm-name|dm-uuid-mpath)-(?:3600224|14d534654|.Msft)|wwn-0x600224))"
)
_TEMPORARY_PATH = re.compile(r"/dev/disk/(?:azure/resource|cloud/azure_resource)")
_SCSI_PATTERN = re.compile(r"(?<![a-z_])(?:sd|\[[a-z]*s[a-z]*\]d|scsi|wwn-|by-path|azure/root)")
_EVERY_DEVICE = re.compile(r"\^?(?:/dev/)?\.\*/?\$?")
_LASTING_PATTERN = re.compile(r"/md|\^md|mapper|dm-|drbd|uuid|label")
_AZURES_OWN_RULES = re.compile(r"/\d+-azure-(?:storage|ephemeral|disk)\.rules$")
_USERS = {
    "/proc/cmdline": "The kernel's command line",
    "/var/lib/pacemaker/cib/cib.xml": "A cluster resource",
    "/etc/sysconfig/sbd": "The cluster's SBD configuration",
}
_USE_A_UUID = "Name the device by its UUID or its LVM path."
_USE_ITS_NEW_ID = (
    "Name the device by its UUID or its LVM path. A device without one needs its new name in the downtime."
)


def is_on_nvme(host: Host) -> bool:
    if host.has_guest:
        return host.nvme
    return host.nvme or host.vm.controller == "nvme" or known_controllers(host.vm.size or "") == {"NVMe"}


def is_switch(before: Host, after: Host) -> bool:
    """A new VM has no size yet, and starts from an image that suits it."""
    return after.nvme and not is_on_nvme(before) and bool(before.has_guest or before.vm.size)


def unmet_for_nvme(host: Host) -> Iterator[Unmet]:
    if host.vm.is_windows:
        yield _BY_HAND("it is not known whether Windows has its NVMe driver ready, since no agent runs on Windows")
    elif not host.has_guest:
        yield _UNSEEN("nothing is known of its Linux: the release, the drivers and the names of its devices")._replace(
            next_step="Install the agent on this VM, or run this on it and import the capture."
        )
        yield from _encryption(host)
    else:
        yield from _of_linux(host)
    yield from _generation(host)
    if host.vm.has_ephemeral_os_disk:
        text = "The OS disk is ephemeral, so the VM cannot be deallocated, and a new size would erase that disk."
        yield Obstacle("ephemeral-os-disk", text, "Create a new VM of the NVMe size, and attach the data disks to it.")


def _of_linux(host: Host) -> Iterator[Unmet]:
    for check in (_release, _encryption, _temporary_disk, _fstab, _cluster, _drivers, _timeout, _lvm, _other_names):
        yield from check(host)
    if gap := host.guest.boot.gap:
        what = "the drivers in the initrd, the time-out, LVM's filter, udev rules and the cluster's devices"
        yield _UNSEEN(f"{what} are not known: {gap}", "boot")._replace(outputs=gap.outputs)


def _facts(host: Host, kind: str) -> list[BootFact]:
    return [fact for fact in dict.fromkeys(host.guest.boot.rows) if fact.kind == kind]


def _generation(host: Host) -> Iterator[Unmet]:
    firmware = ("V2" if fact.value == "uefi" else "V1" for fact in _facts(host, "firmware"))
    generation = next(firmware, host.vm.os_disk and host.vm.os_disk.generation)
    if generation == "V1":
        step = "Upgrade it to generation 2 with Trusted launch, or install a new VM from a generation 2 image."
        yield Obstacle("generation", "The VM is of generation 1, and NVMe needs generation 2.", step)
    elif generation != "V2":
        yield _UNSEEN("the VM's generation is not known", "generation")


def _release(host: Host) -> Iterator[Unmet]:
    if not (release := host.guest.release):
        yield host.guest.release_gap.so("the release of Linux is not known")
        return
    version, is_for_sap = release.version, "sap" in f"{release.id} {release.name}".lower()
    if release.is_sles:
        least, names = (15, 3 if is_for_sap else 4), "SLES 15 SP4, or SLES for SAP 15 SP3"
    elif release.id == "rhel":
        least, names = (8, 6), "RHEL 7.9 or 8.6"
    else:
        least, names = (8, 5), "Oracle Linux 7.9 or 8.5"
    if not (version and (release.is_sles or release.id in ("rhel", "ol"))):
        yield _BY_HAND(f"it is not known whether Microsoft supports {release.name} on NVMe", "release")
    elif release.is_sles and version == (15, 3) and not is_for_sap:
        gap = _BY_HAND(
            "on NVMe, 15 SP3 is supported only as SLES for SAP, and /etc/os-release does not say which it is"
        )
        yield gap._replace(next_step="Look up the product, or upgrade to 15 SP4.", command="ls -l /etc/products.d")
    elif version < least and (release.is_sles or version != (7, 9)):
        step = f"Upgrade to {names}, or to a later release."
        yield Obstacle("release", f"Microsoft does not support {release.name} on NVMe.", step)


def _encryption(host: Host) -> Iterator[Unmet]:
    flags = {disk.has_disk_encryption if disk else None for disk in (host.vm.os_disk, *(host.vm.data_disks or ()))}
    has_luks = any(layer.kind == "luks" for volume in host.volumes for layer in volume.layers)
    is_unseen = host.mounts_gap or any(volume.chain_gap for volume in host.volumes)
    if True in flags:
        step = "Move to encryption at host. An encrypted OS disk cannot be decrypted, so that takes a new VM."
        yield Obstacle("encryption", "The VM uses Azure Disk Encryption, which does not work on NVMe.", step)
    elif (has_luks or is_unseen) and (None in flags or not host.has("arm")):
        yield _ENCRYPTION_UNKNOWN("it is not known whether the VM uses Azure Disk Encryption")


def _temporary_disk(host: Host) -> Iterator[Unmet]:
    for volume in host.on_temporary_disk:
        text = f"{volume.key} is on the temporary disk, which comes back empty, unformatted and under another name."
        yield Obstacle("temporary-disk", text, "Move it to a managed disk first.")
    if gap := host.mounts_gap or next((each.chain_gap for each in host.volumes if each.areas and each.chain_gap), None):
        yield gap.so("it is not known whether SAP uses the temporary disk")


def _fstab(host: Host) -> Iterator[Unmet]:
    for line in host.guest.fstab.rows:
        # An option such as logdev may name a second device.
        scsi = next(filter(_SCSI_PATH.match, (line.source, *(it.partition("=")[2] for it in line.options))), None)
        if scsi:
            text = f"The line for {line.mount} in /etc/fstab names {scsi}, which does not exist on NVMe."
            yield Obstacle("fstab", text, _USE_A_UUID, f"sudo blkid {shlex.quote(scsi)}")
    yield from temporary_disk_in_fstab(host)
    if gap := host.guest.fstab.gap:
        yield gap.so("it is not known whether /etc/fstab names a SCSI path")


def temporary_disk_in_fstab(host: Host) -> Iterator[Obstacle]:
    for line in host.guest.fstab.rows:
        if _TEMPORARY_PATH.match(line.source) and not {"nofail", "noauto"} & set(line.options):
            where = f"The line for {line.mount} in /etc/fstab names {line.source}"
            text = f"{where} without nofail, so Linux would not start without the old temporary disk."
            yield Obstacle("temporary-disk", text, "Add nofail to that line, or remove it.")


def _cluster(host: Host) -> Iterator[Unmet]:
    for mount, device in host.guest.cluster_devices.items():
        if _SCSI_PATH.match(device):
            text = f"The cluster resource for {mount} names {device}, which does not exist on NVMe."
            yield Obstacle("cluster", text, _USE_A_UUID)
    if gap := host.guest.cluster_mounts.gap:
        yield gap.so("it is not known whether a cluster resource names a SCSI path")


def _drivers(host: Host) -> Iterator[Unmet]:
    for _, kernel, value in _facts(host, "drivers"):
        found, quoted = {name.strip("/").removesuffix(".ko") for name in value.split()}, shlex.quote(kernel)
        if "unknown" in found:
            gap = _UNSEEN(f"the initrd of kernel {kernel} could not be listed", kernel)
            yield gap._replace(next_step="Find out why this command fails.", command=f"sudo lsinitrd -k {quoted}")
        elif missing := [name for name in _DRIVERS if name not in found]:
            yield Obstacle(
                "drivers",
                f"Kernel {kernel} lacks drivers for NVMe in its initrd: {', '.join(missing)}.",
                "Add the drivers, and build the initrd again. That needs no downtime.",
                f"""echo 'add_drivers+=" {" ".join(_DRIVERS)} "' | sudo tee /etc/dracut.conf.d/azure-nvme.conf &&\n"""
                f"sudo dracut --force --kver {quoted}",
            )


def _timeout(host: Host) -> Iterator[Unmet]:
    """A udev rule has the last word. The boot loader's files tell more of the next start than the running kernel."""
    facts = _facts(host, "timeout")
    by_udev = [int(each.value) // 1000 for each in facts if each.where.endswith(".rules")]
    at_boot = [int(each.value) for each in facts if each.where.startswith("/boot/")]
    seconds = min(by_udev or at_boot or [int(each.value) for each in facts], default=None)
    if (seconds is None and not host.guest.boot.gap) or (seconds is not None and seconds < _TIMEOUT_SECONDS):
        setting, release = f"nvme_core.io_timeout={_TIMEOUT_SECONDS}", host.guest.release
        state = "is not set" if seconds is None else f"is {seconds} s"
        step, command = (
            f"Add {setting} to the kernel's command line.",
            f"sudo grubby --update-kernel=ALL --args={setting}",
        )
        if by_udev:
            step, command = f"Set queue/io_timeout to {_TIMEOUT_SECONDS}000 in the udev rule.", ""
        elif release and release.is_sles:
            step = f"Add {setting} to GRUB_CMDLINE_LINUX in /etc/default/grub. Then run:"
            command = "sudo grub2-mkconfig -o /boot/grub2/grub.cfg"
        text = f"The NVMe time-out {state} in the boot configuration, and Azure needs {_TIMEOUT_SECONDS} s."
        yield Obstacle("timeout", text, step, command or None)


def _lvm(host: Host) -> Iterator[Unmet]:
    settings = {fact.where: fact.value for fact in _facts(host, "lvm")}
    for name in ("filter", "global_filter"):
        if _hides_nvme(value := settings.get(name, "")):
            step = 'Put "a|^/dev/nvme|" first in it in /etc/lvm/lvm.conf, and build the initrd again.'
            yield Obstacle("lvm-filter", f"LVM's {name} is written for SCSI disks: {value}.", step)
    if settings.get("use_devicesfile") == "1" and settings.get("ids", "").strip("0"):
        yield Obstacle(
            "lvm-devices",
            "LVM's devices file names disks by their SCSI ids, which change on NVMe.",
            "Set use_devicesfile = 0 in /etc/lvm/lvm.conf, and build the initrd again. On NVMe, you can fill the file "
            "anew with vgimportdevices -a.",
        )
    uses_lvm = host.guest.logical_volumes or any(each.vg for each in host.volumes)
    if "read" not in settings and uses_lvm and not host.guest.boot.gap:
        gap = _UNSEEN("LVM's filter could not be read", "lvm")
        yield gap._replace(next_step="Find out why this command fails.", command="sudo lvmconfig --typeconfig full")


def _hides_nvme(patterns: str) -> bool:
    """The first pattern that fits a device decides. They come from the host, so they are read and never run."""
    accepted = list[str]()
    for action, pattern in re.findall(r'"([ar]).([^"]*)."', patterns):
        if "nvme" in pattern:
            return bool(action == "r")
        if _EVERY_DEVICE.fullmatch(pattern):
            return action == "r" and not all(map(_LASTING_PATTERN.search, accepted))
        accepted += [pattern] * (action == "a")
    return any(map(_SCSI_PATTERN.search, accepted))


def _other_names(host: Host) -> Iterator[Unmet]:
    named = set(host.guest.cluster_devices.values())
    for _, file, device in _facts(host, "path"):
        if _SCSI_PATH.match(device) and not (device in named and file.endswith("cib.xml")):
            code = "cluster" if file.endswith(("cib.xml", "/sbd")) else "scsi-path"
            text = f"{_USERS.get(file, file)} names {device}, which does not exist on NVMe."
            yield Obstacle(code, text, _USE_ITS_NEW_ID)
    for _, file, number in _facts(host, "udev"):
        if not _AZURES_OWN_RULES.search(file):
            text = f"The udev rule in line {number} of {file} gives a name or an owner to SCSI disks only."
            yield Obstacle("udev", text, "Match the disk by its partition's UUID or its label instead.")
