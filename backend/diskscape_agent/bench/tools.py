"""Finding fio or dd, and running it so that it cannot outlive the agent."""

import contextlib
import os
import re
import signal
import subprocess
import tempfile
import time
from typing import IO, Callable, NamedTuple

from diskscape_agent.bench.jobs import Job
from diskscape_agent.bench.scratch import Scratch
from diskscape_agent.errors import AgentError
from diskscape_agent.host import MAX_FILE_BYTES, Host, MissingCommand, command_environment, decode
from diskscape_agent.isolation import isolated

SECONDS_TO_FINISH = 5.0

_SECONDS_TO_DIE = 30.0
_SECONDS_PER_TICK = 0.25
_PR_SET_PDEATHSIG = 1
_NO_FIO = (
    "Install it with 'zypper install fio' (SLES), 'dnf install fio' (RHEL; from 9 on also fio-engine-libaio) or "
    "'apt-get install fio'. Or give '--profile dd' for a sequential write and read, which need no fio"
)


class Ending(NamedTuple):
    status: int  # As a shell gives it: 128 + N after signal N.
    stdout: str
    stderr: str
    out_of_time: bool


def find(host: Host, tool: str) -> str:
    try:
        program = host.program(tool)
    except MissingCommand as error:
        raise AgentError(f"{error}. {_NO_FIO}" if tool == "fio" else str(error)) from None
    if tool == "fio":
        version = isolated(lambda: host.run(tool, "--version").stdout, host.timeout)
        if not re.match(r"fio[- ]v?([2-9]|\d\d)", version):
            raise AgentError(f"{program} is not fio 2 or later. {_NO_FIO}")
    return program


def run(program: str, job: Job, scratch: Scratch, seconds: float, tick: Callable[[int], None]) -> Ending:
    """`tick` is given the tool's process id a few times a second, and ends the tool by raising."""
    with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        stdin.write(job.stdin.encode("ascii"))
        stdin.seek(0)
        try:
            process = subprocess.Popen(
                [program, *job.arguments],
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                env=command_environment(),
                pass_fds=[scratch.descriptor],
                start_new_session=True,  # The terminal's signals go to the agent, which ends the tool in good order.
                preexec_fn=_preparation(scratch.folder),
            )
        except subprocess.SubprocessError:
            raise AgentError(f"{program} was not started, as it could not be made to end with the agent") from None
        try:
            deadline = time.monotonic() + seconds
            while not _has_ended(process, _SECONDS_PER_TICK) and time.monotonic() < deadline:
                tick(process.pid)
            out_of_time = process.poll() is None
        finally:
            status = _stop(process)
        return Ending(128 - status if status < 0 else status, _text(stdout), _text(stderr), out_of_time)


def _preparation(folder: int) -> Callable[[], None]:
    try:
        import ctypes  # Here, so that a Python built without it can still collect.
    except ImportError:
        raise AgentError("this Python lacks ctypes, without which fio or dd could outlive the agent") from None
    prctl, agent = ctypes.CDLL(None).prctl, os.getpid()

    def in_child() -> None:
        if prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL)) != 0 or os.getppid() != agent:
            raise OSError
        os.fchdir(folder)  # By descriptor: the volume's owner can rename the folder.
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # A shell has its background jobs ignore it.
        with contextlib.suppress(OSError), open("/proc/self/oom_score_adj", "wb", buffering=0) as file:
            file.write(b"1000")  # If memory runs out, the kernel ends the tool and not the database.

    return in_child


def _stop(process: "subprocess.Popen[bytes]") -> int:
    # On SIGINT, both tools finish the I/O in flight and print their figures so far.
    for number, seconds in ((signal.SIGINT, SECONDS_TO_FINISH), (signal.SIGKILL, _SECONDS_TO_DIE)):
        if process.poll() is None:
            process.send_signal(number)
        if _has_ended(process, seconds):
            return process.returncode
    raise AgentError(f"process {process.pid} is stuck on the disks; it will end as soon as they answer")


def _has_ended(process: "subprocess.Popen[bytes]", seconds: float) -> bool:
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(seconds)
    return process.returncode is not None


def _text(file: IO[bytes]) -> str:
    file.seek(0)
    return decode(file.read(MAX_FILE_BYTES // 4))
