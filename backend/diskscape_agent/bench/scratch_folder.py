"""The private folder that the scratch file is made in.

A kill leaves it behind, so its random name and its inode are recorded off the volume, as the next run's proof.
"""

import contextlib
import errno
import json
import os
import re
import time
import uuid
from typing import Iterator, Optional

from diskscape_agent import atomic
from diskscape_agent.bench import SCRATCH_FOLDER
from diskscape_agent.bench.volume import Volume, opened
from diskscape_agent.console import say, warn
from diskscape_agent.errors import AgentError, describe
from diskscape_agent.host import Host

ENTRY = "diskscape-scratch"

_OPEN_FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW
# NFS renames a file that is removed while open, and removes it a moment after it is closed.
_RENAMED_BY_NFS = re.compile(r"\.nfs[0-9a-f]+")
_PAUSES_FOR_NFS = (0.1, 0.5, 2.0)


class NotOurs(AgentError):
    pass


@contextlib.contextmanager
def created(volume: Volume, state_dir: str) -> Iterator[int]:
    name = f".diskscape-bench-{uuid.uuid4().hex}"
    record = os.path.join(_records(state_dir), name)
    os.makedirs(_records(state_dir), 0o700, exist_ok=True)
    inode = None
    _save(record, volume, inode)
    try:
        os.mkdir(name, 0o700, dir_fd=volume.descriptor)
        with _opened(volume, name) as folder:
            if os.listdir(folder):
                raise AgentError(f"another folder took the place of {name}")
            inode = os.fstat(folder).st_ino
            _save(record, volume, inode)
            yield folder
    finally:
        with _settling(record):
            _remove(volume, name, inode)


def remove_leftovers(host: Host, state_dir: str) -> None:
    """Call this with the benchmark's lock held."""
    records = _records(state_dir)
    for name in filter(SCRATCH_FOLDER.fullmatch, os.listdir(records) if os.path.isdir(records) else []):
        record = os.path.join(records, name)
        with _settling(record):
            try:
                with open(record, encoding="ascii") as file:
                    saved = json.load(file)
                point, inode = str(saved["mount"]), saved["inode"]
            except (ValueError, KeyError, TypeError):
                raise NotOurs("its record is damaged") from None
            with opened(host, point) as volume:
                if _remove(volume, name, inode):
                    say(f"Removed what an earlier run left on {point}.")


@contextlib.contextmanager
def _settling(record: str) -> Iterator[None]:
    """Drop the record, unless another attempt at removing its folder could succeed."""
    name = os.path.basename(record)
    try:
        yield
    except NotOurs as error:
        warn(f"{name} is left alone, as {error}")
    except (AgentError, OSError) as error:
        warn(f"{name} could not be removed, so the next run will try again: {describe(error)}")
        return
    atomic.remove(record)


def _records(state_dir: str) -> str:
    return os.path.join(state_dir, "scratch")


def _save(record: str, volume: Volume, inode: Optional[int]) -> None:
    atomic.write(record, json.dumps({"mount": volume.mount.point, "inode": inode}).encode("ascii"), 0o600)


@contextlib.contextmanager
def _opened(volume: Volume, name: str) -> Iterator[int]:
    folder = os.open(name, _OPEN_FOLDER, dir_fd=volume.descriptor)
    try:
        yield folder
    finally:
        os.close(folder)


def _remove(volume: Volume, name: str, inode: Optional[int]) -> bool:
    for pause in _PAUSES_FOR_NFS:
        try:
            return _remove_once(volume, name, inode)
        except OSError as error:
            if error.errno not in (errno.EBUSY, errno.ENOTEMPTY):
                raise
            time.sleep(pause)
    return _remove_once(volume, name, inode)


def _remove_once(volume: Volume, name: str, inode: Optional[int]) -> bool:
    try:
        with _opened(volume, name) as folder:
            entries = os.listdir(folder)
            # Nothing is put in the folder until its inode is on record.
            if bool(entries) if inode is None else os.fstat(folder).st_ino != inode:
                raise NotOurs(f"it is not the folder that the agent made on {volume.mount.point}")
            if not all(entry == ENTRY or _RENAMED_BY_NFS.fullmatch(entry) for entry in entries):
                raise NotOurs(f"someone has put files in it, on {volume.mount.point}")
            for entry in entries:
                with contextlib.suppress(FileNotFoundError):
                    os.unlink(entry, dir_fd=folder)
        os.rmdir(name, dir_fd=volume.descriptor)
    except FileNotFoundError:
        return False
    except NotADirectoryError:
        raise NotOurs(f"it is no longer a folder on {volume.mount.point}") from None
    return True
