"""Connects to PostgreSQL or SQLite, and hides where the two differ."""

import sqlite3
from collections.abc import Mapping
from functools import cache
from typing import Any

from sqlalchemy import Connection, Engine, Executable, Text, bindparam, create_engine, event, func, select
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.engine import URL
from sqlalchemy.orm import Session

from diskscape.server.db.base import Base
from diskscape.server.db.moved import refuse_if_moved
from diskscape.server.db.postgresql import pooled_engine
from diskscape.server.db.read_only import BUSY_SECONDS, sqlite_file
from diskscape.server.settings import Settings

READ_ONLY = "diskscape_read_only"
_LOCK = select(func.pg_advisory_xact_lock(func.hashtextextended(bindparam("name", type_=Text), 0)))


def connect(settings: Settings) -> Engine:
    options: dict[str, Any] = {"pool_size": 10, "max_overflow": 20, "pool_use_lifo": True, "hide_parameters": True}
    if settings.database_url:
        return pooled_engine(settings.database_url.get_secret_value(), **options)
    settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = sqlite_file(settings)
    refuse_if_moved(path)
    path.touch(mode=0o600)
    engine = create_engine(URL.create("sqlite", database=str(path)), connect_args={"timeout": BUSY_SECONDS}, **options)
    event.listen(engine, "connect", _configure_sqlite)
    event.listen(engine, "begin", _begin_sqlite)
    return engine


def _configure_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")


def _begin_sqlite(connection: Connection) -> None:
    """A deferred transaction that starts to write fails at once when busy; an immediate one waits its turn."""
    connection.exec_driver_sql("BEGIN" if connection.get_execution_options().get(READ_ONLY) else "BEGIN IMMEDIATE")


def dialect_of(db: Session) -> str:
    return db.get_bind().dialect.name


def is_postgresql(db: Session) -> bool:
    return dialect_of(db) == "postgresql"


def lock(db: Session, name: str) -> None:
    """Holds a named lock until the transaction ends. SQLite runs one writer at a time anyway."""
    if is_postgresql(db):
        db.execute(_LOCK, {"name": name})


def upsert(db: Session | str, table: type[Base]) -> postgresql.Insert | sqlite.Insert:
    """`db` may be just the dialect's name."""
    dialect = db if isinstance(db, str) else dialect_of(db)
    return postgresql.insert(table) if dialect == "postgresql" else sqlite.insert(table)


def replace_rows(db: Session, table: type[Base], *rows: Mapping[str, object]) -> None:
    """Each row has every column, and takes the place of any row with the same primary key."""
    if rows:
        db.connection().execute(_replacing(dialect_of(db), table), rows)


@cache
def _replacing(dialect: str, table: type[Base]) -> Executable:
    row, key = upsert(dialect, table), [column.name for column in table.__table__.primary_key]
    others = {column.name: column for column in row.excluded if column.name not in key}
    return row.on_conflict_do_update(index_elements=key, set_=others)
