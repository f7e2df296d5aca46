"""Reads the packed samples of a host, at the finest step that is kept and that suits the period."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from itertools import pairwise
from typing import Literal, NamedTuple

from sqlalchemy import bindparam, delete, select
from sqlalchemy.orm import Session

from diskscape.core.model.load import Load
from diskscape.core.model.samples import joined
from diskscape.core.performance.load.readings import LONGEST_DIP
from diskscape.core.performance.load.use import DAYS_KEPT
from diskscape.server.db.load import LoadBlock, LoadDay
from diskscape.server.load.packing import unpack

Source = Literal["sampler", "file", "monitor"]
HOUR, DAY = 3600, 86400


class Tier(NamedTuple):
    step: int
    period: int
    """The seconds that one block holds."""
    kept: timedelta
    """From the end of the period, or from its last write if that is later, as for an old recording."""
    longest_read: float
    """A longer period is read from the next tier."""

    def floor(self, time: int) -> int:
        return time - time % self.period


DETAIL = Tier(0, HOUR, timedelta(hours=48), 3 * HOUR)
MINUTES = Tier(60, HOUR, timedelta(days=14), 30 * HOUR)
HOURS = Tier(HOUR, DAY, timedelta(days=397), 45 * DAY)
DAYS = Tier(DAY, 16 * DAY, HOURS.kept, float("inf"))
TIERS = (DETAIL, MINUTES, HOURS, DAYS)

_BLOCKS = select(LoadBlock.__table__).where(
    LoadBlock.host_id == bindparam("host"),
    LoadBlock.step == bindparam("step"),
    LoadBlock.start >= bindparam("since"),
    LoadBlock.start < bindparam("until"),
)


class Block(NamedTuple):
    load: Load
    sources: frozenset[str] = frozenset()
    is_partly_thinned: bool = False


def blocks_of(db: Session, host_id: int, tier: Tier, since: int, until: int) -> dict[int, Block]:
    """By their start."""
    rows = db.execute(_BLOCKS, {"host": host_id, "step": tier.step, "since": tier.floor(since), "until": until})
    return {
        row.start: Block(unpack(row.data, row.start), frozenset(row.sources), row.is_partly_thinned) for row in rows
    }


def read(db: Session, host_id: int, since: int, until: int) -> Block:
    """The samples that overlap the period. Each hour comes from the finest tier that still has it."""
    first = next(tier for tier in TIERS if until - since <= tier.longest_read)
    if first.period > HOUR:
        return _together(blocks_of(db, host_id, first, since, until).values(), since, until)
    # A sample may reach over from the hour before.
    found, hours = dict[int, Block](), range(first.floor(since) - HOUR, until, HOUR)
    for tier in TIERS[TIERS.index(first) : -1]:
        if missing := [hour for hour in hours if hour not in found]:
            coarser = blocks_of(db, host_id, tier, missing[0], missing[-1] + 1)
            for hour in missing:
                if (block := coarser.get(tier.floor(hour))) and (load := starting_in(block.load, hour, hour + HOUR)):
                    found[hour] = Block(load, block.sources)
    return _together(found.values(), since, until)


def _together(blocks: Iterable[Block], since: int, until: int) -> Block:
    inside = [block for block in blocks if block.load.indices(since, until)]
    sources = frozenset(source for block in inside for source in block.sources)
    return Block(joined(block.load for block in inside).between(since, until), sources)


def starting_in(load: Load, since: int, until: int) -> Load:
    if (found := load.indices(since, until)) and load.starts[found.start] < since:
        since = load.starts[found.start] + load.lengths[found.start]
    return load.between(since, until)


def split(load: Load, period: int) -> Iterator[tuple[int, Load]]:
    for start in sorted({time - time % period for time in load.starts}):
        yield start, starting_in(load, start, start + period)


def last_unbroken_start(load: Load) -> int:
    pairs = zip(pairwise(load.starts), load.lengths, strict=False)
    return max((later for (start, later), length in pairs if later - start - length > LONGEST_DIP), default=load.start)


def drop_expired(db: Session, host_id: int, now: datetime) -> None:
    db.execute(delete(LoadBlock).where(LoadBlock.host_id == host_id, LoadBlock.expires_at <= now))
    db.execute(delete(LoadDay).where(LoadDay.host_id == host_id, LoadDay.start < first_day_for_rules(now)))


def first_day_for_rules(now: datetime) -> int:
    return HOURS.floor(int(now.timestamp())) - (DAYS_KEPT - 1) * DAY
