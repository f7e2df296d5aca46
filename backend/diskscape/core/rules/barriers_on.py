"""Barriers could be turned off, because no write cache lies beneath."""

from diskscape.core.fixes.downtime import remount
from diskscape.core.model import gaps
from diskscape.core.model.areas import Area
from diskscape.core.model.azure import READ_WRITE
from diskscape.core.model.outcome import Fault, Outcome, Subject, failed, not_applicable, passed, passed_unless
from diskscape.core.model.volumes import FileSystem
from diskscape.core.model.wording import name_areas
from diskscape.core.rules.support.inputs import RuleInput
from diskscape.core.rules.support.mounting import barrier_option, barriers_off, release_gap
from diskscape.core.rules.support.rule import Rule
from diskscape.core.rules.support.scope import DATA_AND_LOG_ON_DATA_DISKS

_XFS_NOTE = (
    " On XFS, remove it again before an OS upgrade: SLES 15 SP2, RHEL 8 and later releases refuse to mount with it."
)


def judge(inputs: RuleInput, volume: FileSystem, subject: Subject, areas: tuple[Area, ...]) -> Outcome:
    support = barrier_option(inputs, volume.fs_type)
    if support in ("ignored", "refused"):
        return not_applicable(subject, "barriers cannot be turned off for it")
    if any(disk.caching == READ_WRITE for disk in volume.disks):
        return not_applicable(subject, "it has a write cache, so barriers must stay on")
    if barriers_off(volume.options):
        return passed(subject)
    if (entry := inputs.host.guest.boot_mounts.get(volume.mount)) and barriers_off(entry.options):
        return not_applicable(subject, "fstab turns them off from the next mount on")
    lacking = [*map(inputs.host.gap_of, volume.disks), None if support else release_gap(inputs)]
    if any(lacking) or not volume.options or not all(disk.caching for disk in volume.disks):
        return passed_unless(
            subject, [*lacking, gaps.GUEST_FACT_UNKNOWN("its mount options or its cache settings are not known")]
        )
    option, note = ("nobarrier", _XFS_NOTE) if volume.fs_type == "xfs" else ("barrier=0", "")
    fix = remount(inputs.host, volume, f"add {option}")
    fault = Fault(
        severity="info",
        summary=f"Barriers could be turned off for {name_areas(areas)}",
        expected=f"{option}, which is allowed without a write cache",
        observed="barriers on",
        fix=fix._replace(steps=(f"This is optional, and safe only while no disk is ReadWrite.{note}", *fix.steps)),
        source=inputs.host.source,
        areas=areas,
    )
    return failed(subject, fault)


RULE = Rule(
    id="barriers-on",
    version=1,
    title="Barriers could be turned off",
    group="File systems and Linux",
    checklist="file-systems",
    fails_when="Data or log has barriers on, its cache is None or ReadOnly, and the kernel supports the option.",
    severities={"info": ""},
    why="Without a write cache, a write is durable once it is confirmed, so a barrier only costs time.",
    cure="If a benchmark shows a gain, add nobarrier (XFS) or barrier=0 (ext4)." + _XFS_NOTE,
    notes=("Microsoft permits this and does not require it.",),
    reference="https://learn.microsoft.com/azure/virtual-machines/premium-storage-performance",
    applies_to=DATA_AND_LOG_ON_DATA_DISKS,
    judge=judge,
)
