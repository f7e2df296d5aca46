"""Asks Azure Monitor for one subscription: first for what pages wait for, then for the hosts whose turn it is."""

import logging
import threading
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime, timedelta

from azure.core.exceptions import AzureError
from sqlalchemy import or_, select
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from diskscape.server.azure import budget, facts, failures, rights
from diskscape.server.azure.budget import Purpose
from diskscape.server.azure.client import ArmClient
from diskscape.server.db.azure import IS_LISTED, Subscription, Vm
from diskscape.server.db.engine import upsert
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import Membership
from diskscape.server.db.monitor import MonitorBudget, MonitorState
from diskscape.server.db.owed import Work, is_owed, owe
from diskscape.server.db.policy import System
from diskscape.server.load import storing
from diskscape.server.load.blocks import DAY, HOUR
from diskscape.server.load.episodes import seconds_of
from diskscape.server.monitor import fetching, layouts, spans
from diskscape.server.monitor.spans import Span
from diskscape.server.monitor.states import locked_state
from diskscape.server.runtime import Job, Postpone, Runtime
from diskscape.server.settings import REPORT_INTERVAL, Settings

log = logging.getLogger(__name__)

# One thread of a worker, and none of the sweeps' slots.
_slot = threading.Lock()
_TURN, _WAIT_FOR_THREAD = timedelta(seconds=10), timedelta(seconds=1)
_LOOK_EVERY, _LATE_AFTER = timedelta(minutes=1), 15 * 60
_AFTER_REFUSAL, _AFTER_FAULT = timedelta(minutes=15), timedelta(minutes=2)
# It has no factor in common with an hour, and sets hosts with neighbouring ids far apart.
_STRIDE = 2227


def owe_due_metrics(db: Session, settings: Settings, now: datetime) -> None:
    if not (settings.azure_subscriptions and settings.azure_monitor_requests_per_hour):
        return
    swept = select(Subscription.id).outerjoin(MonitorBudget).where(Subscription.last_success_at.is_not(None))
    is_due = or_(MonitorBudget.next_at.is_(None), ~MonitorBudget.next_at.between(now, now + 2 * _LOOK_EVERY))
    for each in db.scalars(swept.where(Subscription.id.in_(settings.azure_subscriptions), is_due)).all():
        row = upsert(db, MonitorBudget).values(subscription_id=each, started_at=now, next_at=now + _LOOK_EVERY)
        db.execute(row.on_conflict_do_update(index_elements=["subscription_id"], set_={"next_at": now + _LOOK_EVERY}))
        owe(db, Work.READ_METRICS, each, now)


def read_metrics(runtime: Runtime, job: Job) -> None:
    """What has to wait for the budget or for a pause is found again by `owe_due_metrics`."""
    if not (job.key in runtime.settings.azure_subscriptions and runtime.settings.azure_monitor_requests_per_hour):
        return
    if not _slot.acquire(blocking=False):
        raise Postpone(_WAIT_FOR_THREAD)
    try:
        reader, started = _Reader(runtime, job), runtime.now()
        while reader.may_ask() and (reader.serve_a_page() or reader.take_a_turn()):
            job.renew_lease()
            if abs(runtime.now() - started) >= _TURN:
                raise Postpone(_WAIT_FOR_THREAD)
    finally:
        _slot.release()


