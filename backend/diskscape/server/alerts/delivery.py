"""Empties the outbox: at least once, in order for each reader, and with no transaction open while it waits.

Only a message that the receiver has seen and put off lets later ones pass it.
A channel is one piece of owed work. So it has one sender among all workers, and can occupy only one thread.
"""

import logging
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from sqlalchemy import func, select
from sqlalchemy.orm import Session, undefer

from diskscape.core.sources.capture.text import printable
from diskscape.server.alerts import overtaken, smtp, webhooks, zones
from diskscape.server.alerts.outbox import Failure
from diskscape.server.db.alerts import Delivery, Message, Recipient
from diskscape.server.runtime import Job, Postpone, Runtime

log = logging.getLogger(__name__)

_FIRST_WAIT, _USUAL_WAIT, _LONG_WAIT = timedelta(seconds=5), timedelta(minutes=1), timedelta(minutes=10)
_TURN = timedelta(seconds=10)
_EAGER_ATTEMPTS = 30
_LONGEST_ERROR = 500


def next_due(db: Session, channel: str, now: datetime) -> list[Delivery]:
    """Deliveries of one message."""
    waiting = (Delivery.state == "waiting") & (Delivery.channel == channel)
    oldest = select(func.min(Delivery.id)).where(waiting, ~Delivery.stands_aside).group_by(Delivery.reader)
    queues: dict[str, list[Delivery]] = defaultdict(list)
    candidates = select(Delivery).where(waiting, Delivery.stands_aside | Delivery.id.in_(oldest))
    for each in db.scalars(candidates.order_by(Delivery.id)):
        queues[each.reader].append(each)
    turns = filter(None, (_turn(queue, now) for queue in queues.values()))
    # By due time, so that a receiver that keeps timing out cannot starve the others.
    due = [each for _, each in sorted(turns, key=lambda turn: (turn[0], turn[1].id))]
    return [each for each in due if each.message_id == due[0].message_id] if channel == "mail" else due[:1]


def _turn(queue: list[Delivery], now: datetime) -> tuple[datetime, Delivery] | None:
    """Since when a reader is due, and with what. Those that stand aside get another try before one passes them."""
    for index, each in enumerate(queue):
        # A time that no back-off reaches is from before the clock was set back.
        due_at = now if each.next_attempt_at > now + _LONG_WAIT else each.next_attempt_at
        if due_at <= now:
            untried = (older for older in queue[:index] if older.last_attempt_at and older.last_attempt_at < due_at)
            return due_at, next(untried, each)
        if not each.stands_aside:
            break
    return None


def deliver_messages(runtime: Runtime, job: Job) -> None:
    """Works in turns, which the next tick continues, so that a worker can stop while a receiver keeps timing out."""
    end_of_turn = runtime.now() + _TURN
    while runtime.now() < end_of_turn:
        with runtime.reading() as db:
            if not (due := next_due(db, job.key, runtime.now())):
                return
            message = db.get_one(Message, due[0].message_id, options=[undefer(Message.content)])
            zone_of = zones.zones_of(db, [each.reader for each in due])
            zone = zone_of[due[0].reader]
            due = [each for each in due if zone_of[each.reader] == zone]
            stale = [overtaken.stale_faults(db, message, each.reader) for each in due]
            deliveries = [each for each, faults in zip(due, stale, strict=True) if faults == stale[0]]
            still_true = overtaken.without(db, message, stale[0]) if stale[0] else message
            webhook = db.get(Recipient, int(due[0].reader)) if job.key == "webhook" else None
        if still_true:
            record(runtime, deliveries, _send(runtime, job, still_true, deliveries, webhook, zone))
        else:
            with runtime.transaction() as db:
                for row in _locked(db, deliveries):
                    row.state = "superseded"


def _send(
    runtime: Runtime, job: Job, message: Message, deliveries: Sequence[Delivery], webhook: Recipient | None, zone: str
) -> dict[str, Failure]:
    names = [delivery.name for delivery in deliveries]
    job.renew_lease()
    try:
        if job.key == "mail":
            return smtp.send(runtime.settings, message, names, ZoneInfo(zone), job.renew_lease)
        failure = webhooks.send(runtime.settings, message, webhook)
    except Postpone:
        # Another worker has taken over.
        raise
    except Exception as error:
        # A bug must show on the page and must not stop other readers' messages. Its text might hold a webhook's URL.
        failure = Failure(f"Diskscape could not send it ({type(error).__name__}).", is_of_message=True)
        log.error("sending message %s failed: %s", message.id, type(error).__name__, exc_info=job.key == "mail")
    return dict.fromkeys(names, failure) if failure else {}


def record(runtime: Runtime, deliveries: Sequence[Delivery], failures: dict[str, Failure]) -> None:
    with runtime.transaction() as db:
        now = runtime.now()
        for row in _locked(db, deliveries):
            row.attempts, row.last_attempt_at = row.attempts + 1, now
            if (failure := failures.get(row.name)) is None:
                row.state = "sent"
            elif row.state == "waiting":
                row.state = "refused" if failure.is_final else "waiting"
                row.last_error = printable(failure.reason)[:_LONGEST_ERROR]
                row.next_attempt_at = now + _back_off(row.attempts)
                row.stands_aside |= failure.is_of_message
                log.warning("message %s did not reach %s: %s", row.message_id, row.name, row.last_error)


def _locked(db: Session, deliveries: Sequence[Delivery]) -> list[Delivery]:
    """Without those whose address has been corrected meanwhile, which are still to be sent."""
    readers = {each.id: each.reader for each in deliveries}
    rows = db.scalars(select(Delivery).where(Delivery.id.in_(readers)).order_by(Delivery.id).with_for_update())
    return [row for row in rows if row.reader == readers[row.id]]


def _back_off(attempts: int) -> timedelta:
    return _LONG_WAIT if attempts > _EAGER_ATTEMPTS else min(_FIRST_WAIT * (1 << (attempts - 1)), _USUAL_WAIT)
