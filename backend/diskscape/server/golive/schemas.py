"""What the go-live routes take and give. A `Record` is stored as JSON, so a field added to it needs a default."""

from datetime import date, datetime
from typing import Annotated, Literal

from pydantic import ConfigDict, Field, StringConstraints

from diskscape.core.model.levels import Environment, Severity
from diskscape.core.views import TopologyView
from diskscape.server.db.base import JsonObject
from diskscape.server.db.golive import Decision
from diskscape.server.db.waivers import WaiverState
from diskscape.server.web import In, Line, Name, OneLine, Out, Remark, RowId, Statement

ItemState = Literal["passed", "failed", "waived", "not-applicable", "missing-evidence"]
Stage = Literal["blocked", "ready", "submitted", "rejected", "signed", "changed", "newly-found", "revoked"]


class SystemFacts(Out):
    id: int
    sid: str
    landscape: str
    environment: Environment
    description: str
    database_sid: str | None = Field(description="The system that it names as its database, whose hosts are included")


class ItemFinding(Out):
    id: int
    host_id: int
    host: str
    rule: str
    severity: Severity
    mount: str | None
    volume: str | None = None
    suspected: bool = False
    luns: list[int]
    summary: str
    expected: str
    observed: str
    waiver_id: int | None = Field(description="The granted waiver that covers it")


class _Whole(Out):
    """Its fields are always sent, also those that have a default."""

    model_config = ConfigDict(json_schema_serialization_defaults_required=True)


class Gap(_Whole):
    key: str
    mounts: list[str] = Field([], description="The volumes for which a rule was not evaluated")
    host_id: int | None = None
    what: str
    how: str = Field(description="How to supply it")
    command: str | None = Field(None, description="To be run after what `how` says")
    rule: str | None = Field(None, description="The rule that was not evaluated")
    essential: bool = Field(False, description="Whether it keeps the status from being ok")
    evidence: str | None = Field(None, exclude=True, description="The same for all rules that lack the same thing")
    is_unticked: bool = Field(False, exclude=True)

    @property
    def parts(self) -> set[str]:
        """What digests and waivers go by. Each volume counts alone, so that fewer of them is no new gap."""
        return {f"{self.key}:{mount}" for mount in self.mounts} or {self.key}


class Support(Out):
    """Evidence that supports an item."""

    text: str
    host_id: int | None = None
    benchmark_id: int | None = None


class TickOut(Out):
    ticked_by: str
    ticked_at: datetime
    comment: str
    link: str | None


class Item(_Whole):
    id: str
    title: str
    state: ItemState
    manual_id: int | None = Field(None, description="Of a manual item, in the template")
    description: str = ""
    rules: list[str] = Field([])
    findings: list[ItemFinding] = Field([], description="Info findings are listed too, and do not block")
    gaps: list[Gap] = Field([])
    gap_waiver_id: int | None = Field(None, description="The granted waiver that covers the gaps")
    evidence: list[Support] = Field([])
    notes: list[str] = Field([])
    tick: TickOut | None = None

    @property
    def gap_parts(self) -> list[str]:
        return sorted({part for gap in self.gaps for part in gap.parts})


class HostFacts(Out):
    id: int
    name: str
    resource_id: str | None
    report_id: str = Field(description="Empty for a host that is known from Azure alone")
    reported_at: datetime = Field(description="For such a host, when Azure was read")
    arm_observed_at: datetime | None
    topology: TopologyView | None


class RecordedLimit(Out):
    scope: str
    metric: str = Field(description="`iops`, or `throughput` in bytes per second")
    burst: bool
    limit: int
    measured: float
    reached: bool


class RecordedBenchmark(Out):
    id: int
    host_id: int
    host: str
    mount: str
    ran_at: datetime
    workload: str
    layout: str
    iops: float
    bytes_per_s: float
    mean_latency_us: float | None
    verdict: str
    headline: str
    explanation: str
    limits: list[RecordedLimit]


