"""Shows the landscape: its totals, systems, hosts and open findings. Moves hosts within it."""

from collections import Counter
from collections.abc import Mapping
from datetime import timedelta
from typing import get_args

from sqlalchemy import func, select
from sqlalchemy.orm import InstrumentedAttribute

from diskscape import __version__
from diskscape.core.model.gaps import Gap
from diskscape.core.model.levels import SEVERITY_RANK, STATUS_RANK, Environment
from diskscape.core.rules import catalogue
from diskscape.core.views.outcomes import next_step
from diskscape.server.accounts.auth import Caller
from diskscape.server.db.audit import audit, fields
from diskscape.server.db.base import existing
from diskscape.server.db.engine import lock
from diskscape.server.db.history import Heartbeat
from diskscape.server.db.hosts import Host, HostClaim
from diskscape.server.db.judging import Finding, HostState, Membership, Snapshot, SystemState
from diskscape.server.db.landscapes import Landscape, landscape_id_of
from diskscape.server.db.policy import System
from diskscape.server.db.reports import Report
from diskscape.server.errors import NotFound
from diskscape.server.landscape import delay, findings, hosts, import_preview, moving, schemas, systems
from diskscape.server.reports.schemas import ImportIn, ImportPreviewOut
from diskscape.server.reports.store import capture_of
from diskscape.server.web import Page, Paging, Selection, count

# The pulse is written once a minute, and a dead worker's job is taken over within one.
_OVERDUE = timedelta(minutes=2)


def about(caller: Caller) -> schemas.AboutOut:
    return schemas.AboutOut(
        version=__version__, demo=caller.runtime.is_demo, azure_configured=bool(caller.settings.azure_subscriptions)
    )


def overview(caller: Caller) -> schemas.LandscapeOut:
    by_environment = select(System.environment, SystemState.status, func.count()).join(SystemState)
    by_environment = by_environment.group_by(System.environment, SystemState.status)
    by_rule = select(Finding.rule, Finding.severity, func.count()).where(Finding.closed_at.is_(None), ~Finding.waived)
    by_rule = by_rule.group_by(Finding.rule, Finding.severity)
    loners = select(hosts.STATUS).select_from(Host).outerjoin(HostState).where(hosts.UNASSIGNED, hosts.IN_SERVICE)
    by_landscape = select(Landscape.name, func.count(), func.count(Host.retired_at)).join(Host)
    by_landscape = by_landscape.group_by(Landscape.key, Landscape.name)
    with caller.reading() as db:
        statuses = Counter({(env, status): n for env, status, n in db.execute(by_environment)})
        severities = Counter({(rule, level): n for rule, level, n in db.execute(by_rule)})
        unassigned = Counter(db.scalars(loners))
        sizes = db.execute(by_landscape.order_by(Landscape.key)).all()
        stale, refused = count(db, systems.stale(caller.now)), count(db, select(HostClaim).filter_by(decision=None))
    environments = [env for env in get_args(Environment) if any(key[0] == env for key in statuses)]
    return schemas.LandscapeOut(
        systems=schemas.StatusCounts(**{it: sum(statuses[env, it] for env in environments) for it in STATUS_RANK}),
        stale_systems=stale,
        systems_by_environment=[
            schemas.EnvironmentCounts(environment=env, **{status: statuses[env, status] for status in STATUS_RANK})
            for env in environments
        ],
        findings_by_rule=[
            schemas.RuleCounts(rule=rule.id, title=rule.title, **{it: severities[rule.id, it] for it in SEVERITY_RANK})
            for rule in catalogue().values()
            if any(key[0] == rule.id for key in severities)
        ],
        landscapes=[name for name, known, retired in sizes if known > retired],
        hosts=sum(known - retired for _, known, retired in sizes),
        retired_hosts=sum(retired for _, _, retired in sizes),
        unassigned_hosts=schemas.StatusCounts(**{status: unassigned[status] for status in STATUS_RANK}),
        refused_hosts=refused,
    )


def judging_delay(caller: Caller) -> schemas.JudgingDelayOut:
    """No pulse at all is also the first seconds of a healthy installation, so there only a waiting report tells."""
    overdue = caller.now - _OVERDUE
    with caller.reading() as db:
        silent = db.scalar(select(Heartbeat.beat_at).where(Heartbeat.beat_at < overdue))
        waiting = delay.first_waiting(db)
    return schemas.JudgingDelayOut(
        worker_silent_since=silent, report_waiting_since=waiting if waiting and waiting < overdue else None
    )


def list_systems(caller: Caller, paging: Paging, filters: schemas.SystemFilter) -> Page[schemas.SystemOut]:
    query = systems.matching(filters)
    with caller.reading() as db:
        return Page(items=systems.load(db, _by_key(paging, query, System.id), caller.now), total=count(db, query))


