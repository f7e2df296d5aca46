"""The VM's limits hold a data or log volume well under what its disks give, or all its disks together exceed them."""

from collections.abc import Iterator

from diskscape.core.fixes.downtime import resize
from diskscape.core.limits.ceiling import METRICS, SCOPE_NAMES, Bound, Limit, figure, format_rate
from diskscape.core.limits.disk import limits_of
from diskscape.core.model import gaps
from diskscape.core.model.areas import DATA_AND_LOG, Area
from diskscape.core.model.azure import NEVER_CACHED, NONE, READ_ONLY, READ_WRITE
from diskscape.core.model.outcome import HOST, Fault, Fix, Outcome, Subject, failed, not_applicable, passed_unless
from diskscape.core.model.volumes import Volume
from diskscape.core.model.wording import name_areas
from diskscape.core.policy.model import Setting
from diskscape.core.rules.support.cache_advice import CacheAdvice, cache_advice
from diskscape.core.rules.support.inputs import RuleInput
from diskscape.core.rules.support.rule import Rule
from diskscape.core.rules.support.scope import WITH_GROUPS_AND_SETS, Scope

LEAST_PERCENT = Setting(
    "vm-limit",
    "least_percent",
    25,
    "Warning if a volume can use less than this percentage of its disks' performance",
    most=100,
)
_NOTE_PERCENT = Setting(
    "vm-limit", "note_percent", 75, "Info finding if it can use less than this percentage", most=100
)
_VM_PERCENT = Setting(
    "vm-limit", "total_percent", 100, "How much of the VM's limit all disks together may offer", "lower", least=100
)


def check(inputs: RuleInput) -> Iterator[Outcome]:
    if any(RULE.reports(inputs, volume) for volume in inputs.host.volumes if isinstance(volume, WITH_GROUPS_AND_SETS)):
        yield not_applicable(HOST, "one volume alone exceeds the VM's limits, which is reported")
    elif not inputs.host.installations:
        yield not_applicable(HOST, "it has no database")
    else:
        yield _judge_total(inputs)


def _is_wrongly_cached(advice: CacheAdvice, volume: Volume) -> bool:
    """Then the cached limit is no second fault, and goes with the first."""
    cached = [disk for disk in volume.data_disks if disk.caching != NONE]
    return all(advice.offended(volume, disk) and advice.advised(disk) == NONE for disk in cached)


def judge(inputs: RuleInput, volume: Volume, subject: Subject, areas: tuple[Area, ...]) -> Outcome:
    if volume.declared or (top := inputs.ceiling(volume)) is None:
        return not_applicable(subject, "it is not on managed disks")
    least = inputs.setting(LEAST_PERCENT, areas) / 100
    share = max(least, inputs.setting(_NOTE_PERCENT, areas) / 100)
    left_out = ("disk", "vm-cached") if _is_wrongly_cached(cache_advice(inputs), volume) else ("disk",)
    held: dict[Bound, tuple[int, Limit]] = {}
    for bound in top.bounds:
        of_disks = bound.limits[0].base or bound.limits[0].least
        of_vm = (limit for limit in bound.limits if limit.scope not in left_out)
        if low := [limit for limit in of_vm if limit.base and limit.base < share * of_disks]:
            held[bound] = of_disks, min(low, key=lambda limit: limit.base or 0)
    if not held:
        unknown = (limit.unknown for bound in top.bounds for limit in bound.limits)
        return passed_unless(subject, [*map(inputs.host.gap_of, volume.disks), *unknown])
    scopes = " and ".join(dict.fromkeys(SCOPE_NAMES[limit.scope] for _, limit in held.values()))
    reached = " and ".join(bound.format(limit.base) for bound, (_, limit) in held.items())
    offered = " and ".join(bound.format(rate) for bound, (rate, _) in held.items())
    needed = " and ".join(bound.format(round(rate * share)) for bound, (rate, _) in held.items())
    weigh = f"Decide whether {name_areas(areas)} needs more than {reached}. If not, cheaper disks would be enough."
    is_low = any((limit.base or 0) < least * rate for rate, limit in held.values())
    fault = Fault(
        severity="warning" if is_low and any(area.database != "mssql" for area in areas) else "info",
        summary=f"{name_areas(areas)} is held to {reached} by {scopes}",
        expected=f"at least {needed}, which is {share:.0%} of the {offered} that its disks give",
        observed=f"{reached} on {inputs.host.vm.size}",
        fix=resize(inputs.host, scopes, needed, first=[weigh]),
        disks=volume.data_disks,
        source=inputs.host.source,
        areas=areas,
    )
    return failed(subject, fault)


