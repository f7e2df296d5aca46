"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "azure_region_sizes",
        sa.Column("location", sa.Text(), nullable=False),
        sa.Column("read_at", TIME, nullable=False),
        sa.Column("limits", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("location", name="pk_azure_region_sizes"),
    )
    op.create_table(
        "azure_subscriptions",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("next_sweep_at", TIME, nullable=False),
        sa.Column("throttled_until", TIME, nullable=True),
        sa.Column("last_attempt_at", TIME, nullable=True),
        sa.Column("last_success_at", TIME, nullable=True),
        sa.Column("vm_count", INTEGER, nullable=True),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("warnings", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_azure_subscriptions"),
    )
    op.create_table(
        "azure_vms",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("resource_id", sa.Text(), nullable=False),
        sa.Column("subscription_id", sa.Text(), nullable=False),
        sa.Column("resource_group", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("os_type", sa.Text(), nullable=True),
        sa.Column("power_state", sa.Text(), nullable=True),
        sa.Column("facts", sa.JSON(), nullable=False),
        sa.Column("since", TIME, nullable=False),
        sa.Column("observed_at", TIME, nullable=False),
        sa.Column("dismissed_at", TIME, nullable=True),
        sa.PrimaryKeyConstraint("id", name="pk_azure_vms"),
        sa.UniqueConstraint("resource_id", name="uq_azure_vms_resource_id"),
    )
    op.create_index("ix_azure_vms_subscription_id_resource_group", "azure_vms", ["subscription_id", "resource_group"])

    op.create_table(
        "enrolment_tokens",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("landscape", sa.Text(), nullable=False),
        sa.Column("token_hash", sa.Text(), nullable=False),
        sa.Column("hosts_enrolled", INTEGER, nullable=False),
        sa.Column("created_by", sa.Text(), nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.Column("expires_at", TIME, nullable=False),
        sa.Column("revoked_at", TIME, nullable=True),
        sa.PrimaryKeyConstraint("id", name="pk_enrolment_tokens"),
        sa.UniqueConstraint("token_hash", name="uq_enrolment_tokens_token_hash"),
    )
    op.create_table(
        "hosts",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("landscape", sa.Text(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("resource_id", sa.Text(), nullable=True),
        sa.Column("dmi_uuid", sa.Text(), nullable=True),
        sa.Column("created_at", TIME, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_hosts"),
    )
    op.create_index("ix_hosts_dmi_uuid", "hosts", ["dmi_uuid"])
    op.create_index("ix_hosts_name", "hosts", ["name"])
    op.create_index("ix_hosts_resource_id", "hosts", ["resource_id"])

    op.create_table(
        "owed_work",
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("generation", INTEGER, nullable=False),
        sa.Column("failures", INTEGER, nullable=False),
        sa.Column("send_at", TIME, nullable=False),
        sa.Column("leased_until", TIME, nullable=True),
        sa.Column("holder", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("kind", "key", name="pk_owed_work"),
    )
    op.create_index("ix_owed_work_send_at", "owed_work", ["send_at"])

    op.create_table(
        "systems",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("sid", sa.Text(), nullable=False),
        sa.Column("landscape", sa.Text(), nullable=False),
        sa.Column("environment", sa.Text(), nullable=False),
        sa.Column("description", sa.Text(), nullable=False),
        sa.Column("application_only", sa.Boolean(), nullable=False),
        sa.Column("database_system_id", INTEGER, nullable=True),
        sa.ForeignKeyConstraint(["database_system_id"], ["systems.id"], name="fk_systems_database_system_id"),
        sa.PrimaryKeyConstraint("id", name="pk_systems"),
        sa.UniqueConstraint("sid", "landscape", name="uq_systems_sid_landscape"),
    )
    op.create_index("ix_systems_database_system_id", "systems", ["database_system_id"])

    op.create_table(
        "users",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("username", sa.Text(), nullable=False),
        sa.Column("display_name", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("password_hash", sa.Text(), nullable=False),
        sa.Column("password_is_temporary", sa.Boolean(), nullable=False),
        sa.Column("active", sa.Boolean(), nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.Column("last_sign_in_at", TIME, nullable=True),
        sa.PrimaryKeyConstraint("id", name="pk_users"),
        sa.UniqueConstraint("username", name="uq_users_username"),
    )
    op.create_table(
        "agent_credentials",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("host_id", INTEGER, nullable=False),
        sa.Column("secret_hash", sa.Text(), nullable=False),
        sa.Column("dmi_uuid", sa.Text(), nullable=True),
        sa.Column("resource_id", sa.Text(), nullable=True),
        sa.Column("created_at", TIME, nullable=False),
        sa.Column("revoked_at", TIME, nullable=True),
        sa.ForeignKeyConstraint(["host_id"], ["hosts.id"], name="fk_agent_credentials_host_id"),
        sa.PrimaryKeyConstraint("id", name="pk_agent_credentials"),
    )
    op.create_index("ix_agent_credentials_host_id", "agent_credentials", ["host_id"])
    op.create_index("ix_agent_credentials_secret_hash", "agent_credentials", ["secret_hash"])

    op.create_table(
        "api_tokens",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("token_hash", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("owner_id", INTEGER, nullable=True),
        sa.Column("created_at", TIME, nullable=False),
        sa.Column("expires_at", TIME, nullable=True),
        sa.Column("revoked_at", TIME, nullable=True),
        sa.ForeignKeyConstraint(["owner_id"], ["users.id"], name="fk_api_tokens_owner_id"),
        sa.PrimaryKeyConstraint("id", name="pk_api_tokens"),
        sa.UniqueConstraint("token_hash", name="uq_api_tokens_token_hash"),
    )
    op.create_table(
        "audit_log",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("at", TIME, nullable=False),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("user_id", INTEGER, nullable=True),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("target", sa.Text(), nullable=False),
        sa.Column("before", sa.JSON(), nullable=True),
        sa.Column("after", sa.JSON(), nullable=True),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name="fk_audit_log_user_id"),
        sa.PrimaryKeyConstraint("id", name="pk_audit_log"),
    )
    op.create_index("ix_audit_log_at", "audit_log", ["at"])

    op.create_table(
        "azure_vm_versions",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("vm_id", INTEGER, nullable=False),
        sa.Column("since", TIME, nullable=False),
        sa.Column("facts", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["vm_id"], ["azure_vms.id"], name="fk_azure_vm_versions_vm_id"),
        sa.PrimaryKeyConstraint("id", name="pk_azure_vm_versions"),
    )
    op.create_index("ix_azure_vm_versions_vm_id_since", "azure_vm_versions", ["vm_id", "since"])

    op.create_table(
        "corrections",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("host_id", INTEGER, nullable=False),
        sa.Column("mount", sa.Text(), nullable=True),
        sa.Column("sid", sa.Text(), nullable=True),
        sa.Column("role", sa.Text(), nullable=True),
        sa.Column("database", sa.Text(), nullable=True),
        sa.Column("made_by", sa.Text(), nullable=False),
        sa.Column("made_at", TIME, nullable=False),
        sa.ForeignKeyConstraint(["host_id"], ["hosts.id"], name="fk_corrections_host_id"),
        sa.PrimaryKeyConstraint("id", name="pk_corrections"),
    )
    op.create_index("ix_corrections_host_id", "corrections", ["host_id"])

    op.create_table(
        "findings",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("host_id", INTEGER, nullable=False),
        sa.Column("rule", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("mount", sa.Text(), nullable=True),
        sa.Column("severity", sa.Text(), nullable=False),
        sa.Column("severity_rank", INTEGER, nullable=False),
        sa.Column("view", sa.JSON(), nullable=False),
        sa.Column("relies_on", sa.JSON(), nullable=False),
        sa.Column("held_reason", sa.Text(), nullable=True),
        sa.Column("opened_at", TIME, nullable=False),
        sa.Column("changed_at", TIME, nullable=False),
        sa.Column("closed_at", TIME, nullable=True),
        sa.ForeignKeyConstraint(["host_id"], ["hosts.id"], name="fk_findings_host_id"),
        sa.PrimaryKeyConstraint("id", name="pk_findings"),
    )
    op.create_index("ix_findings_host_id_closed_at", "findings", ["host_id", "closed_at"])
    op.create_index(
        "ix_findings_open",
        "findings",
        ["severity_rank", "id"],
        postgresql_where=sa.text("closed_at IS NULL"),
        sqlite_where=sa.text("closed_at IS NULL"),
    )

    op.create_table(
        "host_claims",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("existing_host_id", INTEGER, nullable=False),
        sa.Column("secret_hash", sa.Text(), nullable=False),
        sa.Column("hostname", sa.Text(), nullable=False),
        sa.Column("landscape", sa.Text(), nullable=False),
        sa.Column("dmi_uuid", sa.Text(), nullable=True),
        sa.Column("resource_id", sa.Text(), nullable=True),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("first_seen_at", TIME, nullable=False),
        sa.Column("last_seen_at", TIME, nullable=False),
        sa.Column("decision", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["existing_host_id"], ["hosts.id"], name="fk_host_claims_existing_host_id"),
        sa.PrimaryKeyConstraint("id", name="pk_host_claims"),
    )
    op.create_index("ix_host_claims_secret_hash", "host_claims", ["secret_hash"])

    op.create_table(
        "reports",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("uuid", sa.Text(), nullable=False),
        sa.Column("host_id", INTEGER, nullable=False),
        sa.Column("hostname", sa.Text(), nullable=False),
        sa.Column("agent_version", sa.Text(), nullable=True),
        sa.Column("collected_at", TIME, nullable=False),
        sa.Column("received_at", TIME, nullable=False),
        sa.Column("judged_at", TIME, nullable=True),
        sa.Column("fingerprint", sa.Text(), nullable=True),
        sa.Column("keep", sa.Boolean(), nullable=False),
        sa.Column("body", sa.LargeBinary(), nullable=True),
        sa.ForeignKeyConstraint(["host_id"], ["hosts.id"], name="fk_reports_host_id"),
        sa.PrimaryKeyConstraint("id", name="pk_reports"),
        sa.UniqueConstraint("uuid", name="uq_reports_uuid"),
    )
    op.create_index("ix_reports_host_id_collected_at", "reports", ["host_id", "collected_at"])

    op.create_table(
        "sessions",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("token_hash", sa.Text(), nullable=False),
        sa.Column("user_id", INTEGER, nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.Column("expires_at", TIME, nullable=False),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name="fk_sessions_user_id"),
        sa.PrimaryKeyConstraint("id", name="pk_sessions"),
        sa.UniqueConstraint("token_hash", name="uq_sessions_token_hash"),
    )
    op.create_index("ix_sessions_user_id", "sessions", ["user_id"])

    op.create_table(
        "space_samples",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("host_id", INTEGER, nullable=False),
        sa.Column("at", TIME, nullable=False),
        sa.Column("first_of_day", sa.Boolean(), nullable=False),
        sa.Column("bytes_by_mount", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["host_id"], ["hosts.id"], name="fk_space_samples_host_id"),
        sa.PrimaryKeyConstraint("id", name="pk_space_samples"),
    )
    op.create_index("ix_space_samples_host_id_at", "space_samples", ["host_id", "at"])

    op.create_table(
        "system_hosts",
        sa.Column("system_id", INTEGER, nullable=False),
        sa.Column("host_id", INTEGER, nullable=False),
        sa.Column("databases", sa.JSON(), nullable=False),
        sa.Column("has_database_volume", sa.Boolean(), nullable=False),
        sa.Column("blind_reason", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["host_id"], ["hosts.id"], name="fk_system_hosts_host_id"),
        sa.ForeignKeyConstraint(["system_id"], ["systems.id"], name="fk_system_hosts_system_id"),
        sa.PrimaryKeyConstraint("system_id", "host_id", name="pk_system_hosts"),
    )
    op.create_index("ix_system_hosts_host_id", "system_hosts", ["host_id"])

    op.create_table(
        "system_states",
        sa.Column("system_id", INTEGER, nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("status_rank", INTEGER, nullable=False),
        sa.Column("unknown_reason", sa.Text(), nullable=True),
        sa.Column("databases", sa.Text(), nullable=False),
        sa.Column("host_names", sa.Text(), nullable=False),
        sa.Column("critical", INTEGER, nullable=False),
        sa.Column("warning", INTEGER, nullable=False),
        sa.Column("info", INTEGER, nullable=False),
        sa.Column("oldest_report_at", TIME, nullable=False),
        sa.ForeignKeyConstraint(["system_id"], ["systems.id"], name="fk_system_states_system_id"),
        sa.PrimaryKeyConstraint("system_id", name="pk_system_states"),
    )
    op.create_index("ix_system_states_status_rank", "system_states", ["status_rank"])

    op.create_table(
        "finding_events",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("finding_id", INTEGER, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("at", TIME, nullable=False),
        sa.Column("recorded_at", TIME, nullable=False),
        sa.Column("severity", sa.Text(), nullable=False),
        sa.Column("detail", sa.JSON(), nullable=False),
        sa.Column("rule_version", INTEGER, nullable=False),
        sa.Column("policy_version", INTEGER, nullable=False),
        sa.ForeignKeyConstraint(["finding_id"], ["findings.id"], name="fk_finding_events_finding_id"),
        sa.PrimaryKeyConstraint("id", name="pk_finding_events"),
    )
    op.create_index("ix_finding_events_at", "finding_events", ["at"])
    op.create_index("ix_finding_events_finding_id", "finding_events", ["finding_id"])

    op.create_table(
        "finding_systems",
        sa.Column("system_id", INTEGER, nullable=False),
        sa.Column("finding_id", INTEGER, nullable=False),
        sa.ForeignKeyConstraint(["finding_id"], ["findings.id"], name="fk_finding_systems_finding_id"),
        sa.ForeignKeyConstraint(["system_id"], ["systems.id"], name="fk_finding_systems_system_id"),
        sa.PrimaryKeyConstraint("system_id", "finding_id", name="pk_finding_systems"),
    )
    op.create_index("ix_finding_systems_finding_id", "finding_systems", ["finding_id"])

    op.create_table(
        "host_states",
        sa.Column("host_id", INTEGER, nullable=False),
        sa.Column("report_id", INTEGER, nullable=False),
        sa.Column("reported_at", TIME, nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("status_rank", INTEGER, nullable=False),
        sa.Column("vm_size", sa.Text(), nullable=True),
        sa.Column("azure_source", sa.Text(), nullable=True),
        sa.Column("topology", sa.JSON(), nullable=True),
        sa.Column("not_evaluated", sa.JSON(), nullable=False),
        sa.Column("problems", sa.JSON(), nullable=False),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("awaits_arm", sa.Boolean(), nullable=False),
        sa.Column("policy_digest", sa.Text(), nullable=True),
        sa.Column("judged_by", sa.Text(), nullable=False),
        sa.Column("judged_at", TIME, nullable=False),
        sa.Column("rejudge_at", TIME, nullable=True),
        sa.ForeignKeyConstraint(["host_id"], ["hosts.id"], name="fk_host_states_host_id"),
        sa.ForeignKeyConstraint(["report_id"], ["reports.id"], name="fk_host_states_report_id"),
        sa.PrimaryKeyConstraint("host_id", name="pk_host_states"),
    )
    op.create_index("ix_host_states_rejudge_at", "host_states", ["rejudge_at"])
    op.create_index("ix_host_states_report_id", "host_states", ["report_id"])

    op.create_table(
        "snapshots",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("host_id", INTEGER, nullable=False),
        sa.Column("report_id", INTEGER, nullable=False),
        sa.Column("at", TIME, nullable=False),
        sa.Column("cause", sa.Text(), nullable=False),
        sa.Column("configuration", sa.JSON(), nullable=False),
        sa.Column("topology", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["host_id"], ["hosts.id"], name="fk_snapshots_host_id"),
        sa.ForeignKeyConstraint(["report_id"], ["reports.id"], name="fk_snapshots_report_id"),
        sa.PrimaryKeyConstraint("id", name="pk_snapshots"),
    )
    op.create_index("ix_snapshots_host_id_id", "snapshots", ["host_id", "id"])
    op.create_index("ix_snapshots_report_id", "snapshots", ["report_id"])
    _make_audit_log_append_only()


def _make_audit_log_append_only() -> None:
    message = "'the audit log is append-only'"
    if op.get_bind().dialect.name == "sqlite":
        for verb in ("update", "delete"):
            refuse = f"BEGIN SELECT RAISE(ABORT, {message}); END"
            op.execute(f"CREATE TRIGGER audit_log_no_{verb} BEFORE {verb} ON audit_log {refuse}")
    else:
        refuse = f"$$ BEGIN RAISE EXCEPTION {message}; END $$"
        op.execute(f"CREATE FUNCTION refuse_audit_change() RETURNS trigger LANGUAGE plpgsql AS {refuse}")
        op.execute(
            "CREATE TRIGGER audit_log_append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON audit_log "
            "EXECUTE FUNCTION refuse_audit_change()"
        )
