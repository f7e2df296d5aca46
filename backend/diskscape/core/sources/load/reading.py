"""Recognises the form of a recording, and streams its lines to that form's reader."""

import io
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import IO, NamedTuple

import webencodings

from diskscape.core.model.load import Recording
from diskscape.core.sources.capture import UnusableCapture
from diskscape.core.sources.capture.text import decode, plain
from diskscape.core.sources.load import diskstats, iostat, sampler, sar
from diskscape.core.sources.load.options import Options
from diskscape.core.sources.parsing import Unreadable

MAX_BYTES = 256 << 20
HEAD = 64 << 10
"""How much of a file's start tells its form."""
_CHUNK = 1 << 20
_BINARY_SAR = b"\x96\xd5"
_UNTOLD = Options()


class Form(NamedTuple):
    fits: Callable[[str], bool]
    read: Callable[[Iterable[str], Options], Recording]


FORMS = (
    Form(sampler.is_sampler, sampler.read_sampler),
    Form(diskstats.is_diskstats, diskstats.read_diskstats),
    Form(sar.is_sadf, sar.read_sadf),
    Form(iostat.is_iostat_json, iostat.read_iostat_json),
    Form(iostat.is_iostat, iostat.read_iostat),
    Form(sar.is_sar, sar.read_sar),
)


def is_load(head: str) -> bool:
    return _form_of(head) is not None


def read_recording(source: IO[bytes] | str, options: Options = _UNTOLD) -> Recording:
    """Raises Unreadable, whose message names the cause."""
    if isinstance(source, str):
        source = io.BytesIO(source.encode(errors="replace"))
    elif source.seekable():
        place = source.tell()
        _refuse_above_limit(source.seek(0, io.SEEK_END) - place)
        source.seek(place)
    start = source.read(HEAD)
    if start.startswith(_BINARY_SAR):
        raise Unreadable("it is a binary file of sar; on the host, turn it into text with: sadf -d FILE -- -d -p")
    try:
        form = _form_of(decode(start, "it"))
    except UnusableCapture as error:
        raise Unreadable(str(error)) from None
    if form is None:
        raise Unreadable(
            "it is not the text of iostat, sar -d or sadf -d, nor dated copies of /proc/diskstats or the sampler's file"
            "; if it is from sysstat, keep its header lines and run it with LC_ALL=C"
        )
    return form.read(_lines(_chunks(start, source)), options)


def _form_of(head: str) -> Form | None:
    head = plain(head[:HEAD])
    return next((form for form in FORMS if form.fits(head)), None)


def _refuse_above_limit(size: int) -> None:
    if size > MAX_BYTES:
        raise Unreadable(f"it is larger than the limit of {MAX_BYTES >> 20} MiB; give a shorter period")


def _chunks(start: bytes, file: IO[bytes]) -> Iterator[bytes]:
    size = 0
    for chunk in chain([start], iter(partial(file.read, _CHUNK), b"")):
        _refuse_above_limit(size := size + len(chunk))
        yield chunk


def _lines(chunks: Iterable[bytes]) -> Iterator[str]:
    rest = ""
    for text in webencodings.iter_decode(chunks, "utf-8", errors="replace")[0]:
        text = rest + text
        # A carriage return at the very end may be half of a line break.
        cut = max(text.rfind("\n"), text.rfind("\r", 0, -1)) + 1
        if len(rest := text[cut:]) > _CHUNK:
            raise Unreadable(f"it has a line of more than {_CHUNK >> 20} MiB")
        yield from plain(text[:cut]).split("\n")[:-1]
    if rest:
        yield plain(rest).rstrip("\n")
