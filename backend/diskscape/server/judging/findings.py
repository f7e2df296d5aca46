"""Opens, updates and closes a host's findings."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from datetime import datetime

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from diskscape.core.evaluate import Judgement
from diskscape.core.model.levels import SEVERITY_RANK, Severity
from diskscape.core.model.outcome import UNSEEN, Fault, Outcome, not_applicable
from diskscape.core.rules import catalogue
from diskscape.core.views import finding_view
from diskscape.server.db.alerts import move_alert, note_change
from diskscape.server.db.judging import Cause, EventKind, Finding, FindingEvent
from diskscape.server.judging import grounds, suspicions, undoing
from diskscape.server.judging.waived import apply_waivers

_NO_CURE = ("policy", "upgrade")
_DETAIL = ("summary", "expected", "observed", "luns", "sids", "source")
_OPEN = select(Finding).where(Finding.host_id == bindparam("host"), Finding.closed_at.is_(None)).order_by(Finding.id)


@dataclass(frozen=True)
class Occasion:
    at: datetime
    """The time of the evidence."""
    now: datetime
    cause: Cause
    policy_version: int
    is_new_report: bool = False

    @property
    def policy_changed(self) -> bool:
        return self.cause == "policy"


def open_findings(db: Session, host_id: int) -> list[Finding]:
    return list(db.scalars(_OPEN, {"host": host_id}))


def counting(findings: Iterable[Finding]) -> list[Severity]:
    """The severities that count towards a status."""
    return [finding.severity for finding in findings if not finding.waived]


def by_identity(judgement: Judgement) -> dict[tuple[str, str], Outcome]:
    return {(rule, outcome.subject.key): outcome for rule, outcome in judgement}


def reconcile(db: Session, host_id: int, judgement: Judgement, occasion: Occasion) -> list[Finding]:
    """Returns the findings that were open before or are open now."""
    outcomes, touched, returned = by_identity(judgement), open_findings(db, host_id), False
    _hand_over(db, touched, judgement, occasion)
    for finding in (each for each in touched if not each.closed_at):
        outcome = _take_outcome(finding, outcomes, judgement)
        finding.held_reason = grounds.held_reason(finding, outcome, outcomes.get((finding.rule, UNSEEN)), judgement)
        if finding.held_reason:
            continue
        if outcome and outcome.fault:
            _update(db, finding, outcome, outcome.fault, judgement, occasion)
        else:
            _close(db, finding, outcome, judgement, occasion)
    for (rule, subject), outcome in outcomes.items():
        if outcome.fault and not _is_held_by_a_volume(rule, outcome.fault, touched, judgement):
            finding = Finding(host_id=host_id, rule=rule, subject=subject, mount=outcome.subject.mount)
            finding.opened_at = finding.changed_at = occasion.at
            _describe(finding, outcome, outcome.fault, judgement)
            _record(db, finding, "opened", occasion)
            # A rule that compares hosts waits for the others before it finds its fault again.
            if occasion.policy_changed or grounds.compares_hosts(rule):
                returned |= undoing.take_over(db, finding)
            touched.append(finding)
    if touched and (returned or occasion.policy_changed):
        undoing.restore_waivers(db, host_id, occasion.now)
    if touched:
        apply_waivers(db, host_id, occasion.now, by_policy=occasion.policy_changed)
    return touched


def _hand_over(db: Session, findings: list[Finding], judgement: Judgement, occasion: Occasion) -> None:
    """Gives each finding that is keyed by LUN the subject under which its fault shows now."""
    by_subject = {(each.rule, each.subject): each for each in findings}
    for finding in filter(suspicions.is_by_lun, findings):
        outcome = suspicions.successor(finding, judgement)
        if not (outcome and outcome.fault) or _dwindles(finding, outcome.fault, judgement):
            continue
        heir = by_subject.setdefault((finding.rule, outcome.subject.key), finding)
        if outcome.subject.key == finding.subject:
            continue
        del by_subject[finding.rule, finding.subject]
        if heir is finding:
            finding.subject, finding.mount = outcome.subject.key, outcome.subject.mount
        move_alert(db, finding, heir)
        if heir is not finding:
            suspicions.merge(db, finding, heir, occasion.now)
            _record(db, finding, "withdrawn", occasion)
            finding.closed_at, finding.held_reason = finding.changed_at, None


def _take_outcome(finding: Finding, outcomes: dict[tuple[str, str], Outcome], judgement: Judgement) -> Outcome | None:
    """The faults that are left in `outcomes` open new findings."""
    if not suspicions.is_by_lun(finding):
        return outcomes.pop((finding.rule, finding.subject), None)
    outcome = suspicions.successor(finding, judgement)
    if outcome and outcome.fault:
        if _dwindles(finding, outcome.fault, judgement):
            return not_applicable(outcome.subject, "what is left of it opens as an info finding")
        outcomes.pop((finding.rule, finding.subject), None)
    return outcome


def _dwindles(finding: Finding, fault: Fault, judgement: Judgement) -> bool:
    """An alert that eases to a note counts as resolved, which a wrong guess must not."""
    return fault.severity == "info" != finding.severity and suspicions.has_lost_its_guess(finding, judgement.host)


def _is_held_by_a_volume(rule: str, fault: Fault, findings: list[Finding], judgement: Judgement) -> bool:
    """A capture of Azure's side alone, or a poor report, may follow a good report, whose findings stay open."""
    held = (it for it in findings if it.rule == rule and it.held_reason and set(it.view["luns"]) & set(fault.luns))
    if suspicions.is_untraced(fault, judgement.host):
        return any(fault.observed in each.view["observed"] for each in held)
    return not judgement.host.has_guest and any(held)


