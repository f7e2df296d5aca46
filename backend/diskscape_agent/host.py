"""The machine under inspection: its files, beneath a root that tests can move, and its commands."""

import errno
import os
import shutil
import subprocess
from typing import Dict, List, NamedTuple, Optional

from diskscape_agent.errors import AgentError
from diskscape_agent.redact import redact

DEFAULT_TIMEOUT = 30.0
MAX_FILE_BYTES = 4 << 20

_SBIN = ("/usr/local/sbin", "/usr/sbin", "/sbin")
_MAX_LINKS = 40
# These change what ls and df print, or are no business of a child's.
_UNSET = {"BLOCK_SIZE", "LS_BLOCK_SIZE", "QUOTING_STYLE", "TIME_STYLE", "DISKSCAPE_TOKEN", "DISKSCAPE_ENROLMENT_TOKEN"}


class MissingCommand(AgentError):
    pass


class Output(NamedTuple):
    command: str
    status: int
    stdout: str
    stderr: str

    def complaint(self) -> str:
        # Redacted line by line, as a credential costs the rest of its line.
        said = " ".join(redact(self.stderr).split())
        return f"{self.command} exited with status {self.status}" + (f": {said}" if said else "")

    def checked(self) -> str:
        if self.status != 0:
            raise AgentError(self.complaint())
        return self.stdout


class Host:
    """Paths given to and returned by a Host are as the host sees them; only `path` and `locate` add the root."""

    def __init__(self, root: str = "/", imds_url: Optional[str] = None, timeout: float = DEFAULT_TIMEOUT) -> None:
        self.root = os.path.realpath(root).rstrip("/")
        self.imds_url = imds_url
        self.timeout = timeout

    def path(self, path: str) -> str:
        # Under LC_ALL=C, Python 3.6 accepts non-ASCII names only as escaped bytes.
        return self.root + os.fsdecode(path.encode("utf-8", "surrogateescape"))

    def locate(self, path: str, start: str = "/") -> str:
        return self.path(self.resolve(path, start))

    def resolve(self, path: str, start: str = "/") -> str:
        """Like os.path.realpath, but an absolute link stays beneath the root, and a denied look-up is raised.

        `path` is taken from the folder `start`, which must be resolved already.
        """
        resolved, links = start, 0
        parts = path.split("/")
        while parts:
            step = os.path.normpath(os.path.join(resolved, parts.pop(0)))
            target = self.link_target(step)
            if target is None:
                resolved = step
                continue
            links += 1
            if links > _MAX_LINKS:
                raise OSError(errno.ELOOP, os.strerror(errno.ELOOP), path)
            if target.startswith("/"):
                resolved = "/"
            parts = target.split("/") + parts
        return resolved

    def link_target(self, path: str) -> Optional[str]:
        try:
            target = os.readlink(self.path(path))
        except OSError as error:
            if error.errno in (errno.EINVAL, errno.ENOENT, errno.ENOTDIR):
                return None
            raise
        return target[len(self.root) :] if target.startswith(self.root + "/") else target

    def read(self, path: str, start: str = "/") -> Optional[str]:
        """The file's text, or None if there is no such file. Any other failure is raised."""
        content = b""
        try:
            with open(self.locate(path, start), "rb") as file:
                # In pieces: under /proc/sys, the kernel answers one large read with ENOMEM.
                for piece in iter(lambda: file.read(1 << 14), b""):
                    content += piece
                    if len(content) > MAX_FILE_BYTES:
                        raise AgentError(f"{path} is larger than {MAX_FILE_BYTES >> 20} MiB")
        except (FileNotFoundError, NotADirectoryError):
            return None
        return decode(content)

    def require(self, path: str) -> str:
        text = self.read(path)
        if text is None:
            raise AgentError(f"{path} does not exist")
        return text

    def attribute(self, path: str, start: str = "/") -> Optional[str]:
        """A sysfs value. Drivers refuse to show some of theirs, which is the same as having none."""
        try:
            text = self.read(path, start)
        except OSError:
            return None
        return None if text is None else text.strip()

    def names(self, folder: str) -> List[str]:
        try:
            return sorted(os.listdir(self.locate(folder)))
        except (FileNotFoundError, NotADirectoryError):
            return []

    def has_systemd(self) -> bool:
        return os.path.isdir(self.path("/run/systemd/system"))

    def program(self, command: str) -> str:
        # cron and some sudo set-ups leave the sbin folders out of PATH.
        folders = [folder for folder in os.get_exec_path() if folder] + [self.path(folder) for folder in _SBIN]
        program = shutil.which(command, path=os.pathsep.join(folders))
        if program is None:
            raise MissingCommand(f"{command} is not installed")
        return os.path.abspath(program)

    def run(self, command: str, *arguments: str) -> Output:
        """Run a command to its end. Call this inside `isolated`, which supplies the time-out."""
        done = subprocess.run(
            [self.program(command), *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=command_environment(),
        )
        return Output(command, done.returncode, decode(done.stdout), decode(done.stderr))


def command_environment() -> Dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if name not in _UNSET}
    return {**inherited, "LC_ALL": "C", "LVM_SUPPRESS_FD_WARNINGS": "1"}


def decode(content: bytes) -> str:
    return content.decode("utf-8", "replace").replace("\0", "")


def printable(name: str) -> str:
    """A name from the file system or an error about one, as text that is valid in JSON whatever the locale."""
    return decode(name.encode("utf-8", "surrogateescape"))
