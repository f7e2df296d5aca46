"""Tables of history: which SIDs a host has carried, its retirements, notes on findings, and outages."""

from datetime import date, datetime, timedelta
from typing import Literal

from sqlalchemy import ForeignKey, Text
from sqlalchemy.orm import Mapped, Session, mapped_column

from diskscape.server.db.base import Base, Key
from diskscape.server.db.engine import upsert

HostEventKind = Literal["retired", "restored"]
NoteKind = Literal["comment", "assigned", "unassigned", "due"]

_BEAT_EVERY, _SHORTEST_OUTAGE = timedelta(minutes=1), timedelta(minutes=5)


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


class FindingDueDate(Base):
    __tablename__ = "finding_due_dates"

    finding_id: Mapped[int] = mapped_column(ForeignKey("findings.id"), primary_key=True)
    due_on: Mapped[date]


class FindingNote(Base):
    __tablename__ = "finding_notes"

    id: Mapped[Key]
    finding_id: Mapped[int] = mapped_column(ForeignKey("findings.id"), index=True)
    kind: Mapped[NoteKind] = mapped_column(Text)
    at: Mapped[datetime]
    made_by: Mapped[str]
    text: Mapped[str]
    """The comment, the new owner's name, or the due date, which is empty if it was removed."""


class ThinningSchedule(Base):
    """One row."""

    __tablename__ = "thinning_schedule"

    id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    due_at: Mapped[datetime]


class Heartbeat(Base):
    """One row, by which Diskscape knows afterwards that it or its database was down."""

    __tablename__ = "pulse"

    id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    beat_at: Mapped[datetime]
    outage_ended_at: Mapped[datetime | None]


def outage_ended_at(db: Session, now: datetime) -> datetime | None:
    """It may be asked before the first beat that follows an outage."""
    if (heartbeat := db.get(Heartbeat, 1)) is None:
        return None
    return now if now - heartbeat.beat_at > _SHORTEST_OUTAGE else heartbeat.outage_ended_at


def record_heartbeat(db: Session, now: datetime) -> None:
    if (heartbeat := db.get(Heartbeat, 1)) is None:
        db.execute(upsert(db, Heartbeat).values(id=1, beat_at=now).on_conflict_do_nothing())
    elif abs(now - heartbeat.beat_at) >= _BEAT_EVERY:
        heartbeat.outage_ended_at, heartbeat.beat_at = outage_ended_at(db, now), now
