"""Which rows of each table a caller who is limited to some landscapes may see, as a condition in SQL.

A table that has a foreign key to a landscape, or to a table that is tied to one, needs no line here. Any other table
is closed to such callers until it has one.
"""

from functools import cache

from sqlalchemy import Column

from diskscape.server.db.base import Base

REACH = "__reach__"
"""Stands for the ids of the caller's landscapes, so that one compiled statement serves every caller."""

COMMON = {
    "policy_versions",
    "checklist_items",
    "azure_region_sizes",
    "azure_shares",
    "azure_share_listings",
    "price_lists",
    "served_address",
    "pulse",
}
"""Read by all, and changed only by those who have all landscapes."""
CLOSED = {"azure_unattached_disks", "sweep_alerts", "alert_routines", "thinning_schedule"}
_UNTIED = {"attempt_counts"}
"""Read and written by all."""
_NEAREST = ("landscape_id", "host_id", "system_id")
_PEOPLE = ("users", "api_tokens")


def _among(column: str, table: str, key: str, dialect: str) -> str:
    if table == "landscapes":
        return f"{column} IN ({REACH})"
    return f"{column} IN (SELECT {key} FROM {table} WHERE {condition(table, dialect)})"


def _listed(table: str, dialect: str, is_within: bool) -> str:
    """Whether `landscape_ids` names a landscape that is within the reach, or one that is beyond it."""
    each = "json_array_elements_text" if dialect == "postgresql" else "json_each"
    test = f"CAST(value AS BIGINT) {'IN' if is_within else 'NOT IN'} ({REACH})"
    return f"EXISTS (SELECT 1 FROM {each}({table}.landscape_ids) WHERE {test})"


def _wholly(table: str, dialect: str) -> str:
    return f"{table}.landscape_ids IS NOT NULL AND NOT {_listed(table, dialect, is_within=False)}"


@cache
def _declared(dialect: str) -> dict[str, str]:
    hosts = f"FROM hosts WHERE hosts.landscape_id IN ({REACH})"
    own_users = f"SELECT users.id FROM users WHERE {_wholly('users', dialect)}"
    return {
        **dict.fromkeys(COMMON | _UNTIED, "1 = 1"),
        **dict.fromkeys(CLOSED, "1 = 0"),
        "landscapes": f"landscapes.id IN ({REACH})",
        "systems": f"systems.landscape_id IN ({REACH}) AND NOT systems.is_vacated",
        # Colleagues, who can own a finding or decide on a waiver. Fewer than these can be managed.
        "users": f"users.landscape_ids IS NULL OR {_listed('users', dialect, is_within=True)}",
        "sessions": f"sessions.user_id IN ({own_users})",
        "api_tokens": f"{_wholly('api_tokens', dialect)} OR api_tokens.owner_id IN ({own_users})",
        "alert_recipients": _wholly("alert_recipients", dialect),
        "outbox_messages": _wholly("outbox_messages", dialect),
        "audit_log": f"audit_log.landscape_id IN ({REACH}) AND {_wholly('audit_log', dialect)} "
        f"AND (audit_log.host_id IS NULL OR audit_log.host_id IN (SELECT hosts.id {hosts}))",
        "host_claims": f"host_claims.landscape_id IN ({REACH}) "
        f"AND host_claims.existing_host_id IN (SELECT hosts.id {hosts})",
        "azure_vms": f"azure_vms.resource_id IN (SELECT hosts.resource_id {hosts})",
        "azure_subscriptions": f"azure_subscriptions.id IN (SELECT substr(hosts.resource_id, 16, 36) {hosts})",
        "owed_work": f"owed_work.kind <> 'judge-host' OR owed_work.key IN (SELECT CAST(hosts.id AS TEXT) {hosts})",
    }


@cache
def condition(name: str, dialect: str) -> str | None:
    """None if the table is neither declared nor tied."""
    if declared := _declared(dialect).get(name):
        return f"({declared})"
    ties: dict[Column[object], str] = {}
    for key in sorted(Base.metadata.tables[name].foreign_keys, key=lambda key: key.parent.name):
        parent = key.column.table.name
        if parent not in {name, *_PEOPLE, *COMMON, *_UNTIED} and condition(parent, dialect):
            ties[key.parent] = _among(f"{name}.{key.parent.name}", parent, f"{parent}.{key.column.name}", dialect)
    if certain := [column for column in ties if not column.nullable]:
        return ties[min(certain, key=lambda column: (*_NEAREST, column.name).index(column.name))]
    return f"({' OR '.join(ties.values())})" if ties else None
