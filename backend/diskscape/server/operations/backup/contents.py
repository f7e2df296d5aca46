"""A database's contents in a form that belongs to neither database, and how a column's values get there and back."""

import warnings
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

import sqlalchemy as sa
from pydantic import BaseModel
from sqlalchemy.types import TypeEngine

from diskscape.server.db.base import UtcDateTime
from diskscape.server.db.migrate import head, upgrade
from diskscape.server.db.tables import Base

Row = list[Any]
Progress = Callable[[int, int], None]
"""Takes the rows done, and the rows in all."""


class TableInfo(BaseModel):
    name: str
    columns: list[str]
    rows: int
    last_id: int | None
    """The highest that was ever given out, which a deleted row may have had."""


class Manifest(BaseModel):
    version: str
    revision: str
    database: str
    created_at: datetime
    tables: list[TableInfo]
    """Each comes after those that it refers to."""

    @property
    def rows(self) -> int:
        return sum(table.rows for table in self.tables)


@dataclass(frozen=True)
class Contents:
    manifest: Manifest
    rows: Iterator[Row]
    """Those of each table in turn. It raises, at its end at the latest, if its source is damaged."""

    def watched(self, progress: Progress) -> "Contents":
        def rows(total: int) -> Iterator[Row]:
            for done, row in enumerate(self.rows):
                if done % 100 == 0:
                    progress(done, total)
                yield row
            progress(total, total)

        return Contents(self.manifest, rows(self.manifest.rows))


@dataclass(frozen=True)
class Codec:
    sql_type: TypeEngine[Any]
    encode: Callable[[Any], Any] = lambda value: value
    decode: Callable[[Any], Any] = lambda value: value


def codec_of(column: sa.Column[Any]) -> Codec:
    match column.type:
        case sa.DateTime():
            return Codec(UtcDateTime(), datetime.isoformat, datetime.fromisoformat)
        case sa.Date():
            return Codec(sa.Date(), date.isoformat, date.fromisoformat)
        case sa.LargeBinary():
            return Codec(sa.LargeBinary(), lambda data: b64encode(data).decode(), b64decode)
        # JSON travels as its text, which keeps the order of keys, each digit, and null apart from NULL.
        case sa.JSON() | sa.String():
            return Codec(sa.Text())
        case sa.Boolean() | sa.Integer() | sa.Float():
            return Codec(column.type)
    raise NotImplementedError(f"a backup cannot hold {column}, whose type is {column.type}")


def own_tables(db: sa.Connection, revision: str) -> list[sa.Table]:
    """As they are in this database, parents first. Tables that are not Diskscape's are left alone."""
    names, metadata = _table_names(revision), sa.MetaData()
    with warnings.catch_warnings():
        # Indexes come from the migrations, so one that cannot be reflected is not missed.
        warnings.filterwarnings("ignore", "Skipped unsupported reflection of expression-based index")
        metadata.reflect(db, only=lambda name, _: name in names)
    return metadata.sorted_tables


def _table_names(revision: str) -> set[str]:
    if revision == head():
        return set(Base.metadata.tables)
    with sa.create_engine("sqlite://", poolclass=sa.NullPool).begin() as scratch:
        upgrade(scratch, revision)
        return set(sa.inspect(scratch).get_table_names()) - {"alembic_version"}


def has_rows(db: sa.Connection, table: sa.Table) -> bool:
    return bool(db.scalar(sa.select(sa.exists().select_from(table))))
