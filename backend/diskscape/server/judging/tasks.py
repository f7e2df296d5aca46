"""Judges a host: its reports in order, one transaction each, under the host's lock."""

import logging
from dataclasses import asdict
from datetime import datetime, timedelta

from pydantic import TypeAdapter
from sqlalchemy import select
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session, undefer

from diskscape import __version__
from diskscape.core.capture.fingerprint import fingerprint
from diskscape.core.capture.text import printable
from diskscape.core.judge import STATUS_RANK, Judgement, status_of
from diskscape.core.past import Memory
from diskscape.core.plan import plan
from diskscape.core.remember import remember
from diskscape.core.rules import catalogue
from diskscape.core.steady import steadiness
from diskscape.core.view import TopologyView, not_evaluated_views, passed_by_rule, topology_view
from diskscape.server.azure import facts
from diskscape.server.benchmarks import intake, runs
from diskscape.server.db.engine import lock
from diskscape.server.db.golive import owe_review
from diskscape.server.db.history import HostEvent
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import Cause, HostState, Membership
from diskscape.server.db.owed import owe_judging
from diskscape.server.db.reports import Report
from diskscape.server.judging import findings, history, systems
from diskscape.server.judging.basis import MEMORY, Instructions, judge_report, memory_of
from diskscape.server.reports import store, unchanged
from diskscape.server.runtime import Job, Runtime
from diskscape.server.waivers.findings import apply_waivers

log = logging.getLogger(__name__)

_RETRY_FAILED_AFTER = timedelta(minutes=15)
_TOPOLOGY = TypeAdapter(TopologyView)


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
    state = db.get(HostState, host.id, options=[undefer(HostState.memory)], with_for_update={"key_share": True})
    now, told = runtime.now(), Instructions.load(db, host)
    shown = db.get_one(Report, state.report_id) if state else None
    own_cause = _cause_of_its_own(db, state, told) if state else None
    # A change of policy is judged on the old report, so that what it closes is told apart from what a new one cures.
    arrived = None if state and own_cause and not state.error else store.next_unjudged(db, host.id)
    if arrived:
        capture = store.capture_of(arrived)
        arrived.keep = not intake.take_from_report(db, runtime, host, arrived, capture)
    is_new = arrived is not None and (shown is None or arrived.collected_at >= shown.collected_at)
    report = arrived if is_new else shown
    if report is None:
        return
    state = state or HostState(host_id=host.id, status="unknown", status_rank=STATUS_RANK["unknown"])
    state.report_id, state.reported_at = report.id, report.collected_at
    state.judged_at, state.judged_by, host.name = now, judged_by(), report.hostname
    state.expected = None
    db.add(state)
    if arrived:
        arrived.judged_at, arrived.fingerprint = now, fingerprint(capture)
        arrived.keep = arrived.keep or shown is None or arrived.fingerprint != shown.fingerprint
    if host.retired_at and is_new and report.collected_at > host.retired_at:
        db.add(HostEvent(host_id=host.id, kind="restored", at=now))
        host.retired_at = None
    try:
        with db.begin_nested():
            if host.retired_at:
                _retire(db, state, told, now)
            else:
                capture = capture if is_new else store.capture_of(report)
                judgement = judge_report(db, runtime, host, report, capture, told)
                occasion = _occasion(judgement, state, told, own_cause, is_new)
                _record(db, runtime, host, report, judgement, told, occasion)
                if steady := steadiness(judgement, memory_of(state)):
                    state.expected = unchanged.expectation(report, capture, steady)
    except OperationalError:
        raise
    except Exception as error:
        # A bug must cost neither the report nor those behind it, and must never leave the host green.
        log.exception("judging host %s failed", host.id)
        report.keep = True
        _mark_failed(db, host, state, f"judging failed ({type(error).__name__}); see the server's log", now)
    if arrived and shown:
        store.thin(db, shown if is_new else arrived, now)


def _cause_of_its_own(db: Session, state: HostState, told: Instructions) -> Cause | None:
    """A reason to judge again that lies with Diskscape or its users, not with the host."""
    if state.policy_digest not in (None, told.digest(db, state.host_id)):
        return "policy"
    if any(volume.confirmed_gone for volume in memory_of(state).volumes.values()):
        return "operator"
    return "upgrade" if state.judged_by != judged_by() else None


def _occasion(
    judgement: Judgement, state: HostState, told: Instructions, own_cause: Cause | None, is_new: bool
) -> findings.Occasion:
    host = judgement.host
    at, cause = host.now, own_cause or "time"
    if own_cause is None and host.arm and host.arm.since > max(host.reported_at, state.arm_since or host.reported_at):
        at, cause = host.arm.since, "sweep"
    elif is_new and own_cause != "policy":
        at, cause = host.reported_at, "report"
    return findings.Occasion(
        at, host.now, cause if state.policy_digest else "first report", told.policy_version, is_new
    )


