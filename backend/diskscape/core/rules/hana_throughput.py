"""A HANA volume cannot reach the throughput that SAP requires."""

import math
from collections import defaultdict
from collections.abc import Mapping

from diskscape.core.fixes.downtime import resize
from diskscape.core.fixes.speed import raised
from diskscape.core.fixes.terraform import faster_disks, faster_share
from diskscape.core.limits.ceiling import SCOPE_NAMES
from diskscape.core.limits.disk import limits_of
from diskscape.core.limits.tables import MB
from diskscape.core.model.areas import DATA_AND_LOG, Area, Role
from diskscape.core.model.outcome import Fault, Fix, Outcome, Subject, failed, not_applicable, passed_unless
from diskscape.core.model.sap_paths import HANA_NODE
from diskscape.core.model.volumes import Volume
from diskscape.core.model.wording import name_areas, name_disks
from diskscape.core.policy.model import Setting
from diskscape.core.rules import not_striped, stripe_broken
from diskscape.core.rules.support.inputs import RuleInput, once_per_host
from diskscape.core.rules.support.rule import Rule
from diskscape.core.rules.support.scope import WITH_SETS, Scope
from diskscape.core.rules.support.storage_types import unsupported_areas

LEAST_MBPS: dict[Role, Setting] = {
    "data": Setting("hana-throughput", "data_mbps", 400, "Minimum throughput of the data volume"),
    "log": Setting("hana-throughput", "log_mbps", 250, "Minimum throughput of the log volume"),
}


def judge(inputs: RuleInput, volume: Volume, subject: Subject, areas: tuple[Area, ...]) -> Outcome:
    if volume.is_misplaced or any(share.service == "azure-files" for share in volume.shares):
        return not_applicable(subject, "another rule reports its location")
    if (top := inputs.ceiling(volume)) is None:
        return not_applicable(subject, "its storage has no limits that could be known")
    bound = top.throughput
    sharing = (_nodes(inputs).get((share.azure, area.role), ()) for share in volume.shares for area in areas)
    nodes = max(map(len, sharing), default=0) or 1
    least = round(max(inputs.setting(LEAST_MBPS[area.role], [area]) for area in areas) * MB) * nodes
    lacking = [*map(inputs.host.gap_of, volume.disks)]
    if bound.at_least >= least:
        return passed_unless(subject, lacking)
    if bound.at_most is None or bound.at_most >= least:
        return passed_unless(subject, [*lacking, bound.gap])
    bursts = (bound.in_burst or 0) >= least
    short = [limit.scope for limit in bound.limits if limit.base and limit.base < least]
    if short == ["disk"] and (cause := _reported_cause(inputs, volume, least)):
        return not_applicable(subject, f"{cause} reports what limits it")
    guessed = top.by_size and "disk" in short
    steps = (
        "These figures follow from the disks' sizes. Check their performance tier in Azure first." if guessed else "",
        f"Raise the performance of {name_disks(volume.disks)} until the volume gives {bound.format(least)}: a higher "
        "performance tier for Premium SSD, or more MB/s for Premium SSD v2 and Ultra."
        if "disk" in short
        else "",
    )
    fix = Fix(tuple(filter(None, steps)) or _network_steps(volume, least))
    if "disk" in short or "share" in short:
        fix = fix._replace(terraform=faster_disks(volume.disks) if volume.disks else faster_share(least))
    if of_vm := " and ".join(SCOPE_NAMES[scope] for scope in short if scope.startswith("vm-")):
        fix = resize(inputs.host, of_vm, bound.format(least), first=fix.steps)
    if "disk" in short:
        fix = fix._replace(change=raised(volume, inputs.layout_of(volume).width, least))
    cause = " and ".join(SCOPE_NAMES[scope] for scope in bound.binding)
    fault = Fault(
        severity="info" if bursts else "warning",
        summary=f"{name_areas(areas)} {'reaches' if bursts else 'cannot reach'} {bound.format(least)}"
        + " only by bursting" * bursts,
        expected=f"{bound.format(least)} or more" + f", for {nodes} nodes" * (nodes > 1),
        observed=f"{bound.format(bound.at_most)}, set by {cause}"
        + f"; {bound.format(bound.in_burst)} in burst" * bursts,
        fix=fix,
        disks=volume.data_disks,
        source=inputs.host.source if volume.disks else None,
        areas=areas,
    )
    return failed(subject, fault, [bound.gap if bursts else None])


@once_per_host
def _nodes(inputs: RuleInput) -> Mapping[tuple[object, str], set[object]]:
    """By NetApp volume and role. Its folders share its throughput, and each node of a scale-out needs the whole."""
    nodes = defaultdict[tuple[object, str], set[object]](set)
    for folder in inputs.host.hana_node_folders:
        volume, found = inputs.host.file_system_of(folder), HANA_NODE.fullmatch(folder)
        for share in volume.shares if volume else ():
            if share.azure and found:
                # One folder that is mounted for two nodes is another rule's fault.
                nodes[share.azure, found["role"].lower()].add(inputs.host.shared_folder(folder))
    return nodes


def _network_steps(volume: Volume, least: int) -> tuple[str, ...]:
    mib = math.ceil(least / (1 << 20))
    if volume.declared:
        return (f"Raise the throughput of its storage to {least // MB} MB/s, and then declare the new figure.",)
    return tuple(
        f"Give {share.label} {mib} MiB/s or more. In a pool with manual QoS, set its throughput. In one with automatic "
        "QoS, raise its size or its service level: a TiB gives 16 MiB/s on Standard, 64 on Premium and 128 on Ultra. "
        "Neither needs a downtime."
        for share in volume.shares
    )


def _reported_cause(inputs: RuleInput, volume: Volume, least: int) -> str | None:
    """The rule whose finding explains why the disks give too little."""
    if any(
        inputs.is_on("disk-type", [area]) for disk in volume.disks for area in unsupported_areas(inputs, volume, disk)
    ):
        return "disk-type"
    if_striped = len(volume.disks) * min(limits_of(disk).base.bytes_per_s or 0 for disk in volume.disks)
    for rule in (not_striped, stripe_broken) if if_striped >= least and volume.mount else ():
        if inputs.is_on(rule.RULE.id, volume.areas) and rule.RULE.reports(inputs, volume):
            return str(rule.RULE.id)
    return None


RULE = Rule(
    id="hana-throughput",
    version=2,
    title="HANA volume too slow",
    group="Performance, capacity and freshness",
    checklist="vm-limits",
    fails_when="The ceiling of a HANA volume, on disks or on NetApp Files, is under 400 MB/s for data or 250 MB/s "
    "for the log.",
    severities={"warning": "", "info": "if bursting reaches the figure"},
    why="These are SAP's minimum figures for HANA. Below them, starting the database, savepoints and large commits "
    "take longer than HANA is built to expect.",
    cure="Raise the performance of the disks or the NetApp volume, or the VM's size, whichever sets the ceiling.",
    notes=(
        "Microsoft's own Premium SSD layouts for small VMs reach the figures only by bursting.",
        "A NetApp volume that holds the folders of several scale-out nodes must give the figure once for each.",
        "Where the cause is an unsupported disk type or missing striping, only that is reported.",
    ),
    reference="https://learn.microsoft.com/azure/sap/workloads/hana-vm-operations-storage",
    settings=tuple(LEAST_MBPS.values()),
    applies_to=Scope(DATA_AND_LOG, ("hana",), kind=WITH_SETS),
    judge=judge,
    essential=True,
)
