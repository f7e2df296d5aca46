"""Puts the report of one landscape and one month together, with a fixed number of queries."""

from collections import Counter
from datetime import datetime

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from diskscape.server.db.history import Stay
from diskscape.server.db.hosts import Host
from diskscape.server.db.landscapes import Landscape
from diskscape.server.monthly import first_page, lists, today
from diskscape.server.monthly.capacity import capacity
from diskscape.server.monthly.months import Month
from diskscape.server.monthly.problems import Outcome, Problems, problems_of
from diskscape.server.monthly.schemas import DayOut, FigureOut, MonthlyReportOut
from diskscape.server.monthly.statuses import Statuses, statuses_at
from diskscape.server.monthly.throttling import Throttling, throttling_in

_OUTCOMES: tuple[Outcome, ...] = ("opened", "fixed", "withdrawn")


def report_of(db: Session, landscape: Landscape, month: Month, now: datetime) -> MonthlyReportOut:
    end, previous, here = min(month.last_moment, now), month.previous, Host.landscape_id == landscape.id
    # A report can be older than the host that it made.
    firsts = db.execute(select(func.min(Host.created_at), func.min(Stay.since)).outerjoin(Stay).where(here)).one()
    began = min(filter(None, firsts), default=None)
    report = MonthlyReportOut(
        landscape=landscape.name,
        month=month.key,
        month_name=month.name,
        previous_name=previous.name,
        first_month=Month.of(began or now, month.zone).key,
        has_data=False,
        tone="unknown",
        verdict=[f"Diskscape has no data on this landscape for {month.name}, so it cannot say how healthy it was."],
        basis=f"Its data begins on {month.date_of(began)}." if began else "The landscape has no hosts.",
        figures=[],
        trend=[],
        decisions=[],
        sections=[],
    )
    if began is None or began > end:
        return report

    days = {
        day: min(month.end_of(day), end) for day in month.days if month.at(day) <= end and month.end_of(day) >= began
    }
    problems = problems_of(db, landscape.id, previous.start, end)
    statuses = statuses_at(db, landscape.id, problems, [previous.last_moment, *days.values()], now)
    throttling, still_open, waived = (
        throttling_in(db, landscape.id, month, end),
        problems.open_at(end),
        problems.open_at(end, waived=True),
    )
    changes = {outcome: problems.that(outcome, month.start, end) for outcome in _OUTCOMES}
    waivers = today.waivers(db, landscape.id, month, now)
    in_service = (Host.created_at <= end, Host.retired_at.is_(None) | (Host.retired_at > month.start))
    hosts = db.scalar(select(func.count()).select_from(Host).where(here, *in_service)) or 0

    figures, before = _figures(statuses[end], problems, throttling, month.start, end), {}
    if began < month.start:
        earlier = throttling_in(db, landscape.id, previous, month.start)
        before = _figures(statuses[previous.last_moment], problems, earlier, previous.start, previous.last_moment)
    counts = len(waived), len(changes["opened"]), len(changes["fixed"])
    report.has_data, report.tone = True, first_page.tone(statuses[end], still_open)
    report.verdict = first_page.verdict(statuses[end], still_open, *counts, month, end == now)
    report.basis = _basis(month, began, now)
    report.figures = [
        FigureOut(label=it, value=value, before=before.get(it, "No data")) for it, value in figures.items()
    ]
    tallies = {day: Counter(statuses[at].values()) for day, at in days.items()}
    report.trend = [DayOut(day=day, **{it: tally[it] for it in lists.STATUS_NAMES}) for day, tally in tallies.items()]
    report.decisions = first_page.decisions(statuses[end], still_open, waivers, throttling, month)
    report.sections = [
        lists.systems(statuses[end], statuses[previous.last_moment], month),
        *(lists.changes(outcome, found, month) for outcome, found in changes.items()),
        lists.oldest(still_open, len(waived), month, end),
        waivers,
        capacity(db, landscape.id, month, end, [*still_open, *waived]),
        throttling.section(hosts, len(days)),
        today.coverage(db, landscape.id, month, now),
    ]
    return report


def _figures(
    statuses: Statuses, problems: Problems, throttling: Throttling, start: datetime, end: datetime
) -> dict[str, str]:
    systems = Counter(statuses.values())
    unknown = f", {systems['unknown']} unknown" if systems["unknown"] else ""
    still_open = Counter(each.severity for each in problems.open_at(end))
    return {
        "Healthy systems": f"{systems['ok']} of {len(statuses)}{unknown}",
        "Open critical problems": str(still_open["critical"]),
        "Open warnings": str(still_open["warning"]),
        "Problems opened": str(len(problems.that("opened", start, end))),
        "Problems fixed": str(len(problems.that("fixed", start, end))),
        "Throttled hosts": throttling.figure,
    }


def _basis(month: Month, began: datetime, now: datetime) -> str:
    day = month.date_of(now)
    basis = (
        f"The month is not over. This report shows how things stand today, {day}."
        if now <= month.last_moment
        else f"This report shows how things stood at the end of {month.name}. Waivers about to expire, coverage, "
        f"environments and the hosts that belong to the landscape are as of today, {day}."
    )
    if began > month.start:
        basis += f" Diskscape has no data from before {month.date_of(began)}."
    return f"{basis} Dates are in the time zone {month.zone.key}."
