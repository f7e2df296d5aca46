"""A NetApp volume under data or log is in another zone than its VM."""

from diskscape.core.model.areas import DATA_AND_LOG, Area
from diskscape.core.model.outcome import Fault, Outcome, Subject, failed, not_applicable, passed, passed_unless
from diskscape.core.model.volumes import Volume
from diskscape.core.model.wording import name_areas
from diskscape.core.rules.support.fixes import move_files
from diskscape.core.rules.support.inputs import RuleInput
from diskscape.core.rules.support.rule import Rule
from diskscape.core.rules.support.scope import Scope


def judge(inputs: RuleInput, volume: Volume, subject: Subject, areas: tuple[Area, ...]) -> Outcome:
    share, vm = volume.shares[0], inputs.host.vm
    if volume.declared or share.service == "azure-files":
        return not_applicable(subject, "it is not a NetApp volume that Azure knows")
    if share.azure is None:
        return passed_unless(subject, [share.gap])
    if not (vm.zone and share.azure.zone):
        return not_applicable(subject, "Azure names no zone for the VM or for the volume")
    # Each subscription numbers the zones of a region in its own way.
    if vm.subscription_id and f"/subscriptions/{vm.subscription_id}/" not in (share.azure.resource_id or ""):
        return not_applicable(subject, "the volume is of another subscription, whose zones have other numbers")
    if vm.zone == share.azure.zone:
        return passed(subject)
    fault = Fault(
        severity="warning",
        summary=f"{name_areas(areas)} is in another zone than its VM",
        expected=f"zone {vm.zone}, as the VM",
        observed=f"zone {share.azure.zone}",
        fix=move_files(inputs, volume, areas),
        areas=areas,
    )
    return failed(subject, fault)


RULE = Rule(
    id="nfs-zone",
    version=1,
    title="NetApp volume in another zone",
    group="File systems and Linux",
    checklist="networking",
    fails_when="A NetApp volume under data or log is in another availability zone than its VM.",
    severities={"warning": ""},
    why="Every I/O then crosses between data centres, which can add more than the millisecond that a log write may "
    "take. The database also stops if either zone fails.",
    cure="Create the volume again in the VM's zone, and move the files.",
    notes=("Zone numbers are valid only within one subscription, so a volume of another subscription is not checked.",),
    reference="https://learn.microsoft.com/azure/sap/workloads/planning-guide-storage",
    applies_to=Scope(DATA_AND_LOG, on="shares"),
    judge=judge,
)
