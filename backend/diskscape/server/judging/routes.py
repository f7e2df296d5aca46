"""Routes that need judging itself: the preview of a policy, and confirming a finding."""

from fastapi import APIRouter

from diskscape.server.accounts.auth import AdminOfAll, Operator, Viewer
from diskscape.server.judging import service
from diskscape.server.judging.schemas import PolicyPreviewIn, PolicyPreviewOut, RejudgingOut
from diskscape.server.web import Id

router = APIRouter(tags=["policy"])


@router.post("/policy/preview")
def preview_policy(body: PolicyPreviewIn, caller: AdminOfAll) -> PolicyPreviewOut:
    """The findings and the statuses that would change, for 100 hosts at a time. Nothing is stored."""
    return service.preview_policy(caller, body)


@router.post("/findings/{finding_id}/confirmation", status_code=204)
def confirm_vanished(finding_id: Id, caller: Operator) -> None:
    """Confirms that a volume that is gone was removed on purpose, which withdraws its finding."""
    service.confirm(caller, finding_id)


@router.get("/rejudging")
def get_rejudging(caller: Viewer) -> RejudgingOut:
    """The progress of checking every host again, after a change of policy or an upgrade."""
    return service.rejudging(caller)
