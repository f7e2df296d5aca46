"""Turns what the identity provider says about a person into a user and a role.

A person is the pair of issuer and subject. Names and addresses can change hands, so they never find an account.
"""

import re
from contextlib import suppress
from datetime import datetime
from itertools import count
from typing import NamedTuple, cast

from sqlalchemy import select
from sqlalchemy.orm import Session

from diskscape.core.sources.capture.text import printable
from diskscape.server.accounts import sessions, users
from diskscape.server.accounts.auth import ROLES
from diskscape.server.accounts.browser import Client
from diskscape.server.db.accounts import User, UserRole
from diskscape.server.db.audit import Actor, audit, fields
from diskscape.server.db.base import JsonObject
from diskscape.server.db.engine import lock
from diskscape.server.db.landscapes import ids_of
from diskscape.server.db.owners import release_unseen
from diskscape.server.db.reach import widest
from diskscape.server.errors import Forbidden
from diskscape.server.runtime import Runtime
from diskscape.server.settings import Settings, check_address

_ACTOR = "single sign-on"
_OVERAGE = (
    "{name} is in more groups than Entra ID lists in a token, so Diskscape cannot determine the role. An "
    "administrator can use app roles instead, or have Entra ID send only the groups that are assigned to the "
    "application."
)
_NO_ROLE = "{name} has no role in Diskscape. Ask an administrator to assign one in the identity provider."


class Grant(NamedTuple):
    role: UserRole
    landscapes: list[str] | None


def sign_in(runtime: Runtime, claims: JsonObject, client: Client) -> str:
    """Returns the session's secret."""
    settings, now = runtime.settings, runtime.now()
    with runtime.transaction() as db:
        lock(db, "users")
        user = db.scalar(select(User).filter_by(oidc_issuer=settings.oidc_issuer, oidc_subject=claims["sub"]))
        name, grants = user.username if user else _username(claims), _grants(settings, claims)
        if not grants:
            has_overage = settings.oidc_claim == "groups" and _groups_were_left_out(claims)
            refusal = (_OVERAGE if has_overage else _NO_ROLE).format(name=name)
            if user:
                _withdraw_role(db, user, now)
        elif user and not user.active:
            refusal = f"{name} is deactivated in Diskscape. An administrator can reactivate the user."
        elif not user and (namesake := users.find(db, name)) and namesake.active:
            refusal = f"Another account in Diskscape is named {name}. An administrator must deactivate it first."
        else:
            user = _refresh(db, user, claims, grants, now) if user else _create(db, settings, claims, grants, now)
            return sessions.start(db, settings, user, client, now)
        details = {"address": client.address, "subject": printable(claims["sub"]), "why": refusal}
        audit(db, Actor(_ACTOR, now), "session.refused", name, after=details)
    raise Forbidden(refusal)


def grant_of(mapped: str) -> Grant:
    """Reads a value of DISKSCAPE_OIDC_ROLES, such as `operator:emea+apac`."""
    role, _, names = mapped.partition(":")
    return Grant(cast(UserRole, role), [name.strip() for name in names.split("+")] if names else None)


def _grants(settings: Settings, claims: JsonObject) -> list[Grant]:
    held = claims.get(settings.oidc_claim)
    names = [each.casefold() for each in (held if isinstance(held, list) else [held]) if isinstance(each, str)]
    return [grant_of(settings.oidc_roles[name]) for name in names if name in settings.oidc_roles]


def _give(db: Session, user: User, grants: list[Grant]) -> None:
    """Each role holds only in the landscapes of the groups that give it, or a higher one."""
    held = [(ROLES.index(role), ids_of(db, names)) for role, names in grants]
    highest = max(rank for rank, _ in held)
    reaches = {ROLES[least]: widest(ids for rank, ids in held if rank >= least) for least in range(highest + 1)}
    user.role, user.landscape_ids, user.role_withdrawn_at = ROLES[highest], reaches["viewer"], None
    user.landscape_ids_by_role = {
        role: ids for role, ids in reaches.items() if ids and ids != reaches["viewer"]
    } or None


def _groups_were_left_out(claims: JsonObject) -> bool:
    elsewhere = claims.get("_claim_names")
    return bool(claims.get("hasgroups")) or (isinstance(elsewhere, dict) and "groups" in elsewhere)


def _create(db: Session, settings: Settings, claims: JsonObject, grants: list[Grant], now: datetime) -> User:
    wanted = _username(claims)
    candidates = (wanted if number == 1 else f"{wanted}-{number}" for number in count(1))
    name = next(name for name in candidates if not users.find(db, name))
    user = User(username=name, display_name=_text(claims, "name") or name, email=_email(claims))
    _give(db, user, grants)
    user.oidc_issuer, user.oidc_subject, user.created_at = settings.oidc_issuer, claims["sub"], now
    user.password_hash, user.password_is_temporary = "", False
    db.add(user)
    db.flush()
    after = _refreshed(db, user) | fields(user, "oidc_issuer", "oidc_subject")
    audit(db, Actor(_ACTOR, now), "user.create", name, after=after, about=user)
    return user


def _refresh(db: Session, user: User, claims: JsonObject, grants: list[Grant], now: datetime) -> User:
    before, earlier = _refreshed(db, user), User(landscape_ids=user.landscape_ids)
    user.display_name, user.email = _text(claims, "name") or user.display_name, _email(claims) or user.email
    _give(db, user, grants)
    if (after := _refreshed(db, user)) != before:
        release_unseen(db, User.id == user.id, now)
        audit(db, Actor(_ACTOR, now), "user.update", user.username, before, after, about=[earlier, user])
    return user


def _refreshed(db: Session, user: User) -> JsonObject:
    return fields(user, "display_name", "email", "role") | users.access_of(db, user)


def _withdraw_role(db: Session, user: User, now: datetime) -> None:
    if not user.role_withdrawn_at:
        audit(db, Actor(_ACTOR, now), "user.withdraw-role", user.username, before=fields(user, "role"), about=user)
        # The lowest role, so that they get no more mail meant for approvers.
        user.role, user.role_withdrawn_at = "viewer", now
        sessions.end_all(db, user)


def _username(claims: JsonObject) -> str:
    """With no spaces or brackets, so that it cannot pass for a token or the command line in the audit log."""
    name = _text(claims, "preferred_username") or _text(claims, "email") or _text(claims, "sub") or "user"
    return re.sub(r"[^\w.@#+'-]", "_", name.lower())


def _email(claims: JsonObject) -> str:
    with suppress(ValueError):
        return check_address(_text(claims, "email", longest=200))
    return ""


def _text(claims: JsonObject, name: str, longest: int = 100) -> str:
    value = claims.get(name)
    return printable(value).strip()[:longest] if isinstance(value, str) else ""
