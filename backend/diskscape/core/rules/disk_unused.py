"""An attached data disk holds nothing."""

from collections.abc import Iterator

from diskscape.core.model import gaps
from diskscape.core.model.change import Change
from diskscape.core.model.outcome import Fault, Fix, Outcome, Subject, failed, not_applicable, not_evaluated, passed
from diskscape.core.model.stores import Disk
from diskscape.core.rules.support.inputs import RuleInput
from diskscape.core.rules.support.rule import Rule

# SBD leaves no signature that lsblk knows, and only the disk's own resource, which also states its IOPS, tells that a
# Premium disk is shared.
_LARGEST_SBD_GIB = 4


def check(inputs: RuleInput) -> Iterator[Outcome]:
    host = inputs.host
    in_use = {disk for volume in host.volumes if host.has_guest for disk in volume.disks}
    broken = next(filter(None, (volume.chain_gap for volume in host.file_systems)), None)
    damaged = next((volume for volume in host.volumes if volume.lost_devices), None)
    for disk in host.disks:
        subject = Subject.of_lun(disk.lun)
        if disk.kind != "data":
            continue
        if disk in in_use or disk.content:
            yield passed(subject)
        elif disk.azure and disk.azure.shared:
            yield not_applicable(subject, "it is a shared disk")
        elif not host.has_guest and host.contents_gap:
            yield not_evaluated(subject, host.contents_gap)
        elif disk.device is None:
            yield not_evaluated(
                subject, gaps.DISK_UNMAPPED("no device of the host is known to be one of the disks that Azure lists")
            )
        elif damaged:
            yield not_evaluated(subject, gaps.DISK_USE_UNKNOWN(f"{disk.label} may be what {damaged.label} has lost"))
        elif gap := host.contents_gap or host.mounts_gap or broken:
            yield not_evaluated(subject, gap.so(f"what {disk.label} holds is not known"))
        elif not (disk.azure and disk.azure.iops) and (disk.size_gib or 0) <= _LARGEST_SBD_GIB:
            yield not_evaluated(subject, gaps.ARM_UNREAD(f"{disk.label} is small enough to be a cluster's SBD device"))
        else:
            yield failed(subject, _fault(disk))
    if host.azure_gap and not any(disk.kind == "data" for disk in host.disks):
        yield not_evaluated(Subject.unseen(), host.azure_gap)


def _fault(disk: Disk) -> Fault:
    steps = (
        f"Make sure that no database uses {disk.label} as a raw device, and that nobody is about to use it.",
        "Detach it from the VM in Azure. Delete it only after the system has run without it for a while.",
    )
    return Fault(
        severity="info",
        summary=f"{disk.label} holds nothing",
        expected="a disk that is in use, or detached",
        observed="no partition, file system, LVM, md, swap or ASM signature",
        fix=Fix(steps, change=Change(removed={disk.lun: "destroyed"})),
        disks=(disk,),
    )


RULE = Rule(
    id="disk-unused",
    version=2,
    title="Unused disk",
    group="Layout",
    checklist="disk-types",
    fails_when="An attached data disk holds nothing. ASM, swap, SBD and shared disks count as in use.",
    severities={"info": ""},
    why="An attached disk costs money and takes one of the VM's slots. It may also be the sign of an extension that "
    "was never finished.",
    cure="Use it, or detach it.",
    reference="https://learn.microsoft.com/azure/virtual-machines/linux/add-disk",
    check=check,
    finds_waste=True,
)
