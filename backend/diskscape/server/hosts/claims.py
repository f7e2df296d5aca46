"""Machines that resemble an existing host. System copies and Site Recovery clone both its name and its credential."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from diskscape.core.sources.evidence import MachineIdentity
from diskscape.server.db.audit import Actor
from diskscape.server.db.engine import lock
from diskscape.server.db.history import HostEvent
from diskscape.server.db.hosts import AgentCredential, Host, HostClaim
from diskscape.server.db.owed import owe_judging
from diskscape.server.errors import Conflict

HOSTS_LOCK = "hosts"
IN_FORCE = AgentCredential.revoked_at.is_(None)


@dataclass(frozen=True)
class Machine:
    hostname: str
    identity: MachineIdentity
    secret_hash: str


def refusal(claim: HostClaim) -> Conflict:
    """To be raised once the claim is committed."""
    if claim.decision == "dismissed":
        return Conflict(f"{claim.reason} An administrator has dismissed it; enrol it again to make a new request.")
    return Conflict(f"{claim.reason} An administrator can accept it on the Hosts page, as a new host or a replacement.")


def record(db: Session, machine: Machine, landscape_id: int, resembles: Host, reason: str, now: datetime) -> HostClaim:
    lock(db, HOSTS_LOCK)
    same_secret = select(HostClaim).where(HostClaim.secret_hash == machine.secret_hash).order_by(HostClaim.id.desc())
    unaccepted = (claim for claim in db.scalars(same_secret) if claim.decision in (None, "dismissed"))
    claim = next((claim for claim in unaccepted if not differs(claim, machine.identity)), None)
    if claim is None:
        claim = HostClaim(secret_hash=machine.secret_hash, existing_host=resembles, first_seen_at=now)
        db.add(claim)
    claim.hostname, claim.landscape_id = machine.hostname, landscape_id
    claim.reason, claim.last_seen_at = reason, now
    learn(claim, machine.identity)
    return claim


def differs(known: Host | HostClaim | AgentCredential, seen: MachineIdentity) -> str | None:
    """The part of the identity that proves another machine. A part that is missing proves nothing."""
    if known.dmi_uuid and seen.dmi_uuid and known.dmi_uuid != seen.dmi_uuid:
        return "DMI UUID"
    if known.resource_id and seen.resource_id and known.resource_id != seen.resource_id:
        return "Azure resource id"
    return None


def learn(known: Host | HostClaim | AgentCredential, seen: MachineIdentity) -> None:
    known.dmi_uuid = known.dmi_uuid or seen.dmi_uuid
    known.resource_id = known.resource_id or seen.resource_id


def bind(db: Session, host: Host, machine: Machine, now: datetime) -> None:
    host.name, host.origin, host.heard_at = machine.hostname, "agent", host.heard_at or now
    host.dmi_uuid, host.resource_id = machine.identity.dmi_uuid, machine.identity.resource_id
    db.add(AgentCredential(host=host, secret_hash=machine.secret_hash, created_at=now, **vars(machine.identity)))
    db.flush()
    # From now on its silence counts, even if it never reports.
    owe_judging(db, [host.id], now)


def give_way(db: Session, actor: Actor, found: Host, heir: Host) -> None:
    """A VM has one host. The one that was known from Azure alone keeps its history, as a retired host."""
    lock(db, f"host:{found.id}")
    heir.resource_id, found.resource_id, found.retired_at = found.resource_id, None, found.retired_at or actor.now
    reason = f"Its VM is now the host {heir.name}."
    db.add(HostEvent(host_id=found.id, kind="retired", at=actor.now, made_by=actor.name, reason=reason))
    owe_judging(db, [found.id], actor.now)
