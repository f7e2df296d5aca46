"""Reads what `date` prints, in the forms that people ask it for."""

import re
from datetime import date, datetime, time, timedelta, timezone, tzinfo

from diskscape.core.sources.capture.text import printable
from diskscape.core.sources.load.options import Options
from diskscape.core.sources.parsing import Unreadable

ADVICE = "print the date before each copy with: date -u +%FT%TZ"
_LONGEST_LINE = 200
_EPOCH = re.compile(r"(?:\W*|\D*[\s=:])(1\d{9}|2[01]\d{8})(?:[.,]?(\d{1,9}))?(?:\W*$|\s)", re.ASCII)
_SORTABLE = re.compile(r"(?<!\d)(20\d\d)[-/.]?(\d\d)[-/.]?(\d\d)[-T_ .:]?(\d\d)[-.]?(\d\d)[-.]?(\d\d)(?!\d)", re.ASCII)
_TIME = re.compile(r"(?<![\d:])(\d\d?):(\d\d):(\d\d)(?:[.,](\d{1,9}))?(?: ?([AaPp])\.?[Mm]\b\.?)?", re.ASCII)
_ZONE = re.compile(r" ?(?:([+-])([01]\d):?([0-5]\d)?(?!\d)|(Z|[A-Z]{2,4}T|UTC|MSK|WIB|MES?Z)\b)", re.ASCII)
_YEAR_FIRST = re.compile(r"(?<!\d)(\d{4})[-/.]?(\d\d)[-/.]?(\d\d)(?!\d)", re.ASCII)
_YEAR_LAST = re.compile(r"(?<!\d)(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)(?!\d)", re.ASCII)
_NAMES = "jan feb mar|mär|mrz apr may|mai jun jul aug sep oct|okt nov dec|dez"
_MONTHS = {name: number for number, names in enumerate(_NAMES.split(), 1) for name in names.split("|")}
# Only abbreviations with one meaning. CST, IST and BST have several.
_HOURS = {"Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "MET": 1, "MEZ": 1, "CEST": 2, "MEST": 2}
_HOURS |= {"MESZ": 2, "EET": 2, "EEST": 3, "SAST": 2, "MSK": 3, "WIB": 7, "HKT": 8, "SGT": 8, "JST": 9, "KST": 9}
_HOURS |= {"AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13, "EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PDT": -7}
_HOURS |= {"PST": -8, "CDT": -5}


class Stamps:
    def __init__(self, options: Options) -> None:
        self._options = options
        self._order = options.date_order
        self._last: datetime | None = None

    def read(self, line: str) -> float | None:
        """Seconds since 1970, or None for a line that holds no date."""
        if len(line) > _LONGEST_LINE:
            return None
        line = _SORTABLE.sub(r"\1-\2-\3 \4:\5:\6", line)
        found = _TIME.search(line)
        if not found:
            epoch = _EPOCH.match(line)
            return float(f"{epoch[1]}.{epoch[2] or 0}") if epoch else None
        zone = _ZONE.match(line, found.end())
        hour = int(found[1]) % 12 + 12 * (found[5] in "Pp") if found[5] else int(found[1])
        rest = f"{line[: found.start()]} {line[(zone or found).end() :]}"
        try:
            clock = time(hour, int(found[2]), int(found[3]))
            day = self._date(rest, line) if re.search(r"\w", rest) else self._next_date(clock)
            if day is None:
                return None
            moment = datetime.combine(day, clock, self._zone(zone, datetime.combine(day, clock)))
            if self._last and moment.timestamp() < self._last.timestamp():
                moment = moment.replace(fold=1)  # The hour that is repeated when daylight saving time ends.
            self._last = moment
            return moment.timestamp() + float(f"0.{found[4] or 0}")
        except (ValueError, OverflowError):
            return None

    def _date(self, text: str, line: str) -> date | None:
        if found := _YEAR_FIRST.search(text):
            return date(*map(int, found.groups()))
        if found := _YEAR_LAST.search(text):
            first, second, year = int(found[1]), int(found[3]), 2000 + int(found[4]) % 100
            if found[2] == "." or max(first, second) > 12:
                self._order = "mdy" if second > 12 else "dmy"
            elif not self._order and first != second:
                raise Unreadable(f'the date in "{printable(line)}" is ambiguous; give the date order (dmy or mdy)')
            return date(year, first, second) if self._order == "mdy" else date(year, second, first)
        # In lower case, "mar" is Tuesday in French, Spanish and Italian.
        names = [word[:3].lower() for word in re.findall(r"[^\W\d_]{3,}", re.sub(r"\bmar\b", "", text))]
        month = next((_MONTHS[name] for name in names if name in _MONTHS), None)
        days, years = re.findall(r"\b\d\d?\b", text), re.findall(r"\b20\d\d\b", text)
        return date(int(years[0]), month, int(days[0])) if month and len(days) == len(years) == 1 else None

    def _next_date(self, clock: time) -> date:
        before = self._last or self._options.start
        if not before:
            raise Unreadable(f"its times have no date; say when the recording started, or {ADVICE}")
        passed_midnight = self._last is not None and before.hour - clock.hour > 12
        return before.date() + timedelta(days=passed_midnight)

    def _zone(self, found: re.Match[str] | None, moment: datetime) -> tzinfo:
        if not found or (found[4] and self._options.zone.tzname(moment) == found[4]):
            return self._options.zone
        if found[1]:
            return timezone(int(f"{found[1]}1") * timedelta(hours=int(found[2]), minutes=int(found[3] or 0)))
        if found[4] not in _HOURS:
            raise Unreadable(f"its time zone {found[4]} is unknown or has several meanings; give the host's time zone")
        return timezone(timedelta(hours=_HOURS[found[4]]))
