"""Signing in with a password under limits on guessing, and managing sessions, users and API tokens."""

import hmac
import math
import secrets
from datetime import timedelta

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from diskscape.server.accounts import attempts, schemas, sessions, tokens, users
from diskscape.server.accounts.attempts import Counter, Limit
from diskscape.server.accounts.auth import Caller, reaches_of
from diskscape.server.accounts.browser import Client
from diskscape.server.accounts.secrets import hash_password, hash_token, password_matches
from diskscape.server.db.accounts import ApiToken, SignIn, User
from diskscape.server.db.audit import Actor, audit, fields
from diskscape.server.db.base import JsonObject, existing
from diskscape.server.db.engine import lock
from diskscape.server.db.landscapes import ids_of, names_of
from diskscape.server.db.owners import release_unseen
from diskscape.server.db.reach import everywhere, is_within
from diskscape.server.errors import Conflict, Forbidden, Invalid, NotFound, Unauthenticated
from diskscape.server.runtime import Runtime
from diskscape.server.settings.model import UserRole
from diskscape.server.web import Page, Paging, count

_WINDOW = timedelta(minutes=15)
BY_ADDRESS = Limit("failed sign-ins from this address", 30, _WINDOW)
BY_NAME = Limit("failed sign-ins with this user name", 10, _WINDOW)
BY_BROWSER = Limit("failed sign-ins from this browser", 10, _WINDOW)
BY_SESSION = Limit("wrong passwords", 10, _WINDOW)


def sign_in(runtime: Runtime, body: schemas.SignInIn, client: Client, device: str) -> tuple[schemas.MeOut, str, str]:
    """Returns the user, the session's secret and a new device cookie. `device` is the one that the browser sent."""
    with runtime.reading() as db:
        found = users.find(db, body.username)
    counters = _counters(body.username, found, client, device)
    attempts.count(runtime, *counters)
    # Hashing is slow on purpose, so it runs outside any transaction.
    matches = password_matches(found.password_hash if found else None, body.password)
    refusal = "The user name or the password is wrong."
    with runtime.transaction() as db:
        # The password may have been reset meanwhile.
        user = db.get(User, found.id, with_for_update={"key_share": True}) if found and matches else None
        if found and user and user.active and user.password_hash == found.password_hash:
            attempts.take_back(db, *counters)
            if sessions.may_have_one(runtime.settings, user):
                secret = sessions.start(db, runtime.settings, user, client, runtime.now())
                return (
                    _me(user, user.role, user.password_is_temporary, users.access_of(db, user)),
                    secret,
                    _device_cookie(user),
                )
            refusal = f"Only administrators sign in with a password here. Use {runtime.settings.oidc_name}."
        # An unknown name is not recorded: it may be a password typed into the wrong field.
        target = found.username if found else "an unknown user"
        audit(db, Actor("anonymous", runtime.now()), "session.refused", target, after={"address": client.address})
    raise Unauthenticated(refusal)


def change_password(caller: Caller, current: str, new: str) -> str:
    """Returns a new device cookie."""
    if not caller.session_id:
        raise Forbidden("A token cannot change a password. Sign in instead.")
    counter = BY_SESSION.on(f"{caller.user_id}/{caller.session_id}")
    attempts.count(caller.runtime, counter)
    with caller.transaction() as db:
        user = users.local(db.get_one(User, caller.user_id))
        if not password_matches(user.password_hash, current):
            raise Invalid("The current password is wrong.")
        if new == current:
            raise Invalid("The new password must differ from the current one.")
        user.password_hash, user.password_is_temporary = hash_password(new), False
        attempts.take_back(db, counter)
        sessions.end_all(db, user, but=caller.session_id)
        audit(db, caller, "user.change-password", user.username, about=user)
    return _device_cookie(user)


def _device_cookie(user: User, serial: str | None = None) -> str:
    """Shows later that this browser once had the user's password. It admits nobody, and dies with that password."""
    serial = secrets.token_hex(16) if serial is None else serial
    return f"{serial}.{hmac.digest(user.password_hash.encode(), serial.encode(), 'sha256').hex()}"


