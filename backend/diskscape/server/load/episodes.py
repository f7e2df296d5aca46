"""Keeps episodes whole: those near new samples are found again, and replace the stored ones."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from pydantic import TypeAdapter
from sqlalchemy import BindParameter, Select, bindparam, select
from sqlalchemy.orm import Session

from diskscape.core.model.load import Episode
from diskscape.core.performance.load.episodes import CONTEXT, find_episodes
from diskscape.core.performance.load.layout import LoadLayout
from diskscape.core.performance.load.readings import SHORTEST
from diskscape.core.performance.load.wording import told
from diskscape.server.db.load import LoadEpisode
from diskscape.server.load.layouts import Layouts
from diskscape.server.load.merging import Merge

EPISODE = TypeAdapter(Episode)


def time_of(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


def seconds_of(time: datetime) -> int:
    return int(time.timestamp())


def touching(
    host_id: int | BindParameter[int],
    since: datetime | BindParameter[datetime],
    until: datetime | BindParameter[datetime],
) -> Select[LoadEpisode]:
    return select(LoadEpisode).where(
        LoadEpisode.host_id == host_id, LoadEpisode.ended_at > since, LoadEpisode.started_at < until
    )


_TOUCHING = touching(bindparam("host"), bindparam("since"), bindparam("until"))


def rows_touching(db: Session, host_id: int, since: int, until: int) -> Sequence[LoadEpisode]:
    return db.scalars(_TOUCHING, {"host": host_id, "since": time_of(since), "until": time_of(until)}).all()


def as_episodes(rows: Sequence[LoadEpisode]) -> list[Episode]:
    return [EPISODE.validate_python(row.view) for row in rows]


@dataclass(frozen=True)
class Found:
    since: int
    until: int
    """The period that was searched."""
    current: list[Episode]
    """All that touch it from now on."""
    added: list[LoadEpisode]
    removed: list[int]


def find_again(db: Session, host_id: int, merge: Merge, layouts: Layouts, since: int, until: int) -> Found:
    """An episode whose samples have been thinned stays as it is, since it could not be found as well again."""
    since, until = since - CONTEXT, until + CONTEXT
    while True:
        rows = rows_touching(db, host_id, since, until)
        open_rows = [it for it in rows if merge.is_in_full_detail(seconds_of(it.started_at), seconds_of(it.ended_at))]
        times = [since, until, *(seconds_of(time) for it in open_rows for time in (it.started_at, it.ended_at))]
        if (since, until) == (min(times), max(times)):
            break
        since, until = min(times), max(times)
    settled = as_episodes([row for row in rows if row not in open_rows])
    current, added, stale = list(settled), [], list(open_rows)
    for epoch in layouts.epochs(since - CONTEXT, until + CONTEXT):
        layout, load = epoch.layout, merge.detail(epoch.since, epoch.until)
        near = (
            each
            for each in (find_episodes(load, layout) if load else ())
            if seconds_of(each.end) > since and seconds_of(each.start) < until
        )
        for episode in (rest for each in near for rest in _beyond(each, settled)):
            current.append(episode)
            row = _row(host_id, episode, layout)
            if same := next((each for each in stale if each.view == row.view), None):
                stale.remove(same)
            else:
                added.append(row)
    return Found(since, until, current, added, [row.id for row in stale])


def _beyond(episode: Episode, settled: Sequence[Episode]) -> Iterator[Episode]:
    """What is left of it after the settled episodes of the same stores."""
    same = (
        it for it in settled if it.start < episode.end and episode.start < it.end and {*it.stores} & {*episode.stores}
    )
    if (start := max((each.end for each in same), default=None)) is None:
        yield episode
    elif (episode.end - start).total_seconds() >= SHORTEST:
        yield replace(
            episode, start=start, explanation=" ".join([told(start, episode.end, episode.headline), *episode.advice])
        )


def _row(host_id: int, episode: Episode, layout: LoadLayout) -> LoadEpisode:
    return LoadEpisode(
        host_id=host_id,
        started_at=episode.start,
        ended_at=episode.end,
        seconds=round(episode.seconds),
        sids=sorted({sid for volume in layout.volumes if volume.key in episode.mounts for sid in volume.sids}),
        view=EPISODE.dump_python(episode, mode="json"),
    )
