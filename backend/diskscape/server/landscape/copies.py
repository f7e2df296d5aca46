"""Finds the hosts of a system that look like a copy of it. Nothing on a host says so, and replicas look much alike."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from diskscape.core.model.areas import DATABASE_NAMES, Database
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import HostState, Membership
from diskscape.server.landscape.schemas import ConflictOut, HostRef

_SUBSCRIPTION, _GROUP = 2, 4
_PLACE = (HostState.topology[("vm", key)].as_string() for key in ("location", "zone"))
_PLACES = select(HostState.host_id, *_PLACE)


class _Node(NamedTuple):
    id: int
    name: str
    resource_id: str | None
    is_no_copy: bool
    databases: list[Database]

    def part(self, index: int) -> str | None:
        return next(iter((self.resource_id or "").split("/")[index:]), None)


class _Suspicion(NamedTuple):
    copy: _Node
    original: _Node
    reason: str
    excused_by: tuple[str, ...] = ()
    """Where the two may differ to be a pair for disaster recovery."""


def conflicts(db: Session, system_ids: Collection[int]) -> dict[int, list[ConflictOut]]:
    """By system. Of two hosts, the one that was added later is taken for the copy."""
    columns = (Host.id, Host.name, Host.resource_id, Host.is_no_copy, Membership.databases)
    members = select(Membership.system_id, *columns).join(Host).where(Membership.system_id.in_(system_ids))
    nodes = defaultdict(list)
    for system_id, *node in db.execute(members.order_by(Host.id)):
        nodes[system_id].append(_Node._make(node))
    suspicions = [(system_id, each) for system_id in nodes for each in _suspicions(nodes[system_id])]
    # A topology is large, so it is read only of the few hosts in question.
    ids = {node.id for _, each in suspicions for node in (each.copy, each.original)}
    rows = db.execute(_PLACES.where(HostState.host_id.in_(ids))) if ids else ()
    places = {host_id: {"region": region and region.lower(), "zone": zone} for host_id, region, zone in rows}
    found: dict[int, dict[int, ConflictOut]] = defaultdict(dict)
    for system_id, (copy, original, reason, excused_by) in suspicions:
        if not any(_differ(places[copy.id][key], places[original.id][key]) for key in excused_by):
            conflict = ConflictOut(
                host=HostRef.model_validate(copy), other=HostRef.model_validate(original), reason=reason
            )
            found[system_id].setdefault(copy.id, conflict)
    return {system_id: list(by_host.values()) for system_id, by_host in found.items()}


def _suspicions(nodes: list[_Node]) -> Iterator[_Suspicion]:
    """Each host is compared with the oldest of its name, and with the oldest database node of each resource group."""
    by_name: dict[str, _Node] = {}
    by_group: dict[tuple[str | None, str | None], _Node] = {}
    for node in nodes:
        if (namesake := by_name.setdefault(node.name.lower(), node)) is not node and not node.is_no_copy:
            group = f", in the resource group {node.part(_GROUP)}" if node.part(_GROUP) else ""
            yield _Suspicion(node, namesake, f"It is another VM with the same host name{group}.", ("region",))
        if node.databases:
            first = by_group.setdefault((node.part(_SUBSCRIPTION), node.part(_GROUP)), node)
            # A node beside an older one is of the same installation, unless their databases differ.
            older = by_group.values() if first is node else [first]
            yield from (each for other in older if not node.is_no_copy and (each := _of_databases(node, other)))


def _of_databases(node: _Node, other: _Node) -> _Suspicion | None:
    if not set(node.databases) & set(other.databases):
        own, others = (" and ".join(DATABASE_NAMES[each] for each in it.databases) for it in (node, other))
        return _Suspicion(node, other, f"It runs {own} where {other.name} runs {others}, so it is not a replica.")
    if _are_numbered_alike(node.name, other.name):
        return None
    if _differ(node.part(_SUBSCRIPTION), other.part(_SUBSCRIPTION)):
        where = f"another subscription, {node.part(_SUBSCRIPTION)}"
        return _Suspicion(node, other, f"It has a database of this SID in {where}.", ("region",))
    if _differ(node.part(_GROUP), other.part(_GROUP)):
        where = f"another resource group, {node.part(_GROUP)}"
        return _Suspicion(node, other, f"It has a database of this SID in {where}.", ("region", "zone"))
    return None


def _are_numbered_alike(*names: str) -> bool:
    """As prddb01 and prddb02 are, or prddb-a and prddb-b: the nodes of one installation."""
    return len({re.sub(r"\d+[a-z]?$|[-_][a-z]$", "", name.lower().partition(".")[0]) for name in names}) == 1


def _differ(one: str | None, other: str | None) -> bool:
    return bool(one and other and one != other)
