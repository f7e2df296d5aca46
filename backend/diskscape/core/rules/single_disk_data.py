"""An ASE or HANA data volume has one Premium SSD v1 disk."""

from diskscape.core.model import gaps
from diskscape.core.model.areas import Area
from diskscape.core.model.azure import PREMIUM_V1
from diskscape.core.model.outcome import Fault, Outcome, Subject, failed, not_applicable, passed_unless
from diskscape.core.model.volumes import Volume
from diskscape.core.model.wording import name_areas, name_disks
from diskscape.core.policy.model import Setting
from diskscape.core.rules import no_volume_manager
from diskscape.core.rules.support.fixes import move_files
from diskscape.core.rules.support.inputs import RuleInput
from diskscape.core.rules.support.rule import Rule
from diskscape.core.rules.support.scope import Scope

LEAST_DISKS = Setting(
    "single-disk-data", "least_disks", 2, "Minimum number of disks under a data volume", least=1, most=64
)


def judge(inputs: RuleInput, volume: Volume, subject: Subject, areas: tuple[Area, ...]) -> Outcome:
    least = inputs.setting(LEAST_DISKS, areas)
    if volume.chain_gap or len(volume.disks) >= least:
        return passed_unless(subject, [volume.chain_gap])
    if any(disk.storage_type is None for disk in volume.disks):
        return passed_unless(
            subject,
            [*map(inputs.host.type_gap_of, volume.disks), gaps.AZURE_FACT_UNKNOWN("the type of its disk is not known")],
        )
    if not all(disk.storage_type in PREMIUM_V1 for disk in volume.disks):
        return not_applicable(subject, "it is not on Premium SSD v1")
    if all(inputs.is_on(no_volume_manager.RULE.id, [area]) for area in areas) and no_volume_manager.RULE.reports(
        inputs, volume
    ):
        return not_applicable(subject, "it has no volume manager, and the fix of no-volume-manager adds disks too")
    count = "one disk" if len(volume.disks) == 1 else f"{len(volume.disks)} disks"
    fault = Fault(
        severity="warning" if inputs.is_production(areas) else "info",
        summary=f"{name_areas(areas)} has only {count}",
        expected=f"{least:g} or more striped disks, or Premium SSD v2",
        observed=f"{count} of Premium SSD ({name_disks(volume.disks)})",
        fix=move_files(inputs, volume, areas),
        disks=volume.disks,
        source=inputs.host.source,
        areas=areas,
    )
    return failed(subject, fault)


RULE = Rule(
    id="single-disk-data",
    version=2,
    title="Data on a single disk",
    group="Layout",
    checklist="striping",
    fails_when="An ASE or HANA data volume has one Premium SSD v1 disk.",
    severities={"warning": "in production", "info": "elsewhere"},
    why="A Premium SSD's speed is fixed by its tier. Several smaller disks in a stripe set give more throughput "
    "than one disk of the same total size, and each has its own queue in Linux.",
    cure="Move the files to a stripe set, or to Premium SSD v2.",
    notes=("Microsoft's example layouts have two to four data disks, but it does not forbid one.",),
    reference="https://learn.microsoft.com/azure/sap/workloads/dbms-guide-sapase",
    settings=(LEAST_DISKS,),
    applies_to=Scope(("data",), ("ase", "hana"), on="data disks"),
    judge=judge,
)
