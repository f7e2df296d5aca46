"""Alembic's entry point. `diskscape` passes its connection; the `alembic` command uses the DISKSCAPE_ settings."""

from typing import Any, Literal

from alembic import context
from sqlalchemy import Connection

from diskscape.server.db.base import UtcDateTime
from diskscape.server.db.engine import connect
from diskscape.server.db.tables import Base
from diskscape.server.settings import load_settings


def _render(kind: str, item: Any, _: object) -> str | Literal[False]:
    """Migrations must not import the models, which change."""
    return "sa.DateTime(timezone=True)" if kind == "type" and isinstance(item, UtcDateTime) else False


def _run(connection: Connection) -> None:
    context.configure(connection=connection, target_metadata=Base.metadata, render_as_batch=True, render_item=_render)
    with context.begin_transaction():
        context.run_migrations()


if given := context.config.attributes.get("connection"):
    _run(given)
else:
    with connect(load_settings()).begin() as connection:
        _run(connection)
