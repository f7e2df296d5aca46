"""Copying the agent to a fixed place and having systemd run it."""

import io
import os
import shlex
import sys
import zipfile
import zlib
from pathlib import Path
from typing import Dict, List, Optional

from diskscape_agent import atomic, units
from diskscape_agent.console import say
from diskscape_agent.errors import AgentError
from diskscape_agent.host import Host
from diskscape_agent.isolation import isolated

PROGRAM = "/opt/diskscape-agent/diskscape-agent.pyz"
SERVICE = f"{units.FOLDER}/{units.SERVICE_NAME}"
TIMER = f"{units.FOLDER}/{units.TIMER_NAME}"
CRON_FILE = "/etc/cron.d/diskscape-agent"


def install(host: Host, config_dir: str, state_dir: str) -> bool:
    """Says whether any file changed."""
    changed = write_files(host, config_dir, state_dir)
    if not host.has_systemd():
        say(
            "This host does not run systemd, so nothing is scheduled. To report every 15 minutes, "
            f"put this line in {CRON_FILE}:\n{cron_line(host, config_dir, state_dir)}"
        )
        return changed
    systemctl(host, "daemon-reload")
    systemctl(host, "enable", "--now", units.TIMER_NAME)
    say(f"Installed {host.path(PROGRAM)}; {units.TIMER_NAME} runs it every 15 minutes.")
    return changed


def write_files(host: Host, config_dir: str, state_dir: str) -> bool:
    """Says whether any of them changed."""
    wanted: Dict[str, bytes] = {PROGRAM: zipapp()}
    if host.has_systemd():
        wanted[SERVICE] = os.fsencode(units.service(_push_command(host, config_dir, state_dir)))
        wanted[TIMER] = os.fsencode(units.TIMER)
    changed = write_changed(host, wanted)
    # The sampler's user must read the program, whatever root's umask is.
    os.chmod(os.path.dirname(host.path(PROGRAM)), 0o755)
    os.chmod(host.path(PROGRAM), 0o644)
    return changed


def write_changed(host: Host, wanted: Dict[str, bytes]) -> bool:
    changed = {host.path(path): content for path, content in wanted.items() if _content(host.path(path)) != content}
    for path, content in changed.items():
        os.makedirs(os.path.dirname(path), 0o755, exist_ok=True)
        atomic.write(path, content, 0o644)
    return bool(changed)


def check_same_folders(host: Host, config_dir: str, state_dir: str) -> None:
    """Going by other folders than the timer's would strand the credential or the waiting reports."""
    service = _content(host.path(SERVICE))
    folders = os.fsencode(units.command_line(["--config-dir", config_dir, "--state-dir", state_dir]))
    if service and folders + b" " not in service.replace(b"\n", b" "):
        raise AgentError(f"{host.path(SERVICE)} uses other folders; give the --config-dir and --state-dir named there")


def folder_options(host: Host, config_dir: str, state_dir: str) -> List[str]:
    return ["--config-dir", config_dir, "--state-dir", state_dir] + (["--root", host.root] if host.root else [])


def zipapp() -> bytes:
    """The running .pyz, or one made of the package's files."""
    package = os.path.dirname(os.path.abspath(__file__))
    container = os.path.dirname(package)
    if os.path.isfile(container):
        return Path(container).read_bytes()
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:

        def add(name: str, source: bytes) -> None:
            archive.writestr(zipfile.ZipInfo(name), source, zipfile.ZIP_DEFLATED)  # Undated, so always the same bytes.

        add("__main__.py", b"from diskscape_agent.cli import main\n\nmain()\n")
        for path in sorted(Path(package).rglob("*.py"), key=str):
            add(str(path.relative_to(container)), path.read_bytes())
    return packed.getvalue()


def systemctl(host: Host, *arguments: str) -> None:
    isolated(lambda: host.run("systemctl", *arguments).checked(), max(host.timeout, 90))


def cron_line(host: Host, config_dir: str, state_dir: str) -> str:
    minute = zlib.crc32(os.fsencode(os.uname().nodename)) % 15  # Spreads a landscape over the quarter of an hour.
    words = " ".join(shlex.quote(word) for word in _push_command(host, config_dir, state_dir)).replace("%", "\\%")
    return f"{minute}-59/15 * * * * root {words} >/dev/null"


def _push_command(host: Host, config_dir: str, state_dir: str) -> List[str]:
    # -I keeps PYTHONPATH and root's own site-packages out of it.
    return [sys.executable, "-I", host.path(PROGRAM), "push", *folder_options(host, config_dir, state_dir)]


def _content(path: str) -> Optional[bytes]:
    try:
        return Path(path).read_bytes()
    except FileNotFoundError:
        return None
