"""Queries for findings."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, Select, SQLColumnExpression, UnaryExpression, exists, func, literal_column, select
from sqlalchemy.orm import Session

from diskscape.core.model.levels import SEVERITY_RANK
from diskscape.server.db.accounts import User
from diskscape.server.db.audit import Actor, fields
from diskscape.server.db.history import FindingDueDate, FindingOwner
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import Finding, FindingSystem, HostState
from diskscape.server.db.policy import System
from diskscape.server.db.text_search import has_text
from diskscape.server.landscape.schemas import FindingFilter, FindingOrder, FindingOut, OwnerOut, SystemRef
from diskscape.server.web import Selection

_FINDING = TypeAdapter(FindingOut)
FindingQuery = Select[Finding, str, str, datetime | None]
_NEW_FOR = timedelta(days=7)
_WORST_FIRST = (Finding.severity_rank == literal_column("0"), Finding.waived, Finding.severity_rank.desc())


def every_finding() -> FindingQuery:
    """Closed ones too."""
    query = select(Finding, Host.name, Host.landscape, HostState.reported_at)
    # The database drops an outer join that it does not need, as for counting.
    query = query.outerjoin(Host, Host.id == Finding.host_id).outerjoin(HostState, HostState.host_id == Finding.host_id)
    return query.order_by(*_WORST_FIRST, Host.name, Finding.mount, Finding.id)


def open_findings() -> FindingQuery:
    return every_finding().where(Finding.closed_at.is_(None))


def as_owner(user: User) -> OwnerOut:
    return OwnerOut(id=user.id, name=(user.display_name or user.username) + ("" if user.active else " (deactivated)"))


def counts_for(system_ids: Iterable[int] | Select[int]) -> ColumnElement[bool]:
    ids = system_ids if isinstance(system_ids, Select) else list(system_ids)
    return Finding.id.in_(select(FindingSystem.finding_id).where(FindingSystem.system_id.in_(ids)).correlate(None))


def systems_named(sid: str) -> Select[int]:
    """The systems with this SID, and those that they name as their database."""
    named = System.sid == sid.upper()
    return select(System.id).where(named | System.id.in_(select(System.database_system_id).where(named)))


def matching(filters: FindingFilter, actor: Actor) -> FindingQuery:
    return open_findings().where(*conditions(filters, actor))


def conditions(filters: FindingFilter, actor: Actor) -> Iterator[ColumnElement[bool]]:
    """Each is on the table of findings alone, so that any query of it can take them."""
    if filters.sid:
        yield counts_for(systems_named(filters.sid))
    if filters.severity:
        yield Finding.severity_rank == SEVERITY_RANK[filters.severity]
    if filters.rule:
        yield Finding.rule == filters.rule
    for word in (filters.q or "").split():
        yield _on_hosts(has_text(Host.name, word)) | has_text(Finding.mount, word) | counts_for(systems_named(word))
    if filters.landscape:
        yield _on_hosts(Host.is_in(filters.landscape))
    if filters.system == "none":
        yield ~exists().where(FindingSystem.finding_id == Finding.id).correlate(Finding)
    elif filters.system:
        yield counts_for([filters.system])
    if filters.owner == "none":
        yield ~exists().where(FindingOwner.finding_id == Finding.id).correlate(Finding)
    elif filters.owner:
        user_id = actor.user_id if filters.owner == "me" else filters.owner
        yield Finding.id.in_(select(FindingOwner.finding_id).filter_by(user_id=user_id).correlate(None))
    if filters.new:
        yield Finding.opened_at >= actor.now - _NEW_FOR
    if filters.suspected:
        yield Finding.suspected.expression
    if filters.due_before:
        due = select(FindingDueDate.finding_id).where(FindingDueDate.due_on < filters.due_before)
        yield Finding.id.in_(due.correlate(None))


def _on_hosts(condition: ColumnElement[bool]) -> ColumnElement[bool]:
    return Finding.host_id.in_(select(Host.id).where(condition).correlate(None))


def in_order(query: Selection, order: FindingOrder) -> Selection:
    """For a query from `every_finding`. Findings with no owner or no due date come last in both directions."""
    if order.sort == "severity":
        least_first = (_WORST_FIRST[0].desc(), Finding.waived.desc(), Finding.severity_rank, Host.name, Finding.id)
        # Not by mount, which is in no index: every matching row would have to be read.
        return query.order_by(None).order_by(
            *(least_first if order.reverse else (*_WORST_FIRST, Host.name, Finding.id))
        )

    def turned(column: SQLColumnExpression[Any]) -> UnaryExpression[Any]:
        return column.desc() if order.reverse else column.asc()

    query = query.order_by(None)
    if order.sort == "owner":
        # Ranking the few users first is quicker than comparing a name for each finding.
        name = func.lower(func.coalesce(func.nullif(User.display_name, ""), User.username))
        users = select(User.id, func.row_number().over(order_by=(name, User.id)).label("place")).subquery()
        query = query.outerjoin(FindingOwner, FindingOwner.finding_id == Finding.id)
        query = query.outerjoin(users, users.c.id == FindingOwner.user_id)
        return query.order_by(turned(users.c.place).nulls_last(), Finding.severity_rank.desc(), Finding.id)
    if order.sort == "due":
        query = query.outerjoin(FindingDueDate, FindingDueDate.finding_id == Finding.id)
        return query.order_by(turned(FindingDueDate.due_on).nulls_last(), Finding.severity_rank.desc(), Finding.id)
    if order.sort == "host":
        # Every finding has a host. Saying so lets the database start from the index of their names.
        return query.where(Host.name.is_not(None)).order_by(turned(Host.name), Finding.id)
    columns: dict[str, list[SQLColumnExpression[Any]]] = {
        "rule": [Finding.rule, Finding.host_id],
        "system": [Finding.first_sid],
        "opened": [Finding.opened_at],
    }
    return query.order_by(*map(turned, [*columns[order.sort], Finding.id]))


def load(db: Session, query: FindingQuery) -> list[FindingOut]:
    rows = db.execute(query).all()
    links = select(FindingSystem.finding_id, System.id, System.sid).join(System).order_by(System.sid)
    systems = defaultdict(list)
    ids = [row[0].id for row in rows]
    for finding_id, system_id, sid in db.execute(links.where(FindingSystem.finding_id.in_(ids))):
        systems[finding_id].append(SystemRef(id=system_id, sid=sid))
    handed_out = select(Finding.id, User, FindingDueDate.due_on).select_from(Finding).where(Finding.id.in_(ids))
    handed = db.execute(handed_out.outerjoin(FindingDueDate).outerjoin(FindingOwner).outerjoin(User)).all()
    owners = {finding_id: as_owner(user) for finding_id, user, _ in handed if user}
    due_dates = {finding_id: due_on for finding_id, _, due_on in handed}
    return [
        _FINDING.validate_python(
            {
                **finding.view,
                **fields(finding, "id", "host_id", "opened_at", "changed_at", "held_reason", "waived"),
                "host": host,
                "landscape": landscape,
                "reported_at": reported_at or finding.opened_at,
                "has_reported": reported_at is not None,
                "systems": systems[finding.id],
                "owner": owners.get(finding.id),
                "due_on": due_dates.get(finding.id),
            }
        )
        for finding, host, landscape, reported_at in rows
    ]
