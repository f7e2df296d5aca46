"""A volume pays for a speed of which it uses little."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from diskscape.core.fixes.speed import lowered
from diskscape.core.limits.ceiling import METRICS, Metric, figure, format_rate
from diskscape.core.limits.disk import disk_limits, limits_of
from diskscape.core.limits.tables import MB, Rate
from diskscape.core.model.areas import DATA_AND_LOG, Area
from diskscape.core.model.azure import NEVER_CACHED, PREMIUM_V1
from diskscape.core.model.outcome import Fault, Fix, Outcome, Subject, failed, not_applicable, passed, passed_unless
from diskscape.core.model.prices import FREE_OF_A_FLEXIBLE_POOL
from diskscape.core.model.stores import NfsShare, Store
from diskscape.core.model.volumes import Volume
from diskscape.core.model.wording import name_stores
from diskscape.core.performance.load.use import DAY, merged
from diskscape.core.performance.provisioning import least_iops_for, provisioned_range
from diskscape.core.policy.model import Setting
from diskscape.core.rules import hana_sizing, hana_throughput
from diskscape.core.rules.support import load
from diskscape.core.rules.support.inputs import RuleInput
from diskscape.core.rules.support.rule import Rule
from diskscape.core.rules.support.scope import Scope

PERCENT = Setting(
    "oversized", "percent", 20, "Report a volume whose peak is under this percentage of its speed", most=40
)
DAYS = Setting("oversized", "days", 30, "For how many days", "lower", least=1, most=30)
_COVERAGE, _HEADROOM = 0.98, 2


class _Speed(NamedTuple):
    paid: int
    included: int


def judge(inputs: RuleInput, volume: Volume, subject: Subject, areas: tuple[Area, ...]) -> Outcome:
    if not inputs.context.load:
        return not_applicable(subject, load.NO_LOAD)
    speeds = {metric: _speed(volume.stores, metric) for metric in METRICS}
    if not any(each.paid > each.included for each in speeds.values()):
        return passed_unless(subject, map(inputs.host.gap_of, volume.disks))
    sharing = [each for each in inputs.host.volumes if not each.contended.keys().isdisjoint(volume.contended)]
    if volume.shares and (len(sharing) > 1 or not volume.areas_with(*DATA_AND_LOG)):
        return not_applicable(subject, "other mounts or hosts may use the share")
    if next(each for each in sharing if each.areas) is not volume or any(
        it.passive for it in inputs.host.installations
    ):
        return not_applicable(subject, "it is counted with another volume, or the node only stands by")
    days, period = load.days_of(inputs, volume), inputs.setting(DAYS, areas)
    whole = merged(days, 0)
    peaks = {"iops": whole.peak_iops, "throughput": whole.peak_throughput}
    share = inputs.setting(PERCENT, areas) / 100
    idle = [metric for metric in METRICS if peaks[metric] < share * speeds[metric].paid]
    all_areas = tuple(area for each in sharing for area in each.areas)
    if (floors := _floors(inputs, all_areas)) is None:
        return passed_unless(subject, [inputs.limits.unknown("the memory")])
    enough = {
        metric: max(speeds[metric].included, floors[metric], round(_HEADROOM * peaks[metric])) for metric in METRICS
    }
    if not (spare := _spare(volume, speeds, enough, idle)):
        return passed(subject)
    if whole.checked < _COVERAGE * period * DAY:
        return passed_unless(subject, [load.TOO_FEW_SAMPLES(f"its samples cover less than {period:g} days")])
    paid = " and ".join(format_rate(metric, speeds[metric].paid) for metric in spare)
    target = " and ".join(format_rate(metric, value) for metric, value in spare.items())
    steps = (
        "Check that no rare job, such as a year-end closing, a restore or a takeover, needs this speed.",
        f"Lower the performance of {name_stores(volume.stores)}, but keep {target} or more in all.",
    )
    fault = Fault(
        severity="info",
        summary=f"{volume.key} uses little of the speed that it pays for",
        expected=f"a peak of {share:.0%} or more of {paid}",
        observed=f"at most {' and '.join(format_rate(it, round(peaks[it])) for it in spare)} in {period:g} days",
        fix=Fix(steps, change=lowered(volume, spare.get("iops"), spare.get("throughput"))),
        disks=volume.data_disks,
        source=inputs.host.source if volume.disks else None,
        areas=areas,
    )
    return failed(subject, fault)


def _speed(stores: Sequence[Store], metric: Metric) -> _Speed:
    paid, included = ([figure(each(it), metric) or 0 for it in stores] for each in (_paid, _included))
    return _Speed(sum(paid), sum(included)) if all(paid) else _Speed(0, 0)


def _paid(store: Store) -> Rate:
    return limits_of(store).base


def _included(store: Store) -> Rate:
    """What it gives for the price of its size."""
    if isinstance(store, NfsShare):
        is_flexible = store.azure and (store.azure.service_level or "").lower() == "flexible"
        return Rate(None, FREE_OF_A_FLEXIBLE_POOL) if is_flexible else _paid(store)
    if store.azure and store.storage_type in NEVER_CACHED:
        span = provisioned_range(store.storage_type, store.size_gib or 1)
        return Rate(span.least_iops, span.least_mbps * MB)
    if store.azure and store.storage_type in PREMIUM_V1:
        of_size = disk_limits(replace(store.azure, tier=None, iops=None, mbps=None))
        return of_size.base if of_size.tier != limits_of(store).tier else _paid(store)
    return _paid(store)


def _floors(inputs: RuleInput, areas: tuple[Area, ...]) -> dict[Metric, int] | None:
    """What HANA needs, however idle it is. None if that is not known."""
    if not (hana := tuple(area for area in areas if area.database == "hana" and area.role in DATA_AND_LOG)):
        return {"iops": 0, "throughput": 0}
    if (memory := inputs.limits.memory_gib) is None:
        return None
    mbps = max(inputs.setting(hana_throughput.LEAST_MBPS[area.role], [area]) for area in hana)
    iops = hana_sizing.least_iops(inputs, {area.role for area in hana}, hana, memory)
    return {"iops": iops, "throughput": round(mbps * MB)}


def _spare(
    volume: Volume, speeds: dict[Metric, _Speed], enough: dict[Metric, int], idle: Sequence[Metric]
) -> dict[Metric, int]:
    """To what each speed could be lowered."""
    if any(disk.storage_type in PREMIUM_V1 for disk in volume.disks):
        # A performance tier sets both speeds, so only the step back to the tier of the size is offered.
        fits = len(idle) == len(METRICS) and all(enough[metric] <= speeds[metric].included for metric in METRICS)
        return enough if fits else {}
    if volume.disks:
        throughput = enough["throughput"] if "throughput" in idle else speeds["throughput"].paid
        enough = enough | {
            "iops": max(enough["iops"], least_iops_for(min(throughput, speeds["throughput"].paid) // MB))
        }
    # Speeds are set for each disk, so a little more than a floor is that floor, rounded up.
    return {metric: enough[metric] for metric in idle if speeds[metric].paid > 1.1 * enough[metric]}


RULE = Rule(
    id="oversized",
    version=1,
    title="Pays for unused speed",
    group="Performance, capacity and freshness",
    checklist=None,
    fails_when="For 30 days, an SAP volume's peak stayed under 20% of a speed that it pays for apart from its size.",
    severities={"info": ""},
    why="The IOPS and throughput of Premium SSD v2 and Ultra, a raised performance tier, and the throughput of "
    "NetApp Files' Flexible service level cost money whether they are used or not.",
    cure="Lower the speed, and keep twice the peak.",
    notes=(
        "It never advises less than HANA's minimum throughput or Microsoft's starting values for its IOPS. A passive "
        "cluster node is not checked.",
    ),
    reference="https://learn.microsoft.com/azure/virtual-machines/disks-understand-billing",
    settings=(PERCENT, DAYS),
    applies_to=Scope(kind=Volume),
    judge=judge,
    requires=(),
    finds_waste=True,
    varies_with=frozenset({"load"}),
)
