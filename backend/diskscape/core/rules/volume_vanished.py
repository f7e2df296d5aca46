"""A data or log volume that was seen earlier is gone."""

import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime

from diskscape.core.model import gaps
from diskscape.core.model.areas import DATA_AND_LOG, Area
from diskscape.core.model.gaps import Gap, GapKind
from diskscape.core.model.host import Host
from diskscape.core.model.outcome import (
    HOST,
    Fault,
    Fix,
    Outcome,
    Subject,
    failed,
    first_gap,
    not_applicable,
    not_evaluated,
    passed,
)
from diskscape.core.model.stores import ASM
from diskscape.core.model.volumes import DiskGroup
from diskscape.core.model.wording import name_areas
from diskscape.core.rules import fstab_not_mounted
from diskscape.core.rules.support.context import Peer
from diskscape.core.rules.support.inputs import RuleInput, once_per_host
from diskscape.core.rules.support.rule import Rule
from diskscape.core.rules.support.state import State

_NO_OTHER_NODE = GapKind("no-other-node", "Enrol the other nodes of the cluster.")


@dataclass(frozen=True)
class SeenVolume:
    areas: tuple[Area, ...]
    seen_at: datetime
    clustered: bool = False
    missed_at: datetime | None = None
    """The first report that lacked it."""
    confirmed_gone: bool = False
    disks: tuple[str, ...] = ()
    """The keys of an ASM disk group's, by which it is known under another name."""


@dataclass(frozen=True)
class Seen:
    volumes: Mapping[str, SeenVolume] = field(default_factory=dict)
    """The data and log volumes, by key."""
    cluster_mounts: tuple[str, ...] = ()


def check(inputs: RuleInput) -> Iterator[Outcome]:
    if inputs.context.history is None:
        yield not_applicable(HOST, "it needs a host's history, which only the server has")
        return
    mounted = {volume.key for volume in inputs.host.volumes}
    for mount, volume in _seen(inputs).volumes.items():
        subject = (
            Subject.of(DiskGroup(mount, areas=volume.areas)) if volume.disks else Subject.of_mount(mount, volume.areas)
        )
        yield passed(subject) if mount in mounted else _judge_absent(inputs, subject, mount, volume)


def _judge_absent(inputs: RuleInput, subject: Subject, mount: str, volume: SeenVolume) -> Outcome:
    host = inputs.host
    if volume.confirmed_gone:
        return not_applicable(subject, "an operator has confirmed that it is gone")
    if _has_moved(inputs, mount, volume):
        return passed(subject)
    if (gap := _gap(host, volume)) or volume.missed_at is None:
        return not_evaluated(subject, gap or gaps.GUEST_FACT_UNKNOWN("the mount table is incomplete"))
    if (
        mount in host.unmounted
        and mount not in host.elsewhere
        and inputs.is_on(fstab_not_mounted.RULE.id, volume.areas)
    ):
        return not_applicable(subject, "it is in fstab, so fstab-not-mounted reports it")
    if mount in host.guest.on_demand:
        gap = gaps.NOT_MOUNTED("it is mounted on demand, and was not at the time of the report")
        return not_evaluated(subject, gap)
    if volume.clustered:
        nodes = [peer for peer, seen in _peers(inputs) if mount in seen.cluster_mounts]
        if not nodes and mount in _seen(inputs).cluster_mounts:
            return not_evaluated(
                subject, _NO_OTHER_NODE("a cluster mounts it, and no other node of that cluster reports")
            )
        # One round of reports may have caught a failover halfway.
        if any(at <= volume.missed_at for at in (host.reported_at, *(peer.reported_at for peer in nodes))):
            reason = "a cluster mounts it, and not every node has reported since it left this one"
            return not_evaluated(subject, gaps.AWAITING_REPORTS(reason))
    return failed(subject, _fault(mount, volume))


def _gap(host: Host, volume: SeenVolume) -> Gap | None:
    if not volume.disks:
        return host.mounts_gap
    unmapped = (host.gap_of(disk) for disk in host.disks if disk.kind == "unmapped" and disk.content == ASM)
    return host.groups_gap or first_gap(unmapped)


