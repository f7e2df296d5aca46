"""Writes to a log took much longer than usual, although no limit was reached."""

from datetime import UTC, datetime
from statistics import median_low

from diskscape.core.model.areas import Area
from diskscape.core.model.outcome import Fault, Fix, Outcome, Subject, failed, not_applicable, passed_unless
from diskscape.core.model.volumes import Volume
from diskscape.core.model.wording import name_areas
from diskscape.core.performance.load.use import DAY, HOUR, QUARTER
from diskscape.core.performance.load.wording import milliseconds, period
from diskscape.core.policy.model import Setting
from diskscape.core.rules.support import load
from diskscape.core.rules.support.inputs import RuleInput
from diskscape.core.rules.support.rule import Rule
from diskscape.core.rules.support.scope import Scope

MS = Setting("io-latency", "ms", 5, "Longest acceptable time of a log write", "lower", least=0.1, most=10_000)
TIMES = Setting(
    "io-latency", "times", 3, "The write must also take this many times its usual time", "lower", least=1, most=100
)
CALM_DAYS = Setting(
    "io-latency", "calm_days", 7, "Days of samples without the problem before it is resolved", least=1, most=28
)


def judge(inputs: RuleInput, volume: Volume, subject: Subject, areas: tuple[Area, ...]) -> Outcome:
    if not (breach := _breaches(inputs).by_volume.get(volume.key)):
        if not inputs.context.load:
            return not_applicable(subject, load.NO_LOAD)
        is_known = _usual(inputs, volume) and any(day.timed for day in load.recent_days(inputs, volume))
        lacking = load.TOO_FEW_SAMPLES("too few samples show how long its writes take")
        return passed_unless(subject, [None if is_known else lacking])
    when = period(datetime.fromtimestamp(breach.at.timestamp() - QUARTER, UTC), breach.at)
    steps = (
        "In Azure, look at the resource health of the VM and its storage for that time.",
        "Check whether a snapshot, a change of a disk or other maintenance ran then.",
        "If it comes back with no such cause, open a support case with the export of the Load tab.",
    )
    fault = Fault(
        severity="warning",
        summary=f"Writes to the {name_areas(areas)} took {milliseconds(breach.figure)} at no limit",
        expected=f"about {milliseconds(breach.usual)}, as usual",
        observed=f"{milliseconds(breach.figure)} or more in each minute {when}",
        fix=Fix(steps),
        disks=volume.data_disks,
        areas=areas,
    )
    return failed(subject, fault)


def _usual(inputs: RuleInput, volume: Volume) -> float:
    means = [day.write_ms for day in load.days_of(inputs, volume) if day.timed >= HOUR]
    return median_low(means) if means else 0


def _follow(inputs: RuleInput, volume: Volume, earlier: load.Breach | None) -> load.Breach | None:
    if not (areas := volume.areas_with("log")):
        return None
    # While the finding is open, a lasting slowness must not become the usual time.
    usual, days = earlier.usual if earlier else _usual(inputs, volume), load.days_of(inputs, volume)
    most = max(inputs.setting(MS, areas), inputs.setting(TIMES, areas) * usual)
    since = earlier.at.timestamp() if earlier else inputs.now.timestamp() - DAY
    if usual and (slow := [day for day in days if day.slowest_ms > most and day.slowest_at >= since]):
        earlier = load.Breach(datetime.fromtimestamp(slow[-1].slowest_at, UTC), slow[-1].slowest_ms, usual)
    if not (earlier and earlier.figure > most):
        return None
    timed = [day for day in days if day.timed]
    return None if load.has_been_calm(timed, earlier.at, inputs.now, inputs.setting(CALM_DAYS, areas)) else earlier


STATE, _breaches = load.breaches("io-latency", _follow)
RULE = Rule(
    id="io-latency",
    version=1,
    title="Log writes slower than usual",
    group="Performance, capacity and freshness",
    checklist=None,
    fails_when="For 15 minutes, the writes to a log volume took more than three times their usual time and more than "
    "5 ms. There was real load, and no limit was reached.",
    severities={"warning": ""},
    why="Every commit waits for its write to the log. If no limit explains the delay, the cause is most likely in "
    "Azure's storage or on the way to it.",
    cure="Look for maintenance or a fault in Azure at that time, and open a support case if it comes back.",
    notes=(
        "Real load is five writes a second, or fewer that together take half of each second. The usual time is the "
        "median of the daily means of the last month. The finding stays open until samples cover seven days "
        "without the problem.",
    ),
    reference=load.REFERENCE,
    settings=(MS, TIMES, CALM_DAYS),
    applies_to=Scope(("log",), kind=Volume),
    judge=judge,
    requires=(),
    varies_with=frozenset({"load"}),
    keeps=STATE,
)
