"""Packs samples into bytes. A figure keeps the upper half of its 32 bits, which is within 0.4% of it."""

import json
import sys
import zlib
from array import array
from itertools import accumulate, chain, repeat
from operator import sub

from diskscape.core.model.load import Load
from diskscape.core.model.samples import Columns

_HALF_OF_THE_LAST_PLACE = b"\x00\x80\x00\x00"


def pack(load: Load, origin: int) -> bytes:
    """The bytes of exponents and those of fractions stand apart, since like bytes compress better together."""
    series = {key: sorted(columns) for key, columns in sorted(load.series.items())}
    header = {"steps": [*map(sub, load.starts, [origin, *load.starts])], "lengths": [*load.lengths], "series": series}
    turned = {key: _turned(columns) for key, columns in load.series.items()}
    values = array("f", b"".join([turned[key][name] for key, names in series.items() for name in names]))
    # One long addition rounds them all. No figure carries over into the next, since a NaN has room left.
    halves = int.from_bytes(_HALF_OF_THE_LAST_PLACE * len(values), "little")
    rounded = (int.from_bytes(_little_endian(values), "little") + halves).to_bytes(4 * len(values), "little")
    text = json.dumps(header, separators=(",", ":")).encode()
    return zlib.compress(b"".join([text, b"\n", rounded[3::4], rounded[2::4]]), level=1)


def unpack(data: bytes, origin: int) -> Load:
    text, _, planes = zlib.decompress(data).partition(b"\n")
    header, whole, half = json.loads(text), bytearray(2 * len(planes)), len(planes) // 2
    whole[3::4], whole[2::4] = planes[:half], planes[half:]
    values, count = _little_endian(array("f", whole)), len(header["steps"])
    columns = chain([values[start : start + count] for start in range(0, len(values), count or 1)], repeat(values))
    series = {key: _turned(dict(zip(names, columns, strict=False))) for key, names in header["series"].items()}
    return Load(
        array("q", (origin + time for time in accumulate(header["steps"]))), array("q", header["lengths"]), series
    )


def _turned(columns: Columns) -> Columns:
    """The share that is missing is stored, not that which was sampled, or rounding would hide a short gap in a day."""
    if "sampled" not in columns:
        return columns
    return {**columns, "sampled": array("f", [1 - share for share in columns["sampled"]])}


def _little_endian(values: "array[float]") -> "array[float]":
    if sys.byteorder == "big":
        values.byteswap()
    return values
