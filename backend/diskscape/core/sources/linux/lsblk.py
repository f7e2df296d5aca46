"""`lsblk` as JSON, as KEY="value" pairs or as a table."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from diskscape.core.sources.linux.lsblk_table import DEEPEST, read_table
from diskscape.core.sources.parsing import (
    Json,
    Parsed,
    Unreadable,
    as_bytes,
    as_text,
    device_name,
    echo_of,
    finish,
    load_object,
    looks_like_json,
    not_understood,
    numbered_lines,
    objects,
    unescape,
)

_PAIRS = re.compile(r'(?:[A-Z][\w:%-]*="[^"]*" *)+')
_WHOLE_DISK = re.compile(r"sd[a-z]+|nvme\d+n\d+")
_COLUMNS = {"name", "path", "kname", "type", "fstype", "uuid", "label", "hctl", "vendor", "model", "sched", "maj:min"}


class BlockDevice(NamedTuple):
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
    number: str | None = None
    """As major:minor."""


def parse_lsblk(text: str) -> Parsed[BlockDevice]:
    if looks_like_json(text):
        return finish(_upright(list(_nested(objects(load_object(text), "blockdevices"), None, 0))), [])
    if 'NAME="' in text:
        return _pairs(text)
    rows, problems = read_table(text)
    return finish(_upright([_device(row, parent) for row, parent in rows]), problems)


def _upright(devices: list[BlockDevice]) -> list[BlockDevice]:
    """`lsblk -s` prints the tree upside down, which shows in disks that hang beneath something."""
    if not any(device.parent and _WHOLE_DISK.fullmatch(device.name) for device in devices):
        return devices
    beneath: dict[str | None, dict[str | None, None]] = defaultdict(dict)
    for device in devices:
        beneath[device.parent][device.name] = None
    distinct = {device.name: device for device in devices}.values()
    return [device._replace(parent=parent) for device in distinct for parent in beneath.get(device.name, [None])]


def _device(row: Json, parent: str | None) -> BlockDevice:
    text = {key: as_text(value) for key, value in row.items() if value is not None and key in _COLUMNS}.get
    if not (name := text("name") or text("path") or text("kname")):
        raise Unreadable("a device has no name")
    mounts = row["mountpoints"] if isinstance(row.get("mountpoints"), list) else [row.get("mountpoint")]
    name, _, kernel_name = name.partition(" (")
    return BlockDevice(
        name=device_name(name),
        parent=parent,
        kernel_name=device_name(text("kname") or kernel_name.rstrip(")")) or None,
        type=text("type"),
        size_bytes=as_bytes(row.get("size")),
        fs_type=text("fstype"),
        uuid=text("uuid"),
        label=text("label"),
        mounts=tuple([unescape(mount) for mount in map(as_text, mounts) if mount]),
        address=text("hctl"),
        vendor=text("vendor"),
        model=text("model"),
        scheduler=text("sched"),
        number=text("maj:min"),
    )


def _nested(rows: list[Json], parent: str | None, depth: int) -> Iterator[BlockDevice]:
    if depth > DEEPEST:
        raise Unreadable("its devices are nested too deeply")
    for row in rows:
        yield (device := _device(row, parent))
        if row.get("children"):
            yield from _nested(objects(row, "children"), device.name, depth + 1)


def _pairs(text: str) -> Parsed[BlockDevice]:
    records, problems = [], []
    columns: set[str] = set()
    for number, line in numbered_lines(text):
        pairs = re.findall(r'([\w:%-]+)="([^"]*)"', line) if _PAIRS.fullmatch(line.strip()) else []
        row: Json = {key.lower(): value if key.startswith("MOUNTPOINT") else unescape(value) for key, value in pairs}
        row["mountpoints"] = str(row.get("mountpoints") or row.get("mountpoint", "")).split(r"\x0a")
        columns = columns or set(row)
        if as_text(row.get("name") or row.get("kname")) and row.keys() >= columns:
            # Only pairs are trusted with PKNAME: a list (-l) shows a device once, with just one of its parents.
            records.append(_device(row, device_name(row.get("pkname", "")) or None))
        elif not re.match(echo_of("lsblk"), line.strip()):
            problems.append(not_understood(number, line))
    return finish(records, problems)
