"""Once a day, removes the snapshots, reports and used space that are older than `history_days` and not needed."""

from collections.abc import Callable, Iterator
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, Select, delete, exists, func, select, update
from sqlalchemy.orm import Session, aliased

from diskscape.server.db.base import Base
from diskscape.server.db.engine import lock, upsert
from diskscape.server.db.history import ThinningSchedule
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import Finding, FindingEvent, Snapshot
from diskscape.server.db.owed import Work, owe
from diskscape.server.db.reports import Report, ReportBody
from diskscape.server.db.space import SpaceSample
from diskscape.server.load.tasks import thin_load
from diskscape.server.runtime import Job, Runtime

BATCH = 500
_EVERY = timedelta(days=1)
_Thinned = type[Snapshot] | type[Report] | type[SpaceSample]


def owe_due_thinning(db: Session, now: datetime) -> None:
    due_at = db.scalar(select(ThinningSchedule.due_at))
    if due_at is None:
        db.execute(upsert(db, ThinningSchedule).values(id=1, due_at=now + _EVERY).on_conflict_do_nothing())
    # It lies further ahead only after the clock was set back.
    elif not now < due_at <= now + _EVERY:
        db.execute(update(ThinningSchedule).values(due_at=now + _EVERY))
        owe(db, Work.THIN_HISTORY, "all", now)


def thin_history(runtime: Runtime, job: Job) -> None:
    """Each batch is a short transaction under its host's lock, so reports are judged in between."""
    thin_load(runtime, job)
    horizon = runtime.now() - timedelta(days=runtime.settings.history_days)
    has_old_reports = exists().where(Report.host_id == Host.id, Report.collected_at < horizon)
    with runtime.reading() as db:
        host_ids = db.scalars(select(Host.id).where(has_old_reports).order_by(Host.id)).all()
    for host_id in host_ids:
        for table, expired in _EXPIRED:
            batch = expired(host_id, horizon).where(*_unreferenced(table)).limit(BATCH)
            while _remove(runtime, host_id, table, batch) == BATCH:
                job.renew_lease()
        job.renew_lease()


def _remove(runtime: Runtime, host_id: int, table: _Thinned, batch: Select[int]) -> int:
    with runtime.transaction() as db:
        lock(db, f"host:{host_id}")
        if ids := db.scalars(batch).all():
            db.execute(delete(table).where(table.id.in_(ids)))
        return len(ids)


def _unreferenced(table: _Thinned) -> Iterator[ColumnElement[bool]]:
    """A row stays while a foreign key points at it, except that of its own body. To keep a row, refer to it."""
    for other in Base.metadata.tables.values():
        for key in other.foreign_keys:
            if key.column.table is table.__table__ and key.ondelete != "CASCADE":
                yield ~exists().where(key.parent == table.id)


def _events_of(host_id: int) -> Select[int]:
    return select(FindingEvent.id).join(Finding).where(Finding.host_id == host_id)


def _expired_snapshots(host_id: int, horizon: datetime) -> Select[int]:
    """Those replaced before the horizon, unless a finding opened, changed or closed while they were in force."""
    events = _events_of(host_id).where(FindingEvent.at >= Snapshot.at, FindingEvent.at < Snapshot.until)
    return select(Snapshot.id).where(Snapshot.host_id == host_id, Snapshot.until <= horizon, ~events.exists())


def _expired_reports(host_id: int, horizon: datetime) -> Select[int]:
    """By the same measure. A report is in force until the next one whose text was kept."""
    later = aliased(Report)
    until = (
        select(func.min(later.collected_at))
        .join(ReportBody, ReportBody.report_id == later.id)
        .where(later.host_id == host_id, later.collected_at > Report.collected_at)
        .correlate(Report)
        .scalar_subquery()
    )
    events = _events_of(host_id).where(FindingEvent.at >= Report.collected_at, FindingEvent.at < until)
    old = select(Report.id).where(Report.host_id == host_id, Report.collected_at < horizon)
    return old.where(Report.judged_at.is_not(None), until <= horizon, ~events.correlate(Report).exists())


def _expired_space(host_id: int, horizon: datetime) -> Select[int]:
    """The latest stays, however old: it is the host's current state."""
    latest = select(func.max(SpaceSample.at)).where(SpaceSample.host_id == host_id).correlate(None).scalar_subquery()
    return select(SpaceSample.id).where(
        SpaceSample.host_id == host_id, SpaceSample.at < horizon, SpaceSample.at < latest
    )


# Snapshots first, since each holds on to its report.
_EXPIRED: list[tuple[_Thinned, Callable[[int, datetime], Select[int]]]] = [
    (Snapshot, _expired_snapshots),
    (Report, _expired_reports),
    (SpaceSample, _expired_space),
]
