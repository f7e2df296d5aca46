"""The parts of the report that are as of today, whichever month it is about."""

from collections import Counter
from datetime import datetime, timedelta

from sqlalchemy import case, func, select
from sqlalchemy.orm import Session

from diskscape.core.model.wording import counted
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import Finding, HostState
from diskscape.server.db.policy import System
from diskscape.server.db.waivers import Waiver
from diskscape.server.landscape.hosts import IN_SERVICE, stale_before
from diskscape.server.monthly.months import Month
from diskscape.server.monthly.schemas import SectionOut, row, section

WAIVER_DAYS = 45
"""Longer than a month, so that a waiver is in at least one report two weeks before it expires."""
_REPORTING = "Agent reports"
_SOURCES = (_NO_REPORT, _SILENT, _AZURE, _PASTED) = (
    "Never reported",
    "Agent is silent",
    "Azure alone",
    "Imported by hand",
)


def waivers(db: Session, landscape_id: int, month: Month, now: datetime) -> SectionOut:
    expiring = (
        select(Waiver)
        .outerjoin(Finding, Finding.id == Waiver.finding_id)
        .outerjoin(Host, Host.id == Finding.host_id)
        .outerjoin(System, System.id == Waiver.system_id)
        .where(func.coalesce(Host.landscape_id, System.landscape_id) == landscape_id, Waiver.state == "granted")
        .where(Waiver.expires_at.between(now, now + timedelta(days=WAIVER_DAYS)))
        .order_by(Waiver.expires_at, Waiver.id)
    )
    rows = [
        row(
            f"/findings/{waiver.finding_id}" if waiver.finding_id else f"/systems/{waiver.system_id}/golive",
            *(waiver.subject, waiver.ticket, waiver.requested_by, month.date_of(waiver.expires_at)),
        )
        for waiver in db.scalars(expiring)
    ]
    summary = f"As of today, {counted(len(rows), 'waiver')} will expire within {WAIVER_DAYS} days."
    columns = ("Waiver for", "Ticket", "Requested by", "Expires")
    return section("waivers", "Waivers about to expire", summary, columns, rows)


def coverage(db: Session, landscape_id: int, month: Month, now: datetime) -> SectionOut:
    source = case(
        (Host.origin == "azure", _AZURE),
        (HostState.reported_at.is_(None), _NO_REPORT),
        (Host.origin != "agent", _PASTED),
        (HostState.reported_at < stale_before(now), _SILENT),
        else_=_REPORTING,
    )
    query = select(Host.id, Host.name, source, HostState.reported_at).outerjoin(HostState)
    hosts = db.execute(query.where(Host.landscape_id == landscape_id, IN_SERVICE).order_by(Host.name, Host.id)).all()
    counts = Counter(host[2] for host in hosts)
    rows = [
        row(f"/hosts/{host_id}", name, kind, month.date_of(reported_at) if reported_at else "None")
        for wanted in _SOURCES
        for host_id, name, kind, reported_at in hosts
        if kind == wanted
    ]
    summary = f"As of today, an agent reports from {counts[_REPORTING]} of {counted(len(hosts), 'host')}."
    summary += "".join(f" {each}: {counts[each]}." for each in _SOURCES if counts[each])
    return section("coverage", "Coverage", summary, ("Host", "Evidence", "Last report"), rows)
