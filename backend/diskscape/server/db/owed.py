"""Work that is owed, written in the transaction that caused it. Celery only delivers it, so none can be lost."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from enum import StrEnum
from functools import cache

from sqlalchemy import ColumnElement, Executable, false, or_, select, update
from sqlalchemy.orm import Mapped, Session, mapped_column

from diskscape.server.db.base import Base
from diskscape.server.db.engine import dialect_of, upsert

# A holder that dies is replaced within this time and one tick.
LEASE = timedelta(seconds=45)
RESEND_AFTER = timedelta(seconds=30)
FURTHEST = 2 * LEASE
"""No lease or delay reaches so far, so a time beyond it was written before the clock was set back."""
BULK_FROM = 50
_RESEND_AT_ONCE = 1000
_TO_DELIVER = "owed"


class Work(StrEnum):
    JUDGE_HOST = "judge-host"
    JUDGE_MANY = "judge-many"
    SWEEP_SUBSCRIPTION = "sweep-subscription"
    READ_VM = "read-vm"
    READ_ACTIVITY_LOG = "read-activity-log"
    READ_METRICS = "read-metrics"
    READ_PRICES = "read-prices"
    DISCOVER = "discover"
    WRITE_ALERTS = "write-alerts"
    DELIVER_MESSAGES = "deliver-messages"
    TAKE_LOAD = "take-load"
    THIN_HISTORY = "thin-history"
    REVIEW_GOLIVE = "review-golive"
    MAIL_MONTHLY_REPORTS = "mail-monthly-reports"
    REVIEW_WAIVERS = "review-waivers"


class OwedWork(Base):
    __tablename__ = "owed_work"

    kind: Mapped[str] = mapped_column(primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    generation: Mapped[int]
    """Counts the times it was owed. Finishing clears it only if that has not grown since the start."""
    failures: Mapped[int] = mapped_column(default=0)
    send_at: Mapped[datetime] = mapped_column(index=True)
    """When to hand it to Celery (again)."""
    leased_until: Mapped[datetime | None]
    holder: Mapped[str | None]
    in_bulk: Mapped[bool] = mapped_column(default=False, server_default=false())
    """Left to one thread that works through all such rows, so that they hold nothing else up."""


def owe(db: Session, kind: Work, key: str | int, now: datetime) -> None:
    row = {"kind": kind, "key": str(key), "send_at": now + RESEND_AFTER}
    db.execute(_owing(dialect_of(db), in_bulk=False), row)
    deliver_after_commit(db, kind, str(key))


@cache
def _owing(dialect: str, in_bulk: bool) -> Executable:
    row = upsert(dialect, OwedWork).values(generation=1, in_bulk=in_bulk)
    # Work that is owed by itself already does not fall back among the bulk.
    again = {} if in_bulk else {"send_at": row.excluded.send_at, "in_bulk": False}
    return row.on_conflict_do_update(
        index_elements=["kind", "key"], set_={"generation": OwedWork.generation + 1, **again}
    ).execution_options(dml_strategy="raw")


def owe_judging(db: Session, host_ids: Iterable[int], now: datetime) -> None:
    # One order everywhere, so that two transactions cannot wait for each other's rows.
    ordered = sorted(set(host_ids))
    if len(ordered) < BULK_FROM:
        for host_id in ordered:
            owe(db, Work.JUDGE_HOST, host_id, now)
        return
    rows = [{"kind": Work.JUDGE_HOST, "key": str(host_id), "send_at": now} for host_id in ordered]
    db.execute(_owing(dialect_of(db), in_bulk=True), rows)
    owe(db, Work.JUDGE_MANY, "all", now)


def is_owed(db: Session, kind: Work, key: str | int) -> bool:
    return db.get(OwedWork, (kind, str(key))) is not None


def deliver_after_commit(db: Session, kind: Work, key: str) -> None:
    db.info.setdefault(_TO_DELIVER, {})[kind, key] = None


def to_deliver(db: Session) -> list[tuple[Work, str]]:
    return list(db.info.get(_TO_DELIVER, ()))


def is_free(
    now: datetime | ColumnElement[datetime], furthest: datetime | ColumnElement[datetime]
) -> ColumnElement[bool]:
    return or_(OwedWork.leased_until.is_(None), OwedWork.leased_until <= now, OwedWork.leased_until > furthest)


def is_due(now: datetime) -> ColumnElement[bool]:
    return or_(OwedWork.send_at <= now, OwedWork.send_at > now + FURTHEST) & is_free(now, now + FURTHEST)


def resend_leftovers(db: Session, now: datetime) -> None:
    due = select(OwedWork).where(is_due(now), OwedWork.kind.in_(list(Work)), ~OwedWork.in_bulk)
    for row in db.scalars(due.order_by(OwedWork.send_at).limit(_RESEND_AT_ONCE).with_for_update(skip_locked=True)):
        row.send_at = now + RESEND_AFTER
        deliver_after_commit(db, Work(row.kind), row.key)


def release_all(db: Session, now: datetime) -> None:
    """For the start of a server that is its own only worker: whoever held a lease is gone."""
    db.execute(update(OwedWork).values(leased_until=None, holder=None, send_at=now))
