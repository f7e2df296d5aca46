"""A scratch file for file systems that have no unnamed files, such as NFS.

A kill leaves it behind, so its random name and its inode are recorded off the volume, as the next run's proof.
"""

import contextlib
import json
import os
import re
import stat
import uuid
from typing import Iterator, Optional

from diskscape_agent import atomic
from diskscape_agent.bench.volume import Volume, opened
from diskscape_agent.console import say, warn
from diskscape_agent.errors import AgentError, describe
from diskscape_agent.host import Host

NAME = re.compile(r"\.diskscape-bench-[0-9a-f]{32}")


@contextlib.contextmanager
def created(volume: Volume, state_dir: str) -> Iterator[int]:
    """The caller closes the descriptor, and does so first: NFS only renames a file that is still open."""
    name = f".diskscape-bench-{uuid.uuid4().hex}"
    record = os.path.join(_records(state_dir), name)
    os.makedirs(_records(state_dir), 0o700, exist_ok=True)
    inode = None
    _save(record, volume, inode)
    try:
        descriptor = os.open(name, os.O_RDWR | os.O_CREAT | os.O_EXCL | os.O_NOFOLLOW, 0o600, dir_fd=volume.descriptor)
        inode = os.fstat(descriptor).st_ino
        _save(record, volume, inode)
        yield descriptor
    finally:
        _remove_if_own(volume, name, inode)
        atomic.remove(record)


def remove_leftovers(host: Host, state_dir: str) -> None:
    """Call this with the benchmark's lock held."""
    folder = _records(state_dir)
    for name in filter(NAME.fullmatch, os.listdir(folder) if os.path.isdir(folder) else []):
        record = os.path.join(folder, name)
        try:
            with open(record, encoding="ascii") as file:
                saved = json.load(file)
            with opened(host, saved["mount"]) as volume:
                if _remove_if_own(volume, name, saved["inode"]):
                    say(f"Removed the scratch file that an earlier run left on {volume.mount.point}.")
        except (AgentError, OSError) as error:
            warn(f"an earlier run may have left {name}, which the next will look for again: {describe(error)}")
            continue
        except (ValueError, KeyError, TypeError):
            warn(f"an earlier run may have left {name}, but its record is damaged; remove the file by hand")
        atomic.remove(record)


def _records(state_dir: str) -> str:
    return os.path.join(state_dir, "scratch")


def _save(record: str, volume: Volume, inode: Optional[int]) -> None:
    atomic.write(record, json.dumps({"mount": volume.mount.point, "inode": inode}).encode("ascii"), 0o600)


def _remove_if_own(volume: Volume, name: str, inode: Optional[int]) -> bool:
    try:
        status = os.lstat(name, dir_fd=volume.descriptor)
    except FileNotFoundError:
        return False
    # Nothing is written to the file until its inode is on record.
    is_own = status.st_size == 0 if inode is None else status.st_ino == inode
    if not (is_own and stat.S_ISREG(status.st_mode)):
        warn(f"{name} on {volume.mount.point} is not the file that the agent made, so it stays")
        return False
    os.unlink(name, dir_fd=volume.descriptor)
    return True
