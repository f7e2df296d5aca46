"""Queries for hosts."""

from collections import defaultdict
from datetime import datetime

from sqlalchemy import ColumnElement, Select, case, exists, func, select
from sqlalchemy.orm import Session, undefer

from diskscape.core.model.gaps import GapKind
from diskscape.core.model.levels import STATUS_RANK
from diskscape.core.views.outcomes import NextStep, NotEvaluatedView, next_step, next_steps
from diskscape.server.db.audit import fields
from diskscape.server.db.azure import Vm
from diskscape.server.db.history import Stay
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import Finding, HostState, Membership
from diskscape.server.db.load import LoadState
from diskscape.server.db.owed import OwedWork, Work
from diskscape.server.db.policy import System
from diskscape.server.db.text_search import has_text
from diskscape.server.judging.systems import JUDGING_FAILED
from diskscape.server.landscape import findings
from diskscape.server.landscape.schemas import HostDetailOut, HostFilter, HostOut, SystemRef
from diskscape.server.policy import corrections, versions
from diskscape.server.settings import INTERVALS_UNTIL_STALE, REPORT_INTERVAL

HostQuery = Select[Host, HostState, datetime, str | None]
UNASSIGNED: ColumnElement[bool] = ~exists().where(Membership.host_id == Host.id)
IN_SERVICE: ColumnElement[bool] = Host.retired_at.is_(None)
# A host that has enrolled and never reported has no state, and only its silence can be found.
_COUNTING = (Finding.host_id == Host.id, Finding.closed_at.is_(None), ~Finding.waived, Finding.severity != "info")
_UNREPORTED = select(Finding.severity).where(*_COUNTING).limit(1).correlate(Host).scalar_subquery()
# A retired host is no longer judged.
STATUS = func.coalesce(case((IN_SERVICE, func.coalesce(HostState.status, _UNREPORTED))), "unknown")
_LOAD_PROBLEMS = select(LoadState.problems).where(LoadState.host_id == Host.id).correlate(Host).scalar_subquery()
_ALL_IN_SERVICE = HostFilter()
_NO_REPORT = GapKind("no-report", "Have its agent send a report.", "sudo systemctl start diskscape-agent")(
    "it has not reported yet"
)


def stale_before(now: datetime) -> datetime:
    return now - REPORT_INTERVAL * INTERVALS_UNTIL_STALE


def every_host() -> HostQuery:
    """Retired ones too."""
    return (
        select(Host, HostState, Vm.observed_at, Vm.power_state)
        .outerjoin(HostState, HostState.host_id == Host.id)
        .outerjoin(Vm, Vm.resource_id == Host.resource_id)
        .order_by(func.coalesce(HostState.status_rank, case(STATUS_RANK, value=STATUS)).desc(), Host.name, Host.id)
    )


def matching(filters: HostFilter = _ALL_IN_SERVICE) -> HostQuery:
    query = every_host().where(~IN_SERVICE if filters.retired else IN_SERVICE)
    if filters.q:
        of_sid = select(Membership.host_id).where(Membership.system_id.in_(findings.systems_named(filters.q)))
        if filters.retired:
            of_sid = select(Stay.host_id).where(Stay.sid == filters.q.upper())
        query = query.where(has_text(Host.name, filters.q) | Host.id.in_(of_sid))
    if filters.status:
        query = query.where(STATUS.in_([filters.status]))
    return query.where(UNASSIGNED) if filters.unassigned else query


