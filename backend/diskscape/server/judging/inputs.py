"""Gathers what the core needs to judge a host, apart from the report itself."""

import hashlib
from collections.abc import Container
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

from sqlalchemy import bindparam, case, exists, select
from sqlalchemy.orm import Session, aliased, undefer
from sqlalchemy.orm.attributes import set_committed_value

from diskscape.core.assemble.build import assemble
from diskscape.core.assemble.disk_sets import with_untraced
from diskscape.core.assemble.shares import share_paths
from diskscape.core.model.areas import Correction
from diskscape.core.model.levels import STATUS_RANK, Environment
from diskscape.core.model.signs import Sign
from diskscape.core.model.stores import Declaration
from diskscape.core.policy.model import HostPolicy, Policy
from diskscape.core.rules.support.context import Context, History, Kept, Peer
from diskscape.core.rules.support.inputs import RuleInput
from diskscape.core.sources.capture import Capture
from diskscape.core.sources.evidence import read_evidence
from diskscape.server.azure import facts, shares
from diskscape.server.benchmarks import runs
from diskscape.server.db.azure import SharePaths, Vm
from diskscape.server.db.benchmarks import BenchmarkRun
from diskscape.server.db.history import outage_ended_at
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import HostState, Membership
from diskscape.server.db.load import LoadState
from diskscape.server.db.policy import HostCorrection, StoreDeclaration, System, environments_around
from diskscape.server.db.reports import Report
from diskscape.server.judging.space import space_to_judge
from diskscape.server.load.days import history_of
from diskscape.server.policy import corrections, versions
from diskscape.server.reports.store import capture_of
from diskscape.server.runtime import Runtime
from diskscape.server.settings import REPORT_INTERVAL

NEVER_JUDGED = ~exists().where(HostState.host_id == Host.id)
_NEXT, _ANY = aliased(Report, name="waiting"), aliased(Report)
_UNJUDGED = select(_ANY.id).where(_ANY.host_id == Host.id, _ANY.judged_at.is_(None)).correlate_except(_ANY)
_SELDOM_USED = {
    "has_corrections": HostCorrection.host_id,
    "has_declarations": StoreDeclaration.host_id,
    "has_benchmarks": BenchmarkRun.host_id,
    "has_load": LoadState.host_id,
}
# One statement with a row for each of the host's systems, since a round trip costs more than what it fetches.
_STORED = (
    select(Host, HostState, Vm, Report, _NEXT, _UNJUDGED.where(_ANY.id != _NEXT.id).exists().label("more_waiting"))
    .add_columns(*versions.IN_FORCE_COLUMNS, case((_NEXT.id.is_(None), Report.body)).label("shown_body"))
    .add_columns(*(exists().where(host_id == Host.id).label(name) for name, host_id in _SELDOM_USED.items()))
    .add_columns(SharePaths.paths, System.sid, Membership)
    .select_from(Host)
    .outerjoin(HostState, HostState.host_id == Host.id)
    .outerjoin(SharePaths, SharePaths.host_id == Host.id)
    .outerjoin(Vm, Vm.resource_id == Host.resource_id)
    .outerjoin(Report, Report.id == HostState.report_id)
    .outerjoin(_NEXT, _NEXT.id == _UNJUDGED.order_by(_ANY.collected_at, _ANY.id).limit(1).scalar_subquery())
    .outerjoin(Membership, Membership.host_id == Host.id)
    .outerjoin(System, System.id == Membership.system_id)
    .where(Host.id == bindparam("host"))
    .options(undefer(HostState.rule_state), undefer(_NEXT.body))
)
_MEMBERS = (
    select(Membership.host_id)
    .join(System)
    .where(System.landscape_id == bindparam("landscape"), System.sid.in_(bindparam("sids")))
)
_PEERS = (
    select(
        Host.id, Host.name, HostState.reported_at, HostState.rule_state, HostState.policy_digest, HostState.judged_by
    )
    .join(HostState)
    .where(Host.id.in_(_MEMBERS), Host.id != bindparam("host"), HostState.report_id.is_not(None))
    .order_by(Host.id)
)


@dataclass(frozen=True)
class Overrides:
    """What people have told Diskscape that bears on one host."""

    corrections: list[Correction]
    environments: dict[str, Environment]
    policy: Policy
    policy_version: int
    declarations: list[Declaration]
    sign: Sign | None
    """Why its VM is taken for one of SAP's. It counts until the first report."""

    def digest(self, sids: Container[str]) -> str:
        """It moves when a finding of a host with these SIDs may close for another reason than a cure."""
        environments = sorted(item for item in self.environments.items() if item[0] in sids)
        placing = self.sign and (self.sign.sids, self.sign.tier, self.sign.database)
        extras = filter(None, [self.policy_version, environments, self.declarations, placing])
        return hashlib.sha256("".join(map(repr, [self.corrections, *extras])).encode()).hexdigest()


@dataclass(frozen=True)
class StoredPeer(Peer):
    host_id: int
    policy_digest: str | None
    judged_by: str


