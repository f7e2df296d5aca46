"""What has been asked of Azure Monitor, for each subscription and each host."""

import sqlalchemy as sa
from alembic import op

revision = "0034"
down_revision = "0033"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "monitor_budgets",
        sa.Column("subscription_id", sa.Text(), nullable=False),
        sa.Column("started_at", TIME, nullable=False),
        sa.Column("next_at", TIME, nullable=False),
        sa.Column("spent", sa.JSON(), nullable=False),
        sa.Column("paused_until", TIME),
        sa.Column("pause_reason", sa.Text()),
        sa.Column("is_behind", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("subscription_id"),
        sa.ForeignKeyConstraint(["subscription_id"], ["azure_subscriptions.id"]),
    )
    op.create_table(
        "monitor_states",
        sa.Column("host_id", INTEGER, nullable=False, autoincrement=False),
        sa.Column("held", sa.JSON(), nullable=False),
        sa.Column("wanted", sa.JSON(), nullable=False),
        sa.Column("wanted_at", TIME),
        sa.Column("turn_at", TIME),
        sa.PrimaryKeyConstraint("host_id"),
        sa.ForeignKeyConstraint(["host_id"], ["hosts.id"]),
    )
    op.create_index("ix_monitor_states_wanted_at", "monitor_states", ["wanted_at"])
