"""Reports that wait for the server, one gzip file each."""

import contextlib
import errno
import fcntl
import gzip
import json
import os
import re
import time
import zlib
from typing import Iterator, List, NamedTuple, Optional

from diskscape_agent import atomic
from diskscape_agent.console import say
from diskscape_agent.errors import AgentError
from diskscape_agent.report import Report


class Limits(NamedTuple):
    reports: int
    size: int
    seconds: int


_WEEK = 7 * 24 * 3600
# The server remembers a report's id for 14 days, so a repeat within a week is never counted twice.
WAITING = Limits(reports=7 * 24 * 4, size=64 << 20, seconds=_WEEK)
REJECTED = Limits(reports=5, size=16 << 20, seconds=_WEEK)

_NAME = re.compile(r"\d{12}-[0-9a-f-]{36}\.json\.gz")


class Spool:
    def __init__(self, folder: str, limits: Limits = WAITING) -> None:
        self.folder = folder
        self.limits = limits

    def paths(self) -> List[str]:
        """Oldest first. Files are numbered rather than dated, because clocks get set back."""
        return [os.path.join(self.folder, name) for name in self._names() if _NAME.fullmatch(name)]

    def add(self, report: Report) -> str:
        path = self._next_path(f"{report['report_id']}.json.gz")
        atomic.write(path, gzip.compress(json.dumps(report).encode("ascii"), 1), 0o600)
        return path

    def take_over(self, path: str) -> str:
        moved = self._next_path(os.path.basename(path).partition("-")[2])
        os.replace(path, moved)
        return moved

    def trim(self) -> int:
        """Drop the oldest reports beyond the limits, and say how many."""
        self._remove_unfinished()
        kept = size = dropped = 0
        for path in reversed(self.paths()):
            status = os.stat(path)
            size += status.st_size
            expired = abs(time.time() - status.st_mtime) > self.limits.seconds
            if expired or kept >= self.limits.reports or size > self.limits.size:
                atomic.remove(path)
                dropped += 1
            else:
                kept += 1
        return dropped

    def clear(self) -> None:
        self._remove_unfinished()
        for path in self.paths():
            atomic.remove(path)

    def _remove_unfinished(self) -> None:
        for name in self._names():
            if name.startswith(atomic.TEMPORARY_PREFIX):  # Left by a run that was killed while writing.
                atomic.remove(os.path.join(self.folder, name))

    def _names(self) -> List[str]:
        return sorted(os.listdir(self.folder)) if os.path.isdir(self.folder) else []

    def _next_path(self, ending: str) -> str:
        os.makedirs(self.folder, 0o700, exist_ok=True)
        paths = self.paths()
        number = int(os.path.basename(paths[-1])[:12]) + 1 if paths else 1
        return os.path.join(self.folder, f"{number:012d}-{ending}")


def load(path: str) -> Optional[Report]:
    """None if the file is damaged."""
    try:
        with gzip.open(path) as file:
            report = json.loads(file.read().decode("ascii"))
    except (OSError, EOFError, ValueError, zlib.error):
        return None
    return report if isinstance(report, dict) else None


@contextlib.contextmanager
def locked(state_dir: str, name: str = "lock", user: str = "another run", wait: bool = False) -> Iterator[None]:
    os.makedirs(state_dir, 0o700, exist_ok=True)
    with open(os.open(os.path.join(state_dir, name), os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
        try:
            # Not flock: a child stuck on a dead mount would inherit that, and lock out every later run.
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            if error.errno not in (errno.EACCES, errno.EAGAIN):
                raise
            if not wait:
                raise AgentError(f"{user} is using {state_dir}; try again when it has finished") from None
            say(f"Waiting for {user} to finish with {state_dir}.")
            fcntl.lockf(file, fcntl.LOCK_EX)
        yield
