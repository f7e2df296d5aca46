"""The workloads, and which of them a name on the command line stands for."""

import re
from typing import List, NamedTuple


class Profile(NamedTuple):
    name: str
    tool: str
    pattern: str  # As fio's `rw` names it.
    block_kib: int
    depth: int = 1
    jobs: int = 1
    read_percent: int = 100


PROFILES = {
    profile.name: profile
    for profile in (
        Profile("ase-scan-16k", "fio", "read", 16, depth=64),
        Profile("ase-scan-128k", "fio", "read", 128, depth=64),
        Profile("iops", "fio", "randread", 8, depth=256, jobs=4),
        Profile("throughput", "fio", "randread", 64, depth=128, jobs=4),
        Profile("write-throughput", "fio", "randwrite", 64, depth=128, jobs=4, read_percent=0),
        Profile("mixed-75", "fio", "randrw", 64, depth=64, read_percent=75),
        Profile("mixed-25", "fio", "randrw", 64, depth=64, read_percent=25),
        Profile("mixed-0", "fio", "randwrite", 64, depth=64, read_percent=0),
        Profile("mixed-100", "fio", "randread", 64, depth=64),
        Profile("log-latency", "fio", "write", 4, read_percent=0),
        Profile("dd-write", "dd", "write", 64, read_percent=0),
        Profile("dd-read", "dd", "read", 64),
    )
}
GO_LIVE = "go-live"
_SETS = {"mixed": ["mixed-75", "mixed-25", "mixed-0", "mixed-100"], "dd": ["dd-write", "dd-read"]}
NAMES = (GO_LIVE, *PROFILES, *_SETS)

_LOG = re.compile(r"/(hana/log|(sybase|sapdb)/\w+/saplog|oracle/\w+/(orig|mirr)log\w*|db2/\w+/log_dir)[\d_-]*(/|$)")
_DATA = re.compile(r"/(hana/data|(sybase|sapdb|oracle|db2)/\w+/sapdata)[\d_-]*(/|$)")


def chosen(name: str, mount: str) -> List[Profile]:
    return [PROFILES[each] for each in (_go_live(mount) if name == GO_LIVE else _SETS.get(name, [name]))]


def _go_live(mount: str) -> List[str]:
    log = ["log-latency", "mixed-0"]
    if _LOG.match(mount):
        return log
    # The scan goes first, as it starts on the blocks that were written longest ago and that no run has read yet.
    data = ["ase-scan-128k"] if mount.startswith("/sybase/") else []
    # The host cache may answer every read of the file, so only writes are sure to measure the disks.
    data += ["iops", "throughput", "mixed-75", "write-throughput"]
    return data if _DATA.match(mount) else data + log  # Any other volume may hold both.
