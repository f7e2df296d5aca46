"""Mails each month's reports once, early on the first of the next month in the recipient's time zone."""

from collections import defaultdict
from datetime import datetime
from zoneinfo import ZoneInfo

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from diskscape.server.alerts import outbox
from diskscape.server.alerts.audience import destination_of
from diskscape.server.alerts.zones import zones_of
from diskscape.server.db.alerts import Recipient
from diskscape.server.db.engine import lock
from diskscape.server.db.hosts import Host
from diskscape.server.db.landscapes import Landscape
from diskscape.server.db.owed import Work, is_owed, owe
from diskscape.server.monthly.letter import as_mail
from diskscape.server.monthly.months import Month
from diskscape.server.monthly.report import report_of
from diskscape.server.runtime import Job, Runtime

_HOUR = 6
_ALL = "all"


def _due(db: Session, now: datetime) -> dict[Month, list[Recipient]]:
    """A month stays due until it is sent, so an outage only delays it."""
    if not (
        chosen := db.scalars(select(Recipient).where(Recipient.monthly_since.is_not(None)).order_by(Recipient.id)).all()
    ):
        return {}
    zones, due = zones_of(db, {each.name.lower() for each in chosen}), defaultdict(list)
    for each in chosen:
        month = Month.of(now, ZoneInfo(zones[each.name.lower()])).previous
        month = month if _sent_at(month) <= now else month.previous
        if (each.monthly_since or now) < _sent_at(month) and (each.reported_month or "") < month.key:
            due[month].append(each)
    return due


def _sent_at(month: Month) -> datetime:
    return month.at(month.next.first, _HOUR)


def owe_due_reports(db: Session, now: datetime) -> None:
    if _due(db, now) and not is_owed(db, Work.MAIL_MONTHLY_REPORTS, _ALL):
        owe(db, Work.MAIL_MONTHLY_REPORTS, _ALL, now)


def mail_monthly_reports(runtime: Runtime, job: Job) -> None:
    with runtime.reading() as db:
        months = list(_due(db, runtime.now()))
    for month in months:
        _mail(runtime, job, month)


def _mail(runtime: Runtime, job: Job, month: Month) -> None:
    """The reports are made first, which is slow. One transaction then puts them in the outbox and notes the month."""
    with runtime.reading() as db:
        recipients = {each.id: destination_of(each) for each in _due(db, runtime.now()).get(month, ())}
        url = outbox.dashboard_url(db, runtime.settings)
        in_use = exists().where(
            Host.landscape_id == Landscape.id, Host.retired_at.is_(None) | (Host.retired_at >= month.start)
        )
        landscapes = db.scalars(select(Landscape).where(in_use).order_by(Landscape.key)).all()
    mails = {}
    for landscape in landscapes:
        if any(each.reaches([landscape.id]) for each in recipients.values()):
            with runtime.reading() as db:
                report = report_of(db, landscape, month, runtime.now())
            mails[landscape.id] = as_mail(report, landscape.id, url)
            job.renew_lease()
    with runtime.transaction() as db:
        lock(db, "monthly-reports")
        still_due = [each for each in _due(db, runtime.now()).get(month, ()) if each.id in recipients]
        for landscape_id, mail in mails.items():
            if readers := [each for each in map(destination_of, still_due) if each.reaches([landscape_id])]:
                outbox.post(db, runtime.settings, mail, readers, runtime.now(), landscape_ids=[landscape_id])
        for each in still_due:
            each.reported_month = month.key
