"""What lets a report go unjudged, search terms, judging in bulk, and indexes for large landscapes."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("host_states", sa.Column("expected", sa.JSON(), nullable=True))
    op.add_column("host_states", sa.Column("search_terms", sa.Text(), server_default="", nullable=False))
    op.add_column("host_states", sa.Column("lacks_evidence", sa.Boolean(), server_default=sa.false(), nullable=False))
    op.execute("UPDATE host_states SET lacks_evidence = json_array_length(not_evaluated) > 0")
    op.create_index("ix_host_states_reported_at", "host_states", ["reported_at"])
    is_open, order = sa.text("closed_at IS NULL"), ("(severity_rank = 0)", "waived", "severity_rank DESC")
    op.drop_index("ix_findings_open", "findings")
    op.create_index(
        "ix_findings_open", "findings", [*map(sa.text, order)], postgresql_where=is_open, sqlite_where=is_open
    )
    op.add_column("owed_work", sa.Column("in_bulk", sa.Boolean(), server_default=sa.false(), nullable=False))
    # It is the earliest `reported_at` of the system's hosts, and is now read from there.
    op.drop_column("system_states", "oldest_report_at")
