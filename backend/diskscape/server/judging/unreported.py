"""Judges an enrolled host with no report and no sign of SAP on its VM. Only its silence can be judged."""

from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from diskscape.core.assemble.build import assemble
from diskscape.core.evaluate import Judgement, outcomes_of
from diskscape.core.policy.model import HostPolicy
from diskscape.core.rules import catalogue
from diskscape.core.rules.support.context import Context, History
from diskscape.core.rules.support.inputs import RuleInput
from diskscape.core.sources.capture import Capture
from diskscape.core.sources.evidence import read_evidence
from diskscape.server.db.history import outage_ended_at
from diskscape.server.db.hosts import Host
from diskscape.server.db.owed import owe_judging
from diskscape.server.judging import findings
from diskscape.server.judging.inputs import StoredHost
from diskscape.server.settings import REPORT_INTERVAL


def judge(db: Session, stored: StoredHost, now: datetime) -> None:
    host, overrides = stored.host, stored.overrides
    if host.retired_at or host.heard_at is None:
        findings.withdraw_all(db, host.id, findings.Occasion(now, now, "operator", overrides.policy_version))
        return
    policy = HostPolicy(overrides.policy, host.landscape, overrides.environments)
    history = History(host.heard_at, REPORT_INTERVAL, has_agent=True, outage_ended_at=outage_ended_at(db, now))
    unseen = assemble(read_evidence(Capture({})), now, hostname=host.name)
    inputs = RuleInput(unseen, Context(now, history), policy)
    rules = (rule for rule in catalogue().values() if rule.checklist == "fresh-reports" and rule.due_at)
    judgement = Judgement(inputs, {rule.id: outcomes_of(rule, inputs) for rule in rules})
    # Only a report can cure it, so whatever closes it here withdraws it.
    is_silent = any(outcome.fault or outcome.gap for _, outcome in judgement)
    occasion = findings.Occasion(now, now, "time" if is_silent else "policy", overrides.policy_version)
    findings.reconcile(db, host.id, judgement, occasion)
    host.report_due_at = judgement.expires_at


def owe_due(db: Session, now: datetime) -> None:
    hosts = db.scalars(select(Host).where(Host.report_due_at <= now).with_for_update(skip_locked=True)).all()
    for host in hosts:
        host.report_due_at = None
    owe_judging(db, (host.id for host in hosts), now)
