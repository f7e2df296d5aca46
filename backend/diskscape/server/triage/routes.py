"""Routes that group findings and act on many at once. Each action is one entry in the audit log."""

from typing import Annotated

from fastapi import APIRouter, Depends

from diskscape.server.accounts.auth import Operator, Viewer
from diskscape.server.history.schemas import NoteOut
from diskscape.server.landscape.schemas import FindingFilter
from diskscape.server.triage import schemas, service
from diskscape.server.web import Id, Page, Paging

router = APIRouter(tags=["triage"])


@router.get("/finding-groups")
def list_finding_groups(
    caller: Viewer, paging: Paging, by: schemas.Grouping, filters: Annotated[FindingFilter, Depends()]
) -> Page[schemas.GroupOut]:
    """Worst first. A finding that counts for two systems is in the group of each."""
    return service.list_groups(caller, paging, by, filters)


@router.put("/findings/{finding_id}/owner", status_code=204)
def assign_finding(finding_id: Id, body: schemas.AssignmentIn, caller: Operator) -> None:
    service.assign_one(caller, finding_id, body.user_id)


@router.post("/findings/{finding_id}/comments", status_code=201)
def add_comment(finding_id: Id, body: schemas.CommentIn, caller: Operator) -> NoteOut:
    return service.comment_on_one(caller, finding_id, body.text)


@router.post("/finding-actions/assignment")
def assign_findings(body: schemas.BulkAssignmentIn, caller: Operator) -> schemas.BulkOut:
    return service.assign(caller, body)


@router.post("/finding-actions/comment")
def comment_on_findings(body: schemas.BulkCommentIn, caller: Operator) -> schemas.BulkOut:
    return service.comment(caller, body)


@router.post("/finding-actions/due-date")
def set_due_date(body: schemas.BulkDueDateIn, caller: Operator) -> schemas.BulkOut:
    return service.set_due_date(caller, body)


@router.post("/finding-actions/waiver")
def request_waivers(body: schemas.BulkWaiverIn, caller: Operator) -> schemas.BulkOut:
    """Asks for one waiver for each finding. Another person must decide on them."""
    return service.request_waivers(caller, body)


@router.post("/finding-actions/plan")
def make_change_plan(body: schemas.BulkIn, caller: Viewer) -> schemas.ChangePlanOut:
    """The fixes of these findings and no others, ordered by VM, with at most one downtime for each VM."""
    return service.change_plan(caller, body)
