"""Replacing the installed agent. Only a person starts this; the timer never fetches code."""

import hashlib
import io
import os
import subprocess
import sys
import tempfile
import zipfile
import zlib
from typing import Optional

from diskscape_agent import __version__, install, spool, units
from diskscape_agent.client import Client
from diskscape_agent.console import say
from diskscape_agent.errors import AgentError
from diskscape_agent.host import Host, decode
from diskscape_agent.sampler import service

_UNCHANGED = "nothing was changed"


def from_server(
    host: Host, client: Client, sha256: Optional[str], sampler: Optional[str], config_dir: str, state_dir: str
) -> None:
    """The new agent installs itself, which brings its own units and proves that it runs on this Python."""
    _check_installed(host, config_dir, state_dir)
    program = client.download(os.path.basename(install.PROGRAM))
    _check_sum(program, sha256)
    if not _is_agent(program):
        raise AgentError(f"what {client.server} sent is not a complete agent with an 'upgrade' command; {_UNCHANGED}")
    with tempfile.NamedTemporaryFile(dir=os.path.dirname(host.path(install.PROGRAM)), suffix=".pyz") as file:
        file.write(program)
        file.flush()
        options = install.folder_options(host, config_dir, state_dir) + (["--sampler", sampler] if sampler else [])
        command = [sys.executable, "-I", file.name, "upgrade", "--this-file", *options]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    said = decode(done.stdout).strip()
    if done.returncode != 0:
        raise AgentError("the new agent could not install itself: " + said.rpartition("\n")[2])
    say(said)


def to_this_file(host: Host, sha256: Optional[str], sampler: Optional[str], config_dir: str, state_dir: str) -> None:
    _check_installed(host, config_dir, state_dir)
    _check_sum(install.zipapp(), sha256)
    with spool.locked(state_dir, wait=True):
        changed = install.write_files(host, config_dir, state_dir)
        if host.has_systemd():  # Even if nothing changed, as an earlier attempt may have failed just here.
            install.systemctl(host, "daemon-reload")
            if changed:
                install.systemctl(host, "try-restart", units.TIMER_NAME)  # A timer that someone stopped stays so.
        service.set_up(host, config_dir, sampler, restart=changed)
    say(f"Installed version {__version__}." if changed else f"Already up to date, at version {__version__}.")


def _check_installed(host: Host, config_dir: str, state_dir: str) -> None:
    if not os.path.isfile(host.path(install.PROGRAM)):
        raise AgentError(f"there is no {host.path(install.PROGRAM)} to upgrade; 'enrol' installs it")
    install.check_same_folders(host, config_dir, state_dir)


def _check_sum(program: bytes, wanted: Optional[str]) -> None:
    found = hashlib.sha256(program).hexdigest()
    if wanted and found != wanted:
        raise AgentError(f"the agent's SHA-256 is {found}, not the one given; {_UNCHANGED}")


def _is_agent(program: bytes) -> bool:
    try:
        with zipfile.ZipFile(io.BytesIO(program)) as archive:
            return {"__main__.py", "diskscape_agent/upgrade.py"} <= set(archive.namelist()) and not archive.testzip()
    except (zipfile.BadZipFile, zlib.error, EOFError):
        return False
