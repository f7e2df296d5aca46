"""Data or log sits straight on a disk or a partition."""

from diskscape.core.model import gaps
from diskscape.core.model.areas import Area
from diskscape.core.model.azure import NEVER_CACHED
from diskscape.core.model.outcome import Fault, Outcome, Subject, failed, not_applicable, not_evaluated, passed
from diskscape.core.model.volumes import Volume
from diskscape.core.model.wording import name_areas, name_disks
from diskscape.core.rules.support.fixes import move_files
from diskscape.core.rules.support.inputs import RuleInput
from diskscape.core.rules.support.rule import Rule
from diskscape.core.rules.support.scope import DATA_AND_LOG_ON_DATA_DISKS


def judge(inputs: RuleInput, volume: Volume, subject: Subject, areas: tuple[Area, ...]) -> Outcome:
    if any(layer.kind in ("lvm", "md") for layer in volume.layers):
        return passed(subject)
    if volume.chain_gap:
        return not_evaluated(subject, volume.chain_gap)
    if any(layer.kind == "mapper" for layer in volume.layers):
        return not_evaluated(subject, gaps.GUEST_FACT_UNKNOWN("no output shows whether its mapped device is LVM's"))
    if all(disk.storage_type in NEVER_CACHED for disk in volume.disks):
        return not_applicable(subject, "Premium SSD v2 and Ultra grow and gain speed without striping")
    if any(disk.storage_type is None for disk in volume.disks):
        return not_evaluated(
            subject,
            gaps.AZURE_FACT_UNKNOWN("it has no volume manager, and its disk's type, which may need none, is not known"),
        )
    if not volume.data_disks:
        return not_applicable(subject, "it is on no Azure data disk")
    partitioned = any(layer.kind == "partition" for layer in volume.layers)
    fault = Fault(
        severity="warning" if any(area.role == "data" for area in areas) else "info",
        summary=f"{name_areas(areas)} has no volume manager",
        expected="an LVM volume or an md array",
        observed=f"a file system straight on {'a partition of ' * partitioned}{name_disks(volume.disks)}",
        fix=move_files(inputs, volume, areas),
        disks=volume.disks,
        areas=areas,
    )
    return failed(subject, fault)


RULE = Rule(
    id="no-volume-manager",
    version=2,
    title="No volume manager",
    group="Layout",
    checklist="striping",
    fails_when="Data or log is directly on a disk or a partition. Premium SSD v2, Ultra and ASM are exempt.",
    severities={"warning": "for data", "info": "for a log"},
    why="Without LVM or md, a file system cannot be striped or moved to other disks while it is in use. It is limited "
    "to the size and the speed of its one disk.",
    cure="Move the files to an LVM volume.",
    notes=("Microsoft requires LVM or md only where a volume is striped.",),
    reference="https://learn.microsoft.com/azure/sap/workloads/dbms-guide-general",
    applies_to=DATA_AND_LOG_ON_DATA_DISKS,
    judge=judge,
)
