"""Alerts: the outbox, recipients and maintenance windows."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
TIME = sa.DateTime(timezone=True)

# Nobody has been told of the findings that are open already. With this cause they go out as one summary.
OWE_ONE_SUMMARY = """
    INSERT INTO alerts (
        host_id, rule, subject, finding_id, view, cause, changed_at, pending_since, look_at,
        system_ids, told_luns, improved_at, thread
    )
    SELECT host_id, rule, subject, id, view, 'upgrade', changed_at, changed_at, changed_at, '[]', '[]', '[]', '{}'
    FROM findings WHERE closed_at IS NULL AND severity <> 'info'
"""


def upgrade() -> None:
    op.create_table(
        "alert_recipients",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("secret_url", sa.Text(), nullable=True),
        sa.Column("sids", sa.JSON(), nullable=False),
        sa.Column("environments", sa.JSON(), nullable=False),
        sa.Column("least_severity", sa.Text(), nullable=False),
        sa.Column("reminder", sa.Boolean(), nullable=False),
        sa.Column("digest", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_alert_recipients"),
    )
    op.create_table(
        "alert_routines",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("due_at", TIME, nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_alert_routines"),
    )
    op.create_table(
        "outbox_messages",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("message_id", sa.Text(), nullable=False),
        sa.Column("replies_to", sa.JSON(), nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("tone", sa.Text(), nullable=False),
        sa.Column("letter", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_outbox_messages"),
        sa.UniqueConstraint("message_id", name="uq_outbox_messages_message_id"),
    )
    op.create_index("ix_outbox_messages_created_at", "outbox_messages", ["created_at"])
    op.create_table(
        "served_address",
        sa.Column("id", INTEGER, autoincrement=False, nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_served_address"),
    )
    op.create_table(
        "sweep_alerts",
        sa.Column("subscription_id", sa.Text(), nullable=False),
        sa.Column("failing_since", TIME, nullable=False),
        sa.Column("failures", INTEGER, nullable=False),
        sa.Column("recovered_at", TIME, nullable=True),
        sa.Column("told", sa.Boolean(), nullable=False),
        sa.Column("thread", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("subscription_id", name="pk_sweep_alerts"),
    )
    op.create_table(
        "maintenance_windows",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("system_id", INTEGER, nullable=True),
        sa.Column("host_id", INTEGER, nullable=True),
        sa.Column("starts_at", TIME, nullable=False),
        sa.Column("ends_at", TIME, nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("made_by", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["host_id"], ["hosts.id"], name="fk_maintenance_windows_host_id"),
        sa.ForeignKeyConstraint(["system_id"], ["systems.id"], name="fk_maintenance_windows_system_id"),
        sa.PrimaryKeyConstraint("id", name="pk_maintenance_windows"),
    )
    op.create_index("ix_maintenance_windows_ends_at", "maintenance_windows", ["ends_at"])
    op.create_table(
        "outbox_deliveries",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("message_id", INTEGER, nullable=False),
        sa.Column("channel", sa.Text(), nullable=False),
        sa.Column("reader", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("attempts", INTEGER, nullable=False),
        sa.Column("next_attempt_at", TIME, nullable=False),
        sa.Column("last_attempt_at", TIME, nullable=True),
        sa.Column("last_error", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["message_id"], ["outbox_messages.id"], name="fk_outbox_deliveries_message_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_outbox_deliveries"),
    )
    op.create_index("ix_outbox_deliveries_message_id", "outbox_deliveries", ["message_id"])
    op.create_index("ix_outbox_deliveries_state_channel", "outbox_deliveries", ["state", "channel"])
    op.create_table(
        "alerts",
        sa.Column("host_id", INTEGER, nullable=False),
        sa.Column("rule", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("finding_id", INTEGER, nullable=False),
        sa.Column("view", sa.JSON(), nullable=False),
        sa.Column("ending", sa.Text(), nullable=True),
        sa.Column("system_ids", sa.JSON(), nullable=False),
        sa.Column("cause", sa.Text(), nullable=False),
        sa.Column("changed_at", TIME, nullable=False),
        sa.Column("pending_since", TIME, nullable=True),
        sa.Column("look_at", TIME, nullable=True),
        sa.Column("held_by", sa.Text(), nullable=True),
        sa.Column("told_severity", sa.Text(), nullable=True),
        sa.Column("told_luns", sa.JSON(), nullable=False),
        sa.Column("told_at", TIME, nullable=True),
        sa.Column("improved_at", sa.JSON(), nullable=False),
        sa.Column("thread", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["finding_id"], ["findings.id"], name="fk_alerts_finding_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["host_id"], ["hosts.id"], name="fk_alerts_host_id"),
        sa.PrimaryKeyConstraint("host_id", "rule", "subject", name="pk_alerts"),
    )
    op.create_index("ix_alerts_finding_id", "alerts", ["finding_id"])
    op.create_index("ix_alerts_look_at", "alerts", ["look_at"])
    op.execute(OWE_ONE_SUMMARY)
