"""Revoking the credential that an agent reports with."""

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from diskscape.server.db.audit import Actor, audit
from diskscape.server.db.engine import lock
from diskscape.server.db.hosts import AgentCredential, HostClaim
from diskscape.server.hosts.claims import HOSTS_LOCK

REVOKED = "An administrator revoked this agent's credential. Enrol the host again with the current agent."


def revoke(db: Session, actor: Actor, credential: AgentCredential) -> None:
    """Revokes the secret, and so its clones' credentials too: whoever has it could report as any of them."""
    lock(db, HOSTS_LOCK)
    in_force = (AgentCredential.secret_hash == credential.secret_hash, AgentCredential.revoked_at.is_(None))
    revoked = list(db.scalars(select(AgentCredential).where(*in_force).order_by(AgentCredential.id)))
    for each in revoked:
        each.revoked_at, each.revoked_by = actor.now, actor.name
        audit(db, actor, "agent-credential.revoke", each.host.name, before={"id": each.id, "host_id": each.host_id})
    if revoked:
        # Accepting one of these would bring the secret back.
        waiting = (HostClaim.secret_hash == credential.secret_hash, HostClaim.decision.is_(None))
        db.execute(update(HostClaim).where(*waiting).values(decision="dismissed"))


def was_revoked(db: Session, secret_hash: str) -> bool:
    by_a_person = (AgentCredential.secret_hash == secret_hash, AgentCredential.revoked_by.is_not(None))
    return db.scalar(select(AgentCredential.id).where(*by_a_person).limit(1)) is not None
