"""Taking the sampler's files into a report. This runs as root, and trusts nothing that the service could write."""

import contextlib
import os
import stat
from typing import Dict, Optional

from diskscape_agent import atomic
from diskscape_agent.collect import Capture
from diskscape_agent.console import warn
from diskscape_agent.errors import describe
from diskscape_agent.host import Host
from diskscape_agent.sampler import files

FILE = "io/samples.txt"
# Hours of samples, which still pass a proxy's usual limit of 1 MB once packed. The next reports carry the rest.
MOST_BYTES = 1536 << 10
_NOT_TEXT = bytes(set(range(256)) - set(range(32, 127)) - {10})


class Handover:
    def __init__(self, host: Host) -> None:
        self.folder = host.path(files.FOLDER)
        self.taken: Dict[str, int] = {}

    def add_to(self, capture: Capture) -> None:
        if not os.path.isdir(self.folder):
            return
        try:
            files.close_current(self.folder)
        except OSError as error:  # On a full disk. Taking the closed files makes room.
            warn(f"the newest samples wait for the next report: {describe(error)}")
        try:
            text = self._take()
        except OSError as error:
            self.taken.clear()
            warn(f"{FILE}: {describe(error)}")
            capture.add_error(FILE, describe(error))
            return
        if text:
            capture.add_file(FILE, text)

    def drop(self) -> None:
        """Call this once the report is safe. A file to which the sampler was just writing goes again."""
        for path, size in self.taken.items():
            with contextlib.suppress(OSError):
                if os.lstat(path).st_size == size:
                    os.unlink(path)
        self.taken.clear()

    def _take(self) -> str:
        room, texts = MOST_BYTES, []
        for path in files.pieces(self.folder):
            content = _read(path)
            if content is None:
                warn(f"{path} is not a file of samples, and is removed")
                with contextlib.suppress(OSError):
                    os.unlink(path)
                continue
            room -= len(content)
            if room < 0:
                break
            self.taken[path] = len(content)
            texts.append(content.translate(None, _NOT_TEXT).decode("ascii"))
        return "\n".join(filter(None, texts))


def clear(host: Host) -> None:
    """Drop the samples, and leave the folder to a sampler that may be running."""
    folder = host.path(files.FOLDER)
    with contextlib.suppress(OSError):
        for path in (os.path.join(folder, files.CURRENT), *files.pieces(folder)):
            atomic.remove(path)


def discard(host: Host) -> None:
    """systemd keeps the folder under /var/lib/private, with a link to it that only root can change."""
    link = host.path(files.FOLDER)
    clear(host)
    with contextlib.suppress(OSError):
        os.rmdir(os.path.realpath(link))
    if os.path.islink(link):
        os.unlink(link)


def _read(path: str) -> Optional[bytes]:
    """None for a link, a pipe, or anything else that the sampler does not write."""
    if not stat.S_ISREG(os.lstat(path).st_mode):
        return None
    with open(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
        status = os.fstat(file.fileno())
        if not stat.S_ISREG(status.st_mode) or status.st_nlink != 1 or status.st_size > MOST_BYTES:
            return None
        content = file.read(status.st_size)
    # A crash can leave zeros in place of the first lines, and a full disk an empty file.
    return content if not content or files.MARK.encode("ascii") in content else None