def _counters(username: str, user: User | None, client: Client, device: str) -> list[Counter]:
    """A stranger can use up a name's attempts, so its owner has two ways around that count."""
    serial = device.partition(".")[0]
    if user and not user.single_sign_on and hmac.compare_digest(device.encode(), _device_cookie(user, serial).encode()):
        return [BY_BROWSER.on(serial)]
    if user and user.password_is_temporary:  # Too random to be guessed.
        return [BY_ADDRESS.on(client.network)]
    # Only the start of a hash is stored, in case the name is a password.
    return [BY_ADDRESS.on(client.network), BY_NAME.on(hash_token(username.lower())[:6])]


def sign_out(caller: Caller) -> None:
    with caller.transaction() as db:
        db.execute(delete(SignIn).where(SignIn.id == caller.session_id))
        audit(db, caller, "session.sign-out", caller.name)


def me(caller: Caller) -> schemas.MeOut:
    with caller.reading() as db:
        narrower = {role: names_of(db, ids) for role, ids in caller.reaches.items() if ids != caller.reach}
        access: JsonObject = {"landscapes": names_of(db, caller.reach), "landscapes_by_role": narrower}
        if caller.user_id:
            return _me(db.get_one(User, caller.user_id), caller.role, caller.must_change_password, access)
    own = access | {"username": caller.name, "display_name": caller.name}
    return schemas.MeOut(id=None, **own, role=caller.role, must_change_password=False, single_sign_on=False)


def set_time_zone(caller: Caller, time_zone: str) -> None:
    if not caller.user_id:
        raise Conflict("This token belongs to no user, so it gets no mail.")
    with caller.transaction() as db:
        user = db.get_one(User, caller.user_id)
        before, user.time_zone = fields(user, "time_zone"), time_zone
        audit(db, caller, "user.update", user.username, before, fields(user, "time_zone"), about=user)


def _me(user: User, role: UserRole, must_change_password: bool, access: JsonObject) -> schemas.MeOut:
    own = fields(user, "id", "username", "display_name", "single_sign_on", "time_zone")
    return schemas.MeOut(**own, **access, role=role, must_change_password=must_change_password)


def list_sessions(caller: Caller, paging: Paging, only_own: bool) -> Page[schemas.SessionOut]:
    query = select(SignIn).where(sessions.is_live(caller.settings, caller.now)).order_by(SignIn.id.desc())
    if only_own:
        query = query.where(SignIn.user_id == caller.user_id)
    with caller.reading() as db:
        items = [
            schemas.SessionOut(
                **fields(each, "id", "address", "user_agent", "created_at", "expires_at"),
                username=each.user.username,
                active_at=each.active_at or each.created_at,
                is_current=each.id == caller.session_id,
            )
            for each in db.scalars(paging.of(query))
        ]
        return Page(items=items, total=count(db, query))


def revoke_session(caller: Caller, session_id: int, only_own: bool) -> None:
    with caller.transaction() as db:
        session = existing(db, SignIn, session_id, "session")
        if only_own and session.user_id != caller.user_id:
            raise NotFound(f"There is no session {session_id}.")
        db.execute(delete(SignIn).where(SignIn.id == session.id))
        audit(
            db, caller, "session.revoke", session.user.username, before={"address": session.address}, about=session.user
        )


def list_users(caller: Caller, paging: Paging) -> Page[schemas.UserOut]:
    with caller.reading() as db:
        known = db.execute(select(User.id, User.landscape_ids))
        managed = [user_id for user_id, ids in known if is_within(ids, caller.reach)]
        query = select(User).where(User.id.in_(managed)).order_by(User.username)
        return Page(items=[_user_out(db, user) for user in db.scalars(paging.of(query)).all()], total=len(managed))


def _user_out(db: Session, user: User) -> schemas.UserOut:
    return schemas.UserOut.model_validate(user).model_copy(update=users.access_of(db, user))


def create_user(caller: Caller, body: schemas.UserIn) -> schemas.UserWithPassword:
    with caller.transaction() as db:
        ids = ids_of(db, body.landscapes)
        user, password = users.create(
            db, caller, body.username, body.display_name, body.role, body.email, ids, body.time_zone
        )
        return schemas.UserWithPassword(user=_user_out(db, user), temporary_password=password)


