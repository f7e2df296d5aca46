"""The owed work that asks the Activity Log who wrote to what has changed. No alert waits for it."""

import logging
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from azure.core.exceptions import AzureError
from sqlalchemy import ColumnElement, select, update
from sqlalchemy.orm import Session

from diskscape.core.model.grouping import grouped
from diskscape.server.azure import failures, rights
from diskscape.server.azure.activity_log import Operation, operations
from diskscape.server.azure.client import ArmClient
from diskscape.server.azure.tasks import connected, postpone_if_throttled
from diskscape.server.azure.writers import Write, count_writers
from diskscape.server.db.activity import AzureChange
from diskscape.server.db.owed import Work, is_owed, owe
from diskscape.server.runtime import Job, Postpone, Runtime
from diskscape.server.settings import Settings

log = logging.getLogger(__name__)

# Azure's log is up to 20 minutes late, and a write may end after the reading that showed it.
_COMPLETE_AFTER = timedelta(minutes=25)
# So that the start of a write is seen too, by which a repeated success is told from a new one.
_OVERLAP = timedelta(minutes=30)
_ASK_EVERY, _AFTER_FAILURE, _GIVE_UP_AFTER = timedelta(minutes=5), timedelta(minutes=15), timedelta(days=7)
_CHANGES_A_TURN, _PAUSE = 1000, timedelta(seconds=30)
LISTINGS_A_TURN = 50


def owe_due_lookups(db: Session, settings: Settings, now: datetime) -> None:
    for subscription_id in db.scalars(select(AzureChange.subscription_id).where(_is_due(now)).distinct()).all():
        if subscription_id not in settings.azure_subscriptions:
            db.execute(update(AzureChange).where(_is_open(subscription_id)).values(state="failed", ask_at=None))
        elif not is_owed(db, Work.READ_ACTIVITY_LOG, subscription_id):
            owe(db, Work.READ_ACTIVITY_LOG, subscription_id, now)


def read_activity_log(runtime: Runtime, job: Job) -> None:
    """One listing for each resource group. It works in turns, which leaves Azure's read quota to the sweeps."""
    due = select(AzureChange).where(AzureChange.subscription_id == job.key, _is_due(runtime.now()))
    with runtime.reading() as db:
        changes = db.scalars(due.order_by(AzureChange.ask_at, AzureChange.id).limit(_CHANGES_A_TURN)).all()
    if not changes or job.key not in runtime.settings.azure_subscriptions:
        return
    batches = grouped(changes, lambda change: frozenset(map(_group_of, change.resources)))
    listings = 0
    with connected(runtime, job, job.key) as client:
        for groups, batch in batches.items():
            if listings >= LISTINGS_A_TURN:
                raise Postpone(_PAUSE)
            listings, started = listings + len(groups), runtime.now()
            try:
                found = [each for group in sorted(groups) for each in _ask(client, group, batch, started)]
            except (AzureError, ValueError, LookupError, TypeError, AttributeError) as error:
                log.warning("the Activity Log of %s could not be read: %s", job.key, failures.explain(error))
                postpone_if_throttled(runtime, job.key, error)
                is_general = failures.is_refusal(error) or failures.is_passing(error)
                _store_failure(runtime, job.key, None if is_general else batch, failures.is_refusal(error))
                if is_general:
                    return
            else:
                _store(runtime, job.key, batch, found, started)
    if len(changes) == _CHANGES_A_TURN:
        raise Postpone(_PAUSE)


def _is_due(now: datetime) -> ColumnElement[bool]:
    # It lies further ahead only after the clock was set back.
    return (AzureChange.ask_at <= now) | (AzureChange.ask_at > now + 2 * _AFTER_FAILURE)


def _is_open(subscription_id: str) -> ColumnElement[bool]:
    return (AzureChange.subscription_id == subscription_id) & AzureChange.ask_at.is_not(None)


def _group_of(resource_id: str) -> str:
    return resource_id.split("/")[4]


def _ask(client: ArmClient, group: str, changes: Sequence[AzureChange], now: datetime) -> list[Operation]:
    """Azure's filter takes one resource or one group."""
    only, *others = {each for change in changes for each in change.resources if _group_of(each) == group}
    end = min(now, max(change.until for change in changes) + _COMPLETE_AFTER)
    start = min(end, *(change.since for change in changes)) - _OVERLAP
    scope = ("resourceGroupName", group) if others else ("resourceUri", only)
    return operations(client.activity_log(start, end + timedelta(seconds=1), *scope))


def _store(
    runtime: Runtime, subscription_id: str, changes: Iterable[AzureChange], found: list[Operation], asked_at: datetime
) -> None:
    these = select(AzureChange).where(AzureChange.id.in_([change.id for change in changes]))
    with runtime.transaction() as db:
        rights.note(db, subscription_id, "activity-log", is_refused=False)
        for row in db.scalars(these.order_by(AzureChange.id).with_for_update()).all():
            is_complete, had_writers = asked_at >= row.until + _COMPLETE_AFTER, bool(row.writes)
            # Each answer covers the whole time, so it replaces the last.
            row.writes = _writes(row, found, is_complete)
            row.state, row.ask_at = ("complete", None) if is_complete else ("pending", asked_at + _ASK_EVERY)
            # Mail names the first writer at once, and all who follow together.
            if count_writers(row) > row.mailed_writers and (is_complete or not had_writers):
                row.news_at = row.news_at or runtime.now()


def _writes(change: AzureChange, found: list[Operation], is_complete: bool) -> list[dict[str, object]]:
    """A write that has not ended may still fail, so it counts only once nothing more is expected."""
    return [
        Write(
            caller=each.caller,
            at=each.began,
            operation=each.name,
            correlation_id=each.correlation_id,
            resource=change.resources[each.resource_id],
        ).model_dump(mode="json")
        for each in found
        if each.resource_id in change.resources
        and each.began <= change.until
        and (each.ended > change.since if each.ended else is_complete)
    ]


def _store_failure(
    runtime: Runtime, subscription_id: str, changes: Iterable[AzureChange] | None, is_refused: bool
) -> None:
    """Without `changes`, it holds for all of the subscription, so that one request stands for them all."""
    now, these = runtime.now(), update(AzureChange).where(_is_open(subscription_id))
    if changes is not None:
        these = these.where(AzureChange.id.in_([change.id for change in changes]))
    with runtime.transaction() as db:
        if is_refused:
            rights.note(db, subscription_id, "activity-log", is_refused=True)
        db.execute(these.values(state="refused" if is_refused else "failed", ask_at=now + _AFTER_FAILURE))
        # After a 403 it keeps asking, since only a success takes the missing right off the Azure page.
        if not is_refused:
            db.execute(these.where(AzureChange.until < now - _GIVE_UP_AFTER).values(ask_at=None))
