"""Answers what the load of a host or a system was, and whether the disks held it up."""

from datetime import datetime, timedelta
from typing import IO, get_args
from zoneinfo import ZoneInfo

from sqlalchemy import Text, cast, func, select
from sqlalchemy.orm import Session

from diskscape.core.model.load import VM_UNCACHED
from diskscape.core.performance.load.verdict import Answer, verdict
from diskscape.core.sources.load.options import Options
from diskscape.core.sources.parsing import Unreadable
from diskscape.server.accounts.auth import Caller
from diskscape.server.db.audit import audit
from diskscape.server.db.base import existing
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import Membership, Snapshot
from diskscape.server.db.landscapes import Landscape
from diskscape.server.db.load import LoadEpisode, LoadState
from diskscape.server.db.policy import System
from diskscape.server.errors import Invalid
from diskscape.server.load import blocks, days, graphs, periods, uploads
from diskscape.server.load.episodes import as_episodes, seconds_of, time_of, touching
from diskscape.server.load.layouts import Layouts
from diskscape.server.load.schemas import (
    EpisodeOut,
    HostVerdictOut,
    LoadChangeOut,
    LoadOut,
    PeakOut,
    PeriodIn,
    RecordingIn,
    RecordingOut,
    SeriesOut,
    ThrottledOut,
    VerdictOut,
)
from diskscape.server.web import Page, Paging, count

_SOURCES = {"sampler": "the agent's sampler", "file": "a recording", "monitor": "Azure Monitor"}
_WORST_FIRST = get_args(Answer)
_MOST_MARKS, _MOST_SYSTEMS, _MOST_VERDICTS = 100, 5, 3


def get_verdict(caller: Caller, host_id: int | None, system_id: int | None, period: PeriodIn, zone: str) -> VerdictOut:
    with caller.reading() as db:
        hosts = periods.hosts_of(db, host_id, system_id)
        found = [_verdict(db, host, *periods.period_of(db, host, period, caller.now), ZoneInfo(zone)) for host in hosts]
    # Of two hosts of which nothing can be said, the one with samples has graphs to show.
    found.sort(key=lambda each: (_WORST_FIRST.index(each.answer), each.last_sample_at is None))
    return VerdictOut(answer=found[0].answer if found else "unknown", hosts=found)


def _verdict(db: Session, host: Host, since: datetime, until: datetime, zone: ZoneInfo) -> HostVerdictOut:
    load, parts = blocks.read(db, host.id, seconds_of(since), seconds_of(until)).load, []
    episodes = as_episodes(db.scalars(touching(host.id, since, until).order_by(LoadEpisode.started_at)).all())
    for epoch in Layouts(db, host.id).epochs(seconds_of(since), seconds_of(until)):
        parts.append(verdict(load, epoch.layout, time_of(epoch.since), time_of(epoch.until), episodes, zone))
    answer = min((part.answer for part in parts), key=_WORST_FIRST.index, default="unknown")
    worst = [part for part in parts if part.answer == answer][-_MOST_VERDICTS:]
    texts = [part.text for part in worst]
    if len(parts) > 1:
        texts.append("The disks or their limits changed in this period, so each part was checked by itself.")
    state, text = db.get(LoadState, host.id), " ".join(dict.fromkeys(texts))
    return HostVerdictOut(
        id=host.id,
        name=host.name,
        since=since,
        until=until,
        answer=answer,
        text=text or "No load is on record, so it is not known whether it was the disks.",
        advice=worst[-1].advice if worst else [],
        doubts=list(dict.fromkeys(doubt for part in parts for doubt in part.doubts if doubt not in text)),
        last_sample_at=state.last_sample_at if state else None,
        problems=state.problems if state else {},
    )


def get_load(caller: Caller, host_id: int, period: PeriodIn) -> LoadOut:
    with caller.reading() as db:
        host = existing(db, Host, host_id, "host")
        since, until = periods.period_of(db, host, period, caller.now)
        stored = blocks.read(db, host.id, seconds_of(since), seconds_of(until))
        load, inside = graphs.in_few_points(stored.load, since, until), touching(host.id, since, until)
        longest = db.scalars(inside.order_by(LoadEpisode.seconds.desc(), LoadEpisode.id).limit(_MOST_MARKS))
        episodes = sorted(map(_episode, longest), key=lambda episode: episode.start)
        series = graphs.series_of(load, periods.by_layout(db, host, load, since, until), since, until)
        return LoadOut(
            since=since,
            until=until,
            starts=list(load.starts),
            lengths=list(load.lengths),
            sources=[label for source, label in _SOURCES.items() if source in stored.sources],
            series=sorted(series, key=lambda each: _interest(each, episodes)),
            episodes=episodes,
            episode_total=count(db, inside),
            changes=_changes(db, host.id, since, until),
        )


