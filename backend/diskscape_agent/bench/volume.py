"""The volume under test, held open so that a later mount, unmount or link cannot swap it for another."""

import contextlib
import os
import re
from typing import Iterator, List, NamedTuple

from diskscape_agent.errors import AgentError
from diskscape_agent.host import Host, printable
from diskscape_agent.isolation import isolated

_IN_MEMORY = ("tmpfs", "ramfs", "devtmpfs", "hugetlbfs")


class Mount(NamedTuple):
    id: str
    device: int
    point: str
    fs_type: str
    options: List[str]


class Volume(NamedTuple):
    mount: Mount
    descriptor: int  # Of its top folder.


@contextlib.contextmanager
def opened(host: Host, path: str) -> Iterator[Volume]:
    # A child looks first, as a dead NFS mount would never let the agent go.
    point = isolated(lambda: _real_folder(host, path), host.timeout)
    descriptor = os.open(host.path(point), os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        mount = _mount_at(host, printable(point), descriptor)
        _check_usable(mount)
        yield Volume(mount, descriptor)
    finally:
        os.close(descriptor)


def mounts(host: Host) -> List[Mount]:
    found = []
    for line in filter(None, host.require("/proc/self/mountinfo").split("\n")):
        own, _, shared = line.partition(" - ")
        mount_id, _, device, _, point, options = own.split(" ")[:6]
        fs_type, _, shared_options = shared.split(" ", 2)
        point = re.sub(r"\\([0-7]{3})", lambda escape: chr(int(escape.group(1), 8)), point)
        found.append(Mount(mount_id, device_number(device), point, fs_type, f"{options},{shared_options}".split(",")))
    return found


def device_number(text: str, base: int = 10) -> int:
    major, minor = text.split(":")
    return os.makedev(int(major, base), int(minor, base))


def _real_folder(host: Host, path: str) -> str:
    point = host.resolve(path)
    try:
        os.statvfs(host.path(point) + "/.")
    except FileNotFoundError:
        raise AgentError(f"{printable(path)} does not exist") from None
    except NotADirectoryError:
        raise AgentError(f"{printable(path)} is not a folder; name a mount point, never a device or a file") from None
    return point


def _mount_at(host: Host, point: str, descriptor: int) -> Mount:
    # A mount that a later one hides is still listed. Kernels since 3.15 say which one was really opened.
    opened_id = re.search(r"^mnt_id:\s*(\d+)", host.read(f"/proc/self/fdinfo/{descriptor}") or "", re.MULTILINE)
    for mount in reversed(mounts(host)):
        if mount.point == point and mount.fs_type != "autofs" and (not opened_id or opened_id.group(1) == mount.id):
            return mount
    raise AgentError(
        f"{point} is not a mount point, so the test would load the volume above it. "
        "If a volume belongs there, it is not mounted"
    )


def _check_usable(mount: Mount) -> None:
    if mount.fs_type in _IN_MEMORY:
        raise AgentError(f"{mount.point} is {mount.fs_type}, which is in memory and not on disks")
    if "ro" in mount.options:
        raise AgentError(f"{mount.point} is mounted read-only, and every test needs a scratch file")
    if "data=journal" in mount.options:  # ext4 then accepts O_DIRECT and ignores it.
        raise AgentError(f"{mount.point} is mounted with data=journal, which turns direct I/O off")
