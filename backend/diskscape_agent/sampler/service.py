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
from diskscape_agent.sampler import files, handover

UNIT = f"{units.FOLDER}/{units.SAMPLER_NAME}"
OFF_FILE = "no-sampler"  # In the configuration's folder, so that the choice outlasts upgrades.
NEEDS = "the sampler needs systemd 235 or later"
_OLDEST_SYSTEMD = 235  # An older one cannot make the service's user and folder.


def set_up(host: Host, config_dir: str, choice: Optional[str], restart: bool) -> None:
    """`choice` is "on", "off", or None to leave it as it is. Reports do not need the sampler, so this only warns."""
    try:
        if choice == "off":
            os.makedirs(config_dir, 0o700, exist_ok=True)
            atomic.write(os.path.join(config_dir, OFF_FILE), b"", 0o600)
        elif choice == "on":
            atomic.remove(os.path.join(config_dir, OFF_FILE))
        if is_off(config_dir):
            remove(host)
            say("The sampler is turned off.")
        elif is_supported(host):
            _install(host, choice == "on", restart)
        else:
            say(f"The load is not sampled on this host, as {NEEDS}.")
    except (AgentError, OSError) as error:
        warn(f"the sampler could not be set up: {describe(error)}. Fix that, and run 'upgrade --sampler on' or 'off'")


def is_off(config_dir: str) -> bool:
    return os.path.exists(os.path.join(config_dir, OFF_FILE))


def is_supported(host: Host) -> bool:
    if not host.has_systemd():
        return False
    version = re.match(r"systemd (\d+)", isolated(lambda: host.run("systemctl", "--version").stdout, host.timeout))
    return not version or int(version.group(1)) >= _OLDEST_SYSTEMD


def remove(host: Host) -> None:
    if os.path.lexists(host.path(UNIT)):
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
