"""The VM has too few free slots for one more data stripe set."""

import math
from collections.abc import Iterator

from diskscape.core.model.outcome import HOST, Fault, Fix, Outcome, failed, not_applicable, not_evaluated, passed_unless
from diskscape.core.policy.model import Setting
from diskscape.core.rules.support.inputs import RuleInput
from diskscape.core.rules.support.rule import Rule
from diskscape.core.rules.support.scope import data_and_log

SPARE_SETS = Setting(
    "vm-disk-slots", "spare_sets", 1, "Number of further data stripe sets that need free slots", most=64
)


def check(inputs: RuleInput) -> Iterator[Outcome]:
    volumes = [volume for volume in inputs.host.file_systems if any(a.role == "data" for a in data_and_log(volume))]
    most, attached = inputs.limits.max_data_disks, len(inputs.host.vm.data_disks or ())
    if not volumes:
        yield not_applicable(HOST, "it has no data volume on data disks")
        return
    if inputs.host.azure_gap or most is None:
        yield not_evaluated(HOST, inputs.host.azure_gap or inputs.limits.unknown("the number of data disks"))
        return
    width = max((volume.width(stripes) for volume in volumes for stripes in volume.stripe_sets), default=1)
    needed, free = math.ceil(width * inputs.setting(SPARE_SETS)), max(most - attached, 0)
    if free >= needed:
        yield passed_unless(HOST, (volume.striping_gap for volume in volumes))
        return
    fault = Fault(
        severity="info",
        summary="There is no room for another data stripe set",
        expected=f"free slots for data disks: {needed} or more",
        observed=f"{free} free: {attached} of the {most} that {inputs.host.vm.size} allows are in use",
        fix=Fix(("Before the data has to grow, detach unused disks, or plan for larger disks or a larger VM size.",)),
        source=inputs.host.source,
    )
    yield failed(HOST, fault)


RULE = Rule(
    id="vm-disk-slots",
    version=1,
    title="Few free disk slots",
    group="Azure",
    checklist="vm-limits",
    fails_when="The VM has fewer free slots than its widest data stripe set has disks.",
    severities={"info": ""},
    why="A striped volume grows cleanly only by a whole stripe set. If the slots run out when the database is nearly "
    "full, the VM has to be resized first, which needs a downtime.",
    cure="Detach unused disks, enlarge the present ones, or resize the VM.",
    reference="https://learn.microsoft.com/azure/virtual-machines/premium-storage-performance",
    settings=(SPARE_SETS,),
    check=check,
)
