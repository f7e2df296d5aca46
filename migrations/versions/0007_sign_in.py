"""Single sign-on, idle sessions, rate limits, rotated tokens and revoked agent credentials."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.add_column("users", sa.Column("oidc_issuer", sa.Text(), nullable=True))
    op.add_column("users", sa.Column("oidc_subject", sa.Text(), nullable=True))
    op.add_column("users", sa.Column("role_withdrawn_at", TIME, nullable=True))
    op.create_index("ix_users_oidc_issuer_oidc_subject", "users", ["oidc_issuer", "oidc_subject"], unique=True)
    op.add_column("sessions", sa.Column("active_at", TIME, nullable=True))
    op.add_column("sessions", sa.Column("address", sa.Text(), server_default="", nullable=False))
    op.add_column("sessions", sa.Column("user_agent", sa.Text(), server_default="", nullable=False))
    op.add_column("api_tokens", sa.Column("rotated_at", TIME, nullable=True))
    op.add_column("agent_credentials", sa.Column("revoked_by", sa.Text(), nullable=True))
    op.create_table(
        "attempt_counts",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("attempts", INTEGER, nullable=False),
        sa.Column("resets_at", TIME, nullable=False),
        sa.PrimaryKeyConstraint("key", name="pk_attempt_counts"),
    )
    op.create_index("ix_attempt_counts_resets_at", "attempt_counts", ["resets_at"])
