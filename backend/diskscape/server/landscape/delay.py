"""Whether judging has fallen behind, for the banner on every page. Every open tab polls it, so it is two queries."""

from datetime import UTC, datetime, timedelta

from sqlalchemy import Text, and_, cast, func, literal, select
from sqlalchemy.orm import Session

from diskscape.server.db.base import UtcDateTime
from diskscape.server.db.history import Pulse
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import HostState
from diskscape.server.db.owed import OwedWork, Work
from diskscape.server.db.reports import Report
from diskscape.server.landscape.schemas import JudgingDelayOut

# The pulse is written once a minute, and a dead worker's job is taken over within one.
_OVERDUE = timedelta(minutes=2)
_LONG_AGO = datetime(1970, 1, 1, tzinfo=UTC)


def judging_delay(db: Session, now: datetime) -> JudgingDelayOut:
    """No pulse at all is also the first seconds of a healthy installation, so there only a waiting report tells."""
    overdue = now - _OVERDUE
    waiting_since = first_waiting(db)
    return JudgingDelayOut(
        worker_silent_since=db.scalar(select(Pulse.beat_at).where(Pulse.beat_at < overdue)),
        report_waiting_since=waiting_since if waiting_since and waiting_since < overdue else None,
    )


def first_waiting(db: Session) -> datetime | None:
    """Of the reports that are newer than what their host shows. Such a report takes its host out of the bulk."""
    # From the owed hosts to their newest reports by an index, since the receipts of two weeks are millions.
    newer = Report.collected_at >= func.coalesce(HostState.reported_at, literal(_LONG_AGO, UtcDateTime))
    first = select(func.min(Report.received_at)).where(Report.host_id == Host.id, Report.judged_at.is_(None), newer)
    per_host = (
        select(first.correlate(Host, HostState).scalar_subquery().label("since"))
        .select_from(Host)
        .join(OwedWork, and_(OwedWork.kind == Work.JUDGE_HOST, OwedWork.key == cast(Host.id, Text), ~OwedWork.in_bulk))
        .outerjoin(HostState)
        .subquery()
    )
    since: datetime | None = db.scalar(select(func.min(per_host.c.since)))
    return since
