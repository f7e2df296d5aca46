"""Load in the example landscape: a week with a nightly backup at the VM's limit on HBW, and two calm days on CRP."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from math import pi, sin

from sqlalchemy import select

from diskscape.demo.machine import Machine
from diskscape.demo.made_up_load import Schedule, Work, as_file, as_load
from diskscape.server.db.hosts import Host
from diskscape.server.load import storing, uploads
from diskscape.server.load.blocks import DAY, HOUR
from diskscape.server.load.episodes import seconds_of, time_of
from diskscape.server.runtime import Runtime
from diskscape.server.settings import REPORT_INTERVAL

_BACKUP = range(2 * HOUR + 600, 2 * HOUR + 41 * 60)
"""In seconds of the UTC day."""
_AROUND_THE_BACKUP = range(2 * HOUR, 3 * HOUR)


def _business(time: int) -> float:
    return 0.25 + max(sin(2 * pi * (time % DAY / DAY - 0.25)), 0)


def _with_a_nightly_backup(time: int) -> Mapping[str, Work]:
    busy = _business(time)
    usual = {
        "/": Work(2, 12),
        "/hana/data": Work(200 * busy, 900 * busy, 128, 3),
        "/hana/log": Work(0, 200 + 400 * busy, 16, 2),
        "/hana/shared": Work(5, 20),
    }
    backup = {
        "/hana/backup": Work.streaming(write_mbps=830),
        "/hana/data": Work.streaming(read_mbps=190),
        "/hana/log": usual["/hana/log"]._replace(ms=14),
    }
    return usual | backup if time % DAY in _BACKUP else usual


def _calm(time: int) -> Mapping[str, Work]:
    busy, home = _business(time), "/oracle/CRP"
    return {
        "/": Work(2, 12),
        f"{home}/sapdata1": Work(3500 * busy, 900 * busy, 16, 3),
        f"{home}/origlogA": Work(0, 60 + 90 * busy, 16),
        f"{home}/mirrlogA": Work(0, 60 + 90 * busy, 16),
        f"{home}/oraarch": Work(0, 20 * busy, 256, 6),
    }


_SCHEDULES: dict[str, Schedule] = {"hbwdb01": _with_a_nightly_backup, "crpdb01": _calm}


def _samples(until: int, has_backup: bool) -> Iterator[tuple[int, int]]:
    """Coarse where nothing happens, since a week at ten seconds would delay the start."""
    time = until - until % HOUR - (7 if has_backup else 2) * DAY
    while time < until:
        is_fine = until - time < 2 * HOUR or (has_backup and time % DAY in _AROUND_THE_BACKUP)
        yield time, (seconds := 60 if is_fine else 600 if until - time < DAY + HOUR else 1800)
        time += seconds


def add_load(runtime: Runtime, machines: list[Machine]) -> None:
    """For hosts that have reported."""
    now = seconds_of(runtime.now()) // 60 * 60
    for machine in (each for each in machines if each.name in _SCHEDULES):
        schedule = _SCHEDULES[machine.name]
        load = as_load(machine, _samples(now, schedule is _with_a_nightly_backup), schedule)
        with runtime.transaction() as db:
            host = db.scalars(select(Host).filter_by(name=machine.name)).one()
            seen = uploads.seen_at(db, runtime, host, time_of(now))
            storing.record_layout(db, host.id, seen, load)
        storing.store_load(runtime, host.id, load, "sampler")


def latest_samples(machine: Machine, now: datetime) -> dict[str, str]:
    """For its next report. They overlap the last ones, so that a late report leaves no gap."""
    until = time_of(seconds_of(now) // 60 * 60)
    schedule = _SCHEDULES.get(machine.name)
    return as_file(machine, until - 2 * REPORT_INTERVAL, until, schedule) if schedule else {}
