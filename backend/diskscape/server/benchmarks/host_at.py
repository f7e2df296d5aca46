"""A host as it was at one moment: its report of then, with what Azure said then."""

from dataclasses import replace
from datetime import datetime

from pydantic import TypeAdapter
from sqlalchemy import select
from sqlalchemy.orm import Session

from diskscape.core.assemble.build import assemble
from diskscape.core.assemble.shares import share_paths
from diskscape.core.model.azure import ArmReading, AzureVm
from diskscape.core.model.volumes import Volume
from diskscape.core.policy.model import HostPolicy
from diskscape.core.rules.support.context import Context
from diskscape.core.rules.support.inputs import RuleInput
from diskscape.core.sources.capture import Capture
from diskscape.core.sources.evidence import read_evidence
from diskscape.server.azure import facts, shares
from diskscape.server.db.azure import Vm, VmVersion
from diskscape.server.db.hosts import Host
from diskscape.server.db.reports import Report
from diskscape.server.errors import Invalid
from diskscape.server.policy import corrections, versions
from diskscape.server.reports.store import HAS_BODY, capture_of
from diskscape.server.runtime import Runtime

_VM = TypeAdapter(AzureVm)


def host_at(db: Session, runtime: Runtime, host: Host, at: datetime) -> RuleInput:
    """Before its first report, as that report shows it."""
    kept = select(Report).where(Report.host_id == host.id, HAS_BODY)
    latest = kept.where(Report.collected_at <= at).order_by(Report.collected_at.desc(), Report.id.desc())
    report = db.scalar(latest.limit(1)) or db.scalar(kept.order_by(Report.collected_at).limit(1))
    if report is None:
        raise Invalid(f"{host.name} has not reported yet.")
    return host_in(db, runtime, host, report, capture_of(report), max(at, report.collected_at))


def host_in(
    db: Session, runtime: Runtime, host: Host, report: Report, capture: Capture, at: datetime, all_stores: bool = False
) -> RuleInput:
    """`all_stores` adds the limits of shares and of declared storage. They have no history, so they are today's."""
    corrected = [corrections.as_correction(row) for row in corrections.rows_of(db, host.id)]
    policy = HostPolicy(versions.in_force(db)[1], host.landscape)

    evidence, then = read_evidence(capture), report.collected_at
    declared = [corrections.as_declaration(row) for row in corrections.declared_of(db, host.id)] if all_stores else []
    known = shares.known_shares(db, share_paths(evidence) if all_stores else (), runtime.settings, runtime.now())

    def seen_with(arm: ArmReading | None) -> RuleInput:
        as_then = assemble(
            evidence,
            at,
            reported_at=then,
            arm=arm,
            corrections=corrected,
            declarations=declared,
            shares=known,
            policy=policy,
            hostname=report.hostname,
        )
        return RuleInput(as_then, Context(at), policy)

    seen = seen_with(_arm_at(db, runtime, host, at))
    imds, arm = seen.host.metadata, seen.host.arm
    if not (imds and imds.data_disks and arm and arm.observed_at < report.collected_at):
        return seen
    # People benchmark right after a change, before any sweep has seen it.
    resized = imds.size and arm.vm.size and imds.size.lower() != arm.vm.size.lower()
    return seen_with(None) if resized or seen.host.awaiting_arm else seen


def volume_of(seen: RuleInput, host: Host, mount: str) -> Volume:
    for volume in seen.host.volumes:
        if volume.key == mount:
            return volume
    raise Invalid(f"mount: {host.name} has no volume at {mount}.")


def _arm_at(db: Session, runtime: Runtime, host: Host, at: datetime) -> ArmReading | None:
    current = facts.reading(db, host.resource_id, runtime.settings)
    if current is None or current.since <= at:
        return current
    earlier = select(VmVersion).join(Vm).where(Vm.resource_id == host.resource_id, VmVersion.since <= at)
    if (version := db.scalar(earlier.order_by(VmVersion.since.desc()).limit(1))) is None:
        return None
    return replace(current, vm=_VM.validate_python(version.facts), since=version.since, observed_at=version.since)
