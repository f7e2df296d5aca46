"""The scratch file: the only thing on the volume that is ever read or written.

It has no name, so nothing can take its place, and the kernel frees it however the agent ends.
"""

import contextlib
import errno
import fcntl
import mmap
import os
from typing import Callable, Iterator

from diskscape_agent.bench import named_scratch
from diskscape_agent.bench.sizes import MIB
from diskscape_agent.bench.volume import Volume
from diskscape_agent.errors import AgentError, describe

# Far above any that fio opens, so that a printed job file, run by hand, finds no file at all.
DESCRIPTOR = 100
CHUNK = 4 * MIB

_NO_UNNAMED_FILES = (errno.EOPNOTSUPP, errno.EISDIR)


@contextlib.contextmanager
def created(volume: Volume, state_dir: str) -> Iterator[int]:
    point = volume.mount.point
    with contextlib.ExitStack() as cleanup:
        try:
            first = _create(volume, state_dir, cleanup)
        except OSError as error:
            squashed = isinstance(error, PermissionError) and os.geteuid() == 0
            advice = " (NFS may map root to nobody; run it as the volume's owner)" if squashed else ""
            raise AgentError(f"cannot make a scratch file on {point}: {describe(error)}{advice}") from None
        try:
            descriptor = fcntl.fcntl(first, fcntl.F_DUPFD_CLOEXEC, DESCRIPTOR)
        finally:
            os.close(first)
        cleanup.callback(os.close, descriptor)
        try:
            fcntl.fcntl(descriptor, fcntl.F_SETFL, os.O_DIRECT)
        except OSError:
            raise AgentError(
                f"{point} does not allow direct I/O. Without it a test would measure memory, "
                "and push the database's pages out of it"
            ) from None
        yield descriptor


def fill(descriptor: int, size: int, before_chunk: Callable[[int], None]) -> None:
    """Write every block: a file system answers a read of an unwritten one without asking the disks."""
    with mmap.mmap(-1, CHUNK) as buffer:  # Direct I/O needs memory that starts on a page.
        buffer.write(os.urandom(CHUNK))  # Some storage keeps no zeros.
        _pass_over(descriptor, size, before_chunk, buffer, lambda chunk: os.write(descriptor, chunk))
    os.fsync(descriptor)


def read_through(descriptor: int, size: int, before_chunk: Callable[[int], None]) -> None:
    with mmap.mmap(-1, CHUNK) as buffer:
        _pass_over(descriptor, size, before_chunk, buffer, lambda chunk: os.readv(descriptor, [chunk]))


def _create(volume: Volume, state_dir: str, cleanup: contextlib.ExitStack) -> int:
    try:
        return os.open(".", os.O_TMPFILE | os.O_EXCL | os.O_RDWR, 0o600, dir_fd=volume.descriptor)
    except OSError as error:
        if error.errno not in _NO_UNNAMED_FILES:
            raise
    return cleanup.enter_context(named_scratch.created(volume, state_dir))


def _pass_over(
    descriptor: int,
    size: int,
    before_chunk: Callable[[int], None],
    buffer: mmap.mmap,
    transfer: Callable[[memoryview], int],
) -> None:
    done = os.lseek(descriptor, 0, os.SEEK_SET)
    while done < size:
        before_chunk(done)
        with memoryview(buffer)[: size - done] as chunk:
            moved = transfer(chunk)
        if not moved:
            raise AgentError("the scratch file was cut short")
        done += moved
