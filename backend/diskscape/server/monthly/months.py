"""A calendar month in a time zone."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo


@dataclass(frozen=True)
class Month:
    first: date
    zone: ZoneInfo

    @classmethod
    def of(cls, at: datetime, zone: ZoneInfo) -> "Month":
        return cls(at.astimezone(zone).date().replace(day=1), zone)

    @property
    def key(self) -> str:
        return f"{self.first:%Y-%m}"

    @property
    def name(self) -> str:
        return f"{self.first:%B %Y}"

    @property
    def previous(self) -> "Month":
        return Month((self.first - timedelta(days=1)).replace(day=1), self.zone)

    @property
    def next(self) -> "Month":
        return Month((self.first + timedelta(days=31)).replace(day=1), self.zone)

    @property
    def days(self) -> list[date]:
        return [self.first + timedelta(days=each) for each in range((self.next.first - self.first).days)]

    @property
    def start(self) -> datetime:
        return self.at(self.first)

    @property
    def last_moment(self) -> datetime:
        return self.end_of(self.days[-1])

    def at(self, day: date, hour: int = 0) -> datetime:
        return datetime.combine(day, time(hour), self.zone).astimezone(UTC)

    def end_of(self, day: date) -> datetime:
        return self.at(day + timedelta(days=1)) - timedelta.resolution

    def date_of(self, at: datetime) -> str:
        local = at.astimezone(self.zone)
        return f"{local.day} {local:%b %Y}"
