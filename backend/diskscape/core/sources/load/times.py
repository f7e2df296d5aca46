"""Turns the dates and times that sysstat prints, in the form of the host's locale, into seconds since 1970."""

import re
from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from itertools import pairwise
from typing import NamedTuple, get_args

from diskscape.core.sources.load.options import DateOrder, Options
from diskscape.core.sources.parsing import Unreadable

DATE = r"\d{1,4}[-/.\u5e74]\d\d?[-/.\u6708]\d{1,4}\u65e5?"
TIME = r"([01]?\d|2[0-3])[:.\u65f6\u6642]([0-5]\d)[:.\u5206]([0-5]\d)\u79d2?(?: ?([AaPp])\.?[Mm]\.?)?"
DAY = 86_400
_STAMP = re.compile(rf"({DATE})[T ]{TIME} ?(?:(Z|UTC|GMT)|([-+])([01]\d):?([0-5]\d)|[A-Z]{{3,5}})?")
_YEARS = range(2000, 2200)


class Stamp(NamedTuple):
    date: str
    second: int
    """Since the midnight that began `date`."""
    zone: tzinfo | None = None
    follows: bool = True
    """Whether it is later than the stamp before it, which the first of a new run need not be."""


def second_of_day(hour: str, minute: str, second: str, half: str | None) -> int:
    hours = int(hour) % 12 + 12 * (half in "Pp") if half else int(hour)
    return 3600 * hours + 60 * int(minute) + int(second)


def stamp_at(moment: int) -> Stamp:
    return Stamp(str(date(1970, 1, 1) + timedelta(moment // DAY)), moment % DAY, UTC)


def stamp_in(text: str) -> Stamp | None:
    if text.isascii() and text.isdigit() and len(text) == 10:
        return stamp_at(int(text))
    if not (found := _STAMP.fullmatch(text)):
        return None
    day, hour, minute, second, half, utc, sign, hours, minutes = found.groups()
    zone = timezone(timedelta(hours=int(sign + hours), minutes=int(sign + minutes))) if sign else UTC if utc else None
    return Stamp(day, second_of_day(hour, minute, second, half), zone)


def moments(stamps: Sequence[Stamp], options: Options) -> list[int]:
    days = _dates(list(dict.fromkeys(stamp.date for stamp in stamps)), options)
    found: list[int] = []
    for stamp in stamps:
        moment = (days[stamp.date] + timedelta(seconds=stamp.second)).replace(tzinfo=stamp.zone or options.zone)
        if found and stamp.follows and not stamp.zone and moment.timestamp() < found[-1]:
            # The hour that is repeated when daylight saving time ends.
            moment = moment.replace(fold=1)
            if moment.timestamp() < found[-1]:
                raise Unreadable(
                    f"its times go back at {moment:%Y-%m-%d %H:%M:%S}; "
                    "if daylight saving time ended then, give the host's time zone"
                )
        found.append(int(moment.timestamp()))
    return found


def _dates(texts: Sequence[str], options: Options) -> dict[str, datetime]:
    """The whole file has one order of day and month, so any of its dates may settle that."""
    orders = [options.date_order] if options.date_order else get_args(DateOrder)
    readings = {tuple(_date(text, order) for text in texts) for order in orders}
    valid = [days for each in sorted(readings, key=str) if len(days := list(filter(None, each))) == len(texts)]
    if not valid:
        wrong = next((text for text in texts if not _date(text, orders[0])), texts[0])
        raise Unreadable(f"{wrong} is not a date" + " in the given order of day and month" * bool(options.date_order))
    if len(valid) > 1:
        fitting = [days for days in valid if days[0].day == options.day or _passes_midnight(days)]
        if len(fitting) != 1:
            text, one, other = next(each for each in zip(texts, *valid, strict=True) if each[1] != each[2])
            raise Unreadable(
                f"the date {text} is ambiguous: it may be {one.day} {one:%B} or {other.day} {other:%B}; "
                "give the date order (dmy or mdy), or record with S_TIME_FORMAT=ISO"
            )
        valid = fitting
    return dict(zip(texts, valid[0], strict=True))


def _passes_midnight(days: Sequence[datetime]) -> bool:
    return any((later - earlier).days == 1 for earlier, later in pairwise(days))


def _date(text: str, order: DateOrder) -> datetime | None:
    first, second, third = re.findall(r"\d+", text)
    if len(first) == 4:
        year, month, day = first, second, third
    elif order == "dmy" or "/" not in text:  # Only dates with slashes ever begin with the month.
        day, month, year = first, second, third
    else:
        month, day, year = first, second, third
    try:
        found = datetime(int(year) + 2000 * (len(year) == 2), int(month), int(day), tzinfo=UTC)
    except ValueError:
        return None
    return found if found.year in _YEARS else None
