"""Tables of what the sweeps have read from Azure. Ids are in lower case."""

from datetime import datetime

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column, relationship

from diskscape.server.db.base import Base, JsonObject, Key


class Subscription(Base):
    __tablename__ = "azure_subscriptions"

    id: Mapped[str] = mapped_column(primary_key=True)
    next_sweep_at: Mapped[datetime]
    throttled_until: Mapped[datetime | None]
    last_attempt_at: Mapped[datetime | None]
    last_success_at: Mapped[datetime | None]
    vm_count: Mapped[int | None]
    error: Mapped[str | None]
    warnings: Mapped[list[str]] = mapped_column(default=list)


class Vm(Base):
    """The current facts. A VM that is no longer listed keeps them: a listing hides what the caller may not read."""

    __tablename__ = "azure_vms"
    __table_args__ = (Index(None, "subscription_id", "resource_group"),)

    id: Mapped[Key]
    resource_id: Mapped[str] = mapped_column(unique=True)
    subscription_id: Mapped[str]
    resource_group: Mapped[str]
    name: Mapped[str]
    os_type: Mapped[str | None]
    power_state: Mapped[str | None]
    facts: Mapped[JsonObject]
    since: Mapped[datetime]
    observed_at: Mapped[datetime]
    dismissed_at: Mapped[datetime | None]


class VmVersion(Base):
    __tablename__ = "azure_vm_versions"
    __table_args__ = (Index(None, "vm_id", "since"),)

    id: Mapped[Key]
    vm_id: Mapped[int] = mapped_column(ForeignKey("azure_vms.id"))
    since: Mapped[datetime]
    facts: Mapped[JsonObject]

    vm: Mapped[Vm] = relationship(lazy="raise")


class RegionSizes(Base):
    __tablename__ = "azure_region_sizes"

    location: Mapped[str] = mapped_column(primary_key=True)
    read_at: Mapped[datetime]
    limits: Mapped[JsonObject]
    """By VM size."""
