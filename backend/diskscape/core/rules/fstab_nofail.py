"""The fstab line of a data disk lacks nofail."""

from diskscape.core.fixes.fstab import CHECK_FSTAB, edit_fstab
from diskscape.core.model.guest import Mount
from diskscape.core.model.outcome import Fault, Fix, Outcome, Subject, failed, not_applicable, passed, passed_unless
from diskscape.core.model.volumes import FileSystem
from diskscape.core.rules.support.inputs import RuleInput
from diskscape.core.rules.support.mounting import per_fstab_entry
from diskscape.core.rules.support.rule import Rule


def judge(inputs: RuleInput, volume: FileSystem, subject: Subject, entry: Mount) -> Outcome:
    if {"nofail", "noauto"} & set(entry.options):
        return passed(subject)
    if not volume.disks or volume.is_misplaced or "bind" in entry.options or volume.mount in ("/", "/usr", "/var"):
        return not_applicable(subject, "it is not on a data disk, or Linux cannot boot without it")
    if not volume.data_disks:
        return passed_unless(subject, map(inputs.host.gap_of, volume.disks))
    fault = Fault(
        severity="info",
        summary="Its line in fstab lacks nofail",
        expected="nofail",
        observed=",".join(entry.options),
        fix=Fix((edit_fstab(entry.mount, "add nofail to the options"), CHECK_FSTAB)),
        areas=volume.areas,
    )
    return failed(subject, fault)


RULE = Rule(
    id="fstab-nofail",
    version=1,
    title="No nofail in fstab",
    group="File systems and Linux",
    checklist="file-systems",
    fails_when="The fstab line of a volume on data disks lacks nofail.",
    severities={"info": ""},
    why="Without it, one missing or damaged disk stops the boot before SSH starts, and the VM can be repaired only "
    "through its serial console.",
    cure="Add nofail.",
    notes=("This is general advice for Azure, not a rule for SAP.",),
    reference="https://learn.microsoft.com/azure/virtual-machines/linux/add-disk",
    check=per_fstab_entry(judge),
)
