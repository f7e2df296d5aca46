"""The table of waivers, and ending one, which judging, go-live and people all do."""

from datetime import datetime
from typing import Literal

from sqlalchemy import ForeignKey, Text
from sqlalchemy.orm import Mapped, Session, mapped_column

from diskscape.server.db.audit import Actor, audit, fields
from diskscape.server.db.base import Base, JsonObject, Key

WaiverState = Literal["requested", "granted", "refused", "lapsed", "expired", "ended"]
LIVE: tuple[WaiverState, ...] = ("requested", "granted")


class Waiver(Base):
    """Of one finding, or of the evidence that one item of a system's checklist lacks."""

    __tablename__ = "waivers"

    id: Mapped[Key]
    finding_id: Mapped[int | None] = mapped_column(ForeignKey("findings.id"), index=True)
    system_id: Mapped[int | None] = mapped_column(ForeignKey("systems.id"), index=True)
    item: Mapped[str | None]
    subject: Mapped[str]
    """What it is about, in words."""
    covers: Mapped[JsonObject]
    """The finding as it was observed, or the gaps that the item had."""
    reason: Mapped[str]
    ticket: Mapped[str]
    expires_at: Mapped[datetime]
    state: Mapped[WaiverState] = mapped_column(Text, index=True)

    requested_by: Mapped[str]
    requester_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    requested_at: Mapped[datetime]
    decided_by: Mapped[str | None]
    decider_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    decided_at: Mapped[datetime | None]
    decision_comment: Mapped[str | None]
    ended_at: Mapped[datetime | None]
    ended_because: Mapped[str | None]

    owes_mail: Mapped[bool] = mapped_column(default=True, index=True)
    """Whether its people have yet to hear of its state."""
    warned: Mapped[bool] = mapped_column(default=False)


_VERBS = {"lapsed": "lapse", "expired": "expire", "ended": "end"}
_AUDITED = ("state", "subject", "reason", "ticket", "decision_comment", "ended_because")


def end_waiver(
    db: Session, actor: Actor, waiver: Waiver, state: WaiverState, because: str, quietly: bool = False
) -> None:
    before = audited_fields(waiver)
    waiver.state, waiver.ended_at, waiver.ended_because = state, actor.now, because
    audit_waiver(db, actor, waiver, f"waiver.{_VERBS[state]}", before)
    waiver.owes_mail = not quietly


def by_itself(now: datetime) -> Actor:
    return Actor("Diskscape", now)


def audited_fields(waiver: Waiver) -> JsonObject:
    return fields(waiver, *_AUDITED) | {"expires_at": waiver.expires_at.isoformat()}


def audit_waiver(db: Session, actor: Actor, waiver: Waiver, action: str, before: JsonObject | None) -> None:
    audit(db, actor, action, f"waiver {waiver.id}", before, audited_fields(waiver), about=waiver)
    waiver.owes_mail = True
