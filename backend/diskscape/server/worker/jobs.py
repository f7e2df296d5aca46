"""Does one piece of owed work under a lease, and finds the work that time alone makes due."""

import logging
import uuid
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial

from sqlalchemy import bindparam, func, select, update

from diskscape.server.alerts.delivery import deliver_messages
from diskscape.server.alerts.tasks import owe_due_alerts, write_alerts
from diskscape.server.azure import schedule
from diskscape.server.azure.lookups import owe_due_lookups, read_activity_log
from diskscape.server.azure.tasks import read_vm, sweep_subscription
from diskscape.server.db import owed
from diskscape.server.db.owed import LEASE, OwedWork, Work
from diskscape.server.discovery.tasks import discover
from diskscape.server.golive.tasks import review_golive
from diskscape.server.history.retention import owe_due_thinning, thin_history
from diskscape.server.judging.tasks import judge_host, owe_due_judging
from diskscape.server.load.tasks import take_load
from diskscape.server.monitor.tasks import owe_due_metrics, read_metrics
from diskscape.server.monthly.statuses import record_ok_systems
from diskscape.server.monthly.tasks import mail_monthly_reports, owe_due_reports
from diskscape.server.prices.tasks import owe_due_prices, read_azure_prices
from diskscape.server.runtime import Job, Postpone, Runtime
from diskscape.server.waivers.tasks import owe_due_waivers, review_waivers

log = logging.getLogger(__name__)

HOSTS_AT_ONCE = 20
"""So many hosts share one message and one lease, which cost more than judging an unchanged host does."""
_TURN = timedelta(seconds=15)
_RENEW_AFTER = timedelta(seconds=2)


def _judge_many(runtime: Runtime, job: Job) -> None:
    """The latest owed go first, so that what a sweep found does not wait behind a change of policy."""
    started = runtime.now()
    waiting = select(OwedWork.key).where(OwedWork.in_bulk)
    # It works in turns, so that a worker can stop.
    while abs((now := runtime.now()) - started) < _TURN:
        # Not `reading`, whose rollback would make the driver drop the connection's prepared statements.
        with runtime.transaction() as db:
            due = waiting.where(owed.is_due(now)).order_by(OwedWork.send_at.desc())
            if not (keys := db.scalars(due.limit(HOSTS_AT_ONCE)).all()):
                if db.scalar(waiting.limit(1)) is None:
                    return
                break
        run(runtime, Work.JUDGE_HOST, *keys)
        job.renew_lease()
    raise Postpone(timedelta(0))


HANDLERS: dict[Work, Callable[[Runtime, Job], None]] = {
    Work.JUDGE_HOST: judge_host,
    Work.JUDGE_MANY: _judge_many,
    Work.SWEEP_SUBSCRIPTION: sweep_subscription,
    Work.READ_VM: read_vm,
    Work.READ_ACTIVITY_LOG: read_activity_log,
    Work.READ_METRICS: read_metrics,
    Work.READ_PRICES: read_azure_prices,
    Work.DISCOVER: discover,
    Work.WRITE_ALERTS: write_alerts,
    Work.DELIVER_MESSAGES: deliver_messages,
    Work.TAKE_LOAD: take_load,
    Work.THIN_HISTORY: thin_history,
    Work.REVIEW_GOLIVE: review_golive,
    Work.MAIL_MONTHLY_REPORTS: mail_monthly_reports,
    Work.REVIEW_WAIVERS: review_waivers,
}
_LONGEST_BACK_OFF = timedelta(seconds=30)
# Rows are locked in the order in which `owe_judging` locks them, so that the two cannot wait for each other.
_THESE = (
    select(OwedWork.key)
    .where(OwedWork.kind == bindparam("of_kind"), OwedWork.key.in_(bindparam("keys")))
    .order_by(func.length(OwedWork.key), OwedWork.key)
    .with_for_update()
)
_MINE = _THESE.where(OwedWork.holder == bindparam("me"))
_OF_KIND = update(OwedWork).where(OwedWork.kind == bindparam("of_kind"))
_CLAIM = (
    _OF_KIND.where(
        OwedWork.key.in_(_THESE.where(owed.is_free(bindparam("now"), bindparam("furthest"))).correlate(None))
    )
    .values(holder=bindparam("me"))
    .returning(OwedWork.key, OwedWork.generation)
)
_RENEW = _OF_KIND.where(OwedWork.key.in_(_MINE.correlate(None))).returning(OwedWork.key)
_HELD = _MINE.with_only_columns(OwedWork)


def run(runtime: Runtime, kind: Work, *keys: str) -> None:
    """Safe to call twice, or for work that is done: whoever does not get the lease does nothing."""
    mine, leased_at = {"of_kind": kind, "keys": keys, "me": uuid.uuid4().hex}, runtime.now()
    with runtime.engine.begin() as connection:
        times = {"now": leased_at, "furthest": leased_at + owed.FURTHEST, "leased_until": leased_at + LEASE}
        generations = dict(connection.execute(_CLAIM, mine | times).all())
    if not generations:
        return
    held = set(generations)

    def renew_lease(key: str) -> None:
        nonlocal leased_at, held
        if abs((now := runtime.now()) - leased_at) >= _RENEW_AFTER:
            with runtime.engine.begin() as connection:
                held = set(connection.scalars(_RENEW, mine | {"leased_until": now + LEASE}))
            leased_at = now
        if key not in held:
            # This worker stood still, and another took over. What it was about to store or send is out of date.
            raise Postpone(timedelta(0))

    setbacks: dict[str, Exception] = {}
    for key in filter(generations.__contains__, dict.fromkeys(keys)):
        try:
            renew_lease(key)
            HANDLERS[kind](runtime, Job(key, partial(renew_lease, key), generations[key]))
        except Postpone as postponed:
            setbacks[key] = postponed
        except Exception as error:
            log.exception("%s %s failed and will be tried again", kind, key)
            setbacks[key] = error
    with runtime.transaction() as db:
        for row in db.scalars(_HELD, mine).all():
            if row.key not in setbacks and row.generation == generations[row.key]:
                db.delete(row)
                continue
            row.holder = row.leased_until = None
            if row.key in setbacks:
                _try_later(row, setbacks[row.key], runtime.now())
            else:
                owed.deliver_after_commit(db, kind, row.key)


def _try_later(row: OwedWork, setback: Exception, now: datetime) -> None:
    if isinstance(setback, Postpone):
        # A handler that is called too early postpones again.
        row.send_at = now + min(setback.delay, LEASE)
    else:
        row.failures += 1
        row.send_at = now + min(timedelta(seconds=2 ** min(row.failures - 1, 10)), _LONGEST_BACK_OFF)


def tick(runtime: Runtime) -> None:
    for find_configured_work in (
        schedule.owe_due_sweeps,
        owe_due_prices,
        owe_due_metrics,
        owe_due_lookups,
        owe_due_alerts,
    ):
        with runtime.transaction() as db:
            find_configured_work(db, runtime.settings, runtime.now())
    for find_work in (
        owe_due_judging,
        owe_due_thinning,
        owe_due_waivers,
        owe_due_reports,
        owed.resend_leftovers,
        record_ok_systems,
    ):
        with runtime.transaction() as db:
            find_work(db, runtime.now())
