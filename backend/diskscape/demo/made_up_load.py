"""Made-up load of a machine: what is asked of each volume, spread over its disks, with noise."""

from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from random import Random
from string import ascii_lowercase
from typing import NamedTuple

from diskscape.core.model.load import Load
from diskscape.core.model.samples import SPLIT, Collector, Column
from diskscape.demo.machine import Device, Disk, Machine
from diskscape.demo.sampler_file import INTERVAL, Counts, sampler_file

_SECTOR = 512


class Work(NamedTuple):
    """Of one volume. `noise` is the share by which each disk's rates swing."""

    reads: float = 0
    writes: float = 0
    kib: float = 8
    ms: float = 2
    noise: float = 0.3

    @classmethod
    def streaming(cls, read_mbps: float = 0, write_mbps: float = 0, ms: float = 20) -> "Work":
        kib = 256
        return cls(read_mbps * 1e6 / 1024 / kib, write_mbps * 1e6 / 1024 / kib, kib, ms, noise=0.01)


Schedule = Callable[[int], Mapping[str, Work] | None]
"""From seconds since 1970 to the work of each mount point, or None while nothing is sampled."""
Figures = tuple[float, ...]
"""In the order of `SPLIT`."""
_THINNED: tuple[Column, ...] = (*SPLIT, "peak_requests", "peak_bytes", "grain")
_IDLE: Figures = (0,) * len(SPLIT)


def _disks_of(device: Device | str) -> list[Disk]:
    if isinstance(device, str):
        return []
    return [device] if isinstance(device, Disk) else [disk for parent in device.parents for disk in _disks_of(parent)]


def _figures(machine: Machine, works: Mapping[str, Work], chance: Random) -> dict[Device | str, Figures]:
    """Of volumes that share a disk, only one may be given."""
    figures: dict[Device | str, Figures] = {}
    for mount, work in works.items():
        disks, size = _disks_of(machine.mounts[mount]), work.kib * 1024
        for disk in disks:
            a, b, c, d = (1 + work.noise * (2 * chance.random() - 1) for _ in range(4))
            reads, writes = a * work.reads / len(disks), b * work.writes / len(disks)
            figures[disk] = reads, writes, reads * size * c, writes * size * d, work.ms * d, work.ms * c
        sums = [sum(column) for column in zip(*(figures[disk] for disk in disks), strict=True)]
        figures[machine.mounts[mount]] = *sums[:4], *(ms / len(disks) for ms in sums[4:])
    return figures


def _keys(machine: Machine) -> dict[Device, str]:
    keys = [(machine.os_disk, "os"), (machine.resource_disk, "resource")]
    return {disk: key for disk, key in [*keys, *((disk, f"lun-{disk.lun}") for disk in machine.disks)] if disk}


def as_load(machine: Machine, samples: Iterable[tuple[int, int]], schedule: Schedule) -> Load:
    """`samples` are each one's start and length. They pass for the sampler's, thinned."""
    collector, keys, chance = Collector[str](), _keys(machine), Random(machine.name)
    for start, seconds in samples:
        if (works := schedule(start)) is not None:
            collector.begin(start, seconds)
            figures, peak = _figures(machine, works, chance), 1 + min(seconds / 2000, 0.3)
            for disk, key in keys.items():
                own = figures.get(disk, _IDLE)
                collector.put(key, _THINNED, (*own, peak * (own[0] + own[1]), peak * (own[2] + own[3]), INTERVAL))
    return collector.finish()


def as_file(machine: Machine, since: datetime, until: datetime, schedule: Schedule) -> dict[str, str]:
    """The files that the agent would add to a report."""
    disks, chance = _keys(machine), Random(since.timestamp())
    mapped = [layer for layer in machine.layers if layer.type == "lvm"]

    def row(start: int) -> list[Counts] | None:
        if (works := schedule(start)) is None:
            return None
        figures = _figures(machine, works, chance)
        return [_counts(*figures.get(device, _IDLE)) for device in (*disks, *mapped)]

    devices = {f"sd{ascii_lowercase[number]}": key.replace("-", "=") for number, key in enumerate(disks.values())}
    devices |= {f"dm-{number}": f"dm={layer.name}" for number, layer in enumerate(mapped)}
    starts = range(int(since.timestamp()), int(until.timestamp()), INTERVAL)
    return {"io/samples.txt": sampler_file(machine.name, devices, since, map(row, starts))}


def _counts(*figures: float) -> Counts:
    reads, writes, read_bytes, write_bytes = (rate * INTERVAL for rate in figures[:4])
    read = round(reads), round(read_bytes / _SECTOR), round(reads * figures[4])
    return *read, round(writes), round(write_bytes / _SECTOR), round(writes * figures[5])
