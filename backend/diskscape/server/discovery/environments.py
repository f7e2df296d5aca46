"""Gives a system the environment that its VMs' tags name, until an administrator chooses one."""

from collections import defaultdict
from typing import get_args

from sqlalchemy import select
from sqlalchemy.orm import Session

from diskscape.core.model.levels import Environment
from diskscape.server.azure.facts import SIGN
from diskscape.server.db.alerts import note_audience_change
from diskscape.server.db.audit import Actor, audit
from diskscape.server.db.azure import Vm
from diskscape.server.db.engine import lock, upsert
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import Membership
from diskscape.server.db.policy import System

_STRICTEST_FIRST: tuple[Environment, ...] = get_args(Environment)
_Key = tuple[int, str]
"""A landscape's id and a SID."""


def group_of(resource_id: str | None) -> str:
    """The id of its resource group."""
    return (resource_id or "").partition("/providers/")[0]


def follow_tags(db: Session, actor: Actor) -> list[int]:
    """Returns the hosts of the systems that it changed."""
    lock(db, "system-settings")
    named = _named_by_group(db)
    systems = {(each.landscape_id, each.sid): each for each in db.scalars(select(System))}
    members = defaultdict(list)
    for system_id, host_id, resource_id in db.execute(
        select(Membership.system_id, Host.id, Host.resource_id).join(Host)
    ):
        members[system_id].append((host_id, group_of(resource_id)))
    new, to_judge = [], list[int]()
    for (landscape_id, sid), groups in named.items():
        system = systems.get((landscape_id, sid))
        if system and system.environment_is_chosen:
            continue
        current, hosts = (system.environment, members[system.id]) if system else ("production", [])
        # A copy that has the same SID and is tagged as a sandbox must not take an untagged original with it,
        # whichever of them is found first.
        untagged: Environment = "production" if any(groups.values()) else current
        votes = [each or {untagged} for each in groups.values()]
        votes += [{current} for _, group in hosts if group not in groups]
        if (environment := min(set().union(*votes), key=_STRICTEST_FIRST.index)) == current:
            continue
        if system is None:
            new.append({"landscape_id": landscape_id, "sid": sid, "environment": environment})
            continue
        target = f"{sid} in {system.landscape}"
        audit(db, actor, "system.update", target, {"environment": current}, {"environment": environment}, about=system)
        system.environment = environment
        to_judge += [host_id for host_id, _ in hosts]
    if new:
        db.execute(upsert(db, System).on_conflict_do_nothing(), new)
    if to_judge:
        note_audience_change(db, actor.now)
    return to_judge


def _named_by_group(db: Session) -> dict[_Key, dict[str, set[Environment]]]:
    """For each system, the environments that its VMs name in each of their resource groups."""
    named: dict[_Key, dict[str, set[Environment]]] = defaultdict(lambda: defaultdict(set))
    signed = select(Host.landscape_id, Vm.resource_id, Vm.sign).join(Vm, Vm.resource_id == Host.resource_id)
    for landscape_id, resource_id, stored in db.execute(signed.where(Vm.sign.is_not(None), Host.retired_at.is_(None))):
        for sid in (sign := SIGN.validate_python(stored)).sids:
            named[landscape_id, sid][group_of(resource_id)].update(filter(None, [sign.environment]))
    return named
