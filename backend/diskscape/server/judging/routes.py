"""Routes that need judging itself: the preview of a policy, and confirming that a volume is gone."""

from dataclasses import replace

from fastapi import APIRouter
from pydantic import Field
from sqlalchemy import false, select

from diskscape.server.accounts.auth import Admin, Operator, Viewer
from diskscape.server.db.audit import audit
from diskscape.server.db.base import JsonObject, existing
from diskscape.server.db.engine import lock
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import Finding, HostState
from diskscape.server.db.owed import OwedWork, owe_judging
from diskscape.server.errors import Conflict, Invalid
from diskscape.server.judging.basis import MEMORY, memory_of
from diskscape.server.judging.preview import FindingChange, StatusChange, changes_under
from diskscape.server.policy.document_routes import PolicyIn
from diskscape.server.web import LARGEST_ID, Id, Out, Server, count

router = APIRouter(tags=["policy"])

_HOSTS_AT_ONCE = 100


class PolicyPreviewIn(PolicyIn):
    after: int = Field(0, ge=0, le=LARGEST_ID, description="`next` of the answer before")
    validate_only: bool = Field(False, description="Only reads the policy, and tries it on no host")


class PolicyPreviewOut(Out):
    text: str = Field(description="The file that would be saved")
    document: JsonObject
    changes: list[FindingChange]
    status_changes: list[StatusChange] = Field(description="Of hosts; one can change although no finding does")
    failed_hosts: list[str] = Field(description="Hosts whose judging fails, for which nothing can be said")
    hosts_done: int
    hosts_total: int
    next: int | None = Field(description="Null once every host has been looked at")


@router.post("/policy/preview")
def preview_policy(body: PolicyPreviewIn, _: Admin, server: Server) -> PolicyPreviewOut:
    """The findings and the statuses that would change, for 100 hosts at a time. Nothing is stored."""
    draft = body.draft()
    judged = select(Host).join(HostState).where(Host.retired_at.is_(None)).order_by(Host.id)
    if body.validate_only:
        judged = judged.where(false())
    with server.reading() as db:
        hosts = db.scalars(judged.where(Host.id > body.after).limit(_HOSTS_AT_ONCE)).all()
        last = hosts[-1].id if hosts else body.after
        failed = [host for host in hosts if db.get_one(HostState, host.id).error]
        tried = [changes_under(db, server, host, draft.policy) for host in hosts if host not in failed]
        done, total = count(db, judged.where(Host.id <= last)), count(db, judged)
        return PolicyPreviewOut(
            text=draft.text,
            document=draft.document,
            changes=[change for changes, _ in tried for change in changes],
            status_changes=[change for _, change in tried if change],
            failed_hosts=[host.name for host in failed],
            hosts_done=done,
            hosts_total=total,
            next=last if done < total else None,
        )


@router.post("/findings/{finding_id}/confirmation", status_code=204)
def confirm_vanished(finding_id: Id, operator: Operator, server: Server) -> None:
    """Confirms that the volume of a `volume-vanished` finding was removed on purpose, which withdraws the finding."""
    with server.transaction() as db:
        finding = existing(db, Finding, finding_id, "finding")
        if finding.rule != "volume-vanished":
            raise Invalid("Only a finding of volume-vanished can be confirmed.")
        lock(db, f"host:{finding.host_id}")
        db.refresh(finding)
        state, mount = db.get_one(HostState, finding.host_id), finding.mount or ""
        memory = memory_of(state)
        if finding.closed_at or mount not in memory.volumes:
            raise Conflict("This finding is closed already.")
        volumes = {**memory.volumes, mount: replace(memory.volumes[mount], confirmed_gone=True)}
        state.memory = MEMORY.dump_python(replace(memory, volumes=volumes), mode="json")
        audit(db, operator, "volume.confirm-gone", f"host {finding.host_id}", after={"mount": mount})
        owe_judging(db, [finding.host_id], operator.now)


class RejudgingOut(Out):
    left: int = Field(description="Hosts that still show the verdict of an earlier policy or of earlier rules")
    total: int


@router.get("/rejudging")
def get_rejudging(_: Viewer, server: Server) -> RejudgingOut:
    """How far judging every host again has come, after a change of policy or an upgrade."""
    with server.reading() as db:
        left = count(db, select(OwedWork).where(OwedWork.in_bulk))
        return RejudgingOut(left=left, total=count(db, select(Host).where(Host.retired_at.is_(None))))
