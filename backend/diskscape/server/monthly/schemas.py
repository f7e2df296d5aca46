"""The report as the page, the PDF and the mail all show it, and what its routes take."""

from collections.abc import Sequence
from datetime import date
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from diskscape.core.model.levels import Status
from diskscape.server.web import In, Line, Out, RowId, Zone

MOST_ROWS = 15
Topic = Literal["status", "opened", "fixed", "withdrawn", "oldest", "waivers", "capacity", "throttling", "coverage"]


def _month(text: str) -> str:
    try:
        if date.fromisoformat(f"{text}-01").strftime("%Y-%m") == text >= "2000":
            return text
    except ValueError:
        pass
    raise ValueError("it must be a month such as 2026-03")


class ReportChoice(In):
    month: Annotated[Line, AfterValidator(_month)] | None = Field(
        None, description="Such as 2026-03. Without it, the running month"
    )


class ReportQuery(ReportChoice):
    time_zone: Zone = Field("UTC", description="The time zone in which the month and its days begin")


class MailIn(ReportChoice):
    recipient_id: RowId


class FigureOut(Out):
    label: str
    value: str
    before: str = Field(description="The same figure for the month before")


class DayOut(Out):
    """The number of systems in each status at the end of a day."""

    day: date
    critical: int
    warning: int
    unknown: int
    ok: int


class RowOut(Out):
    cells: list[str]
    link: str = Field(description="The path of its page in the dashboard")


class SectionOut(Out):
    topic: Topic
    title: str
    summary: str
    columns: list[str]
    rows: list[RowOut] = Field(description=f"The first {MOST_ROWS}")
    total: int


class MonthlyReportOut(Out):
    landscape: str
    month: str
    month_name: str
    previous_name: str
    first_month: str = Field(description="The earliest for which the landscape has data, or else the running month")
    has_data: bool
    tone: Status
    verdict: list[str]
    basis: str = Field(description="Says which time the report describes")
    figures: list[FigureOut]
    trend: list[DayOut]
    decisions: list[str]
    sections: list[SectionOut]


def section(
    topic: Topic, title: str, summary: str, columns: Sequence[str], rows: Sequence[RowOut], total: int | None = None
) -> SectionOut:
    total = len(rows) if total is None else total
    cut = f" The list shows the first {MOST_ROWS} of {total}." if total > MOST_ROWS else ""
    return SectionOut(
        topic=topic, title=title, summary=summary + cut, columns=list(columns), rows=list(rows[:MOST_ROWS]), total=total
    )


def row(link: str, *cells: str) -> RowOut:
    return RowOut(link=link, cells=list(cells))
