"""Limits a session to some landscapes. This is the one place where access by landscape is enforced.

The session's connection gets a compiler of its own, which writes each table as the rows that `ties.py` allows. So no
form of statement escapes it: not a subquery, an alias, a count or a statement of SQLAlchemy's Core.
"""

import copy
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from sqlalchemy import Connection, Dialect, event, func, literal_column, select, tuple_
from sqlalchemy.orm import Mapper, Session, object_mapper
from sqlalchemy.sql.compiler import SQLCompiler

from diskscape.server.db import ties
from diskscape.server.db.base import Base
from diskscape.server.errors import Forbidden

Reach = frozenset[int] | None
"""The ids of some landscapes, or None for all."""

NEEDS_ALL = "This concerns more than your landscapes, so it needs a role in all landscapes."
_REACH = "reach"


def narrowest(*reaches: Collection[int] | None) -> Reach:
    limits = [frozenset(each) for each in reaches if each is not None]
    return frozenset.intersection(*limits) if limits else None


def widest(reaches: Iterable[Collection[int] | None]) -> list[int] | None:
    listed = list(reaches)
    return None if None in listed else sorted({each for reach in listed for each in reach or ()})


def is_within(inner: Collection[int] | None, outer: Collection[int] | None) -> bool:
    return outer is None or (inner is not None and set(inner) <= set(outer))


def reach_of(db: Session) -> Reach:
    reach: Reach = db.info.get(_REACH)
    return reach


def limited(db: Session, reach: Reach) -> Session:
    """For a session that has not begun."""
    if reach is not None:
        db.info[_REACH] = reach
        event.listen(db, "after_begin", _limit_connection)
        event.listen(db, "after_flush", _refuse_rows_outside)
    return db


@contextmanager
def everywhere(db: Session) -> Iterator[None]:
    """For a check or a consequence that must be right whoever calls. Show the caller nothing that it reads."""
    if (reach := reach_of(db)) is None:
        yield
        return
    db.flush()
    connection = db.connection()
    own, connection.dialect, db.info[_REACH] = connection.dialect, connection.engine.dialect, None
    try:
        yield
        db.flush()
    finally:
        connection.dialect, db.info[_REACH] = own, reach


def _limit_connection(db: Session, _: object, connection: Connection) -> None:
    if (reach := reach_of(db)) is None or connection.dialect is not connection.engine.dialect:
        return
    # Sign-offs, messages and the audit log stay with a landscape that was merged into another.
    landscapes = Base.metadata.tables["landscapes"].c
    merged = connection.scalars(select(landscapes.id).where(landscapes.successor_id.in_(reach)))
    ids = ", ".join(map(str, sorted({*reach, *merged})))

    def fill_in(_: object, __: object, sql: str, parameters: object, context: Any, ___: bool) -> tuple[str, object]:
        if context is not None and context.compiled is None:
            _refuse_text(sql)
        return sql.replace(ties.REACH, ids), parameters

    event.listen(connection, "before_cursor_execute", fill_in, retval=True)
    connection.dialect = _limiting(connection.dialect)


@lru_cache(maxsize=4)
def _limiting(dialect: Dialect) -> Dialect:
    """Compiled statements are cached by dialect, so limited and unlimited ones are never mixed up."""
    twin = copy.copy(dialect)
    twin.statement_compiler = type("LimitingCompiler", (_Limiting, dialect.statement_compiler), {})
    return twin


class _Limiting(SQLCompiler):
    def visit_table(self, table: Any, asfrom: bool = False, iscrud: bool = False, *args: Any, **kw: Any) -> str:
        written: str = super().visit_table(table, asfrom, iscrud, *args, **kw)  # type: ignore[no-untyped-call]
        if not asfrom or iscrud or table.name not in Base.metadata.tables:
            return written
        rows = f"(SELECT * FROM {table.name} WHERE {self._condition(table.name)})"
        is_aliased = getattr(kw.get("enclosing_alias"), "element", None) is table
        return rows if is_aliased else f"{rows} AS {written.split()[-1]}"

    def visit_insert(self, insert_stmt: Any, *args: Any, **kw: Any) -> Any:
        _refuse_common(insert_stmt.table.name)
        return super().visit_insert(insert_stmt, *args, **kw)  # type: ignore[no-untyped-call]

    def visit_update(self, update_stmt: Any, *args: Any, **kw: Any) -> Any:
        return super().visit_update(self._within(update_stmt), *args, **kw)

    def visit_delete(self, delete_stmt: Any, *args: Any, **kw: Any) -> Any:
        return super().visit_delete(self._within(delete_stmt), *args, **kw)  # type: ignore[no-untyped-call]

    def visit_textclause(self, textclause: Any, *args: Any, **kw: Any) -> Any:
        _refuse_text(textclause.text)
        return super().visit_textclause(textclause, *args, **kw)  # type: ignore[no-untyped-call]

    def _within(self, change: Any) -> Any:
        _refuse_common(change.table.name)
        return change.where(literal_column(self._condition(change.table.name)))

    def _condition(self, name: str) -> str:
        return ties.condition(name, self.dialect.name) or "1 = 0"


def _refuse_common(name: str) -> None:
    if name in ties.COMMON | ties.CLOSED:
        raise Forbidden(NEEDS_ALL)


def _refuse_text(sql: str) -> None:
    if named := set(re.findall(r"\w+", sql.lower())) & Base.metadata.tables.keys():
        raise RuntimeError(f"SQL in plain text cannot be limited to landscapes: {', '.join(sorted(named))}")


def _refuse_rows_outside(db: Session, _: object) -> None:
    """A caller cannot write a row that they could not read, such as a maintenance window for everything."""
    if reach_of(db) is None:
        return
    written: dict[Mapper[Any], set[tuple[Any, ...]]] = defaultdict(set)
    for row in (*db.new, *db.dirty):
        if row.__tablename__ != "audit_log":
            written[mapper := object_mapper(row)].add(tuple(mapper.primary_key_from_instance(row)))
    for mapper, keys in written.items():
        seen = select(func.count()).select_from(mapper.local_table).where(tuple_(*mapper.primary_key).in_(keys))
        if db.connection().scalar(seen) != len(keys):
            raise Forbidden(NEEDS_ALL)
