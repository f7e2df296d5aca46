"""Routes for managing users and API tokens."""

from datetime import timedelta

from fastapi import APIRouter
from sqlalchemy import select

from diskscape.server.accounts import session_routes, tokens, users
from diskscape.server.accounts.auth import Admin
from diskscape.server.accounts.schemas import (
    RotationIn,
    TokenIn,
    TokenOut,
    TokenWithSecret,
    UserChange,
    UserIn,
    UserOut,
    UserWithPassword,
)
from diskscape.server.db.accounts import ApiToken, User
from diskscape.server.db.base import existing
from diskscape.server.web import Id, Page, Paging, Server

router = APIRouter(tags=["accounts"])
router.include_router(session_routes.router)


@router.get("/users")
def list_users(_: Admin, paging: Paging, server: Server) -> Page[UserOut]:
    query = select(User).order_by(User.username)
    with server.reading() as db:
        return paging.page(db, query, UserOut)


@router.post("/users", status_code=201)
def create_user(body: UserIn, admin: Admin, server: Server) -> UserWithPassword:
    with server.transaction() as db:
        user, password = users.create(db, admin, body.username, body.display_name, body.role, body.email)
        return UserWithPassword(user=UserOut.model_validate(user), temporary_password=password)


@router.patch("/users/{user_id}")
def update_user(user_id: Id, body: UserChange, admin: Admin, server: Server) -> UserOut:
    with server.transaction() as db:
        user = existing(db, User, user_id, "user")
        users.update(db, admin, user, body.model_dump(exclude_none=True))
        return UserOut.model_validate(user)


@router.post("/users/{user_id}/password-reset")
def reset_password(user_id: Id, admin: Admin, server: Server) -> UserWithPassword:
    """Sets a temporary password and ends the user's sessions."""
    with server.transaction() as db:
        user = existing(db, User, user_id, "user")
        password = users.reset_password(db, admin, user)
        return UserWithPassword(user=UserOut.model_validate(user), temporary_password=password)


@router.get("/tokens")
def list_tokens(_: Admin, paging: Paging, server: Server) -> Page[TokenOut]:
    query = select(ApiToken).order_by(ApiToken.id.desc())
    with server.reading() as db:
        return paging.page(db, query, TokenOut)


@router.post("/tokens", status_code=201)
def create_token(body: TokenIn, admin: Admin, server: Server) -> TokenWithSecret:
    """The caller owns the token, so nobody can act under another's name. The secret is shown only here."""
    with server.transaction() as db:
        owner = db.get(User, admin.user_id) if admin.user_id else None
        token, secret = tokens.create(db, admin, body.name, body.role, owner, body.expires_in_days)
        return TokenWithSecret(token=TokenOut.model_validate(token), secret=secret)


@router.post("/tokens/{token_id}/rotation", status_code=201)
def rotate_token(token_id: Id, body: RotationIn, admin: Admin, server: Server) -> TokenWithSecret:
    """Makes a token with the same name, role, owner and lifetime. The old one works until the overlap ends."""
    with server.transaction() as db:
        old = existing(db, ApiToken, token_id, "token")
        token, secret = tokens.rotate(db, admin, old, timedelta(hours=body.overlap_hours))
        return TokenWithSecret(token=TokenOut.model_validate(token), secret=secret)


@router.delete("/tokens/{token_id}", status_code=204)
def revoke_token(token_id: Id, admin: Admin, server: Server) -> None:
    with server.transaction() as db:
        tokens.revoke(db, admin, existing(db, ApiToken, token_id, "token"))
