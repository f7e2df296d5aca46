"""Fills a database that has no tables, within the caller's transaction."""

from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import Any

import psycopg
import sqlalchemy as sa
from psycopg import sql
from sqlalchemy.exc import StatementError

from diskscape.server.db.migrate import upgrade
from diskscape.server.errors import Invalid
from diskscape.server.operations.backup.contents import Contents, Row, codec_of, has_rows, own_tables
from diskscape.server.operations.backup.sequences import continue_after
from diskscape.server.operations.checks import first_line

_ROWS_AT_ONCE = 200


def load(db: sa.Connection, contents: Contents) -> None:
    """The migrations build the schema that the rows came from, triggers too, and then bring both up to date."""
    upgrade(db, contents.manifest.revision)
    tables = {table.name: table for table in own_tables(db, contents.manifest.revision)}
    try:
        _fill(db, tables, contents)
    except Invalid:
        # Damage shows for certain only at the end, and is the better explanation.
        deque(contents.rows, maxlen=0)
        raise
    deque(contents.rows, maxlen=0)
    upgrade(db)


def _fill(db: sa.Connection, tables: dict[str, sa.Table], contents: Contents) -> None:
    listed = {info.name: sorted(info.columns) for info in contents.manifest.tables}
    if odd := [
        name for name in tables | listed if name not in tables or listed.get(name) != sorted(tables[name].c.keys())
    ]:
        raise Invalid(f"The table {odd[0]!r} does not match its schema revision. Nothing was changed.")
    is_sqlite = db.dialect.name == "sqlite"
    if is_sqlite:
        # A row may refer to a later one of its own table. PostgreSQL checks that only at the end of a COPY.
        db.exec_driver_sql("PRAGMA defer_foreign_keys=ON")
    for table in reversed(tables.values()):
        # A migration may have put in rows of its own.
        if has_rows(db, table):
            db.execute(table.delete())
    for info in contents.manifest.tables:
        columns = [tables[info.name].c[name] for name in info.columns]
        try:
            (_insert if is_sqlite else _copy)(
                db, info.name, columns, _decoded(columns, islice(contents.rows, info.rows))
            )
        except (StatementError, psycopg.Error, ValueError, TypeError, OverflowError) as error:
            raise Invalid(
                f"The table {info.name} cannot be filled: {first_line(error)}. Nothing was changed."
            ) from None
        continue_after(db, tables[info.name], info.last_id)
    if is_sqlite:
        if orphan := db.exec_driver_sql("PRAGMA foreign_key_check").first():
            raise Invalid(f"A row of {orphan[0]} refers to one that {orphan[2]} lacks. Nothing was changed.")
        db.exec_driver_sql("PRAGMA defer_foreign_keys=OFF")


def _decoded(columns: list[sa.Column[Any]], rows: Iterator[Row]) -> Iterator[Row]:
    codecs = [codec_of(column) for column in columns]
    for row in rows:
        yield [None if value is None else codec.decode(value) for value, codec in zip(row, codecs, strict=True)]


def _insert(db: sa.Connection, name: str, columns: list[sa.Column[Any]], rows: Iterator[Row]) -> None:
    table = sa.table(name, *(sa.column(column.name, codec_of(column).sql_type) for column in columns))
    names = [column.name for column in columns]
    while batch := [dict(zip(names, row, strict=True)) for row in islice(rows, _ROWS_AT_ONCE)]:
        db.execute(table.insert(), batch)


def _copy(db: sa.Connection, name: str, columns: list[sa.Column[Any]], rows: Iterator[Row]) -> None:
    names = sql.SQL(", ").join(sql.Identifier(column.name) for column in columns)
    statement = sql.SQL("COPY {} ({}) FROM STDIN").format(sql.Identifier(name), names)
    with db.connection.cursor() as cursor, cursor.copy(statement) as copy:  # type: ignore[attr-defined]
        for row in rows:
            copy.write_row(row)
    # Until the planner knows the table's size, it checks each reference to it by reading all of it.
    db.execute(sa.text(f"ANALYZE {db.dialect.identifier_preparer.quote(name)}"))
