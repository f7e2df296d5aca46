"""Each volume's use by hour and day, which is all that the rules and the diagram read of the samples."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from diskscape.core.model.load import LoadHistory, Use
from diskscape.core.performance.load.use import QUARTER, hourly_use, merged
from diskscape.server.db.load import LoadDay, LoadEpisode
from diskscape.server.load.blocks import DAY, HOUR, HOURS, first_day_for_rules
from diskscape.server.load.episodes import EPISODE, Found, as_episodes, rows_touching, seconds_of, time_of
from diskscape.server.load.layouts import Layouts
from diskscape.server.load.merging import Merge

RECENT = timedelta(hours=24)
_SINCE = (LoadDay.host_id == bindparam("host"), LoadDay.start >= bindparam("since"))
_WHOLE = select(LoadDay.whole).where(*_SINCE).order_by(LoadDay.start)
_HOURS = select(LoadDay.start, LoadDay.hours).where(*_SINCE, LoadDay.start < bindparam("until"))
_EPISODES = (
    select(LoadEpisode.view)
    .where(LoadEpisode.host_id == bindparam("host"), LoadEpisode.ended_at > bindparam("since"))
    .order_by(LoadEpisode.started_at, LoadEpisode.id)
)


def history_of(db: Session, host_id: int, now: datetime) -> LoadHistory:
    days = defaultdict(list)
    for whole in db.scalars(_WHOLE, {"host": host_id, "since": first_day_for_rules(now)}):
        for volume, figures in whole.items():
            days[volume].append(Use(*figures))
    views = db.scalars(_EPISODES, {"host": host_id, "since": now - RECENT})
    return LoadHistory([EPISODE.validate_python(view) for view in views], dict(days))


def recent_use(db: Session, host_id: int, now: datetime) -> dict[str, Use]:
    since, uses = seconds_of(now - RECENT), defaultdict[str, list[Use]](list)
    for _, hours in db.execute(_HOURS, {"host": host_id, "since": HOURS.floor(since), "until": seconds_of(now)}):
        for volume, rows in hours.items():
            uses[volume] += [use for use in map(Use._make, rows) if use.start + HOUR > since and use.sampled]
    return {volume: merged(own, since) for volume, own in uses.items() if own}


def changed_days(
    db: Session, host_id: int, merge: Merge, layouts: Layouts, hours: range, found: Found, now: datetime
) -> Iterator[dict[str, object]]:
    """The rows of `load_days` after these hours have changed, and with them perhaps the episodes around."""
    since, until = hours.start, hours.stop + HOUR
    if found.added or found.removed:
        since, until = min(since, found.since - found.since % HOUR), max(until, found.until - found.until % -HOUR)
    if (since := max(since, first_day_for_rules(now))) >= until:
        return
    rows = rows_touching(db, host_id, since - QUARTER, until)
    beside = [row for row in rows if row.ended_at <= time_of(found.since) or row.started_at >= time_of(found.until)]
    episodes, fresh = [*found.current, *as_episodes(beside)], defaultdict[tuple[str, int], list[Use]](list)
    for epoch in layouts.epochs(since - QUARTER, until):
        if load := merge.detail(epoch.since, epoch.until):
            for volume, uses in hourly_use(load, epoch.layout, episodes).items():
                for use in uses:
                    if since <= use.start < until:
                        fresh[volume, use.start].append(use)
    stored = dict(db.execute(_HOURS, {"host": host_id, "since": HOURS.floor(since), "until": until}).all())
    for day in sorted({HOURS.floor(hour) for _, hour in fresh}):
        by_volume = {key: {row[0]: Use(*row) for row in own} for key, own in stored.get(day, {}).items()}
        for (volume, hour), parts in fresh.items():
            own, use = by_volume.setdefault(volume, {}), merged(parts, hour)
            # Thinned samples say less than those from which the stored hour was made.
            if day <= hour < day + DAY and (
                hour not in own or use.sampled > own[hour].sampled or merge.is_in_full_detail(hour, hour + HOUR)
            ):
                own[hour] = use
        kept = {volume: sorted(own.values()) for volume, own in by_volume.items() if own}
        whole = {volume: merged(own, day) for volume, own in kept.items()}
        yield {"host_id": host_id, "start": day, "hours": kept, "whole": whole}
