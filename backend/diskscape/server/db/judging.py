"""Tables of current status, which pages read, and of the history behind it."""

from datetime import datetime
from typing import Any, Literal

from sqlalchemy import JSON, ForeignKey, Index, Text, false, func, select, text
from sqlalchemy.orm import Mapped, column_property, mapped_column, relationship, validates

from diskscape.core.model.azure import Source
from diskscape.core.model.levels import Severity, Status
from diskscape.server.db.base import Base, JsonObject, Key
from diskscape.server.db.policy import System

EventKind = Literal["opened", "worsened", "eased", "changed", "resolved", "withdrawn"]
Cause = Literal["discovery", "first report", "report", "sweep", "policy", "upgrade", "time", "operator"]
"""Why a host was judged. `policy` includes corrections and environments; `time` is all the rest, such as a peer."""
SnapshotKind = Literal["first", "changed"]


class HostState(Base):
    __tablename__ = "host_states"

    host_id: Mapped[int] = mapped_column(ForeignKey("hosts.id"), primary_key=True)
    report_id: Mapped[int | None] = mapped_column(ForeignKey("reports.id"), index=True)
    """None while the host is known from Azure alone."""
    reported_at: Mapped[datetime | None] = mapped_column(index=True)
    is_azure_stale: Mapped[bool] = mapped_column(default=False, server_default=false(), index=True)
    """Whether it is known from Azure alone, and those facts are too old to decide."""
    agent_weight: Mapped[int] = mapped_column(default=0, server_default="0")
    agent_gain: Mapped[str] = mapped_column(default="", server_default="")
    """How much an agent would settle on a host that is known from Azure alone, and the same in a sentence."""
    status: Mapped[Status] = mapped_column(Text)
    status_rank: Mapped[int]
    vm_size: Mapped[str | None]
    azure_source: Mapped[Source | None] = mapped_column(Text)
    topology: Mapped[JsonObject | None] = mapped_column(deferred=True)
    plan: Mapped[JsonObject | None] = mapped_column(deferred=True)
    facts: Mapped[JsonObject | None] = mapped_column(deferred=True)
    """As the latest report shows them, for Compare."""
    rule_state: Mapped[JsonObject | None] = mapped_column(deferred=True)
    """What rules keep between reports."""
    has_confirmation: Mapped[bool] = mapped_column(default=False, server_default=false())
    """Whether an operator has confirmed a finding since it was judged."""
    arm_since: Mapped[datetime | None]
    """Which of ARM's versions it was judged with."""
    shares_seen: Mapped[list[str] | None]
    """A digest of what Azure said of each of its shares. None until Azure first knows one after an upgrade."""
    not_evaluated: Mapped[list[JsonObject]] = mapped_column(default=list, deferred=True)
    lacks_evidence: Mapped[bool] = mapped_column(default=False, server_default=false())
    """Whether `not_evaluated` holds anything, which is slow to ask of thousands of hosts."""
    passed: Mapped[JsonObject | None] = mapped_column(deferred=True)
    """For each rule, the SIDs of the subjects that passed it: a list each, which is empty for the whole host."""
    problems: Mapped[JsonObject] = mapped_column(default=dict)
    error: Mapped[str | None]
    """Why judging failed."""
    awaits_arm: Mapped[bool] = mapped_column(default=False)
    """Whether ARM was unknown or contradicted by the report, so that even an unchanged reading counts."""
    doubted_luns: Mapped[list[int | None]] = mapped_column(JSON, default=list, server_default="[]")
    """Those on which a report contradicted ARM, until it is read again. None is the OS disk."""
    policy_digest: Mapped[str | None]
    digest: Mapped[str | None]
    """Of the judgement that was last recorded in full. None if the next must be, whatever it says."""
    judged_by: Mapped[str]
    """The versions of Diskscape and its rules."""
    judged_at: Mapped[datetime]
    rejudge_at: Mapped[datetime | None] = mapped_column(index=True)
    """When time alone changes the verdict, as when ARM's facts go stale."""
    search_terms: Mapped[str] = mapped_column(default="", server_default="", deferred=True)
    """A line for each volume, disk and VM, as `judging/search_terms.py` writes it."""


class Membership(Base):
    __tablename__ = "system_hosts"

    system_id: Mapped[int] = mapped_column(ForeignKey("systems.id"), primary_key=True)
    host_id: Mapped[int] = mapped_column(ForeignKey("hosts.id"), primary_key=True, index=True)
    databases: Mapped[list[str]]
    has_database_volume: Mapped[bool]
    gap: Mapped[JsonObject | None]
    """Why this host keeps the system from being ok."""


_OWN = System.__table__.alias("own_system")


class SystemState(Base):
    """A system with no hosts has none."""

    __tablename__ = "system_states"

    system_id: Mapped[int] = mapped_column(ForeignKey("systems.id"), primary_key=True)
    status: Mapped[Status] = mapped_column(Text)
    status_rank: Mapped[int] = mapped_column(index=True)
    gap: Mapped[JsonObject | None]
    """The first of those that keep it from being ok."""
    databases: Mapped[str]
    """Separated by spaces, and the host names by line feeds, so that both can be searched."""
    host_names: Mapped[str]
    critical: Mapped[int]
    warning: Mapped[int]
    info: Mapped[int]
    waived: Mapped[int] = mapped_column(default=0, server_default="0")
    """These are not among the three above."""
    # Not stored, or every report would have to write here.
    oldest_report_at: Mapped[datetime | None] = column_property(
        select(func.min(HostState.reported_at))
        .join(Membership, Membership.host_id == HostState.host_id)
        .join(_OWN, Membership.system_id.in_([_OWN.c.id, _OWN.c.database_system_id]))
        .where(_OWN.c.id == system_id)
        .correlate_except(HostState, Membership, _OWN)
        .scalar_subquery()
    )

    @property
    def unknown_reason(self) -> str | None:
        return self.gap["reason"] if self.gap else None


