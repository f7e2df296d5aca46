"""Routes for recipients, maintenance windows, the demo's fault, the state of alerting and the outbox."""

from fastapi import APIRouter

from diskscape.server.accounts.auth import Admin, Operator, Viewer
from diskscape.server.alerts import schemas, service
from diskscape.server.web import Id, Page, Paging

router = APIRouter(prefix="/alerts", tags=["alerts"])


@router.get("/recipients")
def list_recipients(caller: Viewer, paging: Paging) -> Page[schemas.RecipientOut]:
    return service.list_recipients(caller, paging)


@router.post("/recipients", status_code=201)
def add_recipient(body: schemas.RecipientIn, caller: Admin) -> schemas.RecipientOut:
    return service.add_recipient(caller, body)


@router.put("/recipients/{recipient_id}")
def update_recipient(recipient_id: Id, body: schemas.RecipientChange, caller: Admin) -> schemas.RecipientOut:
    return service.update_recipient(caller, recipient_id, body)


@router.delete("/recipients/{recipient_id}", status_code=204)
def remove_recipient(recipient_id: Id, caller: Admin) -> None:
    """Messages that have not reached it yet are discarded."""
    service.remove_recipient(caller, recipient_id)


@router.get("/windows")
def list_windows(caller: Viewer, paging: Paging) -> Page[schemas.WindowOut]:
    return service.list_windows(caller, paging)


@router.post("/windows", status_code=201)
def add_window(body: schemas.WindowIn, caller: Operator) -> schemas.WindowOut:
    return service.add_window(caller, body)


@router.delete("/windows/{window_id}", status_code=204)
def end_window(window_id: Id, caller: Operator) -> None:
    """Ends the window now, and sends the alerts that it held back. A window that has not begun is removed."""
    service.end_window(caller, window_id)


@router.get("/demo-fault")
def get_demo_fault(caller: Viewer) -> schemas.DemoFaultOut:
    return service.get_demo_fault(caller)


@router.put("/demo-fault", status_code=204)
def set_demo_fault(body: schemas.DemoFaultIn, caller: Operator) -> None:
    """Also starts a sweep, which would otherwise be up to one interval away."""
    service.set_demo_fault(caller, body)


@router.get("")
def get_alerting(caller: Viewer) -> schemas.AlertingOut:
    return service.get_alerting(caller)


@router.get("/messages")
def list_messages(caller: Viewer, paging: Paging, unsent: bool = False) -> Page[schemas.MessageOut]:
    """Newest first."""
    return service.list_messages(caller, paging, unsent)


@router.get("/messages/{message_id}")
def get_message(message_id: Id, caller: Viewer) -> schemas.MessageDetailOut:
    return service.get_message(caller, message_id)


@router.post("/tests", status_code=202)
def send_test_message(body: schemas.TestIn, caller: Operator) -> schemas.MessageOut:
    """Goes through the outbox and a worker, as an alert does."""
    return service.send_test_message(caller, body)


@router.post("/retries", status_code=204)
def retry_messages(body: schemas.MessageChoice, caller: Operator) -> None:
    """Sends the waiting and the refused messages again now."""
    service.retry_messages(caller, body)


@router.post("/dismissals", status_code=204)
def dismiss_messages(body: schemas.MessageChoice, caller: Operator) -> None:
    """Discards the open deliveries of one message. Without a message, discards only the refused deliveries."""
    service.dismiss_messages(caller, body)
