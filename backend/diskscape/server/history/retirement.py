"""Retires and restores hosts. Judging then withdraws or reopens their findings."""

from sqlalchemy.orm import Session

from diskscape.server.db.audit import Actor, audit
from diskscape.server.db.base import existing
from diskscape.server.db.engine import lock
from diskscape.server.db.history import HostEvent
from diskscape.server.db.hosts import Host
from diskscape.server.db.owed import owe_judging
from diskscape.server.errors import Conflict


def retire(db: Session, actor: Actor, host_id: int, reason: str) -> None:
    host = _locked(db, host_id)
    if host.retired_at:
        raise Conflict(f"{host.name} is retired already.")
    host.retired_at = actor.now
    db.add(HostEvent(host_id=host.id, kind="retired", at=actor.now, made_by=actor.name, reason=reason))
    audit(db, actor, "host.retire", host.name, after={"id": host.id, "reason": reason})
    owe_judging(db, [host.id], actor.now)


def restore(db: Session, actor: Actor, host_id: int) -> None:
    host = _locked(db, host_id)
    if not host.retired_at:
        raise Conflict(f"{host.name} is not retired.")
    host.retired_at = None
    db.add(HostEvent(host_id=host.id, kind="restored", at=actor.now, made_by=actor.name))
    audit(db, actor, "host.restore", host.name, after={"id": host.id})
    owe_judging(db, [host.id], actor.now)


def _locked(db: Session, host_id: int) -> Host:
    lock(db, f"host:{host_id}")
    return existing(db, Host, host_id, "host")
