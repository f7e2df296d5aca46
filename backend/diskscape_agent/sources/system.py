"""Which machine this is and what it runs."""

import os
from typing import Optional

from diskscape_agent.errors import AgentError
from diskscape_agent.host import Host


def hostname(host: Host) -> str:
    try:
        return host.read("/proc/sys/kernel/hostname") or host.run("hostname").checked()
    except (AgentError, OSError):  # Without a name there would be no report at all.
        return os.uname().nodename + "\n"


def uname(host: Host) -> str:
    return host.run("uname", "-a").checked()


def os_release(host: Host) -> str:
    return host.read("/etc/os-release") or host.require("/usr/lib/os-release")


def dmi_uuid(host: Host) -> Optional[str]:
    return host.read("/sys/class/dmi/id/product_uuid")


def uptime(host: Host) -> str:
    return host.require("/proc/uptime")


def sapservices(host: Host) -> Optional[str]:
    return host.read("/usr/sap/sapservices")
