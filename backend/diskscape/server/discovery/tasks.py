"""Searches a subscription's VMs for signs of SAP, after each sweep and each change of policy. It calls no Azure."""

from collections import Counter, defaultdict
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from diskscape.core.assemble.signs import recognise
from diskscape.core.model.signs import Placing
from diskscape.core.policy.model import Discovery
from diskscape.server.azure import facts
from diskscape.server.db.audit import Actor, audit, fields
from diskscape.server.db.azure import IS_LISTED, Subscription, Vm, short_name
from diskscape.server.db.engine import lock
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import Membership
from diskscape.server.db.landscapes import DEFAULT_LANDSCAPE, landscape_id_of
from diskscape.server.db.owed import owe_judging
from diskscape.server.db.policy import System
from diskscape.server.discovery import environments, moves
from diskscape.server.hosts.claims import HOSTS_LOCK
from diskscape.server.landscape import moving
from diskscape.server.policy import versions
from diskscape.server.runtime import Job, Runtime

_ACTOR = "Azure discovery"
_REPORTS = Host.origin != "azure"


def discover(runtime: Runtime, job: Job) -> None:
    with runtime.transaction() as db:
        lock(db, f"azure:{job.key}")
        lock(db, HOSTS_LOCK)
        actor, (version, policy) = Actor(_ACTOR, runtime.now()), versions.in_force(db)
        to_judge, to_move = _search(db, actor, job.key, policy.discovery, runtime)
        owe_judging(db, [*to_judge, *environments.follow_tags(db, actor)], actor.now)
        db.get_one(Subscription, job.key).policy_version = version
    # Each by itself, since moving takes the locks of a host and of its systems.
    for vm_id, host_id in to_move:
        job.renew_lease()
        with runtime.transaction() as db:
            _move(db, Actor(_ACTOR, runtime.now()), vm_id, host_id)
    if to_move:
        with runtime.transaction() as db:
            lock(db, HOSTS_LOCK)
            owe_judging(db, environments.follow_tags(db, Actor(_ACTOR, runtime.now())), runtime.now())


def _search(
    db: Session, actor: Actor, subscription_id: str, policy: Discovery, runtime: Runtime
) -> tuple[list[int], list[tuple[int, int]]]:
    """Returns the hosts to judge, and each VM with its host that is to move."""
    in_it = Host.is_in_subscription(subscription_id)
    hosts = {host.resource_id: host for host in db.scalars(select(Host).where(in_it).order_by(Host.id))}
    query = select(Vm, IS_LISTED).join(Subscription, Subscription.id == Vm.subscription_id)
    vms = db.execute(query.where(Vm.subscription_id == subscription_id).order_by(Vm.id)).all()
    hostless = [vm for vm, is_listed in vms if is_listed and vm.resource_id not in hosts]
    moved, in_doubt = moves.follow(db, actor, subscription_id, hostless)
    # A host that has moved within the subscription is no longer that of its former VM.
    hosts = {host.resource_id: host for host in (*hosts.values(), *moved)}
    to_judge, found = [host.id for host in moved], []
    for vm, is_listed in vms:
        host = hosts.get(vm.resource_id)
        has_changed = _update_sign(vm, host, policy, runtime, actor.now)
        if host and has_changed:
            to_judge.append(host.id)
        elif not host and vm.sign and is_listed and not vm.dismissed_at and vm.id not in in_doubt:
            found.append(vm)
    if found:
        hosts |= (added := _hosts_for(db, actor, found))
        to_judge += [host.id for host in added.values()]
    waiting = (vm for vm, _ in vms if vm.named_landscape and vm.resource_id in hosts)
    return to_judge, [(vm.id, hosts[vm.resource_id].id) for vm in waiting]


