"""What iostat, sar and sadf have in common: the banner, the columns, and the gathering of rows into boots."""

import re
from array import array
from collections.abc import Sequence
from operator import mul

from diskscape.core.model.load import Boot, Device, Recording
from diskscape.core.model.samples import UNKNOWN, Collector, Column, Columns, Samples
from diskscape.core.sources.load.options import Options
from diskscape.core.sources.load.times import DATE, Stamp, moments
from diskscape.core.sources.parsing import Unreadable

BANNER = re.compile(rf"Linux (\S+) \((\S+)\)\s+({DATE})?")
_MOST_FIGURES = 40_000_000
_UNITS = {"kB": 1 << 10, "MB": 1 << 20, "sec": 512, "Blk": 512}
_OF_BYTES: dict[str, Column] = {
    **dict.fromkeys(("r{}/s", "{}_read/s", "rd_{}/s"), "read_bytes"),
    **dict.fromkeys(("w{}/s", "{}_wrtn/s", "{}_w+d/s", "wr_{}/s"), "write_bytes"),
    "{}/s": "bytes",
}
_HEADINGS: dict[str, tuple[Column, int]] = {
    **{form.format(unit): (name, size) for form, name in _OF_BYTES.items() for unit, size in _UNITS.items()},
    "r/s": ("reads", 1),
    "w/s": ("writes", 1),
    "tps": ("requests", 1),
    "r_await": ("read_ms", 1),
    "w_await": ("write_ms", 1),
    "await": ("ms", 1),
}
_LETTERS = {"s": 512, "B": 1, "k": 1 << 10, "M": 1 << 20, "G": 1 << 30, "T": 1 << 40}
_NUMBERED = re.compile(r"dev(\d{1,4})-(\d{1,7})")
# sysstat prints absurd rates for a device whose counters have started again.
_MOST_BYTES, _MOST_OF_OTHERS = 1e12, 1e7
_ROUNDING_SECONDS = 2


def refuse_too_many(figures: int) -> None:
    if figures > _MOST_FIGURES:
        raise Unreadable(f"its samples and devices make more than {_MOST_FIGURES:,} figures; give a shorter period")


class Table:
    """Where a header puts the device and the figures."""

    def __init__(self, headings: Sequence[str], device: int) -> None:
        self.width, self.device = len(headings), device
        known = {_HEADINGS[each][0]: (at, _HEADINGS[each][1]) for at, each in enumerate(headings) if each in _HEADINGS}
        if "read_ms" in known:
            known.pop("ms", None)
        self.names = tuple(known)
        self._places = [place for place, _ in known.values()]
        self._units = [unit for _, unit in known.values()]

    def figures(self, words: Sequence[str]) -> list[float] | None:
        """None if `words` are no row of this table."""
        if len(words) != self.width:
            return None
        cells = [words[place] for place in self._places]
        try:
            return list(map(mul, map(float, cells), self._units))
        except ValueError:
            try:
                return list(map(_with_letter, cells, self._units))
            except ValueError:
                return None


def _with_letter(cell: str, unit: int) -> float:
    return float(cell[:-1]) * _LETTERS[cell[-1]] if cell[-1:] in _LETTERS else float(cell) * unit


class Rows:
    """Takes a file's rows in order. Times are worked out at the end, when all its dates are known."""

    def __init__(self) -> None:
        self.stamps: list[Stamp] = []
        self.skipped = 0
        self._host: str | None = None
        self._kernel: str | None = None
        # Until the end, a collector's starts are the places of the stamps at which its samples end.
        self._collector = Collector[str]()
        self._boots: list[tuple[Collector[str], int | None]] = [(self._collector, None)]

    def name(self, host: str, kernel: str | None = None) -> None:
        if self._host not in (None, host):
            raise Unreadable(f"it holds the samples of several hosts, {self._host[:80]} and {host[:80]}")
        self._host, self._kernel = host, kernel

    def is_other_kernel(self, kernel: str) -> bool:
        return self._kernel not in (None, kernel)

    def restart(self) -> None:
        """At the latest stamp."""
        self._collector = Collector[str]()
        self._boots.append((self._collector, len(self.stamps) - 1))

    def begin(self, seconds: int = 0) -> None:
        """A sample that ends at the latest stamp. Without `seconds`, it began at the stamp before that."""
        self._collector.begin(len(self.stamps) - 1, seconds)

    def put(self, table: Table, words: Sequence[str], figures: Sequence[float]) -> None:
        self._collector.put(words[table.device], table.names, figures)

    def recording(self, options: Options, if_empty: str) -> Recording:
        refuse_too_many(sum(collector.cells for collector, _ in self._boots))
        if not any(collector.cells for collector, _ in self._boots):
            raise Unreadable(if_empty)
        times = moments(self.stamps, options)
        boots = [
            Boot(_samples(collector, times, self.skipped), started_at=None if restart is None else times[restart])
            for collector, restart in self._boots
        ]
        notes = [f"{self.skipped:,} of its rows could not be read and were left out."] * bool(self.skipped)
        if any(stamp.zone is None for stamp in self.stamps):
            notes.append(f"Its times name no time zone, and were read as {options.zone}.")
        return Recording(tuple(boots), self._host, self._kernel, tuple(notes))


def _samples(collector: Collector[str], times: Sequence[int], skipped: int) -> Samples[Device]:
    places, stated = list(collector.starts), list(collector.lengths)
    lengths = [seconds or times[place] - times[place - 1] for place, seconds in zip(places, stated, strict=True)]
    for index, place in enumerate(places):
        end, seconds = times[place], lengths[index]
        beside = max([*lengths[max(index - 1, 0) : index], *lengths[index + 1 : index + 2]], default=seconds)
        if not stated[index] and (seconds > 1.5 * beside + _ROUNDING_SECONDS or seconds < 1):
            seconds = max(beside, 1)  # Lines are missing or repeated, or the clock was set.
        elif index and (since := end - times[places[index - 1]]) > 0 and abs(since - seconds) <= _ROUNDING_SECONDS:
            seconds = since
        collector.starts[index], collector.lengths[index] = end - seconds, seconds
    samples = collector.finish()
    leaves_out_idle = not skipped and not any(map(_has_idle_row, samples.series.values()))
    for columns in samples.series.values():
        for name, values in columns.items():
            columns[name] = _cleaned(values, _MOST_BYTES if "bytes" in name else _MOST_OF_OTHERS, leaves_out_idle)
    return Samples(samples.starts, samples.lengths, {_device(name): each for name, each in samples.series.items()})


def _has_idle_row(columns: Columns) -> bool:
    counts = [columns[name] for name in ("reads", "writes", "requests") if name in columns]
    return not all(map(any, zip(*counts, strict=True)))


def _cleaned(values: "array[float]", most: float, leaves_out_idle: bool) -> "array[float]":
    """With -z, a device that is not listed was idle, unless the file is cut off in that sample."""
    total = sum(values)
    if total == total and min(values) >= 0 and max(values) <= most:
        return values
    absent = 0 if leaves_out_idle else UNKNOWN
    result = array("f", [each if 0 <= each <= most else UNKNOWN if each == each else absent for each in values])
    if values[-1] != values[-1]:
        result[-1] = UNKNOWN
    return result


def _device(name: str) -> Device:
    numbered = _NUMBERED.fullmatch(name)
    return Device(number=(int(numbered[1]), int(numbered[2]))) if numbered else Device(name)
