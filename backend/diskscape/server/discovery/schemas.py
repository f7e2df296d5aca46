"""What the routes of coverage take and give."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from diskscape.core.model.areas import SID_PATTERN
from diskscape.core.model.levels import Environment, Status
from diskscape.core.model.signs import Sign
from diskscape.server.web import In, Line, Name, OptionalId, Out, RowId

Evidence = Literal["agent", "paste", "azure"]
VmState = Literal["discovered", "unsigned", "ignored"]


class CoveredHostOut(Out):
    id: int
    name: str
    evidence: Evidence
    agent_gain: str = Field(description="What an agent would clarify, if the host is known from Azure alone")


class SystemCoverageOut(Out):
    id: int
    sid: str
    landscape: str
    environment: Environment
    status: Status
    stale: bool
    hosts: list[CoveredHostOut] = Field(description="The one that most needs an agent comes first")


class CoverageTotalsOut(Out):
    agent: int = Field(description="Hosts whose agent has reported")
    paste: int = Field(description="Hosts that were imported")
    azure: int = Field(description="Hosts that are known from Azure alone")
    discovered: int = Field(description="This and the next two count VMs by their `state`")
    unsigned: int
    ignored: int
    unattached_disks: int


@dataclass(frozen=True)
class VmFilter:
    state: VmState | None = None
    q: Line | None = None
    host_id: OptionalId = None


class VmOut(Out):
    id: int
    name: str
    resource_id: str
    subscription_id: str
    resource_group: str
    power_state: str | None
    observed_at: datetime
    dismissed_at: datetime | None


class EstateVmOut(VmOut):
    state: VmState
    host_id: int | None
    size: str | None
    os_type: str | None
    is_listed: bool = Field(description="Whether the last good sweep of its subscription saw it")
    sign: Sign | None
    sign_lost_at: datetime | None = Field(
        description="The time since which the VM has no longer shown the sign of SAP that is stored for its host"
    )
    given_sid: str | None = Field(description="The SID that a person gave. Empty if it was adopted without one")


class VmDecisionIn(In):
    vm_ids: list[RowId] = Field(min_length=1, max_length=1000)
    decision: Literal["adopt", "ignore", "reset"] = Field(
        description="`adopt` also corrects a sign. `reset` takes back both, so that tags and names decide again"
    )
    sid: (
        Annotated[str, StringConstraints(to_upper=True, strip_whitespace=True, pattern=f"(?i)^{SID_PATTERN}$")] | None
    ) = None
    landscape: Name | None = Field(None, description="Only an administrator may name it")


class SkippedVmOut(Out):
    id: int
    name: str
    reason: str


class VmDecisionOut(Out):
    changed: int
    skipped: list[SkippedVmOut]


class DismissalIn(In):
    dismissed: bool


class UnattachedDiskOut(Out):
    resource_id: str
    subscription_id: str
    resource_group: str
    name: str
    location: str | None
    storage_type: str | None
    size_gib: int | None
    tier: str | None
    iops: int | None
    mbps: int | None
    observed_at: datetime
    stale: bool