def get_system(caller: Caller, system_id: int) -> schemas.SystemDetailOut:
    with caller.reading() as db:
        if not (
            found := systems.load(
                db, systems.matching(schemas.SystemFilter()).where(System.id == system_id), caller.now
            )
        ):
            raise NotFound(f"There is no system {system_id} with any host.")
        ids = db.get_one(System, system_id).included_ids
        host_ids = select(Membership.host_id).where(Membership.system_id.in_(ids))
        members = hosts.every_host().where(Host.id.in_(host_ids))
        included = [db.get_one(System, each) for each in ids]
        details = hosts.details(db, members, caller.now, included)
        gap = db.scalar(select(SystemState.gap).where(SystemState.system_id == system_id))
        of_hosts = {step.code for host in details for step in host.next_steps}
        steps = [next_step(Gap(**gap))] if gap and gap["code"] not in of_hosts else []
        return schemas.SystemDetailOut(**dict(found[0]), next_steps=steps, hosts=details)


def list_findings(
    caller: Caller, paging: Paging, filters: schemas.FindingFilter, order: schemas.FindingOrder
) -> Page[schemas.FindingOut]:
    query = findings.matching(filters, caller)
    with caller.reading() as db:
        keys = paging.of(findings.in_order(query.with_only_columns(Finding.id), order)).correlate(None)
        page = findings.in_order(findings.every_finding(), order).where(Finding.id.in_(keys))
        return Page(items=findings.load(db, page), total=count(db, query))


def list_not_evaluated(caller: Caller, paging: Paging, q: str | None) -> Page[schemas.HostNotEvaluatedOut]:
    columns = (Host.id.label("host_id"), Host.name.label("host"), HostState.not_evaluated)
    query = hosts.matching(schemas.HostFilter(q)).with_only_columns(*columns).where(HostState.lacks_evidence)
    query = query.order_by(None).order_by(hosts.STATUS != "unknown", Host.name, Host.id)
    with caller.reading() as db:
        items = [schemas.HostNotEvaluatedOut.model_validate(row) for row in db.execute(_by_key(paging, query, Host.id))]
        return Page(items=items, total=count(db, query))


def list_hosts(caller: Caller, paging: Paging, filters: schemas.HostFilter) -> Page[schemas.HostOut]:
    query = hosts.matching(filters)
    with caller.reading() as db:
        return Page(items=hosts.load(db, _by_key(paging, query, Host.id), caller.now), total=count(db, query))


def get_host(caller: Caller, host_id: int) -> schemas.HostDetailOut:
    with caller.reading() as db:
        existing(db, Host, host_id, "host")
        return hosts.details(db, hosts.every_host().where(Host.id == host_id), caller.now)[0]


def change_host(caller: Caller, host_id: int, body: schemas.HostChange) -> schemas.HostDetailOut:
    with caller.transaction() as db:
        lock(db, f"host:{host_id}")
        host = existing(db, Host, host_id, "host")
        if body.landscape and (landscape_id := landscape_id_of(db, body.landscape)) != host.landscape_id:
            moving.move_as(db, caller, host, landscape_id)
        if body.is_no_copy is not None and body.is_no_copy != host.is_no_copy:
            before, host.is_no_copy = fields(host, "id", "is_no_copy"), body.is_no_copy
            audit(db, caller, "host.confirm-no-copy", host.name, before, fields(host, "id", "is_no_copy"), about=host)
    return get_host(caller, host_id)


def preview_import(caller: Caller, body: ImportIn) -> ImportPreviewOut:
    return import_preview.preview(caller, body)


def evidence(caller: Caller, host_id: int) -> schemas.EvidenceOut:
    with caller.reading() as db:
        host = existing(db, Host, host_id, "host")
        report = db.scalar(select(Report).where(Report.id == HostState.report_id, HostState.host_id == host_id))
        if report is None:
            raise NotFound(f"No report of {host.name} has been checked yet.")
        capture = capture_of(report)
        return schemas.EvidenceOut(
            report_id=report.uuid,
            **fields(report, "collected_at", "received_at", "agent_version"),
            files=_encodable(capture.files),
            errors=_encodable(capture.errors),
        )


def list_snapshots(caller: Caller, host_id: int, paging: Paging) -> Page[schemas.SnapshotOut]:
    query = select(Snapshot).where(Snapshot.host_id == host_id).order_by(Snapshot.id.desc())
    with caller.reading() as db:
        existing(db, Host, host_id, "host")
        return paging.page(db, query, schemas.SnapshotOut)


def _by_key(paging: Paging, query: Selection, key: InstrumentedAttribute[int]) -> Selection:
    """Sorts keys alone, and reads whole only the rows of the page."""
    return query.where(key.in_(paging.of(query.with_only_columns(key)).correlate(None)))


def _encodable(texts: Mapping[str, str]) -> dict[str, str]:
    return {name: text.encode(errors="replace").decode() for name, text in sorted(texts.items())}
