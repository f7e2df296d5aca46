"""Writing a file so that a crash leaves the old content or the new, never a part."""

import contextlib
import os
import uuid

TEMPORARY_PREFIX = ".diskscape-"


def write(path: str, content: bytes, mode: int, durable: bool = True) -> None:
    folder = os.path.dirname(path) or "."
    temporary = os.path.join(folder, TEMPORARY_PREFIX + uuid.uuid4().hex)
    try:
        with open(os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            file.write(content)
            file.flush()
            if durable:
                os.fsync(file.fileno())
        os.replace(temporary, path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from None  # The temporary name would only confuse.
    finally:
        with contextlib.suppress(OSError):
            os.unlink(temporary)
    if durable:
        _sync_folder(folder)


def remove(path: str) -> None:
    with contextlib.suppress(FileNotFoundError):
        os.unlink(path)


def _sync_folder(folder: str) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with contextlib.suppress(OSError):  # Not every file system can sync a folder.
            os.fsync(descriptor)
    finally:
        os.close(descriptor)