def _record(
    db: Session,
    runtime: Runtime,
    host: Host,
    report: Report,
    judgement: Judgement,
    told: Instructions,
    occasion: findings.Occasion,
) -> None:
    state, now, arm = db.get_one(HostState, host.id), occasion.now, judgement.host.arm
    findings.reconcile(db, host.id, judgement, occasion)
    runs.record_currency(db, judgement.host)
    view = topology_view(judgement)
    topology, state.search_terms = _TOPOLOGY.dump_python(view), _search_terms(view)
    changed = history.record_snapshot(db, report, judgement, topology, occasion.at, _SNAPSHOT_CAUSES[occasion.cause])
    if occasion.is_new_report:
        history.record_space(db, report, judgement, now)
    waived = {(each.rule, each.subject) for each in findings.open_findings(db, host.id) if each.waived}
    earlier, memory, fixes = memory_of(state), remember(judgement), plan(judgement, host.name, waived)
    state.topology, state.plan = topology, asdict(fixes) if fixes else None
    state.memory = MEMORY.dump_python(memory, mode="json")
    state.awaits_arm, state.arm_since = arm is None or judgement.contradicts_arm, arm.since if arm else None
    state.rejudge_at = judgement.expires_at
    system_ids = _record_status(db, host, state, judgement, occasion.policy_changed)
    state.policy_digest = told.digest(db, host.id)

    owe_review(db, system_ids, now)
    if occasion.is_new_report and state.awaits_arm:
        facts.owe_reading(db, host.resource_id, runtime.settings, now)
    if changed or memory.replicas != earlier.replicas:
        _owe_peers(db, host.id, system_ids, now)


def _search_terms(view: TopologyView) -> str:
    terms = [("mount", each.mount) for each in view.volumes] + [("disk", each.name or "") for each in view.disks]
    terms += [("vm", view.vm.name or "")] if view.vm else []
    return "\n".join(f"{kind}\t{printable(name)}" for kind, name in terms if name)


_SNAPSHOT_CAUSES: dict[Cause, str] = {
    "first report": "report",
    "report": "report",
    "sweep": "sweep",
    "policy": "correction",
    "upgrade": "judged again",
    "time": "judged again",
    "operator": "judged again",
}


def _owe_peers(db: Session, host_id: int, system_ids: set[int], now: datetime) -> None:
    peers = select(Membership.host_id).where(Membership.system_id.in_(system_ids), Membership.host_id != host_id)
    owe_judging(db, db.scalars(peers).all(), now)


def _record_status(db: Session, host: Host, state: HostState, judgement: Judgement, policy_changed: bool) -> set[int]:
    still_open, azure = findings.open_findings(db, host.id), judgement.topology.azure
    state.status = status_of(findings.counting(still_open), blind=any(each.blinds for _, each in judgement))
    state.status_rank, state.error = STATUS_RANK[state.status], None
    state.vm_size, state.azure_source = (azure.vm.size, azure.source) if azure else (None, None)
    state.not_evaluated = [asdict(view) for view in not_evaluated_views(judgement)]
    state.passed = passed_by_rule(judgement)
    state.problems = dict(judgement.evidence.problems)
    system_ids = systems.assign(db, host, judgement, still_open, policy_changed)
    systems.summarise(db, system_ids)
    return system_ids


def _retire(db: Session, state: HostState, told: Instructions, now: datetime) -> None:
    """Its last topology stays to be looked at, and counts for nothing."""
    findings.withdraw_all(db, state.host_id, findings.Occasion(now, now, "operator", told.policy_version))
    system_ids = systems.leave(db, state.host_id)
    _owe_peers(db, state.host_id, system_ids, now)
    owe_review(db, system_ids, now)
    state.status, state.status_rank, state.error = "unknown", STATUS_RANK["unknown"], None
    state.not_evaluated, state.plan, state.rejudge_at, state.awaits_arm = [], None, None, False
    # If the host comes back, a volume that vanished is still missed.
    volumes = {mount: seen for mount, seen in memory_of(state).volumes.items() if not seen.confirmed_gone}
    state.memory = MEMORY.dump_python(Memory(volumes=volumes), mode="json")
    state.policy_digest = told.digest(db, state.host_id)


def _mark_failed(db: Session, host: Host, state: HostState, reason: str, now: datetime) -> None:
    apply_waivers(db, host.id, now)
    state.status = status_of(findings.counting(findings.open_findings(db, host.id)), blind=True)
    state.status_rank, state.error, state.rejudge_at = STATUS_RANK[state.status], reason, now + _RETRY_FAILED_AFTER
    members = systems.memberships(db, host.id).values()
    for member in members:
        member.blind_reason = reason
    systems.summarise(db, (member.system_id for member in members))