def _interest(series: SeriesOut, episodes: list[EpisodeOut]) -> tuple[bool, ...]:
    """The VM leads, then the volumes that caused an episode, then the database's. The cached limit seldom matters."""
    is_reached = any(limit.startswith(series.key) for episode in episodes for limit in episode.limits)
    leads = series.key == VM_UNCACHED or is_reached
    is_cause = any(episode.mounts[:1] == [series.key] for episode in episodes)
    return not leads, not is_cause, series.role != "log", series.role != "data"


def _changes(db: Session, host_id: int, since: datetime, until: datetime) -> list[LoadChangeOut]:
    changed = select(Snapshot.id, Snapshot.at, Snapshot.changes).filter_by(host_id=host_id, kind="changed")
    rows = db.execute(changed.where(Snapshot.at.between(since, until)).order_by(Snapshot.at.desc()).limit(_MOST_MARKS))
    return [LoadChangeOut(id=id, at=at, text="; ".join(each["text"] for each in changes)) for id, at, changes in rows]


def _episode(row: LoadEpisode) -> EpisodeOut:
    return EpisodeOut(id=row.id, **vars(*as_episodes([row])))


def list_episodes(caller: Caller, host_id: int, paging: Paging) -> Page[EpisodeOut]:
    with caller.reading() as db:
        own = select(LoadEpisode).filter_by(host_id=existing(db, Host, host_id, "host").id)
        rows = db.scalars(paging.of(own.order_by(LoadEpisode.started_at.desc(), LoadEpisode.id)))
        return Page(items=[_episode(row) for row in rows], total=count(db, own))


def list_peaks(caller: Caller, host_id: int) -> list[PeakOut]:
    with caller.reading() as db:
        recent = days.recent_use(db, existing(db, Host, host_id, "host").id, caller.now)
    return [PeakOut(volume=key, iops=use.peak_iops, bytes_per_s=use.peak_throughput) for key, use in recent.items()]


def list_throttled(caller: Caller) -> list[ThrottledOut]:
    sids, seconds = cast(LoadEpisode.sids, Text), func.sum(LoadEpisode.seconds).label("seconds")
    system = (System.id, System.sid, Landscape.name.label("landscape"))
    ranked = (
        select(*system, seconds, func.count().label("episodes"), func.max(LoadEpisode.ended_at).label("latest_at"))
        .select_from(LoadEpisode)
        .join(Membership, Membership.host_id == LoadEpisode.host_id)
        .join(System, System.id == Membership.system_id)
        .join(Landscape, Landscape.id == System.landscape_id)
        .where(LoadEpisode.ended_at > caller.now - timedelta(days=7))
        .where((sids == "[]") | sids.contains('"' + System.sid + '"'))
        .group_by(*system)
        .order_by(seconds.desc(), System.id)
    )
    with caller.reading() as db:
        return [ThrottledOut.model_validate(row) for row in db.execute(ranked.limit(_MOST_SYSTEMS))]


def add_recording(caller: Caller, host_id: int, stream: IO[bytes], given: RecordingIn) -> RecordingOut:
    with caller.reading() as db:
        host = existing(db, Host, host_id, "host")
    options = Options(ZoneInfo(given.zone), given.date_order, given.interval, given.start).for_file(given.name)
    try:
        tied = uploads.store_recording(caller.runtime, host, stream, options)
    except Unreadable as error:
        raise Invalid(f"The recording cannot be used: {error}.") from None
    stored = RecordingOut(since=time_of(tied.load.start), until=time_of(tied.load.end), notes=list(tied.notes))
    with caller.transaction() as db:
        audit(
            db, caller, "host.recording", host.name, after=stored.model_dump(mode="json", exclude={"notes"}), about=host
        )
    return stored
