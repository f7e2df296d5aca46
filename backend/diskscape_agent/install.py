"""Copying the agent to a fixed place and having systemd run it."""

import io
import os
import re
import shlex
import sys
import zipfile
import zlib
from typing import List

from diskscape_agent import atomic
from diskscape_agent.console import say
from diskscape_agent.host import Host
from diskscape_agent.isolation import isolated

PROGRAM = "/opt/diskscape-agent/diskscape-agent.pyz"
UNIT_FOLDER = "/etc/systemd/system"

_SERVICE = """\
[Unit]
Description=Report this host's disk layout to Diskscape
Wants=network-online.target
After=network-online.target

[Service]
Type=oneshot
ExecStart={command}
TimeoutStartSec=14min
TimeoutStopSec=10s
Nice=10
NoNewPrivileges=yes
# Do not add PrivateTmp, ProtectSystem, ProtectHome or the like: they give the
# service its own view of the mounts, and the agent would report that view.
"""
_TIMER = """\
[Unit]
Description=Report to Diskscape every 15 minutes

[Timer]
# In UTC, so that no hour is skipped when summer time ends.
OnCalendar=*-*-* *:00/15:00 UTC
RandomizedDelaySec=5min
AccuracySec=1s

[Install]
WantedBy=timers.target
"""


def install(host: Host, config_dir: str, state_dir: str) -> None:
    program = host.path(PROGRAM)
    _write(program, zipapp())
    # -I keeps PYTHONPATH and root's own site-packages out of it.
    command = [sys.executable, "-I", program, "push", "--config-dir", config_dir, "--state-dir", state_dir]
    if host.root:
        command += ["--root", host.root]
    if not host.has_systemd():
        say(
            "This host does not run systemd, so nothing is scheduled. To report every 15 minutes, "
            f"put this line in /etc/cron.d/diskscape-agent:\n{_cron_line(command)}"
        )
        return
    service = _SERVICE.format(command=" ".join(_systemd_word(word) for word in command))
    _write(host.path(f"{UNIT_FOLDER}/diskscape-agent.service"), os.fsencode(service))
    _write(host.path(f"{UNIT_FOLDER}/diskscape-agent.timer"), os.fsencode(_TIMER))
    _systemctl(host, "daemon-reload")
    _systemctl(host, "enable", "--now", "diskscape-agent.timer")
    say(f"Installed {program}; diskscape-agent.timer runs it every 15 minutes.")


def zipapp() -> bytes:
    """The running .pyz, or one made of the package's files."""
    package = os.path.dirname(os.path.abspath(__file__))
    container = os.path.dirname(package)
    if os.path.isfile(container):
        with open(container, "rb") as file:
            return file.read()
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("__main__.py", "from diskscape_agent.cli import main\n\nmain()\n")
        for folder, _, names in os.walk(package):
            for path in sorted(os.path.join(folder, name) for name in names if name.endswith(".py")):
                with open(path, "rb") as file:
                    archive.writestr(os.path.relpath(path, container), file.read())
    return packed.getvalue()


def _write(path: str, content: bytes) -> None:
    os.makedirs(os.path.dirname(path), 0o755, exist_ok=True)
    atomic.write(path, content, 0o644)


def _systemctl(host: Host, *arguments: str) -> None:
    isolated(lambda: host.run("systemctl", *arguments).checked(), max(host.timeout, 90))


def _systemd_word(word: str) -> str:
    if re.fullmatch(r"[\w./-]+", word):
        return word
    for special, escaped in (("\\", "\\\\"), ('"', '\\"'), ("\n", "\\n"), ("%", "%%"), ("$", "$$")):
        word = word.replace(special, escaped)
    return f'"{word}"'


def _cron_line(command: List[str]) -> str:
    minute = zlib.crc32(os.fsencode(os.uname().nodename)) % 15  # Spreads a landscape over the quarter of an hour.
    words = " ".join(shlex.quote(word) for word in command).replace("%", "\\%")
    return f"{minute}-59/15 * * * * root {words} >/dev/null"
