"""A disk is not running, or its count of I/O errors keeps growing."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

from diskscape.core.model import gaps
from diskscape.core.model.levels import Severity
from diskscape.core.model.outcome import HOST, Fault, Fix, Outcome, Subject, failed, not_evaluated, passed_unless
from diskscape.core.model.stores import Disk, ManagedDisk
from diskscape.core.model.wording import name_disks, per_disk
from diskscape.core.policy.model import Setting
from diskscape.core.rules.support.inputs import RuleInput, once_per_host
from diskscape.core.rules.support.rule import Rule
from diskscape.core.rules.support.state import State

# NVMe calls its healthy state live.
_HEALTHY = ("running", "live")
_UNKNOWN = gaps.GUEST_FACT_UNKNOWN("no file shows the state of each disk: the agent's do, and lsscsi -lll for SCSI")
_REPORTS_KEPT = 5
RISES = Setting(
    "device-errors", "rises", 2, "In how many of the last four intervals the count must grow", "lower", 1, 4
)
STEP = Setting("device-errors", "errors", 1, "By how many errors it must grow in each", "lower", least=1)


@dataclass(frozen=True)
class ReportedErrors:
    reported_at: datetime
    by_disk: Mapping[str, int]


@dataclass(frozen=True)
class ErrorCounts:
    reports: tuple[ReportedErrors, ...] = ()


def check(inputs: RuleInput) -> Iterator[Outcome]:
    host = inputs.host
    serving = set(host.database_disks)
    for disk in host.disks:
        if disk.kind == "data":
            yield _judge(inputs, Subject.of_lun(disk.lun), [disk])
    # Only a data disk has a name that survives a reboot.
    if others := [disk for disk in host.disks if disk.kind == "os" or (disk.kind != "data" and disk in serving)]:
        yield _judge(inputs, HOST, others)
    if not any(disk.guest.state for disk in host.disks):
        yield not_evaluated(Subject.unseen(), _UNKNOWN)


def _judge(inputs: RuleInput, subject: Subject, disks: Sequence[Disk]) -> Outcome:
    if down := tuple(disk for disk in disks if disk.guest.state not in (None, *_HEALTHY)):
        observed = per_disk(down, lambda disk: disk.guest.state)
        return failed(subject, _fault(inputs, down, "critical", "is not running", "running", observed))
    reports = _counts(inputs).reports if inputs.context.history else ()
    counts = {disk: [each.by_disk[disk.key] for each in reports if disk.key in each.by_disk] for disk in disks}
    if erring := tuple(disk for disk in disks if _keeps_growing(inputs, disk, counts[disk])):
        observed = per_disk(erring, lambda disk: f"{', '.join(map(str, counts[disk]))} errors in the latest reports")
        return failed(
            subject, _fault(inputs, erring, "warning", "keeps logging I/O errors", "a steady count", observed)
        )
    lost = any(counts[disk] and disk.guest.error_count is None for disk in disks)
    lacking = [None if disk.guest.state else _UNKNOWN for disk in disks]
    return passed_unless(
        subject,
        [*lacking, gaps.GUEST_FACT_UNKNOWN("the report has no error counts: lsscsi -lll gives them") if lost else None],
    )


def _keeps_growing(inputs: RuleInput, disk: Disk, counts: list[int]) -> bool:
    if len(set(counts)) < 2:
        return False
    areas = inputs.host.areas_on([disk])
    rises = sum(later - earlier >= inputs.setting(STEP, areas) for earlier, later in pairwise(counts))
    return rises >= inputs.setting(RISES, areas)


def _fault(
    inputs: RuleInput, disks: tuple[Disk, ...], severity: Severity, what: str, expected: str, observed: str
) -> Fault:
    steps = (
        "Read the kernel's messages about the disk: sudo journalctl -k",
        f"In Azure, check that {name_disks(disks)} is attached, and look at the VM's resource health and activity log.",
        "If I/O has failed, stop the database, restart the VM, and check the file system and the database.",
    )
    areas = () if any(disk.kind == "os" for disk in disks) else inputs.host.areas_on(disks)
    summary = f"{name_disks(disks)} {what}"
    return Fault(severity, summary[0].upper() + summary[1:], expected, observed, Fix(steps), disks, areas=areas)


@once_per_host
def _counts(inputs: RuleInput) -> ErrorCounts:
    """Those of the latest reports, this one included."""
    host = inputs.host
    disks = (disk for disk in host.disks if isinstance(disk, ManagedDisk))
    counts = {disk.key: disk.guest.error_count for disk in disks if disk.guest.error_count is not None}
    earlier = (each for each in STATE.read(inputs.kept).reports if each.reported_at < host.reported_at)
    return ErrorCounts((*earlier, ReportedErrors(host.reported_at, counts))[-_REPORTS_KEPT:])


STATE: State[ErrorCounts] = State("device-errors", ErrorCounts, lambda inputs, *_: _counts(inputs))
RULE = Rule(
    id="device-errors",
    version=1,
    title="Disk in trouble",
    group="File systems and Linux",
    checklist="disk-types",
    fails_when="A disk is not in the state running (SCSI) or live (NVMe), or its count of I/O errors "
    "keeps growing from report to report.",
    severities={"critical": "if it is not running", "warning": "for a growing count"},
    why="Linux takes a disk offline when it stops answering. Every I/O to it then fails, and so does the whole stripe "
    "set.",
    cure="Find the cause in the kernel's log and in Azure's resource health.",
    notes=(
        "A few errors at boot are normal. Linux also counts each SCSI command that the virtual disk does not support, "
        "so a tool that keeps probing the disks raises the count too. NVMe disks have no such count.",
    ),
    settings=(RISES, STEP),
    reference="https://learn.microsoft.com/azure/virtual-machines/linux/add-disk",
    check=check,
    requires=(),
    varies_with=frozenset({"counters", "reports"}),
    keeps=STATE,
)
