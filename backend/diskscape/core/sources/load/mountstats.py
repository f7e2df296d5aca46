"""Reads the NFS counters of /proc/self/mountstats, line by line."""

import re

from diskscape.core.model.load import Device
from diskscape.core.sources.parsing import unescape

_MOUNT = re.compile(r"device (\S+) mounted on (\S+) with fstype (\S+)")
_ROWS = frozenset({"age:", "bytes:", "READ:", "WRITE:"})
_NUMBERS = re.compile(r"\d{1,20}(?: \d{1,20})*", re.ASCII)


def has_nfs_mount(head: str) -> bool:
    return bool(re.search(r"with\s+fstype\s+nfs4?\s+statvers=", head))


def is_of_mountstats(words: list[str]) -> bool:
    """Its long numbers, its names and its server's build date must not be taken for the time of a copy."""
    is_counters = len(words) > 6 and words[0].endswith(":") and words[-1].isdigit() and words[2].isdigit()
    return is_counters or words[0] in ("device", "opts:", "impl_id:", "age:")


class MountStats:
    def __init__(self) -> None:
        self._mount: Device | None = None
        self._rows: dict[str, list[int]] = {}

    def read(self, words: list[str]) -> tuple[Device, list[int]] | None:
        """At the line that completes a mount: its counters in a disk's order, and then its age."""
        if words[0] == "device" and (found := _MOUNT.match(" ".join(words))):
            is_nfs = found[3] in ("nfs", "nfs4")
            self._mount = Device(export=unescape(found[1]), mount=unescape(found[2])) if is_nfs else None
            self._rows = {"age:": [0]}
        elif self._mount and words[0] in _ROWS and _NUMBERS.fullmatch(" ".join(words[1:])):
            self._rows[words[0]] = [*map(int, words[1:])]
            sizes, reads, writes = (self._rows.get(name, []) for name in ("bytes:", "READ:", "WRITE:"))
            if min(len(sizes), len(reads), len(writes)) >= 8:
                mount, self._mount = self._mount, None
                # Bytes from and to the server, not those of applications; round trips, without the client's queue.
                return mount, [reads[0], sizes[4], reads[6], writes[0], sizes[5], writes[6], self._rows["age:"][0]]
        return None
