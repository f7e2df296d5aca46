"""Prices are kept, and what Azure bills for each host."""

import sqlalchemy as sa
from alembic import op

revision = "0036"
down_revision = "0035"


def upgrade() -> None:
    op.create_table(
        "price_lists",
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("prices", sa.JSON()),
        sa.Column("regions", sa.JSON(), nullable=False),
        sa.Column("looked_at", sa.DateTime(timezone=True)),
        sa.Column("asked_at", sa.DateTime(timezone=True)),
        sa.Column("error", sa.Text()),
        sa.PrimaryKeyConstraint("kind", name="pk_price_lists"),
    )
    op.create_table(
        "host_bills",
        sa.Column("host_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        *(sa.Column(name, sa.JSON(), nullable=False) for name in ("regions", "stores", "fixes", "caveats")),
        sa.PrimaryKeyConstraint("host_id", name="pk_host_bills"),
        sa.ForeignKeyConstraint(["host_id"], ["hosts.id"], name="fk_host_bills_host_id"),
    )
