"""Tables of history: which SIDs a host has carried, its retirements, and what people add to findings."""

from datetime import datetime
from typing import Literal

from sqlalchemy import ForeignKey, Text
from sqlalchemy.orm import Mapped, mapped_column

from diskscape.server.db.base import Base, Key

HostEventKind = Literal["retired", "restored"]
NoteKind = Literal["comment", "assigned", "unassigned"]


class Stay(Base):
    """From when a host first showed a SID until it last left it. A membership tells only the present."""

    __tablename__ = "sid_stays"

    host_id: Mapped[int] = mapped_column(ForeignKey("hosts.id"), primary_key=True)
    sid: Mapped[str] = mapped_column(primary_key=True, index=True)
    since: Mapped[datetime]
    left_at: Mapped[datetime | None]


class HostEvent(Base):
    __tablename__ = "host_events"

    id: Mapped[Key]
    host_id: Mapped[int] = mapped_column(ForeignKey("hosts.id"), index=True)
    kind: Mapped[HostEventKind] = mapped_column(Text)
    at: Mapped[datetime] = mapped_column(index=True)
    made_by: Mapped[str | None]
    """None if a new report restored the host."""
    reason: Mapped[str] = mapped_column(default="")


class FindingOwner(Base):
    """Apart from the finding, whose row only judging writes."""

    __tablename__ = "finding_owners"

    finding_id: Mapped[int] = mapped_column(ForeignKey("findings.id"), primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"))


class FindingNote(Base):
    __tablename__ = "finding_notes"

    id: Mapped[Key]
    finding_id: Mapped[int] = mapped_column(ForeignKey("findings.id"), index=True)
    kind: Mapped[NoteKind] = mapped_column(Text)
    at: Mapped[datetime]
    made_by: Mapped[str]
    text: Mapped[str]
    """The comment, or the new owner's name."""


class ThinningSchedule(Base):
    """One row."""

    __tablename__ = "thinning_schedule"

    id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    due_at: Mapped[datetime]
