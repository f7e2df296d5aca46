"""The status of a landscape's systems at past times. A system was OK only if that was recorded at the time."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlalchemy import Select, insert, literal, select, update
from sqlalchemy.orm import Session

from diskscape.core.model.levels import Severity, Status, status_of
from diskscape.server.db.base import UtcDateTime
from diskscape.server.db.engine import lock
from diskscape.server.db.history import Stay
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import SystemState
from diskscape.server.db.monthly import OkPeriod
from diskscape.server.db.policy import System
from diskscape.server.landscape.systems import stale
from diskscape.server.monthly.problems import Problems

_CHECK_EVERY = timedelta(minutes=10)
# Less than two checks, so that a period cannot reach over one that the system failed.
_LONGEST_GAP = timedelta(minutes=19)

Statuses = dict[System, Status]


def _ok(now: datetime) -> Select[int]:
    return select(SystemState.system_id).where(SystemState.status == "ok", SystemState.system_id.not_in(stale(now)))


def record_ok_systems(db: Session, now: datetime) -> None:
    lock(db, "ok-periods")
    if db.scalar(select(OkPeriod.system_id).where(OkPeriod.until > now - _CHECK_EVERY, OkPeriod.until <= now).limit(1)):
        return
    going_on = update(OkPeriod).where(OkPeriod.until.between(now - _LONGEST_GAP, now), OkPeriod.system_id.in_(_ok(now)))
    db.execute(going_on.values(until=now).execution_options(synchronize_session=False))
    covered = select(OkPeriod.system_id).where(OkPeriod.since <= now, OkPeriod.until >= now)
    times = literal(now, UtcDateTime).label("since"), literal(now, UtcDateTime).label("until")
    fresh = _ok(now).where(SystemState.system_id.not_in(covered)).add_columns(*times)
    db.execute(insert(OkPeriod).from_select(["system_id", "since", "until"], fresh))


def statuses_at(
    db: Session, landscape_id: int, problems: Problems, times: Sequence[datetime], now: datetime
) -> dict[datetime, Statuses]:
    """Of the systems that had a host at each of the times, which are in order."""
    here = System.landscape_id == landscape_id
    systems = {each.id: each for each in db.scalars(select(System).where(here))}

    def between(since: datetime, until: datetime | None) -> Sequence[datetime]:
        return times[bisect_left(times, since) : bisect_left(times, until) if until else None]

    present, stays = defaultdict[str, set[datetime]](set), defaultdict[int, list[tuple[str, set[datetime]]]](list)
    for stay, retired_at in db.execute(
        select(Stay, Host.retired_at).join(Host).where(Host.landscape_id == landscape_id)
    ):
        during = set(between(stay.since, min(filter(None, (stay.left_at, retired_at)), default=None)))
        present[stay.sid] |= during
        stays[stay.host_id].append((stay.sid, during))

    faulty = defaultdict[tuple[str, Severity], set[datetime]](set)
    for problem in problems.phases:
        during = set(between(problem.since, problem.until))
        for waiver in problems.waivers.get(problem.id, ()):
            during.difference_update(between(*waiver))
        # A finding that names no SID counts for every system of its host.
        for sid, there in [(sid, during) for sid in problem.sids] or stays[problem.host_id]:
            faulty[sid, problem.severity] |= during & there

    earned = defaultdict[int, set[datetime]](set)
    for period in db.scalars(select(OkPeriod).join(System).where(here, OkPeriod.until >= times[0])):
        earned[period.system_id].update(times[bisect_left(times, period.since) : bisect_right(times, period.until)])

    def status(system: System, at: datetime) -> Status:
        sids = [systems[each].sid for each in system.included_ids if each in systems]
        severities: tuple[Severity, ...] = ("critical", "warning")
        found = (each for each in severities if any(at in faulty[sid, each] for sid in sids))
        return status_of(found, is_earned=at in earned[system.id])

    past = {at: {each: status(each, at) for each in systems.values() if at in present[each.sid]} for at in times}
    # The present is known exactly, and is the same as on the landscape's page.
    states = db.execute(
        select(System, SystemState.status, System.id.in_(_ok(now).correlate(None)))
        .select_from(System)
        .join(SystemState)
        .where(here)
    )
    return past | {now: {each: "unknown" if said == "ok" and not is_ok else said for each, said, is_ok in states}}
