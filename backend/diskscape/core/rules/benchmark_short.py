"""A benchmark stayed well under the volume's ceiling, and no limit explains it."""

from diskscape.core.limits.view import ceiling_view
from diskscape.core.model import gaps
from diskscape.core.model.areas import Area
from diskscape.core.model.gaps import Gap
from diskscape.core.model.outcome import (
    Fault,
    Fix,
    Outcome,
    Subject,
    failed,
    not_applicable,
    not_evaluated,
    passed_unless,
)
from diskscape.core.model.volumes import Volume
from diskscape.core.performance.gauges import reach
from diskscape.core.performance.layout import Layout
from diskscape.core.performance.runs import Benchmark
from diskscape.core.performance.selection import (
    bench_command,
    ceiling_options,
    latest_valid,
    tests_ceiling,
    why_none_is_valid,
)
from diskscape.core.performance.wording import both, workload
from diskscape.core.policy.model import Setting
from diskscape.core.rules.support.inputs import RuleInput
from diskscape.core.rules.support.rule import Rule
from diskscape.core.rules.support.scope import Scope

LEAST_PERCENT = Setting(
    "benchmark-short", "least_percent", 75, "Percentage of the ceiling that a benchmark must reach", most=90
)
_NO_LIMIT = gaps.DISK_LIMIT_UNKNOWN("none is")


def judge(inputs: RuleInput, volume: Volume, subject: Subject, areas: tuple[Area, ...]) -> Outcome:
    runs = [each for each in inputs.benchmarks.get(volume.key, ()) if not each.is_valid or tests_ceiling(each)]
    if not runs:
        return not_applicable(subject, "no benchmark has tried to reach its ceiling")
    if not (latest := latest_valid(runs)):
        return not_evaluated(subject, why_none_is_valid(runs))
    least = inputs.setting(LEAST_PERCENT, volume.areas) / 100
    lacking: list[Gap | None] = [*map(inputs.host.gap_of, volume.disks)]
    for each in sorted(latest, key=_share):
        if each.assessment.verdict == "at-limit" or _share(each) >= least:
            continue
        top = reach(each.layout, each.run.io_size, bool(each.run.write_iops))
        if top is None or top.gap:
            lacking.append(((top and top.gap) or _NO_LIMIT).so("its benchmark may sit at a limit that is not known"))
            continue
        fault = Fault(
            severity="warning",
            summary=f"A benchmark reached only {_share(each):.0%} of the volume's ceiling",
            expected=f"{least:.0%} or more of {both(top.iops, top.bytes_per_s)}",
            observed=f"{both(each.run.iops, each.run.bytes_per_s)} ({workload(each.run)}), at no limit",
            fix=_fix(each.layout),
            disks=volume.data_disks,
            run_id=each.id,
        )
        return failed(subject, fault)
    return passed_unless(subject, lacking)


def _share(each: Benchmark) -> float:
    return each.assessment.nearest.ratio if each.assessment.nearest else 0


def _fix(layout: Layout) -> Fix:
    options = ceiling_options(ceiling_view(layout.ceiling) if layout.ceiling else None, layout.stripe_size)
    return Fix(
        (
            "Look for other I/O at the time of the run, such as a backup: all disks of the VM share its limits.",
            "In Azure Monitor, look at the IOPS and Bandwidth Consumed Percentage of the data disks and of the VM "
            "for that time. 100% means that a limit was reached after all.",
            f"Run it again while the VM is idle: {bench_command(layout.volume.key, options)}",
            "If it is still too slow, open a support case with Microsoft, and attach the run's evidence page.",
        )
    )


RULE = Rule(
    id="benchmark-short",
    version=1,
    title="Benchmark under the ceiling",
    group="Performance, capacity and freshness",
    checklist="benchmarks",
    fails_when=(
        "A run of the latest valid benchmark reaches under 75% of the volume's ceiling, and is not at any limit."
    ),
    severities={"warning": ""},
    why="The volume is slower than the disks and the VM that you pay for, and no limit of Azure explains that.",
    cure="Run it again with no other load. If it is still too slow, open a support case with the run's evidence page.",
    notes=(
        "An outdated, failed or distorted run is ignored, and so is one with too few I/Os in flight to reach the "
        "ceiling. A run that mostly writes counts until a later benchmark also has such a run. A volume that was "
        "never benchmarked is not checked.",
    ),
    reference="https://learn.microsoft.com/azure/virtual-machines/disks-benchmarks",
    settings=(LEAST_PERCENT,),
    applies_to=Scope(on="disks", without_role=True),
    judge=judge,
    requires=(),
    varies_with=frozenset({"benchmarks"}),
    withdrawn_because="The benchmark run that showed it was removed, or the rule no longer applies to the volume.",
)
