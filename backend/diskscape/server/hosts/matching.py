"""Finds the host that a report belongs to."""

from datetime import datetime

from sqlalchemy import bindparam, func, select
from sqlalchemy.orm import Session

from diskscape.core.model.azure import vm_ids_for
from diskscape.core.sources.evidence import MachineIdentity
from diskscape.server.db.audit import Actor
from diskscape.server.db.azure import IS_LISTED, VM_ID, Subscription, Vm, short_name
from diskscape.server.db.engine import lock
from diskscape.server.db.hosts import AgentCredential, Host, HostClaim
from diskscape.server.db.landscapes import DEFAULT_LANDSCAPE, find_landscape, landscape_id_of, name_for_new_hosts
from diskscape.server.db.owed import Work, owe
from diskscape.server.errors import Conflict, Unauthenticated
from diskscape.server.hosts import claims, outsiders

REVOKED = "An administrator revoked this agent's credential. Enrol the host again with the current agent."
_BY_SECRET = (
    select(AgentCredential)
    .where(AgentCredential.secret_hash == bindparam("secret"), claims.IN_FORCE)
    .order_by(AgentCredential.id)
)


def in_force(db: Session, secret_hash: str) -> list[AgentCredential]:
    return list(db.scalars(_BY_SECRET, {"secret": secret_hash}))


def agent_credentials(db: Session, secret_hash: str) -> list[AgentCredential]:
    """Those of the secret that are in force. Without any, it says what became of the secret."""
    if bound := in_force(db, secret_hash):
        return bound
    if was_revoked(db, secret_hash):
        raise Unauthenticated(REVOKED)
    claim = db.scalar(select(HostClaim).where(HostClaim.secret_hash == secret_hash).order_by(HostClaim.id.desc()))
    if claim and claim.decision in (None, "dismissed"):
        raise claims.refusal(claim)
    raise Unauthenticated("The agent's credential is unknown or was replaced. Enrol the host again.")


def was_revoked(db: Session, secret_hash: str) -> bool:
    by_a_person = (AgentCredential.secret_hash == secret_hash, AgentCredential.revoked_by.is_not(None))
    return db.scalar(select(AgentCredential.id).where(*by_a_person).limit(1)) is not None


def host_of_agent(db: Session, machine: claims.Machine, now: datetime) -> Host | HostClaim:
    bound = agent_credentials(db, machine.secret_hash)
    fitting = [each for each in bound if not claims.differs(each, machine.identity)]
    if not fitting:
        host = bound[0].host
        reason = (
            f"This machine has the credential of {host.name}, but another {claims.differs(bound[0], machine.identity)}."
        )
        return claims.record(db, machine, host.landscape_id, host, reason, now)
    if len(fitting) > 1:
        raise Conflict("Several hosts share this credential, and the report does not show which one this is.")
    claims.learn(fitting[0], machine.identity)
    _learn_from_agent(db, fitting[0].host, machine.identity, now)
    fitting[0].host.heard_at, fitting[0].host.report_due_at = now, None
    return fitting[0].host


def _learn_from_agent(db: Session, host: Host, identity: MachineIdentity, now: datetime) -> None:
    """An agent that enrolled without metadata may name a VM that has a host already, even in another landscape."""
    if host.resource_id is None and (other := _by_resource_id(db, identity)):
        if other.origin == "azure" and other.landscape_id == host.landscape_id:
            claims.give_way(db, Actor("Diskscape", now), other, host)
        identity = MachineIdentity(identity.dmi_uuid, None)
    claims.learn(host, identity)


def known_host(db: Session, hostname: str | None, identity: MachineIdentity) -> Host | None:
    """By resource id, else by name. A namesake with another resource id is a copy, and so another host."""
    outsiders.refuse(db, hostname, identity)
    if (host := _by_resource_id(db, identity)) or hostname is None:
        return host
    found = discovered(db, hostname, identity)
    if found and identity.dmi_uuid:
        return found[0]
    namesakes = select(Host).where(func.lower(Host.name) == func.lower(hostname), Host.origin != "azure")
    candidates = db.scalars(namesakes.where(Host.resource_id.is_(None)) if identity.resource_id else namesakes).all()
    if len(candidates) + len(found) > 1:
        raise Conflict(f"Several hosts are named {hostname}. Add imds.json to the report to show which one this is.")
    return next(iter(candidates or found), None)


def discovered(db: Session, hostname: str, identity: MachineIdentity) -> list[Host | None]:
    """The hosts known from Azure alone that a machine without metadata may be. None is a namesake that is no host."""
    if identity.resource_id:
        return []
    vms = select(Host).select_from(Vm).outerjoin(Host, Host.resource_id == Vm.resource_id)
    if identity.dmi_uuid:
        vms = vms.where(VM_ID.in_(vm_ids_for(identity.dmi_uuid)))
    else:
        name = short_name(hostname)
        vms = vms.join(Subscription, Subscription.id == Vm.subscription_id)
        vms = vms.where((Vm.host_name == name) | (func.lower(Vm.name) == name), IS_LISTED)
    hosts: list[Host | None] = list(db.scalars(vms.where(Host.id.is_(None) | (Host.origin == "azure"))))
    return hosts if any(hosts) else []


def host_of_import(
    db: Session, actor: Actor, hostname: str, identity: MachineIdentity, landscape: str = DEFAULT_LANDSCAPE
) -> tuple[Host, bool]:
    """The known host, or else a new one in `landscape`; and whether this is the first word from its guest."""
    if (host := _by_resource_id(db, identity)) and host.origin != "azure":
        return host, False
    lock(db, claims.HOSTS_LOCK)
    if host := known_host(db, hostname, identity):
        if is_first := host.origin == "azure":
            take_over(db, host, landscape, actor.now)
            host.origin = "import"
        claims.learn(host, identity)
        return host, is_first
    landscape_id = landscape_id_of(db, name_for_new_hosts(db, landscape))
    host = Host(name=hostname, landscape_id=landscape_id, origin="import", created_at=actor.now)
    claims.learn(host, identity)
    db.add(host)
    db.flush()
    return host, True


def take_over(db: Session, host: Host, landscape: str, now: datetime) -> None:
    """A discovered host that nothing has placed yet goes to the landscape that its first agent or import names."""
    default = find_landscape(db, DEFAULT_LANDSCAPE)
    if default and host.landscape_id == default.id != landscape_id_of(db, landscape):
        send_to(db, host, landscape, now)


def send_to(db: Session, host: Host, landscape: str, now: datetime) -> None:
    """Discovery moves it."""
    vm = db.scalars(select(Vm).filter_by(resource_id=host.resource_id)).one()
    vm.named_landscape, vm.placed_in = landscape, None
    owe(db, Work.DISCOVER, vm.subscription_id, now)


def discovered_as(db: Session, machine: claims.Machine) -> Host | None:
    """The host known from Azure alone that the machine provably is."""
    if machine.identity.resource_id:
        return db.scalar(select(Host).filter_by(resource_id=machine.identity.resource_id, origin="azure"))
    return next(iter(discovered(db, machine.hostname, machine.identity)), None) if machine.identity.dmi_uuid else None


def has_agent(db: Session, host: Host) -> bool:
    current = select(AgentCredential.id).where(AgentCredential.host_id == host.id, claims.IN_FORCE)
    return db.scalar(current.limit(1)) is not None


def _by_resource_id(db: Session, identity: MachineIdentity) -> Host | None:
    same_vm = select(Host).where(Host.resource_id == identity.resource_id).order_by(Host.id.desc())
    return db.scalar(same_vm) if identity.resource_id else None
