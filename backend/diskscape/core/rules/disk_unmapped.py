"""A database volume's device cannot be tied to a LUN that Azure knows."""

import shlex

from diskscape.core.model import gaps
from diskscape.core.model.areas import Area
from diskscape.core.model.outcome import (
    Fault,
    Fix,
    Outcome,
    Subject,
    failed,
    not_applicable,
    passed_unless,
)
from diskscape.core.model.stores import Disk
from diskscape.core.model.volumes import Volume
from diskscape.core.model.wording import name_areas, per_disk
from diskscape.core.rules.support.inputs import RuleInput
from diskscape.core.rules.support.rule import Rule
from diskscape.core.rules.support.scope import ANY_DATABASE, WITH_GROUPS, Scope

_FIX_STEPS = (
    "Make sure that the udev rules of azure-vm-utils or of the Azure Linux agent are installed: "
    "ls -lR /dev/disk/azure must show a link for each data disk.",
    "Run the agent as root. In a capture made by hand, include that listing, lsblk, lsscsi -lll and "
    "lvs -a --segments -o +devices,stripe_size.",
)


def judge(inputs: RuleInput, volume: Volume, subject: Subject, areas: tuple[Area, ...]) -> Outcome:
    essential = bool(inputs.host.installations)
    if volume.declared:
        return not_applicable(subject, "an operator has declared its storage")
    if lost := tuple(disk for disk in volume.disks if _is_lost(inputs, disk)):
        kind = (
            gaps.FOREIGN_STORE if volume.is_foreign else gaps.DISK_LOST if volume.lost_devices else gaps.DISK_UNMAPPED
        )
        gap = kind(f"{lost[0].device} of {volume.key} is not tied to an Azure disk")
        return failed(subject, _fault(inputs, volume, lost), [gap], essential)
    unlisted = (inputs.host.gap_of(disk) for disk in volume.data_disks if not disk.azure)
    # A lack of Azure's facts counts once, under cache-setting.
    return passed_unless(subject, unlisted, essential=False)


def _is_lost(inputs: RuleInput, disk: Disk) -> bool:
    if disk.kind == "data":
        return not disk.azure and not inputs.host.azure_gap and disk.lun not in inputs.host.awaiting_arm
    return disk.kind in ("unmapped", "other")


def _fault(inputs: RuleInput, volume: Volume, lost: tuple[Disk, ...]) -> Fault:
    unlisted = any(disk.kind == "data" for disk in lost)
    return Fault(
        severity="info",
        summary=f"{name_areas(volume.database_areas)} cannot be traced to its Azure disks",
        expected="every device tied to a LUN that Azure lists",
        observed=per_disk(lost, lambda disk: "Azure lists no such LUN" if disk.kind == "data" else disk.note),
        fix=Fix(
            (*_FIX_STEPS, f"Compare the devices beneath {shlex.quote(volume.key)} with the disks of the VM in Azure.")
        ),
        disks=lost,
        source=inputs.host.source if unlisted else None,
        areas=volume.database_areas,
    )


RULE = Rule(
    id="disk-unmapped",
    version=2,
    title="Volume cannot be traced to Azure",
    why="Without the LUN, the cache setting of the disk is not known, and a guess could name the wrong disk in a "
    "fix. The status stays unknown until the chain is complete.",
    reference="https://learn.microsoft.com/azure/virtual-machines/linux/add-disk",
    group="Azure",
    checklist="cache",
    fails_when="A database volume cannot be traced to LUNs that Azure lists.",
    severities={"info": "the status can then not be ok"},
    cure="Install Azure's udev rules, or add the missing output to the capture.",
    applies_to=Scope(databases=ANY_DATABASE, on="disks", kind=WITH_GROUPS),
    judge=judge,
    essential=True,
    disk_mark="Not traced to Azure",
    notes=(
        "For storage that is not Azure's, such as iSCSI, an operator can declare its kind and speed on the "
        "host's page.",
    ),
)
