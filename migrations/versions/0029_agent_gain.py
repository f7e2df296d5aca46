"""Coverage is ordered by what an agent would settle on each host, and VMs whose facts are old are found quickly."""

import sqlalchemy as sa
from alembic import op

revision = "0029"
down_revision = "0028"


def upgrade() -> None:
    number = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
    op.add_column("host_states", sa.Column("agent_weight", number, nullable=False, server_default="0"))
    op.add_column("host_states", sa.Column("agent_gain", sa.Text(), nullable=False, server_default=""))
    op.create_index("ix_azure_vms_observed_at", "azure_vms", ["observed_at"])
