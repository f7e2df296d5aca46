"""Block devices, as the usual commands list them."""

import os
import re
from typing import Optional

from diskscape_agent.errors import AgentError
from diskscape_agent.host import Host
from diskscape_agent.sources import Result, Substitute

_LSBLK_COLUMNS = "NAME,KNAME,PKNAME,MAJ:MIN,TYPE,SIZE,FSTYPE,UUID,MOUNTPOINT,HCTL,VENDOR,MODEL,SCHED,LABEL"
_AZURE_LINKS = "/dev/disk/azure"


def lsscsi(host: Host) -> str:
    return host.run("lsscsi", "-lll").checked()


def lsblk(host: Host) -> Result:
    output = host.run("lsblk", "-J", "-b", "-o", _LSBLK_COLUMNS)
    if output.status == 0:
        return output.stdout
    columns = _LSBLK_COLUMNS.split(",")
    while True:
        output = host.run("lsblk", "-P", "-b", "-o", ",".join(columns))
        if output.status == 0:
            return Substitute("lsblk.txt", output.stdout, None)
        unknown = re.search(r"unknown column: ([A-Z:]+)", output.stderr)
        if unknown is None or unknown.group(1) not in columns:
            raise AgentError(output.complaint())
        columns.remove(unknown.group(1))


def mdstat(host: Host) -> Optional[str]:
    text = host.read("/proc/mdstat")
    return text if text and re.search(r"^md", text, re.MULTILINE) else None


def azure_links(host: Host) -> Optional[str]:
    folder = host.path(_AZURE_LINKS)
    if not os.path.isdir(folder):
        return None
    return host.run("ls", "-lR", folder).checked().replace(folder, _AZURE_LINKS)
