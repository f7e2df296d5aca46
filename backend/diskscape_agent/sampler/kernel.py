"""What the kernel shows to any user: the I/O counters, and which Azure disk each device is."""

import os
import re
from typing import Dict, Iterable, List, NamedTuple, Set

_NO_STORAGE = re.compile(r"(loop|z?ram|sr|fd)\d")
_PARTITION = re.compile(r"(sd|vd|xvd)[a-z]+\d+|.+\dp\d+")
_NFS = re.compile(r"(\S+) mounted on (\S+) with fstype nfs4? ")
_NFS_COUNTERS = re.compile(r"\n\s*(bytes|READ|WRITE):\s+(\d+(?: \d+){7})")
_DATA_LINKS = re.compile(r"(?:scsi1/lun|data/by-lun/)(\d+)")
_SCSI_LUN = re.compile(r"/\d+:\d+:\d+:(\d+)/block/[^/]+$")
_DATA_CONTROLLER = "f8b3781b-1e82-4818-a1c3-63d806ec15bb"
_GEN2_SYSTEM_CONTROLLER = "f8b3781a-1e82-4818-a1c3-63d806ec15bb"
_FIRST_DATA_NAMESPACE = 2
_UNMAPPED = "unmapped"


class NfsMount(NamedTuple):
    source: str
    point: str
    counters: List[int]


def read(path: str) -> str:
    """Empty if it cannot be read: devices come and go, and each kind has its own files."""
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read().decode("latin-1")
    except OSError:
        return ""


def disks(root: str) -> Dict[str, List[int]]:
    """Reads, their sectors and their milliseconds, and then the same for writes."""
    rows = (line.split() for line in read(f"{root}/proc/diskstats").splitlines())
    return {
        row[2]: [int(row[3]), int(row[5]), int(row[6]), int(row[7]), int(row[9]), int(row[10])]
        for row in rows
        if len(row) >= 14 and not _NO_STORAGE.match(row[2])
    }


def nfs_mounts(root: str) -> List[NfsMount]:
    """As for disks, but with bytes and round trips. Reading this asks no NFS server, so it cannot hang."""
    found = []
    for block in ("\n" + read(f"{root}/proc/self/mountstats")).split("\ndevice "):
        mount = _NFS.match(block)
        rows = {name: row.split() for name, row in _NFS_COUNTERS.findall(block)} if mount else {}
        if mount and len(rows) == 3:
            reads, writes, sizes = rows["READ"], rows["WRITE"], rows["bytes"]
            counters = [int(each) for each in (reads[0], sizes[4], reads[6], writes[0], sizes[5], writes[6])]
            found.append(NfsMount(mount.group(1), mount.group(2), counters))
    # Mounts with one device number show the same counters, read a moment apart. Equal figures let the server see that.
    numbers = {row[4]: row[2] for row in mount_table(root)} if len(found) > 1 else {}
    first: Dict[str, List[int]] = {}
    return [
        each._replace(counters=first.setdefault(numbers.get(each.point, each.point), each.counters)) for each in found
    ]


def identities(root: str, names: Iterable[str]) -> Dict[str, str]:
    """`lun=N`, `os`, `resource`, `dm=NAME`, `unmapped` where the signs conflict, or nothing where there is none.

    Partitions that are not mounted are left out, as their disks count the same load.
    """
    links = _by_links(root)
    mounted = {row[-2] for row in mount_table(root)}
    found = {}
    for name in names:
        if _PARTITION.fullmatch(name) and f"/dev/{name}" not in mounted:
            continue
        folder = f"{root}/sys/block/{name}"
        if name.startswith("dm-"):
            mapped = read(f"{folder}/dm/name").strip()
            found[name] = mapped and f"dm={mapped}"
        else:
            claims = _by_nvme(folder) if name.startswith("nvme") else _by_scsi(folder, links.get(name, set()))
            claims |= links.get(name, set())
            found[name] = _UNMAPPED if len(claims) > 1 else "".join(claims)
    taken = [each for each in found.values() if each == "os" or each.startswith("lun=")]
    return {name: _UNMAPPED if taken.count(each) > 1 else each for name, each in found.items()}


def mount_table(root: str) -> List[List[str]]:
    rows = (line.split(" ") for line in read(f"{root}/proc/self/mountinfo").split("\n"))
    return [row for row in rows if len(row) > 4]


def _by_links(root: str) -> Dict[str, Set[str]]:
    top = f"{root}/dev/disk/azure/"
    claims: Dict[str, Set[str]] = {}
    for folder, _, names in os.walk(top):
        for path in (os.path.join(folder, name) for name in names if "-part" not in name):
            link = path[len(top) :]
            lun = _DATA_LINKS.fullmatch(link)
            if lun:
                claim = f"lun={int(lun.group(1))}"
            elif link in ("root", "os"):
                claim = "os"
            elif link == "resource" or link.startswith("local/"):
                claim = "resource"
            elif link.startswith(("scsi2/", "scsi3/")):  # Their numbers repeat those of the first controller.
                claim = _UNMAPPED
            else:
                continue
            claims.setdefault(os.path.basename(_target(path)), set()).add(claim)
    return claims


def _by_scsi(folder: str, linked: Set[str]) -> Set[str]:
    path = os.path.normpath(os.path.join(os.path.dirname(folder), _target(folder)))
    address = _SCSI_LUN.search(path)
    if not address:
        return set()
    lun = int(address.group(1))
    controller = read(path.rpartition("/host")[0] + "/device_id").strip("{}\n").lower()
    if controller == _DATA_CONTROLLER or any(claim.startswith("lun=") for claim in linked):
        return {f"lun={lun}"}
    if controller.startswith("00000000-0000-") or (controller, lun) == (_GEN2_SYSTEM_CONTROLLER, 0):
        return {"os"}
    if controller.startswith("00000000-0001-") or (controller, lun) == (_GEN2_SYSTEM_CONTROLLER, 1):
        return {"resource"}
    return set()


def _by_nvme(folder: str) -> Set[str]:
    model, namespace = read(f"{folder}/device/model"), read(f"{folder}/nsid").strip()
    if "Microsoft NVMe Direct Disk" in model:
        return {"resource"}
    is_path = "c" in os.path.basename(folder)  # nvme0c0n1 is a hidden path to nvme0n1, not a second disk.
    if "MSFT NVMe Accelerator" not in model or not namespace.isdecimal() or is_path:
        return set()
    lun = int(namespace) - _FIRST_DATA_NAMESPACE
    return {"os" if lun < 0 else f"lun={lun}"}


def _target(link: str) -> str:
    try:
        return os.readlink(link)
    except OSError:
        return ""
