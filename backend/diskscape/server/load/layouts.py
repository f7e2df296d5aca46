"""The layouts that a host has had. Samples are held against the volumes and limits of their own time."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from operator import lt
from typing import NamedTuple

from pydantic import TypeAdapter
from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from diskscape.core.model import host as model
from diskscape.core.model.load import Load
from diskscape.core.performance.load.episodes import find_episodes
from diskscape.core.performance.load.layout import LoadLayout, load_layout
from diskscape.core.performance.load.readings import LONGEST_DIP
from diskscape.core.sources.capture import Capture
from diskscape.server.benchmarks.host_at import host_in
from diskscape.server.db.hosts import Host
from diskscape.server.db.load import StoredLayout
from diskscape.server.db.reports import Report
from diskscape.server.load.blocks import last_unbroken_start
from diskscape.server.runtime import Runtime
from diskscape.server.settings import REPORT_INTERVAL

_LAYOUT = TypeAdapter(LoadLayout)
_SECOND, _LONGEST_PAUSE = timedelta(seconds=1), timedelta(seconds=LONGEST_DIP)
_OF_HOST = select(StoredLayout).filter_by(host_id=bindparam("host")).order_by(StoredLayout.since, StoredLayout.id)


@dataclass(frozen=True)
class Seen:
    """A host at one moment."""

    at: datetime
    host: model.Host
    layout: LoadLayout

    @cached_property
    def digest(self) -> str:
        """Other changes, such as a role or a larger file system, must not cut an episode in two."""
        return hashlib.sha256(repr((self.layout.meters, sorted(self.layout.keys.items()))).encode()).hexdigest()


class Epoch(NamedTuple):
    """A part of a period with one layout. Its times are in seconds since 1970."""

    since: int
    until: int
    layout: LoadLayout


def seen_in(db: Session, runtime: Runtime, host: Host, report: Report, capture: Capture, at: datetime) -> Seen:
    """As this report shows the host, with what Azure said of its VM at that time."""
    inputs = host_in(db, runtime, host, report, capture, at, all_stores=True)
    return Seen(at, inputs.host, load_layout(inputs.host, inputs.limits))


def rows_of(db: Session, host_id: int) -> list[StoredLayout]:
    return list(db.scalars(_OF_HOST, {"host": host_id}))


def record(db: Session, host_id: int, seen: Seen, load: Load | None) -> None:
    """A new layout also counts for the samples that came with it, since their last break."""
    rows, at, layout = rows_of(db, host_id), seen.at, _LAYOUT.dump_python(seen.layout, mode="json")
    before = next((row for row in reversed(rows) if row.since <= at), None)
    after = next((row for row in rows if row.since > at), None)
    if before and before.digest == seen.digest:
        if at >= before.seen_until:
            before.seen_until, before.layout = at, layout
        return
    since = min(datetime.fromtimestamp(last_unbroken_start(load), UTC), at) if load else at
    if load and before and since <= before.seen_until + _LONGEST_PAUSE:
        earlier = _LAYOUT.validate_python(before.layout)
        # The host has kept running, which it cannot do through a change of the VM's size.
        if seen.layout.vm.size in (None, earlier.vm.size):
            if at < before.seen_until + 1.5 * REPORT_INTERVAL and _shows_less(seen.layout, earlier):
                # Perhaps a command failed once. If the next report shows no more, that one counts.
                return
            # Disks are changed when they are too slow. While the load sat at their old limit, they had not been yet.
            held = find_episodes(load.between(since.timestamp(), load.end), earlier)
            since = min(max([since, *(episode.end for episode in held)]), at)
    if before and before.seen_until > at:
        # A late report shows that another layout lay in between.
        since, resumed = max(since, before.since), {"digest": before.digest, "layout": before.layout}
        db.add(StoredLayout(host_id=host_id, since=at + _SECOND, seen_until=before.seen_until, **resumed))
        before.seen_until, after = since, None
    elif before:
        since = max(since, before.seen_until)
    if after and after.digest == seen.digest:
        after.since = since
    else:
        db.add(StoredLayout(host_id=host_id, since=since, seen_until=at, digest=seen.digest, layout=layout))


def _shows_less(layout: LoadLayout, earlier: LoadLayout) -> bool:
    def counts(each: LoadLayout) -> tuple[int, int]:
        return sum(bool(meter.base) for meter in each.meters), sum(map(len, each.keys.values()))

    return any(map(lt, counts(layout), counts(earlier)))


class Layouts:
    """Those of one host. Each is read when it is first needed."""

    def __init__(self, db: Session, host_id: int) -> None:
        self._rows, self._read = rows_of(db, host_id), dict[int, LoadLayout]()

    def epochs(self, since: int, until: int) -> Iterator[Epoch]:
        """Oldest first."""
        changes = [min(max(int(row.since.timestamp()), since), until) for row in self._rows[1:]]
        for row, start, end in zip(self._rows, [since, *changes], [*changes, until], strict=False):
            if start < end:
                if row.id not in self._read:
                    self._read[row.id] = _LAYOUT.validate_python(row.layout)
                yield Epoch(start, end, self._read[row.id])
