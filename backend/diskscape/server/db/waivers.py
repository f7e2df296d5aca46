"""The table of waivers."""

from datetime import datetime
from typing import Literal

from sqlalchemy import ForeignKey, Text
from sqlalchemy.orm import Mapped, mapped_column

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
