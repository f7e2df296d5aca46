"""The free space that a benchmark leaves to the database, forced or not."""

import os
from typing import NamedTuple

from diskscape_agent.bench.sizes import GIB, MIB, SMALLEST, show
from diskscape_agent.bench.volume import Volume
from diskscape_agent.errors import AgentError

RESERVE_PERCENT = 10
LARGEST_RESERVE = 64 * GIB


class Space(NamedTuple):
    free: int
    reserve: int


def measure(volume: Volume) -> Space:
    status = os.fstatvfs(volume.descriptor)
    reserve = min(status.f_blocks * status.f_frsize * RESERVE_PERCENT // 100, LARGEST_RESERVE)
    return Space(status.f_bavail * status.f_frsize, reserve)  # Without root's own blocks, which no database can use.


def check_fits(volume: Volume, size: int) -> None:
    free, reserve = measure(volume)
    spare = free - reserve
    if size > spare:
        advice = f"--size {spare * 9 // 10 // MIB}M would fit" if spare >= 2 * SMALLEST else "make room first"
        raise AgentError(
            f"{volume.mount.point} has {show(free)} free, too little for a scratch file of {show(size)} "
            f"and a reserve of {show(reserve)}; {advice}"
        )


def check_reserve(volume: Volume, about_to_write: int = 0) -> None:
    free, reserve = measure(volume)
    if free - about_to_write < reserve:
        raise AgentError(f"the free space on {volume.mount.point} has fallen to its reserve of {show(reserve)}")
