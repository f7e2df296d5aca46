"""The owed work that turns pending alerts into messages, and finding the alert work that is due."""

from datetime import datetime
from functools import partial
from typing import get_args

from sqlalchemy import select
from sqlalchemy.orm import Session

from diskscape.server.alerts import audience, delivery, follow_ups, outbox, pending, schedule, sweep_failures, wording
from diskscape.server.alerts.dispatch import dispatch
from diskscape.server.alerts.grouping import due_batches
from diskscape.server.db.alerts import ALERTS_LOCK, Alert, Channel, note_audience_change
from diskscape.server.db.engine import lock
from diskscape.server.db.owed import Work, is_owed, owe
from diskscape.server.runtime import Job, Runtime
from diskscape.server.settings import Settings

_ALL = "all"


def write_alerts(runtime: Runtime, _: Job) -> None:
    """One transaction, so that an alert is either still pending or in the outbox."""
    settings = runtime.settings
    with runtime.transaction() as db:
        lock(db, ALERTS_LOCK)
        now, url, readers = runtime.now(), outbox.dashboard_url(db, settings), audience.everyone(db, settings)
        for batch in due_batches(db, pending.collect(db, url, readers, now), settings.alert_grouping, now):
            write = partial(wording.alert, url=url, headline=batch.headline)
            dispatch(db, settings, readers, [each.item for each in batch.alerts], write, now)
            for each in batch.alerts:
                pending.mark_notified(each, now)
        follow_ups.send(db, settings, readers, url, now)
        sweep_failures.notify(db, settings, readers, url, now)
        schedule.run(db, settings, readers, url, now)


def resume_after_start(db: Session, now: datetime) -> None:
    """The settings may have been mended, or may name a new recipient."""
    note_audience_change(db, now)
    outbox.retry_now(db, now)


def owe_due_alerts(db: Session, settings: Settings, now: datetime) -> None:
    is_pending = db.scalar(select(Alert.host_id).where(pending.is_due(now)).limit(1)) is not None
    is_due = schedule.due(db, settings, now) or is_pending or sweep_failures.due(db, settings, now)
    if (is_due or follow_ups.is_due(db, settings, now)) and not is_owed(db, Work.WRITE_ALERTS, _ALL):
        owe(db, Work.WRITE_ALERTS, _ALL, now)
    for channel in get_args(Channel):
        if not is_owed(db, Work.DELIVER_MESSAGES, channel) and delivery.next_due(db, channel, now):
            owe(db, Work.DELIVER_MESSAGES, channel, now)
