"""Puts notifications in the outbox, in the caller's transaction. It knows nothing of findings."""

import uuid
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, delete, select, update
from sqlalchemy.orm import Session

from diskscape.core.sources.capture.text import printable
from diskscape.server.alerts.audience import Destination, by_address
from diskscape.server.alerts.notification import Notification
from diskscape.server.db.alerts import UNSENT, Delivery, Message, ServedAddress
from diskscape.server.db.base import JsonObject
from diskscape.server.db.owed import Work, owe
from diskscape.server.db.reach import reach_of, widest
from diskscape.server.settings import Settings

KEPT_FOR = timedelta(days=90)
_MOST_REFERENCES = 20


@dataclass(frozen=True)
class Failure:
    reason: str
    """Viewers see it, so it never holds a secret."""
    is_final: bool = False
    """Whether the receiver said that trying again is pointless."""
    is_of_message: bool = False
    """Whether the receiver had seen the message, so that another one might get through."""


def post(
    db: Session,
    settings: Settings,
    notification: Notification,
    readers: Iterable[Destination],
    now: datetime,
    replies_to: Sequence[str] = (),
    landscape_ids: list[int] | None = None,
) -> Message:
    """Only those who have all of `landscape_ids` see it in the outbox. Without them, it is about all the caller's."""
    message = Message(
        landscape_ids=landscape_ids or widest([reach_of(db)]),
        message_id=f"<{uuid.uuid4().hex}@{settings.sender.rpartition('@')[2]}>",
        replies_to=list(replies_to[:_MOST_REFERENCES]),
        created_at=now,
        **columns_of(notification),
        deliveries=[
            Delivery(channel=reader.channel, reader=reader.key, name=reader.name, next_attempt_at=now)
            for reader, *_ in by_address(readers)
        ],
    )
    db.add(message)
    db.flush()
    for channel in sorted({delivery.channel for delivery in message.deliveries}):
        owe(db, Work.DELIVER_MESSAGES, channel, now)
    return message


def columns_of(notification: Notification) -> JsonObject:
    content = notification.model_dump(mode="json")
    return {"subject": printable(notification.subject), "tone": notification.tone, "content": content}


def retry_now(db: Session, now: datetime, *which: ColumnElement[bool]) -> None:
    """Ends the back-off of waiting deliveries, for when their obstacle may be gone."""
    db.execute(update(Delivery).where(Delivery.state == "waiting", *which).values(next_attempt_at=now))


def delete_old(db: Session, now: datetime) -> None:
    unsent = select(Delivery.message_id).where(UNSENT)
    db.execute(delete(Message).where(Message.created_at < now - KEPT_FOR, Message.id.not_in(unsent)))


def store_served_address(db: Session, url: str) -> None:
    db.merge(ServedAddress(id=1, url=url))


def dashboard_url(db: Session, settings: Settings) -> str:
    return settings.public_url or db.scalar(select(ServedAddress.url)) or "http://127.0.0.1:8470"
