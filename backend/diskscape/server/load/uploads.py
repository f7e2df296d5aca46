"""Stores a recording that an operator sends, against the layouts that the host had then."""

from datetime import datetime
from typing import IO

from sqlalchemy import select
from sqlalchemy.orm import Session

from diskscape.core.sources.load.options import Options
from diskscape.core.sources.load.reading import read_recording
from diskscape.core.sources.load.tying import Tied, tie
from diskscape.core.sources.parsing import Unreadable
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import Snapshot
from diskscape.server.db.reports import Report
from diskscape.server.load import layouts, storing
from diskscape.server.load.episodes import time_of
from diskscape.server.load.layouts import Seen
from diskscape.server.load.tasks import refuse_the_future
from diskscape.server.reports import store
from diskscape.server.runtime import Runtime


def store_recording(runtime: Runtime, host: Host, stream: IO[bytes], options: Options) -> Tied:
    recording = read_recording(stream, options)
    if not (boots := [boot.samples for boot in recording.boots if boot.samples]):
        raise Unreadable("it holds no samples")
    since, until = time_of(boots[0].start), time_of(boots[-1].end)
    with runtime.reading() as db:
        report = _report_at(db, host, until)
        capture = store.capture_of(report)
        tied = tie(recording, seen_at(db, runtime, host, until).host, capture)
        refuse_the_future(tied.load, runtime.now())
        changes = select(Snapshot.at).where(Snapshot.host_id == host.id, Snapshot.at > since, Snapshot.at < until)
        rows = layouts.rows_of(db, host.id)
        seen = [
            seen_at(db, runtime, host, time)
            for time in [since, *db.scalars(changes.order_by(Snapshot.at))]
            if not any(row.since <= time <= row.seen_until for row in rows)
        ]
    with runtime.transaction() as db:
        for each in seen:
            storing.record_layout(db, host.id, each)
    storing.store_load(runtime, host.id, tied.load, "file")
    return tied


def _report_at(db: Session, host: Host, at: datetime) -> Report:
    """Before the host's first report, that one."""
    kept = select(Report).where(Report.host_id == host.id, store.HAS_BODY).limit(1)
    latest = kept.where(Report.collected_at <= at).order_by(Report.collected_at.desc(), Report.id.desc())
    if (report := db.scalar(latest) or db.scalar(kept.order_by(Report.collected_at))) is None:
        raise Unreadable(
            "only a report tells which device is which disk, so import the host or install its agent first"
        )
    return report


def seen_at(db: Session, runtime: Runtime, host: Host, at: datetime) -> Seen:
    report = _report_at(db, host, at)
    return layouts.seen_in(db, runtime, host, report, store.capture_of(report), max(at, report.collected_at))
