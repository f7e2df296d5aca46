"""Installing, replacing and removing the sampler's service."""

import os
import re
import sys
from typing import Optional

from diskscape_agent import atomic, install, units
from diskscape_agent.console import say, warn
from diskscape_agent.errors import AgentError, describe
from diskscape_agent.host import Host
from diskscape_agent.isolation import isolated
from diskscape_agent.sampler import files, handover, kernel

UNIT = f"{units.FOLDER}/{units.SAMPLER_NAME}"
OFF_FILE = "no-sampler"  # In the configuration's folder, so that the choice outlasts upgrades.
_OLDEST_SYSTEMD = 235  # An older one cannot make the service's user and folder.


def set_up(host: Host, config_dir: str, choice: Optional[str], restart: bool) -> None:
    """`choice` is "on", "off", or None to leave it as it is. Reports do not need the sampler, so this only warns."""
    try:
        if choice == "off":
            os.makedirs(config_dir, 0o700, exist_ok=True)
            atomic.write(os.path.join(config_dir, OFF_FILE), b"", 0o600)
        elif choice == "on":
            atomic.remove(os.path.join(config_dir, OFF_FILE))
        why_not = "it is turned off" if is_off(config_dir) else obstacle(host)
        if why_not:
            remove(host)
            say(f"The sampler does not run on this host, as {why_not}.")
        else:
            _install(host, choice == "on", restart)
    except (AgentError, OSError) as error:
        warn(f"the sampler could not be set up: {describe(error)}. Fix that, and run 'upgrade --sampler on' or 'off'")


def is_off(config_dir: str) -> bool:
    return os.path.exists(os.path.join(config_dir, OFF_FILE))


def obstacle(host: Host) -> Optional[str]:
    """Why the service must not run on this host, if so."""
    needs_systemd = f"it needs systemd {_OLDEST_SYSTEMD} or later"
    if not host.has_systemd():
        return needs_systemd
    version = re.match(r"systemd (\d+)", isolated(lambda: host.run("systemctl", "--version").stdout, host.timeout))
    if version and int(version.group(1)) < _OLDEST_SYSTEMD:
        return needs_systemd
    # systemd shares / at boot. If that was undone, no unmount reaches a sandbox, which can block a failover.
    roots = [row for row in kernel.mount_table(host.root) if row[4] == "/"]
    if roots and not any(word.startswith("shared:") for word in roots[-1][6:]):
        return "/ is not a shared mount, so its sandbox would keep unmounted volumes busy"
    return None


def remove(host: Host) -> None:
    if host.has_systemd() and os.path.lexists(host.path(UNIT)):
        install.systemctl(host, "disable", "--now", units.SAMPLER_NAME)
        atomic.remove(host.path(UNIT))
        install.systemctl(host, "daemon-reload")
    handover.discard(host)


def _install(host: Host, asked_for: bool, restart: bool) -> None:
    is_new = not os.path.lexists(host.path(UNIT))
    # -S leaves out the host's own Python packages, whose start-up hooks cost memory.
    command = [sys.executable, "-IS", host.path(install.PROGRAM), "sample", "--folder", host.path(files.FOLDER)]
    unit = units.sampler(command + (["--root", host.root] if host.root else []))
    if install.write_changed(host, {UNIT: os.fsencode(unit)}):
        install.systemctl(host, "daemon-reload")
        restart = True
    if restart and not is_new:
        install.systemctl(host, "try-restart", units.SAMPLER_NAME)  # A service that someone stopped stays so.
    if is_new or asked_for:
        install.systemctl(host, "enable", "--now", units.SAMPLER_NAME)
        say(f"{units.SAMPLER_NAME} samples the load every 10 seconds. To turn it off: upgrade --sampler off")
