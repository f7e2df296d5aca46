"""Changes in Azure keep who wrote to them."""

import sqlalchemy as sa
from alembic import op

revision = "0031"
down_revision = "0030"

_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "azure_changes",
        sa.Column("id", _ID, nullable=False),
        sa.Column("host_id", _ID, sa.ForeignKey("hosts.id", name="fk_azure_changes_host_id"), nullable=False),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("subscription_id", "state")),
        *(sa.Column(name, sa.JSON(), nullable=False) for name in ("resources", "writes")),
        *(sa.Column(name, _TIME, nullable=False) for name in ("since", "at", "until")),
        *(sa.Column(name, _TIME) for name in ("shown_at", "ask_at", "news_at", "mailed_at")),
        sa.Column("mailed_writers", _ID, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_azure_changes"),
    )
    for columns in (["host_id", "at"], ["ask_at"], ["news_at"], ["mailed_at"]):
        op.create_index(f"ix_azure_changes_{'_'.join(columns)}", "azure_changes", columns)
