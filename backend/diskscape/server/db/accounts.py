"""Tables of users and their credentials. Only hashes are stored."""

from datetime import datetime, timedelta

from sqlalchemy import JSON, ForeignKey, Index, Text
from sqlalchemy.orm import Mapped, mapped_column, relationship

from diskscape.server.db.base import Base, Key
from diskscape.server.db.landscapes import ForLandscapes
from diskscape.server.db.reach import is_within
from diskscape.server.settings import Settings
from diskscape.server.settings import UserRole as UserRole


class User(ForLandscapes, Base):
    __tablename__ = "users"
    __table_args__ = (Index(None, "oidc_issuer", "oidc_subject", unique=True),)

    id: Mapped[Key]
    username: Mapped[str] = mapped_column(unique=True)
    display_name: Mapped[str]
    role: Mapped[UserRole] = mapped_column(Text)
    password_hash: Mapped[str]
    password_is_temporary: Mapped[bool]
    active: Mapped[bool] = mapped_column(default=True)
    created_at: Mapped[datetime]
    last_sign_in_at: Mapped[datetime | None]
    email: Mapped[str] = mapped_column(default="", server_default="")
    time_zone: Mapped[str | None]
    """In which their mail gives times."""
    oidc_issuer: Mapped[str | None]
    oidc_subject: Mapped[str | None]
    role_withdrawn_at: Mapped[datetime | None]
    """Since when the identity provider gives the user no role. Their tokens do not work meanwhile."""
    landscape_ids_by_role: Mapped[dict[UserRole, list[int]] | None] = mapped_column(JSON(none_as_null=True))
    """The roles that hold in fewer landscapes than the user sees, as when their groups give different roles."""

    def reach_as(self, role: UserRole) -> list[int] | None:
        """Whether they have the role at all is for `role` to say."""
        return (self.landscape_ids_by_role or {}).get(role, self.landscape_ids)

    def reaches(self, landscape_id: int, role: UserRole = "viewer") -> bool:
        return is_within([landscape_id], self.reach_as(role))

    @property
    def single_sign_on(self) -> bool:
        return self.oidc_subject is not None

    @property
    def signature(self) -> str:
        """A display name can change and need not be unique, so the user name goes with it."""
        return self.username if self.display_name == self.username else f"{self.display_name} ({self.username})"


class SignIn(Base):
    __tablename__ = "sessions"

    id: Mapped[Key]
    token_hash: Mapped[str] = mapped_column(unique=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), index=True)
    created_at: Mapped[datetime]
    expires_at: Mapped[datetime]
    active_at: Mapped[datetime | None]
    """When the person last did something, if they have since signing in."""
    address: Mapped[str] = mapped_column(default="", server_default="")
    user_agent: Mapped[str] = mapped_column(default="", server_default="")

    user: Mapped[User] = relationship(lazy="joined")


class ApiToken(ForLandscapes, Base):
    __tablename__ = "api_tokens"

    id: Mapped[Key]
    name: Mapped[str]
    token_hash: Mapped[str] = mapped_column(unique=True)
    role: Mapped[UserRole] = mapped_column(Text)
    owner_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    created_at: Mapped[datetime]
    expires_at: Mapped[datetime | None]
    revoked_at: Mapped[datetime | None]
    rotated_at: Mapped[datetime | None]
    made_with_id: Mapped[int | None] = mapped_column(ForeignKey("api_tokens.id"))
    """The token that made this one. It ends with that."""

    owner: Mapped[User | None] = relationship(lazy="joined")

    @property
    def actor_name(self) -> str:
        return f"{self.owner.username} (token {self.id})" if self.owner else f"token {self.id} ({self.name})"

    def is_live(self, now: datetime) -> bool:
        return not self.revoked_at and (self.expires_at is None or self.expires_at > now)

    def owner_confirmed_until(self, settings: Settings) -> datetime | None:
        """The identity provider tells nobody that it has removed a person, so only a recent sign-in vouches for one."""
        if not self.owner or not self.owner.single_sign_on:
            return None
        return (self.owner.last_sign_in_at or self.owner.created_at) + timedelta(days=settings.oidc_token_days)


class AttemptCount(Base):
    """What a rate limit has counted. It is a row so that every API process sees the same count."""

    __tablename__ = "attempt_counts"

    key: Mapped[str] = mapped_column(primary_key=True)
    attempts: Mapped[int]
    resets_at: Mapped[datetime] = mapped_column(index=True)
