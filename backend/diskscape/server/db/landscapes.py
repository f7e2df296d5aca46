"""The table of landscapes. A name is kept as it was first typed, and is found in any letter case."""

from collections.abc import Collection, Iterable

from sqlalchemy import JSON, ColumnElement, ForeignKey, Select, func, select
from sqlalchemy.orm import Mapped, Session, column_property, declared_attr, mapped_column

from diskscape.server.db.base import Base, Key
from diskscape.server.db.engine import upsert
from diskscape.server.db.reach import reach_of
from diskscape.server.errors import NotFound

DEFAULT_LANDSCAPE = "default"


class Landscape(Base):
    __tablename__ = "landscapes"

    id: Mapped[Key]
    name: Mapped[str]
    key: Mapped[str] = mapped_column(unique=True)
    """The name, casefolded by Python: beyond ASCII the two databases would not agree."""
    successor_id: Mapped[int | None] = mapped_column(ForeignKey("landscapes.id"))
    """Makes this row a former name, so that a tag or a setting that still has it leads to the right landscape."""


IN_USE = Landscape.successor_id.is_(None)


class InLandscape:
    """For the tables whose rows belong to a landscape."""

    landscape_id: Mapped[int] = mapped_column(ForeignKey("landscapes.id"), index=True)

    @declared_attr
    @classmethod
    def landscape(cls) -> Mapped[str]:
        """Its name, read with the row. Whoever changes `landscape_id` must refresh it."""
        name = select(Landscape.name).where(Landscape.id == cls.landscape_id).correlate_except(Landscape)
        return column_property(name.scalar_subquery(), expire_on_flush=False)

    @classmethod
    def is_in(cls, name: str) -> ColumnElement[bool]:
        return cls.landscape_id == _id_of(name).correlate(None).scalar_subquery()


class ForLandscapes:
    """For the tables whose rows are for all landscapes, or for some."""

    landscape_ids: Mapped[list[int] | None] = mapped_column(JSON(none_as_null=True))
    """None for all."""


def _id_of(name: str) -> Select[int]:
    return select(func.coalesce(Landscape.successor_id, Landscape.id)).where(Landscape.key == name.casefold())


def find_landscape(db: Session, name: str) -> Landscape | None:
    """By its name or a former one."""
    return db.get(Landscape, found) if (found := db.scalar(_id_of(name))) else None


def landscape_in_use(db: Session, landscape_id: int) -> Landscape:
    if (landscape := db.get(Landscape, landscape_id)) is None or landscape.successor_id:
        raise NotFound(f"There is no landscape {landscape_id}.")
    return landscape


def landscape_id_of(db: Session, name: str) -> int:
    """A new name makes the landscape, unless the caller is limited. A former name leads to its successor."""
    if reach_of(db) is None:
        key = name.casefold()
        row = upsert(db, Landscape).values(name=DEFAULT_LANDSCAPE if key == DEFAULT_LANDSCAPE else name, key=key)
        db.execute(row.on_conflict_do_nothing())
    if (found := db.scalar(_id_of(name))) is None:
        raise NotFound("You have no access to a landscape of that name.")
    return found


def name_for_new_hosts(db: Session, name: str) -> str:
    """For a caller who lacks the default landscape, the first of their own stands in for it."""
    if reach_of(db) is None or name.casefold() != DEFAULT_LANDSCAPE or find_landscape(db, name):
        return name
    return db.scalars(select(Landscape.name).where(IN_USE).order_by(Landscape.key).limit(1)).one()


def ids_of(db: Session, names: Iterable[str] | None) -> list[int] | None:
    """With no names, all that the caller has."""
    ids = reach_of(db) if names is None else {landscape_id_of(db, name) for name in names}
    return None if ids is None else sorted(ids)


def names_of(db: Session, ids: Collection[int] | None) -> list[str] | None:
    if ids is None:
        return None
    return list(db.scalars(select(Landscape.name).where(Landscape.id.in_(ids)).order_by(Landscape.key)))
