"""Running work that may never return.

A call on a dead NFS mount or a suspended disk can sleep through every signal. So the work runs in a child process,
which the agent kills at the time-out and, if it does not die, leaves behind.
"""

import contextlib
import os
import pickle
import select
import signal
import time
from typing import Callable, List, TypeVar, cast

from diskscape_agent.errors import AgentError, describe

T = TypeVar("T")

_SECONDS_TO_DIE = 0.5


def isolated(work: Callable[[], T], timeout: float) -> T:
    """Return what `work` returns. Whatever goes wrong in it is raised as AgentError."""
    reader, writer = os.pipe()
    pid = os.fork()
    if pid == 0:
        try:
            os.close(reader)
            _answer(work, writer)
        finally:
            os._exit(0)
    os.close(writer)
    try:
        answer = _read_until_closed(reader, timeout)
    except BaseException:
        _abandon(pid)
        raise
    finally:
        os.close(reader)
    os.waitpid(pid, 0)
    try:
        succeeded, value = pickle.loads(answer)
    except (EOFError, pickle.UnpicklingError):
        raise AgentError("the collecting process died without an answer") from None
    if not succeeded:
        raise AgentError(value)
    return cast(T, value)


def _answer(work: Callable[[], object], writer: int) -> None:
    os.setsid()  # One signal then reaches every command that the work started.
    # A stuck child that held the agent's output open would hang whoever reads it, such as ssh or cron.
    nowhere = os.open(os.devnull, os.O_RDWR)
    for standard in {0, 1, 2} - {writer}:
        os.dup2(nowhere, standard)
    try:
        answer = pickle.dumps((True, work()))
    except Exception as error:
        answer = pickle.dumps((False, describe(error)))
    with open(writer, "wb") as pipe:
        pipe.write(answer)


def _read_until_closed(reader: int, timeout: float) -> bytes:
    deadline = time.monotonic() + timeout
    poller = select.poll()
    poller.register(reader, select.POLLIN)
    chunks: List[bytes] = []
    while poller.poll(max(0.0, deadline - time.monotonic()) * 1000):
        chunk = os.read(reader, 1 << 16)
        if not chunk:
            return b"".join(chunks)
        chunks.append(chunk)
    raise AgentError(f"timed out after {timeout:g} s; a mount or a disk may be hung")


def _abandon(pid: int) -> None:
    for kill in (os.kill, os.killpg):  # The child may not have made its group yet.
        with contextlib.suppress(OSError):
            kill(pid, signal.SIGKILL)
    deadline = time.monotonic() + _SECONDS_TO_DIE
    while os.waitpid(pid, os.WNOHANG)[0] == 0 and time.monotonic() < deadline:
        time.sleep(0.01)
