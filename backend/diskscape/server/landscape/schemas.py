"""What the landscape routes take and give. Exports take the same filters."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

from pydantic import Field

from diskscape.core.fixes.plan import Plan
from diskscape.core.model.areas import Database
from diskscape.core.model.azure import Source
from diskscape.core.model.levels import Environment, Severity, Status
from diskscape.core.views import FindingView, NotEvaluatedView, TopologyView
from diskscape.core.views.outcomes import NextStep
from diskscape.server.db.base import JsonObject
from diskscape.server.db.hosts import Origin
from diskscape.server.policy.schemas import CorrectionOut, DeclarationOut
from diskscape.server.web import In, Line, Name, Out, RowId


@dataclass(frozen=True)
class SystemFilter:
    sid: Line | None = None
    q: Line | None = None
    status: Status | None = None
    environment: Environment | None = None
    database: Database | None = None
    landscape: Line | None = None


@dataclass(frozen=True)
class FindingFilter:
    sid: Line | None = None
    q: Line | None = None
    severity: Severity | None = None
    rule: Line | None = None
    landscape: Line | None = None
    system: RowId | Literal["none"] | None = None
    owner: RowId | Literal["me", "none"] | None = None
    new: bool = False
    suspected: bool = False
    due_before: date | None = None


@dataclass(frozen=True)
class FindingOrder:
    sort: Literal["severity", "rule", "system", "host", "owner", "opened", "due"] = "severity"
    reverse: bool = False


@dataclass(frozen=True)
class HostFilter:
    q: Line | None = None
    status: Status | None = None
    unassigned: bool = False
    retired: bool = False


class AboutOut(Out):
    version: str
    demo: bool = Field(description="Whether the data is the example landscape")
    azure_configured: bool


class JudgingDelayOut(Out):
    worker_silent_since: datetime | None = Field(description="The workers' last sign of life, if the next is overdue")
    report_waiting_since: datetime | None = Field(
        description="The arrival time of the oldest report whose check is overdue"
    )


class StatusCounts(Out):
    critical: int
    warning: int
    unknown: int
    ok: int


class SeverityCounts(Out):
    critical: int
    warning: int
    info: int


class EnvironmentCounts(StatusCounts):
    environment: Environment


class RuleCounts(SeverityCounts):
    rule: str
    title: str


class LandscapeOut(Out):
    systems: StatusCounts
    stale_systems: int
    systems_by_environment: list[EnvironmentCounts]
    findings_by_rule: list[RuleCounts]
    landscapes: list[str]
    hosts: int = Field(description="Without the retired ones")
    retired_hosts: int
    unassigned_hosts: StatusCounts = Field(description="Hosts with no SID, which no system's status shows")
    refused_hosts: int = Field(description="Machines that await an administrator's decision")


class SystemRef(Out):
    id: int
    sid: str


class HostRef(Out):
    id: int
    name: str


class ConflictOut(Out):
    host: HostRef = Field(description="It looks like a copy of the system")
    other: HostRef = Field(description="The older host that it was compared with")
    reason: str


class HostChange(In):
    landscape: Name | None = Field(None, description="The host moves there with its history. A new name makes it")
    is_no_copy: bool | None = Field(
        None, description="Whether it belongs to its systems, although it looks like a copy"
    )


class SystemOut(SystemRef):
    landscape: str
    environment: Environment
    description: str
    application_only: bool
    database_system: SystemRef | None
    status: Status
    unknown_reason: str | None = Field(
        description="What could not be checked. Findings may make the status worse than unknown"
    )
    unknown_code: str | None = Field(description="The kind of that reason, such as `no-guest`")
    databases: list[Database]
    host_names: list[str]
    findings: SeverityCounts
    waived: int = Field(description="Open findings that are waived, and so not among `findings`")
    rules_off: list[str] = Field(description="What the policy turns off for it or for its database system")
    conflicts: list[ConflictOut] = Field(description="Hosts that count for it, but look like a copy with the same SID")
    signoff: Literal["signed", "changed", "newly-found"] | None
    signed_at: datetime | None = Field(description="Of the sign-off in force. The checklist tells if it would pass now")
    oldest_report_at: datetime
    stale: bool = Field(description="Whether a host has not reported for three intervals")


class HostOut(Out):
    id: int
    name: str
    landscape: str
    origin: Origin
    resource_id: str | None
    is_no_copy: bool
    retired_at: datetime | None = Field(description="A retired host's status is unknown")
    status: Status
    systems: list[SystemRef]
    waived: int = Field(description="Open findings that are waived, and so do not count towards the status")
    rules_off: list[str] = Field(description="What the policy turns off for any of its SIDs")
    vm_size: str | None
    azure_source: Source | None = Field(description="Where the cache settings came from")
    arm_observed_at: datetime | None
    power_state: str | None
    reported_at: datetime | None = Field(description="null until the first report is checked")
    stale: bool
    problems: dict[str, str] = Field(description="What is wrong with each file that could not be collected or read")
    error: str | None = Field(description="Why the check failed; the topology is then an earlier one")


class OwnerOut(Out):
    id: int
    name: str


@dataclass(frozen=True, kw_only=True)
class FindingOut(FindingView):
    id: int
    host: str
    host_id: int
    landscape: str
    reported_at: datetime
    """The time of the host's latest report. If it has sent none, that of the finding."""
    has_reported: bool
    systems: list[SystemRef]
    opened_at: datetime
    changed_at: datetime
    held_reason: str | None
    """Why it stays open although the latest evidence does not show it."""
    owner: OwnerOut | None
    waived: bool
    """Then it sends no mail and does not count towards a status."""
    due_on: date | None


class HostDetailOut(HostOut):
    topology: TopologyView | None
    findings: list[FindingOut]
    not_evaluated: list[NotEvaluatedView]
    plan: Plan | None = Field(description="Every fix for the VM, whichever SID it serves, with one downtime")
    next_steps: list[NextStep] = Field(
        description="The steps that are needed before the status can be `ok`, most useful first"
    )
    corrections: list[CorrectionOut]
    declarations: list[DeclarationOut]
    judging_owed: bool = Field(description="Whether the check of a change is pending")


class HostNotEvaluatedOut(Out):
    host_id: int
    host: str
    not_evaluated: list[NotEvaluatedView]


class SystemDetailOut(SystemOut):
    next_steps: list[NextStep] = Field(description="Those of the system itself. Each host has its own")
    hosts: list[HostDetailOut] = Field(
        description="Each with its whole topology, but only this system's findings and `rules_off`"
    )


class EvidenceOut(Out):
    report_id: str
    collected_at: datetime
    received_at: datetime
    agent_version: str | None
    files: dict[str, str]
    errors: dict[str, str]


class SnapshotOut(Out):
    id: int
    at: datetime
    cause: str
    configuration: JsonObject
