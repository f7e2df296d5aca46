"""Users. They are deactivated, never deleted."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from diskscape.server.accounts import sessions
from diskscape.server.accounts.auth import Caller
from diskscape.server.accounts.secrets import hash_password, new_password
from diskscape.server.db.accounts import User, UserRole
from diskscape.server.db.audit import Actor, audit, fields
from diskscape.server.db.base import JsonObject
from diskscape.server.db.engine import lock
from diskscape.server.db.landscapes import names_of
from diskscape.server.db.reach import everywhere, is_within, reach_of
from diskscape.server.errors import Conflict, Forbidden, NotFound

FIRST_ADMIN = "admin"


def audited(db: Session, user: User) -> JsonObject:
    return fields(user, "display_name", "role", "active", "email", "time_zone") | access_of(db, user)


def access_of(db: Session, user: User) -> JsonObject:
    by_role = {role: names_of(db, ids) for role, ids in (user.landscape_ids_by_role or {}).items()}
    return {"landscapes": names_of(db, user.landscape_ids), **({"landscapes_by_role": by_role} if by_role else {})}


def managed(db: Session, user_id: int) -> User:
    """Whoever can reset a password can act as its user, so they must have all that user's landscapes."""
    if (user := db.get(User, user_id)) is None or not is_within(user.landscape_ids, reach_of(db)):
        raise NotFound(f"There is no user {user_id}.")
    return user


def find(db: Session, username: str) -> User | None:
    return db.scalar(select(User).where(User.username == username.strip().lower()))


def named(db: Session, username: str) -> User:
    if not (user := find(db, username)):
        raise NotFound(f"There is no user named {username!r}.")
    return user


def person(db: Session, actor: Actor, action: str) -> User:
    """For actions under two-person control, which must trace to one person."""
    if actor.user_id is None:
        raise Forbidden(f"A token with no owner cannot {action}. Sign in, or use a token of your own.")
    if isinstance(actor, Caller) and actor.is_second_identity:
        raise Forbidden(
            f"This account cannot {action}: when single sign-on is set up, only its accounts identify a person."
        )
    return db.get_one(User, actor.user_id)


def local(user: User) -> User:
    if user.single_sign_on:
        raise Conflict(f"{user.username} signs in through the identity provider, and has no password here.")
    return user


def create(
    db: Session,
    actor: Actor,
    username: str,
    display_name: str,
    role: UserRole,
    email: str = "",
    landscape_ids: list[int] | None = None,
    time_zone: str | None = None,
) -> tuple[User, str]:
    """Returns the user and their temporary password."""
    lock(db, "users")
    with everywhere(db):
        if find(db, username):
            raise Conflict(f"The user name {username} is taken.")
    password = new_password()
    user = User(username=username.lower(), display_name=display_name or username, role=role, created_at=actor.now)
    user.password_hash, user.password_is_temporary, user.email = hash_password(password), True, email
    user.landscape_ids, user.time_zone = landscape_ids, time_zone
    db.add(user)
    db.flush()
    audit(db, actor, "user.create", user.username, after=audited(db, user), about=user)
    return user, password


def create_first_admin(db: Session, actor: Actor) -> str | None:
    """Returns the temporary password, or None if there are users already."""
    lock(db, "users")
    if db.scalar(select(User.id).limit(1)):
        return None
    return create(db, actor, FIRST_ADMIN, "Administrator", "admin")[1]


def reset_password(db: Session, actor: Actor, user: User) -> str:
    user, password = local(user), new_password()
    user.password_hash, user.password_is_temporary = hash_password(password), True
    sessions.end_all(db, user)
    audit(db, actor, "user.reset-password", user.username, about=user)
    return password
