"""Waivers, checklists, sign-offs, and the mail address of a user."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "checklist_items",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("description", sa.Text(), nullable=False),
        sa.Column("active", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_checklist_items"),
    )
    op.create_table(
        "checklist_ticks",
        sa.Column("system_id", INTEGER, nullable=False),
        sa.Column("item_id", INTEGER, nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("description", sa.Text(), nullable=False),
        sa.Column("comment", sa.Text(), nullable=False),
        sa.Column("link", sa.Text(), nullable=True),
        sa.Column("ticked_by", sa.Text(), nullable=False),
        sa.Column("ticked_at", TIME, nullable=False),
        sa.ForeignKeyConstraint(["item_id"], ["checklist_items.id"], name="fk_checklist_ticks_item_id"),
        sa.ForeignKeyConstraint(["system_id"], ["systems.id"], name="fk_checklist_ticks_system_id"),
        sa.PrimaryKeyConstraint("system_id", "item_id", name="pk_checklist_ticks"),
    )
    op.create_table(
        "submissions",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("system_id", INTEGER, nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("bound", sa.JSON(), nullable=False),
        sa.Column("comment", sa.Text(), nullable=False),
        sa.Column("submitted_by", sa.Text(), nullable=False),
        sa.Column("submitter_id", INTEGER, nullable=False),
        sa.Column("submitted_at", TIME, nullable=False),
        sa.Column("decision", sa.Text(), nullable=True),
        sa.Column("decided_by", sa.Text(), nullable=True),
        sa.Column("decided_at", TIME, nullable=True),
        sa.Column("decision_comment", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["submitter_id"], ["users.id"], name="fk_submissions_submitter_id"),
        sa.ForeignKeyConstraint(["system_id"], ["systems.id"], name="fk_submissions_system_id"),
        sa.PrimaryKeyConstraint("id", name="pk_submissions"),
    )
    op.create_index("ix_submissions_system_id", "submissions", ["system_id"])
    op.create_table(
        "signoffs",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("system_id", INTEGER, nullable=False),
        sa.Column("submission_id", INTEGER, nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("seal", sa.Text(), nullable=False),
        sa.Column("record", sa.JSON(), nullable=False),
        sa.Column("signed_by", sa.Text(), nullable=False),
        sa.Column("signer_id", INTEGER, nullable=False),
        sa.Column("signed_at", TIME, nullable=False),
        sa.ForeignKeyConstraint(["signer_id"], ["users.id"], name="fk_signoffs_signer_id"),
        sa.ForeignKeyConstraint(["submission_id"], ["submissions.id"], name="fk_signoffs_submission_id"),
        sa.ForeignKeyConstraint(["system_id"], ["systems.id"], name="fk_signoffs_system_id"),
        sa.PrimaryKeyConstraint("id", name="pk_signoffs"),
        sa.UniqueConstraint("submission_id", name="uq_signoffs_submission_id"),
    )
    op.create_index("ix_signoffs_system_id", "signoffs", ["system_id"])
    op.create_table(
        "waivers",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("finding_id", INTEGER, nullable=True),
        sa.Column("system_id", INTEGER, nullable=True),
        sa.Column("item", sa.Text(), nullable=True),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("covers", sa.JSON(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("ticket", sa.Text(), nullable=False),
        sa.Column("expires_at", TIME, nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("requested_by", sa.Text(), nullable=False),
        sa.Column("requester_id", INTEGER, nullable=False),
        sa.Column("requested_at", TIME, nullable=False),
        sa.Column("decided_by", sa.Text(), nullable=True),
        sa.Column("decider_id", INTEGER, nullable=True),
        sa.Column("decided_at", TIME, nullable=True),
        sa.Column("decision_comment", sa.Text(), nullable=True),
        sa.Column("ended_at", TIME, nullable=True),
        sa.Column("ended_because", sa.Text(), nullable=True),
        sa.Column("owes_mail", sa.Boolean(), nullable=False),
        sa.Column("warned", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["decider_id"], ["users.id"], name="fk_waivers_decider_id"),
        sa.ForeignKeyConstraint(["finding_id"], ["findings.id"], name="fk_waivers_finding_id"),
        sa.ForeignKeyConstraint(["requester_id"], ["users.id"], name="fk_waivers_requester_id"),
        sa.ForeignKeyConstraint(["system_id"], ["systems.id"], name="fk_waivers_system_id"),
        sa.PrimaryKeyConstraint("id", name="pk_waivers"),
    )
    op.create_index("ix_waivers_finding_id", "waivers", ["finding_id"])
    op.create_index("ix_waivers_owes_mail", "waivers", ["owes_mail"])
    op.create_index("ix_waivers_state", "waivers", ["state"])
    op.create_index("ix_waivers_system_id", "waivers", ["system_id"])
    op.create_table(
        "golives",
        sa.Column("system_id", INTEGER, nullable=False),
        sa.Column("planned_on", sa.Date(), nullable=True),
        sa.Column("allow_metadata", sa.Boolean(), nullable=False),
        sa.Column("signoff_id", INTEGER, nullable=True),
        sa.Column("changed", sa.Boolean(), nullable=False),
        sa.Column("told_of_change", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["signoff_id"], ["signoffs.id"], name="fk_golives_signoff_id"),
        sa.ForeignKeyConstraint(["system_id"], ["systems.id"], name="fk_golives_system_id"),
        sa.PrimaryKeyConstraint("system_id", name="pk_golives"),
    )
    op.create_table(
        "revocations",
        sa.Column("signoff_id", INTEGER, nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("revoked_by", sa.Text(), nullable=False),
        sa.Column("revoked_at", TIME, nullable=False),
        sa.ForeignKeyConstraint(["signoff_id"], ["signoffs.id"], name="fk_revocations_signoff_id"),
        sa.PrimaryKeyConstraint("signoff_id", name="pk_revocations"),
    )
    op.create_table(
        "signed_evidence",
        sa.Column("signoff_id", INTEGER, nullable=False),
        sa.Column("report_id", INTEGER, nullable=False),
        sa.Column("snapshot_id", INTEGER, nullable=True),
        sa.ForeignKeyConstraint(["report_id"], ["reports.id"], name="fk_signed_evidence_report_id"),
        sa.ForeignKeyConstraint(["signoff_id"], ["signoffs.id"], name="fk_signed_evidence_signoff_id"),
        sa.ForeignKeyConstraint(["snapshot_id"], ["snapshots.id"], name="fk_signed_evidence_snapshot_id"),
        sa.PrimaryKeyConstraint("signoff_id", "report_id", name="pk_signed_evidence"),
    )
    op.create_index("ix_signed_evidence_report_id", "signed_evidence", ["report_id"])
    op.create_index("ix_signed_evidence_snapshot_id", "signed_evidence", ["snapshot_id"])
    op.add_column("findings", sa.Column("waived", sa.Boolean(), server_default=sa.false(), nullable=False))
    op.add_column("host_states", sa.Column("passed", sa.JSON(), nullable=True))
    op.add_column("system_states", sa.Column("waived", INTEGER, server_default="0", nullable=False))
    op.add_column("users", sa.Column("email", sa.Text(), server_default="", nullable=False))
    _make_signoffs_immutable()


def _make_signoffs_immutable() -> None:
    message, tables = "'a sign-off is never changed or deleted'", ("signoffs", "signed_evidence", "revocations")
    if op.get_bind().dialect.name == "sqlite":
        refuse = f"BEGIN SELECT RAISE(ABORT, {message}); END"
        for table in tables:
            for verb in ("update", "delete"):
                op.execute(f"CREATE TRIGGER {table}_no_{verb} BEFORE {verb} ON {table} {refuse}")
        return
    refuse = f"$$ BEGIN RAISE EXCEPTION {message}; END $$"
    op.execute(f"CREATE FUNCTION refuse_signoff_change() RETURNS trigger LANGUAGE plpgsql AS {refuse}")
    for table in tables:
        op.execute(
            f"CREATE TRIGGER {table}_immutable BEFORE UPDATE OR DELETE OR TRUNCATE ON {table} "
            "EXECUTE FUNCTION refuse_signoff_change()"
        )
