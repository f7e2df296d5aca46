"""The part of the policy that concerns some landscapes. Its sections and comments name the systems of all."""

import tomli_w
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from diskscape.core.policy.file import load_document
from diskscape.server.db.base import JsonObject
from diskscape.server.db.landscapes import IN_USE, Landscape
from diskscape.server.db.policy import System
from diskscape.server.db.reach import everywhere, reach_of


def for_caller(db: Session, text: str) -> str:
    return text if reach_of(db) is None else tomli_w.dumps(_cut(db, load_document(text)))


def for_system(db: Session, text: str, system: System) -> str:
    """For a checklist, whose sealed record those who have only its landscape will read."""
    with everywhere(db):
        if db.scalar(select(func.count()).where(IN_USE)) == 1:
            return text
        return tomli_w.dumps(_cut(db, load_document(text), system.landscape_id))


def names_others(db: Session, text: str) -> bool:
    return _cut(db, load_document(text)) != load_document(text)


def _cut(db: Session, document: JsonObject, landscape_id: int | None = None) -> JsonObject:
    """To one landscape, or else to those that the session sees."""
    landscapes, systems = select(Landscape.key), select(System.sid)
    if landscape_id:
        landscapes = landscapes.where(func.coalesce(Landscape.successor_id, Landscape.id) == landscape_id)
        systems = systems.where(System.landscape_id == landscape_id)
    keys, sids = set(db.scalars(landscapes)), set(db.scalars(systems))
    for name in list(document.get("systems", ())):
        landscape, _, sid = name.rpartition("/")
        if not (landscape.casefold() in keys if landscape else sid in sids):
            del document["systems"][name]
    for scope in (document.get("landscape", {}), *document.get("environments", {}).values()):
        if "paths" in scope:
            scope["paths"] = [path for path in scope["paths"] if "sid" not in path or path["sid"] in sids]
    return document
