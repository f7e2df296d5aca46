"""Tables of what the sweeps have read from Azure. Ids are in lower case."""

from datetime import datetime
from typing import Literal

from sqlalchemy import JSON, ForeignKey, Index, Text
from sqlalchemy.orm import Mapped, mapped_column, relationship

from diskscape.server.db.base import Base, JsonObject, Key

ListingState = Literal["read", "refused", "unregistered", "stale"]
SweepStep = Literal["vms", "disks", "network", "shares", "sap-center"]


_JSON_OR_NULL = JSON(none_as_null=True)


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
    refused: Mapped[list[str]] = mapped_column(default=list, server_default="[]")
    """The features for which Azure last answered 403."""
    step: Mapped[SweepStep | None] = mapped_column(Text)
    """What the running sweep is reading."""
    first_sweep_at: Mapped[datetime | None]
    policy_version: Mapped[int | None]
    """With which its VMs were last searched for signs of SAP."""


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
    observed_at: Mapped[datetime] = mapped_column(index=True)
    dismissed_at: Mapped[datetime | None]
    host_name: Mapped[str | None] = mapped_column(index=True)
    """What its operating system calls it, in lower case and without a domain."""
    registration: Mapped[JsonObject | None] = mapped_column(_JSON_OR_NULL)
    """What Azure Center for SAP solutions says of it."""
    given_sid: Mapped[str | None]
    """A person's word, which goes before every other sign."""
    sign: Mapped[JsonObject | None] = mapped_column(_JSON_OR_NULL)
    """Why it is taken for an SAP host. A host keeps the last sign that its VM showed."""
    sign_lost_at: Mapped[datetime | None]
    placed_in: Mapped[int | None]
    """The id of the landscape that discovery chose. If its host is elsewhere, a person has moved it."""
    named_landscape: Mapped[str | None]
    """Where an administrator or an enrolment token wants its host, until discovery has put it there."""


VM_ID = Vm.facts["vm_id"].as_string()
IS_LISTED = Vm.observed_at >= Subscription.last_success_at
"""Whether the last good sweep saw the VM. The statement must join its subscription."""


class VmVersion(Base):
    __tablename__ = "azure_vm_versions"
    __table_args__ = (Index(None, "vm_id", "since"),)

    id: Mapped[Key]
    vm_id: Mapped[int] = mapped_column(ForeignKey("azure_vms.id"))
    since: Mapped[datetime]
    facts: Mapped[JsonObject]

    vm: Mapped[Vm] = relationship(lazy="raise")


class UnattachedDisk(Base):
    """A managed disk that no VM has, as of its subscription's last good sweep."""

    __tablename__ = "azure_unattached_disks"

    resource_id: Mapped[str] = mapped_column(primary_key=True)
    subscription_id: Mapped[str] = mapped_column(index=True)
    resource_group: Mapped[str]
    name: Mapped[str]
    location: Mapped[str | None]
    storage_type: Mapped[str | None]
    size_gib: Mapped[int | None]
    tier: Mapped[str | None]
    iops: Mapped[int | None]
    mbps: Mapped[int | None]
    observed_at: Mapped[datetime]


class RegionSizes(Base):
    __tablename__ = "azure_region_sizes"

    location: Mapped[str] = mapped_column(primary_key=True)
    read_at: Mapped[datetime]
    limits: Mapped[JsonObject]
    """By VM size."""


class Share(Base):
    """A NetApp volume or an Azure Files share. Only a complete listing that lacks it deletes it."""

    __tablename__ = "azure_shares"

    subscription_id: Mapped[str] = mapped_column(primary_key=True)
    resource_id: Mapped[str] = mapped_column(primary_key=True)
    service: Mapped[str]
    path: Mapped[str] = mapped_column(index=True)
    facts: Mapped[JsonObject]
    observed_at: Mapped[datetime]
    is_stale: Mapped[bool]
    """Whether its hosts have been owed judging for its age."""


class ShareListing(Base):
    __tablename__ = "azure_share_listings"

    subscription_id: Mapped[str] = mapped_column(primary_key=True)
    service: Mapped[str] = mapped_column(primary_key=True)
    state: Mapped[ListingState] = mapped_column(Text)
    read_at: Mapped[datetime | None]
    """When it was last complete."""


class SharePaths(Base):
    """The paths of the shares that a host's NFS mounts may be, whether Azure knows them or not."""

    __tablename__ = "share_paths"

    host_id: Mapped[int] = mapped_column(ForeignKey("hosts.id"), primary_key=True)
    paths: Mapped[list[str]]


def short_name(host_name: str) -> str:
    return host_name.partition(".")[0].lower()
