"""Who is calling. A route names the role that it needs as the type of a parameter."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Annotated, get_args

from fastapi import Depends, Request
from fastapi.security import HTTPBearer
from sqlalchemy import select, update
from sqlalchemy.orm import Session

from diskscape.server.accounts import sessions
from diskscape.server.accounts.browser import refuse_other_sites
from diskscape.server.accounts.secrets import hash_token
from diskscape.server.db.accounts import ApiToken, SignIn
from diskscape.server.db.audit import Actor
from diskscape.server.db.reach import NEEDS_ALL, Reach, is_within, narrowest
from diskscape.server.errors import Forbidden, Unauthenticated
from diskscape.server.runtime import Runtime
from diskscape.server.settings import Settings
from diskscape.server.settings.model import UserRole
from diskscape.server.web import runtime_of

# Another site can make a browser send the cookie, but not this header.
CSRF_HEADER = "X-Requested-With"
ROLES: tuple[UserRole, ...] = get_args(UserRole)
_ACTIVITY_PRECISION = timedelta(seconds=30)

# Only tells OpenAPI about the scheme.
BEARER = Depends(HTTPBearer(auto_error=False))


@dataclass(frozen=True, kw_only=True)
class Caller(Actor):
    """Services reach the database only through their caller, so what a caller may see is decided here alone."""

    runtime: Runtime
    role: UserRole
    """The highest that they have anywhere."""
    reaches: Mapping[UserRole, Reach] = field(default_factory=dict)
    """Where each role holds. `reach` is where the role that the route needs does."""
    is_admitted: bool = False
    session_id: int | None = None
    must_change_password: bool = False
    is_second_identity: bool = False
    """The account is not from where people sign in here, so its holder may well have another."""

    @property
    def settings(self) -> Settings:
        return self.runtime.settings

    def reading(self) -> Session:
        return self.runtime.reading(self.reach)

    def transaction(self) -> AbstractContextManager[Session]:
        return self.runtime.transaction(self.reach)

    def require(self, role: UserRole, landscape_id: int | None = None) -> "Caller":
        """Admits the caller to the landscapes in which they have the role.

        A service that then requires a higher role names the landscape, or the role must hold in all of those.
        """
        if self.must_change_password:
            raise Forbidden("Replace your temporary password first.")
        if ROLES.index(self.role) < ROLES.index(role):
            raise Forbidden(f"This needs the role {role}, and yours is {self.role}.")
        if (reach := self.reaches.get(role, self.reach)) == frozenset():
            raise Forbidden(f"This needs the role {role}, which you have in none of these landscapes.")
        if not self.is_admitted:
            return replace(self, reach=reach, is_admitted=True)
        if not is_within([landscape_id] if landscape_id else self.reach, reach):
            raise Forbidden(f"This needs the role {role}, which you have only in other landscapes.")
        return self

    def require_all_landscapes(self) -> "Caller":
        if self.reach is not None:
            raise Forbidden(NEEDS_ALL)
        return self


def bearer_token(request: Request) -> str | None:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


def authenticate(request: Request, _: Annotated[object, BEARER] = None) -> Caller:
    runtime = runtime_of(request)
    settings, now = runtime.settings, runtime.now()
    with runtime.reading() as db:
        if (token := bearer_token(request)) is not None:
            return _by_token(db, runtime, token, now)
        session = sessions.find(db, settings, request.cookies.get(sessions.COOKIE, ""), now)
    if not session:
        raise Unauthenticated("Sign in, or send an API token as 'Authorization: Bearer TOKEN'.")
    if request.method not in ("GET", "HEAD"):
        if CSRF_HEADER not in request.headers:
            raise Forbidden(f"A change made with a session cookie needs the header {CSRF_HEADER}.")
        refuse_other_sites(request)
        # Reading is no sign of a person, since pages refresh by themselves.
        if now - (session.active_at or session.created_at) >= _ACTIVITY_PRECISION:
            with runtime.transaction() as db:
                db.execute(update(SignIn).where(SignIn.id == session.id).values(active_at=now))
    user = session.user
    return Caller(
        user.username,
        now,
        user.id,
        reach=narrowest(user.landscape_ids),
        runtime=runtime,
        role=user.role,
        reaches={role: narrowest(user.reach_as(role)) for role in ROLES},
        session_id=session.id,
        must_change_password=user.password_is_temporary,
        is_second_identity=user.oidc_issuer != settings.oidc_issuer,
    )


def _by_token(db: Session, runtime: Runtime, secret: str, now: datetime) -> Caller:
    token = db.scalar(select(ApiToken).where(ApiToken.token_hash == hash_token(secret), ApiToken.revoked_at.is_(None)))
    if not token or not token.is_live(now) or (token.owner and not token.owner.active):
        raise Unauthenticated("The token is unknown, expired or revoked.")
    if (owner := token.owner) and owner.role_withdrawn_at:
        raise Unauthenticated("The identity provider no longer gives the token's owner a role.")
    if (until := token.owner_confirmed_until(runtime.settings)) and until <= now:
        days = runtime.settings.oidc_token_days
        raise Unauthenticated(f"The token's owner has not signed in for {days} days. It works again once they do.")
    reaches = reaches_of(db, token)
    if reaches["viewer"] == frozenset():
        raise Unauthenticated("The token's owner no longer has any of its landscapes.")
    return Caller(
        token.actor_name,
        now,
        token.owner_id,
        token.id,
        token.expires_at,
        reaches["viewer"],
        runtime=runtime,
        reaches=reaches,
        role=min(token.role, owner.role, key=ROLES.index) if owner else token.role,
        is_second_identity=owner is not None and owner.oidc_issuer != runtime.settings.oidc_issuer,
    )


def reaches_of(db: Session, token: ApiToken) -> dict[UserRole, Reach]:
    """Never more than its owner, or the token that made it, has now."""
    chain = [token]
    while maker_id := chain[-1].made_with_id:
        chain.append(db.get_one(ApiToken, maker_id))
    own = narrowest(*(each.landscape_ids for each in chain))
    return {role: narrowest(own, *(each.owner.reach_as(role) for each in chain if each.owner)) for role in ROLES}


Anyone = Annotated[Caller, Depends(authenticate)]


def _at_least(role: UserRole) -> Callable[[Caller], Caller]:
    def check(caller: Anyone) -> Caller:
        return caller.require(role)

    return check


Viewer = Annotated[Caller, Depends(_at_least("viewer"))]
Operator = Annotated[Caller, Depends(_at_least("operator"))]
Approver = Annotated[Caller, Depends(_at_least("approver"))]
Admin = Annotated[Caller, Depends(_at_least("admin"))]


def _of_all(caller: Admin) -> Caller:
    return caller.require_all_landscapes()


AdminOfAll = Annotated[Caller, Depends(_of_all)]
"""For the settings of the whole installation."""
