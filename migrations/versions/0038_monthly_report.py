"""Recipients can choose the monthly report, for which the times at which a system is OK are recorded."""

import sqlalchemy as sa
from alembic import op

revision = "0038"
down_revision = "0037"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.add_column("alert_recipients", sa.Column("monthly_since", sa.DateTime(timezone=True)))
    op.add_column("alert_recipients", sa.Column("reported_month", sa.Text()))
    op.create_table(
        "ok_periods",
        sa.Column("system_id", INTEGER, sa.ForeignKey("systems.id"), primary_key=True),
        sa.Column("since", sa.DateTime(timezone=True), primary_key=True),
        sa.Column("until", sa.DateTime(timezone=True), nullable=False, index=True),
    )
