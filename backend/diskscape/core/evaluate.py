"""The one way in which the command line and the server judge a host."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from diskscape.core.assemble.build import assemble
from diskscape.core.fixes.downtime import SETTLE_FIRST
from diskscape.core.model.gaps import Gap
from diskscape.core.model.host import Host
from diskscape.core.model.levels import Status, status_of, worst
from diskscape.core.model.outcome import Fault, Outcome, Subject, not_applicable, not_evaluated
from diskscape.core.performance.load.layout import load_layout
from diskscape.core.performance.load.use import history_of
from diskscape.core.policy.model import HostPolicy, Policy
from diskscape.core.rules import catalogue, states
from diskscape.core.rules.support.context import Context, Kept
from diskscape.core.rules.support.inputs import RuleInput
from diskscape.core.rules.support.rule import Rule
from diskscape.core.sources.capture import Capture
from diskscape.core.sources.capture.outputs import is_load_file
from diskscape.core.sources.evidence import read_evidence
from diskscape.core.sources.load.tying import load_in


@dataclass(frozen=True)
class Judgement:
    inputs: RuleInput
    outcomes: Mapping[str, tuple[Outcome, ...]]
    """By rule id."""

    def __iter__(self) -> Iterator[tuple[str, Outcome]]:
        return ((rule, outcome) for rule, outcomes in self.outcomes.items() for outcome in outcomes)

    @property
    def host(self) -> Host:
        return self.inputs.host

    @cached_property
    def essential_gaps(self) -> list[tuple[Subject, Gap]]:
        """Those that keep the status from being ok."""
        return [(outcome.subject, outcome.gap) for _, outcome in self if outcome.gap and outcome.essential]

    @property
    def status(self) -> Status:
        severities = (outcome.fault.severity for _, outcome in self if outcome.fault)
        return status_of(severities, is_earned=not self.essential_gaps)

    @property
    def expires_at(self) -> datetime | None:
        """When time alone may change the verdict."""
        arm, now = self.host.arm, self.inputs.now
        times = [rule.due_at(self.inputs) for rule in catalogue().values() if rule.due_at]
        return min(filter(None, [*times, arm.stale_at if arm and now < arm.stale_at else None]), default=None)

    @cached_property
    def kept(self) -> Kept:
        """What the rules hand on to the next judging."""
        if (history := self.inputs.context.history) is None:
            return {}
        return {
            state.rule: state.as_json(state.update(self.inputs, history, self.outcomes[state.rule]))
            for state in states()
        }

    def is_off(self, rule: str, sids: Iterable[str] = ()) -> bool:
        """Whether the policy turns the rule off for all these SIDs, or with none for all those of the host."""
        return not any(policy.is_on(rule) for policy in self.inputs.policies_of(sids))


def evaluate(host: Host, context: Context, policy: HostPolicy) -> Judgement:
    return completed(Judgement(RuleInput(host, context, policy), {}))


def evaluate_varying(inputs: RuleInput) -> Judgement:
    """Only the rules whose outcomes, or what they keep, can move while the host stays the same."""
    rules = (rule for rule in catalogue().values() if rule.varies_with or rule.keeps)
    return Judgement(inputs, {rule.id: outcomes_of(rule, inputs) for rule in rules})


def completed(partial: Judgement) -> Judgement:
    inputs, known = partial.inputs, partial.outcomes
    outcomes = {id: known[id] if id in known else outcomes_of(rule, inputs) for id, rule in catalogue().items()}
    return Judgement(inputs, outcomes)


def judge(capture: Capture, now: datetime, policy: Policy | None = None) -> Judgement:
    """A capture by itself, as production."""
    in_force = HostPolicy(policy or Policy())
    host, load = assemble(read_evidence(capture), now, policy=in_force), None
    if any(map(is_load_file, capture.files)):
        layout = load_layout(host, RuleInput(host, Context(now), in_force).limits)
        load = history_of(load_in(capture, host).load, layout, now)
    return evaluate(host, Context(now, load=load), in_force)


def outcomes_of(rule: Rule, inputs: RuleInput) -> tuple[Outcome, ...]:
    found = [_completed(rule, inputs.host, each) if each.gap else each for each in rule.outcomes(inputs)]
    if rule.id in inputs.policy.policy.rules_named:
        found = [_under_policy(inputs, rule.id, outcome) for outcome in found]
    return tuple(
        [each._replace(fault=_as_sure_as_it_is(inputs.host, each.fault)) if each.fault else each for each in found]
    )


def _completed(rule: Rule, host: Host, outcome: Outcome) -> Outcome:
    gap = outcome.gap and outcome.gap.given(host.lacking)
    return outcome._replace(gap=gap, essential=outcome.essential and rule.essential)


def _as_sure_as_it_is(host: Host, fault: Fault) -> Fault:
    """What rests on a guess is at most a warning, whatever the policy says."""
    guessed = bool(fault.areas) and all(area.suspected for area in fault.areas)
    if host.disk_sets and fault.luns:
        guessed = not set(fault.luns) <= {lun for each in host.disk_sets for lun in each.confirmed}
    if not (guessed if fault.suspected is None else fault.suspected):
        return fault
    fix = fault.fix._replace(steps=(SETTLE_FIRST, *fault.fix.steps)) if fault.areas or fault.disks else fault.fix
    return fault._replace(suspected=True, severity="info" if fault.severity == "info" else "warning", fix=fix)


def _under_policy(inputs: RuleInput, rule: str, outcome: Outcome) -> Outcome:
    """Where SIDs share a subject, the strictest of their policies holds. No policy makes missing evidence green."""
    watching = [policy for policy in inputs.policies_of(outcome.sids) if policy.is_on(rule)]
    if not watching:
        gap, subject = outcome.essential_gap, outcome.subject
        return not_evaluated(subject, gap) if gap else not_applicable(subject, "the policy turns this rule off")
    if (fault := outcome.fault) is None:
        return outcome
    severity = worst(policy.severity(rule, fault.severity) for policy in watching)
    areas = tuple(area for area in fault.areas if inputs.is_on(rule, [area]))
    return outcome._replace(fault=fault._replace(severity=severity, areas=areas))
