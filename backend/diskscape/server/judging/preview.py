"""What another policy would do to a host's findings and status. It reads the latest report and stores nothing."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cache
from typing import Any

from sqlalchemy.orm import Session

from diskscape.core.evaluate import Judgement, completed, evaluate_varying
from diskscape.core.model.levels import SEVERITY_RANK, Severity, Status, status_of
from diskscape.core.model.outcome import UNSEEN
from diskscape.core.policy.model import Policy
from diskscape.core.rules import states
from diskscape.core.rules.support.inputs import RuleInput
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import HostState
from diskscape.server.judging import findings, grounds
from diskscape.server.judging.inputs import StoredHost, StoredPeer, current_input, peers_in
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


@dataclass(frozen=True)
class StatusChange:
    host_id: int
    host: str
    before: Status
    after: Status


class Trial:
    """One policy, tried on several hosts. Rules that compare hosts must see all of them under it."""

    def __init__(self, db: Session, runtime: Runtime, policy: Policy) -> None:
        self._db, self._runtime, self._policy = db, runtime, policy
        self._settled = cache(self._settle)

    def changes_of(self, host: Host) -> tuple[list[FindingChange], StatusChange | None]:
        inputs, before = self._settled(host.id), self._db.get_one(HostState, host.id).status
        peers = tuple(self._under_trial(peer) for peer in peers_in(inputs))
        judgement = completed(Judgement(_with_history(inputs, peers=peers), {}))
        fates = list(_fates(self._db, host, judgement))
        counting = (fate.after for fate, stays_waived in fates if fate.after and not stays_waived)
        status = status_of(counting, is_earned=not judgement.essential_gaps)
        return (
            [fate for fate, _ in fates if fate.after != fate.before],
            StatusChange(host.id, host.name, before, status) if status != before else None,
        )

    def _under_trial(self, peer: StoredPeer) -> StoredPeer:
        has_failed = self._db.get_one(HostState, peer.host_id).error
        return peer if has_failed else replace(peer, kept=self._settled(peer.host_id).kept)

    def _settle(self, host_id: int) -> RuleInput:
        """Where the policy changes what the host shows to others, it is as if a second report had shown that too."""
        stored = StoredHost.load(self._db, host_id)
        stored = replace(stored, overrides=replace(stored.overrides, policy=self._policy))
        inputs = current_input(self._db, self._runtime, stored)
        kept = evaluate_varying(inputs).kept
        changed = [
            each.rule
            for each in states()
            if each.shared and each.shared(each.read(kept)) != each.shared(each.read(stored.kept))
        ]
        if not changed:
            return inputs
        just_before = replace(inputs.host, reported_at=inputs.host.reported_at - timedelta.resolution)
        first = evaluate_varying(replace(inputs, host=just_before)).kept
        second = evaluate_varying(_with_history(inputs, kept=first)).kept
        return _with_history(inputs, kept={**stored.kept, **{rule: second[rule] for rule in changed}})


def _with_history(inputs: RuleInput, **changes: Any) -> RuleInput:
    history = inputs.context.history
    return replace(inputs, context=replace(inputs.context, history=history and replace(history, **changes)))


def _fates(db: Session, host: Host, judgement: Judgement) -> Iterator[tuple[FindingChange, bool]]:
    """Every finding that is or would be open, changed or not, and whether a waiver would still cover it."""
    outcomes = findings.by_identity(judgement)
    for finding in findings.open_findings(db, host.id):
        outcome = outcomes.pop((finding.rule, finding.subject), None)
        before, after = finding.severity, outcome.fault.severity if outcome and outcome.fault else None
        if grounds.held_reason(finding, outcome, outcomes.get((finding.rule, UNSEEN)), judgement):
            after = before
        sids, summary = finding.view["sids"], finding.view["summary"]
        fate = FindingChange(host.id, host.name, finding.rule, finding.mount, sids, summary, before, after)
        yield fate, finding.waived and SEVERITY_RANK[after or before] <= SEVERITY_RANK[before]
    for (rule, _), outcome in outcomes.items():
        if fault := outcome.fault:
            mount, sids = outcome.subject.mount, list(outcome.sids)
            yield FindingChange(host.id, host.name, rule, mount, sids, fault.summary, None, fault.severity), False
