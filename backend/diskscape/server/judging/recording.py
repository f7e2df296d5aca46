"""Writes down what judging a host came to: its findings, history, status, and the work that follows."""

from dataclasses import asdict
from datetime import datetime, timedelta

from pydantic import TypeAdapter
from sqlalchemy import select
from sqlalchemy.orm import Session

from diskscape.core.cost.bill import bill_of
from diskscape.core.evaluate import Judgement, completed
from diskscape.core.fixes.plan import Omitted, plan
from diskscape.core.model.levels import STATUS_RANK, status_of
from diskscape.core.rules import catalogue, states
from diskscape.core.rules.support.context import Kept
from diskscape.core.views import TopologyView, not_evaluated_views, passed_by_rule, topology_view
from diskscape.core.views.unsettled import what_an_agent_would_settle
from diskscape.server.azure import facts, shares
from diskscape.server.benchmarks import runs
from diskscape.server.db.cost import store_bill
from diskscape.server.db.golive import owe_review
from diskscape.server.db.judging import Cause, Finding, HostState, Membership
from diskscape.server.db.owed import owe_judging
from diskscape.server.db.reports import Report
from diskscape.server.judging import findings, history, readiness, search_terms, space, systems
from diskscape.server.judging.digest import digest_of, digests_of_shares
from diskscape.server.judging.inputs import StoredHost
from diskscape.server.judging.waived import apply_waivers
from diskscape.server.settings import Settings

_RETRY_FAILED_AFTER = timedelta(minutes=15)
_TOPOLOGY = TypeAdapter(TopologyView)
_SNAPSHOT_CAUSES: dict[Cause, str] = {
    "discovery": "sweep",
    "first report": "report",
    "report": "report",
    "sweep": "sweep",
    "policy": "correction",
    "upgrade": "judged again",
    "time": "judged again",
    "operator": "judged again",
}


def record(
    db: Session,
    settings: Settings,
    stored: StoredHost,
    report: Report | None,
    varying: Judgement,
    occasion: findings.Occasion,
    is_routine: bool,
) -> None:
    """`varying` has the outcomes of the rules that vary. The others run unless a routine report changes nothing."""
    host, state, now, digest = stored.host, stored.state, occasion.now, digest_of(varying)
    members = stored.members
    if not (is_routine and digest == state.digest):
        members = _record_judgement(db, stored, report, completed(varying), occasion)
        # Each report that fails to show one of the host's SIDs moves the end of its stay there.
        state.digest = digest if members.keys() <= set(varying.host.sids) else None
    state.rule_state, state.has_confirmation = dict(varying.kept), False
    state.rejudge_at = varying.expires_at if report else _due_by_rules(varying)
    if report and occasion.is_new_report:
        space.record_space(db, report, varying, now)
        if state.awaits_arm:
            facts.owe_reading(db, host.resource_id, settings, now)
    if report and _seen_by_peers(varying.kept) != _seen_by_peers(stored.kept):
        _owe_peers(db, host.id, _system_ids(stored.members, members), now)


def _due_by_rules(judgement: Judgement) -> datetime | None:
    """Without a report, the `azure` feature owes judging when the VM's facts go stale."""
    times = (rule.due_at(judgement.inputs) for rule in catalogue().values() if rule.due_at)
    return min(filter(None, times), default=None)


