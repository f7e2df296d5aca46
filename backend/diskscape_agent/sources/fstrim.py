"""Whether anything trims the file systems on a schedule."""

import os
import re
from typing import List

from diskscape_agent.errors import AgentError
from diskscape_agent.host import Host, printable

_TABLE_FOLDERS = ("/etc/cron.d", "/var/spool/cron", "/var/spool/cron/tabs", "/var/spool/cron/crontabs")
_SCRIPT_FOLDERS = ("/etc/cron.hourly", "/etc/cron.daily", "/etc/cron.weekly", "/etc/cron.monthly")
_CALL = re.compile(r"^[^#\n]*\bfstrim\b", re.MULTILINE)


def schedule(host: Host) -> str:
    jobs = "".join(f"cron: {printable(path)}\n" for path in _cron_jobs(host)) or "cron: none\n"
    return f"fstrim.timer: {'active' if _timer_is_active(host) else 'inactive'}\n{jobs}"


def _timer_is_active(host: Host) -> bool:
    if not host.has_systemd():
        return False
    output = host.run("systemctl", "is-active", "fstrim.timer")
    if output.status != 0 and not output.stdout.strip():  # It names the state even of a unit that does not exist.
        raise AgentError(output.complaint())
    return output.status == 0


def _cron_jobs(host: Host) -> List[str]:
    tables = ["/etc/crontab"] + [f"{folder}/{name}" for folder in _TABLE_FOLDERS for name in host.names(folder)]
    scripts = [f"{folder}/{name}" for folder in _SCRIPT_FOLDERS for name in host.names(folder)]
    runnable = tables + [path for path in scripts if os.access(host.locate(path), os.X_OK)]
    return [path for path in runnable if os.path.isfile(host.locate(path)) and _CALL.search(host.require(path))]
