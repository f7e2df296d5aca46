"""Ending a benchmark as soon as a database needs the space or the disks."""

import time
from typing import Optional

from diskscape_agent.bench import objections, space
from diskscape_agent.bench.scratch import Scratch
from diskscape_agent.bench.volume import Volume
from diskscape_agent.errors import AgentError
from diskscape_agent.host import Host

SECONDS_BETWEEN_SCANS = 5.0


class Watch:
    def __init__(self, host: Host, volume: Volume, scratch: Scratch, forced: bool) -> None:
        self._host = host
        self._volume = volume
        self._scratch = scratch
        self._forced = forced
        self._scanned_at = time.monotonic()

    def check(self, tool_pid: Optional[int] = None, about_to_write: int = 0) -> None:
        space.check_reserve(self._volume, about_to_write)
        if self._forced or time.monotonic() - self._scanned_at < SECONDS_BETWEEN_SCANS:
            return
        found = objections.while_running(self._host, self._volume, self._scratch, tool_pid)
        self._scanned_at = time.monotonic()
        if found:
            raise AgentError(f"{self._volume.mount.point} may have come into use: {'; '.join(found)}")
