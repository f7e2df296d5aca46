"""Reads a capture from a folder or an archive. Archives are never unpacked to disk."""

import json
import zlib
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path, PurePosixPath

from diskscape.core.capture import MAX_BYTES, MAX_FILES, Capture, UnusableCapture
from diskscape.core.capture.text import decode

ERRORS_FILE = "errors.json"
Members = Iterator[tuple[str, bytes]]


def read_capture(path: Path) -> Capture:
    files: dict[str, str] = {}
    size = 0
    try:
        for count, (name, data) in enumerate(_folder(path) if path.is_dir() else _archive(path), 1):
            size += len(data)
            if size > MAX_BYTES or count > MAX_FILES:
                raise UnusableCapture(
                    f"{path} is too large: the limits are {MAX_BYTES >> 20} MiB and {MAX_FILES} files"
                )
            files[name] = decode(data)
    except OSError as error:
        raise UnusableCapture(f"{error.filename or path} cannot be read: {error.strerror or error}") from None
    files = _without_wrapping_folder(files)
    errors = _errors(files.pop(ERRORS_FILE, "{}"))
    return Capture(files, errors)


def _folder(folder: Path) -> Members:
    for path in sorted([*folder.iterdir(), *folder.glob("fio/*")]):
        if path.is_file():
            with path.open("rb") as file:
                yield path.relative_to(folder).as_posix(), file.read(MAX_BYTES + 1)


def _archive(path: Path) -> Members:
    # Imported here because `check` on a folder should not pay for them.
    import tarfile
    import zipfile

    path.stat()
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as zipped:
                for entry in zipped.infolist():
                    if not entry.is_dir():
                        with zipped.open(entry) as file:
                            yield entry.filename, file.read(MAX_BYTES + 1)
        else:
            with tarfile.open(path, "r:*") as tar:
                for member in tar:
                    content = tar.extractfile(member) if member.isfile() else None
                    yield member.name + ("" if content else "/"), content.read(MAX_BYTES + 1) if content else b""
    except (tarfile.TarError, zipfile.BadZipFile, EOFError, zlib.error, RuntimeError):
        raise UnusableCapture(f"{path} is not a folder, nor a whole and unencrypted .zip or .tar.gz") from None


def _without_wrapping_folder(files: dict[str, str]) -> dict[str, str]:
    paths = {PurePosixPath(name): text for name, text in files.items() if not name.endswith("/")}
    paths = {path: text for path, text in paths.items() if "__MACOSX" not in path.parts}
    levels = zip(*(path.parent.parts for path in paths), strict=False)
    depth = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    return {"/".join(path.parts[depth:]): text for path, text in paths.items()}


def _errors(text: str) -> dict[str, str]:
    try:
        return {str(name): str(why) for name, why in json.loads(text.lstrip("\ufeff")).items()}
    except (ValueError, AttributeError, RecursionError):
        raise UnusableCapture(f"{ERRORS_FILE} is not a JSON object of file names and reasons") from None
