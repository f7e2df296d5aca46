"""What decides whether Linux would start on an NVMe size.

The kernel's command line, the cluster's configuration and udev rules can hold secrets. So no line of them is sent, but
only the words that a pattern names.
"""

import fnmatch
import json
import os
import re
import time
from contextlib import suppress
from typing import Iterator, List, Optional, Set, Tuple

from diskscape_agent.errors import AgentError
from diskscape_agent.host import Host, printable
from diskscape_agent.isolation import isolated

_DRIVER = re.compile(r"/(nvme|nvme-core|pci-hyperv)\.ko")
_ALL_DRIVERS = {"nvme", "nvme-core", "pci-hyperv"}
_RULES = "/etc/udev/rules.d/*.rules"
_WITH_TIMEOUT = (
    *("/proc/cmdline", "/boot/grub2/grub.cfg", "/boot/grub2/grubenv", "/boot/efi/EFI/*/grub.cfg"),
    *("/boot/loader/entries/*.conf", _RULES, "/usr/lib/udev/rules.d/*azure*.rules"),
)
_TIMEOUT = re.compile(r'(?:nvme.core\.io_timeout=|queue/io_timeout\} *= *")(\d{1,10})')
_WITH_DEVICES = (
    *("/proc/cmdline", "/var/lib/pacemaker/cib/cib.xml", "/etc/sysconfig/sbd", "/etc/crypttab", "/etc/mdadm.conf"),
    "/etc/systemd/system/*.mount",
)
_DEVICE = re.compile(r"/dev/(?:sd|disk/)[A-Za-z0-9/_.:-]*")
_NAMES_OR_OWNS = re.compile(r"SYMLINK|OWNER|GROUP")
_SCSI_MATCH = re.compile(r'KERNEL=="sd|=="scsi|scsi_id|ID_SERIAL|ID_WWN|azure/scsi')
_LVM_SETTING = re.compile(r"(?m)^\s*((?:filter|global_filter|use_devicesfile)=.*)")
# Under /run, only root can write it, and it needs no removal.
_LISTED = "/run/diskscape-agent-initrd-{}.json"
_RETRY_AFTER_SECONDS = 86_400


def facts(host: Host) -> Optional[str]:
    running = host.attribute("/proc/sys/kernel/osrelease")
    if not running:
        return None
    lines = ["firmware: " + ("uefi" if os.path.isdir(host.locate("/sys/firmware/efi")) else "bios")]
    lines += [f"drivers: {kernel} {_drivers(host, kernel)}".strip() for kernel in _kernels(host, running)]
    for path, _, line in _lines(host, *_WITH_TIMEOUT):
        lines += [f"timeout: {path} {value}" for value in _TIMEOUT.findall(line)]
    lines += [f"lvm: {each}" for each in _lvm(host)]
    for path, _, line in _lines(host, *_WITH_DEVICES):
        lines += [f"path: {path} {device}" for device in _DEVICE.findall(line)]
    for path, number, line in _lines(host, _RULES):
        if _NAMES_OR_OWNS.search(line) and _SCSI_MATCH.search(line):
            lines.append(f"udev: {path}:{number}")
    return "".join(printable(line) + "\n" for line in [*dict.fromkeys(lines), "end: boot"])


def _kernels(host: Host, running: str) -> List[str]:
    """The next start takes the newest, unless someone has chosen the one that runs."""
    installed = [name[len("vmlinuz-") :] for name in host.names("/boot") if re.match(r"vmlinuz-[1-9]", name)]
    return [running, *sorted(installed, key=lambda name: [int(part) for part in re.findall(r"\d+", name)])[-1:]]


def _drivers(host: Host, kernel: str) -> str:
    found = set(_DRIVER.findall(host.read(f"/lib/modules/{kernel}/modules.builtin") or ""))
    in_initrd: Optional[Set[str]] = set() if found == _ALL_DRIVERS else _in_initrd(host, kernel)
    return "unknown" if in_initrd is None else " ".join(sorted(found | in_initrd))


def _in_initrd(host: Host, kernel: str) -> Optional[Set[str]]:
    """Unpacking takes seconds, so each initrd is listed once, and one that fails once a day."""
    paths = [host.locate(path) for path in (f"/boot/initrd-{kernel}", f"/boot/initramfs-{kernel}.img")]
    initrd = next(filter(os.path.isfile, paths), None)
    if initrd is None:
        return None
    status, note = os.stat(initrd), _LISTED.format(kernel)
    version = [status.st_size, status.st_mtime_ns]
    with suppress(OSError, ValueError, TypeError):
        listed, at, known = json.loads(host.read(note) or "")
        if listed == version and (known is not None or 0 <= time.time() - at < _RETRY_AFTER_SECONDS):
            return None if known is None else set(known)
    drivers = None
    with suppress(AgentError, OSError):
        drivers = isolated(lambda: _DRIVER.findall(host.run("lsinitrd", initrd).checked()), host.timeout / 3)
    with suppress(OSError), open(host.path(note), "w") as file:
        json.dump([version, time.time(), drivers], file)
    return None if drivers is None else set(drivers)


def _lvm(host: Host) -> List[str]:
    try:
        settings = _LVM_SETTING.findall(host.run("lvmconfig", "--typeconfig", "full", "devices").checked())
    except AgentError:
        return []
    by_id = re.findall(r"(?m)^IDTYPE=sys_", host.read("/etc/lvm/devices/system.devices") or "")
    return ["read", *settings, f"ids={len(by_id)}"]


def _lines(host: Host, *patterns: str) -> Iterator[Tuple[str, int, str]]:
    for path in (path for pattern in patterns for path in _matching(host, pattern)):
        for number, line in enumerate((host.read(path) or "").split("\n"), 1):
            if not line.lstrip().startswith("#"):
                yield path, number, line


def _matching(host: Host, pattern: str) -> List[str]:
    paths = [""]
    for part in pattern.split("/")[1:]:
        names = (
            (path, name)
            for path in paths
            for name in (fnmatch.filter(host.names(path), part) if "*" in part else [part])
        )
        paths = [f"{path}/{name}" for path, name in names]
    return paths
