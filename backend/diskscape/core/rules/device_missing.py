"""A mounted SAP volume has lost a device."""

import shlex
from collections.abc import Iterator

from diskscape.core.fixes.downtime import in_downtime
from diskscape.core.model.areas import Area
from diskscape.core.model.outcome import Downtime, Fault, Fix, Outcome, Subject, failed, passed_unless
from diskscape.core.model.volumes import FileSystem, Volume
from diskscape.core.model.wording import first_few, name_areas
from diskscape.core.rules.support.inputs import RuleInput
from diskscape.core.rules.support.rule import Rule
from diskscape.core.rules.support.scope import Scope


def judge(inputs: RuleInput, volume: FileSystem, subject: Subject, areas: tuple[Area, ...]) -> Outcome:
    if not volume.lost_devices:
        if volume.shares:
            return passed_unless(
                subject, [None if volume.mount in inputs.host.space else inputs.host.space_gap], essential=False
            )
        # A disk that is not identified may be one that is gone, so it must not resolve an earlier finding.
        unidentified = (inputs.host.gap_of(disk) for disk in volume.disks if disk.kind == "unmapped")
        return passed_unless(subject, [volume.chain_gap, *unidentified], essential=False)
    return _lost(inputs, volume, subject, areas)


def check(inputs: RuleInput) -> Iterator[Outcome]:
    """Only a planned change shows which disk a volume without a file system loses."""
    for volume in inputs.host.volumes:
        if volume.lost_devices and volume.areas and not isinstance(volume, FileSystem):
            yield _lost(inputs, volume, Subject.of(volume), volume.areas)


def _lost(inputs: RuleInput, volume: Volume, subject: Subject, areas: tuple[Area, ...]) -> Outcome:
    fault = Fault(
        severity="critical",
        summary=f"{name_areas(areas)} has lost {'its export' if volume.shares else 'a device'}",
        expected="an export that answers" if volume.shares else "every device beneath it present and in use",
        observed="; ".join(first_few(volume.lost_devices)),
        fix=_share_fix(volume) if volume.shares else _fix(inputs, volume),
        areas=areas,
    )
    return failed(subject, fault)


def _share_fix(volume: Volume) -> Fix:
    mount = shlex.quote(volume.key)
    steps = (
        f"Check that {volume.source} still exists, and that its export policy allows this host. The Activity Log in "
        "Azure shows whether it was deleted, restored or changed.",
        f"If this host is in a cluster, put the cluster in maintenance. Stop what uses {mount}.",
        f"Mount it again: sudo umount -f {mount} && sudo mount {mount}",
        "If it holds a database's files, run the database's consistency check.",
    )
    return Fix(steps)


def _fix(inputs: RuleInput, volume: Volume) -> Fix:
    work = Downtime(
        before=(
            "Do not run mkfs, pvcreate, mdadm --create or vgreduce --removemissing, and do not delete a disk that "
            "looks unused. The data is most likely still on it.",
            "Find out what happened: sudo dmesg -T shows when the disk disappeared, and the VM's Activity Log in "
            "Azure shows whether it was detached or its host cache was changed.",
            "Check that the last backup of the database can be restored, and take a snapshot of each disk of "
            f"{shlex.quote(volume.key)}. A backup that is made now may be incomplete.",
        ),
        while_stopped=(
            "If the disk is detached, attach the same disk again, at its old LUN and with its old host cache.",
            f"Make sure that /etc/fstab or the cluster names {shlex.quote(volume.key)} by its UUID or its logical "
            "volume, since the disk may get another letter.",
        ),
        restarts=("Restart the VM, so that the volume is put together again from the disks as they are now.",),
        afterwards=(
            "If it does not mount, check its file system with xfs_repair -n or e2fsck -n.",
            "Run the database's consistency check. If it fails, restore the backup.",
        ),
    )
    return in_downtime(inputs.host, work)


RULE = Rule(
    id="device-missing",
    version=1,
    title="Volume has lost a device",
    group="Layout",
    checklist="file-systems",
    fails_when="A mounted SAP volume has lost a device: it is gone, LVM marks the volume partial, an md array "
    "without redundancy has a failed member, the disk came back under another name without the volume, "
    "or df gets an I/O error or a stale file handle from it.",
    severities={"critical": ""},
    why="The volume still looks mounted, but every read or write that reaches the lost device fails. Azure detaches "
    "a disk to change its host cache, so this can follow a change on a running VM.",
    cure="Stop the database, attach the same disk again and restart the VM. Never format the disk that came back.",
    notes=(
        "LVM, md and df report a loss directly. Any other loss counts only if lsblk and a second list of the disks "
        "are complete and agree with each other and with the mounts.",
        "XFS shuts down after a failed write and still shows as mounted for writing, so only the error of df shows "
        "the problem. That error is recognised in English only.",
    ),
    reference="https://learn.microsoft.com/troubleshoot/azure/virtual-machines/linux/troubleshoot-device-names-problems",
    applies_to=Scope(),
    judge=judge,
    check=check,
)
