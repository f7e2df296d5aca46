"""Barriers are off on a write-cached disk, on a kernel that honours the option."""

from diskscape.core.fixes.downtime import remount
from diskscape.core.model import gaps
from diskscape.core.model.areas import Area
from diskscape.core.model.azure import NONE, READ_ONLY, READ_WRITE
from diskscape.core.model.outcome import Fault, Outcome, Subject, failed, not_applicable, not_evaluated, passed_unless
from diskscape.core.model.volumes import FileSystem
from diskscape.core.model.wording import name_disks
from diskscape.core.rules.support.inputs import RuleInput
from diskscape.core.rules.support.mounting import barrier_option, barriers_off, release_gap
from diskscape.core.rules.support.rule import Rule
from diskscape.core.rules.support.scope import Scope


def judge(inputs: RuleInput, volume: FileSystem, subject: Subject, areas: tuple[Area, ...]) -> Outcome:
    entry = inputs.host.guest.boot_mounts.get(volume.mount)
    at_boot = bool(entry and barriers_off(entry.options))
    support, now = barrier_option(inputs, volume.fs_type), barriers_off(volume.options)
    if support in ("ignored", "refused"):
        return not_applicable(subject, "barriers cannot be turned off for it")
    if not (now or at_boot):
        may_be_cached = any(disk.caching not in (NONE, READ_ONLY) for disk in volume.disks if disk.kind != "resource")
        unseen = inputs.host.guest.fstab.gap if may_be_cached else None
        return passed_unless(
            subject, [None if volume.options else gaps.GUEST_FACT_UNKNOWN("its mount options are not known"), unseen]
        )
    if not (cached := tuple(disk for disk in volume.disks if disk.caching == READ_WRITE)):
        unset = (
            gaps.AZURE_FACT_UNKNOWN(f"the cache setting of {d.label} is not known")
            for d in volume.disks
            if d.azure and not d.caching
        )
        return passed_unless(subject, [*map(inputs.host.gap_of, volume.disks), *unset])
    if support is None:
        return not_evaluated(subject, release_gap(inputs))
    fault = Fault(
        severity="critical",
        summary=f"Barriers are off over a write cache ({name_disks(cached)})",
        expected="barriers on, while the host cache is ReadWrite",
        observed="barriers off" if now else "barriers off in /etc/fstab, from the next mount on",
        fix=remount(inputs.host, volume, "remove nobarrier or barrier=0"),
        disks=cached,
        source=inputs.host.source,
        areas=areas,
    )
    return failed(subject, fault)


RULE = Rule(
    id="barriers-unsafe",
    version=1,
    title="Barriers off over a write cache",
    group="File systems and Linux",
    checklist="file-systems",
    fails_when="Barriers are off, now or in fstab, on a ReadWrite disk and on a kernel that supports the option.",
    severities={"critical": ""},
    why="Barriers make the host write its cache to the disk when the file system asks. Without them, a crash of the "
    "physical host can lose writes that were confirmed, and corrupt the file system.",
    cure="Remove the option and mount the file system again.",
    notes=(
        "ext3, ext4 and btrfs always support the option. XFS does so before kernel 4.10, as on RHEL 7 and SLES 12 SP3.",
    ),
    reference="https://learn.microsoft.com/azure/virtual-machines/premium-storage-performance",
    applies_to=Scope(on="disks", without_role=True),
    judge=judge,
)