def withdraw_all(db: Session, host_id: int, occasion: Occasion) -> None:
    for finding in open_findings(db, host_id):
        _record(db, finding, "withdrawn", occasion)
        finding.closed_at, finding.held_reason = finding.changed_at, None
    apply_waivers(db, host_id, occasion.now)


def _close(db: Session, finding: Finding, outcome: Outcome | None, judgement: Judgement, occasion: Occasion) -> None:
    # A volume that has moved to another cluster node has taken its fault along.
    cured = outcome.result == "passed" if outcome else finding.mount not in judgement.host.elsewhere
    # Its disks may be judged under another name now: a group's once its headers are read, or one at another LUN.
    renamed = outcome is None and (finding.subject.startswith(grounds.OF_GROUP) or suspicions.is_by_lun(finding))
    dropped = finding.rule not in judgement.outcomes or judgement.is_off(finding.rule, finding.view["sids"])
    cured = cured and not suspicions.has_lost_its_guess(finding, judgement.host)
    if grounds.lost_its_run(finding, judgement):
        cured, occasion = False, replace(occasion, cause="operator")
    elif occasion.cause == "time" and (cause := grounds.change_at_a_peer(finding, judgement)):
        occasion = replace(occasion, cause=cause)
    withdrawn = not cured or occasion.cause in _NO_CURE or dropped or renamed
    _record(db, finding, "withdrawn" if withdrawn else "resolved", occasion)
    finding.closed_at = finding.changed_at
    if occasion.policy_changed:
        undoing.suspend_waivers(db, finding)


def _update(
    db: Session, finding: Finding, outcome: Outcome, fault: Fault, judgement: Judgement, occasion: Occasion
) -> None:
    rank, seen = finding.severity_rank, _seen(finding)
    _describe(finding, outcome, fault, judgement)
    if finding.severity_rank != rank:
        _record(db, finding, "worsened" if finding.severity_rank > rank else "eased", occasion)
    elif fault.source and _seen(finding) != seen:
        _record(db, finding, "changed", occasion)


def _seen(finding: Finding) -> object:
    return [finding.view["observed"], finding.view["luns"], finding.view["mount"], bool(finding.view.get("suspected"))]


def _describe(finding: Finding, outcome: Outcome, fault: Fault, judgement: Judgement) -> None:
    finding.severity, finding.severity_rank = fault.severity, SEVERITY_RANK[fault.severity]
    finding.view = asdict(finding_view(finding.rule, outcome, fault))
    finding.relies_on = grounds.grounds_of(finding, fault, judgement)


def _record(db: Session, finding: Finding, kind: EventKind, occasion: Occasion) -> None:
    # Silence ends when a report arrives, however long that report has waited in the spool.
    rule = catalogue().get(finding.rule)
    at = occasion.now if rule and "time" in rule.varies_with else occasion.at
    finding.changed_at = max(finding.changed_at, at)
    db.add(
        FindingEvent(
            finding=finding,
            kind=kind,
            at=finding.changed_at,
            recorded_at=occasion.now,
            severity=finding.severity,
            detail={key: finding.view[key] for key in _DETAIL},
            rule_version=rule.version if rule else 0,
            policy_version=occasion.policy_version,
            cause=occasion.cause,
        )
    )
    note_change(db, finding, kind, occasion.cause, occasion.now)
