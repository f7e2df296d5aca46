"""What lies beneath a block device, from sysfs."""

import os
from typing import Iterator, Set

from diskscape_agent.bench.volume import device_number
from diskscape_agent.host import Host

# How LVM ends the UUID of a thin pool, a VDO pool, and the origin and the store of a snapshot.
_POOLS = ("-tpool", "-pool", "-vpool", "-real", "-cow")


def sharing_disks(host: Host, device: int) -> Set[int]:
    """The device, and every other that has a disk in common with it."""
    own = _disks(host, device)
    others = (device_number(name) for name in host.names("/sys/dev/block"))
    return {device} | {other for other in others if own & _disks(host, other)}


def draws_on_a_pool(host: Host, device: int) -> bool:
    return any((host.attribute(f"{layer}/dm/uuid") or "").endswith(_POOLS) for layer in _layers(host, _entry(device)))


def _disks(host: Host, device: int) -> Set[str]:
    return {layer for layer in _layers(host, _entry(device)) if not host.names(f"{layer}/slaves")}


def _entry(device: int) -> str:
    return f"/sys/dev/block/{os.major(device)}:{os.minor(device)}"


def _layers(host: Host, link: str) -> Iterator[str]:
    folder = host.resolve(link)
    if host.attribute(f"{folder}/partition"):
        folder = os.path.dirname(folder)
    yield folder
    for name in host.names(f"{folder}/slaves"):
        yield from _layers(host, f"{folder}/slaves/{name}")
