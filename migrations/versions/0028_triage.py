"""Findings get due dates, and the columns that their table sorts by. The search learns roles and volume groups."""

import re
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0028"
down_revision = "0027"

_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_OPEN = sa.text("closed_at IS NULL")
_INDEXES = {
    "rule": ["rule", "host_id", "id", "severity_rank", "waived", "suspected", "is_of_volume"],
    "age": ["opened_at", "id"],
    "sid": ["first_sid", "id"],
}


def upgrade() -> None:
    op.create_table(
        "finding_due_dates",
        sa.Column("finding_id", _ID, sa.ForeignKey("findings.id", name="fk_finding_due_dates_finding_id")),
        sa.Column("due_on", sa.Date(), nullable=False),
        sa.PrimaryKeyConstraint("finding_id", name="pk_finding_due_dates"),
    )
    for name in ("suspected", "is_of_volume"):
        op.add_column("findings", sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("findings", sa.Column("first_sid", sa.Text()))
    _fill_findings()
    for name, columns in _INDEXES.items():
        op.create_index(f"ix_findings_open_by_{name}", "findings", columns, postgresql_where=_OPEN, sqlite_where=_OPEN)
    _rewrite_search_terms()


def _fill_findings() -> None:
    op.execute(
        "UPDATE findings SET first_sid = (SELECT min(sid) FROM systems JOIN finding_systems ON system_id = systems.id"
        " WHERE finding_id = findings.id) WHERE closed_at IS NULL"
    )
    db, read = op.get_bind(), sa.text("SELECT id, subject, mount, view FROM findings WHERE closed_at IS NULL")
    rows = [
        {
            "id": key,
            "suspected": view.get("suspected", False),
            "whole": bool(mount or view.get("volume")) and not subject.startswith("lun:"),
        }
        for key, subject, mount, view in db.execute(read.columns(view=sa.JSON))
    ]
    if rows:
        db.execute(sa.text("UPDATE findings SET suspected = :suspected, is_of_volume = :whole WHERE id = :id"), rows)


def _rewrite_search_terms() -> None:
    db, read = op.get_bind(), sa.text("SELECT topology FROM host_states WHERE host_id = :id").columns(topology=sa.JSON)
    for key in db.scalars(sa.text("SELECT host_id FROM host_states")).all():
        terms = (term for term in _terms(db.scalar(read, {"id": key}) or {}) if term[1])
        text = "\n".join(
            "\t".join(re.sub(r"[\x00-\x1f\ud800-\udfff]", " ", part or "") for part in term) for term in terms
        )
        db.execute(
            sa.text("UPDATE host_states SET search_terms = :text WHERE host_id = :id"), {"id": key, "text": text}
        )


def _terms(topology: dict[str, Any]) -> Iterator[tuple[str | None, ...]]:
    for each in (it for kind in ("volumes", "disk_groups", "raw_devices") for it in topology.get(kind, ())):
        group = "/".join(filter(None, [each["vg"], each["lv"]]))
        details = " ".join(filter(None, [each["database"], *each["roles"], group]))
        yield "mount", each.get("mount") or each.get("key") or each.get("name"), details, " ".join(each["sids"])
    for disk in topology.get("disks", ()):
        yield "disk", disk["name"], "", ""
    for share in (it for each in topology.get("volumes", ()) for it in each.get("shares", ())):
        yield "disk", share.get("name"), share.get("resource_id"), ""
    yield "vm", (topology.get("vm") or {}).get("name"), "", ""
