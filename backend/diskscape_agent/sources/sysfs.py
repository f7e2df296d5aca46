"""What the kernel knows of disks and network interfaces."""

import os
import re
from typing import Dict, List, Optional

from diskscape_agent.errors import AgentError
from diskscape_agent.host import Host
from diskscape_agent.sources import as_json

# nvme0c0n1 is a hidden path to nvme0n1, not a second disk.
_NOT_A_DISK = re.compile(r"dm-|md|loop|z?ram|sr|nvme\d+c\d+n")
_GUID = re.compile(r"\{?([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\}?")
_SCSI_ADDRESS = re.compile(r"/(\d+:\d+:\d+:\d+)(?:/block/[^/]+)?$")
_ATTRIBUTES = (
    "size",
    "nsid",
    "device/vendor",
    "device/model",
    "device/timeout",
    "device/queue_depth",
    "device/state",
    "queue/scheduler",
    "queue/io_timeout",
    "queue/logical_block_size",
    "queue/physical_block_size",
)


def disks(host: Host) -> str:
    names = _listed(host, "/sys/block")
    return as_json({"devices": [_disk(host, name) for name in names if not _NOT_A_DISK.match(name)]})


def nics(host: Host) -> str:
    interfaces = []
    for name in _listed(host, "/sys/class/net"):
        folder = host.resolve(f"/sys/class/net/{name}")
        if name != "lo" and os.path.isdir(host.path(folder)):  # bonding_masters is a file.
            interfaces.append(
                {
                    "name": name,
                    "mac": host.attribute(f"{folder}/address"),
                    "driver": _link_name(host, f"{folder}/device/driver"),
                    "master": _link_name(host, f"{folder}/master"),
                }
            )
    return as_json({"interfaces": interfaces})


def _listed(host: Host, folder: str) -> List[str]:
    if not os.path.isdir(host.locate(folder)):
        raise AgentError(f"{folder} does not exist")
    return host.names(folder)


def _disk(host: Host, name: str) -> Dict[str, object]:
    path = host.resolve(f"/sys/block/{name}")
    address = _SCSI_ADDRESS.search(path) or _SCSI_ADDRESS.search(host.resolve("device", path))
    values = {attribute: host.attribute(attribute, path) for attribute in _ATTRIBUTES}
    return {
        "name": name,
        "path": path,
        "controller_id": _controller_id(host, path),
        "address": address.group(1) if address else None,
        "attributes": {attribute: value for attribute, value in values.items() if value is not None},
    }


def _controller_id(host: Host, path: str) -> Optional[str]:
    while path.startswith("/sys/"):
        guid = _GUID.fullmatch((host.attribute("device_id", path) or "").lower())
        if guid:
            return guid.group(1)
        path = os.path.dirname(path)
    return None


def _link_name(host: Host, path: str) -> Optional[str]:
    folder, name = os.path.split(path)
    target = host.link_target(f"{host.resolve(folder)}/{name}")
    return os.path.basename(target) if target else None
