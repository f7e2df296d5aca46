"""What lets a report go unjudged, search terms, and judging in bulk."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("host_states", sa.Column("expected", sa.JSON(), nullable=True))
    op.add_column("host_states", sa.Column("search_terms", sa.Text(), server_default="", nullable=False))
    op.add_column("owed_work", sa.Column("in_bulk", sa.Boolean(), server_default=sa.false(), nullable=False))
    # It is the earliest `reported_at` of the system's hosts, and is now read from there.
    op.drop_column("system_states", "oldest_report_at")
