"""Puts contents in the place of the configured database: wholly, or not at all."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import sqlalchemy as sa
from sqlalchemy.exc import DatabaseError
from sqlalchemy.orm import Session

from diskscape.server.db.audit import Actor, audit
from diskscape.server.db.engine import connect, lock
from diskscape.server.db.migrate import known_revision
from diskscape.server.db.moved import refuse_if_moved, unmark_moved
from diskscape.server.db.postgresql import require_right_to_create, require_utf8, take_any_time
from diskscape.server.db.read_only import sqlite_file, sqlite_snapshot
from diskscape.server.errors import Conflict
from diskscape.server.operations.backup.contents import Contents, has_rows, own_tables
from diskscape.server.operations.backup.file import sync_folder
from diskscape.server.operations.backup.loading import load
from diskscape.server.operations.checks import counted, first_line
from diskscape.server.operations.data_folder import sole_server
from diskscape.server.runtime import wall_clock
from diskscape.server.settings import Settings

STOP_FIRST = "Stop the server, workers and beat first. Nothing was changed."
_HOLDS_DATA = (
    "The database already holds data, and nothing was changed. To replace it, keep a copy with `diskscape backup "
    "FILE`, then add --replace."
)
# Of another user's session, PostgreSQL hides the kind but shows the user. Its own processes have none.
_OTHER_SESSIONS = sa.text(
    "SELECT usename FROM pg_stat_activity WHERE datname = current_database() AND usename IS NOT NULL "
    "AND coalesce(backend_type, 'client backend') = 'client backend' AND pid <> pg_backend_pid()"
)
_BECOME_OWNER = sa.text(
    "SELECT set_config('role', pg_get_userbyid(relowner), true) FROM pg_class "
    "WHERE oid = to_regclass('alembic_version')"
)
_TRIGGER_FUNCTIONS = sa.text(
    "SELECT DISTINCT CAST(CAST(tgfoid AS regprocedure) AS text) FROM pg_trigger "
    "WHERE NOT tgisinternal AND CAST(CAST(tgrelid AS regclass) AS text) = ANY(:tables)"
)
_LOOKS_FOR_OTHERS, _SECONDS_BETWEEN_LOOKS = 10, 0.2


def restore(settings: Settings, contents: Contents, replace: bool, action: str = "database.restore") -> Path | None:
    """Returns where a replaced SQLite database is kept."""
    if not settings.database_url:
        return _restore_sqlite(settings, contents, replace, action)
    with _transaction(settings) as db:
        require_utf8(db.connection())
        take_any_time(db.connection())
        lock(db, "migration")
        _clear_postgresql(db.connection(), replace)
        _load_and_audit(db, contents, action)
    return None


@contextmanager
def _transaction(settings: Settings) -> Iterator[Session]:
    engine = connect(settings)
    try:
        with Session(engine) as db, db.begin():
            yield db
    finally:
        engine.dispose()


def _load_and_audit(db: Session, contents: Contents, action: str) -> None:
    load(db.connection(), contents)
    source = contents.manifest.model_dump(mode="json", exclude={"tables"})
    audit(db, Actor("command line", wall_clock()), action, "database", after=source)


def _holds_data(db: sa.Connection) -> bool:
    revision = known_revision(db)
    return revision is not None and any(has_rows(db, table) for table in own_tables(db, revision))


def _clear_postgresql(db: sa.Connection, replace: bool) -> None:
    if _holds_data(db) and not replace:
        raise Conflict(_HOLDS_DATA)
    _refuse_other_sessions(db)
    # Tables made under an administrator's login would be closed to the server.
    db.execute(_BECOME_OWNER)
    require_right_to_create(db)
    if revision := known_revision(db):
        names = [table.name for table in own_tables(db, revision)]
        functions = db.scalars(_TRIGGER_FUNCTIONS, {"tables": names}).all()
        quoted = map(db.dialect.identifier_preparer.quote, [*names, "alembic_version"])
        db.exec_driver_sql(f"DROP TABLE {', '.join(quoted)}")
        for function in functions:
            db.exec_driver_sql(f"DROP FUNCTION {function}")


def _refuse_other_sessions(db: sa.Connection) -> None:
    """A session that has just ended, or a health check's, is gone in a moment."""
    for _ in range(_LOOKS_FOR_OTHERS):
        db.execute(sa.select(sa.func.pg_stat_clear_snapshot()))
        if not (others := db.scalars(_OTHER_SESSIONS).all()):
            return
        time.sleep(_SECONDS_BETWEEN_LOOKS)
    users = ", ".join(sorted(set(others)))
    raise Conflict(f"The database is in use by {counted(len(others), 'other session')} of {users}. {STOP_FIRST}")


def _restore_sqlite(settings: Settings, contents: Contents, replace: bool, action: str) -> Path | None:
    """The new file is built aside, so that even one that can no longer be read can be replaced."""
    path = sqlite_file(settings).resolve()
    if not replace:
        refuse_if_moved(sqlite_file(settings))
    with sole_server(settings, STOP_FIRST), TemporaryDirectory(prefix=".restore-", dir=path.parent) as folder:
        is_worth_keeping = path.exists() and _may_be_replaced(path, replace)
        aside = settings.model_copy(update={"data_dir": Path(folder)})
        with _transaction(aside) as db:
            _load_and_audit(db, contents, action)
        if os.geteuid() == 0:
            # Run through sudo, it must not leave files that the server's own user cannot open.
            owner = (path if path.exists() else path.parent).stat()
            for made in (sqlite_file(aside), settings.data_dir / "server.lock"):
                os.chown(made, owner.st_uid, owner.st_gid)
        kept = path.with_name(f"{path.name}.replaced-{wall_clock():%Y%m%d-%H%M%S-%f}") if is_worth_keeping else None
        _put_aside(path, kept)
        sqlite_file(aside).replace(path)
        sync_folder(path.parent)
        unmark_moved(sqlite_file(settings))
    return kept


def _may_be_replaced(path: Path, replace: bool) -> bool:
    """Refuses if not. Returns whether the file holds anything."""
    try:
        with sqlite_snapshot(path) as db:
            holds_data, refusal = _holds_data(db), _HOLDS_DATA
    except DatabaseError as error:
        holds_data, refusal = (
            True,
            f"{path} cannot be read: {first_line(error)}. To replace it, add --replace.",
        )
    if holds_data and not replace:
        raise Conflict(refusal)
    return holds_data


def _put_aside(path: Path, kept: Path | None) -> None:
    log = Path(f"{path}-wal")
    if path.exists():
        with suppress(sqlite3.DatabaseError):
            with closing(sqlite3.connect(path)) as last:
                last.execute("SELECT 1 FROM sqlite_master").fetchall()
            # The last connection to close folds the log into the file, so one that is still there is in use.
            if log.exists():
                raise Conflict(f"Another process has {path} open. {STOP_FIRST}")
    if kept:
        path.rename(kept)
        with suppress(FileNotFoundError):
            log.rename(f"{kept}-wal")
    # SQLite would apply an old log to the new file.
    for leftover in (log, Path(f"{path}-shm")):
        leftover.unlink(missing_ok=True)
