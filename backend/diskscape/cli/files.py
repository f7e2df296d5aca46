"""Reads the files, folders and standard input that a command is given."""

import sys
from contextlib import AbstractContextManager, nullcontext
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import IO

from diskscape.core.model.prices import Prices
from diskscape.core.sources.bundles import load, sos, supportconfig
from diskscape.core.sources.bundles.members import Member
from diskscape.core.sources.bundles.reading import bundle_of
from diskscape.core.sources.capture import Capture, UnusableCapture
from diskscape.core.sources.capture.archives import LARGEST_ARCHIVE, Members, too_large, within_limits
from diskscape.core.sources.capture.assembly import assemble
from diskscape.core.sources.capture.files import capture_in
from diskscape.core.sources.capture.text import decode
from diskscape.core.sources.prices import read_prices

STANDARD_INPUT = Path("-")


def read_capture(path: Path) -> Capture:
    name = "standard input" if path == STANDARD_INPUT else path.name
    try:
        if path != STANDARD_INPUT and path.is_dir():
            files = ((name, decode(data, name)) for name, data in within_limits(str(path), _folder(path)))
            return _bundle_in(path) or assemble(dict(files))
        with opened(path) as file:
            return capture_in(name, file)
    except OSError as error:
        raise _unreadable(path, error) from None


def read_text(path: Path) -> str:
    return decode(_read_bytes(path), "standard input" if path == STANDARD_INPUT else str(path))


def read_price_file(path: Path) -> Prices:
    data = _read_bytes(path)
    return read_prices(data, datetime.fromtimestamp(path.stat().st_mtime, UTC).date(), datetime.now(UTC).date())


def _bundle_in(folder: Path) -> Capture | None:
    """The bundle may be the one folder in `folder`, as tar leaves it."""
    inside = list(folder.iterdir())
    if len(inside) == 1 and inside[0].is_dir() and inside[0].name != "sos_commands":
        folder = inside[0]
    if not any((folder / name).exists() for name in ("sos_commands", *supportconfig.MAIN_MEMBERS)):
        return None
    top = folder.resolve()
    paths = (
        path for place in ("", "public_cloud", *sos.FOLDERS, *load.FOLDERS) for path in sorted(top.glob(f"./{place}/*"))
    )
    # A link such as etc/os-release may lead to this machine's own file.
    files = (path for path in paths if path.is_file() and path.resolve().is_relative_to(top))
    members = (
        Member(path.relative_to(top).as_posix(), 0, partial(_start_of, path), path.stat().st_mtime) for path in files
    )
    return bundle_of(str(folder), members)


def _start_of(path: Path, size: int) -> bytes:
    with path.open("rb") as file:
        return file.read(size)


def opened(path: Path) -> AbstractContextManager[IO[bytes]]:
    return nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else path.open("rb")


def _read_bytes(path: Path) -> bytes:
    try:
        with opened(path) as file:
            data = file.read(LARGEST_ARCHIVE + 1)
    except OSError as error:
        raise _unreadable(path, error) from None
    if len(data) > LARGEST_ARCHIVE:
        raise too_large(str(path))
    return data


def _folder(folder: Path) -> Members:
    paths = sorted(path for path in [*folder.iterdir(), *folder.glob("fio/*"), *folder.glob("io/*")] if path.is_file())
    return ((path.relative_to(folder).as_posix(), _read_bytes(path)) for path in paths)


def _unreadable(path: Path, error: OSError) -> UnusableCapture:
    return UnusableCapture(f"{path} cannot be read: {error.strerror or error}")
