"""What became of a landscape's warnings and critical findings, replayed from their events."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import groupby
from typing import Literal, NamedTuple

from sqlalchemy import exists, select
from sqlalchemy.orm import Session, aliased

from diskscape.core.model.levels import Severity
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import Finding, FindingEvent
from diskscape.server.db.waivers import Waiver
from diskscape.server.history.events import CLOSING

Outcome = Literal["opened", "fixed", "withdrawn"]
_NEVER = datetime.max.replace(tzinfo=UTC)


class Problem(NamedTuple):
    """A finding as it was from `since` until just before `until`."""

    id: int
    host_id: int
    host: str
    rule: str
    mount: str | None
    opened_at: datetime
    severity: Severity
    summary: str
    sids: Sequence[str]
    since: datetime
    until: datetime


class Change(NamedTuple):
    outcome: Outcome
    at: datetime
    problem: Problem


@dataclass
class Problems:
    phases: list[Problem] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    waivers: dict[int, list[tuple[datetime, datetime]]] = field(default_factory=lambda: defaultdict(list))

    def is_waived(self, problem: Problem, at: datetime) -> bool:
        return any(since <= at < until for since, until in self.waivers.get(problem.id, ()))

    def open_at(self, at: datetime, waived: bool = False) -> list[Problem]:
        return [each for each in self.phases if each.since <= at < each.until and self.is_waived(each, at) == waived]

    def that(self, outcome: Outcome, since: datetime, until: datetime) -> list[Change]:
        return [each for each in self.changes if each.outcome == outcome and since <= each.at <= until]


def problems_of(db: Session, landscape_id: int, since: datetime, until: datetime) -> Problems:
    """Those that were open at some point between the two times."""
    alive = (Host.landscape_id == landscape_id, Finding.closed_at.is_(None) | (Finding.closed_at >= since))
    any_event = aliased(FindingEvent)
    events = (
        select(Finding.id, Finding.host_id, Host.name, Finding.rule, Finding.mount, Finding.opened_at)
        .add_columns(FindingEvent.severity, FindingEvent.detail, FindingEvent.at, FindingEvent.kind, FindingEvent.cause)
        .select_from(Finding)
        .join(Host)
        .join(FindingEvent)
        .where(*alive, FindingEvent.at <= until)
        .where(exists().where(any_event.finding_id == Finding.id, any_event.severity != "info"))
        .order_by(Finding.id, FindingEvent.at, FindingEvent.id)
    )
    found = Problems()
    for _, life in groupby(db.execute(events), lambda event: event.id):
        own, before = list(life), None
        for event, ends in zip(own, [*(each.at for each in own[1:]), _NEVER], strict=True):
            if event.kind not in CLOSING and event.severity != "info":
                said = event.detail["summary"], event.detail["sids"], event.at, ends
                found.phases.append(problem := Problem._make((*event[:7], *said)))
                found.changes += [] if before else [Change("opened", event.at, problem)]
                before = problem
            elif before:
                # As with alerts, only new evidence can ease a problem into a note and so fix it.
                is_fixed = event.kind == "resolved" or (event.kind == "eased" and event.cause in ("report", "sweep"))
                found.changes.append(Change("fixed" if is_fixed else "withdrawn", event.at, before))
                before = None
    granted = select(Waiver).join(Finding).join(Host).where(*alive, Waiver.state != "refused")
    for waiver in db.scalars(granted):
        if waiver.finding_id and waiver.decided_at:
            ends = min(waiver.expires_at, waiver.ended_at or _NEVER)
            found.waivers[waiver.finding_id].append((waiver.decided_at, ends))
    return found


def by_rule(problems: Sequence[Problem]) -> Iterator[list[Problem]]:
    return (list(alike) for _, alike in groupby(sorted(problems, key=lambda it: it.rule), lambda it: it.rule))
