"""Reads dated copies of /proc/diskstats and /proc/self/mountstats, as a shell loop writes them."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from operator import sub
from statistics import median_low
from typing import NamedTuple

from diskscape.core.model.load import Boot, Device, Recording
from diskscape.core.model.samples import Collector, Samples, joined
from diskscape.core.sources.load.counters import put_growths
from diskscape.core.sources.load.mountstats import MountStats, has_nfs_mount, is_of_mountstats
from diskscape.core.sources.load.options import Options
from diskscape.core.sources.load.stamps import ADVICE, Stamps
from diskscape.core.sources.load.sysstat import refuse_too_many
from diskscape.core.sources.parsing import LONGEST_LINE, Unreadable

# Kernels print 11, 15 or 17 numbers after the name. Only the first 8 are used, so a torn last one does no harm.
_ROW = re.compile(
    r"(?<!\S)(\d{1,4}) (\d{1,8}) ([a-z][\w!/-]*) (\d{1,20}) \d+ (\d{1,20}) (\d{1,20}) "
    r"(\d{1,20}) \d+ (\d{1,20}) (\d{1,20}) -?\d+ \d+ \d",
    re.ASCII,
)
_NO_STORAGE = re.compile(r"(loop|z?ram|sr|fd)\d")
# Dates are mostly whole seconds, which would make the rates of a shorter interval wrong by more than a tenth.
_SHORTEST_SECONDS = 9.5
# An interval so many times longer than the usual one means that the loop stood still.
_GAP = 3

Counters = dict[Device, list[int]]


class _Copy(NamedTuple):
    counters: Counters
    at: float | None
    next_date: float | None


def is_diskstats(head: str) -> bool:
    return has_nfs_mount(head) or bool(_ROW.search(" ".join(head.split())))


def read_diskstats(lines: Iterable[str], options: Options) -> Recording:
    collector, notes = Collector[Device](), dict[str, None]()
    collectors: dict[int | None, Collector[Device]] = {None: collector}  # By the time of their boot's first copy.
    began, before, dated = 0.0, Counters(), 0
    for at, now in _dated(_copies(lines, Stamps(options))):
        dated += 1
        seconds, restarted = at - began, _restarted(before, now)
        if restarted and seconds > 0:
            collector = collectors.setdefault(round(at), Collector())
        elif before and seconds < 0 and not restarted:
            notes["The clock was set back. Where times repeat, only one of the samples is used."] = None
        elif before and 0 <= seconds < _SHORTEST_SECONDS:
            continue
        elif before and seconds > 0:
            collector.begin(round(began), round(at) - round(began))
            _put(collector, before, now, seconds)
        began, before = at, now
    if not dated:
        raise Unreadable(f"its counters have no date that can be read; {ADVICE}")
    refuse_too_many(sum(each.cells for each in collectors.values()))
    pieces = {booted: samples for booted, each in collectors.items() if (samples := each.finish())}
    if not pieces:
        raise Unreadable("counters show load only in two dated copies that are at least 10 seconds apart")
    longest = _GAP * median_low(chain.from_iterable(piece.lengths for piece in pieces.values()))
    boots = [
        Boot(kept, started_at=booted) for booted, piece in pieces.items() if (kept := _without_pauses(piece, longest))
    ]
    return Recording(tuple(sorted(boots, key=lambda boot: boot.samples.start)), notes=tuple(notes))


def _copies(lines: Iterable[str], stamps: Stamps) -> Iterator[_Copy]:
    """A copy ends at a line with a date, or where a device comes again."""
    mounts, counters = MountStats(), Counters()
    at: float | None = None
    for line in lines:
        if len(line) > LONGEST_LINE or not (words := line.split()):
            continue
        text, prefix = " ".join(words), ""
        if row := _ROW.search(text):
            if _NO_STORAGE.match(row[3]):
                continue
            device, values = Device(row[3], (int(row[1]), int(row[2]))), [*map(int, row.groups()[3:])]
            prefix = text[: row.start()]
        elif mount := mounts.read(words):
            device, values = mount
        else:
            if not is_of_mountstats(words) and (stamp := stamps.read(text)) is not None:
                if counters:
                    yield _Copy(counters, at, stamp)
                counters, at = {}, stamp
            continue
        if device in counters:
            if device.export:  # One export can be mounted twice at one place.
                continue
            yield _Copy(counters, at, None)
            counters, at = {}, None
        if prefix and at is None:
            at = stamps.read(prefix)
        counters[device] = values
    if counters:
        yield _Copy(counters, at, None)


def _dated(copies: Iterator[_Copy]) -> Iterator[tuple[float, Counters]]:
    """If a whole copy comes before the first date, the loop prints each date after its copy."""
    first = list(islice(copies, 2))
    follows = len(first) == 2 and first[0].at is None and first[0].counters.keys() == first[1].counters.keys()
    follows = follows and first[0].next_date is not None
    for copy in chain(first, copies):
        if (at := copy.next_date if follows else copy.at) is not None:
            yield at, copy.counters


def _restarted(before: Counters, now: Counters) -> bool:
    """Whether most disks' counts fell. After a restart, a name may stand for another disk."""
    fell = [
        new[0] < old[0] or new[3] < old[3]
        for device, new in now.items()
        if not device.export and (old := before.get(device)) and any(old)
    ]
    return 2 * sum(fell) > len(fell)


def _put(collector: Collector[Device], before: Counters, now: Counters, seconds: float) -> None:
    growths = (
        (device, [*map(sub, new[:6], old)])
        for device, new in now.items()
        # An NFS mount that has become younger was mounted again.
        if (old := before.get(device)) and new[6:] >= old[6:]
    )
    put_growths(collector, growths, seconds)


def _without_pauses(samples: Samples[Device], longest: int) -> Samples[Device]:
    pauses = [(start, start + n) for start, n in zip(samples.starts, samples.lengths, strict=True) if n > longest]
    edges = [samples.start, *chain.from_iterable(pauses), samples.end]
    return joined(samples.between(*edges[index : index + 2]) for index in range(0, len(edges), 2))
