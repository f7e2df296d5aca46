"""A NIC lacks accelerated networking, and the guest shows no accelerated interface for it."""

from collections.abc import Iterator

from diskscape.core.fixes.downtime import in_downtime
from diskscape.core.model import gaps
from diskscape.core.model.azure import Nic
from diskscape.core.model.outcome import HOST, Downtime, Fault, Outcome, failed, not_evaluated, passed
from diskscape.core.rules.support.inputs import RuleInput
from diskscape.core.rules.support.rule import Rule

_SETTLE_FIRST = (
    "Some VM sizes accelerate a network interface although its flag is off. Check that first: let the agent report, "
    "or look in the VM for a Mellanox or MANA network adapter."
)


def check(inputs: RuleInput) -> Iterator[Outcome]:
    nics, guest = inputs.host.vm.nics, inputs.host.guest.interfaces
    active = {interface.mac for interface in guest.rows if interface.is_accelerated}
    synthetic = {interface.mac for interface in guest.rows if interface.driver == "hv_netvsc"}
    # Sizes that require it use it whatever the NIC's flag says, so the guest has the last word.
    lacking = [nic for nic in nics if nic.accelerated is False and (nic.mac not in active if nic.mac else not active)]
    current = inputs.host.azure and not inputs.host.azure.stale
    if (active and active >= synthetic) or (current and nics and all(nic.accelerated for nic in nics)):
        yield passed(HOST)
    elif lacking and not guest.gap:
        yield failed(HOST, _fault(inputs, lacking))
    elif lacking and not inputs.host.has_guest:
        yield failed(HOST, _fault(inputs, lacking, _SETTLE_FIRST)._replace(suspected=True))
    elif lacking and guest.gap:
        yield not_evaluated(HOST, guest.gap.so("a NIC's flag is off, but some sizes accelerate it all the same"))
    else:
        yield not_evaluated(
            HOST, gaps.ARM_UNREAD("Azure Resource Manager has not shown the VM's network interfaces recently")
        )


def _fault(inputs: RuleInput, lacking: list[Nic], *first: str) -> Fault:
    names = ", ".join(nic.resource_id.rpartition("/")[2] for nic in lacking)
    before = (
        *first,
        "If the VM is in an availability set, every VM of that set must be deallocated for this change.",
    )
    return Fault(
        severity="warning",
        summary=f"Accelerated networking is off for {names}",
        expected="on for every network interface",
        observed=f"off for {names}",
        fix=in_downtime(inputs.host, Downtime(before=before, nics=tuple(nic.resource_id for nic in lacking))),
        source="arm",
    )


RULE = Rule(
    id="accelerated-networking",
    version=2,
    title="Accelerated networking is off",
    group="Azure",
    checklist="networking",
    fails_when="Accelerated networking is off for a NIC, and the guest shows no accelerated interface for that NIC.",
    severities={"warning": ""},
    why="Without it, every packet between SAP and its database, to a replica or to NFS goes through the virtual "
    "switch of the physical host, which adds latency. Managed disks do not use the VM's network.",
    cure="Deallocate the VM and turn it on for each NIC.",
    notes=("Microsoft advises it for every SAP VM, and requires it for Oracle.",),
    reference="https://learn.microsoft.com/azure/sap/workloads/deployment-checklist",
    check=check,
    requires=(),
)
