"""Keeps a limited caller from adding, or taking over, a machine that is a host in another landscape."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from diskscape.server.db.hosts import Host
from diskscape.server.db.reach import everywhere, reach_of
from diskscape.server.errors import Conflict

REFUSAL = "This machine cannot be added to your landscapes. Ask an administrator who has all landscapes."


def refuse(db: Session, hostname: str | None, resource_id: str | None) -> None:
    """The caller does not see that host, so they would otherwise make it a second time."""
    if (reach := reach_of(db)) is None:
        return
    landscapes = select(Host.landscape_id)
    with everywhere(db):
        found = db.scalars(landscapes.where(Host.resource_id == resource_id)).all() if resource_id else ()
        if hostname and not found:
            namesakes = landscapes.where(func.lower(Host.name) == func.lower(hostname))
            found = db.scalars(namesakes.where(Host.resource_id.is_(None)) if resource_id else namesakes).all()
    if found and reach.isdisjoint(found):
        raise Conflict(REFUSAL)