def _update_sign(vm: Vm, host: Host | None, policy: Discovery, runtime: Runtime, now: datetime) -> bool:
    """Returns whether it is another than before."""
    sign = recognise(
        facts.as_reading(vm, runtime.settings).vm,
        policy,
        sap_center=facts.PLACING.validate_python(vm.registration) if vm.registration else None,
        administrator=None if vm.given_sid is None else Placing(sids=(vm.given_sid,) if vm.given_sid else ()),
    )
    if sign is None and vm.sign and host:
        vm.sign_lost_at = vm.sign_lost_at or now
        return False
    earlier = vm.sign
    vm.sign, vm.sign_lost_at = facts.SIGN.dump_python(sign, mode="json") if sign else None, None
    follows_tags = host and host.origin == "azure" and host.landscape_id == vm.placed_in
    if follows_tags and sign and sign.landscape not in (None, (earlier or {}).get("landscape")):
        vm.named_landscape = sign.landscape
    return vm.sign != earlier


def _hosts_for(db: Session, actor: Actor, vms: list[Vm]) -> dict[str | None, Host]:
    """By resource id. A VM that was imported without its metadata has its host already."""
    imported, landscapes = _imported_namesakes(db), _Landscapes(db, vms[0].subscription_id)
    hosts: dict[str | None, Host] = {}
    for vm in vms:
        if host := imported.pop(vm.host_name or "", None) or imported.pop(vm.name.lower(), None):
            host.resource_id = vm.resource_id
            audit(db, actor, "host.match-vm", host.name, after=fields(host, "id", "resource_id"), about=host)
        else:
            host = Host(name=vm.facts.get("computer_name") or vm.name, origin="azure", resource_id=vm.resource_id)
            host.landscape_id, host.created_at = landscapes.of(vm), actor.now
            vm.placed_in, vm.named_landscape = None if vm.named_landscape else host.landscape_id, None
        hosts[vm.resource_id] = host
    db.add_all(hosts.values())
    db.flush()
    return hosts


def _imported_namesakes(db: Session) -> dict[str, Host]:
    """Hosts that nothing ties to a VM, by a name that only one of them and only one VM has."""
    untied = db.scalars(select(Host).where(Host.resource_id.is_(None), Host.dmi_uuid.is_(None), _REPORTS)).all()
    if not untied:
        return {}
    listed = select(Vm.host_name, Vm.name).join(Subscription, Subscription.id == Vm.subscription_id).where(IS_LISTED)
    of_vms = Counter(name for host_name, vm_name in db.execute(listed) for name in {host_name, vm_name.lower()})
    of_hosts = Counter(short_name(host.name) for host in untied)
    return {name: host for host in untied if of_vms[name := short_name(host.name)] == of_hosts[name] == 1}


class _Landscapes:
    """A person's word decides, then a tag. With neither, a VM joins the other hosts of its SID nearby."""

    def __init__(self, db: Session, subscription_id: str) -> None:
        self._db, self._ids = db, dict[str, int]()
        self._nearby: dict[tuple[str, str | None], set[int]] = defaultdict(set)
        carried = (
            select(System.sid, Host.resource_id, Host.landscape_id).select_from(Membership).join(System).join(Host)
        )
        in_it = Host.is_in_subscription(subscription_id)
        for sid, resource_id, landscape_id in db.execute(carried.where(in_it)):
            for group in (environments.group_of(resource_id), None):
                self._nearby[sid, group].add(landscape_id)

    def of(self, vm: Vm) -> int:
        sign = facts.SIGN.validate_python(vm.sign)
        if not (name := vm.named_landscape or sign.landscape):
            for group in (environments.group_of(vm.resource_id), None):
                if len(ids := {each for sid in sign.sids for each in self._nearby[sid, group]}) == 1:
                    return ids.pop()
        if (name := name or DEFAULT_LANDSCAPE) not in self._ids:
            self._ids[name] = landscape_id_of(self._db, name)
        return self._ids[name]


def _move(db: Session, actor: Actor, vm_id: int, host_id: int) -> None:
    vm = db.get_one(Vm, vm_id, with_for_update=True)
    lock(db, f"host:{host_id}")
    host = db.get_one(Host, host_id)
    if vm.named_landscape and (landscape_id := landscape_id_of(db, vm.named_landscape)) != host.landscape_id:
        moving.move_as(db, actor, host, landscape_id)
    vm.named_landscape, vm.placed_in = None, vm.placed_in and host.landscape_id