def _record_judgement(
    db: Session, stored: StoredHost, report: Report | None, judgement: Judgement, occasion: findings.Occasion
) -> dict[str, Membership]:
    """Returns the host's memberships as they are now."""
    host, state, arm, view = stored.host, stored.state, judgement.host.arm, topology_view(judgement)
    topology = _TOPOLOGY.dump_python(view)
    touched = findings.reconcile(db, host.id, judgement, occasion)
    still_open = [finding for finding in touched if not finding.closed_at]
    # A report that moved a finding is evidence even if only its used space or counters differ from the last.
    if report:
        report.keep = report.keep or any(finding.changed_at >= occasion.at for finding in touched)
    runs.record_outdated(db, judgement.inputs)
    store_bill(db, host.id, bill_of(judgement))
    # With a digest, the last report showed exactly the host's SIDs.
    has_same_sids = state.digest is not None and stored.members.keys() == set(judgement.host.sids)
    cause = _SNAPSHOT_CAUSES[occasion.cause]
    history.record_snapshot(db, host.id, report, judgement, topology, occasion.at, cause, has_same_sids)
    members = systems.assign(db, host, stored.members, judgement, still_open, occasion.policy_changed)
    if report and stored.shown is None and (sign := stored.sign):
        systems.name_database(db, sign, stored.members, members, occasion.now)
    if touched:
        systems.link_findings(db, host, still_open, members)
    systems.summarise(db, system_ids := _system_ids(stored.members, members))
    owe_review(db, system_ids, occasion.now)
    readiness.record(db, host.id, host.name, members, judgement.host)

    # Last, since every query would write the row again.
    state.topology, state.search_terms, state.facts = topology, search_terms.write(view), judgement.inputs.facts
    state.awaits_arm, state.arm_since = arm is None or bool(judgement.host.awaiting_arm), arm.since if arm else None
    state.is_azure_stale = report is None and not judgement.host.has("arm")
    state.doubted_luns = sorted(judgement.host.awaiting_arm, key=str)
    known_shares, has_shares = digests_of_shares(judgement.host), any(each.shares for each in judgement.host.volumes)
    if known_shares or not has_shares or state.shares_seen is not None or state.policy_digest is None:
        state.shares_seen = sorted(known_shares)
    state.policy_digest = stored.overrides.digest(members)
    _describe(state, host.name, judgement, still_open)
    return members


def _system_ids(*memberships: dict[str, Membership]) -> set[int]:
    return {member.system_id for members in memberships for member in members.values()}


def retire(db: Session, stored: StoredHost, now: datetime) -> None:
    """Its last topology stays to be looked at, and counts for nothing."""
    state = stored.state
    findings.withdraw_all(db, state.host_id, findings.Occasion(now, now, "operator", stored.overrides.policy_version))
    system_ids = systems.leave(db, state.host_id)
    shares.record_share_use(db, state.host_id, ())
    _owe_peers(db, state.host_id, system_ids, now)
    owe_review(db, system_ids, now)
    state.status, state.status_rank, state.error = "unknown", STATUS_RANK["unknown"], None
    state.not_evaluated, state.lacks_evidence, state.awaits_arm = [], False, False
    state.plan = state.rejudge_at = state.digest = None
    state.is_azure_stale = False
    state.rule_state = {
        each.rule: each.as_json(each.on_retirement(each.read(stored.kept))) for each in states() if each.on_retirement
    }
    state.has_confirmation, state.policy_digest = False, stored.overrides.digest(())


def mark_failed(db: Session, state: HostState, reason: str, now: datetime) -> None:
    apply_waivers(db, state.host_id, now)
    state.status = status_of(findings.counting(findings.open_findings(db, state.host_id)), is_earned=False)
    state.status_rank, state.error, state.digest = STATUS_RANK[state.status], reason, None
    state.rejudge_at = now + _RETRY_FAILED_AFTER
    members = systems.memberships(db, state.host_id).values()
    for member in members:
        member.gap = systems.JUDGING_FAILED(reason)._asdict()
    systems.summarise(db, (member.system_id for member in members))


def _describe(state: HostState, name: str, judgement: Judgement, still_open: list[Finding]) -> None:
    azure = judgement.host.azure
    omitted = [
        Omitted(each.rule, each.severity, each.volume, each.view["summary"], each.waived, each.held_reason)
        for each in still_open
        if each.waived or each.held_reason
    ]
    waived = {(each.rule, each.subject) for each in still_open if each.waived}
    fixes = plan(judgement.host, judgement, name, waived, omitted)
    state.status = status_of(findings.counting(still_open), is_earned=not judgement.essential_gaps)
    state.status_rank, state.error = STATUS_RANK[state.status], None
    state.vm_size, state.azure_source = (azure.vm.size, azure.source) if azure else (None, None)
    state.not_evaluated = [asdict(view) for view in not_evaluated_views(judgement)]
    state.lacks_evidence = bool(state.not_evaluated)
    state.plan, state.passed = asdict(fixes) if fixes else None, passed_by_rule(judgement)
    state.problems = dict(judgement.host.problems)
    unsettled = what_an_agent_would_settle(judgement)
    state.agent_weight, state.agent_gain = unsettled.weight, unsettled.sentence


def _seen_by_peers(kept: Kept) -> object:
    return [each.shared(each.read(kept)) for each in states() if each.shared]


def _owe_peers(db: Session, host_id: int, system_ids: set[int], now: datetime) -> None:
    peers = select(Membership.host_id).where(Membership.system_id.in_(system_ids), Membership.host_id != host_id)
    owe_judging(db, db.scalars(peers), now)
