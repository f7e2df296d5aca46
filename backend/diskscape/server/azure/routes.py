"""Routes for the state of the sweeps, and for VMs that Azure has and no agent reports."""

from datetime import datetime

from fastapi import APIRouter
from pydantic import Field
from sqlalchemy import exists, func, select
from sqlalchemy.orm import aliased

from diskscape.server.accounts.auth import Operator, Viewer
from diskscape.server.azure import schedule
from diskscape.server.db.audit import audit
from diskscape.server.db.azure import Subscription, Vm
from diskscape.server.db.base import existing
from diskscape.server.db.hosts import Host
from diskscape.server.db.owed import Work, is_owed
from diskscape.server.errors import Conflict
from diskscape.server.web import Id, In, Out, Page, Paging, Server, count

router = APIRouter(prefix="/azure", tags=["azure"])

_IN_SERVICE = Host.retired_at.is_(None)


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
    stale: bool = Field(description="Whether its facts are too old to decide, so that the VMs' metadata stands in")


class AzureOut(Out):
    sweep_minutes: float
    subscriptions: list[SubscriptionOut] = Field(description="Empty if Azure is not configured")
    unconfigured_subscriptions: list[str] = Field(description="Those that hosts are in and that are not swept")
    unlisted_hosts: int = Field(description="Hosts whose VM the last good sweep of its subscription did not list")


class VmOut(Out):
    id: int
    name: str
    resource_id: str
    subscription_id: str
    resource_group: str
    power_state: str | None
    observed_at: datetime
    dismissed_at: datetime | None


class DismissalIn(In):
    dismissed: bool


@router.get("")
def get_azure(_: Viewer, server: Server) -> AzureOut:
    settings, now, items = server.settings, server.now(), []
    with server.reading() as db:
        for subscription_id in settings.azure_subscriptions:
            row = db.get(Subscription, subscription_id) or Subscription(id=subscription_id)
            columns = {column.key: getattr(row, column.key) for column in Subscription.__table__.columns}
            stale = row.last_success_at is not None and row.last_success_at + settings.arm_lifetime <= now
            items.append(SubscriptionOut(**columns, sweeping=is_owed(db, Work.SWEEP_SUBSCRIPTION, row.id), stale=stale))
        guid = func.substr(Host.resource_id, len("/subscriptions/") + 1, 36)
        in_use = set(db.scalars(select(guid).where(Host.resource_id.is_not(None), _IN_SERVICE).distinct()))
        listed = exists().where(Vm.resource_id == Host.resource_id, Vm.observed_at >= Subscription.last_success_at)
        swept = (
            select(Host.id)
            .join(Subscription, Subscription.id == guid)
            .where(Subscription.last_success_at > Host.created_at, _IN_SERVICE)
        )
        return AzureOut(
            sweep_minutes=settings.azure_sweep_minutes,
            subscriptions=items,
            unconfigured_subscriptions=sorted(in_use - set(settings.azure_subscriptions)),
            unlisted_hosts=count(db, swept.where(Subscription.id.in_(settings.azure_subscriptions), ~listed)),
        )


@router.post("/sweeps", status_code=202)
def check_now(operator: Operator, server: Server) -> None:
    """Sweeps every subscription now, or as soon as Azure's Retry-After allows."""
    if not server.settings.azure_subscriptions:
        raise Conflict("Azure is not configured. Set DISKSCAPE_AZURE_SUBSCRIPTIONS and a credential, then restart.")
    with server.transaction() as db:
        schedule.owe_all_sweeps(db, server.settings, operator.now)
        audit(db, operator, "azure.check-now", "all subscriptions")


@router.get("/vms-without-agent")
def list_vms_without_agent(_: Viewer, paging: Paging, server: Server, dismissed: bool = False) -> Page[VmOut]:
    """Linux VMs of the latest sweep that share a resource group with a host and are no host themselves."""
    neighbour = aliased(Vm)
    beside_a_host = exists().where(
        neighbour.subscription_id == Vm.subscription_id,
        neighbour.resource_group == Vm.resource_group,
        Host.resource_id == neighbour.resource_id,
        _IN_SERVICE,
    )
    query = (
        select(Vm)
        .join(Subscription, Subscription.id == Vm.subscription_id)
        .where(func.lower(Vm.os_type) == "linux", Vm.observed_at >= Subscription.last_success_at)
        .where(beside_a_host, ~exists().where(Host.resource_id == Vm.resource_id, _IN_SERVICE))
        .where(Vm.dismissed_at.is_not(None) if dismissed else Vm.dismissed_at.is_(None))
        .order_by(Vm.resource_group, Vm.name, Vm.id)
    )
    with server.reading() as db:
        return paging.page(db, query, VmOut)


@router.patch("/vms/{vm_id}", status_code=204)
def dismiss_vm(vm_id: Id, body: DismissalIn, operator: Operator, server: Server) -> None:
    with server.transaction() as db:
        vm = existing(db, Vm, vm_id, "VM")
        audit(db, operator, "azure.dismiss-vm", vm.resource_id, {"dismissed": bool(vm.dismissed_at)}, body.model_dump())
        vm.dismissed_at = operator.now if body.dismissed else None
