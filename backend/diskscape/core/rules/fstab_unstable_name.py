"""fstab names a device by a name that can change at a reboot."""

import re

from diskscape.core.parsers.mount import Mount
from diskscape.core.rules.support.mounting import CHECK_FSTAB, edit_fstab, per_fstab_entry
from diskscape.core.rules.support.outcome import Fault, Fix, Outcome, Subject, failed, not_applicable, passed
from diskscape.core.rules.support.rule import Rule, RuleInput
from diskscape.core.topology.model import Volume

_UNSTABLE = re.compile(r"/dev/(?:sd[a-z]+\d*|nvme\d+n\d+(?:p\d+)?)")


def judge(host: RuleInput, volume: Volume, subject: Subject, entry: Mount) -> Outcome:
    if not entry.source.startswith(("/dev/", "UUID=", "LABEL=", "PARTUUID=", "PARTLABEL=")):
        return not_applicable(subject, "it is not on a disk")
    if not _UNSTABLE.fullmatch(entry.source):
        return passed(subject)
    # The temporary disk is formatted anew, and so gets a new UUID.
    on_resource = any(disk.kind == "resource" for disk in volume.disks)
    by_uuid = f"UUID={volume.uuid}" if volume.uuid else "UUID= and the UUID that blkid shows for the right device"
    stable = "its link in /dev/disk/azure, such as resource-part1" if on_resource else by_uuid
    fault = Fault(
        severity="warning",
        summary=f"fstab names the device {entry.source}",
        expected="a UUID, an LVM path or a link in /dev/disk/azure",
        observed=entry.source,
        fix=Fix((edit_fstab(entry.mount, f"replace {entry.source} by {stable}"), CHECK_FSTAB)),
        disks=volume.disks,
        areas=volume.areas,
    )
    return failed(subject, fault)


RULE = Rule(
    id="fstab-unstable-name",
    version=1,
    title="Unstable device name in fstab",
    group="File systems and Linux",
    fails_when="fstab names the device of a mount point as /dev/sdX or /dev/nvmeXnY.",
    severities={"warning": ""},
    why="Linux names disks in the order in which they answer, and on Azure that order changes between boots. The "
    "line then mounts another disk, or stops the boot.",
    cure="Name the file system by its UUID.",
    reference="https://learn.microsoft.com/azure/virtual-machines/linux/add-disk",
    check=per_fstab_entry(judge),
    needs_mounts=False,
)
