"""Reads the load that reports have brought. Thousands of hosts share one thread, so that a backlog delays no mail."""

import logging
from array import array
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from sqlalchemy import bindparam, delete, select, update

from diskscape.core.model.load import Load, Recording
from diskscape.core.sources.capture import Capture
from diskscape.core.sources.capture.text import printable
from diskscape.core.sources.load.options import Options
from diskscape.core.sources.load.reading import read_recording
from diskscape.core.sources.load.tying import Tied, load_in, tie
from diskscape.core.sources.parsing import Unreadable
from diskscape.server.db.hosts import Host
from diskscape.server.db.load import HOSTS_PER_THREAD, LoadArrival, LoadBlock, LoadState
from diskscape.server.db.outage import is_outage
from diskscape.server.db.reports import Report
from diskscape.server.load import blocks, layouts, storing
from diskscape.server.load.episodes import time_of
from diskscape.server.reports import store
from diskscape.server.runtime import Job, Postpone, Runtime

log = logging.getLogger(__name__)

SAMPLER_FILE, _ALL_FILES = "io/samples.txt", "io/"
_TURN = timedelta(seconds=15)
_CLOCKS_MAY_DIFFER = timedelta(minutes=15)
_PROBLEMS_SHOWN_FOR = timedelta(days=2)
_NEXT = (
    select(LoadArrival, Host)
    .join(Host)
    .where(LoadArrival.host_id // HOSTS_PER_THREAD == bindparam("thread"))
    .order_by(LoadArrival.id)
    .limit(1)
)
_DROP = delete(LoadArrival).where(LoadArrival.id == bindparam("arrival"))


def take_load(runtime: Runtime, job: Job) -> None:
    started, own = runtime.now(), {"thread": int(job.key)}
    with runtime.transaction() as db:
        row = db.execute(_NEXT, own).first()
    while row:
        # It works in turns, so that a worker can stop.
        if abs(runtime.now() - started) >= _TURN:
            raise Postpone(timedelta(0))
        arrival, host = row
        try:
            problems = _take(runtime, job, arrival, host)
        except Exception as error:
            if isinstance(error, Postpone) or is_outage(error):
                raise
            # A bug must not hold up the load of every other host.
            log.exception("reading the load of host %s failed", host.id)
            problems = {_ALL_FILES: f"reading it failed ({type(error).__name__}); see the server's log"}
        with runtime.transaction() as db:
            state = storing.locked_state(db, host.id)
            if not state.problems_at or not arrival.collected_at < state.problems_at <= runtime.now():
                state.problems, state.problems_at = problems, arrival.collected_at
            db.connection().execute(_DROP, {"arrival": arrival.id})
            row = db.execute(_NEXT, own).first()
        job.renew_lease()


def _take(runtime: Runtime, job: Job, arrival: LoadArrival, host: Host) -> dict[str, str]:
    """Returns what is wrong with each file."""
    capture, recorded = store.load_apart(store.unpack(arrival.body))
    report = Report(hostname=arrival.hostname, collected_at=arrival.collected_at)
    # It ends with a commit, since a rollback would make the driver drop the connection's prepared statements.
    with runtime.reading() as db, db.begin():
        seen = layouts.seen_in(db, runtime, host, report, capture, arrival.collected_at)
    problems, files = dict(recorded.errors), dict(recorded.files)

    def sampled() -> Tied:
        recording = _later_by(arrival.clock_behind, read_recording(files.pop(SAMPLER_FILE)))
        # An agent's credential says whose samples they are, even if the host had another name then.
        return tie(replace(recording, host=None) if arrival.from_agent else recording, seen.host, capture)

    def others() -> Tied:
        # Together, since a restart in one file tells that the devices of another had other names.
        return load_in(Capture({**capture.files, **files}), seen.host, Options(ZoneInfo(arrival.zone)))

    def take(name: str, read: Callable[[], Tied], source: blocks.Source) -> None:
        try:
            refuse_the_future((tied := read()).load, runtime.now())
        except Unreadable as error:
            problems[name] = str(error)
            return
        problems.update(tied.problems)
        if tied.load:
            with runtime.transaction() as db:
                storing.record_layout(db, host.id, seen, tied.load)
            storing.store_load(runtime, host.id, tied.load, source, job.renew_lease)

    if SAMPLER_FILE in files:
        take(SAMPLER_FILE, sampled, "sampler")
    if files:
        take(_ALL_FILES, others, "file")
    return {printable(name): printable(why[:500]) for name, why in problems.items()}


def _later_by(seconds: int, recording: Recording) -> Recording:
    boots = (
        boot._replace(
            samples=replace(boot.samples, starts=array("q", [start + seconds for start in boot.samples.starts])),
            started_at=boot.started_at and boot.started_at + seconds,
        )
        for boot in recording.boots
    )
    return replace(recording, boots=tuple(boots))


def refuse_the_future(load: Load, now: datetime) -> None:
    if load and time_of(load.end) > now + _CLOCKS_MAY_DIFFER:
        raise Unreadable(
            f"its samples run until {time_of(load.end):%Y-%m-%d %H:%M} UTC, which is in the future; "
            "check the host's clock, and the time zone of the recording"
        )


def thin_load(runtime: Runtime, job: Job) -> None:
    """For the hosts that send no load any more. Those that do are thinned as it arrives."""
    now = runtime.now()
    with runtime.transaction() as db:
        db.execute(update(LoadState).where(LoadState.problems_at < now - _PROBLEMS_SHOWN_FOR).values(problems={}))
    with runtime.reading() as db:
        host_ids = db.scalars(select(LoadBlock.host_id).where(LoadBlock.expires_at <= now).distinct()).all()
    for host_id in host_ids:
        with runtime.transaction() as db:
            storing.locked_state(db, host_id)
            blocks.drop_expired(db, host_id, now)
        job.renew_lease()
