"""Decides which alerts share a message: per system as a rule, and in one summary when much has one cause."""

from collections.abc import Container
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise

from sqlalchemy import exists, func, select
from sqlalchemy.orm import Session

from diskscape.core.model.grouping import grouped
from diskscape.core.rules import rules_that
from diskscape.server.alerts.pending import PendingAlert, hold
from diskscape.server.db.azure import Subscription
from diskscape.server.db.hosts import AgentCredential, Host
from diskscape.server.db.judging import Finding
from diskscape.server.db.owed import OwedWork, Work
from diskscape.server.judging.inputs import NEVER_JUDGED
from diskscape.server.settings import INTERVALS_UNTIL_STALE, REPORT_INTERVAL
from diskscape.server.web import count

_SILENCE_RULES = rules_that(lambda rule: "time" in rule.varies_with)
_NEW_FOR = timedelta(minutes=10)
_SHORTEST_PAUSE = timedelta(seconds=5)
_LOOK_AGAIN = timedelta(seconds=1)
_TIME_TO_JUDGE = timedelta(minutes=2)
# Agents report at different minutes, so one outage shows over a whole interval.
_OUTAGE_SPREAD = REPORT_INTERVAL + _TIME_TO_JUDGE


@dataclass(frozen=True)
class Burst:
    """Alerts with a common cause. Each is weighed alone, so a roll-out never delays or buries a fault elsewhere."""

    headline: str
    most_mails: int
    """With more systems than this, it is one summary."""
    longest_wait: timedelta


DISCOVERY = Burst("Found in Azure", 1, timedelta(minutes=30))
ENROLMENT = Burst("New hosts", 5, timedelta(minutes=30))
POLICY = Burst("Policy changed", 1, timedelta(minutes=5))
UPGRADE = Burst("Diskscape upgraded", 1, timedelta(minutes=5))
SILENCE = Burst("Hosts fell silent", 3, _OUTAGE_SPREAD)
RETURN = Burst("Silent hosts", 3, _OUTAGE_SPREAD)
CATCH_UP = Burst("Already open", 3, timedelta(0))
EVIDENCE = Burst("Many changes", 10, timedelta(minutes=2))


@dataclass(frozen=True)
class Batch:
    alerts: list[PendingAlert]
    headline: str | None = None
    """Only a summary has one."""


def due_batches(db: Session, alerts: list[PendingAlert], grouping: timedelta, now: datetime) -> list[Batch]:
    """Whatever is not returned is held."""
    batches, apart = [], []
    is_upgrading = any(each.alert.cause == "upgrade" and each.item.is_news for each in alerts)
    first_sweeps = set(db.scalars(select(Subscription.first_sweep_at))) - {None} if alerts else set()
    discovered = {id(each) for each in alerts if _is_of_first_look(each, first_sweeps)}
    bursts = grouped(alerts, lambda each: _burst_of(each, is_upgrading, id(each) in discovered))
    for burst, members in bursts.items():
        longest_wait = DISCOVERY.longest_wait if burst is UPGRADE and discovered else burst.longest_wait
        if now < _oldest(members) + longest_wait and _more_is_coming(db, burst, members, grouping, now):
            for each in members:
                hold(each.alert, "burst", now + _LOOK_AGAIN)
        elif len({each.impact.group for each in members}) > burst.most_mails:
            batches.append(Batch(members, burst.headline))
        else:
            apart += members
    due = []
    for batch in (*batches, *map(Batch, grouped(apart, lambda each: each.impact.group).values())):
        if (due_at := _oldest(batch.alerts) + grouping) <= now:
            due.append(batch)
        else:
            for each in batch.alerts:
                hold(each.alert, "grouping", due_at)
    return due


def _oldest(alerts: list[PendingAlert]) -> datetime:
    return min(each.since for each in alerts)


def _is_of_first_look(pending: PendingAlert, first_sweeps: Container[datetime | None]) -> bool:
    """Whether it comes from a VM's discovery, or from the first sweep of a subscription whose hosts report."""
    cause, entry = pending.alert.cause, pending.item.entry
    is_of_first_sweep = (entry.ended_at or entry.since) in first_sweeps and entry.state != "worsened"
    return cause == "discovery" or (cause == "sweep" and is_of_first_sweep)


