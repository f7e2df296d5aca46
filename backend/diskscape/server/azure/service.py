"""What the sweeps have read, and starting one."""

from sqlalchemy import exists, func, select

from diskscape.server.accounts.auth import Caller
from diskscape.server.azure import budget, rights, schedule, shares
from diskscape.server.azure.schemas import AzureOut, SubscriptionOut
from diskscape.server.db.audit import audit, fields
from diskscape.server.db.azure import Subscription, Vm
from diskscape.server.db.hosts import Host
from diskscape.server.db.owed import Work, is_owed
from diskscape.server.errors import Conflict
from diskscape.server.web import count

_IN_SERVICE = Host.retired_at.is_(None)


def get_azure(caller: Caller) -> AzureOut:
    settings, now, items = caller.settings, caller.now, []
    with caller.reading() as db:
        for row in schedule.sweep_states(db, settings):
            columns = fields(row, *Subscription.__table__.columns.keys())
            if notes := [
                *rights.missing(row),
                *budget.shortfall(db, settings, row.id),
                *shares.unregistered(db, row.id),
            ]:
                columns["warnings"] = [*(row.warnings or ()), *notes]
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


def check_now(caller: Caller) -> None:
    if not caller.settings.azure_subscriptions:
        raise Conflict("Azure is not configured. Set DISKSCAPE_AZURE_SUBSCRIPTIONS and a credential, then restart.")
    with caller.transaction() as db:
        schedule.owe_all_sweeps(db, caller.settings, caller.now)
        audit(db, caller, "azure.check-now", "all subscriptions")
