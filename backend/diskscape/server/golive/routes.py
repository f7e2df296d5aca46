"""Routes for checklists, the board, sign-offs, the gate and manual items."""

from fastapi import APIRouter, Response

from diskscape.server.accounts.auth import AdminOfAll, Approver, Operator, Viewer
from diskscape.server.golive import schemas, service
from diskscape.server.web import Id, Page, Paging

router = APIRouter(tags=["golive"])


@router.get("/golives")
def list_golives(caller: Viewer, paging: Paging, done: bool = False) -> Page[schemas.BoardEntry]:
    """By date. `done` lists instead the systems that are signed and unchanged, and whose date has passed."""
    return service.board(caller, paging, done)


@router.patch("/systems/{system_id}/golive", status_code=204)
def plan_golive(system_id: Id, body: schemas.GoLiveIn, caller: Operator) -> None:
    """Lists the system among the go-lives. It is not listed if it has no date and nothing is submitted."""
    service.plan_golive(caller, system_id, body)


@router.get("/systems/{system_id}/checklist")
def get_checklist(system_id: Id, caller: Viewer) -> schemas.ChecklistOut:
    return service.get_checklist(caller, system_id)


@router.get("/systems/{system_id}/checklist.pdf", response_class=Response)
def get_checklist_pdf(system_id: Id, caller: Viewer) -> Response:
    """The signed record while the checklist is the one that was signed, else a draft."""
    return service.checklist_pdf(caller, system_id)


@router.post("/systems/{system_id}/submissions", status_code=201)
def submit_checklist(system_id: Id, body: schemas.DigestIn, caller: Operator) -> schemas.SubmissionOut:
    return service.submit(caller, system_id, body.digest, body.comment)


@router.post("/systems/{system_id}/rejections", status_code=204)
def reject_checklist(system_id: Id, body: schemas.RejectionIn, caller: Approver) -> None:
    service.reject(caller, system_id, body.comment, body.submission_id)


@router.post("/systems/{system_id}/signoffs", status_code=201)
def sign_checklist(system_id: Id, body: schemas.DigestIn, caller: Approver) -> schemas.SignoffOut:
    return service.sign(caller, system_id, body.digest, body.comment)


@router.get("/systems/{system_id}/signoffs")
def list_signoffs(system_id: Id, caller: Viewer, paging: Paging) -> Page[schemas.SignoffOut]:
    """Newest first."""
    return service.list_signoffs(caller, system_id, paging)


@router.get("/signoffs/{signoff_id}/record.json", response_class=Response)
def get_record(signoff_id: Id, caller: Viewer) -> Response:
    """The record exactly as it was stored, for `diskscape verify`."""
    return service.record_json(caller, signoff_id)


@router.get("/signoffs/{signoff_id}/record.pdf", response_class=Response)
def get_record_pdf(signoff_id: Id, caller: Viewer) -> Response:
    return service.record_pdf(caller, signoff_id)


@router.post("/signoffs/{signoff_id}/revocation", status_code=204)
def revoke_signoff(signoff_id: Id, body: schemas.RevocationIn, caller: Approver) -> None:
    service.revoke(caller, signoff_id, body.reason)


@router.get("/systems/{system_id}/gate")
def get_gate(system_id: Id, caller: Viewer) -> schemas.GateOut:
    """Whether a deployment may go ahead."""
    return service.gate(caller, system_id)


@router.get("/checklist-items")
def list_manual_items(caller: Viewer) -> Page[schemas.ManualItemOut]:
    return service.list_manual_items(caller)


@router.post("/checklist-items", status_code=201)
def add_manual_item(body: schemas.ManualItemIn, caller: AdminOfAll) -> schemas.ManualItemOut:
    return service.save_manual_item(caller, None, body.model_dump())


@router.put("/checklist-items/{item_id}")
def update_manual_item(item_id: Id, body: schemas.ManualItemIn, caller: AdminOfAll) -> schemas.ManualItemOut:
    """If the wording changes, the item must be ticked again on every system."""
    return service.save_manual_item(caller, item_id, body.model_dump())


@router.delete("/checklist-items/{item_id}", status_code=204)
def remove_manual_item(item_id: Id, caller: AdminOfAll) -> None:
    service.save_manual_item(caller, item_id, {"active": False})


@router.put("/systems/{system_id}/ticks/{item_id}", status_code=204)
def tick_item(system_id: Id, item_id: Id, body: schemas.TickIn, caller: Operator) -> None:
    service.tick(caller, system_id, item_id, body)


@router.delete("/systems/{system_id}/ticks/{item_id}", status_code=204)
def untick_item(system_id: Id, item_id: Id, caller: Operator) -> None:
    service.untick(caller, system_id, item_id)
