"""Load that waits to be read keeps the error of its host's clock."""

import sqlalchemy as sa
from alembic import op

revision = "0039"
down_revision = "0038"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.add_column("load_arrivals", sa.Column("clock_behind", INTEGER, nullable=False, server_default="0"))
