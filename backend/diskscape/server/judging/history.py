"""Keeps a snapshot per configuration, the SIDs that a host has carried, and used space as a time series."""

from collections.abc import Iterable
from dataclasses import asdict
from datetime import datetime, timedelta
from itertools import groupby

from sqlalchemy import bindparam, delete, exists, select
from sqlalchemy.orm import Session

from diskscape.core.changes import changes, sids_concerned
from diskscape.core.configuration import configuration
from diskscape.core.forecast import WINDOW, SpaceReading
from diskscape.core.judge import Judgement
from diskscape.server.db.base import JsonObject
from diskscape.server.db.history import Stay
from diskscape.server.db.judging import (
    Finding,
    FindingEvent,
    Membership,
    Snapshot,
    SpaceSample,
    by_mount,
    space_figures,
    space_samples,
)
from diskscape.server.db.policy import System
from diskscape.server.db.reports import Report

FULL_DETAIL_FOR = timedelta(days=7)
_DAY = timedelta(days=1)
_LATEST = select(Snapshot).where(Snapshot.host_id == bindparam("host")).order_by(Snapshot.id.desc()).limit(1)
_STAYS = select(Stay).where(Stay.host_id == bindparam("host"))
_MEMBER = (
    select(System.sid).join(Membership).where(Membership.host_id == bindparam("host"), System.sid == bindparam("sid"))
)
_OF_HOST = SpaceSample.host_id == bindparam("host")
_ANY_SAMPLE = select(exists().where(_OF_HOST, SpaceSample.at.between(bindparam("since"), bindparam("until"))))
_THIN_SAMPLES = delete(SpaceSample).where(_OF_HOST, SpaceSample.at < bindparam("before"), ~SpaceSample.first_of_day)


def record_snapshot(
    db: Session, report: Report, judgement: Judgement, topology: JsonObject, at: datetime, cause: str
) -> None:
    """Call it after the findings are recorded and before the systems are."""
    latest = db.scalar(_LATEST, {"host": report.host_id})
    earlier = latest.configuration if latest else {}
    report.keep = report.keep or _moved_a_finding(db, report, at)
    at = max(at, latest.at) if latest else at
    _record_stays(db, report.host_id, judgement.topology.sids, at)
    if (current := configuration(judgement, earlier)) == earlier:
        return
    report.keep = True
    snapshot = Snapshot(
        host_id=report.host_id, report_id=report.id, at=at, cause=cause, configuration=current, topology=topology
    )
    if latest is None:
        snapshot.news = "first"
    else:
        latest.until = at
        if found := changes(earlier, current):
            snapshot.news, snapshot.sids = "changed", sids_concerned(found)
            snapshot.changes = [asdict(change) for change in found]
    db.add(snapshot)


def _moved_a_finding(db: Session, report: Report, at: datetime) -> bool:
    """Such a report is evidence even if only its used space or counters differ from the last."""
    events = select(FindingEvent.id).join(Finding).where(Finding.host_id == report.host_id, FindingEvent.at >= at)
    return db.scalar(events.limit(1)) is not None


def _record_stays(db: Session, host_id: int, sids: tuple[str, ...], at: datetime) -> None:
    stays = {stay.sid: stay for stay in db.scalars(_STAYS, {"host": host_id})}
    db.add_all(Stay(host_id=host_id, sid=sid, since=at) for sid in sids if sid not in stays)
    for sid, stay in stays.items():
        if sid in sids:
            stay.left_at = None
        # Poor evidence keeps a host in a system that it does not show, and so moves the end along.
        elif stay.left_at is None or db.scalar(_MEMBER, {"host": host_id, "sid": sid}):
            stay.left_at = at


def record_space(db: Session, report: Report, judgement: Judgement, now: datetime) -> None:
    volumes = {volume.mount for volume in judgement.topology.volumes}
    usage = space_figures(row for row in judgement.evidence.usage.rows if row.mount in volumes)
    if not usage:
        return
    at = report.collected_at
    midnight = at.replace(hour=0, minute=0, second=0, microsecond=0)
    earlier_today = db.scalar(_ANY_SAMPLE, {"host": report.host_id, "since": midnight, "until": at})
    db.add(SpaceSample(host_id=report.host_id, at=at, first_of_day=not earlier_today, bytes_by_mount=usage))
    db.connection().execute(_THIN_SAMPLES, {"host": report.host_id, "before": now - FULL_DETAIL_FOR})


def space_to_judge(db: Session, host_id: int, until: datetime) -> dict[str, list[SpaceReading]]:
    """The last day in full. Of each day before it, the forecast reads only the peak and the time of the last sample."""
    samples = []
    for age, group in groupby(
        space_samples(db, host_id, until - WINDOW, until), lambda each: (until - each[0]) // _DAY
    ):
        day = list(group)
        samples += day if age < 1 else [(day[-1][0], _peaks(figures for _, figures in day))]
    return by_mount(samples)


def _peaks(samples: Iterable[JsonObject]) -> JsonObject:
    peaks: JsonObject = {}
    for sample in samples:
        for mount, figures in sample.items():
            if figures[1] is not None and (mount not in peaks or figures[0] > peaks[mount][0]):
                peaks[mount] = figures
    return peaks
