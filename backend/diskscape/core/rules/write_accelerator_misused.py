"""Write Accelerator is on for a data volume that holds no log, or for only some of a volume's disks."""

from diskscape.core.model.areas import Area
from diskscape.core.model.outcome import Fault, Outcome, Subject, failed, not_applicable, passed_unless
from diskscape.core.model.stores import Disk
from diskscape.core.model.volumes import Volume
from diskscape.core.model.wording import name_areas, name_disks, per_disk
from diskscape.core.rules.support.cache_advice import CacheAdvice, cache_advice, hana_logs, holds_redo_with_data
from diskscape.core.rules.support.fixes import change_disks, move_files
from diskscape.core.rules.support.inputs import RuleInput
from diskscape.core.rules.support.rule import Rule
from diskscape.core.rules.support.scope import WITH_GROUPS_AND_SETS, Scope


def judge(inputs: RuleInput, volume: Volume, subject: Subject, areas: tuple[Area, ...]) -> Outcome:
    advice, disks = cache_advice(inputs), volume.data_disks
    on = [disk for disk in disks if disk.accelerated]
    if not volume.is_identified:
        return not_applicable(subject, "which of its disks belong together is not known")
    if not on or (len(on) == len(disks) and (areas[0].role != "data" or holds_redo_with_data(volume))):
        return passed_unless(subject, (inputs.host.gap_of(disk) for disk in volume.disks if disk.kind != "os"))
    if inputs.is_production(logs := hana_logs(volume)) and inputs.is_on("write-accelerator-missing", logs):
        return not_applicable(subject, "write-accelerator-missing or disk-mixed reports the disks that lack it")
    if volume.areas_with("log"):
        return failed(subject, _fault(inputs, advice, volume, [disk for disk in disks if not disk.accelerated]))
    if odd := [disk for disk in on if not advice.holds_log(disk)]:
        return failed(subject, _fault(inputs, advice, volume, odd))
    return not_applicable(subject, "its accelerated disks also hold a log")


def _fault(inputs: RuleInput, advice: CacheAdvice, volume: Volume, odd: list[Disk]) -> Fault:
    changes = [change for disk in odd if (change := advice.change(disk)).write_accelerator is not None]
    is_log = bool(volume.areas_with("log"))
    return Fault(
        severity="warning",
        summary=f"Write Accelerator is {'off' if is_log else 'on'} for {name_disks(odd)} of {name_areas(volume.areas)}",
        expected="Write Accelerator on all disks of the volume, or on none" if is_log else "Write Accelerator off",
        observed=per_disk(volume.data_disks, lambda disk: "on" if disk.accelerated else "off"),
        fix=change_disks(inputs, changes) if len(changes) == len(odd) else move_files(inputs, volume, volume.areas[:1]),
        disks=tuple(odd),
        source=inputs.host.source,
        areas=volume.areas,
    )


RULE = Rule(
    id="write-accelerator-misused",
    version=2,
    title="Write Accelerator in the wrong place",
    group="Azure",
    checklist="write-accelerator",
    fails_when="Write Accelerator is on for a data volume that holds no log, or for only some of a volume's disks.",
    severities={"warning": ""},
    why="Write Accelerator is made for the small writes of a log. All accelerated disks of a VM share one low IOPS "
    "limit, so data takes that away from the log, and a volume that has it on only some disks waits for the others.",
    cure="Turn it on for every disk of a log volume, and off for the others.",
    reference="https://learn.microsoft.com/azure/virtual-machines/how-to-enable-write-accelerator",
    applies_to=Scope(on="disks", kind=WITH_GROUPS_AND_SETS),
    judge=judge,
)
