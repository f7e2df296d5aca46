"""An import can say in which time zone its recordings were made."""

import sqlalchemy as sa
from alembic import op

revision = "0032"
down_revision = "0031"


def upgrade() -> None:
    op.add_column("load_arrivals", sa.Column("zone", sa.Text(), nullable=False, server_default="UTC"))
