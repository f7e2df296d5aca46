"""The layouts that a host had in a period. A series of Azure Monitor belongs to a LUN, whichever disk was there."""

from dataclasses import replace
from datetime import datetime

from pydantic import TypeAdapter
from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from diskscape.core.assemble.build import assemble
from diskscape.core.model.azure import AzureVm
from diskscape.core.performance.load.layout import load_layout
from diskscape.core.policy.model import HostPolicy
from diskscape.core.rules.support.context import Context
from diskscape.core.rules.support.inputs import RuleInput
from diskscape.core.sources.capture import Capture
from diskscape.core.sources.evidence import read_evidence
from diskscape.server.azure import facts
from diskscape.server.db.azure import Vm, VmVersion
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import Snapshot
from diskscape.server.db.reports import Report
from diskscape.server.load import layouts, storing, uploads
from diskscape.server.load.layouts import Seen
from diskscape.server.policy import corrections, versions
from diskscape.server.reports.store import HAS_BODY
from diskscape.server.runtime import Runtime

_VM = TypeAdapter(AzureVm)


def seen_during(db: Session, runtime: Runtime, host: Host, since: datetime, until: datetime) -> list[Seen]:
    """At the start, and after each change."""
    of_guest = select(Snapshot.at).where(Snapshot.host_id == host.id, Snapshot.at > since, Snapshot.at < until)
    of_azure = select(VmVersion.since).join(Vm).where(Vm.resource_id == host.resource_id)
    of_azure = of_azure.where(VmVersion.since > since, VmVersion.since < until)
    has_reported = db.scalar(select(exists().where(Report.host_id == host.id, HAS_BODY)))
    seen_at = uploads.seen_at if has_reported else _seen_by_azure
    return [seen_at(db, runtime, host, at) for at in sorted({since, *db.scalars(of_guest), *db.scalars(of_azure)})]


def record(db: Session, host_id: int, seen: list[Seen]) -> None:
    storing.locked_state(db, host_id)
    for each in seen:
        if not any(row.since <= each.at < row.seen_until for row in layouts.rows_of(db, host_id)):
            storing.record_layout(db, host_id, each)


def _seen_by_azure(db: Session, runtime: Runtime, host: Host, at: datetime) -> Seen:
    """Before the first sweep, as that sweep found it."""
    vm = db.scalars(select(Vm).filter_by(resource_id=host.resource_id)).one()
    kept = select(VmVersion).filter_by(vm_id=vm.id).limit(1)
    latest = kept.where(VmVersion.since <= at).order_by(VmVersion.since.desc())
    version = db.scalar(latest) or db.scalars(kept.order_by(VmVersion.since)).one()
    arm = facts.as_reading(vm, runtime.settings)
    policy = HostPolicy(versions.in_force(db)[1], host.landscape)
    whole = assemble(
        read_evidence(Capture({})),
        at,
        reported_at=at,
        arm=replace(arm, vm=_VM.validate_python(version.facts), since=at),
        corrections=[corrections.as_correction(row) for row in corrections.rows_of(db, host.id)],
        policy=policy,
        hostname=host.name,
        sign=facts.SIGN.validate_python(vm.sign) if vm.sign else None,
    )
    return Seen(at, whole, load_layout(whole, RuleInput(whole, Context(at), policy).limits))
