"""Mail to the people of a sign-off. Waivers send theirs in the same way."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from diskscape.server.alerts import outbox
from diskscape.server.alerts.audience import Destination
from diskscape.server.alerts.notification import Notification, Tone, in_utc
from diskscape.server.db.accounts import User
from diskscape.server.db.audit import landscapes_of
from diskscape.server.db.base import Base
from diskscape.server.db.golive import Revocation, Signoff, Submission
from diskscape.server.db.policy import System
from diskscape.server.db.reach import everywhere, is_within
from diskscape.server.settings import Settings

_MOST_CHANGES = 50


def submitted(db: Session, settings: Settings, system: System, row: Submission, now: datetime) -> None:
    text = f"{row.submitted_by} has submitted the go-live checklist of {system.label}. Another person must sign it."
    note = _about(system, "info", "awaits a signature", [text, comment_line(row.comment), f"Digest: {row.digest}"])
    send(db, settings, note, [row.submitter_id, *approvers(db, row.submitter_id, system)], now, system)


def decided(db: Session, settings: Settings, system: System, row: Submission, decider_id: int, now: datetime) -> None:
    text = f"{row.decided_by} has {row.decision} the checklist of {system.label}, which {row.submitted_by} submitted."
    paragraphs = [text, comment_line(row.decision_comment), f"Digest: {row.digest}"]
    note = _about(system, "ok" if row.decision == "signed" else "warning", f"was {row.decision}", paragraphs)
    send(db, settings, note, [row.submitter_id, decider_id], now, system)


def revoked(
    db: Session, settings: Settings, system: System, row: Signoff, revocation: Revocation, now: datetime
) -> None:
    text = f"{revocation.revoked_by} has revoked the sign-off of {system.label} of {in_utc(row.signed_at)}."
    note = _about(system, "warning", "was revoked", [text, f"Reason: {revocation.reason}"])
    send(db, settings, note, _signers(db, row), now, system)


def changed(db: Session, settings: Settings, system: System, row: Signoff, drift: list[str], now: datetime) -> None:
    paragraphs = [
        f"{system.label} is no longer as it was when it was signed on {in_utc(row.signed_at)}:",
        *drift[:_MOST_CHANGES],
        f"And {len(drift) - _MOST_CHANGES} more." if drift[_MOST_CHANGES:] else None,
        "No further mail is sent about this sign-off. Undo the change, or submit the checklist again.",
    ]
    send(
        db,
        settings,
        _about(system, "warning", "has changed since sign-off", paragraphs),
        _signers(db, row),
        now,
        system,
    )


def _about(system: System, tone: Tone, what: str, paragraphs: Sequence[str | None]) -> Notification:
    subject, path = f"[Go-live] {system.label} {what}", f"/systems/{system.id}/golive"
    topic, said = f"sign-off of system {system.id}", [*filter(None, paragraphs)]
    return Notification(kind="signoff", tone=tone, subject=subject, link=path, paragraphs=said, topic=topic)


def comment_line(text: str | None) -> str | None:
    return f"Comment: {text}" if text else None


def approvers(db: Session, asker_id: int, about: Base | None = None) -> Sequence[int]:
    """Those who can decide and have an address. If none has one, all of them, so that somebody hears of it."""
    others = select(User).where(User.role.in_(("approver", "admin")), User.active, User.id != asker_id)
    ids = landscapes_of(db, about) if about else None
    able = [user for user in db.scalars(others) if is_within(ids, user.reach_as("approver"))]
    return [user.id for user in able if user.email] or [user.id for user in able]


def _signers(db: Session, row: Signoff) -> list[int]:
    return [db.get_one(Submission, row.submission_id).submitter_id, row.signer_id]


def send(
    db: Session,
    settings: Settings,
    note: Notification,
    user_ids: Sequence[int | None],
    now: datetime,
    about: Base | None = None,
) -> None:
    """In place of a person who has no address, or has left the landscape, it goes to those who get every alert."""
    ids = landscapes_of(db, about) if about else None
    with everywhere(db):
        users = db.scalars(select(User).where(User.id.in_(filter(None, user_ids))).order_by(User.id)).all()
    addresses = [user.email for user in users if user.email and user.active and is_within(ids, user.landscape_ids)]
    addresses += settings.alert_to if len(addresses) < len(users) else ()
    if addresses and settings.smtp_url:
        # The note's link is only a path.
        notification = note.model_copy(update={"link": outbox.dashboard_url(db, settings) + note.link})
        destinations = [Destination("mail", each.lower(), each, False, False) for each in addresses]
        outbox.post(db, settings, notification, destinations, now, landscape_ids=ids)
