"""A write to the log takes too long."""

from diskscape.core.model import gaps
from diskscape.core.model.areas import Area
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
from diskscape.core.model.wording import name_areas
from diskscape.core.performance.caveats import is_log_write
from diskscape.core.performance.selection import LOG_LATENCY, bench_command, latest_valid, why_none_is_valid
from diskscape.core.performance.wording import duration, workload
from diskscape.core.policy.model import Setting
from diskscape.core.rules.support.inputs import RuleInput
from diskscape.core.rules.support.rule import Rule
from diskscape.core.rules.support.scope import Scope

HANA_MS = Setting(
    "log-latency", "hana_ms", 1, "Longest average time of a write to a HANA log", "lower", least=0.1, most=1000
)
OTHER_MS = Setting(
    "log-latency", "other_ms", 0, "The same for other databases; 0 turns the check off", "lower", most=1000
)


def judge(inputs: RuleInput, volume: Volume, subject: Subject, areas: tuple[Area, ...]) -> Outcome:
    allowed = {area: limit for area in areas if (limit := _allowed_us(inputs, area))}
    if not allowed:
        return not_applicable(subject, "it holds no log for which a latency is set")
    runs = [each for each in inputs.benchmarks.get(volume.key, ()) if is_log_write(each.run)]
    if not runs:
        return not_applicable(subject, "no benchmark has measured single writes to it")
    if not (latest := latest_valid(runs)):
        return not_evaluated(subject, why_none_is_valid(runs))
    slowest = max(latest, key=lambda each: each.run.commit_us)
    harmed = tuple(area for area, limit in allowed.items() if slowest.run.commit_us > limit)
    if not harmed:
        unsure = any(disk.caching is None for each in latest for disk in each.layout.volume.disks)
        gap = (
            gaps.BENCHMARK_INVALID("a write cache may have answered its benchmark: the cache setting was not known")
            if unsure
            else None
        )
        return passed_unless(subject, [gap, *map(inputs.host.gap_of, volume.disks)])
    fault = Fault(
        severity="warning",
        summary=f"A write to the {name_areas(harmed)} takes {duration(slowest.run.commit_us)}",
        expected=f"{min(allowed.values()) / 1000:g} ms or less on average",
        observed=f"{duration(slowest.run.commit_us)} ({workload(slowest.run)})",
        fix=_fix(inputs, volume),
        disks=volume.data_disks,
        areas=harmed,
        run_id=slowest.id,
    )
    return failed(subject, fault)


def _allowed_us(inputs: RuleInput, area: Area) -> float:
    setting = HANA_MS if area.database == "hana" else OTHER_MS
    return 1000 * min(filter(None, (policy.setting(setting) for policy in inputs.policies([area]))), default=0)


def _fix(inputs: RuleInput, volume: Volume) -> Fix:
    cure = "Move the log to Premium SSD v2 or Ultra disks, which answer in under a millisecond."
    if volume.is_networked:
        cure = "Place the NFS volume in the VM's availability zone, with no firewall or gateway between them."
    elif inputs.layout_of(volume).is_provisioned or all(disk.accelerated for disk in volume.disks):
        cure = "These disks should answer in under a millisecond. Rule out other load, then open a support case."
    elif inputs.host.vm.is_m_family:
        cure = "Turn on Write Accelerator for every disk of the log, or move it to Premium SSD v2 or Ultra disks."
    again = f"Measure it again: {bench_command(volume.key, LOG_LATENCY, volume.is_networked)}"
    return Fix((cure, again))


RULE = Rule(
    id="log-latency",
    version=1,
    title="Slow log writes",
    group="Performance, capacity and freshness",
    checklist="benchmarks",
    fails_when="The latest valid benchmark of single log writes averages over 1 ms for HANA, or over the policy's "
    "figure for another database.",
    severities={"warning": ""},
    why="Every commit waits for its write to the log, so this time is added to each transaction that changes data.",
    cure="Use Write Accelerator, Premium SSD v2 or Ultra for the log.",
    notes=(
        "A run counts if it only wrote, one I/O of at most 16 KiB at a time. An outdated, failed or distorted run is "
        "ignored. A volume that was never benchmarked is not checked.",
    ),
    reference="https://learn.microsoft.com/azure/sap/workloads/hana-vm-operations-storage",
    settings=(HANA_MS, OTHER_MS),
    applies_to=Scope(("log",)),
    judge=judge,
    requires=(),
    varies_with=frozenset({"benchmarks"}),
    withdrawn_because="The benchmark run that showed it was removed, or the rule no longer applies to the volume.",
)
