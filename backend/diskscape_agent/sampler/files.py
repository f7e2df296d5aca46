"""Where samples wait. The sampler appends to one file. It, or the agent, closes that by giving it a number."""

import contextlib
import itertools
import os
import re
from typing import List, NamedTuple, Optional

from diskscape_agent.errors import AgentError

MARK = "diskscape-samples "
FOLDER = "/var/lib/diskscape-sampler"
CURRENT = "current.txt"
PIECE_BYTES = 256 << 10
MOST_BYTES = 64 << 20

_PIECE = re.compile(r"[0-9]{12}-[0-9a-f]{8}\.txt")
_MOST_NAMES = 20000


class Sample(NamedTuple):
    header: str
    line: str


class SampleFile:
    def __init__(self, path: str) -> None:
        self.path = path
        self.header: Optional[str] = None

    def append(self, sample: Sample) -> int:
        """Gives the file's new size. It is opened each time, as the agent may have taken it."""
        header, self.header = self.header, None  # After a failed write, the next begins afresh.
        with open(self.path, "ab") as file:
            size = os.fstat(file.fileno()).st_size
            text = sample.line
            if not size or sample.header != header:
                text = ("\n" if size else "") + sample.header + text  # The line before may be torn.
            file.write(text.encode("ascii"))
        self.header = sample.header
        return size + len(text)


def check_appendable(path: str) -> None:
    if os.path.isfile(path):
        with open(path, "rb") as file:
            if file.read(len(MARK)) not in (b"", MARK.encode("ascii")):
                raise AgentError(f"{path} exists and holds no samples; name another file")
    else:
        open(path, "ab").close()  # To fail now, and not after the first pause.


def pieces(folder: str) -> List[str]:
    """Oldest first. They are numbered rather than dated, because clocks get set back."""
    with os.scandir(folder) as entries:
        names = sorted(entry.name for entry in itertools.islice(entries, _MOST_NAMES))
    return [os.path.join(folder, name) for name in names if _PIECE.fullmatch(name)]


def close_current(folder: str) -> None:
    closed = pieces(folder)
    number = (int(os.path.basename(closed[-1])[:12]) + 1) % 10**12 if closed else 1
    name = f"{number:012d}-{os.urandom(4).hex()}.txt"  # The sampler and the agent may pick one number at once.
    with contextlib.suppress(FileNotFoundError):
        os.rename(os.path.join(folder, CURRENT), os.path.join(folder, name))


def trim(folder: str) -> None:
    size = 0
    for path in reversed(pieces(folder)):
        with contextlib.suppress(FileNotFoundError):
            size += os.lstat(path).st_size
            if size > MOST_BYTES - 2 * PIECE_BYTES:  # Room for the current file, which ends a little above its size.
                os.unlink(path)
