"""The one way in which samples from any source are stored."""

from collections.abc import Callable, Iterator
from datetime import timedelta

from sqlalchemy import delete
from sqlalchemy.orm import Session

from diskscape.core.model.load import Load
from diskscape.server.db.engine import lock, replace_rows
from diskscape.server.db.load import LoadBlock, LoadDay, LoadEpisode, LoadState
from diskscape.server.db.owed import owe_judging
from diskscape.server.load import blocks, days, episodes, layouts
from diskscape.server.load.blocks import DAY, HOUR, Source
from diskscape.server.load.episodes import time_of
from diskscape.server.load.layouts import Layouts, Seen
from diskscape.server.load.merging import Merge
from diskscape.server.runtime import Runtime

_MOST_AT_ONCE = 2200
"""Samples. It bounds the memory of one step, and the time between two renewals of a lease."""
_ROUTINE = timedelta(minutes=30)


def locked_state(db: Session, host_id: int) -> LoadState:
    lock(db, f"load:{host_id}")
    if (state := db.get(LoadState, host_id)) is None:
        db.add(state := LoadState(host_id=host_id, revision=0, problems={}))
    return state


def record_layout(db: Session, host_id: int, seen: Seen, load: Load | None = None) -> None:
    locked_state(db, host_id).revision += 1
    layouts.record(db, host_id, seen, load)


def store_load(
    runtime: Runtime,
    host_id: int,
    load: Load,
    source: Source,
    between_steps: Callable[[], None] = lambda: None,
) -> None:
    """Record a layout first. Storing the same samples again changes nothing, so a caller that fails may start over."""
    is_news = False
    for piece in _pieces(load):
        while (has_changed_episodes := _try(runtime, host_id, piece, source)) is None:
            between_steps()
        is_news |= has_changed_episodes
        between_steps()
    # The next report shows routine samples to the rules. Checking the host twice would double its cost.
    if load and (is_news or time_of(load.start) < runtime.now() - _ROUTINE):
        with runtime.transaction() as db:
            owe_judging(db, [host_id], runtime.now())


def _pieces(load: Load) -> Iterator[Load]:
    for _, day in blocks.split(load, DAY):
        yield from [day] if len(day) <= _MOST_AT_ONCE else (part for _, part in blocks.split(day, 6 * HOUR))


def _try(runtime: Runtime, host_id: int, load: Load, source: Source) -> bool | None:
    """Whether episodes changed. None if another writer came between reading and writing."""
    now = runtime.now()
    # It ends with a commit, since a rollback would make the driver drop the connection's prepared statements.
    with runtime.reading() as db, db.begin():
        revision, merge = db.get_one(LoadState, host_id).revision, Merge(db, host_id)
        if not (hours := merge.add(load, source)):
            return False
        known = Layouts(db, host_id)
        found = episodes.find_again(db, host_id, merge, known, load.start, load.end)
        changed_days = list(days.changed_days(db, host_id, merge, known, hours, found, now))
    changed_blocks = [
        {
            "host_id": host_id,
            "step": tier.step,
            "start": start,
            "expires_at": max(time_of(start + tier.period), now) + tier.kept,
            "sources": sorted(block.sources),
            "is_partly_thinned": block.is_partly_thinned,
            "data": data,
        }
        for (tier, start), (block, data) in merge.changed.items()
    ]
    with runtime.transaction() as db:
        if (state := locked_state(db, host_id)).revision != revision:
            return None
        last = state.last_sample_at
        state.revision, state.last_sample_at = revision + 1, max(filter(None, [last, time_of(load.end)]))
        replace_rows(db, LoadBlock, *changed_blocks)
        replace_rows(db, LoadDay, *changed_days)
        if found.removed:
            db.execute(delete(LoadEpisode).where(LoadEpisode.id.in_(found.removed)))
        db.add_all(found.added)
        if last and last.timestamp() // HOUR < load.end // HOUR:
            blocks.drop_expired(db, host_id, now)
    return bool(found.added or found.removed)
