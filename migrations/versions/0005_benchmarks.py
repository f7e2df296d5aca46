"""Benchmark runs, each with its output and the layout that it ran on."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "benchmark_runs",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("host_id", INTEGER, nullable=False),
        sa.Column("mount", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("batch", sa.Text(), nullable=False),
        sa.Column("ran_at", TIME, nullable=False),
        sa.Column("stored_at", TIME, nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("added_by", sa.Text(), nullable=True),
        sa.Column("profile", sa.Text(), nullable=True),
        sa.Column("warm", sa.Boolean(), nullable=False),
        sa.Column("forced", sa.Boolean(), nullable=False),
        sa.Column("size_bytes", INTEGER, nullable=True),
        sa.Column("job", sa.Text(), nullable=True),
        sa.Column("output", sa.Text(), nullable=False),
        sa.Column("run", sa.JSON(), nullable=False),
        sa.Column("layout", sa.JSON(), nullable=False),
        sa.Column("vm", sa.JSON(), nullable=False),
        sa.Column("facts", sa.JSON(), nullable=False),
        sa.Column("outdated", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["host_id"], ["hosts.id"], name=op.f("fk_benchmark_runs_host_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_benchmark_runs")),
        sa.UniqueConstraint("host_id", "key", name=op.f("uq_benchmark_runs_host_id_key")),
        # A link to a removed run must not come to show another.
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_benchmark_runs_host_id_mount"), "benchmark_runs", ["host_id", "mount"])
    op.create_index(op.f("ix_benchmark_runs_ran_at"), "benchmark_runs", ["ran_at"])
