"""Queries for systems."""

from datetime import datetime

from sqlalchemy import Select, case, func, or_, select
from sqlalchemy.orm import Session, aliased

from diskscape.server.db.audit import fields
from diskscape.server.db.azure import Vm
from diskscape.server.db.golive import GoLive, Signoff
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import HostState, Membership, SystemState
from diskscape.server.db.policy import System
from diskscape.server.db.text_search import has_text
from diskscape.server.landscape import copies, hosts
from diskscape.server.landscape.schemas import SystemFilter, SystemOut
from diskscape.server.policy import versions

SystemQuery = Select[System, SystemState, System]


def matching(filters: SystemFilter) -> SystemQuery:
    """Worst first."""
    linked = aliased(System)
    query = (
        select(System, SystemState, linked)
        .join(SystemState, SystemState.system_id == System.id)
        .outerjoin(linked, linked.id == System.database_system_id)
        .order_by(SystemState.status_rank.desc(), System.environment != "production", System.sid, System.id)
    )
    exact = [
        (System.sid, filters.sid and filters.sid.upper()),
        (SystemState.status, filters.status),
        (System.environment, filters.environment),
    ]
    query = query.where(*(column == value for column, value in exact if value))
    if filters.landscape:
        query = query.where(System.is_in(filters.landscape))
    if filters.database:
        query = query.where(SystemState.databases.contains(filters.database))
    if filters.q:
        columns = (System.sid, System.description, SystemState.host_names)
        query = query.where(or_(*(has_text(column, filters.q) for column in columns)))
    return query


def stale(now: datetime) -> Select[int]:
    """It starts from the late hosts, which are few."""
    late = select(Membership.system_id).join(HostState, HostState.host_id == Membership.host_id)
    late = late.where((HostState.reported_at < hosts.stale_before(now)) | HostState.is_azure_stale)
    dependent = select(System.id).where(System.database_system_id.in_(late))
    return select(SystemState.system_id).where(SystemState.system_id.in_(late.union(dependent)))


def load(db: Session, query: SystemQuery, now: datetime) -> list[SystemOut]:
    rows = db.execute(query).all()
    stage = case((GoLive.changed, "changed"), (GoLive.newly_found, "newly-found"), else_="signed")
    in_force = select(GoLive.system_id, stage, Signoff.signed_at).where(Signoff.id == GoLive.signoff_id)
    signed = db.execute(in_force.where(GoLive.system_id.in_([row[0].id for row in rows]))).all()
    signoffs = {system_id: signoff for system_id, signoff, _ in signed}
    signed_at = {system_id: at for system_id, _, at in signed}
    included = {each for system, *_ in rows for each in system.included_ids}
    conflicts, swept = copies.conflicts(db, included), _from_azure_alone(db, included)
    _, policy = versions.in_force(db)
    return [
        SystemOut.model_validate(
            {
                **fields(system, "id", "sid", "landscape", "environment", "description", "application_only"),
                "database_system": linked,
                **fields(state, "status", "unknown_reason", "waived"),
                "unknown_code": state.gap["code"] if state.gap else None,
                **_age(state, [swept[each] for each in system.included_ids if each in swept], now),
                "databases": state.databases.split(),
                "host_names": state.host_names.split("\n"),
                "findings": state,
                "rules_off": versions.rules_off(policy, [system, linked] if linked else [system]),
                "conflicts": [each for system_id in system.included_ids for each in conflicts.get(system_id, ())],
                "signoff": signoffs.get(system.id),
                "signed_at": signed_at.get(system.id),
            }
        )
        for system, state, linked in rows
    ]


def _from_azure_alone(db: Session, system_ids: set[int]) -> dict[int, tuple[datetime, bool]]:
    """For each system with such hosts: when the oldest of their VMs was read, and whether any is stale."""
    query = (
        select(Membership.system_id, func.min(Vm.observed_at), func.count().filter(HostState.is_azure_stale))
        .join(Host, Host.id == Membership.host_id)
        .join(HostState, HostState.host_id == Host.id)
        .join(Vm, Vm.resource_id == Host.resource_id)
        .where(Membership.system_id.in_(system_ids), HostState.report_id.is_(None))
        .group_by(Membership.system_id)
    )
    return {system_id: (read_at, bool(are_stale)) for system_id, read_at, are_stale in db.execute(query)}


def _age(state: SystemState, swept: list[tuple[datetime, bool]], now: datetime) -> dict[str, object]:
    reported = [(at, at < hosts.stale_before(now))] if (at := state.oldest_report_at) else []
    times, are_stale = zip(*([*reported, *swept] or [(now, True)]), strict=True)
    return {"oldest_report_at": min(times), "stale": any(are_stale)}