@dataclass
class _Reader:
    """Each step returns whether it got anything done."""

    runtime: Runtime
    job: Job

    def may_ask(self) -> bool:
        with self.runtime.reading() as db:
            # Checking many hosts takes a thread too, and one must stay free for a report and its mail.
            if is_owed(db, Work.JUDGE_MANY, "all"):
                return False
            row = db.get(MonitorBudget, self.job.key)
            return bool(row and not budget.pause_of(row, db.get_one(Subscription, self.job.key), self.runtime.now()))

    def serve_a_page(self) -> bool:
        waiting = select(Host, MonitorState).join(MonitorState).where(MonitorState.wanted_at.is_not(None))
        waiting = waiting.where(Host.is_in_subscription(self.job.key))
        with self.runtime.reading() as db:
            if (row := db.execute(waiting.order_by(MonitorState.wanted_at, Host.id).limit(1)).first()) is None:
                return False
        (host, state), now = row, seconds_of(self.runtime.now())
        span = spans.next_missing(spans.current(state.wanted, now), spans.current(state.held, now))
        if span and not self._read(host, span, "on-demand"):
            return False
        with self.runtime.transaction() as db:
            state = locked_state(db, host.id)
            held = spans.current(state.held, now)
            state.wanted = [[*it] for it in spans.current(state.wanted, now) if spans.next_missing([it], held)]
            state.wanted_at = self.runtime.now() if state.wanted else None
        return True

    def take_a_turn(self) -> bool:
        """The host that has waited longest goes first, and reads all since its last turn."""
        now = seconds_of(self.runtime.now())
        with self.runtime.reading() as db:
            row, (due_at, host_id) = db.get_one(MonitorBudget, self.job.key), self._first_in_turn(db, now)
            host, state = db.get(Host, host_id), db.get(MonitorState, host_id)
        if host is None or due_at > now:
            self._note_backlog(row, is_behind=False)
            return False
        since = seconds_of(state.turn_at) - 2 * HOUR if state and state.turn_at else now - DAY
        wanted = spans.spans_for(max(min(since, now - HOUR), now - 2 * DAY), now, now)
        if span := spans.next_missing(wanted, spans.current(state.held if state else (), now)):
            if not (has_read := self._read(host, span, "hourly")) and now - due_at > _LATE_AFTER and self.may_ask():
                self._note_backlog(row, is_behind=True)
            return has_read
        with self.runtime.transaction() as db:
            locked_state(db, host.id).turn_at = self.runtime.now()
        return True

    def _first_in_turn(self, db: Session, now: int) -> tuple[int, int]:
        """When its turn is, and its id. Each host has its own second of the hour."""
        in_production = select(Membership.host_id).join(System).where(System.environment == "production")
        hosts = (
            select(Host.id, Host.created_at, MonitorState.turn_at)
            .join(Vm, Vm.resource_id == Host.resource_id)
            .join(Subscription, Subscription.id == Vm.subscription_id)
            .outerjoin(MonitorState, MonitorState.host_id == Host.id)
            .where(Subscription.id == self.job.key, IS_LISTED, Host.retired_at.is_(None))
            .where(Host.id.in_(in_production.where(Membership.has_database_volume)))
        )
        started, turns = db.get_one(MonitorBudget, self.job.key).started_at, [(now + HOUR, 0)]
        for host_id, created_at, turn_at in db.execute(hosts):
            # A new host's agent may be about to send samples of its own.
            last = seconds_of(turn_at or max(created_at, started) + REPORT_INTERVAL)
            turns.append((now if last > now + HOUR else last + 1 + (host_id * _STRIDE - last - 1) % HOUR, host_id))
        return min(turns)

    def _note_backlog(self, row: MonitorBudget, is_behind: bool) -> None:
        if row.is_behind != is_behind:
            with self.runtime.transaction() as db:
                db.get_one(MonitorBudget, self.job.key).is_behind = is_behind

    def _read(self, host: Host, span: Span, purpose: Purpose) -> bool:
        try:
            held = self._fetch_and_store(host, span, purpose)
        except (Postpone, SQLAlchemyError):
            raise
        except Exception as error:
            held = self._after_failure(host, span, error)
        if held:
            with self.runtime.transaction() as db:
                state = locked_state(db, host.id)
                earlier = spans.current(state.held, seconds_of(self.runtime.now()))
                state.held = [[*each] for each in spans.compacted([*earlier, *held])]
        return bool(held)

    def _fetch_and_store(self, host: Host, span: Span, purpose: Purpose) -> list[Span]:
        runtime, settings, now = self.runtime, self.runtime.settings, self.runtime.now()
        with runtime.reading() as db:
            if not budget.has_room(db.get_one(MonitorBudget, self.job.key), settings, purpose, 1, now):
                return []
            plan = fetching.plan_for(db, runtime, host, span)
        if len(plan.questions) > settings.azure_monitor_requests_per_hour:
            problem = f"This host needs {len(plan.questions)} requests to Azure Monitor. Raise {budget.SETTING}."
            return [span._replace(expires=seconds_of(now) + fetching.RETRY_AFTER, problem=problem)]
        with runtime.transaction() as db:
            if not budget.spend(
                db, settings, (facts.subscription_of(it.resource_id) for it in plan.questions), purpose, now
            ):
                return []
        with closing(ArmClient(settings, self.job.key, self.job.renew_lease)) as client:
            load, held = fetching.fetch(client, plan, seconds_of(now))
        with runtime.transaction() as db:
            if plan.questions:
                rights.note(db, self.job.key, "metrics", is_refused=False)
            if load:
                layouts.record(db, host.id, plan.seen)
        storing.store_load(runtime, host.id, load, "monitor", self.job.renew_lease)
        return held

    def _after_failure(self, host: Host, span: Span, error: Exception) -> list[Span]:
        now, message = self.runtime.now(), f"Azure Monitor could not be read. {failures.explain(error)}"
        is_of_azure, is_refused = isinstance(error, AzureError), failures.is_refusal(error)
        log.warning("reading the metrics of host %s failed: %s", host.id, message, exc_info=not is_of_azure)
        wait = _AFTER_REFUSAL if is_refused else failures.retry_after(error, now)
        if wait or (is_of_azure and not failures.concerns_one_resource(error)):
            with self.runtime.transaction() as db:
                if is_refused:
                    rights.note(db, self.job.key, "metrics", is_refused=True)
                row = db.get_one(MonitorBudget, self.job.key)
                row.paused_until, row.pause_reason = now + (wait or _AFTER_FAULT), message
        # A fault that may be this host's alone must not keep it at the head of the queue.
        return [] if wait else [span._replace(expires=seconds_of(now) + fetching.RETRY_AFTER, problem=message)]
