"""`lvs` as JSON or as a table with headings."""

import re
from dataclasses import dataclass
from functools import cache

from diskscape.core.parsers.common import (
    Json,
    Parsed,
    Unreadable,
    as_bytes,
    as_int,
    as_text,
    finish,
    load_object,
    looks_like_json,
    not_understood,
    numbered_lines,
    objects,
)

_NAME, _SIZE, _PERCENT = r"\[?[\w+.-]+\]?", r"[<>]?[\d.,]+[A-Za-z]?", r"\d+[.,]\d+"
_DEVICES = r"[^\s,()]+\(\d+\)(,[^\s,()]+\(\d+\))*"
# Heading -> (JSON key, a cell's shape, whether the cell may be empty).
_COLUMNS = {
    "LV": ("lv_name", _NAME, False),
    "VG": ("vg_name", _NAME, False),
    "Attr": ("lv_attr", r"[A-Za-z-]{6,10}", False),
    "#Str": ("stripes", r"\d+", False),
    "#Seg": ("seg_count", r"\d+", False),
    "Type": ("segtype", r"[a-z][\w+-]*", False),
    "LSize": ("lv_size", _SIZE, False),
    "SSize": ("seg_size", _SIZE, False),
    "Start": ("seg_start", _SIZE, False),
    "Stripe": ("stripe_size", _SIZE, False),
    "Chunk": ("chunk_size", _SIZE, False),
    "Path": ("lv_path", r"/dev/(?!mapper/)[^\s()]+", True),
    "DMPath": ("lv_dm_path", r"/dev/mapper/[^\s()]+", True),
    "Devices": ("devices", _DEVICES, True),
    "Pool": ("pool_lv", r"\[?[A-Za-z_][\w+.-]*\]?", True),
}
_NOISE = r"#|(sudo )?lvs\b(?!:)|WARNING|File descriptor|No volume groups"
_MOST_COLUMNS = 100


@dataclass(frozen=True)
class LvRow:
    """One segment of a logical volume, or the whole volume if segments were not asked for."""

    vg: str
    lv: str
    type: str | None
    stripes: int | None
    stripe_size: int | None
    start: int | None
    size_bytes: int | None
    lv_size_bytes: int | None
    devices: tuple[str, ...]
    """Device paths, or names of other volumes of the group."""
    pool: str | None


def parse_lvs(text: str) -> Parsed[LvRow]:
    if not looks_like_json(text):
        return _table(text)
    reports = objects(load_object(text), "report")
    rows = [row for report in reports for row in objects(report, "seg" if "seg" in report else "lv")]
    return finish([_row(row) for row in rows], [], may_be_empty=True)


def _row(row: Json) -> LvRow:
    vg, lv = as_text(row.get("vg_name")), as_text(row.get("lv_name"))
    if not vg or not lv:
        raise Unreadable("a row lacks vg_name or lv_name")
    devices = row.get("devices")
    devices = devices if isinstance(devices, list) else (as_text(devices) or "").split(",")
    return LvRow(
        vg=vg,
        lv=lv.strip("[]"),
        type=as_text(row.get("segtype")),
        stripes=as_int(row.get("stripes")),
        stripe_size=as_bytes(row.get("stripe_size", row.get("stripesize"))),
        start=as_bytes(row.get("seg_start")),
        size_bytes=as_bytes(row.get("seg_size")),
        lv_size_bytes=as_bytes(row.get("lv_size")),
        devices=tuple(name.partition("(")[0].strip("[]") for name in map(as_text, devices) if name),
        pool=(as_text(row.get("pool_lv")) or "").strip("[]") or None,
    )


def _table(text: str) -> Parsed[LvRow]:
    records, problems = [], []
    headings: list[str] = []
    for number, line in numbered_lines(text):
        words = re.sub(r"\bLV (UUID|Tags)\b", r"\1", line).split()
        if "LV" in words and "VG" in words and len(words) <= _MOST_COLUMNS:
            headings = words
        elif re.match(_NOISE, line.strip()):
            continue
        elif headings and (cells := _cells(headings, words)) is not None and not _lacks_devices(headings, cells):
            records.append(_row(cells))
        else:
            problems.append(not_understood(number, line))
    return finish(records, problems, may_be_empty=bool(headings) or "No volume groups" in text)


def _lacks_devices(headings: list[str], cells: Json) -> bool:
    """A plain segment always has devices, so a row without them was cut or wrapped."""
    return "Devices" in headings and "devices" not in cells and cells.get("segtype") in ("linear", "striped")


def _cells(headings: list[str], words: list[str]) -> Json | None:
    """Deals words to headings by their shape, so that empty cells and lost alignment do no harm."""

    @cache
    def deal(column: int, word: int) -> Json | None:
        if column == len(headings):
            return {} if word == len(words) else None
        heading = headings[column]
        key, shape, optional = _COLUMNS.get(heading, (heading, _PERCENT if "%" in heading else r"[^\s()]+", True))
        fits = word < len(words) and re.fullmatch(shape, words[word])
        if fits and (rest := deal(column + 1, word + 1)) is not None:
            return {key: words[word], **rest}
        return deal(column + 1, word) if optional else None

    return deal(0, 0)
