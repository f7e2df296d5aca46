"""Sessions in a browser. One ends at a fixed time, or sooner when its person does nothing."""

from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, and_, delete, func, select
from sqlalchemy.orm import Session

from diskscape.server.accounts.browser import Client
from diskscape.server.accounts.secrets import hash_token, new_token
from diskscape.server.db.accounts import SignIn, User
from diskscape.server.db.audit import Actor, audit
from diskscape.server.settings import Settings

COOKIE = "diskscape_session"


def lifetime(settings: Settings) -> timedelta:
    return timedelta(hours=settings.session_hours)


def is_live(settings: Settings, now: datetime) -> ColumnElement[bool]:
    idle_since = now - timedelta(minutes=settings.session_idle_minutes)
    return and_(SignIn.expires_at > now, func.coalesce(SignIn.active_at, SignIn.created_at) > idle_since)


def may_have_one(settings: Settings, user: User) -> bool:
    """Beside single sign-on, a password admits only an administrator, for emergencies."""
    is_local_admin = not user.single_sign_on and user.role == "admin"
    return user.active and (user.oidc_issuer == settings.oidc_issuer or is_local_admin)


def start(db: Session, settings: Settings, user: User, client: Client, now: datetime) -> str:
    """Returns the secret, which is not stored."""
    secret = new_token("dss")
    user.last_sign_in_at = now
    db.execute(delete(SignIn).where(SignIn.expires_at <= now))
    session = SignIn(token_hash=hash_token(secret), user_id=user.id, created_at=now, **vars(client))
    session.expires_at = now + lifetime(settings)
    db.add(session)
    details = {"with": "single sign-on" if user.single_sign_on else "password", "address": client.address}
    audit(db, Actor(user.username, now, user.id), "session.sign-in", user.username, after=details, about=user)
    return secret


def find(db: Session, settings: Settings, secret: str, now: datetime) -> SignIn | None:
    session = db.scalar(select(SignIn).where(SignIn.token_hash == hash_token(secret), is_live(settings, now)))
    return session if session and may_have_one(settings, session.user) else None


def end_all(db: Session, user: User, but: int | None = None) -> None:
    db.execute(delete(SignIn).where(SignIn.user_id == user.id, SignIn.id != but))
