"""Data or log files are on the OS disk."""

from collections.abc import Iterator

from diskscape.core.model.areas import DATA_AND_LOG, Area, Role
from diskscape.core.model.outcome import (
    Fault,
    Outcome,
    Subject,
    failed,
    not_applicable,
    not_evaluated,
    passed,
    passed_unless,
)
from diskscape.core.model.stores import Disk
from diskscape.core.model.volumes import Volume
from diskscape.core.model.wording import name_areas
from diskscape.core.rules.support.fixes import move_files
from diskscape.core.rules.support.inputs import RuleInput
from diskscape.core.rules.support.rule import Rule
from diskscape.core.rules.support.scope import WITH_GROUPS, Scope

_AT_RISK: tuple[Role, ...] = (*DATA_AND_LOG, "archive", "system", "hadr-queue")


def judge(inputs: RuleInput, volume: Volume, subject: Subject, areas: tuple[Area, ...]) -> Outcome:
    # An application server has /hana/shared too, for the client.
    runs_hana = any(each.database == "hana" for each in inputs.host.installations)
    areas = tuple(area for area in areas if area.role in _AT_RISK or (area.role == "shared" and runs_hana))
    on_os = tuple(disk for disk in volume.disks if disk.kind == "os")
    if areas and on_os and not volume.empty:
        return failed(subject, _fault(inputs, volume, areas, on_os))
    if areas:
        return passed_unless(subject, (inputs.host.gap_of(disk) for disk in volume.disks if disk.kind == "unmapped"))
    if on_os and not inputs.host.listing_gap:
        return passed(subject)
    return not_applicable(subject, "it is not known to hold database files")


def check(inputs: RuleInput) -> Iterator[Outcome]:
    host = inputs.host
    if host.listing_failure:
        yield not_evaluated(Subject.unseen(), host.listing_failure)
    for installation in host.installations:
        if installation.not_found and host.listing_gap:
            gap = installation.not_found._replace(reason=f"{installation.not_found}, and {host.listing_gap}")
            yield not_evaluated(Subject.unseen(installation.sid), gap)


def _fault(inputs: RuleInput, volume: Volume, areas: tuple[Area, ...], disks: tuple[Disk, ...]) -> Fault:
    return Fault(
        severity="critical" if any(area.role in _AT_RISK for area in areas) else "warning",
        summary=f"{name_areas(areas)} files are on the OS disk",
        expected="Azure data disks of their own",
        observed="the OS disk",
        fix=move_files(inputs, volume, areas),
        disks=disks,
        areas=areas,
    )


RULE = Rule(
    id="on-os-disk",
    version=2,
    title="Database files on the OS disk",
    why="The OS disk has a write cache by default, which can lose committed transactions in a crash. The database "
    "also competes there with the operating system for I/O and for space.",
    reference="https://learn.microsoft.com/azure/sap/workloads/dbms-guide-general",
    group="Layout",
    checklist="os-disk",
    fails_when="Files of data, log, archived log, system databases, the HADR queue or HANA's shared volume are on the "
    "OS disk. Empty folders, as on a passive cluster node, do not count.",
    severities={"critical": "", "warning": "for HANA's shared volume"},
    cure="Move the files to data disks of their own.",
    applies_to=Scope(kind=WITH_GROUPS, without_role=True),
    judge=judge,
    check=check,
    disk_mark="Holds database files",
)
