"""Keeps a message that goes out late from contradicting one that has overtaken it."""

import re
from collections.abc import Iterable

from sqlalchemy import select
from sqlalchemy.orm import Session

from diskscape.server.alerts import wording
from diskscape.server.alerts.notification import Entry, Notification
from diskscape.server.alerts.outbox import columns_of
from diskscape.server.db.alerts import Delivery, Message
from diskscape.server.db.base import JsonObject
from diskscape.server.db.judging import Finding

Fault = tuple[int, str, str] | str
"""A host, rule and subject, which outlast a finding that closes and opens again. Or a subscription, or a topic."""


def verdicts(db: Session, contents: Iterable[JsonObject]) -> set[tuple[Fault, str]]:
    """What these messages say of each fault."""
    said: list[tuple[int | str, str]] = []
    for notification in map(Notification.model_validate, contents):
        said += [(_topic(entry), entry.verdict) for entry in notification.entries]
        said += notification.unlisted.items()
        said += [(notification.topic, notification.subject)] if notification.topic else []
    faults = _faults(db, (topic for topic, _ in said))
    return {(faults[topic], verdict) for topic, verdict in said}


def stale_faults(db: Session, message: Message, reader: str) -> set[Fault]:
    """Those of which a later message says something else. One that waits does not count, as it will follow."""
    ahead = (Delivery.reader == reader) & (Delivery.message_id > message.id) & (Delivery.state != "waiting")
    if not (later := db.scalars(select(Message.content).join(Delivery).where(ahead)).all()):
        return set()
    own = dict(verdicts(db, [message.content]))
    return {fault for fault, verdict in verdicts(db, later) if own.get(fault, verdict) != verdict}


def without(db: Session, message: Message, stale: set[Fault]) -> Message | None:
    """A copy that is not stored, or None if nothing is left."""
    whole = Notification.model_validate(message.content)
    faults = _faults(db, [*map(_topic, whole.entries), *whole.unlisted])
    entries = [entry for entry in whole.entries if faults[_topic(entry)] not in stale]
    # A digest counts statuses, which are out of date as well.
    if not entries or whole.kind == "digest":
        return None
    if write := {"reminder": wording.reminder, "azure": wording.sweeps, "writers": wording.writers}.get(whole.kind):
        rest = write(entries, whole.link)
    else:
        rest = wording.alert(entries, whole.link, "Delayed alerts" if whole.kind == "summary" else None)
    rest.omitted = whole.omitted - sum(faults[each] in stale for each in whole.unlisted)
    kept = {name: getattr(message, name) for name in ("id", "message_id", "replies_to", "created_at")}
    readers = [Delivery(channel=each.channel, name=each.name) for each in message.deliveries]
    return Message(**kept, **columns_of(rest), deliveries=readers)


def _topic(entry: Entry) -> int | str:
    """An entry without a finding is of failing sweeps, and names its subscription."""
    return entry.finding_id or "".join(re.findall(r"[0-9a-f-]{36}", entry.summary))


def _faults(db: Session, topics: Iterable[int | str]) -> dict[int | str, Fault]:
    faults: dict[int | str, Fault] = {topic: str(topic) for topic in topics}
    named = Finding.id.in_([topic for topic in faults if isinstance(topic, int)])
    rows = db.execute(select(Finding.id, Finding.host_id, Finding.rule, Finding.subject).where(named))
    return faults | {finding_id: (host_id, rule, subject) for finding_id, host_id, rule, subject in rows}
