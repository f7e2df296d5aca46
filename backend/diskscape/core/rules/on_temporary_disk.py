"""A database area is on the resource disk or on a local NVMe disk."""

from diskscape.core.model.areas import Area
from diskscape.core.model.outcome import Fault, Outcome, Subject, failed, passed_unless
from diskscape.core.model.stores import Disk, LocalDisk
from diskscape.core.model.volumes import DiskGroup, Volume
from diskscape.core.model.wording import name_areas
from diskscape.core.rules.support.fixes import move_files
from diskscape.core.rules.support.inputs import RuleInput
from diskscape.core.rules.support.rule import Rule
from diskscape.core.rules.support.scope import WITH_GROUPS, Scope


def judge(inputs: RuleInput, volume: Volume, subject: Subject, areas: tuple[Area, ...]) -> Outcome:
    if temporary := tuple(disk for disk in volume.disks if isinstance(disk, LocalDisk)):
        return failed(subject, _fault(inputs, volume, temporary))
    return passed_unless(subject, (inputs.host.gap_of(disk) for disk in volume.disks if disk.kind == "unmapped"))


def _fault(inputs: RuleInput, volume: Volume, disks: tuple[Disk, ...]) -> Fault:
    areas = volume.areas
    is_expendable = all(area.role == "temp" or (area.role == "other" and volume.mount) for area in areas)
    return Fault(
        severity="warning" if is_expendable else "critical",
        suspected=False if isinstance(volume, DiskGroup) else None,
        summary=f"{name_areas(areas)} is on the temporary disk",
        expected="an Azure data disk",
        observed="the temporary disk of the VM",
        fix=move_files(inputs, volume, areas),
        disks=disks,
        areas=areas,
    )


RULE = Rule(
    id="on-temporary-disk",
    version=2,
    title="SAP volume on the temporary disk",
    why="The temporary disk belongs to the physical host. Azure empties it when the VM is deallocated, resized or "
    "moved, which it may do without notice. Even a temp area then has to be rebuilt before the database starts.",
    reference="https://learn.microsoft.com/azure/sap/workloads/dbms-guide-general",
    group="Layout",
    checklist="disk-types",
    fails_when="An SAP volume is on the resource disk or on a local NVMe disk.",
    severities={"critical": "", "warning": "for temp, or an unknown role"},
    cure="Move the files to data disks before the VM is next stopped.",
    notes=("Microsoft allows temporary databases there for some database products.",),
    applies_to=Scope(kind=WITH_GROUPS),
    judge=judge,
    disk_mark="Holds SAP files",
)