def update_user(caller: Caller, user_id: int, change: schemas.UserChange) -> schemas.UserOut:
    with caller.transaction() as db:
        lock(db, "users")
        user = users.managed(db, user_id)
        ids = ids_of(db, change.landscapes) if "landscapes" in change.model_fields_set else user.landscape_ids
        if user.single_sign_on and (change.role not in (None, user.role) or ids != user.landscape_ids):
            raise Conflict(f"The role of {user.username} comes from the identity provider. Change it there.")
        before, earlier = users.audited(db, user), User(landscape_ids=user.landscape_ids)
        user.landscape_ids = ids
        for name, value in change.model_dump(exclude_none=True, exclude={"landscapes"}).items():
            setattr(user, name, value)
        able = (User.role == "admin", User.active, User.oidc_subject.is_(None), User.landscape_ids.is_(None))
        if caller.reach is None and not db.scalar(select(func.count()).where(*able)):
            raise Conflict(
                "That would leave no active administrator with a password and all landscapes. Make another one first."
            )
        if not user.active:
            sessions.end_all(db, user)
        release_unseen(db, User.id == user.id, caller.now)
        audit(db, caller, "user.update", user.username, before, users.audited(db, user), about=[earlier, user])
        return _user_out(db, user)


def reset_password(caller: Caller, user_id: int) -> schemas.UserWithPassword:
    with caller.transaction() as db:
        user = users.managed(db, user_id)
        password = users.reset_password(db, caller, user)
        return schemas.UserWithPassword(user=_user_out(db, user), temporary_password=password)


def list_tokens(caller: Caller, paging: Paging) -> Page[schemas.TokenOut]:
    query = select(ApiToken).order_by(ApiToken.id.desc())
    with caller.reading() as db:
        return Page(
            items=[_token_out(db, caller, each) for each in db.scalars(paging.of(query)).all()], total=count(db, query)
        )


def _token_out(db: Session, caller: Caller, token: ApiToken) -> schemas.TokenOut:
    more = {
        "pauses_at": token.owner_confirmed_until(caller.settings),
        "landscapes": names_of(db, token.landscape_ids),
        "owner": token.owner and _user_out(db, token.owner),
    }
    return schemas.TokenOut.model_validate(token).model_copy(update=more)


def create_token(caller: Caller, body: schemas.TokenIn) -> schemas.TokenWithSecret:
    with caller.transaction() as db:
        caller = tokens.under_lock(db, caller)
        owner = db.get(User, caller.user_id) if caller.user_id else None
        ids = ids_of(db, body.landscapes)
        token, secret = tokens.create(db, caller, body.name, body.role, owner, body.expires_in_days, ids)
        return schemas.TokenWithSecret(token=_token_out(db, caller, token), secret=secret)


def rotate_token(caller: Caller, token_id: int, overlap: timedelta) -> schemas.TokenWithSecret:
    with caller.transaction() as db:
        caller = tokens.under_lock(db, caller)
        old = existing(db, ApiToken, token_id, "token")
        if old.owner_id not in (None, caller.user_id):
            raise Forbidden("Only its owner can rotate this token, since the new one acts under their name.")
        if old.revoked_at or old.rotated_at:
            raise Conflict(f"This token has been {'revoked' if old.revoked_at else 'rotated already'}.")
        # Rounded up, since its maker may have cut it short, and no days would mean no end.
        days = max(1, math.ceil((old.expires_at - old.created_at) / timedelta(days=1))) if old.expires_at else None
        # This comes first, so that a token that rotates itself leaves its successor the rest of its own time.
        with everywhere(db):
            tokens.expire_by(db, old, end := min(filter(None, (old.expires_at, caller.now + overlap))))
            reach = reaches_of(db, old)["viewer"] if old.landscape_ids else None
        if reach == frozenset():
            raise Conflict("The token's owner no longer has any of its landscapes.")
        new, secret = tokens.create(db, caller, old.name, old.role, old.owner, days, sorted(reach) if reach else None)
        old.rotated_at = caller.now
        details = {"successor": f"token {new.id}", "expires_at": end.isoformat()}
        audit(db, caller, "token.rotate", f"token {old.id}", after=details, about=old)
        return schemas.TokenWithSecret(token=_token_out(db, caller, new), secret=secret)


def revoke_token(caller: Caller, token_id: int) -> None:
    with caller.transaction() as db:
        lock(db, "tokens")
        token = existing(db, ApiToken, token_id, "token")
        with everywhere(db):
            tokens.revoke(db, caller, token)
