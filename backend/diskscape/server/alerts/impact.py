"""What a finding affects: its host, its systems, and the systems that use those as their database."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from diskscape.server.alerts.audience import NO_SID, Scope
from diskscape.server.alerts.notification import Entry, State
from diskscape.server.db.base import JsonObject
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import Finding, FindingSystem
from diskscape.server.db.landscapes import DEFAULT_LANDSCAPE
from diskscape.server.db.policy import System

_FROM_VIEW = ("severity", "rule", "summary", "mount", "luns", "expected", "observed")
_ADVICE = ("why", "fix_steps", "fix_az", "fix_powershell", "fix_terraform")


@dataclass(frozen=True)
class Impact:
    host: Host
    systems: list[System]
    dependants: list[System]

    @property
    def scopes(self) -> list[Scope]:
        return [(system.sid, system.environment) for system in (*self.systems, *self.dependants)] or [NO_SID]

    @property
    def group(self) -> tuple[int | None, ...]:
        """What shares a mail: a system, or a host that has none."""
        return tuple(system.id for system in self.systems) or (None, self.host.id)

    def entry(self, finding: Finding, view: JsonObject, state: State, url: str, **more: Any) -> Entry:
        keys = _FROM_VIEW if state in ("resolved", "withdrawn") else _FROM_VIEW + _ADVICE
        return Entry(
            volume=finding.volume,
            **{key: view[key] for key in keys if key in view},
            state=state,
            finding_id=finding.id,
            since=finding.opened_at,
            link=f"{url}/findings/{finding.id}",
            host=self.host.name,
            sids=[system.sid for system in self.systems],
            systems=[*map(_describe, self.systems), *(f"database of {_describe(each)}" for each in self.dependants)],
            **more,
        )


def _describe(system: System) -> str:
    landscape = "" if system.landscape == DEFAULT_LANDSCAPE else f", landscape {system.landscape}"
    return f"{system.sid} ({'QA' if system.environment == 'qa' else system.environment}{landscape})"


class ImpactIndex:
    def __init__(self, db: Session) -> None:
        self.systems = {system.id: system for system in db.scalars(select(System))}
        self._dependants: dict[int | None, list[System]] = defaultdict(list)
        for system in self.systems.values():
            self._dependants[system.database_system_id].append(system)
        self._links: dict[int, list[int]] = defaultdict(list)
        serious = select(FindingSystem.finding_id, FindingSystem.system_id).join(Finding)
        for finding_id, system_id in db.execute(serious.where(Finding.severity != "info")):
            self._links[finding_id].append(system_id)

    def of(self, host: Host, finding: Finding, former_system_ids: Iterable[int] = ()) -> Impact:
        ids = self._links.get(finding.id) or former_system_ids
        systems = sorted((self.systems[each] for each in ids), key=lambda system: system.sid)
        dependants = [each for system in systems for each in self._dependants[system.id] if each not in systems]
        return Impact(host, systems, dependants)
