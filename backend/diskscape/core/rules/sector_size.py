"""Db2 or Oracle is on disks with sectors of 4 KiB, which needs a database setting."""

from diskscape.core.model import gaps
from diskscape.core.model.areas import DATA_AND_LOG, Area
from diskscape.core.model.azure import NEVER_CACHED
from diskscape.core.model.outcome import Fault, Fix, Outcome, Subject, failed, passed_unless
from diskscape.core.model.stores import Disk
from diskscape.core.model.volumes import Volume
from diskscape.core.model.wording import name_areas, name_disks
from diskscape.core.rules.support.inputs import RuleInput
from diskscape.core.rules.support.rule import Rule
from diskscape.core.rules.support.scope import Scope

_NATIVE = 4096
_SETTINGS = {
    "db2": "Db2 must be 11.5 or later, with this setting: db2set DB2_4K_DEVICE_SUPPORT=ON",
    "oracle": "On a file system, Oracle's FILESYSTEMIO_OPTIONS must be ASYNCH, not SETALL.",
}


def judge(inputs: RuleInput, volume: Volume, subject: Subject, areas: tuple[Area, ...]) -> Outcome:
    if not (native := tuple(disk for disk in volume.disks if _sector_size(disk) == _NATIVE)):
        known = all(map(_sector_size, volume.disks))
        return passed_unless(
            subject, [None if known else gaps.GUEST_FACT_UNKNOWN("the sector size of its disks is not known")]
        )
    steps = (
        *dict.fromkeys(_SETTINGS[area.database or ""] for area in areas),
        "Diskscape cannot see that setting. Once you have checked it, turn this rule off for the system in the policy.",
    )
    fault = Fault(
        severity="info",
        summary=f"{name_areas(areas)} is on disks with 4 KiB sectors",
        expected="sectors of 512 bytes, or a database that is set up for 4 KiB",
        observed=f"{_NATIVE} bytes on {name_disks(native)}",
        fix=Fix(steps),
        disks=native,
        areas=areas,
    )
    return failed(subject, fault)


def _sector_size(disk: Disk) -> int | None:
    # Only Premium SSD v2 and Ultra offer a choice.
    by_type = 512 if disk.storage_type and disk.storage_type not in NEVER_CACHED else None
    return disk.guest.sector_size or (disk.azure and disk.azure.sector_size) or by_type


RULE = Rule(
    id="sector-size",
    version=1,
    title="4 KiB sectors under Db2 or Oracle",
    group="File systems and Linux",
    checklist="disk-types",
    fails_when="Db2 or Oracle data or log is on a file system whose disks have 4 KiB sectors.",
    severities={"info": ""},
    why="Premium SSD v2 and Ultra have 4 KiB sectors by default. Db2 and Oracle assume 512 bytes, and their direct "
    "I/O fails on such disks unless they are configured for 4 KiB.",
    cure="Check the database's setting. For a Db2 older than 11.5, create the disks with 512-byte sectors.",
    reference="https://learn.microsoft.com/azure/sap/workloads/dbms-guide-ibm",
    applies_to=Scope(DATA_AND_LOG, ("db2", "oracle"), on="data disks"),
    judge=judge,
    notes=("For Oracle on Linux, Microsoft advises against 512-byte sectors on Premium SSD v2, so keep 4 KiB there.",),
)
