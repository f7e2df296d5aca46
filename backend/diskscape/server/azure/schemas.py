"""What the Azure routes take and give."""

from datetime import datetime

from pydantic import Field

from diskscape.server.db.azure import SweepStep
from diskscape.server.web import Out


class SubscriptionOut(Out):
    id: str
    last_attempt_at: datetime | None
    last_success_at: datetime | None
    next_sweep_at: datetime | None
    throttled_until: datetime | None
    vm_count: int | None
    error: str | None
    warnings: list[str] | None
    sweeping: bool
    step: SweepStep | None = Field(description="What the running sweep is reading")
    stale: bool = Field(description="Whether its data is too old, so that the VMs' metadata is used instead")


class AzureOut(Out):
    sweep_minutes: float
    subscriptions: list[SubscriptionOut] = Field(description="Empty if Azure is not configured")
    unconfigured_subscriptions: list[str] = Field(description="Subscriptions that have hosts and are not swept")
    unlisted_hosts: int = Field(description="Hosts whose VM the last good sweep of its subscription did not list")
