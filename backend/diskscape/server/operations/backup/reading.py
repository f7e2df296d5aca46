"""Reads a database's contents as a stream, at whatever revision it is."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

import sqlalchemy as sa

from diskscape import __version__
from diskscape.server.db.migrate import known_revision
from diskscape.server.errors import Conflict, NotFound
from diskscape.server.operations.backup.contents import Contents, Manifest, Row, TableInfo, codec_of, own_tables
from diskscape.server.operations.backup.sequences import last_id
from diskscape.server.runtime import wall_clock

# A row can be a whole report.
_ROWS_AT_ONCE = 200


@contextmanager
def contents_of(snapshot: sa.Connection) -> Iterator[Contents]:
    if (revision := known_revision(snapshot)) is None:
        raise NotFound("The database has no Diskscape tables. Run this with the server's settings.")
    tables = own_tables(snapshot, revision)
    # Counting also locks each table against a migration until the snapshot ends.
    infos = [
        TableInfo(
            name=table.name,
            columns=table.columns.keys(),
            rows=snapshot.execute(sa.select(sa.func.count()).select_from(table)).scalar_one(),
            last_id=last_id(snapshot, table),
        )
        for table in tables
    ]
    manifest = Manifest(
        version=__version__, revision=revision, database=snapshot.dialect.name, created_at=wall_clock(), tables=infos
    )
    # A reader that gives up leaves a cursor open, which must be closed before its connection is.
    with closing(row for each in zip(tables, infos, strict=True) for row in _rows(snapshot, *each)) as rows:
        yield Contents(manifest, rows)


def _rows(db: sa.Connection, table: sa.Table, info: TableInfo) -> Iterator[Row]:
    codecs = [codec_of(column) for column in table.columns]
    columns = [
        sa.cast(column, sa.Text) if isinstance(column.type, sa.JSON) else sa.type_coerce(column, codec.sql_type)
        for column, codec in zip(table.columns, codecs, strict=True)
    ]
    read = 0
    with db.execute(sa.select(*columns), execution_options={"yield_per": _ROWS_AT_ONCE}) as rows:
        for row in rows:
            read += 1
            yield [None if value is None else codec.encode(value) for value, codec in zip(row, codecs, strict=True)]
    if read != info.rows:
        raise Conflict(f"The database is damaged: {table.name} counts {info.rows} rows, and gives {read}.")