def _burst_of(pending: PendingAlert, is_upgrading: bool, is_discovered: bool) -> Burst:
    alert = pending.alert
    if not pending.item.is_news:
        return CATCH_UP
    if is_discovered:
        return UPGRADE if is_upgrading else DISCOVERY
    if alert.cause in ("policy", "upgrade"):
        return POLICY if alert.cause == "policy" else UPGRADE
    if alert.rule in _SILENCE_RULES:
        return RETURN if alert.ending else SILENCE
    # A rule that compares hosts finds its faults only once the others have been judged too.
    if is_upgrading and alert.cause == "time":
        return UPGRADE
    # Azure is first asked about a host just after its first report, and its peers are judged again.
    is_new = (host := pending.impact.host).origin != "azure" and pending.since < host.created_at + _NEW_FOR
    follows_arrival = is_new and alert.cause in ("sweep", "time")
    return ENROLMENT if alert.cause == "first report" or follows_arrival else EVIDENCE


def _more_is_coming(db: Session, burst: Burst, alerts: list[PendingAlert], grouping: timedelta, now: datetime) -> bool:
    hosts = len({each.alert.host_id for each in alerts})
    if burst in (SILENCE, RETURN):
        expected = _about_to_fall_silent(db, now) if burst is SILENCE else _still_silent(db, alerts)
        if expected and hosts + expected > burst.most_mails:
            return True
    if burst is ENROLMENT and _is_rolling_out(db, grouping, now):
        return True
    if burst in (DISCOVERY, UPGRADE) and _is_discovering(db):
        return True
    is_wide = burst in (POLICY, UPGRADE) or hosts > burst.most_mails
    return is_wide and count(db, select(OwedWork).where(OwedWork.kind == Work.JUDGE_HOST)) > 0


def _is_discovering(db: Session) -> bool:
    """One statement, since each of these hands over to the next."""
    reading = exists().where(OwedWork.kind.in_([Work.SWEEP_SUBSCRIPTION, Work.DISCOVER, Work.JUDGE_MANY]))
    unchecked = exists().where(Host.origin == "azure", NEVER_JUDGED)
    return bool(db.scalar(select(reading | unchecked)))


def _is_rolling_out(db: Session, grouping: timedelta, now: datetime) -> bool:
    """The slower the hosts come, the longer the pause that shows the end."""
    # A host that was found in Azure arrives when its agent enrols.
    arrived_at = func.coalesce(AgentCredential.created_at, Host.created_at)
    recent = select(arrived_at).select_from(Host).outerjoin(AgentCredential).where(arrived_at > now - _NEW_FOR)
    arrivals = db.scalars(recent.where(Host.origin != "azure").order_by(arrived_at)).all()
    if len(arrivals) <= ENROLMENT.most_mails:
        return False
    pauses = sorted(later - earlier for earlier, later in pairwise(arrivals))
    usual_pause = pauses[len(pauses) // 2]
    return now < arrivals[-1] + max(grouping + _SHORTEST_PAUSE, usual_pause * 2)


def _about_to_fall_silent(db: Session, now: datetime) -> int:
    """It counts those that have just passed the limit too, as their judging may still be owed."""
    limit = now - REPORT_INTERVAL * INTERVALS_UNTIL_STALE
    is_late = Host.heard_at.between(limit - _TIME_TO_JUDGE, limit + REPORT_INTERVAL)
    is_known = exists().where(Finding.host_id == Host.id, Finding.rule.in_(_SILENCE_RULES), Finding.closed_at.is_(None))
    return count(db, select(Host).where(is_late, Host.retired_at.is_(None), ~is_known))


def _still_silent(db: Session, alerts: list[PendingAlert]) -> int:
    """Those that fell silent together with these."""
    times = [each.item.entry.since for each in alerts]
    together = Finding.opened_at.between(min(times) - _OUTAGE_SPREAD, max(times) + _OUTAGE_SPREAD)
    return count(db, select(Finding).where(Finding.rule.in_(_SILENCE_RULES), Finding.closed_at.is_(None), together))
