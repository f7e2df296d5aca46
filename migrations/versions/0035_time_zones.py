"""Recipients and users get a time zone for their mail. Alerts remember how many writers they named."""

import sqlalchemy as sa
from alembic import op

revision = "0035"
down_revision = "0034"


def upgrade() -> None:
    op.add_column("alerts", sa.Column("told_writers", sa.JSON(), nullable=False, server_default="{}"))
    for table in ("alert_recipients", "users"):
        op.add_column(table, sa.Column("time_zone", sa.Text()))
