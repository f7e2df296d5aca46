"""Users, tokens and recipients can be limited to landscapes. Those that exist keep all of them."""

import sqlalchemy as sa
from alembic import op

revision = "0027"
down_revision = "0026"


def upgrade() -> None:
    integer = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
    for table in ("users", "api_tokens", "alert_recipients", "outbox_messages", "audit_log"):
        op.add_column(table, sa.Column("landscape_ids", sa.JSON()))
    op.add_column("users", sa.Column("landscape_ids_by_role", sa.JSON()))
    op.add_column("audit_log", sa.Column("landscape_id", integer))
    op.add_column("audit_log", sa.Column("host_id", integer))
    op.create_index("ix_audit_log_landscape_id", "audit_log", ["landscape_id"])
    for table in ("hosts", "systems", "enrolment_tokens", "host_claims"):
        op.create_index(f"ix_{table}_landscape_id", table, ["landscape_id"])
    op.add_column("systems", sa.Column("is_vacated", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("enrolment_tokens", sa.Column("is_limited", sa.Boolean(), nullable=False, server_default=sa.false()))
    # Alembic would rebuild the table on SQLite to add the reference.
    op.execute(
        f"ALTER TABLE landscapes ADD COLUMN successor_id {integer.compile(op.get_bind().dialect)} "
        "CONSTRAINT fk_landscapes_successor_id REFERENCES landscapes (id)"
    )
