"""Tables of hosts and of how their agents prove who they are."""

from datetime import datetime
from typing import Literal

from sqlalchemy import ColumnElement, ForeignKey, Text, false
from sqlalchemy.orm import Mapped, mapped_column, relationship

from diskscape.server.db.base import Base, Key
from diskscape.server.db.landscapes import InLandscape

Origin = Literal["agent", "import", "azure"]
"""A host that a sweep has found is `azure` until an agent or an import takes it over."""
Decision = Literal["new", "replacement", "dismissed"]


class Host(InLandscape, Base):
    __tablename__ = "hosts"

    id: Mapped[Key]
    name: Mapped[str] = mapped_column(index=True)
    origin: Mapped[Origin] = mapped_column(Text)
    resource_id: Mapped[str | None] = mapped_column(index=True)
    dmi_uuid: Mapped[str | None] = mapped_column(index=True)
    created_at: Mapped[datetime]
    retired_at: Mapped[datetime | None]
    heard_at: Mapped[datetime | None]
    """When it last reported, or else enrolled. An import by hand is no sign of life, and leaves it as it is."""
    report_due_at: Mapped[datetime | None] = mapped_column(index=True)
    """When to look for its silence, while it has never reported."""
    is_no_copy: Mapped[bool] = mapped_column(default=False, server_default=false())
    """An administrator's word that it belongs to the systems of its landscape, although it looks like a copy."""

    @classmethod
    def is_in_subscription(cls, subscription_id: str) -> ColumnElement[bool]:
        return cls.resource_id.startswith(f"/subscriptions/{subscription_id}/")


class AgentCredential(Base):
    """Binds a secret to one machine. An accepted clone gets a row of its own with the same secret."""

    __tablename__ = "agent_credentials"

    id: Mapped[Key]
    host_id: Mapped[int] = mapped_column(ForeignKey("hosts.id"), index=True)
    secret_hash: Mapped[str] = mapped_column(index=True)
    dmi_uuid: Mapped[str | None]
    resource_id: Mapped[str | None]
    created_at: Mapped[datetime]
    revoked_at: Mapped[datetime | None]
    revoked_by: Mapped[str | None]
    """The administrator who revoked it. Nobody, if it ended because another machine replaced this one."""

    host: Mapped[Host] = relationship(lazy="joined")


class EnrolmentToken(InLandscape, Base):
    __tablename__ = "enrolment_tokens"

    id: Mapped[Key]
    name: Mapped[str]
    token_hash: Mapped[str] = mapped_column(unique=True)
    hosts_enrolled: Mapped[int] = mapped_column(default=0)
    created_by: Mapped[str]
    is_limited: Mapped[bool] = mapped_column(default=False, server_default=false())
    """Its maker lacked some landscapes, so it can neither take over nor claim a host of another than its own."""
    created_at: Mapped[datetime]
    expires_at: Mapped[datetime]
    revoked_at: Mapped[datetime | None]


class HostClaim(InLandscape, Base):
    """A machine that was refused because it resembles an existing host, for an administrator to decide."""

    __tablename__ = "host_claims"

    id: Mapped[Key]
    existing_host_id: Mapped[int] = mapped_column(ForeignKey("hosts.id"))
    secret_hash: Mapped[str] = mapped_column(index=True)
    hostname: Mapped[str]
    dmi_uuid: Mapped[str | None]
    resource_id: Mapped[str | None]
    reason: Mapped[str]
    first_seen_at: Mapped[datetime]
    last_seen_at: Mapped[datetime]
    decision: Mapped[Decision | None] = mapped_column(Text)

    existing_host: Mapped[Host] = relationship(lazy="joined")
