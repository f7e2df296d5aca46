"""The owed work that calls Azure. Each subscription is its own piece, so one that fails spoils no other."""

import logging
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import timedelta

from azure.core.exceptions import AzureError
from sqlalchemy.exc import SQLAlchemyError

from diskscape.server.azure import facts, failures, rights, shares
from diskscape.server.azure.client import ArmClient
from diskscape.server.azure.sweep import Sweep
from diskscape.server.db.alerts import note_sweep
from diskscape.server.db.azure import Subscription
from diskscape.server.db.owed import Work, owe
from diskscape.server.runtime import Job, Postpone, Runtime

log = logging.getLogger(__name__)

# Fewer than a worker has threads, so that a slow Azure never holds up judging.
_slots = threading.BoundedSemaphore(3)
_WAIT_FOR_SLOT = timedelta(seconds=1)
_RETRY_PASSING_FAULT = timedelta(minutes=2)
_MOST_WARNINGS = 10


@contextmanager
def connected(runtime: Runtime, job: Job, subscription_id: str) -> Iterator[ArmClient]:
    """For all owed work that calls Azure. It postpones the job while Azure wants a pause, or all slots are taken."""
    with runtime.reading() as db:
        subscription = db.get(Subscription, subscription_id)
    if subscription and subscription.throttled_until and subscription.throttled_until > runtime.now():
        raise Postpone(subscription.throttled_until - runtime.now())
    if not _slots.acquire(blocking=False):
        raise Postpone(_WAIT_FOR_SLOT)
    try:
        with closing(ArmClient(runtime.settings, subscription_id, job.renew_lease)) as client:
            yield client
    finally:
        _slots.release()


def postpone_if_throttled(runtime: Runtime, subscription_id: str, error: Exception) -> None:
    """The pause holds for all work on the subscription."""
    if wait := failures.retry_after(error, runtime.now()):
        with runtime.transaction() as db:
            if row := db.get(Subscription, subscription_id):
                row.throttled_until = runtime.now() + wait
        raise Postpone(wait) from None


def sweep_subscription(runtime: Runtime, job: Job) -> None:
    settings, started = runtime.settings, runtime.now()
    if job.key not in settings.azure_subscriptions:
        return
    try:
        with connected(runtime, job, job.key) as client:
            sweep = Sweep(runtime, client)
            observations, listings, center = sweep.subscription(), sweep.shares(), sweep.sap_center()
    except (Postpone, SQLAlchemyError):
        raise
    except Exception as error:
        _record_failure(runtime, job.key, error)
        return
    with runtime.transaction() as db:
        shares.store(db, job.key, listings, started, settings, runtime.now())
    with runtime.transaction() as db:
        facts.store(db, job.key, observations, started, settings, runtime.now())
        facts.store_unattached(db, job.key, sweep.unattached_disks, started)
        if center:
            facts.store_placings(db, job.key, center.placings, is_complete=center.error is None)
            if center.error is None or failures.is_refusal(center.error):
                rights.note(db, job.key, "sap-center", is_refused=center.error is not None)
        owe(db, Work.DISCOVER, job.key, runtime.now())
        row = db.get_one(Subscription, job.key)
        row.last_attempt_at = row.last_success_at = started
        row.first_sweep_at, row.step = row.first_sweep_at or started, None
        row.error, row.warnings, row.vm_count = None, sweep.warnings[:_MOST_WARNINGS], len(observations)
        row.next_sweep_at = started + settings.sweep_interval
        row.throttled_until = runtime.now() + sweep.throttled_for if sweep.throttled_for else None
        note_sweep(db, job.key, succeeded=True, now=runtime.now())


def _record_failure(runtime: Runtime, subscription_id: str, error: Exception) -> None:
    now, message = runtime.now(), failures.explain(error)
    log.warning("sweep of %s failed: %s", subscription_id, message, exc_info=not isinstance(error, AzureError))
    wait, interval = failures.retry_after(error, now), runtime.settings.sweep_interval
    with runtime.transaction() as db:
        row = db.get_one(Subscription, subscription_id)
        row.last_attempt_at, row.error, row.warnings, row.step = now, message, [], None
        note_sweep(db, subscription_id, succeeded=False, now=now)
        row.throttled_until = now + wait if wait else None
        row.next_sweep_at = now + (
            wait or (min(interval, _RETRY_PASSING_FAULT) if failures.is_passing(error) else interval)
        )


def read_vm(runtime: Runtime, job: Job) -> None:
    """A read that fails is not repeated: the next sweep, or the next report, asks again."""
    subscription_id, started = facts.subscription_of(job.key), runtime.now()
    if subscription_id not in runtime.settings.azure_subscriptions:
        return
    try:
        with connected(runtime, job, subscription_id) as client:
            observation = Sweep(runtime, client).single_vm(job.key)
    except (Postpone, SQLAlchemyError):
        raise
    except Exception as error:
        log.warning(
            "reading %s failed: %s", job.key, failures.explain(error), exc_info=not isinstance(error, AzureError)
        )
        postpone_if_throttled(runtime, subscription_id, error)
        return
    with runtime.transaction() as db:
        facts.store(db, subscription_id, [observation], started, runtime.settings, runtime.now())
