"""The OS disk's cache setting is not ReadWrite."""

from collections.abc import Iterator

from diskscape.core.model import gaps
from diskscape.core.model.azure import READ_WRITE
from diskscape.core.model.outcome import (
    HOST,
    DiskChange,
    Fault,
    Outcome,
    failed,
    not_applicable,
    not_evaluated,
    passed_unless,
)
from diskscape.core.model.stores import ManagedDisk
from diskscape.core.rules.support.fixes import change_disks
from diskscape.core.rules.support.inputs import RuleInput
from diskscape.core.rules.support.rule import Rule


def check(inputs: RuleInput) -> Iterator[Outcome]:
    facts = inputs.host.vm.os_disk
    disk = ManagedDisk(None, "os", azure=facts)
    if facts is None or facts.caching is None:
        yield not_evaluated(
            HOST, inputs.host.azure_gap or gaps.AZURE_FACT_UNKNOWN("Azure gives no cache setting for the OS disk")
        )
    elif facts.ephemeral:
        yield not_applicable(HOST, "the OS disk is ephemeral, so its setting cannot be changed")
    elif facts.caching == READ_WRITE:
        yield passed_unless(HOST, [inputs.host.gap_of(disk)])
    else:
        # Azure refuses ReadWrite while Write Accelerator is on.
        change = DiskChange(disk, READ_WRITE, write_accelerator=False if facts.write_accelerator else None)
        fault = Fault(
            severity="warning",
            summary=f"Host cache is {facts.caching} on the OS disk",
            expected=READ_WRITE,
            observed=facts.caching,
            fix=change_disks(inputs, [change]),
            disks=(disk,),
            source=inputs.host.source,
        )
        yield failed(HOST, fault)


RULE = Rule(
    id="os-disk-cache",
    version=1,
    title="OS disk is not cached for reading and writing",
    why="ReadWrite is Azure's default for the OS disk, and Microsoft's SAP layouts keep it. The disk is small and "
    "has low limits, so without the cache, logging and booting are slow.",
    reference="https://learn.microsoft.com/azure/sap/workloads/hana-vm-premium-ssd-v1",
    group="Azure",
    checklist="os-disk",
    fails_when="The OS disk is not ReadWrite. An ephemeral OS disk is exempt.",
    severities={"warning": ""},
    cure="Set it to ReadWrite, which restarts the VM.",
    check=check,
    requires=(),
)
