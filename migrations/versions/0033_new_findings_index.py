"""The findings that are new this week are counted from their index alone, whatever else they are filtered by."""

import sqlalchemy as sa
from alembic import op

revision = "0033"
down_revision = "0032"


def upgrade() -> None:
    is_open, columns = sa.text("closed_at IS NULL"), ["opened_at", "id", "severity_rank", "host_id", "waived"]
    op.drop_index("ix_findings_open_by_age", "findings")
    op.create_index("ix_findings_open_by_age", "findings", columns, postgresql_where=is_open, sqlite_where=is_open)
