"""Tables of alerts: what has been notified, to whom, and the outbox."""

from datetime import datetime
from hashlib import sha256
from typing import Literal

from sqlalchemy import JSON, ForeignKey, Index, Text, false, select, true, update
from sqlalchemy.orm import Mapped, Session, mapped_column, relationship

from diskscape.core.model.levels import Environment, Severity
from diskscape.server.db.base import Base, JsonObject, Key
from diskscape.server.db.engine import lock
from diskscape.server.db.judging import Cause, EventKind, Finding, FindingSystem
from diskscape.server.db.landscapes import ForLandscapes
from diskscape.server.db.reach import everywhere

Ending = Literal["resolved", "withdrawn"]
Hold = Literal["grouping", "burst", "flapping", "maintenance", "no recipient"]
RecipientKind = Literal["mail", "json", "teams"]
Channel = Literal["mail", "webhook"]
DeliveryState = Literal["waiting", "sent", "refused", "dismissed", "superseded"]

ALERTS_LOCK = "alerts"
"""Held by whoever decides who is told of what."""


class Alert(Base):
    """One fault, however often it reopens: its state beside what was last notified. A difference is still to send."""

    __tablename__ = "alerts"

    host_id: Mapped[int] = mapped_column(ForeignKey("hosts.id"), primary_key=True)
    rule: Mapped[str] = mapped_column(primary_key=True)
    subject_digest: Mapped[str] = mapped_column(primary_key=True)
    """A mount path can be longer than what PostgreSQL takes into an index."""
    finding_id: Mapped[int] = mapped_column(ForeignKey("findings.id", ondelete="CASCADE"), index=True)
    view: Mapped[JsonObject]
    """The finding as it last was while it was a warning or critical."""
    ending: Mapped[Ending | None] = mapped_column(Text)
    system_ids: Mapped[list[int]] = mapped_column(JSON, default=list)
    """Kept here because a finding loses its links when it closes."""
    cause: Mapped[Cause] = mapped_column(Text)
    changed_at: Mapped[datetime]

    pending_since: Mapped[datetime | None]
    next_check_at: Mapped[datetime | None] = mapped_column("look_at", index=True)
    """When to consider it next; None while nothing is pending."""
    held_by: Mapped[Hold | None] = mapped_column(Text)

    notified_severity: Mapped[Severity | None] = mapped_column(Text)
    """None until the fault has been notified, and again once its end has."""
    notified_luns: Mapped[list[int]] = mapped_column(JSON, default=list)
    notified_at: Mapped[datetime | None]
    improved_at: Mapped[list[str]] = mapped_column(default=list)
    """The last few times that it ended or eased, by which flapping is recognised."""
    thread: Mapped[JsonObject] = mapped_column(default=dict)
    """Who has been told of it: the Message-ID of the first message, by reader."""
    told_writers: Mapped[JsonObject] = mapped_column(default=dict, server_default="{}")
    """How many writers its last message named, by the id of the change in Azure."""


class SweepAlert(Base):
    """A subscription whose sweeps fail, until people have been notified that they work again."""

    __tablename__ = "sweep_alerts"

    subscription_id: Mapped[str] = mapped_column(primary_key=True)
    failing_since: Mapped[datetime]
    failures: Mapped[int]
    recovered_at: Mapped[datetime | None]
    notified: Mapped[bool] = mapped_column(default=False)
    """Whether all whom it concerns have been told."""
    thread: Mapped[JsonObject] = mapped_column(default=dict)


class Recipient(ForLandscapes, Base):
    __tablename__ = "alert_recipients"
    # The outbox names a webhook by its id, so no id may come back.
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[Key]
    kind: Mapped[RecipientKind] = mapped_column(Text)
    name: Mapped[str]
    """The mail address, or what a webhook is called."""
    secret_url: Mapped[str | None]
    sids: Mapped[list[str]]
    environments: Mapped[list[Environment]] = mapped_column(JSON)
    least_severity: Mapped[Severity] = mapped_column(Text)
    alerts: Mapped[bool] = mapped_column(server_default=true())
    """False for one who gets only the monthly report."""
    reminder: Mapped[bool]
    digest: Mapped[bool]
    time_zone: Mapped[str | None]
    monthly_since: Mapped[datetime | None]
    """When the monthly report was chosen. None while it is off."""
    reported_month: Mapped[str | None]
    """The last month whose reports went into the outbox, such as 2026-03."""


class MaintenanceWindow(Base):
    """With neither a system nor a host, it covers everything."""

    __tablename__ = "maintenance_windows"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[Key]
    system_id: Mapped[int | None] = mapped_column(ForeignKey("systems.id"))
    host_id: Mapped[int | None] = mapped_column(ForeignKey("hosts.id"))
    starts_at: Mapped[datetime]
    ends_at: Mapped[datetime] = mapped_column(index=True)
    reason: Mapped[str]
    made_by: Mapped[str]


