"""Tells people, once, that Azure cannot be read, and again when it can."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from diskscape.server.alerts import wording
from diskscape.server.alerts.audience import NO_SID, Destination
from diskscape.server.alerts.dispatch import ScopedEntry, dispatch
from diskscape.server.alerts.notification import Entry
from diskscape.server.db.alerts import SweepAlert
from diskscape.server.db.azure import Subscription
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import Membership
from diskscape.server.db.policy import System
from diskscape.server.settings import INTERVALS_UNTIL_STALE, Settings

_WHY = (
    "Until Azure can be read, cache settings come from the VMs' own metadata, which can be out of date. A wrong "
    "setting may go unnoticed, and a finding that is based on Azure's data stays open."
)


def due(db: Session, settings: Settings, now: datetime, lock: bool = False) -> list[list[SweepAlert]]:
    """Subscriptions that fail together, as when a secret expires, share one alert and one all-clear."""
    query = select(SweepAlert).where(SweepAlert.subscription_id.in_(settings.azure_subscriptions))
    query = query.order_by(SweepAlert.subscription_id)
    alerts = db.scalars(query.with_for_update() if lock else query).all()
    failing = [alert for alert in alerts if not (alert.notified or alert.recovered_at) and alert.failures > 1]
    recovered = [alert for alert in alerts if alert.recovered_at]
    # The first failure comes one interval after the last success, so this is when the facts go stale.
    delay = settings.sweep_interval * (INTERVALS_UNTIL_STALE - 1) + settings.alert_grouping
    batches = []
    if any(alert.failing_since + delay <= now for alert in failing):
        batches.append(failing)
    if any(alert.recovered_at and alert.recovered_at + settings.alert_grouping <= now for alert in recovered):
        batches.append(recovered)
    return batches


def notify(db: Session, settings: Settings, readers: Sequence[Destination], url: str, now: datetime) -> None:
    for alerts in due(db, settings, now, lock=True):
        items = [_item(db, alert, url) for alert in alerts]
        dispatch(db, settings, readers, items, lambda entries: wording.sweeps(entries, url), now)
        for alert, item in zip(alerts, items, strict=True):
            if alert.recovered_at:
                db.delete(alert)
            else:
                alert.notified, alert.thread = True, item.thread


def _item(db: Session, alert: SweepAlert, url: str) -> ScopedEntry:
    in_it = Host.is_in_subscription(alert.subscription_id) & Host.retired_at.is_(None)
    ids = select(Membership.system_id).join(Host).where(in_it)
    affected = select(System).where(System.id.in_(ids) | System.database_system_id.in_(ids)).order_by(System.sid)
    systems = db.scalars(affected).all()
    sids = list(dict.fromkeys(system.sid for system in systems))
    verdict = "can be read again" if alert.recovered_at else "cannot be read"
    entry = Entry(
        state="resolved" if alert.recovered_at else "opened",
        severity="warning",
        rule="azure-sweep",
        summary=f"Subscription {alert.subscription_id} {verdict}",
        link=f"{url}/settings",
        since=alert.failing_since,
        ended_at=alert.recovered_at,
        sids=sids,
        systems=sids,
        observed=db.get_one(Subscription, alert.subscription_id).error or "",
        note="This alert is resolved." if alert.recovered_at else _WHY,
    )
    scopes = [NO_SID, *((system.sid, system.environment) for system in systems)]
    landscape_ids = {system.landscape_id for system in systems} or None
    return ScopedEntry(entry, scopes, dict(alert.thread), entry.is_over, landscape_ids)
