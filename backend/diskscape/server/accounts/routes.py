"""Routes for signing in, and for managing users and API tokens."""

from fastapi import APIRouter, Request, Response
from sqlalchemy import select

from diskscape.server.accounts import tokens, users
from diskscape.server.accounts.auth import COOKIE, Admin, Anyone
from diskscape.server.accounts.schemas import (
    MeOut,
    PasswordIn,
    SignInIn,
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
from diskscape.server.errors import Forbidden
from diskscape.server.web import Id, Page, Paging, Server

router = APIRouter(tags=["accounts"])


@router.post("/session")
def sign_in(body: SignInIn, request: Request, response: Response, server: Server) -> MeOut:
    user, secret = users.sign_in(server, body.username, body.password)
    secure = request.url.scheme == "https" or request.headers.get("Origin", "").startswith("https://")
    lifetime = int(users.SESSION_LIFETIME.total_seconds())
    response.set_cookie(COOKIE, secret, max_age=lifetime, httponly=True, samesite="lax", secure=secure)
    return MeOut(
        id=user.id,
        username=user.username,
        display_name=user.display_name,
        role=user.role,
        must_change_password=user.password_is_temporary,
    )


@router.delete("/session", status_code=204)
def sign_out(caller: Anyone, response: Response, server: Server) -> None:
    with server.transaction() as db:
        users.sign_out(db, caller, caller.session_id)
    response.delete_cookie(COOKIE)


@router.get("/me")
def get_me(caller: Anyone, server: Server) -> MeOut:
    with server.reading() as db:
        user = db.get(User, caller.user_id) if caller.user_id else None
    return MeOut(
        id=caller.user_id,
        username=user.username if user else caller.name,
        display_name=user.display_name if user else caller.name,
        role=caller.role,
        must_change_password=caller.must_change_password,
    )


@router.put("/me/password", status_code=204)
def change_password(body: PasswordIn, caller: Anyone, server: Server) -> None:
    """Ends the user's other sessions."""
    if not caller.session_id:
        raise Forbidden("A token cannot change a password. Sign in instead.")
    with server.transaction() as db:
        user = db.get_one(User, caller.user_id)
        users.change_password(db, caller, user, body.current_password, body.new_password, caller.session_id)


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


@router.delete("/tokens/{token_id}", status_code=204)
def revoke_token(token_id: Id, admin: Admin, server: Server) -> None:
    with server.transaction() as db:
        tokens.revoke(db, admin, existing(db, ApiToken, token_id, "token"))
