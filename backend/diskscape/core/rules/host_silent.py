"""A host's agent has stopped reporting."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from diskscape.core.model import gaps
from diskscape.core.model.outcome import HOST, Fault, Fix, Outcome, failed, not_applicable, not_evaluated, passed
from diskscape.core.policy.model import Setting
from diskscape.core.rules.support.context import History
from diskscape.core.rules.support.inputs import RuleInput
from diskscape.core.rules.support.rule import Rule
from diskscape.core.rules.support.state import State

INTERVALS = Setting(
    "host-silent", "intervals", 3, "Missed report intervals, of 15 minutes each", "lower", least=2, most=1000
)


@dataclass(frozen=True)
class Silence:
    since: datetime | None = None
    """When the present silence became a fault."""
    excused_at: datetime | None = None
    """When a silence last had a good reason."""


def check(inputs: RuleInput) -> Iterator[Outcome]:
    history, now = inputs.context.history, inputs.now
    if history is None or not history.has_agent:
        yield not_applicable(HOST, "it was captured by hand")
        return
    patience, excused_at = _patience(inputs, history), STATE.read(history.kept).excused_at
    if now < history.heard_at + patience:
        yield passed(HOST)
    elif _is_excused(inputs, history) or (excused_at and now < excused_at + patience):
        yield not_applicable(HOST, "it is meant to be off, or was until a short while ago")
    elif history.outage_ended_at and now < history.outage_ended_at + patience:
        yield not_evaluated(HOST, gaps.AWAITING_REPORTS("Diskscape itself was down until a short while ago"))
    else:
        yield failed(HOST, _fault(inputs, history))


def _patience(inputs: RuleInput, history: History) -> timedelta:
    return history.interval * inputs.setting(INTERVALS)


def _is_excused(inputs: RuleInput, history: History) -> bool:
    """Whether it has a good reason for sending nothing now. A host that serves production has none."""
    sids, arm = inputs.host.sids, inputs.host.arm
    if not sids or any(inputs.policy.environment(sid) == "production" for sid in sids):
        return False
    if history.power_state in ("deallocated", "deallocating", "stopped") and arm and inputs.now < arm.stale_at:
        return True
    hours = [policy.off_hours for policy in inputs.policies_of(sids)]
    # An agent that failed in working hours is still broken at night.
    times = (inputs.now, STATE.read(history.kept).since or inputs.now)
    return all(each and each.contain(at) for each in hours for at in times)


def _due_at(inputs: RuleInput) -> datetime | None:
    if (history := inputs.context.history) is None or not history.has_agent:
        return None
    silent_from = history.heard_at + _patience(inputs, history)
    return silent_from if inputs.now < silent_from else inputs.now + history.interval


def _keep(inputs: RuleInput, history: History, outcomes: Sequence[Outcome]) -> Silence:
    earlier = STATE.read(history.kept)
    is_silent = any(each.fault or (earlier.since and each.gap) for each in outcomes)
    return Silence(
        since=(earlier.since or inputs.now) if is_silent else None,
        excused_at=inputs.now if _is_excused(inputs, history) else earlier.excused_at,
    )


def _fault(inputs: RuleInput, history: History) -> Fault:
    steps = (
        f"Check that the VM runs.{f' Azure last showed it as {history.power_state}.' if history.power_state else ''}",
        "On the host, send a report and read why it fails: "
        "sudo systemctl start diskscape-agent; sudo journalctl -u diskscape-agent -n 20",
        "If the host no longer exists, retire it on its page in Diskscape.",
    )
    return Fault(
        severity="warning",
        summary="The agent has stopped reporting",
        expected=f"a report every {history.interval.total_seconds() / 60:g} minutes",
        observed=f"none since {history.heard_at:%Y-%m-%d %H:%M} UTC",
        fix=Fix(steps),
    )


STATE: State[Silence] = State("host-silent", Silence, _keep)
RULE = Rule(
    id="host-silent",
    version=2,
    title="Host is silent",
    group="Performance, capacity and freshness",
    checklist="fresh-reports",
    fails_when="No report has arrived for three intervals.",
    severities={"warning": ""},
    why="Diskscape still shows the host's last layout, and would not notice a new volume or a lost one.",
    cure="Fix the agent or its connection, or retire the host.",
    notes=(
        "An agent that has enrolled and never reported counts, and so does a host that reports with an operator's "
        "token.",
        "Hosts that were imported by hand and retired hosts are exempt. Outside production, a VM that Azure shows as "
        "stopped is also exempt. So is a system in the off-hours of its policy, unless it stopped reporting before "
        "they began.",
        "After Diskscape itself has been down, every host has three intervals to report.",
    ),
    reference="https://learn.microsoft.com/azure/sap/workloads/deployment-checklist",
    settings=(INTERVALS,),
    check=check,
    requires=(),
    varies_with=frozenset({"time"}),
    keeps=STATE,
    due_at=_due_at,
    withdrawn_because="Azure shows the VM as stopped, or it is in its off-hours, so no report is expected.",
)
