"""What another policy would do to a host's findings. It reads the latest report and stores nothing."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from sqlalchemy.orm import Session

from diskscape.core.levels import Severity
from diskscape.core.policy.model import Policy
from diskscape.core.rules.support.outcome import UNSEEN
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import HostState
from diskscape.server.db.reports import Report
from diskscape.server.judging import findings
from diskscape.server.judging.basis import Instructions, judge_report
from diskscape.server.reports.store import capture_of
from diskscape.server.runtime import Runtime


@dataclass(frozen=True)
class FindingChange:
    host_id: int
    host: str
    rule: str
    mount: str | None
    sids: list[str]
    summary: str
    before: Severity | None
    """Null if it would open."""
    after: Severity | None
    """Null if it would close."""


def changes_under(db: Session, runtime: Runtime, host: Host, policy: Policy) -> Iterator[FindingChange]:
    report = db.get_one(Report, db.get_one(HostState, host.id).report_id)
    told = replace(Instructions.load(db, host), policy=policy)
    judgement = judge_report(db, runtime, host, report, capture_of(report), told)
    outcomes = findings.by_identity(judgement)
    for finding in findings.open_findings(db, host.id):
        outcome = outcomes.pop((finding.rule, finding.subject), None)
        after = outcome.fault.severity if outcome and outcome.fault else None
        held = findings.held_reason(finding, outcome, outcomes.get((finding.rule, UNSEEN)), judgement)
        if not held and after != finding.severity:
            sids, summary = finding.view["sids"], finding.view["summary"]
            yield FindingChange(host.id, host.name, finding.rule, finding.mount, sids, summary, finding.severity, after)
    for (rule, _), outcome in outcomes.items():
        if fault := outcome.fault:
            mount, sids = outcome.subject.mount, list(outcome.sids)
            yield FindingChange(host.id, host.name, rule, mount, sids, fault.summary, None, fault.severity)
