"""The settings of a system."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from diskscape.server.db.audit import Actor, audit, fields
from diskscape.server.db.base import JsonObject
from diskscape.server.db.engine import lock
from diskscape.server.db.judging import Membership
from diskscape.server.db.owed import owe_judging
from diskscape.server.db.policy import System
from diskscape.server.errors import Invalid

_SETTINGS = ("environment", "description", "application_only", "database_system_id")


def update(db: Session, actor: Actor, system: System, changes: JsonObject) -> None:
    lock(db, "system-settings")
    before = fields(system, *_SETTINGS)
    if database_id := changes.get("database_system_id"):
        _validate_database(db, system, database_id)
    for name, value in changes.items():
        setattr(system, name, value)
    if system.application_only and system.database_system_id:
        raise Invalid("A system is either application-only or names its database system, not both.")
    audit(db, actor, "system.update", f"{system.sid} in {system.landscape}", before, fields(system, *_SETTINGS))
    owe_judging(db, db.scalars(select(Membership.host_id).where(Membership.system_id == system.id)).all(), actor.now)


def _validate_database(db: Session, system: System, database_id: int) -> None:
    database = db.get(System, database_id)
    if database is None or database.id == system.id or database.landscape != system.landscape:
        raise Invalid("The database system must be another system of the same landscape.")
    if database.database_system_id:
        raise Invalid(f"{database.sid} names a database system itself. Name that one instead.")
    if user := db.scalar(select(System.sid).where(System.database_system_id == system.id)):
        raise Invalid(f"{system.sid} is the database of {user}, so it cannot name another.")
