"""The volumes that were short of space or grew, with the forecast as it stood at the end of the month."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from math import inf
from typing import Any, NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from diskscape.core.history.forecast import WINDOW, Growth, growth
from diskscape.core.model.wording import counted, name_size
from diskscape.core.rules import rules_that
from diskscape.server.db.hosts import Host
from diskscape.server.db.space import SpaceSample, by_mount
from diskscape.server.monthly.months import Month
from diskscape.server.monthly.problems import Problem
from diskscape.server.monthly.schemas import MOST_ROWS, RowOut, SectionOut, row, section

_LEAST_GROWTH = 1 << 30
_FURTHEST = timedelta(days=365)
_COLUMNS = ("Host", "Volume", "Finding", "Used", "Change in the month", "Measured", "Forecast")
_Key = tuple[int, str]


class _Space(NamedTuple):
    host: str
    at: datetime
    used: int
    available: int


def capacity(db: Session, landscape_id: int, month: Month, end: datetime, problems: Sequence[Problem]) -> SectionOut:
    """`problems` are those that were open at `end`, waived or not."""
    first, last = (_readings(db, landscape_id, month.start, end, which) for which in (func.min, func.max))
    of_space = rules_that(lambda rule: "space" in rule.varies_with)
    short = {(each.host_id, each.mount or ""): each for each in problems if each.rule in of_space}
    change = {key: last[key].used - first[key].used for key in last.keys() & first.keys()}
    grown = {key for key, gain in change.items() if gain >= _LEAST_GROWTH}

    def urgency(key: _Key) -> tuple[bool, bool, float, _Key]:
        is_critical = key in short and short[key].severity == "critical"
        return not is_critical, key not in short, last[key].available / change[key] if key in grown else inf, key

    listed = sorted(grown | short.keys(), key=urgency)
    samples = select(SpaceSample).where(SpaceSample.host_id.in_({host_id for host_id, _ in listed[:MOST_ROWS]}))
    recent = db.scalars(samples.where(SpaceSample.at.between(end - WINDOW, end))).all()

    def growth_of(key: _Key) -> Growth | None:
        readings = by_mount((each.at, each.bytes_by_mount) for each in recent if each.host_id == key[0])
        return growth(readings.get(key[1], ()))

    # The forecast needs a month of samples, so the month's growth chooses the rows and the forecast only orders them.
    growths = {key: growth_of(key) for key in listed[:MOST_ROWS]}
    full_at = {key: found.full_at.timestamp() for key, found in growths.items() if found and found.full_at}
    shown = sorted(growths, key=lambda key: (urgency(key)[:2], full_at.get(key, inf)))

    def line(key: _Key) -> RowOut:
        (host_id, mount), finding = key, short[key].severity.capitalize() if key in short else "None"
        if (space := last.get(key)) is None:
            return row(f"/hosts/{host_id}", short[key].host, mount, finding, "Not measured", "", "", "")
        size, gain = space.used + space.available, change.get(key) if first.get(key) != space else None
        return row(
            f"/hosts/{host_id}",
            *(space.host, mount, finding, f"{space.used / max(size, 1):.0%} of {name_size(size)}"),
            "Not known" if gain is None else f"{'-' if gain < 0 else '+'}{name_size(abs(gain))}",
            *(month.date_of(space.at), _forecast(growths[key], month, end)),
        )

    hosts = counted(len({host_id for host_id, _ in last}), "host")
    summary = (
        f"Used space was measured for {counted(len(last), 'volume')} on {hosts}. "
        f"{counted(len(short), 'volume')} had a finding about space, and {len(grown)} grew by 1 GiB or more."
        if last
        else "Used space was not measured in this month, or the measurements are no longer kept."
    )
    return section("capacity", "Capacity", summary, _COLUMNS, [line(key) for key in shown], len(listed))


def _readings(
    db: Session, landscape_id: int, since: datetime, until: datetime, which: Callable[[Any], Any]
) -> dict[_Key, _Space]:
    """From the first or the last sample of each host."""
    chosen = (
        select(Host.id, Host.name, which(SpaceSample.at).label("at"))
        .join(SpaceSample)
        .where(Host.landscape_id == landscape_id, Host.retired_at.is_(None) | (Host.retired_at > until))
        .where(SpaceSample.at.between(since, until))
        .group_by(Host.id, Host.name)
        .subquery()
    )
    samples = select(chosen.c.id, chosen.c.name, SpaceSample.at, SpaceSample.bytes_by_mount).join_from(
        chosen, SpaceSample, (SpaceSample.host_id == chosen.c.id) & (SpaceSample.at == chosen.c.at)
    )
    return {
        (host_id, mount): _Space(name, at, used, available)
        for host_id, name, at, figures in db.execute(samples)
        for mount, (used, available, _) in figures.items()
        if available is not None
    }


def _forecast(found: Growth | None, month: Month, end: datetime) -> str:
    if found is None:
        return "Too few readings"
    if found.full_at is None:
        return "No steady growth"
    return "Lasts over a year" if found.full_at > end + _FURTHEST else f"Full around {month.date_of(found.full_at)}"
