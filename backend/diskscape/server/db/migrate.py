"""Brings the database's schema up to date with Alembic."""

from contextlib import nullcontext
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from filelock import FileLock
from sqlalchemy import Connection, Engine
from sqlalchemy.orm import Session

import diskscape
from diskscape.server.db.engine import lock
from diskscape.server.errors import Conflict


def alembic_config(connection: Connection) -> Config:
    package = Path(diskscape.__file__).parent
    # A wheel carries the migrations inside the package; a checkout has them at its root.
    folder = package / "migrations" if (package / "migrations").is_dir() else package.parents[1] / "migrations"
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(folder).replace("%", "%%"))
    return config


def migrate(engine: Engine) -> None:
    guard = FileLock(f"{engine.url.database}.migration.lock") if engine.dialect.name == "sqlite" else nullcontext()
    with guard, Session(engine) as db, db.begin():
        lock(db, "migration")
        config = alembic_config(db.connection())
        known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
        if MigrationContext.configure(db.connection()).get_current_revision() not in {*known, None}:
            raise Conflict("The database was written by a newer Diskscape. Upgrade Diskscape; nothing was changed.")
        command.upgrade(config, "head")
