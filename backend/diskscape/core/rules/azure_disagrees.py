"""ARM and a later report from the VM differ in LUNs, sizes or cache settings."""

from collections.abc import Iterator

from diskscape.core.model import gaps
from diskscape.core.model.disagreement import Difference, differences
from diskscape.core.model.gaps import GapKind
from diskscape.core.model.outcome import HOST, Fault, Fix, Outcome, failed, not_evaluated, passed
from diskscape.core.model.stores import ManagedDisk
from diskscape.core.model.wording import name_disks
from diskscape.core.rules.support.inputs import RuleInput
from diskscape.core.rules.support.rule import Rule

_NO_METADATA = GapKind("no-metadata", "Let the agent report, or add the VM's metadata to the capture.")


def check(inputs: RuleInput) -> Iterator[Outcome]:
    arm, imds = inputs.host.arm, inputs.host.metadata
    if arm is None or imds is None or (not imds.data_disks and arm.vm.data_disks):
        yield not_evaluated(HOST, _NO_METADATA("the report has no metadata about the data disks to compare"))
    elif not (found := list(differences(arm.vm, imds))):
        yield passed(HOST)
    elif inputs.host.reported_at > arm.observed_at:
        yield not_evaluated(HOST, gaps.AWAITING_ARM("the report contradicts older facts; Azure is being asked again"))
    elif inputs.host.reported_at < arm.since:
        yield not_evaluated(
            HOST,
            gaps.AWAITING_REPORTS("Azure shows a change since the latest report; the next report will be compared"),
        )
    else:
        yield failed(HOST, _fault(found))


def _fault(found: list[Difference]) -> Fault:
    disks = [ManagedDisk(None, "os" if each.lun is None else "data", each.lun) for each in found]
    return Fault(
        severity="warning",
        summary=f"Azure and the VM disagree about {name_disks(dict.fromkeys(disks))}",
        expected="as Azure says: "
        + "; ".join(f"{disk.label} {each.arm}" for disk, each in zip(disks, found, strict=True)),
        observed="the VM says: "
        + "; ".join(f"{disk.label} {each.vm}" for disk, each in zip(disks, found, strict=True)),
        fix=Fix(
            (
                "Look in the activity log of the VM for a disk change that failed or is still running, and repeat it.",
                "If Azure is right, add or change a tag on the VM to refresh its metadata.",
                "Wait for the next report, or send one now on the host: sudo systemctl start diskscape-agent",
            )
        ),
        disks=tuple(disks),
        source="arm",
    )


RULE = Rule(
    id="azure-disagrees",
    version=1,
    title="Azure and the VM disagree",
    why="Diskscape relies on what Azure Resource Manager says. If the VM still sees something else after Azure was "
    "asked again, either a change did not take effect or the metadata of the VM is out of date.",
    reference="https://learn.microsoft.com/azure/virtual-machines/instance-metadata-service",
    group="Azure",
    checklist="cache",
    fails_when="ARM and the VM's metadata still differ in LUNs, sizes or cache settings after ARM was read again.",
    severities={"warning": ""},
    cure="Repeat the change that failed, or refresh the VM's metadata.",
    check=check,
    requires=("arm",),
    varies_with=frozenset({"reports"}),
)
