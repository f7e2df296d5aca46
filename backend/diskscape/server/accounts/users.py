"""Users, their passwords and their sessions. Users are deactivated, never deleted."""

from datetime import timedelta

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from diskscape.server.accounts.secrets import hash_password, hash_token, new_password, new_token, password_matches
from diskscape.server.db.accounts import SignIn, User, UserRole
from diskscape.server.db.audit import Actor, audit, fields
from diskscape.server.db.base import JsonObject
from diskscape.server.db.engine import lock
from diskscape.server.errors import Conflict, Forbidden, Invalid, NotFound, Unauthenticated
from diskscape.server.runtime import Runtime

FIRST_ADMIN = "admin"
SESSION_LIFETIME = timedelta(hours=12)
_AUDITED = ("display_name", "role", "active", "email")


def find(db: Session, username: str) -> User | None:
    return db.scalar(select(User).where(User.username == username.strip().lower()))


def named(db: Session, username: str) -> User:
    if not (user := find(db, username)):
        raise NotFound(f"There is no user named {username!r}.")
    return user


def person(db: Session, actor: Actor, deed: str) -> User:
    """For what two-person control must be able to lay at someone's door."""
    if actor.user_id is None:
        raise Forbidden(f"A token with no owner cannot {deed}. Sign in, or use a token of your own.")
    return db.get_one(User, actor.user_id)


def create(
    db: Session, actor: Actor, username: str, display_name: str, role: UserRole, email: str = ""
) -> tuple[User, str]:
    """Returns the user and their temporary password."""
    lock(db, "users")
    if find(db, username):
        raise Conflict(f"The user name {username} is taken.")
    password = new_password()
    user = User(username=username.lower(), display_name=display_name or username, role=role, created_at=actor.now)
    user.password_hash, user.password_is_temporary, user.email = hash_password(password), True, email
    db.add(user)
    db.flush()
    audit(db, actor, "user.create", user.username, after=fields(user, *_AUDITED))
    return user, password


def create_first_admin(db: Session, actor: Actor) -> str | None:
    """Returns the temporary password, or None if there are users already."""
    lock(db, "users")
    if db.scalar(select(User.id).limit(1)):
        return None
    return create(db, actor, FIRST_ADMIN, "Administrator", "admin")[1]


def update(db: Session, actor: Actor, user: User, changes: JsonObject) -> None:
    lock(db, "users")
    before = fields(user, *_AUDITED)
    for name, value in changes.items():
        setattr(user, name, value)
    if not db.scalar(select(func.count()).where(User.role == "admin", User.active)):
        raise Conflict("That would leave no active administrator. Make another one first.")
    if not user.active:
        db.execute(delete(SignIn).where(SignIn.user_id == user.id))
    audit(db, actor, "user.update", user.username, before, fields(user, *_AUDITED))


def reset_password(db: Session, actor: Actor, user: User, temporary: bool = True) -> str:
    password = new_password()
    user.password_hash, user.password_is_temporary = hash_password(password), temporary
    db.execute(delete(SignIn).where(SignIn.user_id == user.id))
    audit(db, actor, "user.reset-password", user.username)
    return password


def change_password(db: Session, actor: Actor, user: User, current: str, new: str, keep_session: int | None) -> None:
    if not password_matches(user.password_hash, current):
        raise Invalid("The current password is wrong.")
    if new == current:
        raise Invalid("The new password must differ from the current one.")
    user.password_hash, user.password_is_temporary = hash_password(new), False
    db.execute(delete(SignIn).where(SignIn.user_id == user.id, SignIn.id != keep_session))
    audit(db, actor, "user.change-password", user.username)


def sign_in(runtime: Runtime, username: str, password: str) -> tuple[User, str]:
    """Returns the user and the session's secret."""
    with runtime.reading() as db:
        user = find(db, username)
    # Hashing is slow on purpose, so it runs outside any transaction.
    matches = password_matches(user.password_hash if user else None, password)
    now, secret = runtime.now(), new_token("dss")
    with runtime.transaction() as db:
        if user and user.active and matches:
            db.get_one(User, user.id).last_sign_in_at = now
            db.execute(delete(SignIn).where(SignIn.expires_at <= now))
            db.add(
                SignIn(
                    token_hash=hash_token(secret), user_id=user.id, created_at=now, expires_at=now + SESSION_LIFETIME
                )
            )
            audit(db, Actor(user.username, now, user.id), "session.sign-in", user.username)
            return user, secret
        # An unknown name is not recorded: it may be a password typed into the wrong field.
        audit(db, Actor("anonymous", now), "session.refused", user.username if user else "an unknown user")
    raise Unauthenticated("The user name or the password is wrong.")


def sign_out(db: Session, actor: Actor, session_id: int | None) -> None:
    db.execute(delete(SignIn).where(SignIn.id == session_id))
    audit(db, actor, "session.sign-out", actor.name)
