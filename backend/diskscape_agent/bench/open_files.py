"""Which processes use files on some devices.

Any process counts as a database: a list of database programs would miss the next one.
"""

import os
import stat
from typing import Iterator, List, NamedTuple, Optional, Set

from diskscape_agent.bench.volume import device_number
from diskscape_agent.host import Host, decode, printable

# These open a disk only to read its labels. The timer's `push` runs some of them.
_LABEL_READERS = {"lvs", "pvs", "vgs", "lvm", "lsblk", "blkid", "mdadm", "multipathd", "systemd-udevd", "(udev-worker)"}
_GONE = (FileNotFoundError, ProcessLookupError)


class User(NamedTuple):
    pid: int
    program: str
    path: str


class Scan(NamedTuple):
    users: List[User]
    unseen: int  # Processes that could not be looked at.


def scan(host: Host, devices: Set[int], own_pids: Set[int], mapped_too: bool) -> Scan:
    """Call this inside `isolated`: a look at a file on a dead mount never returns."""
    users, unseen = [], 0
    for pid in sorted({int(name) for name in host.names("/proc") if name.isdigit()} - own_pids):
        folder = host.path(f"/proc/{pid}")
        try:
            with open(f"{folder}/comm", "rb") as file:
                program = decode(file.read()).strip()
            path = next(_open(folder, devices, raw_too=program not in _LABEL_READERS), None)
            if path is None and mapped_too:
                path = _mapped(folder, devices)
        except _GONE:
            continue
        except OSError:
            unseen += os.path.exists(folder)  # A process that has just ended answers "permission denied" too.
            continue
        if path is not None:
            users.append(User(pid, program, path))
    return Scan(users, unseen)


def _open(process: str, devices: Set[int], raw_too: bool) -> Iterator[str]:
    for number in os.listdir(f"{process}/fd"):
        link = f"{process}/fd/{number}"
        try:
            status = os.stat(link)
            is_file = stat.S_ISREG(status.st_mode) and status.st_dev in devices
            if is_file or (raw_too and stat.S_ISBLK(status.st_mode) and status.st_rdev in devices):
                yield printable(os.readlink(link))
        except _GONE:
            continue


def _mapped(process: str, devices: Set[int]) -> Optional[str]:
    """A mapping outlives the descriptor that it was made from."""
    with open(f"{process}/maps", "rb") as file:
        for line in file:
            fields = line.split(None, 5)
            if len(fields) == 6 and device_number(fields[3].decode("ascii"), 16) in devices:
                return decode(fields[5]).rstrip("\n")
    return None
