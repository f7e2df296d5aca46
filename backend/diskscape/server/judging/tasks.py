"""Judges a host: its reports in order, one transaction each, under the host's lock."""

import hashlib
import logging
from dataclasses import asdict
from datetime import datetime, timedelta

from sqlalchemy import select
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from diskscape import __version__
from diskscape.core.capture import Capture
from diskscape.core.capture.fingerprint import fingerprint
from diskscape.core.judge import STATUS_RANK, Judgement, judge, status_of
from diskscape.core.rules import catalogue
from diskscape.core.view import not_evaluated_views, topology_view
from diskscape.server.azure import facts
from diskscape.server.db.engine import lock
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import Cause, HostState, Membership
from diskscape.server.db.owed import owe_judging
from diskscape.server.db.policy import BUILT_IN_POLICY_VERSION, System
from diskscape.server.db.reports import Report
from diskscape.server.judging import findings, history, systems
from diskscape.server.policy import corrections
from diskscape.server.reports import store
from diskscape.server.runtime import Job, Runtime

log = logging.getLogger(__name__)

_RETRY_FAILED_AFTER = timedelta(minutes=15)


def judged_by() -> str:
    return f"{__version__}+{sum(rule.version for rule in catalogue().values())}"


def judge_host(runtime: Runtime, job: Job) -> None:
    host_id, more = int(job.key), True
    while more:
        with runtime.transaction() as db:
            lock(db, f"host:{host_id}")
            _judge_next(db, runtime, db.get_one(Host, host_id))
            more = store.next_unjudged(db, host_id) is not None
        if more:
            job.renew_lease()


def owe_due_judging(db: Session, now: datetime) -> None:
    due = select(HostState).where(HostState.rejudge_at <= now).with_for_update(skip_locked=True)
    states = db.scalars(due).all()
    for state in states:
        state.rejudge_at = None
    owe_judging(db, (state.host_id for state in states), now)


def owe_judging_after_upgrade(db: Session, now: datetime) -> None:
    """A new parser or rule applies to the stored evidence, with no new report."""
    owe_judging(db, db.scalars(select(HostState.host_id).where(HostState.judged_by != judged_by())).all(), now)


def _judge_next(db: Session, runtime: Runtime, host: Host) -> None:
    now, state = runtime.now(), db.get(HostState, host.id)
    shown = db.get_one(Report, state.report_id) if state else None
    arrived = store.next_unjudged(db, host.id)
    is_new = arrived is not None and (shown is None or arrived.collected_at >= shown.collected_at)
    report = arrived if is_new else shown
    if report is None:
        return
    state = state or HostState(host_id=host.id, status="unknown", status_rank=STATUS_RANK["unknown"])
    state.report_id, state.reported_at = report.id, report.collected_at
    state.judged_at, state.judged_by, host.name = now, judged_by(), report.hostname
    db.add(state)
    if arrived:
        capture = store.capture_of(arrived)
        arrived.judged_at, arrived.fingerprint = now, fingerprint(capture)
        arrived.keep = shown is None or arrived.fingerprint != shown.fingerprint
    try:
        with db.begin_nested():
            _judge(db, runtime, host, state, report, capture if is_new else store.capture_of(report), is_new)
    except OperationalError:
        raise
    except Exception as error:
        # A bug must cost neither the report nor those behind it, and must never leave the host green.
        log.exception("judging host %s failed", host.id)
        report.keep = True
        _mark_failed(db, host, state, f"judging failed ({type(error).__name__}); see the server's log", now)
    if arrived and shown:
        store.thin(db, shown if is_new else arrived, now)


def _judge(
    db: Session, runtime: Runtime, host: Host, state: HostState, report: Report, capture: Capture, is_new: bool
) -> None:
    now = runtime.now()
    arm = facts.reading(db, host.resource_id, runtime.settings)
    corrected = [corrections.as_correction(row) for row in corrections.rows_of(db, host.id)]
    outside_production = select(System.sid, System.environment).where(
        System.landscape == host.landscape, System.environment != "production"
    )
    environments = dict(db.execute(outside_production).all())
    judgement = judge(
        capture, now, reported_at=report.collected_at, arm=arm, corrections=corrected, environments=environments
    )

    digest = hashlib.sha256(repr(corrected).encode()).hexdigest()
    policy_changed = state.policy_digest not in (None, digest)
    azure_is_newer = arm is not None and arm.since > report.collected_at
    if policy_changed or not (is_new or azure_is_newer):
        at, cause = now, "correction" if policy_changed else "judged again"
    else:
        at, cause = (arm.since, "sweep") if arm and azure_is_newer else (report.collected_at, "report")
    why: Cause = "policy" if policy_changed else "sweep" if cause == "sweep" else "time"
    if cause == "report" or state.policy_digest is None:
        why = "report" if state.policy_digest else "first report"
    findings.reconcile(db, host.id, judgement, findings.Occasion(at, now, why, BUILT_IN_POLICY_VERSION))

    topology = asdict(topology_view(judgement))
    changed = history.record_snapshot(db, report, judgement, topology, at, cause)
    if is_new:
        history.record_space(db, report, judgement, now)
    state.topology, state.policy_digest = topology, digest
    state.awaits_arm = arm is None or judgement.contradicts_arm
    state.rejudge_at = arm.stale_at if arm and now < arm.stale_at else None
    system_ids = _record_status(db, host, state, judgement, policy_changed)

    if is_new and state.awaits_arm:
        facts.owe_reading(db, host.resource_id, runtime.settings, now)
    if changed:
        peers = select(Membership.host_id).where(Membership.system_id.in_(system_ids), Membership.host_id != host.id)
        owe_judging(db, db.scalars(peers).all(), now)


def _record_status(db: Session, host: Host, state: HostState, judgement: Judgement, policy_changed: bool) -> set[int]:
    still_open, azure = findings.open_findings(db, host.id), judgement.topology.azure
    state.status = status_of((each.severity for each in still_open), blind=any(each.blinds for _, each in judgement))
    state.status_rank, state.error = STATUS_RANK[state.status], None
    state.vm_size, state.azure_source = (azure.vm.size, azure.source) if azure else (None, None)
    state.not_evaluated = [asdict(view) for view in not_evaluated_views(judgement)]
    state.problems = dict(judgement.evidence.problems)
    system_ids = systems.assign(db, host, judgement, still_open, policy_changed)
    systems.summarise(db, system_ids)
    return system_ids


def _mark_failed(db: Session, host: Host, state: HostState, reason: str, now: datetime) -> None:
    state.status = status_of((finding.severity for finding in findings.open_findings(db, host.id)), blind=True)
    state.status_rank, state.error, state.rejudge_at = STATUS_RANK[state.status], reason, now + _RETRY_FAILED_AFTER
    members = systems.memberships(db, host.id).values()
    for member in members:
        member.blind_reason = reason
    systems.summarise(db, (member.system_id for member in members))
