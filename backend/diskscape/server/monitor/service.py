"""Notes the period that a page shows, for a worker to fetch, and says how far that has come."""

from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from diskscape.server.accounts.auth import Caller
from diskscape.server.azure import budget, rights
from diskscape.server.db.azure import Subscription, Vm
from diskscape.server.db.hosts import Host
from diskscape.server.db.load import LoadState
from diskscape.server.db.monitor import MonitorBudget, MonitorState
from diskscape.server.db.owed import Work, owe
from diskscape.server.load import periods
from diskscape.server.load.blocks import DAY, HOUR
from diskscape.server.load.episodes import seconds_of
from diskscape.server.load.schemas import PeriodIn
from diskscape.server.monitor import spans
from diskscape.server.monitor.schemas import HostMonitorOut, MonitorOut
from diskscape.server.monitor.spans import Span
from diskscape.server.monitor.states import locked_state
from diskscape.server.settings import REPORT_INTERVAL, Settings

_MOST_WANTED, _WANTED_FOR = 8, HOUR
_TOO_OLD = f"Azure Monitor keeps metrics for {spans.RETENTION // DAY} days, so it cannot be asked for earlier load."
_EMPTY = "Azure Monitor has no disk metrics of this VM for this period."


def watch(caller: Caller, host_id: int | None, system_id: int | None, period: PeriodIn) -> MonitorOut:
    settings, now, found = caller.settings, seconds_of(caller.now), []
    to_ask: list[tuple[int, str, list[Span]]] = []
    with caller.reading() as db:
        for host in periods.hosts_of(db, host_id, system_id):
            since, until = map(seconds_of, periods.period_of(db, host, period, caller.now))
            if (subscription := _subscription_of(db, settings, host)) is None:
                continue
            if period.since or period.until:
                needed = spans.spans_for(since, until, now)
            else:
                # Such a period ends with the host's latest samples, so it moves as they arrive.
                needed = spans.spans_for(seconds_of(caller.now - 2 * REPORT_INTERVAL) - (until - since), now, now)
            state = db.get(MonitorState, host.id)
            held, wanted = (spans.current(rows, now) for rows in ((state.held, state.wanted) if state else ((), ())))
            if spans.next_missing(needed, [*held, *wanted]):
                to_ask.append((host.id, subscription.id, needed))
            is_missing = spans.next_missing(needed, held) is not None
            obstacle = _obstacle(db, settings, subscription, caller.now) if is_missing else None
            problems = [obstacle, *(it.problem for it in held if it.since < until and it.until > since)]
            is_empty = bool(needed) and not (is_missing or any(problems)) and db.get(LoadState, host.id) is None
            found.append(
                HostMonitorOut(
                    id=host.id,
                    is_asking=is_missing and not obstacle,
                    problems=[*dict.fromkeys(filter(None, problems)), *budget.shortfall(db, settings, subscription.id)],
                    notes=[_TOO_OLD] * (since < now - spans.RETENTION) + [_EMPTY] * is_empty,
                )
            )
    if to_ask:
        with caller.transaction() as db:
            for each, _, needed in sorted(to_ask):
                state, fresh = locked_state(db, each), [it._replace(expires=now + _WANTED_FOR) for it in needed]
                state.wanted = [[*it] for it in [*fresh, *spans.current(state.wanted, now)][:_MOST_WANTED]]
                state.wanted_at = state.wanted_at or caller.now
            for subscription_id in sorted({each[1] for each in to_ask}):
                owe(db, Work.READ_METRICS, subscription_id, caller.now)
    return MonitorOut(hosts=found)


def _subscription_of(db: Session, settings: Settings, host: Host) -> Subscription | None:
    if host.retired_at or not settings.azure_monitor_requests_per_hour:
        return None
    of_vm = (
        select(Subscription).join(Vm, Vm.subscription_id == Subscription.id).where(Vm.resource_id == host.resource_id)
    )
    return db.scalar(
        of_vm.where(Subscription.id.in_(settings.azure_subscriptions), Subscription.last_success_at.is_not(None))
    )


def _obstacle(db: Session, settings: Settings, subscription: Subscription, now: datetime) -> str | None:
    if "metrics" in subscription.refused:
        return rights.refusal("metrics")
    if (row := db.get(MonitorBudget, subscription.id)) is None:
        return None
    if pause := budget.pause_of(row, subscription, now):
        return pause
    # A VM takes two requests.
    if not budget.has_room(row, settings, "on-demand", 2, now):
        return (
            f"The budget of {settings.azure_monitor_requests_per_hour:,} requests an hour to Azure Monitor is used up "
            "for this subscription. The missing load is read as soon as there is room again."
        )
    return None
