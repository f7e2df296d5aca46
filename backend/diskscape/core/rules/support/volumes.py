"""Picks out the volumes and disks that a rule is about."""

from collections.abc import Callable, Iterator

from diskscape.core.rules.support.outcome import Outcome, Subject
from diskscape.core.rules.support.rule import RuleInput
from diskscape.core.topology.model import ASM, DATA_AND_LOG, Area, Database, Disk, Topology, Volume


def per_volume(judge: Callable[[RuleInput, Volume, Subject], Outcome]) -> Callable[[RuleInput], Iterator[Outcome]]:
    return lambda host: (judge(host, volume, Subject.of(volume)) for volume in host.topology.volumes)


def is_misplaced(volume: Volume) -> bool:
    """On the OS disk or the temporary disk. Other rules say so, and how it is laid out there does not matter."""
    return any(disk.kind in ("os", "resource") for disk in volume.disks)


def data_and_log(volume: Volume, *databases: Database) -> tuple[Area, ...]:
    """Of the given databases, or of any, if the volume is on data disks."""
    if volume.nfs or is_misplaced(volume):
        return ()
    return tuple(area for area in volume.areas_with(*DATA_AND_LOG) if not databases or area.database in databases)


def with_raw_disks(topology: Topology) -> Iterator[tuple[Subject, Volume]]:
    """Every volume, and each disk that a database uses with no file system as if it were one."""
    for volume in topology.volumes:
        yield Subject.of(volume), volume
    for disk in topology.disks:
        if disk.raw_areas:
            yield Subject.of_lun(disk.lun), Volume("", "", None, disks=(disk,), areas=disk.raw_areas)


def database_disks(topology: Topology) -> tuple[Disk, ...]:
    mounted = {disk for volume in topology.volumes if volume.database_areas for disk in volume.disks}
    used = (disk for disk in topology.disks if disk in mounted or disk.raw_areas or disk.content == ASM)
    return tuple(disk for disk in used if disk.kind in ("data", "unmapped"))


def size_of(host: RuleInput, volume: Volume) -> int | None:
    shown = (row.size_bytes for row in host.evidence.usage.rows if row.mount == volume.mount)
    return volume.size_bytes or next(shown, None)
