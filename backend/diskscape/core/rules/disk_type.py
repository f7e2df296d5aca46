"""Data or log is on a storage type that its database does not support."""

import re
from collections.abc import Iterator

from diskscape.core.fixes.downtime import in_downtime
from diskscape.core.model.areas import DATA_AND_LOG, Area
from diskscape.core.model.gaps import GapKind
from diskscape.core.model.levels import Severity
from diskscape.core.model.outcome import (
    Downtime,
    Fault,
    Fix,
    Outcome,
    Subject,
    failed,
    not_applicable,
    passed,
    passed_unless,
)
from diskscape.core.model.stores import Disk
from diskscape.core.model.volumes import FileSystem, Volume
from diskscape.core.model.wording import name_areas, name_disks, name_type, per_disk
from diskscape.core.rules.support.cache_advice import hana_logs
from diskscape.core.rules.support.fixes import move_files
from diskscape.core.rules.support.inputs import RuleInput
from diskscape.core.rules.support.rule import Rule
from diskscape.core.rules.support.scope import Scope
from diskscape.core.rules.support.storage_types import supports, unsupported_areas

_EXPECTED = "Premium SSD, Premium SSD v2 or Ultra, locally redundant"
_LASTING = (*DATA_AND_LOG, "system", "hadr-queue", "archive", "shared", "home", "sap")
_SCRATCH = re.compile(r"te?mp|cache|work", re.IGNORECASE)
_STRANGE_TYPE = GapKind("storage-type-unknown", "Check in Microsoft's guidance that the database supports the type.")


def judge(inputs: RuleInput, volume: Volume, subject: Subject, areas: tuple[Area, ...]) -> Outcome:
    held = volume.areas_with(*DATA_AND_LOG)
    if volume.is_misplaced:
        return not_applicable(subject, "it is not on data disks")
    if not held:
        return _judge_other(inputs, volume, subject, tuple(area for area in areas if area.role != "backup"))
    outcome = (
        _judge_share(inputs, volume, subject, held) if volume.shares else _judge_disks(inputs, volume, subject, held[0])
    )
    if not outcome.fault and (mixed := _db2_logs_apart(inputs, volume)):
        observed = "the log on NFS and data on disks" if volume.shares else "the log on disks and data on NFS"
        summary = "Db2 has its data and its log on different kinds of storage"
        fix = move_files(inputs, volume, mixed, to_netapp=not volume.shares)
        return failed(subject, Fault("critical", summary, "both on disks, or both on NFS", observed, fix, areas=mixed))
    return outcome


def check(inputs: RuleInput) -> Iterator[Outcome]:
    """Temporary files, and HANA's fast restart, may well be in memory. Transports and backups may be on SMB."""
    for mount, (fs_type, areas) in inputs.host.off_storage.items():
        is_memory = fs_type in ("tmpfs", "ramfs")
        roles = _LASTING if is_memory and not _SCRATCH.search(mount) else DATA_AND_LOG
        if wrong := tuple(area for area in areas if area.role in roles):
            summary = f"{name_areas(wrong)} is {'in memory' if is_memory else 'on an SMB share'}"
            severity: Severity = "critical" if any(area.role in DATA_AND_LOG for area in wrong) else "warning"
            fix = move_files(inputs, FileSystem(mount, areas=areas), wrong)
            fault = Fault(severity, summary, f"{_EXPECTED}, or NetApp Files", fs_type, fix, areas=wrong)
            yield failed(Subject.of_mount(mount, areas), fault)


def _db2_logs_apart(inputs: RuleInput, volume: Volume) -> tuple[Area, ...]:
    logs = [area for area in volume.areas_with("log") if area.database == "db2"]
    others = (each for each in inputs.host.volumes if logs and each.is_networked != volume.is_networked)
    apart = {area.sid for each in others for area in each.areas_with("data") if area.database == "db2"}
    return tuple(area for area in logs if area.sid in apart)


