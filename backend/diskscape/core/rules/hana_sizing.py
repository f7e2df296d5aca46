"""A HANA volume is smaller, or has fewer IOPS, than Microsoft's starting values."""

import math
import shlex
from collections.abc import Sequence

from diskscape.core.limits.ceiling import format_rate
from diskscape.core.limits.disk import limits_of
from diskscape.core.model import gaps
from diskscape.core.model.areas import Area, Role
from diskscape.core.model.azure import NEVER_CACHED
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
from diskscape.core.model.wording import name_areas, name_size
from diskscape.core.policy.model import Setting
from diskscape.core.rules.support.inputs import RuleInput, once_per_host
from diskscape.core.rules.support.rule import Rule
from diskscape.core.rules.support.scope import WITH_SETS, Scope

RATIOS: dict[Role, Setting] = {
    "data": Setting("hana-sizing", "data_ratio", 1.2, "Size of data, as a multiple of the VM's memory", most=10),
    "log": Setting("hana-sizing", "log_ratio", 0.5, "Size of the log, as a multiple of the VM's memory", most=10),
    "shared": Setting("hana-sizing", "shared_ratio", 1, "Size of shared, as a multiple of the VM's memory", most=10),
}
ENOUGH_GIB: dict[Role, Setting] = {
    "log": Setting("hana-sizing", "log_enough_gib", 500, "A log of this size is enough for any VM"),
    "shared": Setting("hana-sizing", "shared_enough_gib", 1024, "A shared volume of this size is enough for any VM"),
}
IOPS_PERCENT = Setting("hana-sizing", "iops_percent", 100, "Percentage of the table's IOPS that is needed", most=1000)
# The memory in TiB from which a row holds, and its IOPS for data and for the log.
_IOPS = ((0, 3000, 3000), (1, 5000, 4000), (2, 12000, 4000), (4, 20000, 5000), (8, 25000, 5000))
# LVM and the file system keep a little of each disk.
_USABLE = 0.98


def judge(inputs: RuleInput, volume: Volume, subject: Subject, areas: tuple[Area, ...]) -> Outcome:
    if volume.is_misplaced:
        return not_applicable(subject, "it is on the OS disk or the temporary disk")
    # Several SIDs or partitions divide the VM's memory among them, so volumes of one role count together.
    roles = {area.role for area in areas}
    firsts = _first_of_role(inputs)
    if (first := min(firsts[role] for role in roles)) != volume.key:
        return not_applicable(subject, f"it is counted with {first}")
    group = [each for each in inputs.host.volumes if roles & {area.role for area in _hana_areas(each)}]
    # Bind mounts show one file system several times.
    memory, sizes = inputs.limits.memory_gib, {each.source: inputs.host.size_of(each) for each in group}.values()
    if memory is None or not all(sizes):
        return not_evaluated(
            subject, gaps.GUEST_FACT_UNKNOWN("its size is not known") if memory else inputs.limits.unknown("the memory")
        )
    size, least = sum(filter(None, sizes)), sum(_least_gib(inputs, role, areas, memory) for role in roles) * (1 << 30)
    short = {name_size(least): name_size(size)} if size < least * _USABLE else {}
    iops, needed = _provisioned_iops(group), least_iops(inputs, roles, areas, memory)
    if iops and iops < needed:
        short[format_rate("iops", needed)] = format_rate("iops", iops)
    if not short:
        unknown = needed and iops is None
        return passed_unless(
            subject, [gaps.DISK_LIMIT_UNKNOWN("the IOPS of its disks are not known") if unknown else None]
        )
    expected = " and ".join(short)
    fault = Fault(
        severity="info",
        summary=f"{name_areas(areas)} is under Microsoft's starting values",
        expected=f"{expected}, for {memory:,.0f} GiB of memory",
        observed=" and ".join(short.values()),
        fix=Fix((f"If SAP's sizing of this system requires it, raise {shlex.quote(volume.key)} to {expected}.",)),
        source=inputs.host.source,
        areas=areas,
    )
    return failed(subject, fault)


@once_per_host
def _first_of_role(inputs: RuleInput) -> dict[Role, str]:
    return {area.role: volume.key for volume in reversed(inputs.host.volumes) for area in _hana_areas(volume)}


def _hana_areas(volume: Volume) -> tuple[Area, ...]:
    if volume.is_misplaced or not isinstance(volume, WITH_SETS):
        return ()
    return tuple(area for area in volume.areas_with(*RATIOS) if area.database == "hana")


def _least_gib(inputs: RuleInput, role: Role, areas: tuple[Area, ...], memory: float) -> float:
    enough = inputs.setting(ENOUGH_GIB[role], areas) if role in ENOUGH_GIB else math.inf
    return min(memory * inputs.setting(RATIOS[role], areas), enough)


def least_iops(inputs: RuleInput, roles: set[Role], areas: tuple[Area, ...], memory: float) -> int:
    _, data, log = max(row for row in _IOPS if memory >= row[0] * 1024)
    return round((data * ("data" in roles) + log * ("log" in roles)) * inputs.setting(IOPS_PERCENT, areas) / 100)


def _provisioned_iops(volumes: Sequence[Volume]) -> int | None:
    """0 where the starting values do not apply, since they are for Premium SSD v2 and Ultra."""
    disks = {disk for volume in volumes for disk in volume.disks}
    if not disks or any(disk.storage_type not in (None, *NEVER_CACHED) for disk in disks):
        return 0
    rates = [limits_of(disk).base.iops for disk in disks]
    return sum(filter(None, rates)) if all(rates) else None


RULE = Rule(
    id="hana-sizing",
    version=1,
    title="HANA volume under its starting values",
    group="Performance, capacity and freshness",
    checklist="vm-limits",
    fails_when="HANA data, log or shared is too small for the VM's memory, or on Premium SSD v2 or Ultra has fewer "
    "IOPS than the table.",
    severities={"info": ""},
    why="HANA keeps on disk all that it holds in memory, and needs room beyond that for savepoints and for log "
    "that has not been backed up yet.",
    cure="Extend the volume, or raise its IOPS.",
    notes=(
        "These are starting values, and several of Microsoft's own Premium SSD layouts are smaller.",
        "For some sizes above 8 TiB, Microsoft gives higher IOPS than the last row. A scale-out system needs a "
        "larger shared volume.",
    ),
    table=(
        ("Memory from", "Data IOPS", "Log IOPS"),
        *((f"{tib} TiB", f"{data:,}", f"{log:,}") for tib, data, log in _IOPS),
    ),
    reference="https://learn.microsoft.com/azure/sap/workloads/hana-vm-premium-ssd-v2",
    settings=(*RATIOS.values(), *ENOUGH_GIB.values(), IOPS_PERCENT),
    applies_to=Scope(tuple(RATIOS), ("hana",), kind=WITH_SETS),
    judge=judge,
)
