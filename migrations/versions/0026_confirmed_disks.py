"""A role that is confirmed for a LUN names the disk that was there."""

import sqlalchemy as sa
from alembic import op

revision = "0026"
down_revision = "0025"


def upgrade() -> None:
    op.add_column("corrections", sa.Column("disk", sa.Text()))
