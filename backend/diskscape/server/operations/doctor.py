"""Tests what Diskscape depends on. It needs no running server, and creates, changes and migrates nothing."""

import re
from collections.abc import Callable, Collection, Iterator

from sqlalchemy import Connection, inspect, text
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session

from diskscape.server.db.migrate import UnknownRevision, head, known_revision
from diskscape.server.db.postgresql import require_right_to_create, require_utf8
from diskscape.server.db.read_only import snapshot
from diskscape.server.errors import Invalid, NotFound, Refusal, UnusableDatabase
from diskscape.server.operations import probes
from diskscape.server.operations.checks import Check, counted, first_line
from diskscape.server.operations.data_folder import check_data_folder
from diskscape.server.operations.heartbeat import check_heartbeat, heartbeat_age
from diskscape.server.runtime import wall_clock
from diskscape.server.settings import Settings, load_settings

_MIGRATE = "Run `diskscape migrate`, or start the server."
_RESTORE = "Stop the server, and run `diskscape restore FILE --replace`, which keeps the damaged file."


def check_database(settings: Settings) -> Check:
    try:
        with snapshot(settings) as db:
            require_utf8(db)
            revision = known_revision(db)
            fault = _unfit_postgresql(db, revision) if settings.database_url else _damaged_sqlite(db)
            return fault or check_revision(db, revision)
    except NotFound as error:
        return Check(
            "warning", str(error), "The first `diskscape serve` creates it. Otherwise check DISKSCAPE_DATA_DIR."
        )
    except UnusableDatabase as error:
        return Check("failed", error.fault, error.cure)
    except UnknownRevision as error:
        return Check("failed", str(error), "Install the version that wrote it, or restore an older backup elsewhere.")
    except DBAPIError as error:
        if settings.database_url:
            cure = "Check that PostgreSQL runs, and the host, database, user and password in DISKSCAPE_DATABASE_URL."
        else:
            cure = "Check the data folder. If the file is damaged, run `diskscape restore FILE --replace`."
        return Check("failed", f"It cannot be used: {first_line(error)}.", cure)


def check_revision(db: Connection, revision: str | None) -> Check:
    version = ".".join(map(str, db.dialect.server_version_info or ()))
    product = f"{'SQLite' if db.dialect.name == 'sqlite' else 'PostgreSQL'} {version}"
    if revision is None and (others := sorted(set(inspect(db).get_table_names()) - {"alembic_version"})):
        detail = f"{product} holds {counted(len(others), 'table')}, such as {others[0]}, but no Diskscape schema."
        return Check("warning", detail, f"Check that this is the right database. If so: {_MIGRATE}")
    if revision is None:
        return Check("warning", f"{product} answers, and has no tables yet.", _MIGRATE)
    if revision != head():
        detail = f"{product} is at revision {revision}, and this version needs {head()}."
        return Check("warning", detail, f"Make a backup with `diskscape backup FILE`. {_MIGRATE}")
    return Check("ok", f"{product}, at the current revision {revision}.")


def _damaged_sqlite(db: Connection) -> Check | None:
    """This reads the whole file, which is why the status page does without it."""
    if (verdict := db.exec_driver_sql("PRAGMA quick_check(1)").scalar_one()) == "ok":
        return None
    return Check("failed", f"The SQLite file is damaged: {verdict.splitlines()[-1]}.", _RESTORE)


def _unfit_postgresql(db: Connection, revision: str | None) -> Check | None:
    if db.scalar(text("SELECT pg_is_in_recovery() OR current_setting('default_transaction_read_only')::boolean")):
        cure = "Point DISKSCAPE_DATABASE_URL at the primary. A managed server also turns read-only when it is full."
        return Check("failed", "PostgreSQL is read-only.", cure)
    if revision != head():
        require_right_to_create(db)
    return None


def check_worker(settings: Settings) -> Check:
    try:
        with snapshot(settings) as connection, Session(connection) as db:
            age = heartbeat_age(db, wall_clock()) if known_revision(connection) else None
    except NotFound:
        age = None
    except (DBAPIError, Refusal) as error:
        return Check("unknown", f"The database could not be queried: {first_line(error)}.", "Fix the database first.")
    return check_heartbeat(age, settings)


def check_dashboard(_: Settings) -> Check:
    from diskscape.server.dashboard import STATIC, agent_zipapp

    cure = "In a checkout run `make setup`; otherwise install the package again."
    try:
        assets = re.findall(r'(?:src|href)="/(assets/[^"]+)"', (STATIC / "index.html").read_text(encoding="utf-8"))
        agent_zipapp()
    except (OSError, Refusal) as error:
        return Check("failed", f"The dashboard or the agent is missing: {first_line(error)}.", cure)
    if missing := [name for name in assets if not (STATIC / name).is_file()]:
        return Check("failed", f"The dashboard lacks {missing[0]}.", cure)
    return Check("ok", "The dashboard and the agent are in place.")


def check_pdf_font(_: Settings) -> Check:
    from diskscape.server.pdf.fonts import REGULAR, font_for

    if font_for("\u4e2d", REGULAR) is None:
        detail = "A go-live PDF cannot show Chinese, Japanese or Korean text."
        return Check("warning", detail, "Install the font WenQuanYi Micro Hei (Debian: fonts-wqy-microhei).")
    return Check("ok", "All fonts load, including the one for Chinese, Japanese and Korean.")


CHECKS: dict[str, Callable[[Settings], Check]] = {
    "data-folder": check_data_folder,
    "database": check_database,
    "redis": probes.check_redis,
    "worker": check_worker,
    "smtp": probes.check_smtp,
    "azure": probes.check_azure,
    "oidc": probes.check_oidc,
    "public-url": probes.check_public_url,
    "dashboard": check_dashboard,
    "pdf-font": check_pdf_font,
}


def examine(only: Collection[str] = ()) -> Iterator[tuple[str, Check]]:
    """With bad settings nothing else is tried, since it is not known what to try."""
    warnings: list[str] = []
    try:
        settings = load_settings(warnings.append)
    except Invalid as error:
        detail = "; ".join(map(str.strip, str(error).splitlines()))
        yield "settings", Check("failed", detail, "Correct it, and run this again.")
        return
    if not only or "settings" in only:
        doubt = Check("warning", " ".join(warnings), "Correct or remove it.")
        yield "settings", doubt if warnings else Check("ok", "All are valid.")
    for name, check in CHECKS.items():
        if not only or name in only:
            try:
                result = check(settings)
            except Exception as error:
                detail = f"The check stopped with {type(error).__name__}: {first_line(error)}."
                cure = "Fix what the error names. If that is one of Diskscape's own files, install Diskscape again."
                result = Check("unknown", detail, cure)
            yield name, result