def load(db: Session, query: HostQuery, now: datetime, shown_for: list[System] | None = None) -> list[HostOut]:
    rows = db.execute(query.add_columns(_LOAD_PROBLEMS)).all()
    ids = [row[0].id for row in rows]
    links = select(Membership.host_id, System).join(System).order_by(System.sid)
    systems = defaultdict(list)
    for host_id, system in db.execute(links.where(Membership.host_id.in_(ids))):
        systems[host_id].append(system)
    are_waived = select(Finding.host_id, func.count()).where(Finding.host_id.in_(ids), Finding.waived)
    waived = dict(db.execute(are_waived.where(Finding.closed_at.is_(None)).group_by(Finding.host_id)).all())
    unreported = [host.id for host, state, *_ in rows if state is None]
    silences = dict(db.execute(select(Host.id, _UNREPORTED).where(Host.id.in_(unreported))).all()) if unreported else {}
    _, policy = versions.in_force(db)

    def rules_off(carried: list[System]) -> list[str]:
        return versions.rules_off(policy, [each for each in carried if not shown_for or each in shown_for])

    return [
        HostOut(
            **fields(host, "id", "name", "landscape", "origin", "resource_id", "is_no_copy", "retired_at"),
            systems=[SystemRef.model_validate(system) for system in systems[host.id]],
            waived=waived.get(host.id, 0),
            rules_off=[] if host.retired_at else rules_off(systems[host.id]),
            arm_observed_at=arm_observed_at,
            power_state=power_state,
            status="unknown" if host.retired_at else state.status if state else silences[host.id] or "unknown",
            vm_size=state.vm_size if state else None,
            azure_source=state.azure_source if state else None,
            reported_at=state.reported_at if state else None,
            stale=_is_stale(host, state, now),
            problems=(state.problems if state else {}) | (load_problems or {}),
            error=state.error if state else None,
        )
        for host, state, arm_observed_at, power_state, load_problems in rows
    ]


def _is_stale(host: Host, state: HostState | None, now: datetime) -> bool:
    """No report is expected of a host that is known from Azure alone."""
    if host.retired_at or (state and state.is_azure_stale):
        return not host.retired_at
    awaited_since = None if host.origin == "azure" else host.heard_at or host.created_at
    return ((state and state.reported_at) or awaited_since or now) < stale_before(now)


def details(db: Session, query: HostQuery, now: datetime, systems: list[System] | None = None) -> list[HostDetailOut]:
    """With `systems`, only what counts for those."""
    hosts = load(db, query, now, systems)
    ids = [host.id for host in hosts]
    whole = select(HostState).where(HostState.host_id.in_(ids)).options(undefer("*"))
    states = {state.host_id: state for state in db.scalars(whole)}
    open_findings = findings.open_findings().where(Finding.host_id.in_(ids))
    if systems:
        open_findings = open_findings.where(findings.counts_for(system.id for system in systems))
    found = findings.load(db, open_findings)
    corrected, declared = corrections.rows_of(db, *ids), corrections.declared_of(db, *ids)
    to_judge = select(OwedWork.key).filter_by(kind=Work.JUDGE_HOST)
    owed = set(db.scalars(to_judge.where(OwedWork.key.in_([str(each) for each in ids]))))
    sids = {system.sid for system in systems or ()}
    lacking = {
        host_id: [
            NotEvaluatedView(**it) for it in state.not_evaluated if not sids or not it["sids"] or sids & {*it["sids"]}
        ]
        for host_id, state in states.items()
    }
    return [
        HostDetailOut.model_validate(
            {
                **dict(host),
                "topology": state.topology if (state := states.get(host.id)) else None,
                "plan": state.plan if state else None,
                "findings": [finding for finding in found if finding.host_id == host.id],
                "not_evaluated": lacking.get(host.id, []),
                "next_steps": _next_steps(host, lacking.get(host.id, [])),
                "declarations": [row for row in declared if row.host_id == host.id],
                "corrections": [row for row in corrected if row.host_id == host.id],
                "judging_owed": str(host.id) in owed,
            }
        )
        for host in hosts
    ]


def _next_steps(host: HostOut, lacking: list[NotEvaluatedView]) -> list[NextStep]:
    if host.error:
        return [next_step(JUDGING_FAILED(host.error))]
    return [next_step(_NO_REPORT)] if host.reported_at is None and host.origin != "azure" else next_steps(lacking)
