"""A database volume is in fstab, without noauto, and is not mounted."""

import shlex

from diskscape.core.model.guest import Mount
from diskscape.core.model.outcome import Fault, Fix, Outcome, Subject, failed, not_applicable, not_evaluated, passed
from diskscape.core.model.volumes import FileSystem
from diskscape.core.model.wording import name_areas
from diskscape.core.rules.support.inputs import RuleInput
from diskscape.core.rules.support.mounting import per_fstab_entry
from diskscape.core.rules.support.rule import Rule


def judge(inputs: RuleInput, volume: FileSystem, subject: Subject, entry: Mount) -> Outcome:
    host, areas = inputs.host, volume.areas
    if volume.source:
        return passed(subject) if areas else not_applicable(subject, "it is not an SAP volume")
    if host.mounts_gap:
        return not_evaluated(subject, host.mounts_gap)
    if not areas or volume.mount in host.elsewhere or "x-systemd.automount" in entry.options:
        return not_applicable(subject, "it is not an SAP volume that fstab mounts at boot")
    mount, above = shlex.quote(volume.mount), host.covered.get(volume.mount)
    steps = (
        f"Look for files in {mount}. If the database has written any there, stop it and keep them: a mount hides them.",
        *(
            [
                f"It was mounted before {shlex.quote(above)}, which hides it. Put its line after that one's "
                "in /etc/fstab."
            ]
            if above
            else []
        ),
        f"Mount it: sudo mount {mount}",
        "If that fails, read the kernel's log with dmesg, and check that its disks are attached in Azure.",
        "If the volume was removed on purpose, remove its line from /etc/fstab.",
    )
    summary = f"{name_areas(areas)} is in fstab and is not mounted"
    return failed(
        subject,
        Fault(
            "critical",
            summary,
            f"{entry.source} mounted",
            f"hidden by {above}" if above else "not mounted",
            Fix(steps),
            areas=areas,
        ),
    )


RULE = Rule(
    id="fstab-not-mounted",
    version=2,
    title="Volume is not mounted",
    group="File systems and Linux",
    checklist="file-systems",
    fails_when="An SAP volume is in fstab, without noauto, and is not mounted. A mount that a later one hides is not "
    "mounted.",
    severities={"critical": ""},
    why="With nofail, a VM boots as usual when a volume is missing. The database then lacks its files, or writes to "
    "the volume beneath the mount point, which may have a write cache and little room.",
    cure="Find out why the mount failed, and mount it.",
    reference="https://learn.microsoft.com/azure/virtual-machines/linux/add-disk",
    check=per_fstab_entry(judge),
)
