"""Gathers what the core needs to judge a host, apart from the report itself."""

import hashlib
from dataclasses import dataclass
from datetime import datetime

from pydantic import TypeAdapter
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from diskscape.core.capture import Capture
from diskscape.core.forecast import WINDOW
from diskscape.core.judge import Judgement, judge
from diskscape.core.levels import Environment
from diskscape.core.past import Memory, Past, Peer
from diskscape.core.policy.model import Policy
from diskscape.core.topology.model import Correction
from diskscape.server.azure import facts
from diskscape.server.benchmarks import runs
from diskscape.server.db.azure import Vm
from diskscape.server.db.history import outage_ended_at
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import HostState, Membership, space_readings
from diskscape.server.db.policy import System
from diskscape.server.db.reports import Report
from diskscape.server.judging import systems
from diskscape.server.policy import corrections, versions
from diskscape.server.runtime import Runtime
from diskscape.server.settings import REPORT_INTERVAL

MEMORY = TypeAdapter(Memory)


@dataclass(frozen=True)
class Instructions:
    """What people have told Diskscape that bears on one host."""

    corrections: list[Correction]
    environments: dict[str, Environment]
    policy: Policy
    policy_version: int

    @classmethod
    def load(cls, db: Session, host: Host) -> "Instructions":
        outside_production = select(System.sid, System.environment).where(
            System.landscape == host.landscape, System.environment != "production"
        )
        version, policy = versions.in_force(db)
        corrected = [corrections.as_correction(row) for row in corrections.rows_of(db, host.id)]
        return cls(corrected, dict(db.execute(outside_production).all()), policy, version)

    def digest(self, db: Session, host_id: int) -> str:
        """It moves when a finding may close for another reason than a cure."""
        sids = systems.memberships(db, host_id)
        environments = sorted(item for item in self.environments.items() if item[0] in sids)
        extras = filter(None, [self.policy_version, environments])
        return hashlib.sha256("".join(map(repr, [self.corrections, *extras])).encode()).hexdigest()


def judge_report(
    db: Session, runtime: Runtime, host: Host, report: Report, capture: Capture, told: Instructions
) -> Judgement:
    return judge(
        capture,
        runtime.now(),
        reported_at=report.collected_at,
        arm=facts.reading(db, host.resource_id, runtime.settings),
        corrections=told.corrections,
        environments=told.environments,
        policy=told.policy,
        landscape=host.landscape,
        hostname=report.hostname,
        runs=runs.of_host(db, host.id),
        past=_past(db, host, report, runtime.now()),
    )


def memory_of(state: HostState) -> Memory:
    return MEMORY.validate_python(state.memory or {})


def _past(db: Session, host: Host, report: Report, now: datetime) -> Past:
    return Past(
        name=report.hostname,
        heard_at=host.heard_at or report.received_at,
        interval=REPORT_INTERVAL,
        has_agent=host.origin == "agent",
        outage_ended_at=outage_ended_at(db, now),
        power_state=db.scalar(select(Vm.power_state).where(Vm.resource_id == host.resource_id)),
        memory=memory_of(db.get_one(HostState, host.id)),
        space=space_readings(db, host.id, report.collected_at - WINDOW, report.collected_at),
        peers=_peers(db, host.id),
    )


def _peers(db: Session, host_id: int) -> tuple[Peer, ...]:
    """The other hosts on which one of its databases is installed."""
    has_database = func.json_array_length(Membership.databases) > 0
    own = select(Membership.system_id).where(Membership.host_id == host_id, has_database)
    nodes = select(Membership.host_id).where(Membership.system_id.in_(own), has_database)
    rows = db.execute(
        select(Host.id, Host.name, HostState.reported_at, HostState.memory)
        .join(HostState)
        .where(Host.id.in_(nodes), Host.id != host_id)
        .order_by(Host.id)
    )
    return tuple(
        Peer(name, reported_at, MEMORY.validate_python(memory or {}), is_older=peer_id < host_id)
        for peer_id, name, reported_at, memory in rows
    )
