"""What the history routes take and give."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, AwareDatetime, Field

from diskscape.core.history.changes import Change
from diskscape.core.history.comparison import ComparedGroup
from diskscape.core.history.forecast import Growth
from diskscape.core.model.areas import Role
from diskscape.core.model.levels import Severity
from diskscape.core.views import TopologyView
from diskscape.server.azure.writers import ChangeWriters
from diskscape.server.db.history import HostEventKind, NoteKind
from diskscape.server.db.judging import EventKind, SnapshotKind
from diskscape.server.landscape.schemas import FindingOut, HostOut, SeverityCounts, SystemRef
from diskscape.server.web import In, Line, OptionalId, Out

Tier = Literal["database", "application"]


def _plausible(time: datetime) -> datetime:
    if not 1970 <= time.year <= 9000:
        raise ValueError("its year must be from 1970 to 9000")
    return time.astimezone(UTC)


Time = Annotated[AwareDatetime, AfterValidator(_plausible)]


@dataclass(frozen=True)
class ScopeIn:
    host_id: OptionalId = None
    system_id: OptionalId = None


@dataclass(frozen=True)
class TimelineFilter:
    q: Line | None = None
    only: Literal["changes", "findings"] | None = None
    info: bool = False
    since: Time | None = None
    until: Time | None = None


class RetirementIn(In):
    reason: Line = ""


class EventOut(Out):
    """A finding as it was when it opened, changed or closed."""

    id: int
    finding_id: int
    kind: EventKind
    at: datetime
    cause: str | None
    rule: str
    mount: str | None
    volume: str | None
    severity: Severity
    summary: str
    expected: str
    observed: str
    rule_version: int
    policy_version: int


class EntryOut(Out):
    key: str
    at: datetime
    kind: SnapshotKind | HostEventKind | Literal["finding"]
    host_id: int
    host: str
    systems: list[SystemRef]
    cause: str | None = None
    changes: list[Change] = Field(default_factory=list)
    event: EventOut | None = None
    made_by: str | None = None
    reason: str = ""
    azure_changes: list[ChangeWriters] = Field(default_factory=list, description="Who wrote in Azure at that time")


class PastHostOut(Out):
    host_id: int
    host: str
    since: datetime | None = Field(description="When this configuration was first seen; null if none is on record")
    until: datetime | None
    topology: TopologyView | None
    findings: list[FindingOut] = Field(description="Those open then, with the severity and values of that time")


class DifferenceOut(Out):
    host_id: int
    host: str
    compared_from: datetime | None = Field(
        description="Later than asked if the record starts later; null if nothing is on record for the second time"
    )
    changes: list[Change]
    opened: list[EventOut] = Field(description="Findings open at the second time and not at the first")
    closed: list[EventOut] = Field(description="Findings open at the first time and not at the second")
    regraded: list[EventOut] = Field(description="Findings open at both times, with another severity")


class OpenCountOut(SeverityCounts):
    at: datetime


class SpacePointOut(Out):
    at: datetime
    used: int
    size: int = Field(description="Used and available together")


class VolumeSpaceOut(Out):
    mount: str
    role: Role | None
    sids: list[str]
    points: list[SpacePointOut] = Field(description="Oldest first, ending with the latest")
    growth: Growth | None = Field(description="null while there are too few measurements")


class NoteOut(Out):
    id: int
    kind: NoteKind
    at: datetime
    made_by: str
    text: str


class LifeOut(Out):
    id: int
    severity: Severity
    opened_at: datetime
    closed_at: datetime | None


class StoryOut(Out):
    finding: FindingOut
    closed_at: datetime | None
    events: list[EventOut]
    notes: list[NoteOut]
    azure_changes: list[ChangeWriters] = Field(description="Who wrote in Azure when it opened, changed or closed")
    other_lives: list[LifeOut] = Field(description="The latest of the same rule, host and subject, newest first")
    lives: int = Field(description="How often it has opened in all")


class NodeOut(Out):
    system: SystemRef
    host: HostOut
    azure_stale: bool


class ComparisonOut(Out):
    tier: Tier
    tiers: list[Tier] = Field(description="Those in which the systems have hosts")
    nodes: list[NodeOut]
    groups: list[ComparedGroup] = Field(description="Empty with fewer than two nodes, or none of one system")
