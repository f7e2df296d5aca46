"""Gives a landscape's monthly report, and mails it on request."""

from datetime import date, datetime
from zoneinfo import ZoneInfo

from fastapi import Response
from sqlalchemy.orm import Session

from diskscape.server.accounts.auth import Caller
from diskscape.server.alerts import outbox
from diskscape.server.alerts.audience import Destination, destination_of
from diskscape.server.alerts.schemas import MessageOut
from diskscape.server.alerts.zones import zones_of
from diskscape.server.db.alerts import Recipient
from diskscape.server.db.audit import audit
from diskscape.server.db.base import existing
from diskscape.server.db.landscapes import Landscape, landscape_in_use
from diskscape.server.errors import Invalid
from diskscape.server.monthly.letter import as_mail, as_pdf
from diskscape.server.monthly.months import Month
from diskscape.server.monthly.report import report_of
from diskscape.server.monthly.schemas import MailIn, MonthlyReportOut, ReportQuery
from diskscape.server.web import attachment


def get_report(caller: Caller, landscape_id: int, query: ReportQuery) -> MonthlyReportOut:
    with caller.reading() as db:
        return report_of(
            db, landscape_in_use(db, landscape_id), _month(query.month, query.time_zone, caller.now), caller.now
        )


def get_pdf(caller: Caller, landscape_id: int, query: ReportQuery) -> Response:
    name, content = as_pdf(get_report(caller, landscape_id, query))
    return Response(content, media_type="application/pdf", headers=attachment(name))


def send_now(caller: Caller, landscape_id: int, body: MailIn) -> MessageOut:
    with caller.reading() as db:
        landscape = landscape_in_use(db, landscape_id)
        reader, url = _reader(db, body.recipient_id, landscape), outbox.dashboard_url(db, caller.settings)
        month = _month(body.month, zones_of(db, [reader.key])[reader.key], caller.now)
        report = report_of(db, landscape, month, caller.now)
    mail = as_mail(report, landscape_id, url)
    with caller.transaction() as db:
        message = outbox.post(db, caller.settings, mail, [reader], caller.now, landscape_ids=[landscape_id])
        audit(db, caller, "monthly-report.send", reader.name, after={"subject": mail.subject}, about=message)
        return MessageOut.model_validate(message)


def _reader(db: Session, recipient_id: int, landscape: Landscape) -> Destination:
    reader = destination_of(existing(db, Recipient, recipient_id, "recipient"))
    if reader.channel != "mail":
        raise Invalid("The monthly report can be sent only to a mail address.")
    if not reader.reaches([landscape.id]):
        raise Invalid(f"{reader.name} does not have the landscape {landscape.name}.")
    return reader


def _month(key: str | None, zone: str, now: datetime) -> Month:
    running = Month.of(now, ZoneInfo(zone))
    if key and key > running.key:
        raise Invalid(f"month: {key} has not begun yet in the time zone {zone}")
    return Month(date.fromisoformat(f"{key}-01"), running.zone) if key else running
