"""Works out which blocks change when samples are added. Finer samples win over coarser ones."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from math import isnan

from sqlalchemy.orm import Session

from diskscape.core.model.load import Load
from diskscape.core.model.samples import joined
from diskscape.core.model.thinning import thinned
from diskscape.server.load.blocks import (
    DAYS,
    DETAIL,
    HOUR,
    HOURS,
    MINUTES,
    Block,
    Source,
    Tier,
    blocks_of,
    split,
    starting_in,
)
from diskscape.server.load.packing import pack, unpack

_EMPTY = Block(Load())


class Merge:
    """A host's blocks as they will be. It only reads, so that no lock is held while it computes."""

    def __init__(self, db: Session, host_id: int) -> None:
        self._db, self._host_id = db, host_id
        self._blocks: dict[Tier, dict[int, Block | None]] = defaultdict(dict)
        self.changed: dict[tuple[Tier, int], tuple[Block, bytes]] = {}

    def blocks(self, tier: Tier, since: int, until: int) -> dict[int, Block]:
        known, starts = self._blocks[tier], range(tier.floor(since), until, tier.period)
        if missing := [start for start in starts if start not in known]:
            stored = blocks_of(self._db, self._host_id, tier, missing[0], missing[-1] + 1)
            known |= {start: stored.get(start) for start in missing}
        return {start: block for start in starts if (block := known[start])}

    def detail(self, since: int, until: int) -> Load:
        found = [block.load for block in self.blocks(DETAIL, since, until).values()]
        if not (found and found[0] and found[0].start <= since):
            # A sample may reach over from the hour before.
            found = [block.load for block in self.blocks(DETAIL, since - HOUR, until).values()]
        return joined(found).between(since, until)

    def is_in_full_detail(self, since: int, until: int) -> bool:
        found = self.blocks(DETAIL, since, until)
        return DETAIL.floor(since) in found and not any(block.is_partly_thinned for block in found.values())

    def add(self, load: Load, source: Source) -> range:
        """Returns the starts of the hours from the first that changed to the last."""
        near = self.blocks(DETAIL, load.start - HOUR, load.end).items()
        before = {hour: it for hour, it in near if hour + HOUR > load.start or it.load.indices(load.start, load.end)}
        # Nothing changes before the new samples, or before an old one that they overlap.
        overlapped = (
            it.load.starts[index] for it in before.values() for index in it.load.indices(load.start, load.end)[:1]
        )
        first, added = min([load.start, *overlapped]), {}
        for hour, piece in split(load, HOUR):
            if block := before.get(hour) or self._from_thinned(hour, piece):
                before[hour], added[hour] = block, piece
        merged = dict(split(joined([*(block.load for block in before.values()), *added.values()]), HOUR))
        for hour, block in before.items():
            # An hour with no new samples changes only if finer ones have displaced some of its own.
            if hour in added or len(merged.get(hour, ())) != len(block.load):
                sources = block.sources | ({source} if hour in added else set())
                self._put(DETAIL, hour, block._replace(load=merged.get(hour, Load()), sources=sources))
        if not (hours := [start for tier, start in self.changed if tier == DETAIL]):
            return range(0)
        since, until = min(hours), max(hours) + HOUR
        self._thin(DETAIL, MINUTES, max(since, first - first % MINUTES.step), until)
        self._thin(MINUTES, HOURS, since, until)
        self._thin(HOURS, DAYS, HOURS.floor(since), HOURS.floor(until - 1) + HOURS.period)
        return range(since, until, HOUR)

    def _from_thinned(self, hour: int, piece: Load) -> Block | None:
        """What an hour without detail starts with. None if it is thinned, and the piece would only make it poorer."""
        if minutes := self.blocks(MINUTES, hour, hour + HOUR).get(hour):
            return minutes._replace(is_partly_thinned=True)
        day = self.blocks(HOURS, hour, hour + HOUR).get(HOURS.floor(hour), _EMPTY)
        kept = starting_in(day.load, hour, hour + HOUR)
        return None if kept and _worth(kept) > _worth(thinned(piece, HOUR)) else _EMPTY

    def _thin(self, finer: Tier, tier: Tier, since: int, until: int) -> None:
        """Replaces the points of `tier` in the period for which `finer` has samples."""
        parts = self.blocks(finer, since, until).values()
        sources = frozenset(source for part in parts for source in part.sources)
        points = thinned(starting_in(joined(part.load for part in parts), since, until), tier.step)
        stored = self.blocks(tier, since, until)
        for start, new in split(points, tier.period):
            old = stored.get(start, _EMPTY)
            around = _apart_from(old.load, new, max(tier.step, HOUR), since)
            self._put(tier, start, Block(joined([*around, new]), old.sources | sources))

    def _put(self, tier: Tier, start: int, block: Block) -> None:
        # What is found must not depend on whether its samples have been through the database yet.
        data = pack(block.load, start)
        self._blocks[tier][start] = block = block._replace(load=unpack(data, start))
        self.changed[tier, start] = block, data


def _apart_from(old: Load, new: Load, unit: int, since: int) -> Iterator[Load]:
    """The points of `old` before `since`, and in the hours or days in which `new` has none."""
    replaced = {start // unit for start in new.starts}
    for is_replaced, run in groupby(old.starts, lambda start: start >= since and start // unit in replaced):
        if not is_replaced and (starts := list(run)):
            yield starting_in(old, starts[0], starts[-1] + 1)


def _worth(hour: Load) -> tuple[float, float]:
    """Of one thinned hour: how much of it is covered, and then how finely."""

    def known(name: str) -> list[float]:
        values = (each[0] for columns in hour.series.values() for key, each in columns.items() if key == name)
        return [value for value in values if not isnan(value)]

    return round(max(known("sampled"), default=0) * hour.lengths[0] / HOUR, 1), -round(
        min(known("grain"), default=HOUR), -1
    )
