"""Loads what a system's checklist is made from."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import func, select
from sqlalchemy.orm import Session, undefer

from diskscape.core.model.gaps import Gap, GapKind
from diskscape.core.policy.model import HostPolicy, SystemPolicy
from diskscape.server.db.azure import Vm
from diskscape.server.db.golive import GoLive
from diskscape.server.db.history import Stay
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import Finding, FindingSystem, HostState, Membership, Snapshot, SystemState
from diskscape.server.db.owed import OwedWork, Work
from diskscape.server.db.policy import System
from diskscape.server.db.reports import Report
from diskscape.server.db.waivers import LIVE, Waiver
from diskscape.server.policy import versions

_NO_HOST = GapKind("no-host", "Enrol or import a host of this system, or restore one that was retired.")(
    "it has no host"
)


@dataclass(frozen=True)
class Node:
    host: Host
    state: HostState
    report: Report | None
    snapshot: Snapshot | None
    arm_observed_at: datetime | None

    @property
    def has_guest(self) -> bool:
        return self.report is not None and (self.state.topology or {}).get("has_guest", True)


@dataclass(frozen=True)
class Facts:
    system: System
    included: list[System]
    """Itself, and the system that it names as its database."""
    plan: GoLive
    nodes: list[Node]
    retired: list[Host]
    """Hosts that carried one of its SIDs, and count for nothing any more."""
    findings: list[Finding]
    waivers: list[Waiver]
    """Those that are granted or await a decision."""
    gap: Gap | None
    """What keeps the system from being ok."""
    policy: list[SystemPolicy]
    now: datetime

    @property
    def sids(self) -> set[str]:
        return {system.sid for system in self.included}

    def concerns(self, sids: Sequence[str]) -> bool:
        """What belongs to no SID concerns every system of its host."""
        return not sids or bool(self.sids.intersection(sids))


def load(db: Session, system: System, now: datetime) -> Facts:
    included = [db.get_one(System, each) for each in system.included_ids]
    members = select(Membership.host_id).where(Membership.system_id.in_(system.included_ids))
    latest = select(func.max(Snapshot.id)).where(Snapshot.host_id == Host.id).correlate(Host).scalar_subquery()
    nodes = (
        select(Host, HostState, Report, Snapshot, Vm.observed_at)
        .join(HostState, HostState.host_id == Host.id)
        .outerjoin(Report, Report.id == HostState.report_id)
        .outerjoin(Snapshot, Snapshot.id == latest)
        .outerjoin(Vm, Vm.resource_id == Host.resource_id)
        .where(Host.id.in_(members))
        .order_by(Host.name, Host.id)
        .options(undefer(HostState.topology), undefer(HostState.not_evaluated), undefer(HostState.passed))
    )
    linked = select(FindingSystem.finding_id).where(FindingSystem.system_id.in_(system.included_ids))
    findings = select(Finding).where(Finding.id.in_(linked)).order_by(Finding.severity_rank.desc(), Finding.id)
    waivers = select(Waiver).where(Waiver.finding_id.in_(linked) | (Waiver.system_id == system.id))
    carried = select(Stay.host_id).where(Stay.sid.in_([each.sid for each in included]))
    retired = select(Host).where(
        Host.id.in_(carried), Host.landscape_id == system.landscape_id, Host.retired_at.is_not(None)
    )
    state = db.get(SystemState, system.id)
    policy = HostPolicy(versions.in_force(db)[1], system.landscape, {each.sid: each.environment for each in included})
    return Facts(
        system=system,
        included=included,
        plan=db.get(GoLive, system.id) or GoLive(system_id=system.id, allow_metadata=False),
        nodes=[Node(*row) for row in db.execute(nodes)],
        retired=list(db.scalars(retired.order_by(Host.id))),
        findings=list(db.scalars(findings)),
        waivers=list(db.scalars(waivers.where(Waiver.state.in_(LIVE), Waiver.expires_at > now).order_by(Waiver.id))),
        gap=_NO_HOST if state is None else Gap(**state.gap) if state.gap else None,
        policy=[policy.of(each.sid) for each in included],
        now=now,
    )


def judging_is_owed(db: Session, facts: Facts) -> bool:
    keys = [str(node.host.id) for node in facts.nodes]
    return db.scalar(select(OwedWork.key).where(OwedWork.kind == Work.JUDGE_HOST, OwedWork.key.in_(keys))) is not None
