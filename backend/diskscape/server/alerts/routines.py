"""What the calendar makes due: the daily reminder, the weekly digest and tidying up."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from diskscape.server.alerts import digest, outbox, wording
from diskscape.server.alerts.announcing import Item, announce
from diskscape.server.alerts.audience import Reader
from diskscape.server.alerts.places import Places
from diskscape.server.alerts.windows import Maintenance
from diskscape.server.db.alerts import Alert, Routine
from diskscape.server.db.engine import upsert
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import Finding
from diskscape.server.settings import Settings

_DAILY, _WEEKLY = "daily", "weekly"
_FRESH_IN_MIND = timedelta(hours=12)


def due(db: Session, settings: Settings, now: datetime) -> list[Routine]:
    routines = db.scalars(select(Routine).order_by(Routine.name)).all()
    for name in sorted({_DAILY, _WEEKLY} - {routine.name for routine in routines}):
        db.execute(upsert(db, Routine).values(name=name, due_at=_next(name, settings, now)).on_conflict_do_nothing())
    return [routine for routine in routines if routine.due_at <= now]


def run(db: Session, settings: Settings, readers: Sequence[Reader], url: str, now: datetime) -> None:
    for routine in due(db, settings, now):
        routine.due_at = _next(routine.name, settings, now)
        if routine.name == _WEEKLY:
            digest.send(db, settings, readers, url, now)
        else:
            _remind(db, settings, [reader for reader in readers if reader.reminder], url, now)
            outbox.forget_old(db, now)


def _next(name: str, settings: Settings, now: datetime) -> datetime:
    today = now.astimezone(UTC).replace(hour=settings.alert_hour, minute=0, second=0, microsecond=0)
    latest, period = (
        (today - timedelta(days=today.weekday()), digest.WEEK) if name == _WEEKLY else (today, timedelta(1))
    )
    return latest if latest > now else latest + period


def _remind(db: Session, settings: Settings, readers: list[Reader], url: str, now: datetime) -> None:
    criticals = (
        select(Alert, Finding, Host)
        .join(Finding, Finding.id == Alert.finding_id)
        .join(Host, Host.id == Alert.host_id)
        .where(Finding.closed_at.is_(None), Finding.severity == "critical", Alert.told_at <= now - _FRESH_IN_MIND)
        .where(Alert.told_severity == "critical", ~Finding.waived)
    )
    places, maintenance, items = Places(db), Maintenance(db, now), []
    for alert, finding, host in db.execute(criticals):
        place = places.of(host, finding)
        if not maintenance.holds_until(place, finding.rule):
            items.append(Item(place.entry(finding, finding.view, "open", url), place.scopes, dict(alert.thread)))
    announce(db, settings, readers, items, lambda entries: wording.reminder(entries, url), now)