@dataclass(frozen=True)
class StoredHost:
    """A host as it stood before this judging."""

    host: Host
    state: HostState
    """Not in the session if the host was never judged."""
    vm: Vm | None
    shown: Report | None
    waiting: Report | None
    """The oldest report that has not been judged."""
    more_waiting: bool
    kept: Kept
    members: dict[str, Membership]
    overrides: Overrides
    has_benchmarks: bool
    has_load: bool
    share_paths: list[str]

    @property
    def is_checked(self) -> bool:
        """Whether it has been checked, and the latest check did not fail."""
        return bool(self.state.judged_at) and not self.state.error

    @property
    def sign(self) -> Sign | None:
        """That of its VM, whether the host has reported or not."""
        return facts.SIGN.validate_python(self.vm.sign) if self.vm and self.vm.sign else None

    @classmethod
    def load(cls, db: Session, host_id: int) -> "StoredHost":
        rows = db.execute(_STORED, {"host": host_id}).all()
        row = rows[0]
        if row.shown_body:
            # With no report waiting, the one that is shown will be judged again.
            set_committed_value(row.Report, "body", row.shown_body)
        state = row.HostState or HostState(host_id=host_id, status="unknown", status_rank=STATUS_RANK["unknown"])
        corrected = corrections.rows_of(db, host_id) if row.has_corrections else ()
        declared = corrections.declared_of(db, host_id) if row.has_declarations else ()
        policy_version, policy = versions.in_force_of(row)
        overrides = Overrides(
            corrections=[corrections.as_correction(each) for each in corrected],
            environments=environments_around(db, row.Host),
            policy=policy,
            policy_version=policy_version,
            declarations=[corrections.as_declaration(each) for each in declared],
            sign=facts.SIGN.validate_python(row.Vm.sign) if row.Vm and row.Vm.sign and not row.Report else None,
        )
        return cls(
            host=row.Host,
            state=state,
            vm=row.Vm,
            shown=row.Report,
            waiting=row.waiting,
            more_waiting=row.more_waiting,
            kept=state.rule_state or {},
            members={each.sid: each.Membership for each in rows if each.Membership},
            overrides=overrides,
            has_benchmarks=row.has_benchmarks,
            has_load=row.has_load,
            share_paths=row.paths or [],
        )


def current_input(db: Session, runtime: Runtime, stored: StoredHost) -> RuleInput:
    """For a host that is in service and has been judged. It writes nothing."""
    return rule_input(db, runtime, stored, stored.shown, capture_of(stored.shown) if stored.shown else Capture({}))


def rule_input(db: Session, runtime: Runtime, stored: StoredHost, report: Report | None, capture: Capture) -> RuleInput:
    """With no report, the capture is empty and the host is known from Azure alone."""
    host, overrides, now = stored.host, stored.overrides, runtime.now()
    policy = HostPolicy(overrides.policy, host.landscape, overrides.environments)
    evidence = read_evidence(capture)
    if (paths := share_paths(evidence)) != set(stored.share_paths):
        shares.record_share_use(db, host.id, paths)
    swept = facts.as_reading(stored.vm, runtime.settings) if stored.vm else None
    as_of = report.collected_at if report else swept.since if swept else now
    # Once sweeps have stopped, a later `az vm show` is the only word from Azure that could show a cure.
    is_overtaken = swept and evidence.arm and swept.stale_at <= as_of
    assemble_with = partial(
        assemble,
        evidence,
        now,
        reported_at=as_of,
        arm=None if is_overtaken else swept,
        declarations=overrides.declarations,
        shares=shares.known_shares(db, paths, runtime.settings, now),
        policy=policy,
        hostname=report.hostname if report else host.name,
        sign=overrides.sign,
    )
    assembled = assemble_with(corrections=overrides.corrections)
    if sign := stored.sign:
        if not assembled.sids and len(sign.sids) == 1:
            # A paste of /hana/data and /hana/log names no SID, which is no reason to take the host out of its system.
            assembled = assemble_with(corrections=[Correction(None, sign.sids[0]), *overrides.corrections])
        assembled = with_untraced(assembled, sign, overrides.corrections)
    arm, is_blind = assembled.arm, not (evidence.imds and evidence.imds.data_disks)
    if is_blind and stored.state.doubted_luns and arm and arm.observed_at < as_of:
        # Only a new reading, or metadata that agrees, settles what an earlier report contradicted.
        assembled = replace(assembled, awaiting_arm=assembled.awaiting_arm.union(stored.state.doubted_luns))
    benchmarks = runs.of_host(db, host.id) if stored.has_benchmarks else ()
    history = _history(db, stored, report, {*assembled.sids, *stored.members}, now)
    load = history_of(db, host.id, now) if stored.has_load else None
    return RuleInput(assembled, Context(now, history, tuple(benchmarks), load), policy)


def _history(db: Session, stored: StoredHost, report: Report | None, sids: set[str], now: datetime) -> History:
    host, heard_at = stored.host, stored.host.heard_at or (report.received_at if report else now)
    # Only the reasons for a silence need these.
    is_late = now > heard_at + REPORT_INTERVAL
    return History(
        heard_at=heard_at,
        interval=REPORT_INTERVAL,
        has_agent=host.heard_at is not None,
        outage_ended_at=outage_ended_at(db, now) if is_late else None,
        power_state=stored.vm.power_state if stored.vm and is_late else None,
        kept=stored.kept,
        space=space_to_judge(db, host.id, report.collected_at) if report else {},
        peers=_peers(db, host, sids) if report else (),
    )


def _peers(db: Session, host: Host, sids: set[str]) -> tuple[Peer, ...]:
    """The other hosts of these systems."""
    rows = db.execute(_PEERS, {"host": host.id, "landscape": host.landscape_id, "sids": sorted(sids)}) if sids else ()
    return tuple(
        StoredPeer(it.name, it.reported_at, it.rule_state or {}, it.id < host.id, it.id, it.policy_digest, it.judged_by)
        for it in rows
    )


def peers_in(inputs: RuleInput) -> list[StoredPeer]:
    history = inputs.context.history
    return [peer for peer in (history.peers if history else ()) if isinstance(peer, StoredPeer)]
