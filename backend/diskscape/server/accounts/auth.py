"""Who is calling. A route names the role that it needs as the type of a parameter."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, get_args

from fastapi import Depends, Request
from fastapi.security import HTTPBearer
from sqlalchemy import select
from sqlalchemy.orm import Session

from diskscape.server.accounts.secrets import hash_token
from diskscape.server.db.accounts import ApiToken, SignIn, UserRole
from diskscape.server.db.audit import Actor
from diskscape.server.errors import Forbidden, Unauthenticated
from diskscape.server.web import runtime_of

COOKIE = "diskscape_session"
# Another site can make a browser send the cookie, but not this header.
CSRF_HEADER = "X-Requested-With"
ROLES: tuple[UserRole, ...] = get_args(UserRole)

# Only tells OpenAPI about the scheme.
BEARER = Depends(HTTPBearer(auto_error=False))


@dataclass(frozen=True, kw_only=True)
class Principal(Actor):
    role: UserRole
    session_id: int | None = None
    must_change_password: bool = False

    def require(self, role: UserRole) -> "Principal":
        if self.must_change_password:
            raise Forbidden("Replace your temporary password first.")
        if ROLES.index(self.role) < ROLES.index(role):
            raise Forbidden(f"This needs the role {role}, and yours is {self.role}.")
        return self


def bearer_token(request: Request) -> str | None:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


def authenticate(request: Request, _: Annotated[object, BEARER] = None) -> Principal:
    runtime = runtime_of(request)
    with runtime.reading() as db:
        if (token := bearer_token(request)) is not None:
            return _by_token(db, token, runtime.now())
        principal = _by_session(db, request.cookies.get(COOKIE, ""), runtime.now())
    if request.method not in ("GET", "HEAD") and CSRF_HEADER not in request.headers:
        raise Forbidden(f"A change made with a session cookie needs the header {CSRF_HEADER}.")
    return principal


def _by_token(db: Session, secret: str, now: datetime) -> Principal:
    token = db.scalar(select(ApiToken).where(ApiToken.token_hash == hash_token(secret), ApiToken.revoked_at.is_(None)))
    if not token or (token.expires_at and token.expires_at <= now) or (token.owner and not token.owner.active):
        raise Unauthenticated("The token is unknown, expired or revoked.")
    if token.owner is None:
        return Principal(f"token {token.id} ({token.name})", now, role=token.role)
    role = min(token.role, token.owner.role, key=ROLES.index)
    return Principal(f"{token.owner.username} (token {token.id})", now, token.owner.id, role=role)


def _by_session(db: Session, secret: str, now: datetime) -> Principal:
    session = db.scalar(select(SignIn).where(SignIn.token_hash == hash_token(secret), SignIn.expires_at > now))
    if not session or not session.user.active:
        raise Unauthenticated("Sign in, or send an API token as 'Authorization: Bearer TOKEN'.")
    user = session.user
    return Principal(
        user.username,
        now,
        user.id,
        role=user.role,
        session_id=session.id,
        must_change_password=user.password_is_temporary,
    )


Anyone = Annotated[Principal, Depends(authenticate)]


def _at_least(role: UserRole) -> Callable[[Principal], Principal]:
    def check(principal: Anyone) -> Principal:
        return principal.require(role)

    return check


Viewer = Annotated[Principal, Depends(_at_least("viewer"))]
Operator = Annotated[Principal, Depends(_at_least("operator"))]
Approver = Annotated[Principal, Depends(_at_least("approver"))]
Admin = Annotated[Principal, Depends(_at_least("admin"))]
