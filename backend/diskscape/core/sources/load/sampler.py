"""Reads the file of the agent's sampler, which docs/agent.md describes."""

import re
from collections.abc import Iterable, Sequence
from itertools import compress, pairwise
from typing import NamedTuple

from diskscape.core.model.load import Boot, Device, Recording
from diskscape.core.model.samples import SPLIT, Collector, joined
from diskscape.core.sources.load.counters import put_growths
from diskscape.core.sources.load.options import Options
from diskscape.core.sources.load.sysstat import refuse_too_many
from diskscape.core.sources.parsing import Unreadable, unescape

_MARK, _VERSION = "diskscape-samples", "1"
_HEADER = re.compile(rf"{_MARK} {_VERSION} (\S+) (\S+) (-?\d{{1,11}})", re.ASCII)
_TIMES = re.compile(r"(\d{1,10}[.,]\d\d) +(\d{1,9}[.,]\d\d) ", re.ASCII)
_LUN = re.compile(r"lun=(\d{1,4})", re.ASCII)
_IDLE = (0,) * 6
# A longer interval means that the sampler was held up, and its average would hide what happened.
_LONGEST_SECONDS = 60


class _Clock(NamedTuple):
    """The samples of one boot that were taken between two settings of the clock."""

    booted_at: int
    collector: Collector[Device]


def is_sampler(head: str) -> bool:
    return bool(re.search(rf"(?m)^\W*{_MARK} \d", head))


def read_sampler(lines: Iterable[str], options: Options) -> Recording:
    boots: dict[str, list[_Clock]] = {}
    clock, host, devices, damaged = None, None, list[Device](), 0
    listed = set[Device]()
    for raw in lines:
        line = raw.strip()
        if line.startswith(_MARK):
            clock, devices = None, []
            if header := _HEADER.fullmatch(" ".join(line.split())):
                host, booted_at = unescape(header[1]), int(header[3])
                clocks = boots.setdefault(header[2] if header[2] != "?" else f"?{booted_at}", [])
                if not clocks or clocks[-1].booted_at != booted_at:
                    clocks.append(_Clock(booted_at, Collector()))
                clock = clocks[-1]
            elif (version := line.split()[1:2]) and version[0].isdigit() and version != [_VERSION]:
                raise Unreadable("it was written by a newer agent; upgrade Diskscape to read it")
        elif line.startswith(("disk ", "nfs ")):
            devices.append(_device(*line.split()[:3]))
            listed.add(devices[-1])
        elif line[:1].isdigit():
            damaged += not (clock and _add(clock.collector, devices, line))
    count = sum(len(clock.collector.starts) for clocks in boots.values() for clock in clocks)
    refuse_too_many(count * len(listed) * len(SPLIT))
    found = [boot for name, clocks in boots.items() if (boot := _boot(name, clocks))]
    if not found:
        raise Unreadable("it holds no complete sample")
    notes = (f"Damaged lines that were left out: {damaged}.",) if damaged else ()
    found.sort(key=lambda boot: boot.samples.start)
    return Recording(tuple(found), host if host != "?" else None, notes=notes)


def _device(kind: str, name: str, what: str = "") -> Device:
    name, what = unescape(name), unescape(what)
    if kind == "nfs":
        return Device(export=name, mount=what)
    if lun := _LUN.fullmatch(what):
        return Device(name, store=f"lun-{int(lun[1])}")
    # A VM can have several local NVMe disks, and nothing but their names tells them apart.
    if what == "os" or (what == "resource" and not name.startswith("nvme")):
        return Device(name, store=what)
    return Device(name, mapper=what[3:] if what.startswith("dm=") else None)


def _add(collector: Collector[Device], devices: Sequence[Device], line: str) -> bool:
    """False for a line that is torn or does not fit its header."""
    times, cells = _TIMES.match(line), line.split()[2:]
    if not times or cells[-1:] != [";"] or len(cells) != len(devices) + 1:
        return False
    try:
        growths = [_IDLE if cell == "0" else () if cell == "?" else [*map(int, cell.split(","))] for cell in cells[:-1]]
    except ValueError:
        return False
    if not {*map(len, growths)} <= {0, len(_IDLE)}:
        return False
    end, seconds = (float(each.replace(",", ".")) for each in times.groups())
    start = round(end - seconds)
    if collector.starts and abs(start - (last := collector.starts[-1] + collector.lengths[-1])) == 1:
        start = last  # Rounding must make neither a gap nor an overlap.
    if round(end) > start and 0 < seconds <= _LONGEST_SECONDS:
        collector.begin(start, round(end) - start)
        put_growths(collector, compress(zip(devices, growths, strict=True), growths), seconds)
    return True


def _boot(name: str, clocks: Sequence[_Clock]) -> Boot | None:
    """If the clock was ever set back, all samples are dated by its last setting, so that no time is covered twice."""
    pieces = [(clock.booted_at, samples) for clock in clocks if (samples := clock.collector.finish())]
    if not pieces:
        return None
    pieces.sort(key=lambda piece: piece[1].start - piece[0])
    latest = pieces[-1][0]
    if any(later[0] < earlier[0] for earlier, later in pairwise(pieces)):
        for booted_at, samples in pieces:
            for index in range(len(samples)):
                samples.starts[index] += latest - booted_at
    return Boot(joined(samples for _, samples in pieces), None if name.startswith("?") else name, latest)
