"""Messages are written and stored in UTC. A mail is put into its reader's time zone as it is sent."""

import re
from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from diskscape.core.performance.load.wording import period
from diskscape.server.alerts.notification import TIME_FORMAT, in_zone
from diskscape.server.db.accounts import User
from diskscape.server.db.alerts import Recipient
from diskscape.server.db.reach import everywhere

# The forms in which messages and findings give a time. Each names UTC, so one that is not converted is still right.
_MOMENTS = {
    TIME_FORMAT: re.compile(r"\b(\w{3} \d\d \w{3} \d{4}, \d\d:\d\d) UTC\b"),
    "%Y-%m-%d %H:%M": re.compile(r"\b(\d{4}-\d\d-\d\d \d\d:\d\d) UTC\b"),
}
_CLOCK, _DAY = r"(\d\d:\d\d(?::\d\d)?)", r"(\d\d? [A-Z][a-z]+)"
_PERIOD = re.compile(rf"\b([Ff])rom {_CLOCK}(?: on {_DAY})? to {_CLOCK} UTC on {_DAY}")


def zones_of(db: Session, addresses: Collection[str]) -> dict[str, str]:
    """By address, in lower case. An address has one zone: that of its first recipient, or else of its user."""
    zones: dict[str, str] = {}
    with everywhere(db):
        for table, column in ((Recipient, Recipient.name), (User, User.email)):
            chosen = select(func.lower(column), table.time_zone).where(func.lower(column).in_(addresses))
            for address, zone in db.execute(chosen.order_by(table.id)):
                if zone:
                    zones.setdefault(address, zone)
    return {address: zones.get(address, "UTC") for address in addresses}


def convert(text: str, zone: ZoneInfo, written_at: datetime) -> str:
    if zone.key == "UTC" or "UTC" not in text:
        return text

    def moment(found: re.Match[str]) -> str:
        form = next(form for form, pattern in _MOMENTS.items() if pattern is found.re)
        with suppress(ValueError, OverflowError):
            return in_zone(datetime.strptime(found[1], form).replace(tzinfo=UTC), zone)
        return found[0]

    def span(found: re.Match[str]) -> str:
        initial, start_clock, start_day, end_clock, end_day = found.groups()
        with suppress(ValueError):
            end = _latest(end_day, end_clock, written_at + timedelta(days=1))
            return initial + period(_latest(start_day or end_day, start_clock, end), end, zone)[1:]
        return found[0]

    for pattern in _MOMENTS.values():
        text = pattern.sub(moment, text)
    return _PERIOD.sub(span, text)


def _latest(day: str, clock: str, limit: datetime) -> datetime:
    """A period names no year."""
    time = datetime.strptime(f"{limit.year} {day} {clock}:00"[: len(day) + 14], "%Y %d %B %H:%M:%S").replace(tzinfo=UTC)
    return time if time <= limit else time.replace(year=limit.year - 1)
