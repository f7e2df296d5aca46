"""Nobody stays the owner of an open finding that they cannot see."""

from datetime import datetime

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from diskscape.server.db.accounts import User
from diskscape.server.db.engine import lock
from diskscape.server.db.history import FindingNote, FindingOwner
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import Finding


def release_unseen(db: Session, among: ColumnElement[bool], now: datetime) -> None:
    """Call it when a host has moved or a user has lost a landscape, with a condition on that host or user."""
    owned = select(FindingOwner, User, Host.landscape_id).join(User).join(Finding).join(Host)
    rows = db.execute(owned.where(among, Finding.closed_at.is_(None))).all()
    if unseen := [owner for owner, user, landscape_id in rows if not user.reaches(landscape_id)]:
        lock(db, "finding-owners")
    for owner in unseen:
        db.delete(owner)
        db.add(FindingNote(finding_id=owner.finding_id, kind="unassigned", at=now, made_by="Diskscape", text=""))