class Message(ForLandscapes, Base):
    __tablename__ = "outbox_messages"

    id: Mapped[Key]
    message_id: Mapped[str] = mapped_column(unique=True)
    """The same at every attempt, so that a receiver can drop a repeat."""
    replies_to: Mapped[list[str]]
    created_at: Mapped[datetime] = mapped_column(index=True)
    subject: Mapped[str]
    tone: Mapped[str]
    content: Mapped[JsonObject] = mapped_column(deferred=True)
    """A Notification."""

    deliveries: Mapped[list["Delivery"]] = relationship(lazy="selectin", order_by="Delivery.id")


class Delivery(Base):
    __tablename__ = "outbox_deliveries"
    __table_args__ = (Index(None, "state", "channel"),)

    id: Mapped[Key]
    message_id: Mapped[int] = mapped_column(ForeignKey("outbox_messages.id", ondelete="CASCADE"), index=True)
    channel: Mapped[Channel] = mapped_column(Text)
    reader: Mapped[str]
    """Tells one reader from another: a mail address in lower case, or a webhook's id."""
    name: Mapped[str]
    state: Mapped[DeliveryState] = mapped_column(Text, default="waiting")
    attempts: Mapped[int] = mapped_column(default=0)
    next_attempt_at: Mapped[datetime]
    last_attempt_at: Mapped[datetime | None]
    last_error: Mapped[str | None]
    stands_aside: Mapped[bool] = mapped_column(default=False, server_default=false())
    """Whether a failure of it may lie with this message alone, so that later ones may pass it."""


UNSENT = Delivery.state.in_(("waiting", "refused"))


class ScheduledJob(Base):
    """When the next reminder or digest is due."""

    __tablename__ = "alert_routines"

    name: Mapped[str] = mapped_column(primary_key=True)
    due_at: Mapped[datetime]


class ServedAddress(Base):
    """Where the server last listened, for links when no public address is set. It has one row."""

    __tablename__ = "served_address"

    id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    url: Mapped[str]


def _key(finding: Finding) -> JsonObject:
    digest = sha256(finding.subject.encode()).hexdigest()
    return {"host_id": finding.host_id, "rule": finding.rule, "subject_digest": digest}


def note_change(db: Session, finding: Finding, kind: EventKind, cause: Cause, now: datetime) -> None:
    """Makes the finding's alert pending, in the finding's own transaction."""
    if finding.severity == "info" and kind != "eased":
        return
    db.flush()
    alert = db.get(Alert, _key(finding), with_for_update=True) or Alert(**_key(finding), view=finding.view)
    if finding.severity == "info":
        # Only new evidence cures a fault. Anything else has merely changed the verdict on it.
        alert.ending = "resolved" if cause in ("report", "sweep") else "withdrawn"
    else:
        alert.view = finding.view
        alert.ending = "resolved" if kind == "resolved" else "withdrawn" if kind == "withdrawn" else None
    if linked := db.scalars(select(FindingSystem.system_id).where(FindingSystem.finding_id == finding.id)).all():
        alert.system_ids = sorted(linked)
    alert.finding_id, alert.cause, alert.changed_at = finding.id, cause, now
    alert.pending_since, alert.next_check_at = alert.pending_since or now, now
    db.add(alert)


def move_alert(db: Session, finding: Finding, heir: Finding) -> None:
    """What people were told of a finding counts for its heir, which may be itself under a new subject."""
    if (alert := db.scalar(select(Alert).filter_by(finding_id=finding.id).with_for_update())) is None:
        return
    other = db.get(Alert, _key(heir), with_for_update=True)
    if other and other.finding_id == heir.id:
        other.notified_severity = other.notified_severity or alert.notified_severity
        other.notified_luns = sorted({*other.notified_luns, *alert.notified_luns})
        other.thread = alert.thread | other.thread
        db.delete(alert)
        return
    if other:
        db.delete(other)
        db.flush()
    alert.subject_digest, alert.finding_id = _key(heir)["subject_digest"], heir.id


def note_unwaived(db: Session, finding: Finding, now: datetime) -> None:
    """A fault whose waiver is over is notified like a new one."""
    note_change(db, finding, "opened", "time", now)
    if alert := db.get(Alert, _key(finding)):
        alert.notified_severity = None


def note_audience_change(db: Session, now: datetime) -> None:
    """Has every open or held alert looked at again, since it may now concern somebody who has not been told."""
    lock(db, ALERTS_LOCK)
    live = select(Alert.finding_id).where(Alert.ending.is_(None) | Alert.held_by.is_not(None))
    # A row that judging has locked is about to become due anyway.
    free = live.with_for_update(skip_locked=True).correlate(None)
    db.execute(update(Alert).where(Alert.finding_id.in_(free)).values(next_check_at=now))
    with everywhere(db):
        db.execute(update(SweepAlert).where(SweepAlert.recovered_at.is_(None)).values(notified=False))


def note_sweep(db: Session, subscription_id: str, succeeded: bool, now: datetime) -> None:
    alert = db.get(SweepAlert, subscription_id, with_for_update=True)
    if not succeeded:
        alert = alert or SweepAlert(subscription_id=subscription_id, failing_since=now, failures=0)
        alert.failures, alert.recovered_at = alert.failures + 1, None
        db.add(alert)
    elif alert and alert.thread:
        alert.recovered_at = alert.recovered_at or now
    elif alert:
        db.delete(alert)
