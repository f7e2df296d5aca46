"""A VM with a sign of SAP is a host before its first report."""

import sqlalchemy as sa
from alembic import op

revision = "0025"
down_revision = "0024"

_NUMBER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.add_column("azure_subscriptions", sa.Column("refused", sa.JSON(), nullable=False, server_default="[]"))
    op.add_column("azure_subscriptions", sa.Column("step", sa.Text()))
    op.add_column("azure_subscriptions", sa.Column("first_sweep_at", _TIME))
    op.add_column("azure_subscriptions", sa.Column("policy_version", _NUMBER))
    op.add_column("azure_vms", sa.Column("host_name", sa.Text()))
    op.add_column("azure_vms", sa.Column("registration", sa.JSON()))
    op.add_column("azure_vms", sa.Column("given_sid", sa.Text()))
    op.add_column("azure_vms", sa.Column("sign", sa.JSON()))
    op.add_column("azure_vms", sa.Column("sign_lost_at", _TIME))
    op.add_column("azure_vms", sa.Column("placed_in", _NUMBER))
    op.add_column("azure_vms", sa.Column("named_landscape", sa.Text()))
    op.create_index("ix_azure_vms_host_name", "azure_vms", ["host_name"])
    # No tag changes the environment of a system that people have worked with already.
    op.add_column("systems", sa.Column("environment_is_chosen", sa.Boolean(), nullable=False, server_default=sa.true()))
    op.add_column("host_states", sa.Column("is_azure_stale", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.create_index("ix_host_states_is_azure_stale", "host_states", ["is_azure_stale"])
    op.create_table(
        "azure_unattached_disks",
        sa.Column("resource_id", sa.Text(), nullable=False),
        sa.Column("subscription_id", sa.Text(), nullable=False),
        sa.Column("resource_group", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("location", sa.Text()),
        sa.Column("storage_type", sa.Text()),
        sa.Column("size_gib", _NUMBER),
        sa.Column("tier", sa.Text()),
        sa.Column("iops", _NUMBER),
        sa.Column("mbps", _NUMBER),
        sa.Column("observed_at", _TIME, nullable=False),
        sa.PrimaryKeyConstraint("resource_id", name="pk_azure_unattached_disks"),
    )
    op.create_index("ix_azure_unattached_disks_subscription_id", "azure_unattached_disks", ["subscription_id"])
    _allow_no_report()


def _allow_no_report() -> None:
    """SQLite must make the tables anew, with the same ids. That loses nothing, as no key to them cascades."""
    if is_sqlite := op.get_bind().dialect.name == "sqlite":
        op.execute("PRAGMA defer_foreign_keys=ON")
    for table, columns in {"host_states": ("report_id", "reported_at"), "snapshots": ("report_id",)}.items():
        with op.batch_alter_table(table, reflect_kwargs={"resolve_fks": False}) as batch:
            for column in columns:
                batch.alter_column(column, nullable=True)
    if is_sqlite:
        op.execute("PRAGMA defer_foreign_keys=OFF")