def _judge_other(inputs: RuleInput, volume: Volume, subject: Subject, areas: tuple[Area, ...]) -> Outcome:
    if not areas or not volume.disks:
        return not_applicable(subject, "it holds backups only, or is a share")
    if not (slow := [disk for disk in volume.data_disks if (disk.storage_type or "").lower() == "standard_lrs"]):
        return passed_unless(subject, map(inputs.host.type_gap_of, volume.disks), essential=False)
    fault = Fault(
        severity="warning",
        summary=f"{volume.key} is on Standard HDD ({name_disks(slow)})",
        expected="Premium SSD, or at least Standard SSD",
        observed="Standard HDD",
        fix=in_downtime(inputs.host, Downtime(to_premium=tuple(slow))),
        disks=tuple(slow),
        source=inputs.host.source,
        areas=areas,
    )
    return failed(subject, fault)


def _judge_disks(inputs: RuleInput, volume: Volume, subject: Subject, first: Area) -> Outcome:
    wrong = {disk: areas for disk in volume.data_disks if (areas := unsupported_areas(inputs, volume, disk))}
    lacking = [inputs.host.type_gap_of(disk) for disk in volume.disks]
    lacking += [
        _STRANGE_TYPE(f"Diskscape does not know the storage type {disk.storage_type}")
        for disk in volume.data_disks
        if supports(inputs, first, disk.storage_type) is None
    ]
    if not wrong:
        return passed_unless(subject, lacking)
    areas = tuple(dict.fromkeys(area for found in wrong.values() for area in found))
    observed = per_disk(wrong, lambda disk: name_type(disk.storage_type))
    fault = Fault(
        severity="critical",
        summary=f"{name_areas(areas)} is on an unsupported disk type ({name_disks(wrong)})",
        expected=_EXPECTED,
        observed=observed,
        fix=_convert(inputs, volume, list(wrong)) or move_files(inputs, volume, areas),
        disks=tuple(wrong),
        source=inputs.host.source,
        areas=areas,
    )
    return failed(subject, fault, lacking)


def _convert(inputs: RuleInput, volume: Volume, disks: list[Disk]) -> Fix | None:
    """A locally redundant disk can change its type in place, but plain Premium SSD is no cure for a HANA log."""
    if hana_logs(volume) or any((disk.storage_type or "").upper().endswith("_ZRS") for disk in disks):
        return None
    return in_downtime(inputs.host, Downtime(to_premium=tuple(disks)))


def _judge_share(inputs: RuleInput, volume: Volume, subject: Subject, areas: tuple[Area, ...]) -> Outcome:
    if "azure-files" not in (volume.shares[0].service, volume.declared and volume.declared.kind):
        return passed(subject) if volume.declared else passed_unless(subject, [volume.shares[0].gap])
    summary, fix = f"{name_areas(areas)} is on Azure Files", move_files(inputs, volume, areas)
    return failed(subject, Fault("critical", summary, f"{_EXPECTED}, or NetApp Files", "Azure Files", fix, areas=areas))


RULE = Rule(
    id="disk-type",
    version=2,
    title="Unsupported storage type",
    group="Azure",
    checklist="disk-types",
    fails_when="Data or log is on a storage type that its database does not support, Db2 has data on NFS and its log "
    "on disks or the reverse, or another SAP volume that is not for backups is on Standard HDD.",
    severities={"critical": "for data and log", "warning": "for other volumes"},
    why="Standard disks have no guaranteed performance, and zone-redundant disks add latency to every write. "
    "Microsoft does not support production data or logs on them, and supports no data or logs on Azure Files.",
    cure="Convert a Standard disk to Premium SSD while the VM is deallocated, or move the files.",
    notes=(
        "Standard SSD is allowed for ASE, Db2 and MaxDB outside production. HANA and Oracle never allow it.",
        "No database supports data or log on SMB or in memory. Other permanent files in memory give a warning.",
        "Microsoft allows no Java instance folder on Azure Files either. That is not reported.",
        "Every database may use NetApp Files. An NFS server that Azure does not know is not evaluated, until "
        "an operator declares what it is.",
    ),
    reference="https://learn.microsoft.com/azure/sap/workloads/planning-guide-storage",
    applies_to=Scope(kind=Volume),
    judge=judge,
    check=check,
    essential=True,
    judges_untraced=True,
)
