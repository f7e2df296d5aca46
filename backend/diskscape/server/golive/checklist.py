"""Builds a system's checklist, and says at which stage its go-live stands."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from diskscape import __version__
from diskscape.core.history.seal import FORMAT, sha256
from diskscape.server.db.audit import fields
from diskscape.server.db.azure import Subscription, Vm, VmVersion
from diskscape.server.db.base import JsonObject, existing
from diskscape.server.db.engine import lock
from diskscape.server.db.golive import Revocation, Signoff, Submission
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import FindingEvent
from diskscape.server.db.policy import BUILT_IN_POLICY_VERSION, System
from diskscape.server.golive import baseline, benchmarks, blocking, facts
from diskscape.server.golive.automatic import automatic_items
from diskscape.server.golive.facts import Facts
from diskscape.server.golive.manual import manual_items
from diskscape.server.golive.schemas import (
    Checklist,
    ChecklistOut,
    HostFacts,
    Record,
    RevocationOut,
    Signature,
    SignoffOut,
    Stage,
    SubmissionOut,
    SystemFacts,
    WaiverOut,
)
from diskscape.server.golive.states import BLOCKING
from diskscape.server.policy import excerpts, versions
from diskscape.server.settings import Settings


@dataclass(frozen=True)
class Review:
    facts: Facts
    checklist: Checklist
    baseline: JsonObject
    """The facts that a signature binds. The digest is their hash."""

    @property
    def is_as_signed(self) -> bool:
        return self.facts.plan.baseline is not None and sha256(self.facts.plan.baseline) == self.checklist.digest

    def record(self, submitted: Signature | None = None, signed: Signature | None = None) -> Record:
        """With no signature, a draft."""
        digest = self.checklist.digest
        return Record(
            format=FORMAT,
            digest=digest,
            bound=self.baseline,
            checklist=self.checklist,
            submitted=submitted,
            signed=signed,
        )


def locked(db: Session, system_id: int) -> System:
    """Every change of a system's go-live, and of the waivers of its items, is made under this lock."""
    lock(db, f"golive:{system_id}")
    return existing(db, System, system_id, "system")


def review(db: Session, system: System, settings: Settings, now: datetime) -> Review:
    known, policy = facts.load(db, system, now), versions.latest(db)
    runs = benchmarks.coverage(db, known)
    items = automatic_items(known, runs, settings) + manual_items(db, known)
    policy_version = policy.version if policy else BUILT_IN_POLICY_VERSION
    hashed = baseline.of_system(known, items, runs.current, policy_version)
    # A system's landscape can only be renamed or merged, and neither may move a digest that was submitted or signed.
    submitted_in = select(Submission.baseline[("system", "landscape")].as_string()).where(
        Submission.system_id == system.id
    )
    hashed["system"]["landscape"] = db.scalar(submitted_in.order_by(Submission.id.desc()).limit(1)) or system.landscape
    own = fields(system, "id", "sid", "landscape", "environment", "description")
    checklist = Checklist(
        system=SystemFacts(**own, database_sid=next((each.sid for each in known.included[1:]), None)),
        planned_on=known.plan.planned_on,
        ready=bool(known.nodes) and not any(item.state in BLOCKING for item in items),
        digest=sha256(hashed),
        metadata_allowed=known.plan.allow_metadata,
        items=items,
        hosts=[_host(node) for node in known.nodes],
        benchmarks=runs.current,
        waivers=[WaiverOut.model_validate(waiver) for waiver in known.waivers],
        policy_version=policy_version,
        policy_text=excerpts.for_system(db, policy.text if policy else versions.BUILT_IN_TEXT, system),
        rule_versions=hashed["rule_versions"],
        diskscape_version=__version__,
        as_of=now,
    )
    return Review(known, checklist, hashed)


def _host(node: facts.Node) -> HostFacts:
    return HostFacts.model_validate(
        {
            "id": node.host.id,
            "name": node.host.name,
            "resource_id": node.host.resource_id,
            "report_id": node.report.uuid if node.report else "",
            "reported_at": node.state.reported_at or node.arm_observed_at or node.state.judged_at,
            "arm_observed_at": node.arm_observed_at,
            "topology": node.state.topology,
        }
    )


