"""What a manager reads: the verdict, and the things that need a decision."""

from collections import Counter
from collections.abc import Iterable, Sequence

from diskscape.core.model.levels import Status, status_of
from diskscape.core.model.wording import counted
from diskscape.core.performance.load.wording import length
from diskscape.core.performance.wording import listed
from diskscape.core.rules import catalogue
from diskscape.server.monthly.lists import worst_first
from diskscape.server.monthly.months import Month
from diskscape.server.monthly.problems import Problem, by_rule
from diskscape.server.monthly.schemas import SectionOut
from diskscape.server.monthly.statuses import Statuses
from diskscape.server.monthly.throttling import Throttling
from diskscape.server.monthly.today import WAIVER_DAYS

_MOST_DECISIONS = _MOST_NAMED = 3


def tone(statuses: Statuses, problems: Sequence[Problem]) -> Status:
    """A problem on a host without a SID shows in no system's status."""
    found = {each.severity for each in problems} | {
        each for each in statuses.values() if each in ("critical", "warning")
    }
    return status_of(found, is_earned=set(statuses.values()) == {"ok"})


def verdict(
    statuses: Statuses,
    problems: Sequence[Problem],
    waived: int,
    opened: int,
    fixed: int,
    month: Month,
    is_running: bool,
) -> list[str]:
    def be(number: int) -> str:
        return ("is", "are", "was", "were")[(number != 1) + 2 * (not is_running)]

    counts, have = Counter(statuses.values()), "has" if is_running else "had"
    when = "Today" if is_running else f"At the end of {month.name}"
    sentences = [f"{when}, Diskscape {have} evidence of no SAP system in this landscape."]
    if statuses:
        healthy = "known to be healthy" if counts["unknown"] else "healthy"
        sentences = [f"{when}, {counts['ok']} of {counted(len(statuses), 'SAP system')} {be(counts['ok'])} {healthy}."]
    words: dict[Status, str] = {
        "critical": "in a critical state",
        "warning": "in a warning state",
        "unknown": "in an unknown state",
    }
    if others := [
        f"{counts[status]} {be(counts[status])} {state} "
        f"({_some(each.sid for each in worst_first(statuses) if statuses[each] == status)})"
        for status, state in words.items()
        if counts[status]
    ]:
        sentences.append(f"Of the {'others' if counts['ok'] else 'systems'}, {listed(others)}.")
    remain = f"{len(problems)} {be(len(problems))} still open" + (
        f", with {waived} more under a waiver" if waived else ""
    )
    period = "So far this month" if is_running else "During the month"
    return [
        *sentences,
        f"{period}, {counted(opened, 'problem')} opened and {fixed} {'was' if fixed == 1 else 'were'} fixed; {remain}.",
    ]


def decisions(
    statuses: Statuses, problems: Sequence[Problem], waivers: SectionOut, throttling: Throttling, month: Month
) -> list[str]:
    """Critical problems come first, but leave one place for a matter of another kind. The last line names the rest."""
    production = {each.sid for each in statuses if each.environment == "production"}

    def groups(severity: str) -> list[list[Problem]]:
        return sorted(
            by_rule([each for each in problems if each.severity == severity]),
            key=lambda alike: (
                all(each.sids and production.isdisjoint(each.sids) for each in alike),
                -len(alike),
                min(each.opened_at for each in alike),
            ),
        )

    others = []
    if waivers.rows:
        others.append(
            f"Decide whether to fix or to renew what is waived. As of today, {counted(waivers.total, 'waiver')} will "
            f"expire within {WAIVER_DAYS} days, the first on {waivers.rows[0].cells[-1]}."
        )
    if unknown := [each.sid for each in worst_first(statuses) if statuses[each] == "unknown"]:
        others.append(
            f"Decide who finds out why the state of {_some(unknown)} is unknown. Problems there can go unnoticed."
        )
    for (_, host), seconds in throttling.seconds.most_common(1):
        others.append(
            f"Decide whether {host} needs faster disks or a larger VM. It was held at a storage limit for "
            f"{length(seconds)} in this month."
        )
    critical, room = groups("critical"), _MOST_DECISIONS - bool(others)
    first = [_fix(alike, production, month) for alike in critical[:room]]
    last = [_fix(alike, production, month) for alike in groups("warning")[:_MOST_DECISIONS]]
    chosen = [*first, *others, *last][:_MOST_DECISIONS]
    if rest := [each for alike in critical[room:] for each in alike]:
        chosen.append(
            f"Decide when to fix {counted(len(rest), 'more critical problem')} on {_places(rest, production)}."
        )
    return chosen


def _fix(alike: Sequence[Problem], production: set[str], month: Month) -> str:
    first = min(alike, key=lambda each: each.opened_at)
    title = rule.title if (rule := catalogue().get(first.rule)) else first.summary
    problems = counted(len(alike), "critical problem" if first.severity == "critical" else "warning")
    since = f"{'the oldest ' * (len(alike) > 1)}open since {month.date_of(first.opened_at)}"
    return f"Decide when to fix “{title}” on {_places(alike, production)}: {problems}, {since}."


def _places(problems: Sequence[Problem], production: set[str]) -> str:
    places = {place for each in problems for place in each.sids or [each.host]}
    return _some(sorted(places, key=lambda it: (it not in production, it)))


def _some(names: Iterable[str]) -> str:
    every = list(names)
    more = len(every) - _MOST_NAMED
    return listed(every[:_MOST_NAMED] + [f"{more} more"] * (more > 0))
