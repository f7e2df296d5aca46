"""The kernel's counters as lines of the sampler's file, which docs/agent.md describes.

A line holds plain differences, negative ones too. The server decides what is a wrap and what is a reset.
"""

import re
import time
from typing import Dict, List, Tuple

from diskscape_agent.errors import AgentError
from diskscape_agent.sampler import kernel
from diskscape_agent.sampler.files import MARK, Sample

_VERSION = 1
_SECONDS_BETWEEN_LOOKS = 55  # Links and names can change while the counters run on.

Counters = Dict[str, List[int]]  # By the line of the header that describes the device.


class Sampler:
    def __init__(self, root: str) -> None:
        self.root = root
        self.disks: Counters = {}
        self.identities: Dict[str, str] = {}
        self.identified_at = 0.0
        self.boot_id = kernel.read(f"{root}/proc/sys/kernel/random/boot_id").strip()
        self.booted_at = 0
        self.read_at, _, self.counters = self._read()
        if not self.counters:
            raise AgentError(f"{root}/proc/diskstats lists no disk, so there is nothing to sample")

    def take(self) -> Sample:
        before, began = self.counters, self.read_at
        self.read_at, clock, self.counters = self._read()
        hostname = kernel.read(f"{self.root}/proc/sys/kernel/hostname").strip()
        booted_at = round(clock - self.read_at)  # Linux counts the monotonic clock from the boot.
        if abs(booted_at - self.booted_at) > 1:  # The clock was set.
            self.booted_at = booted_at
        first = f"{MARK}{_VERSION} {_word(hostname) or '?'} {self.boot_id or '?'} {self.booted_at}"
        header = [first, *self.counters]
        cells = [_differences(before.get(device, []), now) for device, now in self.counters.items()]
        return Sample("\n".join(header) + "\n", f"{clock:.2f} {self.read_at - began:.2f} {' '.join(cells)} ;\n")

    def _read(self) -> Tuple[float, float, Counters]:
        disks, mounts = kernel.disks(self.root), kernel.nfs_mounts(self.root)
        now, clock = time.monotonic(), time.time()
        # A disk that was attached under the letter of a detached one shows only by its lower counts.
        replaced = disks.keys() != self.disks.keys() or any(
            counts[0] < self.disks[name][0] or counts[3] < self.disks[name][3] for name, counts in disks.items()
        )
        if replaced or now - self.identified_at > _SECONDS_BETWEEN_LOOKS:
            self.identities, self.identified_at = kernel.identities(self.root, disks), now
        self.disks = disks
        counters = {f"disk {_word(name)} {_word(what)}".strip(): disks[name] for name, what in self.identities.items()}
        for mount in mounts:
            counters[f"nfs {_word(mount.source)} {_word(mount.point)}"] = mount.counters
        return now, clock, counters


def _differences(before: List[int], now: List[int]) -> str:
    if not before:
        return "?"
    return "0" if before == now else ",".join([str(new - old) for old, new in zip(before, now)])


def _word(text: str) -> str:
    """With octal escapes, as the kernel writes a space in a mount point."""
    return re.sub(r"[^!-~]", lambda found: f"\\{ord(found.group()):03o}", text)
