"""Keeps the requests to Azure Monitor within each subscription's budget, in any 60 minutes and across workers."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Literal

from sqlalchemy import select
from sqlalchemy.orm import Session

from diskscape.server.azure.failures import THROTTLED
from diskscape.server.db.azure import Subscription
from diskscape.server.db.monitor import MonitorBudget
from diskscape.server.settings import Settings

Purpose = Literal["hourly", "on-demand"]
SETTING = "DISKSCAPE_AZURE_MONITOR_REQUESTS_PER_HOUR"
# Neither purpose may take so much that nothing is left for the other.
_SHARE = 0.75
_HOUR, _PACE = 60, 5
_LONGEST_PAUSE = timedelta(minutes=65)


def _minute(now: datetime) -> int:
    return int(now.timestamp()) // 60


def _spent(row: MonitorBudget, now: datetime, minutes: int = _HOUR) -> Counter[str]:
    spent = Counter[str]()
    for minute, purpose, count in row.spent:
        spent[purpose] += count * (abs(_minute(now) - minute) <= minutes)
    return spent


def has_room(row: MonitorBudget, settings: Settings, purpose: Purpose, count: int, now: datetime) -> bool:
    most, spent = settings.azure_monitor_requests_per_hour, _spent(row, now)
    # Hosts that have had to wait would otherwise all come at once, and again each hour.
    if purpose == "hourly" and _spent(row, now, _PACE)[purpose] > _SHARE * most * (_PACE + 1) / _HOUR:
        return False
    return spent.total() + count <= most and (not spent[purpose] or spent[purpose] + count <= _SHARE * most)


def spend(db: Session, settings: Settings, subscription_ids: Iterable[str], purpose: Purpose, now: datetime) -> bool:
    """One request for each id, or none at all. A NetApp volume may be in another subscription than its host."""
    counts = Counter(subscription_ids)
    of_these = select(MonitorBudget).where(MonitorBudget.subscription_id.in_(counts))
    rows = db.scalars(of_these.order_by(MonitorBudget.subscription_id).with_for_update()).all()
    if not all(has_room(row, settings, purpose, counts[row.subscription_id], now) for row in rows):
        return False
    for row in rows:
        recent = Counter({(at, kind): count for at, kind, count in row.spent if abs(_minute(now) - at) <= _HOUR})
        recent[_minute(now), purpose] += counts[row.subscription_id]
        row.spent = [[*key, count] for key, count in recent.items()]
    return True


def pause_of(row: MonitorBudget, subscription: Subscription, now: datetime) -> str | None:
    """Why Azure Monitor is not asked now. A pause of the sweeps holds for it too, but its own never holds for them."""
    if row.paused_until and now < row.paused_until < now + _LONGEST_PAUSE:
        return row.pause_reason
    if subscription.throttled_until and now < subscription.throttled_until:
        return THROTTLED
    return None


def shortfall(db: Session, settings: Settings, subscription_id: str) -> list[str]:
    row, most = db.get(MonitorBudget, subscription_id), settings.azure_monitor_requests_per_hour
    if not (most and row and row.is_behind):
        return []
    return [
        f"The budget of {most:,} requests an hour to Azure Monitor is too small to read every production database "
        f"host each hour. The hosts take turns, so their load arrives later. To change that, raise {SETTING}."
    ]
