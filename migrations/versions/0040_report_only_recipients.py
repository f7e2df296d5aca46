"""A recipient can get the monthly report and no alerts."""

import sqlalchemy as sa
from alembic import op

revision = "0040"
down_revision = "0039"


def upgrade() -> None:
    op.add_column("alert_recipients", sa.Column("alerts", sa.Boolean(), nullable=False, server_default=sa.true()))
