"""The database nodes of one SID differ."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from diskscape.core.history.difference import EXEMPT, Difference, all_equal, compare_facts
from diskscape.core.history.facts import Facts, of_disks, split_key
from diskscape.core.model import gaps
from diskscape.core.model.areas import DATA_AND_LOG, Area
from diskscape.core.model.host import Installation
from diskscape.core.model.outcome import (
    HOST,
    Fault,
    Fix,
    Outcome,
    Subject,
    failed,
    not_applicable,
    not_evaluated,
    passed_unless,
)
from diskscape.core.model.stores import SharedFolder
from diskscape.core.model.volumes import Volume
from diskscape.core.model.wording import name_size, name_type
from diskscape.core.policy.model import Setting
from diskscape.core.rules.support.cache_advice import cache_advice
from diskscape.core.rules.support.context import History, Peer
from diskscape.core.rules.support.inputs import RuleInput, once_per_host
from diskscape.core.rules.support.rule import Rule
from diskscape.core.rules.support.scope import WITH_GROUPS
from diskscape.core.rules.support.state import State

SIZE_PERCENT = Setting("replica-mismatch", "size_percent", 2, "How much volume sizes may differ", "lower", most=100)
_MOST_NAMED = 8
_UNKNOWN = gaps.GUEST_FACT_UNKNOWN("a size, type, cache setting or file of one node is not known")
# A node that has not reported for so many intervals may have been changed too.
_SILENT_INTERVALS = 3


@dataclass(frozen=True)
class Replica:
    """What must be alike on the database nodes of a SID."""

    facts: Facts
    """By place:NAME:size, disks or cache, and by file:PATH:size. It has no cache setting that is wrong by itself."""
    complete: bool
    """Whether a volume that it does not show is really absent."""
    lists_files: bool
    site: SharedFolder | None = None
    """Its /hana/shared on NFS. The nodes of a scale-out system have one, and are no replicas of each other."""


@dataclass(frozen=True)
class SeenReplica:
    replica: Replica
    since: datetime
    repeated: bool
    """Whether a second report has shown it like this."""


@dataclass(frozen=True)
class Replicas:
    by_sid: Mapping[str, SeenReplica] = field(default_factory=dict)


def check(inputs: RuleInput) -> Iterator[Outcome]:
    if (history := inputs.context.history) is None:
        yield not_applicable(HOST, "it needs a host's history, which only the server has")
        return
    others = [(peer, STATE.read(peer.kept).by_sid) for peer in history.peers]
    for sid, own in _seen(inputs).by_sid.items():
        subject, peers = Subject.of_system(sid), [(peer, seen[sid]) for peer, seen in others if sid in seen]
        if all(_is_one_site(own.replica, seen.replica) for _, seen in peers) or any(peer.is_older for peer, _ in peers):
            yield not_applicable(subject, "it has no replica, or the comparison is shown under another node")
        else:
            yield _judge(inputs, history, subject, own, peers)


def _judge(
    inputs: RuleInput, history: History, subject: Subject, own: SeenReplica, peers: list[tuple[Peer, SeenReplica]]
) -> Outcome:
    [sid] = subject.sids
    everyone = [(inputs.host.name, own), *((peer.name, seen) for peer, seen in peers)]
    names, nodes = zip(*_largest_of_each_site(everyone), strict=True)
    replicas = [node.replica for node in nodes]
    found = _compared(replicas, inputs.setting(SIZE_PERCENT, [Area("data", sid=sid)]) / 100)
    if not (differences := [_sentence(each, names) for each in found if each.verdict == "different"]):
        is_whole = all(each.verdict == "same" for each in found) and all(
            it.complete and it.lists_files for it in replicas
        )
        return passed_unless(subject, [None if is_whole else _UNKNOWN])
    latest = max(nodes, key=lambda seen: (seen.since, not seen.repeated))
    if not latest.repeated:
        return not_evaluated(
            subject, gaps.AWAITING_REPORTS("the nodes differ; it counts once the next report shows that again")
        )
    heard = min(inputs.host.reported_at, *(peer.reported_at for peer, _ in peers))
    if heard < latest.since - history.interval * _SILENT_INTERVALS:
        return not_evaluated(
            subject, gaps.AWAITING_REPORTS("the nodes differ, but one has not reported since another changed")
        )
    more = len(differences) - _MOST_NAMED
    steps = (
        f"Compare the nodes of {sid} side by side in Diskscape, and decide which of them is right.",
        "Make the others match it. Change a node only while it is not the primary.",
    )
    fault = Fault(
        severity="warning",
        summary=f"The database nodes of {sid} differ",
        expected="the same sizes, disk types and cache settings on every node",
        observed="; ".join(differences[:_MOST_NAMED]) + f"; and {more} more" * (more > 0),
        fix=Fix(steps),
    )
    return failed(subject, fault)


def _is_one_site(one: Replica, other: Replica) -> bool:
    return bool(one.site and other.site and one.site.is_same(other.site) is not False)


def _largest_of_each_site(nodes: list[tuple[str | None, SeenReplica]]) -> list[tuple[str | None, SeenReplica]]:
    """An extension node may be larger than the workers, and has its like on the other site."""
    sites: list[list[tuple[str | None, SeenReplica]]] = []
    for node in nodes:
        if site := next((site for site in sites if _is_one_site(site[0][1].replica, node[1].replica)), None):
            site.append(node)
        else:
            sites.append([node])
    return [max(site, key=lambda node: _total_size(node[1].replica)) for site in sites]


def _total_size(replica: Replica) -> int:
    return sum(size or 0 for key, size in replica.facts.items() if key.endswith(":size"))


def _compared(replicas: list[Replica], tolerance: float) -> list[Difference]:
    def missing(side: int, key: str) -> Any:
        if not key.endswith(":size"):
            return EXEMPT
        node = replicas[side]
        return 0 if node.complete and (node.lists_files or key.startswith("place:")) else None

    def alike(key: str, values: list[Any]) -> bool:
        if key.startswith("place:") and key.endswith(":size"):
            return bool(min(values) >= max(values) * (1 - tolerance))
        return all_equal(key, values)

    # A node that may lack a volume cannot show that it lacks the files either.
    sides = [
        {key: it for key, it in node.facts.items() if node.complete or key.startswith("place:")} for node in replicas
    ]
    found = compare_facts(sides, missing, alike)
    return sorted(found, key=lambda each: (each.key.startswith("file:"), each.key.rpartition(":")[0]))


def _sentence(difference: Difference, names: Sequence[str | None]) -> str:
    kind, subject, fact = split_key(difference.key)

    def written(value: Any) -> str:
        if fact != "size":
            return str(value)
        return "absent" if not value else f"{value >> 20:,} MiB" if kind == "file" else name_size(value)

    known = ((name, value) for name, value in zip(names, difference.values, strict=True) if value not in (None, EXEMPT))
    what = subject if fact == "size" else f"{subject} {fact}"
    return f"{what}: " + ", ".join(f"{written(value)} on {name}" for name, value in known)


@once_per_host
def _seen(inputs: RuleInput) -> Replicas:
    """Up to this report."""
    host, earlier = inputs.host, STATE.read(inputs.kept).by_sid
    # A report that lost the mount table does not show that the node is gone.
    seen = {sid: SeenReplica(Replica({}, False, False), host.reported_at, False) for sid in earlier if host.mounts_gap}
    for database in host.installations:
        if (sid := database.sid) and not database.passive and (replica := _replica(inputs, database)):
            since = earlier[sid].since if sid in earlier and earlier[sid].replica == replica else host.reported_at
            seen[sid] = SeenReplica(replica, since, repeated=host.reported_at > since)
    return Replicas(seen)


def _replica(inputs: RuleInput, database: Installation) -> Replica | None:
    host, advice, facts = inputs.host, cache_advice(inputs), inputs.facts
    places: dict[str, list[Volume]] = defaultdict(list)
    for volume in (each for each in host.volumes if isinstance(each, WITH_GROUPS)):
        for area in volume.areas_with(*DATA_AND_LOG):
            if (area.database, area.sid, area.suspected) == (database.database, database.sid, False):
                # HANA's nodes mount the same areas under different names.
                places[area.label if area.database == "hana" else area.folder or volume.key].append(volume)
    chosen: Facts = {}
    for place, volumes in places.items():
        sizes = [facts[f"volume:{volume.key}:capacity"] for volume in volumes]
        types, caching = (
            [value for volume in volumes for value in of_disks(facts, volume.key, fact)]
            for fact in ("storage_type", "caching")
        )
        chosen[f"place:{place}:size"] = sum(sizes) if all(sizes) else None
        chosen[f"place:{place}:disks"] = _joined(each and name_type(each) for each in types)
        if caching and not any(advice.offended(volume, disk) for volume in volumes for disk in volume.data_disks):
            chosen[f"place:{place}:cache"] = _joined(caching)
    folders = [each for each in host.ase_folders if each.area.sid == database.sid and each.area.role in DATA_AND_LOG]
    if lists_files := all(folder.listed for folder in folders):
        files = (file for folder in folders for file in folder.files if file.path.endswith(".dat"))
        chosen |= {f"file:{file.path}:size": file.size_bytes for file in files}
    complete = not (host.mounts_gap or database.not_found or host.unmounted)
    site = host.shared_folder(f"/hana/shared/{database.sid}") if database.database == "hana" else None
    return Replica(chosen, complete, lists_files, site) if places else None


def _joined(values: Iterable[str | None]) -> str | None:
    distinct = set(values)
    return None if None in distinct else " and ".join(sorted(filter(None, distinct))) or "NFS"


STATE: State[Replicas] = State("replica-mismatch", Replicas, lambda inputs, *_: _seen(inputs), shared=lambda it: it)
RULE = Rule(
    id="replica-mismatch",
    version=2,
    title="Database nodes differ",
    group="Layout",
    checklist="replicas",
    fails_when="The database nodes of one SID (HADR, system replication, DR) differ, in two reports in a row, in the "
    "sizes, disk types or cache settings of data and log, or in the sizes of ASE device files.",
    severities={"warning": ""},
    why="After a takeover the replica carries the whole load, and ASE can load a dump only into devices that are "
    "large enough. A change that was made on only one node is often not noticed until a takeover.",
    cure="Make the same change on every node.",
    notes=(
        "A system has one such finding, listed under its oldest node. A cache setting that is wrong in any case is "
        "reported by cache-setting.",
        "HANA nodes that share one /hana/shared export are one site, not replicas. Sites are compared by "
        "their largest nodes.",
    ),
    reference="https://learn.microsoft.com/azure/sap/workloads/planning-guide-storage",
    settings=(SIZE_PERCENT,),
    check=check,
    varies_with=frozenset({"reports"}),
    keeps=STATE,
    withdrawn_because="The system has no second database node now, or the comparison is shown under another node.",
)