class WaiverOut(Out):
    id: int
    state: WaiverState
    finding_id: int | None
    system_id: int | None
    item: str | None
    subject: str
    reason: str
    ticket: str
    expires_at: datetime
    requested_by: str
    requester_id: int
    requested_at: datetime
    decided_by: str | None
    decided_at: datetime | None
    decision_comment: str | None
    ended_at: datetime | None
    ended_because: str | None


class Checklist(Out):
    """All that a signer sees."""

    system: SystemFacts
    planned_on: date | None
    ready: bool
    digest: str
    metadata_allowed: bool = Field(
        description="Whether an administrator allows the VM's metadata to be used instead of Azure Resource Manager"
    )
    items: list[Item]
    hosts: list[HostFacts]
    benchmarks: list[RecordedBenchmark]
    waivers: list[WaiverOut] = Field(description="The waivers that are granted or pending")
    policy_version: int
    policy_text: str
    rule_versions: dict[str, int]
    diskscape_version: str
    as_of: datetime


class Signature(Out):
    by: str
    at: datetime
    comment: str


class Record(Out):
    format: int
    digest: str = Field(description="SHA-256 of `bound`")
    bound: JsonObject = Field(description="The facts that the signatures cover")
    checklist: Checklist
    submitted: Signature | None
    signed: Signature | None


class RevocationOut(Out):
    reason: str
    revoked_by: str
    revoked_at: datetime


class SubmissionOut(Out):
    id: int
    digest: str
    comment: str
    submitted_by: str
    submitter_id: int
    submitted_at: datetime
    decision: Decision | None
    decided_by: str | None
    decided_at: datetime | None
    decision_comment: str | None


class SignoffOut(Out):
    id: int
    system_id: int
    digest: str
    seal: str = Field(description="SHA-256 of the whole record")
    signed_by: str
    signed_at: datetime
    submission: SubmissionOut
    revocation: RevocationOut | None


class ChecklistOut(Checklist):
    stage: Stage
    judging_owed: bool = Field(description="While the check of a host is pending, nothing can be submitted or signed")
    submission: SubmissionOut | None = Field(description="The latest")
    changed_since_submission: list[str] = Field(description="Only while the submission is pending")
    signoff: SignoffOut | None = Field(description="The latest, which may be revoked")
    changed_since_signoff: list[str]
    newly_found: list[str] = Field(description="What new or changed rules have found since the sign-off")
    blocked_since_signoff: list[str] = Field(description="As the gate's `blockers`")


class BoardEntry(Out):
    system: SystemFacts
    planned_on: date | None
    stage: Stage
    blockers: list[Item] = Field(description="The items that are failed or lack evidence")
    waivers: int
    changed_since_submission: list[str] = Field(description="If any, it must be submitted again to be signed")
    changed_since_signoff: list[str]
    newly_found: list[str] = Field(description="What new or changed rules have found since the sign-off")


class GateOut(Out):
    system: SystemFacts
    open: bool = Field(description="Signed, unchanged, with no blocker, and with evidence good enough to show that")
    stage: Stage
    signoff: SignoffOut | None
    changes: list[str]
    newly_found: list[str] = Field(description="What new or changed rules have found since the sign-off")
    blockers: list[str] = Field(description="Other findings with no waiver, and signed waivers and ticks that are gone")
    doubts: list[str] = Field(description="Why a change may have gone unnoticed")


class GoLiveIn(In):
    """Keys that are left out stay as they are."""

    planned_on: date | None = None
    allow_metadata: bool = Field(False, description="Needs an administrator")


class DigestIn(In):
    digest: Line = Field(description="The digest of the checklist that was reviewed")
    comment: Remark = ""


class RejectionIn(In):
    comment: Statement
    submission_id: RowId | None = Field(None, description="The one that was reviewed; 409 if another has replaced it")


class RevocationIn(In):
    reason: Statement


class ManualItemIn(In):
    title: Name
    description: Remark = ""


class ManualItemOut(Out):
    id: int
    title: str
    description: str


class TickIn(In):
    comment: Statement
    link: Annotated[str, StringConstraints(pattern=r"^https?://[^\s/]\S*$", max_length=2000), OneLine] | None = None
    seen: ManualItemIn | None = Field(None, description="The wording that was reviewed; 409 if it differs now")
