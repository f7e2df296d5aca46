"""Routes for a landscape's monthly report."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from diskscape.server.accounts.auth import Admin, Viewer
from diskscape.server.alerts.schemas import MessageOut
from diskscape.server.monthly import schemas, service
from diskscape.server.web import Id

router = APIRouter(prefix="/landscapes/{landscape_id}", tags=["monthly report"])
_Query = Annotated[schemas.ReportQuery, Query()]


@router.get("/monthly-report")
def get_monthly_report(landscape_id: Id, query: _Query, caller: Viewer) -> schemas.MonthlyReportOut:
    return service.get_report(caller, landscape_id, query)


@router.get("/monthly-report.pdf", response_class=Response)
def get_monthly_report_pdf(landscape_id: Id, query: _Query, caller: Viewer) -> Response:
    return service.get_pdf(caller, landscape_id, query)


@router.post("/monthly-report/mails", status_code=202)
def send_monthly_report(landscape_id: Id, body: schemas.MailIn, caller: Admin) -> MessageOut:
    """Sends it now, in the recipient's time zone. The scheduled mail is not affected."""
    return service.send_now(caller, landscape_id, body)