def _judge_total(inputs: RuleInput) -> Outcome:
    disks = [disk for disk in inputs.host.disks if disk.kind in ("os", "data")]
    on_v2 = [disk for disk in disks if disk.storage_type in NEVER_CACHED]
    limits = inputs.limits
    # How the two uncached limits combine is not published, so each is held against its own disks.
    apart = limits.premium_v2.base != limits.uncached.base
    groups = {
        "uncached limit": (limits.uncached, [disk for disk in disks if not apart or disk not in on_v2]),
        "limit for Premium SSD v2 and Ultra": (limits.premium_v2, on_v2 if apart else []),
        "cached limit": (limits.cached, [disk for disk in disks if disk.caching in (READ_ONLY, READ_WRITE)]),
    }
    lacking, allowed = [inputs.host.azure_gap, *map(inputs.host.gap_of, disks)], inputs.setting(_VM_PERCENT) / 100
    for name, (allowance, members) in groups.items():
        rates = [limits_of(disk) for disk in members]
        for metric in METRICS if members else ():
            most = figure(allowance.base, metric)
            total = sum(figure(each.base, metric) or figure(each.least, metric) or 0 for each in rates)
            if most and total > most * allowed:
                return failed(HOST, _total_fault(inputs, name, format_rate(metric, total), format_rate(metric, most)))
            lacking.append(None if most else limits.unknown(f"the {name}"))
            lacking += [
                gaps.DISK_LIMIT_UNKNOWN("the limits of one of the disks are not known")
                for each in rates
                if not figure(each.base, metric)
            ]
    return passed_unless(HOST, lacking)


def _total_fault(inputs: RuleInput, name: str, total: str, most: str) -> Fault:
    return Fault(
        severity="info",
        summary=f"All disks together exceed the VM's {name}",
        expected=f"at most {most}, the {name} of {inputs.host.vm.size}",
        observed=f"{total} from the disks",
        fix=Fix(
            ("Keep backups and other bulk work away from busy hours, or resize the VM if the database waits then.",)
        ),
        source=inputs.host.source,
    )


RULE: Rule = Rule(
    id="vm-limit",
    version=2,
    title="The VM limits its disks",
    group="Azure",
    checklist="vm-limits",
    fails_when="A limit of the VM holds a data or log volume under 75% of what its disks give, or all disks of a "
    "database host together exceed such a limit.",
    severities={"warning": "for a volume under 25%", "info": "for one under 75%, and for all disks together"},
    why="Each VM size has limits of its own, shared by all its disks, and Azure throttles at the first limit that is "
    "reached. A cached disk counts against the cached limit too, which on some sizes is the lower one.",
    cure="Resize the VM. More disks do not help.",
    notes=(
        "Limits are compared without bursting, which lasts about half an hour.",
        "Disks are often bought for their size, so a limit that only takes away some of their speed gives only an "
        "info finding.",
        "For SQL Server it is always a note, because Microsoft's deployment framework builds such VMs below 25%.",
    ),
    reference="https://learn.microsoft.com/azure/virtual-machines/disks-performance",
    settings=(LEAST_PERCENT, _NOTE_PERCENT, _VM_PERCENT),
    applies_to=Scope(DATA_AND_LOG, on="data disks", kind=WITH_GROUPS_AND_SETS),
    judge=judge,
    check=check,
    host_severity="info",
)
