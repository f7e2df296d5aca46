"""Versions of the policy, the cause of each finding event, each host's plan and memory, and retired hosts."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "policy_versions",
        sa.Column("version", INTEGER, autoincrement=False, nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("comment", sa.Text(), nullable=False),
        sa.Column("made_by", sa.Text(), nullable=False),
        sa.Column("made_at", TIME, nullable=False),
        sa.PrimaryKeyConstraint("version", name="pk_policy_versions"),
    )
    op.add_column("finding_events", sa.Column("cause", sa.Text(), nullable=True))
    op.add_column("host_states", sa.Column("plan", sa.JSON(), nullable=True))
    op.add_column("host_states", sa.Column("memory", sa.JSON(), nullable=True))
    op.add_column("host_states", sa.Column("arm_since", TIME, nullable=True))
    op.add_column("hosts", sa.Column("retired_at", TIME, nullable=True))
