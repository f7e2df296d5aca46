"""Hosts keep their readiness for Premium SSD v2 and NVMe. The evaluation that follows an upgrade fills it."""

import sqlalchemy as sa
from alembic import op

revision = "0037"
down_revision = "0036"

_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "host_readiness",
        sa.Column("host_id", _ID, sa.ForeignKey("hosts.id", name="fk_host_readiness_host_id"), nullable=False),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("label", "premium_v2", "nvme")),
        sa.Column("verdicts", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("host_id", name="pk_host_readiness"),
    )
    op.create_index("ix_host_readiness_label", "host_readiness", ["label"])
