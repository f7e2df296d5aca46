"""Decides which news travels together: per system as a rule, and in one summary when much has one cause."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise
from typing import TypeVar

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from diskscape.server.alerts.news import News, hold
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import Finding
from diskscape.server.db.owed import OwedWork, Work
from diskscape.server.settings import INTERVALS_UNTIL_STALE, REPORT_INTERVAL
from diskscape.server.web import count

_SILENT = "host-silent"
_NEW_FOR = timedelta(minutes=10)
_LULL = timedelta(seconds=5)
_LOOK_AGAIN = timedelta(seconds=1)
_TIME_TO_JUDGE = timedelta(minutes=2)
# Agents report at different minutes, so one outage shows over a whole interval.
_ONE_ROUND = REPORT_INTERVAL + _TIME_TO_JUDGE
Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class Wave:
    """News with a common cause. Each is weighed alone, so a roll-out never delays or buries a fault elsewhere."""

    headline: str
    most_mails: int
    """With more systems than this, it is one summary."""
    longest_wait: timedelta


ENROLMENT = Wave("New hosts", 5, timedelta(minutes=30))
POLICY = Wave("Policy changed", 1, timedelta(minutes=5))
UPGRADE = Wave("Diskscape upgraded", 1, timedelta(minutes=5))
SILENCE = Wave("Hosts fell silent", 3, _ONE_ROUND)
RETURN = Wave("Silent hosts", 3, _ONE_ROUND)
EVIDENCE = Wave("Many changes", 10, timedelta(minutes=2))


@dataclass(frozen=True)
class Batch:
    news: list[News]
    headline: str | None = None
    """Only a summary has one."""


def due_batches(db: Session, news: list[News], grouping: timedelta, now: datetime) -> list[Batch]:
    """Whatever is not returned is held."""
    batches, apart = [], []
    for wave, members in _grouped(news, _wave_of).items():
        if now < _oldest(members) + wave.longest_wait and _more_is_coming(db, wave, members, grouping, now):
            for each in members:
                hold(each.alert, "burst", now + _LOOK_AGAIN)
        elif len({each.place.group for each in members}) > wave.most_mails:
            batches.append(Batch(members, wave.headline))
        else:
            apart += members
    due = []
    for batch in (*batches, *map(Batch, _grouped(apart, lambda each: each.place.group).values())):
        if (due_at := _oldest(batch.news) + grouping) <= now:
            due.append(batch)
        else:
            for each in batch.news:
                hold(each.alert, "grouping", due_at)
    return due


def _grouped(news: Iterable[News], key: Callable[[News], Key]) -> dict[Key, list[News]]:
    groups = defaultdict(list)
    for each in news:
        groups[key(each)].append(each)
    return groups


def _oldest(news: list[News]) -> datetime:
    return min(each.since for each in news)


def _wave_of(news: News) -> Wave:
    alert = news.alert
    if alert.cause in ("policy", "upgrade"):
        return POLICY if alert.cause == "policy" else UPGRADE
    if alert.rule == _SILENT:
        return RETURN if alert.ending else SILENCE
    # Azure is first asked about a host just after its first report, and its peers are judged again.
    follows_arrival = alert.cause in ("sweep", "time") and news.since < news.place.host.created_at + _NEW_FOR
    return ENROLMENT if alert.cause == "first report" or follows_arrival else EVIDENCE


def _more_is_coming(db: Session, wave: Wave, news: list[News], grouping: timedelta, now: datetime) -> bool:
    hosts = len({each.alert.host_id for each in news})
    if wave in (SILENCE, RETURN):
        expected = _about_to_fall_silent(db, now) if wave is SILENCE else _still_silent(db, news)
        if expected and hosts + expected > wave.most_mails:
            return True
    if wave is ENROLMENT and _is_rolling_out(db, grouping, now):
        return True
    is_wide = wave in (POLICY, UPGRADE) or hosts > wave.most_mails
    return is_wide and count(db, select(OwedWork).where(OwedWork.kind == Work.JUDGE_HOST)) > 0


def _is_rolling_out(db: Session, grouping: timedelta, now: datetime) -> bool:
    """The slower the hosts come, the longer the pause that shows the end."""
    arrivals = db.scalars(
        select(Host.created_at).where(Host.created_at > now - _NEW_FOR).order_by(Host.created_at)
    ).all()
    if len(arrivals) <= ENROLMENT.most_mails:
        return False
    pauses = sorted(later - earlier for earlier, later in pairwise(arrivals))
    usual_pause = pauses[len(pauses) // 2]
    return now < arrivals[-1] + max(grouping + _LULL, usual_pause * 2)


def _about_to_fall_silent(db: Session, now: datetime) -> int:
    """It counts those that have just passed the limit too, as their judging may still be owed."""
    limit = now - REPORT_INTERVAL * INTERVALS_UNTIL_STALE
    is_late = Host.heard_at.between(limit - _TIME_TO_JUDGE, limit + REPORT_INTERVAL)
    is_known = exists().where(Finding.host_id == Host.id, Finding.rule == _SILENT, Finding.closed_at.is_(None))
    return count(db, select(Host).where(is_late, Host.retired_at.is_(None), ~is_known))


def _still_silent(db: Session, news: list[News]) -> int:
    """Those that fell silent together with these."""
    times = [each.item.entry.since for each in news]
    together = Finding.opened_at.between(min(times) - _ONE_ROUND, max(times) + _ONE_ROUND)
    return count(db, select(Finding).where(Finding.rule == _SILENT, Finding.closed_at.is_(None), together))