def latest_submission(db: Session, system_id: int) -> Submission | None:
    return db.scalar(
        select(Submission).where(Submission.system_id == system_id).order_by(Submission.id.desc()).limit(1)
    )


def signoff_out(db: Session, row: Signoff) -> SignoffOut:
    revocation = db.get(Revocation, row.id)
    return SignoffOut(
        **fields(row, "id", "system_id", "digest", "seal", "signed_by", "signed_at"),
        submission=SubmissionOut.model_validate(db.get_one(Submission, row.submission_id)),
        revocation=RevocationOut.model_validate(revocation) if revocation else None,
    )


def since_signoff(db: Session, current: Review) -> baseline.SinceSignoff:
    if (signed := current.facts.plan.baseline) is None:
        return baseline.SinceSignoff([], [], set())
    alarms = {each.id: baseline.key_of(each) for each in current.facts.findings if each.severity != "info"}
    raised = select(FindingEvent.finding_id, FindingEvent.cause).order_by(FindingEvent.id)
    raised = raised.where(FindingEvent.finding_id.in_(alarms), FindingEvent.kind.in_(("opened", "worsened", "changed")))
    causes = {alarms[key]: cause for key, cause in db.execute(raised)} if alarms else {}
    return baseline.since_signoff(signed, current.baseline, causes, _overlooked(db, current.facts, signed))


def _overlooked(db: Session, known: facts.Facts, signed: JsonObject) -> list[str]:
    """The hosts that their subscription's first sweep found after the sign-off, as after an upgrade."""
    if not (new := [it.host.id for it in known.nodes if not it.report and str(it.host.id) not in signed["hosts"]]):
        return []
    signed_at = select(Signoff.signed_at).filter_by(id=known.plan.signoff_id).scalar_subquery()
    found = (
        select(Host.id)
        .join(Vm, Vm.resource_id == Host.resource_id)
        .join(Subscription, Subscription.id == Vm.subscription_id)
        .join(VmVersion, VmVersion.vm_id == Vm.id)
        .where(
            Host.id.in_(new), Subscription.first_sweep_at > signed_at, VmVersion.since <= Subscription.first_sweep_at
        )
    )
    return [str(each) for each in db.scalars(found.distinct().order_by(Host.id))]


def with_progress(db: Session, current: Review) -> ChecklistOut:
    system_id = current.facts.system.id
    submission = latest_submission(db, system_id)
    pending = submission if submission and submission.decision is None else None
    signoff = db.scalar(select(Signoff).where(Signoff.system_id == system_id).order_by(Signoff.id.desc()).limit(1))
    since, latest = since_signoff(db, current), signoff_out(db, signoff) if signoff else None
    named = {each.id for each in current.facts.findings if baseline.key_of(each) in since.findings}
    blockers: list[str] = []
    if signoff and (signed := current.facts.plan.baseline):
        blockers += blocking.blockers(signed, current.checklist.items, named)
        blockers += blocking.silenced(db, current.facts, signoff.signed_at)
    return ChecklistOut(
        **dict(current.checklist),
        stage=_stage(current, submission, latest.revocation if latest else None, since),
        judging_owed=facts.judging_is_owed(db, current.facts),
        submission=SubmissionOut.model_validate(submission) if submission else None,
        changed_since_submission=baseline.differences(pending.baseline, current.baseline) if pending else [],
        signoff=latest,
        changed_since_signoff=since.drift,
        newly_found=since.newly_found,
        blocked_since_signoff=blockers,
    )


def _stage(
    current: Review, submission: Submission | None, revocation: RevocationOut | None, since: baseline.SinceSignoff
) -> Stage:
    """The last step that a person took comes first, while it still bears on the checklist."""
    if submission is None:
        return "ready" if current.checklist.ready else "blocked"
    if submission.decided_at is None:
        return "revoked" if revocation and revocation.revoked_at > submission.submitted_at else "submitted"
    if revocation and revocation.revoked_at >= submission.decided_at:
        return "revoked"
    is_rejected = submission.decision == "rejected"
    if is_rejected and submission.digest == current.checklist.digest:
        return "rejected"
    if since.drift or since.newly_found:
        return "changed" if since.drift else "newly-found"
    if current.facts.plan.signoff_id:
        return "rejected" if is_rejected and not current.is_as_signed else "signed"
    return "revoked" if revocation else "ready" if current.checklist.ready else "blocked"