@once_per_host
def _seen(inputs: RuleInput) -> Seen:
    """Up to this report."""
    host, earlier, cluster = inputs.host, STATE.read(inputs.kept), inputs.host.guest.cluster_mounts
    clustered = set(cluster.rows if cluster.complete else earlier.cluster_mounts)
    mounted, groups = {volume.key for volume in host.volumes}, [it for it in host.volumes if isinstance(it, DiskGroup)]
    in_groups = {disk.key for group in groups for disk in group.data_disks}
    volumes = {
        mount: volume if _gap(host, volume) else replace(volume, missed_at=volume.missed_at or host.reported_at)
        for mount, volume in earlier.volumes.items()
        if mount not in mounted and in_groups.isdisjoint(volume.disks)
    }
    for each in (*host.file_systems, *(group for group in groups if group.data_disks)):
        # A volume that only holds a misplaced folder is no data or log volume.
        if areas := tuple(area for area in each.areas_with(*DATA_AND_LOG) if not (area.folder or area.suspected)):
            disks = () if each.mount else tuple(disk.key for disk in each.data_disks)
            volumes[each.key] = SeenVolume(areas, host.reported_at, each.key in clustered, disks=disks)
    return Seen(volumes, tuple(sorted(clustered)))


@once_per_host
def _peers(inputs: RuleInput) -> list[tuple[Peer, Seen]]:
    return [(peer, STATE.read(peer.kept)) for peer in (inputs.context.history.peers if inputs.context.history else ())]


def _has_moved(inputs: RuleInput, mount: str, volume: SeenVolume) -> bool:
    """Whether another node of the cluster has had it since this one did."""
    return volume.clustered and any(
        mount in seen.volumes and seen.volumes[mount].seen_at > volume.seen_at for _, seen in _peers(inputs)
    )


def _keep(inputs: RuleInput, *_: object) -> Seen:
    seen = _seen(inputs)
    here = {mount: it for mount, it in _unconfirmed(seen).volumes.items() if not _has_moved(inputs, mount, it)}
    return replace(seen, volumes=here)


def _unconfirmed(seen: Seen) -> Seen:
    return Seen({mount: volume for mount, volume in seen.volumes.items() if not volume.confirmed_gone})


def _confirmed(seen: Seen, gone: str) -> Seen:
    volumes = {mount: replace(it, confirmed_gone=True) if mount == gone else it for mount, it in seen.volumes.items()}
    return replace(seen, volumes=volumes)


def _fault(mount: str, volume: SeenVolume) -> Fault:
    steps = (
        f"Find out whether {shlex.quote(mount)} was removed on purpose. The timeline shows what else changed then.",
        "If not, stop the database, check that its disks are attached in Azure, and mount it again.",
        "If it was, confirm that on this finding in Diskscape.",
    )
    return Fault(
        severity="critical",
        summary=f"{name_areas(volume.areas)} volume is gone" + " from every node of the cluster" * volume.clustered,
        expected="mounted, as it was before",
        observed=f"not mounted; last seen {volume.seen_at:%Y-%m-%d %H:%M} UTC",
        fix=Fix(steps),
        areas=volume.areas,
    )


STATE: State[Seen] = State(
    "volume-vanished",
    Seen,
    _keep,
    shared=lambda seen: (seen.cluster_mounts, {mount: volume.missed_at for mount, volume in seen.volumes.items()}),
    # If the host comes back, a volume that vanished is still missed.
    on_retirement=_unconfirmed,
    on_confirmation=_confirmed,
)
RULE = Rule(
    id="volume-vanished",
    version=2,
    title="Data or log volume is gone",
    group="Layout",
    checklist="areas",
    fails_when="A data or log volume that was seen earlier is gone from its host, and no operator has confirmed that. "
    "A volume that a cluster mounts must be gone from all its nodes.",
    severities={"critical": ""},
    why=(
        "A volume that is gone has no settings left to check. Without this rule, the system would look healthier after "
        "losing it."
    ),
    cure="Mount it again, or confirm that it was removed on purpose.",
    reference="https://learn.microsoft.com/azure/virtual-machines/linux/add-disk",
    check=check,
    varies_with=frozenset({"reports"}),
    keeps=STATE,
)