_IS_OPEN: dict[str, Any] = {"postgresql_where": text("closed_at IS NULL"), "sqlite_where": text("closed_at IS NULL")}


class Finding(Base):
    """One life of a fault. If it returns after it was closed, that is a new row with the same identity."""

    __tablename__ = "findings"
    __table_args__ = (
        Index(None, "host_id", "closed_at"),
        # In the order of the list, so that its first page sorts only the worst.
        Index("ix_findings_open", text("(severity_rank = 0)"), "waived", text("severity_rank DESC"), **_IS_OPEN),
        # The rows are wide. Totals, groups and most filters are answered from this alone.
        Index(
            "ix_findings_open_by_rule",
            *("rule", "host_id", "id", "severity_rank", "waived", "suspected", "is_of_volume"),
            **_IS_OPEN,
        ),
        Index("ix_findings_open_by_age", "opened_at", "id", "severity_rank", "host_id", "waived", **_IS_OPEN),
        Index("ix_findings_open_by_sid", "first_sid", "id", **_IS_OPEN),
    )

    id: Mapped[Key]
    host_id: Mapped[int] = mapped_column(ForeignKey("hosts.id"))
    rule: Mapped[str]
    subject: Mapped[str]
    mount: Mapped[str | None]
    severity: Mapped[Severity] = mapped_column(Text)
    severity_rank: Mapped[int]
    view: Mapped[JsonObject]
    relies_on: Mapped[list[str]]
    """Its grounds: the kinds of evidence, the benchmark run, and the terms on which other hosts were judged."""
    held_reason: Mapped[str | None]
    """Why it stays open although the latest evidence does not show it."""
    waived: Mapped[bool] = mapped_column(default=False, server_default=false())
    opened_at: Mapped[datetime]
    changed_at: Mapped[datetime]
    closed_at: Mapped[datetime | None]
    suspected: Mapped[bool] = mapped_column(default=False, server_default=false())
    is_of_volume: Mapped[bool] = mapped_column(default=False, server_default=false())
    """Whether its subject is a whole volume, so that counting such findings of a rule counts volumes."""
    first_sid: Mapped[str | None]
    """Of the systems for which it counts. The table of findings is sorted by it."""

    @validates("view")
    def _copy_from_view(self, _: str, view: JsonObject) -> JsonObject:
        """Reading these from the JSON of every open finding would be slow."""
        self.suspected = view.get("suspected", False)
        self.is_of_volume = bool(self.mount or view.get("volume")) and not self.subject.startswith("lun:")
        return view

    @property
    def volume(self) -> str | None:
        """The key of its volume, which may have no mount point."""
        return self.mount or self.view.get("volume")


class FindingSystem(Base):
    """The systems towards whose status an open finding counts."""

    __tablename__ = "finding_systems"

    system_id: Mapped[int] = mapped_column(ForeignKey("systems.id"), primary_key=True)
    finding_id: Mapped[int] = mapped_column(ForeignKey("findings.id"), primary_key=True, index=True)


class SuspendedWaiver(Base):
    """A waiver that a change of policy ended. It holds again if that is undone."""

    __tablename__ = "suspended_waivers"

    waiver_id: Mapped[int] = mapped_column(ForeignKey("waivers.id"), primary_key=True)


class FindingEvent(Base):
    __tablename__ = "finding_events"
    __table_args__ = (Index(None, "severity", "at"),)

    id: Mapped[Key]
    finding_id: Mapped[int] = mapped_column(ForeignKey("findings.id"), index=True)
    kind: Mapped[EventKind] = mapped_column(Text)
    at: Mapped[datetime] = mapped_column(index=True)
    """The time of the evidence."""
    recorded_at: Mapped[datetime]
    severity: Mapped[Severity] = mapped_column(Text)
    detail: Mapped[JsonObject]
    rule_version: Mapped[int]
    policy_version: Mapped[int]
    cause: Mapped[Cause | None] = mapped_column(Text)

    finding: Mapped[Finding] = relationship(lazy="raise")


class Snapshot(Base):
    __tablename__ = "snapshots"
    __table_args__ = (Index(None, "host_id", "id"), Index(None, "kind", "at"))

    id: Mapped[Key]
    host_id: Mapped[int] = mapped_column(ForeignKey("hosts.id"))
    report_id: Mapped[int | None] = mapped_column(ForeignKey("reports.id"), index=True)
    at: Mapped[datetime]
    cause: Mapped[str]
    configuration: Mapped[JsonObject]
    topology: Mapped[JsonObject] = mapped_column(deferred=True)
    until: Mapped[datetime | None]
    """When the next took over. It shows a gap where that one has been thinned."""
    kind: Mapped[SnapshotKind | None] = mapped_column(Text)
    """None if facts only became known, which the timeline does not show."""
    changes: Mapped[list[JsonObject]] = mapped_column(default=list, server_default="[]")
    sids: Mapped[list[str]] = mapped_column(default=list, server_default="[]")
    """Those that the changes concern. Empty if one concerns the whole host."""
