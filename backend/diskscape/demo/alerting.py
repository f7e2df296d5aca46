"""What lets a visitor see an alert's whole loop: a mail server on loopback, and a disk to set wrongly."""

import asyncio
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from aiosmtpd.handlers import Sink
from aiosmtpd.smtp import SMTP

from diskscape.demo.activity_log import TEAM, ActivityLog
from diskscape.demo.machine import Disk, Machine

_HOST, _MOUNT = "crpdb01", "/oracle/CRP/origlogA"


@contextmanager
def mail_sink() -> Iterator[dict[str, Any]]:
    """Accepts mail and drops it, since the dashboard shows what was sent. Yields the settings that use it."""
    loop = asyncio.new_event_loop()
    listening = loop.create_server(lambda: SMTP(Sink(), hostname="localhost", loop=loop), "127.0.0.1", 0)
    server = loop.run_until_complete(listening)
    thread = threading.Thread(target=loop.run_forever, name="mail-sink", daemon=True)
    thread.start()
    try:
        yield {
            "smtp_url": f"smtp://127.0.0.1:{server.sockets[0].getsockname()[1]}",
            "smtp_from": "diskscape@example.com",
            "alert_to": "basis@example.com",
            "alert_group_seconds": 2,
        }
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        server.close()
        loop.close()


class CachedLogDisk:
    """The write cache of a healthy production system's log disk."""

    def __init__(self, machines: list[Machine], log: ActivityLog) -> None:
        machine = next(machine for machine in machines if machine.name == _HOST)
        device, self._vm, self._log = machine.mounts[_MOUNT], machine.resource_id, log
        while not isinstance(device, Disk | str):
            device = device.parents[0]
        if isinstance(device, str):
            raise TypeError(f"{_MOUNT} of {_HOST} is not on a disk")
        self._disk, self._healthy = device, device.caching
        self.disk = f"LUN {device.lun} of {_HOST}, under {_MOUNT}"

    @property
    def present(self) -> bool:
        return self._disk.caching != self._healthy

    @present.setter
    def present(self, present: bool) -> None:
        self._disk.caching = "ReadWrite" if present else self._healthy
        self._log.write(self._vm, TEAM, self._log.now())
