"""A data or log volume regularly needs more than its base limit."""

from diskscape.core.limits.ceiling import SCOPE_NAMES
from diskscape.core.model.areas import DATA_AND_LOG, Area
from diskscape.core.model.load import Use
from diskscape.core.model.outcome import Fault, Fix, Outcome, Subject, failed, not_applicable, passed_unless
from diskscape.core.model.volumes import Volume
from diskscape.core.model.wording import name_areas
from diskscape.core.performance.load.use import DAY, merged
from diskscape.core.policy.model import Setting
from diskscape.core.rules.support import load
from diskscape.core.rules.support.inputs import RuleInput
from diskscape.core.rules.support.rule import Rule
from diskscape.core.rules.support.scope import Scope

MINUTES = Setting("burst-dependent", "minutes", 10, "Minutes a day above the base limit", "lower", 1, 1440)
DAYS = Setting("burst-dependent", "days", 3, "On how many days of a week that must happen", "lower", 1, 7)
_WEEK = load.COVERAGE * 7 * DAY


def judge(inputs: RuleInput, volume: Volume, subject: Subject, areas: tuple[Area, ...]) -> Outcome:
    if not inputs.context.load:
        return not_applicable(subject, load.NO_LOAD)
    if (top := inputs.ceiling(volume)) is None:
        return not_applicable(subject, "its storage has no limits that could be known")
    week: list[Use] = []
    for day in reversed(load.days_of(inputs, volume)):
        if sum(each.sampled for each in week) < _WEEK:
            week.append(day)
    bursting = [day for day in week if day.on_credits >= 60 * inputs.setting(MINUTES, areas)]
    whole = merged(bursting, 0)
    peaks = whole.peak_iops, whole.peak_throughput
    # The limits are those of today, so a faster disk fixes it at once.
    over = [(bound, peak) for bound, peak in zip(top.bounds, peaks, strict=True) if peak > (bound.at_most or peak)]
    if len(bursting) < inputs.setting(DAYS, areas) or not over:
        lacking = load.TOO_FEW_SAMPLES("its samples cover less than a week")
        is_known = sum(day.sampled for day in week) >= _WEEK
        return passed_unless(subject, [top.iops.gap, top.throughput.gap, None if is_known else lacking])
    needed = " and ".join(bound.format(round(peak)) for bound, peak in over)
    cause = " and ".join(dict.fromkeys(SCOPE_NAMES[scope] for bound, _ in over for scope in bound.binding))
    fault = Fault(
        severity="info",
        summary=f"{name_areas(areas)} depends on bursting",
        expected=f"a load within {' and '.join(bound.format(bound.at_most) for bound, _ in over)}, set by {cause}",
        observed=f"above that on {len(bursting)} of the last {len(week)} days with samples, up to {needed}",
        fix=Fix((f"Raise the base limit of {volume.key} towards {needed}. The planner shows what each change gives.",)),
        disks=volume.data_disks,
        areas=areas,
    )
    return failed(subject, fault)


RULE = Rule(
    id="burst-dependent",
    version=1,
    title="Depends on bursting",
    group="Performance, capacity and freshness",
    checklist=None,
    fails_when="A data or log volume ran above its base limit for 10 minutes or more on three of the last seven days.",
    severities={"info": ""},
    why="Burst credits last for about 30 minutes. A job that grows a little uses them up, and then runs at the base "
    "limit, which may be many times lower.",
    cure="Raise the base limit: a higher performance tier, Premium SSD v2, or a larger VM.",
    notes=(
        "Reads of a cached disk do not count, since the host cache may have answered them. Nor does bursting on "
        "demand, which needs no credits.",
    ),
    reference="https://learn.microsoft.com/azure/virtual-machines/disk-bursting",
    settings=(MINUTES, DAYS),
    applies_to=Scope(DATA_AND_LOG, on="disks", kind=Volume),
    judge=judge,
    requires=(),
    varies_with=frozenset({"load"}),
)
