"""`lsblk` as JSON, as KEY="value" pairs or as a tree."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from diskscape.core.parsers.common import (
    Json,
    Parsed,
    Unreadable,
    as_bytes,
    as_text,
    device_name,
    finish,
    load_object,
    looks_like_json,
    not_understood,
    numbered_lines,
    objects,
    unescape,
)

_PAIRS = re.compile(r'(?:[A-Z][\w:%-]*="[^"]*" *)+')
_BRANCH = re.compile(r"([ │|]*?)(?:[├└]─|[|`]-)")
_TYPES = re.compile(r"disk|part|lvm|crypt|loop|rom|mpath|dm|md|linear|raid\d+")
_DEEPEST = 32


@dataclass(frozen=True)
class BlockDevice:
    """One row. A device appears once for each of its parents."""

    name: str
    parent: str | None = None
    kernel_name: str | None = None
    type: str | None = None
    size_bytes: int | None = None
    fs_type: str | None = None
    uuid: str | None = None
    label: str | None = None
    mounts: tuple[str, ...] = ()
    address: str | None = None
    vendor: str | None = None
    model: str | None = None
    scheduler: str | None = None


def parse_lsblk(text: str) -> Parsed[BlockDevice]:
    if looks_like_json(text):
        return finish(list(_nested(objects(load_object(text), "blockdevices"), None, 0)), [])
    return _pairs(text) if re.search(r'\bNAME="', text) else _tree(text)


def _device(row: Json, parent: str | None) -> BlockDevice:
    def field(key: str) -> str | None:
        return as_text(row.get(key))

    if not (name := field("name")):
        raise Unreadable("a device has no name")
    mounts = row["mountpoints"] if isinstance(row.get("mountpoints"), list) else [row.get("mountpoint")]
    name, _, kernel_name = name.partition(" (")
    return BlockDevice(
        name=device_name(name),
        parent=parent or device_name(field("pkname") or "") or None,
        kernel_name=device_name(field("kname") or kernel_name.rstrip(")")) or None,
        type=field("type"),
        size_bytes=as_bytes(row.get("size")),
        fs_type=field("fstype"),
        uuid=field("uuid"),
        label=field("label"),
        mounts=tuple(unescape(mount) for mount in map(as_text, mounts) if mount),
        address=field("hctl"),
        vendor=field("vendor"),
        model=field("model"),
        scheduler=field("sched"),
    )


def _nested(rows: list[Json], parent: str | None, depth: int) -> Iterator[BlockDevice]:
    if depth > _DEEPEST:
        raise Unreadable("its devices are nested too deeply")
    for row in rows:
        yield (device := _device(row, parent))
        if row.get("children"):
            yield from _nested(objects(row, "children"), device.name, depth + 1)


def _pairs(text: str) -> Parsed[BlockDevice]:
    records, problems = [], []
    for number, line in numbered_lines(text):
        pairs = re.findall(r'([\w:%-]+)="([^"]*)"', line) if _PAIRS.fullmatch(line.strip()) else []
        row = {key.lower(): unescape(value) for key, value in pairs}
        row.setdefault("mountpoint", row.get("mountpoints", ""))
        if row.get("name", "").strip():
            records.append(_device(row, None))
        else:
            problems.append(not_understood(number, line))
    return finish(records, problems)


def _tree(text: str) -> Parsed[BlockDevice]:
    """Cells are told apart by their shape, since empty cells and pasting both ruin the columns."""
    rows: list[tuple[Json, str | None]] = []
    problems: list[str] = []
    ancestors: list[tuple[int, str]] = []
    for number, line in numbered_lines(text):
        if re.match(r"\s*(NAME\s|#|(sudo )?lsblk\b(?!:))", line):
            continue
        branch = _BRANCH.match(line)
        indent, rest = (branch.end(), line[branch.end() :]) if branch else (0, line.lstrip(" │|"))
        if rows and not branch and rest.startswith("/") and not rest.startswith("/dev/"):
            rows[-1][0]["mountpoints"].append(rest)
            continue
        while ancestors and ancestors[-1][0] >= indent:
            ancestors.pop()
        row = _cells(rest)
        if row is None or (branch and not ancestors):
            problems.append(not_understood(number, line))
            ancestors.clear()
            continue
        rows.append((row, ancestors[-1][1] if ancestors else None))
        ancestors.append((indent, device_name(row["name"].partition(" (")[0])))
    return finish([_device(row, parent) for row, parent in rows], problems)


def _cells(line: str) -> Json | None:
    if not (found := re.fullmatch(r"([\w/+.-]+(?: \(dm-\d+\))?)(\s.*)?", line)):
        return None
    rest = found[2] or ""
    mount = re.search(r"\s(/(?!dev/)\S*(?: [^\s\d]\S*)*|\[SWAP\])", rest)
    words = (rest[: mount.start()] + rest[mount.end() :] if mount else rest).split()

    def first(pattern: str | re.Pattern[str]) -> str | None:
        return next((word for word in words if re.fullmatch(pattern, word)), None)

    row: Json = {
        "type": first(_TYPES),
        "size": first(r"[\d.,]+[BKMGTP]|\d{7,}"),
        "hctl": first(r"\d+:\d+:\d+:\d+"),
        "fstype": first(r"xfs|ext[234]|btrfs|vfat|swap|oracleasm|LVM2_member|linux_raid_member|crypto_LUKS"),
        "vendor": first(r"Msft|LIO-ORG"),
        "model": model[0] if (model := re.search(r"MSFT NVMe Accelerator|Microsoft NVMe Direct Disk", rest)) else None,
    }
    if not (any(row.values()) or mount or re.fullmatch(r"(/dev/)?(sd[a-z]+|nvme\d+n\d+p?|sr|fd)\d*", found[1])):
        return None
    return {**row, "name": found[1], "mountpoints": [mount[1]] if mount else []}
