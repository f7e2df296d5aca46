"""API tokens. One that has an owner acts as that user, within the user's current role."""

from datetime import timedelta

from sqlalchemy.orm import Session

from diskscape.server.accounts.auth import ROLES
from diskscape.server.accounts.secrets import hash_token, new_token
from diskscape.server.db.accounts import ApiToken, User, UserRole
from diskscape.server.db.audit import Actor, audit
from diskscape.server.db.engine import lock
from diskscape.server.errors import Conflict, Forbidden, Invalid


def create(
    db: Session, actor: Actor, name: str, role: UserRole, owner: User | None = None, days: int | None = None
) -> tuple[ApiToken, str]:
    """Returns the token and its secret, which is not stored."""
    if owner and ROLES.index(role) > ROLES.index(owner.role):
        raise Invalid(f"role: a token cannot do more than its owner, and {owner.username} is {owner.role}.")
    secret = new_token("dst")
    token = ApiToken(name=name, token_hash=hash_token(secret), role=role, owner=owner, created_at=actor.now)
    token.expires_at = actor.now + timedelta(days=days) if days else None
    db.add(token)
    db.flush()
    details = {"name": name, "role": role, "owner": owner and owner.username, "days": days}
    audit(db, actor, "token.create", f"token {token.id}", after=details)
    return token, secret


def rotate(db: Session, actor: Actor, old: ApiToken, overlap: timedelta) -> tuple[ApiToken, str]:
    if old.owner_id not in (None, actor.user_id):
        raise Forbidden("Only its owner can rotate this token, since the new one acts under their name.")
    lock(db, "tokens")
    db.refresh(old)
    if old.revoked_at or old.rotated_at:
        raise Conflict(f"This token has been {'revoked' if old.revoked_at else 'rotated already'}.")
    days = (old.expires_at - old.created_at).days if old.expires_at else None
    new, secret = create(db, actor, old.name, old.role, old.owner, days)
    old.rotated_at, old.expires_at = actor.now, min(filter(None, (old.expires_at, actor.now + overlap)))
    details = {"successor": f"token {new.id}", "expires_at": old.expires_at.isoformat()}
    audit(db, actor, "token.rotate", f"token {old.id}", after=details)
    return new, secret


def revoke(db: Session, actor: Actor, token: ApiToken) -> None:
    if not token.revoked_at:
        token.revoked_at = actor.now
        audit(db, actor, "token.revoke", f"token {token.id}")
