"""API tokens. One that has an owner acts as that user, within the user's current role.

What is made with a token ends with it, so that a leaked or short-lived one cannot be traded for a lasting one.
"""

from dataclasses import replace
from datetime import datetime, timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from diskscape.server.accounts.auth import ROLES, Caller
from diskscape.server.accounts.secrets import hash_token, new_token
from diskscape.server.db.accounts import ApiToken, User
from diskscape.server.db.audit import Actor, audit
from diskscape.server.db.base import JsonObject
from diskscape.server.db.engine import lock
from diskscape.server.db.hosts import EnrolmentToken
from diskscape.server.db.landscapes import names_of
from diskscape.server.db.reach import everywhere, is_within, narrowest
from diskscape.server.errors import Conflict, Invalid, Unauthenticated
from diskscape.server.settings.model import UserRole


def create(
    db: Session,
    actor: Actor,
    name: str,
    role: UserRole,
    owner: User | None = None,
    days: int | None = None,
    landscape_ids: list[int] | None = None,
) -> tuple[ApiToken, str]:
    """Returns the token and its secret, which is not stored."""
    if owner and ROLES.index(role) > ROLES.index(owner.role):
        raise Invalid(f"role: a token cannot do more than its owner, and {owner.username} is {owner.role}.")
    if owner and landscape_ids and not is_within(landscape_ids, owner.landscape_ids):
        raise Invalid(f"landscapes: a token cannot have a landscape that its owner, {owner.username}, lacks.")
    secret, reach = new_token("dst"), narrowest(landscape_ids, actor.reach)
    if reach == frozenset():
        raise Invalid("landscapes: you have none of the token's landscapes.")
    token = ApiToken(name=name, token_hash=hash_token(secret), role=role, owner=owner, created_at=actor.now)
    token.made_with_id, token.landscape_ids = actor.token_id, None if reach is None else sorted(reach)
    token.expires_at = actor.until(actor.now + timedelta(days=days)) if days else actor.token_expires_at
    db.add(token)
    db.flush()
    details: JsonObject = {"name": name, "role": role, "owner": owner and owner.username, "days": days}
    details["landscapes"] = names_of(db, reach)
    audit(db, actor, "token.create", f"token {token.id}", after=details, about=token)
    return token, secret


def under_lock(db: Session, caller: Caller) -> Caller:
    """The caller as of now: their own token may have been revoked or rotated while they waited."""
    lock(db, "tokens")
    if caller.token_id is None:
        return caller
    with everywhere(db):
        own = db.get_one(ApiToken, caller.token_id)
    if not own.is_live(caller.now):
        raise Unauthenticated("The token is unknown, expired or revoked.")
    return replace(caller, token_expires_at=own.expires_at)


def revoke(db: Session, actor: Actor, token: ApiToken) -> None:
    made = _made_with(db, token)
    if any(isinstance(each, ApiToken) and each.id == actor.token_id for each in made):
        raise Conflict("The token that you are using was made with this one, and would end with it. Sign in instead.")
    for each in (token, *made):
        if not each.revoked_at:
            each.revoked_at = actor.now
            kind, name = ("token", "token") if isinstance(each, ApiToken) else ("enrolment-token", "enrolment token")
            why = None if each is token else {"with": f"token {token.id}"}
            audit(db, actor, f"{kind}.revoke", f"{name} {each.id}", after=why, about=each)


def expire_by(db: Session, token: ApiToken, end: datetime) -> None:
    for each in (token, *_made_with(db, token)):
        each.expires_at = min(end, each.expires_at or end)


def _made_with(db: Session, token: ApiToken) -> list[ApiToken | EnrolmentToken]:
    """Also what those have made in turn."""
    made: list[ApiToken | EnrolmentToken] = []
    makers = [token]
    while makers:
        made += db.scalars(
            select(EnrolmentToken).where(EnrolmentToken.created_by.in_(each.actor_name for each in makers))
        )
        makers = list(db.scalars(select(ApiToken).where(ApiToken.made_with_id.in_(each.id for each in makers))))
        made += makers
    return made
