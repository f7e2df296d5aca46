"""The audit log. Triggers in the database refuse to change or delete its rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, Session, mapped_column

from diskscape.server.db.base import Base, JsonObject, Key
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import Finding
from diskscape.server.db.landscapes import ForLandscapes, InLandscape
from diskscape.server.db.policy import System
from diskscape.server.db.reach import Reach, widest


class AuditEntry(ForLandscapes, Base):
    """A limited caller sees it if they have all its landscapes, and its host is still in one of theirs."""

    __tablename__ = "audit_log"

    id: Mapped[Key]
    at: Mapped[datetime] = mapped_column(index=True)
    actor: Mapped[str]
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    action: Mapped[str]
    target: Mapped[str]
    before: Mapped[JsonObject | None]
    after: Mapped[JsonObject | None]
    landscape_id: Mapped[int | None] = mapped_column(index=True)
    """The first of `landscape_ids`, for the index."""
    host_id: Mapped[int | None]


@dataclass(frozen=True)
class Actor:
    """Who acts, and when."""

    name: str
    now: datetime
    user_id: int | None = None
    token_id: int | None = None
    token_expires_at: datetime | None = None
    reach: Reach = None

    def until(self, end: datetime) -> datetime:
        """When a credential that this actor makes ends: never after the token that makes it."""
        return min(end, self.token_expires_at or end)


def audit(
    db: Session,
    actor: Actor,
    action: str,
    target: str,
    before: JsonObject | None = None,
    after: JsonObject | None = None,
    about: Base | Sequence[Base] | None = None,
) -> None:
    """`about` is what was changed. Without it, the entry is about all the actor's landscapes."""
    rows = [_owner_of(db, row) for row in ([about] if isinstance(about, Base) else about or ())]
    ids = widest([landscapes_of(db, row) for row in rows] or [actor.reach])
    hosts = {row.id for row in rows if isinstance(row, Host)}
    who = {"at": actor.now, "actor": actor.name, "user_id": actor.user_id}
    where = {"landscape_ids": ids, "landscape_id": ids[0] if ids else None}
    entry = AuditEntry(**who, **where, action=action, target=target, before=before, after=after)
    entry.host_id = hosts.pop() if len(hosts) == 1 else None
    db.add(entry)


def _owner_of(db: Session, row: Base) -> Base:
    """The host or the system that a row belongs to, or else the row itself."""
    for column, table in (("host_id", Host), ("system_id", System), ("finding_id", Finding)):
        if key := getattr(row, column, None):
            return _owner_of(db, db.get_one(table, key))
    return row


def landscapes_of(db: Session, row: Base) -> list[int] | None:
    row = _owner_of(db, row)
    if isinstance(row, InLandscape):
        return [row.landscape_id]
    return row.landscape_ids if isinstance(row, ForLandscapes) else None


def fields(row: object, *names: str) -> JsonObject:
    return {name: getattr(row, name) for name in names}
