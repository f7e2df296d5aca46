"""What the calendar makes due: the daily reminder, the weekly digest and deleting old messages."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from diskscape.server.alerts import digest, outbox, wording
from diskscape.server.alerts.audience import Destination
from diskscape.server.alerts.dispatch import ScopedEntry, dispatch
from diskscape.server.alerts.impact import ImpactIndex
from diskscape.server.alerts.maintenance import Maintenance
from diskscape.server.alerts.pending import ALERTS
from diskscape.server.db.alerts import Alert, ScheduledJob, note_audience_change
from diskscape.server.db.engine import upsert
from diskscape.server.db.judging import Finding
from diskscape.server.settings import Settings

_DAILY, _WEEKLY = "daily", "weekly"
_REMIND_AFTER = timedelta(hours=12)


def due(db: Session, settings: Settings, now: datetime) -> list[ScheduledJob]:
    jobs = db.scalars(select(ScheduledJob).order_by(ScheduledJob.name)).all()
    for name in sorted({_DAILY, _WEEKLY} - {job.name for job in jobs}):
        first = upsert(db, ScheduledJob).values(name=name, due_at=_next(name, settings, now))
        db.execute(first.on_conflict_do_nothing())
    # One that is further ahead than any period is from before the clock was set back.
    return [job for job in jobs if not now < job.due_at <= now + digest.WEEK + timedelta(hours=1)]


def run(db: Session, settings: Settings, readers: Sequence[Destination], url: str, now: datetime) -> None:
    for job in due(db, settings, now):
        job.due_at = _next(job.name, settings, now)
        if job.name == _WEEKLY:
            digest.send(db, settings, readers, url, now)
        else:
            _remind(db, settings, [reader for reader in readers if reader.reminder], url, now)
            outbox.delete_old(db, now)
            # A fault can come to concern another system without an event of its own, as when its host is moved.
            note_audience_change(db, now)


def _next(name: str, settings: Settings, now: datetime) -> datetime:
    today = now.astimezone(UTC).replace(hour=settings.alert_hour, minute=0, second=0, microsecond=0)
    latest, period = (
        (today - timedelta(days=today.weekday()), digest.WEEK) if name == _WEEKLY else (today, timedelta(1))
    )
    return latest if latest > now else latest + period


def _remind(db: Session, settings: Settings, readers: list[Destination], url: str, now: datetime) -> None:
    criticals = ALERTS.where(Finding.closed_at.is_(None), Finding.severity == "critical", ~Finding.waived)
    criticals = criticals.where(Alert.notified_severity == "critical", Alert.notified_at <= now - _REMIND_AFTER)
    impacts, maintenance, items = ImpactIndex(db), Maintenance(db, now), []
    for alert, finding, host in db.execute(criticals):
        impact = impacts.of(host, finding)
        if not maintenance.holds_until(impact, finding.subject):
            entry = impact.entry(finding, finding.view, "open", url)
            items.append(
                ScopedEntry(entry, impact.scopes, dict(alert.thread), landscape_ids=[impact.host.landscape_id])
            )
    dispatch(db, settings, readers, items, lambda entries: wording.reminder(entries, url), now)
