"""Load is kept: what reports have brought, the packed samples, their layouts, each day's use, and episodes."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0030"
down_revision = "0029"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
TIME = sa.DateTime(timezone=True)
TABLES: dict[str, tuple[list[str], dict[str, Any]]] = {
    "load_arrivals": (
        ["id"],
        {
            "id": INTEGER,
            "host_id": INTEGER,
            "hostname": sa.Text(),
            "collected_at": TIME,
            "from_agent": sa.Boolean(),
            "body": sa.LargeBinary(),
        },
    ),
    "load_states": (
        ["host_id"],
        {"host_id": INTEGER, "revision": INTEGER, "last_sample_at": TIME, "problems": sa.JSON(), "problems_at": TIME},
    ),
    "load_layouts": (
        ["id"],
        {
            "id": INTEGER,
            "host_id": INTEGER,
            "since": TIME,
            "seen_until": TIME,
            "digest": sa.Text(),
            "layout": sa.LargeBinary(),
        },
    ),
    "load_blocks": (
        ["host_id", "step", "start"],
        {
            "host_id": INTEGER,
            "step": INTEGER,
            "start": INTEGER,
            "expires_at": TIME,
            "sources": sa.JSON(),
            "is_partly_thinned": sa.Boolean(),
            "data": sa.LargeBinary(),
        },
    ),
    "load_days": (
        ["host_id", "start"],
        {"host_id": INTEGER, "start": INTEGER, "whole": sa.LargeBinary(), "hours": sa.LargeBinary()},
    ),
    "load_episodes": (
        ["id"],
        {
            "id": INTEGER,
            "host_id": INTEGER,
            "started_at": TIME,
            "ended_at": TIME,
            "seconds": INTEGER,
            "sids": sa.JSON(),
            "view": sa.JSON(),
        },
    ),
}
OPTIONAL = ("last_sample_at", "problems_at")


def upgrade() -> None:
    for table, (key, columns) in TABLES.items():
        op.create_table(
            table,
            *(sa.Column(name, kind, nullable=name in OPTIONAL) for name, kind in columns.items()),
            sa.PrimaryKeyConstraint(*key, name=f"pk_{table}"),
            sa.ForeignKeyConstraint(["host_id"], ["hosts.id"], name=f"fk_{table}_host_id"),
        )
    op.create_index("ix_load_layouts_host_id", "load_layouts", ["host_id"])
    op.create_index("ix_load_episodes_ended_at", "load_episodes", ["ended_at"])
    op.create_index("ix_load_episodes_host_id_ended_at", "load_episodes", ["host_id", "ended_at"])
