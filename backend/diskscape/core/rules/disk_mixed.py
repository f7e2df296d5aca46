"""The disks of one stripe set differ in type, size or performance."""

from collections import Counter
from collections.abc import Sequence

from diskscape.core.fixes.downtime import in_downtime
from diskscape.core.limits.ceiling import format_rate
from diskscape.core.limits.disk import limits_of
from diskscape.core.model import gaps
from diskscape.core.model.areas import Area
from diskscape.core.model.gaps import Gap
from diskscape.core.model.outcome import Downtime, Fault, Outcome, Subject, failed, not_applicable, passed_unless
from diskscape.core.model.stores import Disk
from diskscape.core.model.volumes import DiskGroup, Volume
from diskscape.core.model.wording import name_disks, name_type, per_disk
from diskscape.core.rules.support.fixes import move_files
from diskscape.core.rules.support.inputs import RuleInput
from diskscape.core.rules.support.rule import Rule
from diskscape.core.rules.support.scope import WITH_GROUPS_AND_SETS, Scope
from diskscape.core.rules.support.storage_types import unsupported_areas


def judge(inputs: RuleInput, volume: Volume, subject: Subject, areas: tuple[Area, ...]) -> Outcome:
    if not volume.is_identified or not (volume.stripe_sets or volume.striping_gap):
        return not_applicable(subject, "it is not striped")
    lacking = [volume.striping_gap]
    for stripes in volume.stripe_sets:
        if len(stripes.disks) > volume.width(stripes) and not volume.redundancy:
            lacking.append(gaps.DEVICES_UNKNOWN("lvs does not show which devices belong to which segment"))
            continue
        lacking += [inputs.host.type_gap_of(disk) or _performance_gap(disk) for disk in stripes.disks]
        # A disk of an unsupported type is reported as that.
        disks = [
            disk
            for disk in stripes.disks
            if not any(inputs.is_on("disk-type", [area]) for area in unsupported_areas(inputs, volume, disk))
        ]
        if any(len(set(values) - {None}) > 1 for values in zip(*map(_qualities, disks), strict=True)):
            return failed(subject, _fault(inputs, volume, disks))
    return passed_unless(subject, lacking)


def _qualities(disk: Disk) -> tuple[object, ...]:
    rate = limits_of(disk).base
    return disk.storage_type, disk.size_gib, rate.iops, rate.bytes_per_s


def _performance_gap(disk: Disk) -> Gap | None:
    return (
        gaps.DISK_LIMIT_UNKNOWN("the size or the performance of one of its disks is not known")
        if None in _qualities(disk)
        else None
    )


def _describe(disk: Disk) -> str:
    rate = limits_of(disk).base
    parts = (
        disk.storage_type and name_type(disk.storage_type),
        disk.size_gib and f"{disk.size_gib} GiB",
        rate.iops and format_rate("iops", rate.iops),
        rate.bytes_per_s and format_rate("throughput", rate.bytes_per_s),
    )
    return ", ".join(str(part) for part in parts if part)


def _fault(inputs: RuleInput, volume: Volume, disks: Sequence[Disk]) -> Fault:
    [(usual, count)] = Counter(map(_describe, disks)).most_common(1)
    odd = tuple(disk for disk in disks if _describe(disk) != usual or count * 2 <= len(disks))
    if len({disk.storage_type for disk in disks}) > 1 or isinstance(volume, DiskGroup):
        fix = move_files(inputs, volume, volume.areas[:1])
    else:
        raise_them = (
            f"In Azure, raise the size and the performance of {name_disks(disks)} to those of the largest and fastest "
            "of them. A disk cannot shrink, and some changes need the VM deallocated."
        )
        fix = in_downtime(inputs.host, Downtime(restarts=(raise_them,)))
    return Fault(
        severity="warning",
        summary=f"The disks of {'one stripe set' if volume.mount else volume.key} differ ({name_disks(odd)})",
        expected="one type, size and performance on every disk",
        observed=per_disk(disks, _describe),
        fix=fix,
        disks=odd,
        source=inputs.host.source,
        areas=volume.areas,
    )


RULE = Rule(
    id="disk-mixed",
    version=2,
    title="Unequal disks in one stripe set",
    group="Azure",
    checklist="disk-types",
    fails_when="The disks of one stripe set or ASM disk group differ in type, size or performance.",
    severities={"warning": ""},
    why="A stripe set gives each disk an equal share of the I/O, so it runs at the speed of the slowest disk, and "
    "uses only as much space on each disk as the smallest one has. The extra cost of the other disks is wasted.",
    cure="Raise the smaller or slower disks to match, or move the files to equal disks.",
    notes=("A raised performance tier, and the settings of Premium SSD v2, show only through Azure Resource Manager.",),
    reference="https://learn.microsoft.com/azure/sap/workloads/planning-guide-storage",
    applies_to=Scope(on="data disks", kind=WITH_GROUPS_AND_SETS),
    judge=judge,
)
