"""The report's lists of systems and of problems."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime

from diskscape.core.model.levels import STATUS_RANK, Status
from diskscape.core.model.wording import counted
from diskscape.server.db.policy import System
from diskscape.server.monthly.months import Month
from diskscape.server.monthly.problems import Change, Outcome, Problem
from diskscape.server.monthly.schemas import MOST_ROWS, RowOut, SectionOut, row, section
from diskscape.server.monthly.statuses import Statuses

STATUS_NAMES: dict[Status, str] = {"critical": "Critical", "warning": "Warning", "unknown": "Unknown", "ok": "OK"}
_COLUMNS = ("Host", "System", "Volume", "Severity", "Problem")
_CHANGES: dict[Outcome, str] = {
    "opened": "{} opened in this month.",
    "fixed": "New evidence showed a fix for {}.",
    "withdrawn": "Diskscape withdrew {}, for example because the policy changed or a host was retired. "
    "A withdrawn problem does not count as fixed.",
}


def worst_first(statuses: Statuses) -> list[System]:
    return sorted(statuses, key=lambda each: (-STATUS_RANK[statuses[each]], each.environment != "production", each.sid))


def systems(statuses: Statuses, before: Statuses, month: Month) -> SectionOut:
    counts = Counter(statuses.values())
    summary = " ".join(f"{name}: {counts[status]}." for status, name in STATUS_NAMES.items())
    if counts["unknown"]:
        summary += " Unknown means that evidence was missing or old, or that Diskscape has no record of an OK then."
    rows = [
        row(
            f"/systems/{each.id}",
            *(each.sid, "QA" if each.environment == "qa" else each.environment.capitalize()),
            *(STATUS_NAMES[statuses[each]], STATUS_NAMES[before[each]] if each in before else "No data"),
        )
        for each in worst_first(statuses)
    ]
    columns = ("System", "Environment", "Status", f"End of {month.previous.name}")
    return section("status", "Status of the systems", summary, columns, rows)


def changes(outcome: Outcome, found: Sequence[Change], month: Month) -> SectionOut:
    first = sorted(found, key=lambda each: (each.problem.severity != "critical", each.at))[:MOST_ROWS]
    rows, title = [_row(each.problem, month.date_of(each.at)) for each in first], outcome.capitalize()
    summary = _CHANGES[outcome].format(counted(len(found), "problem")) if found else f"There were none in {month.name}."
    return section(outcome, f"{title} problems", summary, (*_COLUMNS, title), rows, len(found))


def oldest(problems: Sequence[Problem], waived: int, month: Month, end: datetime) -> SectionOut:
    first = sorted(problems, key=lambda each: (each.opened_at, each.id))[:MOST_ROWS]
    rows = [
        _row(each, f"{month.date_of(each.opened_at)} ({counted((end - each.opened_at).days, 'day')})") for each in first
    ]
    summary = f"{counted(len(problems), 'problem')} remained open on {month.date_of(end)}."
    summary += f" Waivers covered {waived} more." if waived else ""
    return section("oldest", "Oldest open problems", summary, (*_COLUMNS, "Open since"), rows, len(problems))


def _row(problem: Problem, when: str) -> RowOut:
    place = problem.host, ", ".join(problem.sids) or "All on the host", problem.mount or ""
    return row(f"/findings/{problem.id}", *place, problem.severity.capitalize(), problem.summary, when)
