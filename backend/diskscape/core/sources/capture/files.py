"""Reads a capture from an archive, a support bundle, a transcript or uploaded files."""

import io
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import IO

from diskscape.core.sources.bundles.dates import date_of
from diskscape.core.sources.bundles.members import members_in
from diskscape.core.sources.bundles.reading import read_bundle, with_additions
from diskscape.core.sources.capture import Capture, UnusableCapture
from diskscape.core.sources.capture.archives import (
    LARGEST_ARCHIVE,
    Members,
    is_archive,
    members_of,
    refusing_damage,
    too_large,
    within_limits,
)
from diskscape.core.sources.capture.assembly import assemble
from diskscape.core.sources.capture.text import decode

Check = Callable[[Sequence[str]], None]
"""Sees the texts before any is parsed, and may raise to refuse them."""


def capture_in(name: str, file: IO[bytes], check: Check | None = None) -> Capture:
    """`file` is a support bundle, another archive or a transcript. It may be a stream."""
    if bundle := read_bundle(name, data := file.read(LARGEST_ARCHIVE + 1), file):
        return bundle
    if len(data) > LARGEST_ARCHIVE:
        raise too_large(name)
    capture = _assembled([(name, data)], "", check)
    if not capture.files and not capture.errors:
        raise UnusableCapture(f"{name} is not a capture: it holds no output of commands such as lsscsi, lvs or mount")
    return capture


def capture_of(
    uploads: Iterable[tuple[str, bytes]], pasted: str = "", earlier: Capture | None = None, check: Check | None = None
) -> Capture:
    """`uploads` are files by name, of which any may be an archive. They add to a bundle that was read `earlier`."""
    others = []
    for name, data in uploads:
        if not (bundle := read_bundle(name, data, io.BytesIO(data))):
            others.append((name, data))
        elif earlier:
            raise UnusableCapture(f"{name} is a second archive; give one host's at a time")
        else:
            earlier = bundle
    capture = _assembled(others, pasted, check)
    return with_additions(earlier, capture) if earlier else capture


def _assembled(uploads: Sequence[tuple[str, bytes]], pasted: str, check: Check | None) -> Capture:
    files: dict[str, str] = {}
    for name, data in within_limits("the capture", _opened(uploads)):
        if files.setdefault(name, text := decode(data, name)) != text:
            raise UnusableCapture(f"two different files are named {name}")
    if check:
        check([*files.values(), pasted])
    archives = (upload for upload in uploads if is_archive(upload[1]))
    return replace(assemble(files, pasted), packed_at=date_of(time for each in archives for time in _times_in(*each)))


def _times_in(name: str, archive: bytes) -> list[float]:
    with refusing_damage(name):
        return [member.modified for member in members_in(name, archive, io.BytesIO(archive)) if member.read]


def _opened(uploads: Iterable[tuple[str, bytes]]) -> Members:
    uploads = list(uploads)
    for name, data in uploads:
        if not is_archive(data):
            yield name, data
        elif len(uploads) == 1:
            yield from members_of(name, data)
        else:
            raise UnusableCapture(f"{name} is an archive among other files; give one archive, or loose files")
