"""The counters behind ids. Carrying them over keeps a deleted row's id, which links and mail name, from coming back."""

import sqlalchemy as sa

_SQLITE = sa.table("sqlite_sequence", sa.column("name"), sa.column("seq"))


def last_id(db: sa.Connection, table: sa.Table) -> int | None:
    last: int | None = None
    if sequence := _postgresql_sequence(db, table):
        last = db.scalar(sa.text("SELECT pg_sequence_last_value(CAST(:name AS regclass))"), {"name": sequence})
    elif _counts_in_sqlite(db, table):
        last = db.scalar(sa.select(_SQLITE.c.seq).where(_SQLITE.c.name == table.name))
    return last


def continue_after(db: sa.Connection, table: sa.Table, last: int | None) -> None:
    if (key := table.autoincrement_column) is None:
        return
    if not (last := max(last or 0, db.scalar(sa.select(sa.func.max(key))) or 0)):
        return
    if sequence := _postgresql_sequence(db, table):
        db.execute(sa.text("SELECT setval(CAST(:name AS regclass), :last)"), {"name": sequence, "last": last})
    elif _counts_in_sqlite(db, table):
        db.execute(sa.delete(_SQLITE).where(_SQLITE.c.name == table.name))
        db.execute(sa.insert(_SQLITE).values(name=table.name, seq=last))


def _postgresql_sequence(db: sa.Connection, table: sa.Table) -> str | None:
    if db.dialect.name != "postgresql" or (key := table.autoincrement_column) is None:
        return None
    name: str | None = db.scalar(sa.select(sa.func.pg_get_serial_sequence(table.name, key.name)))
    return name


def _counts_in_sqlite(db: sa.Connection, table: sa.Table) -> bool:
    """Other tables of SQLite's simply go on from their highest id."""
    declared = sa.text("SELECT 1 FROM sqlite_master WHERE name = :name AND sql LIKE '%AUTOINCREMENT%'")
    return db.dialect.name == "sqlite" and bool(db.scalar(declared, {"name": table.name}))
