"""`sar -d` and `sadf -d FILE -- -d` of sysstat 10 to 12. The other sections of `sar -A` are passed over."""

import re
from collections.abc import Iterable

from diskscape.core.model.load import Recording
from diskscape.core.sources.load.options import Options
from diskscape.core.sources.load.sysstat import BANNER, Rows, Table
from diskscape.core.sources.load.times import DAY, TIME, Stamp, second_of_day, stamp_in
from diskscape.core.sources.parsing import Unreadable

# Some locales, such as those of India, print the name of the zone after AM or PM.
_CLOCK = rf"{TIME}(?:(?<=[AP]M) (?!DEV|CPU|COM)[A-Z]{{3,4}})?"
_SAR_LINE = re.compile(rf"(?m)^[ \t]*+{_CLOCK}\s++(?:tps|DEV|CPU|LINUX)\s")
_SADF_HEADER = re.compile(r"(?i)hostname\W{1,5}interval\W{1,5}timestamp")
_TIME = re.compile(rf"\s*{_CLOCK}\s")
_FIGURE = re.compile(r"\s\d+[.,]\d")
_NO_DISKS = "it holds no samples of disks; sar has them only with -d, and only if sadc runs with -S DISK"


def is_sar(head: str) -> bool:
    return bool(_SAR_LINE.search(head))


def read_sar(lines: Iterable[str], options: Options) -> Recording:
    rows, table, clock = Rows(), None, None
    for line in lines:
        if not (time := _TIME.match(line)):
            if banner := BANNER.match(line.strip()):
                clock, table = _Clock(rows, banner[3], rows.is_other_kernel(banner[1])) if banner[3] else None, None
                rows.name(banner[2], banner[1])
            continue
        words = line[time.end() :].replace(",", ".").split()
        if "DEV" in words:
            if not clock:
                raise Unreadable("no line that begins with Linux gives its date; give the whole output of sar")
            table = Table(words, words.index("DEV"))
            clock.reach(time)
        elif not clock or words[:1] == ["COM"]:
            continue
        elif "RESTART" in words:
            table = None
            clock.reach(time)
            rows.restart()
        elif table and (figures := table.figures(words)):
            if clock.reach(time):
                rows.begin()
                clock.in_sample = True
            if clock.in_sample:
                rows.put(table, words, figures)
        elif table and _FIGURE.search(line, time.end() - 1):
            rows.skipped += 1
        else:
            table = None
    return rows.recording(options, _NO_DISKS)


class _Clock:
    """Only the banner has a date, so a day is added when the time of day falls."""

    def __init__(self, rows: Rows, date: str, restarted: bool) -> None:
        self.in_sample = False
        self._rows, self._date, self._restarted, self._text = rows, date, restarted, ""
        self._second: int | None = None

    def reach(self, time: re.Match[str]) -> bool:
        """Whether the time is a new one."""
        if time[0] == self._text:
            return False
        second, last = second_of_day(time[1], time[2], time[3], time[4]), self._second
        if last is not None:
            second += last // DAY * DAY
            second += DAY * (last - second > DAY // 2)
        self._text, self._second = time[0], second
        if second == last:
            return False
        self._rows.stamps.append(Stamp(self._date, second, follows=last is not None))
        if self._restarted:
            self._rows.restart()
        self.in_sample = self._restarted = False
        return True


def is_sadf(head: str) -> bool:
    return bool(_SADF_HEADER.search(head))


def read_sadf(lines: Iterable[str], options: Options) -> Recording:
    rows, table, latest = Rows(), None, list[str]()
    for line in lines:
        words = [word.strip(' \t"') for word in line.replace(",", ".").split(";")]
        if words[2:3] != ["timestamp"] and not table and is_sadf(line):
            raise Unreadable("its header was changed, as by a spreadsheet; give the output of sadf as it was printed")
        if len(words) < 4:
            continue
        if words[2] == "timestamp":
            table, latest = Table(words, 3) if words[3] == "DEV" else None, []
        elif words[1] == "-1":
            if "RESTART" in words[3] and (stamp := stamp_in(words[2])):
                rows.stamps.append(stamp._replace(follows=bool(latest)))
                rows.restart()
                latest = []
        elif table and (figures := table.figures(words)):
            if words[:3] != latest:
                if not ((stamp := stamp_in(words[2])) and re.fullmatch(r"[1-9]\d{0,5}", words[1])):
                    rows.skipped += 1
                    continue
                rows.name(words[0])
                rows.stamps.append(stamp._replace(follows=bool(latest)))
                rows.begin(int(words[1]))
                latest = words[:3]
            rows.put(table, words, figures)
        elif table:
            rows.skipped += 1
    unread = "none of its rows can be read; give the output of sadf as it was printed"
    return rows.recording(options, unread if rows.skipped else _NO_DISKS)
