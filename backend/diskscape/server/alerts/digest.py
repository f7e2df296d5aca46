"""The weekly digest: the status of a reader's systems. It also shows that mail still arrives."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from diskscape.core.model.levels import Status
from diskscape.core.model.wording import counted
from diskscape.server.alerts import outbox, wording
from diskscape.server.alerts.audience import Destination, by_address
from diskscape.server.alerts.dispatch import ScopedEntry, add_writers
from diskscape.server.alerts.impact import ImpactIndex
from diskscape.server.alerts.notification import Entry, Notification, Tone
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import Finding, SystemState
from diskscape.server.db.policy import System
from diskscape.server.db.reach import widest
from diskscape.server.landscape.hosts import stale_before
from diskscape.server.settings import Settings

WEEK = timedelta(days=7)
_WORST_FIRST: tuple[Status, ...] = ("critical", "warning", "unknown", "ok")
_MOST_NAMED = 30


def send(db: Session, settings: Settings, readers: Sequence[Destination], url: str, now: datetime) -> None:
    impacts, items = ImpactIndex(db), []
    still_open = select(Finding, Host).join(Host).where(Finding.closed_at.is_(None), Finding.severity != "info")
    for finding, host in db.execute(still_open.where(~Finding.waived)):
        impact = impacts.of(host, finding)
        items.append(
            ScopedEntry(
                impact.entry(finding, finding.view, "open", url), impact.scopes, landscape_ids=[host.landscape_id]
            )
        )
    add_writers(db, items)
    statuses = [(impacts.systems[state.system_id], _status(state, now)) for state in db.scalars(select(SystemState))]
    shares: dict[str, tuple[Notification, list[Destination]]] = {}
    for choices in by_address(reader for reader in readers if reader.digest):
        entries = [item.entry for item in items if any(map(item.concerns, choices))]
        theirs = [
            (system, status)
            for system, status in statuses
            if any(
                each.reaches([system.landscape_id]) and each.follows([(system.sid, system.environment)])
                for each in choices
            )
        ]
        notification = _notification(theirs, entries, url, now)
        reader = replace(choices[0], landscape_ids=widest(each.landscape_ids for each in choices))
        shares.setdefault(notification.model_dump_json(), (notification, []))[1].append(reader)
    for notification, sharing in shares.values():
        outbox.post(
            db, settings, notification, sharing, now, landscape_ids=widest(each.landscape_ids for each in sharing)
        )


def _status(state: SystemState, now: datetime) -> Status:
    """An OK on old evidence is no OK."""
    return "unknown" if state.status == "ok" and (state.oldest_report_at or now) < stale_before(now) else state.status


def _notification(systems: list[tuple[System, Status]], entries: list[Entry], url: str, now: datetime) -> Notification:
    counts = Counter(status for _, status in systems)
    by_status = ", ".join(f"{counts[status]} {status}" for status in _WORST_FIRST if counts[status])
    paragraphs = [f"Systems: {by_status}." if systems else "No system that you follow has reported."]
    if unknown := sorted(system.sid for system, status in systems if status == "unknown"):
        names = ", ".join(unknown[:_MOST_NAMED]) + (" and more" if unknown[_MOST_NAMED:] else "")
        paragraphs.append(f"Evidence is missing or old for {names}, so problems there may go unnoticed.")
    if entries:
        fresh = sum(entry.since > now - WEEK for entry in entries)
        paragraphs.append(f"Open findings: {wording.tally(entries)}. New in the last seven days: {fresh}.")
    present = {*counts, *(entry.severity for entry in entries)}
    tone: Tone = next((status for status in _WORST_FIRST if status in present), "unknown")
    findings = f"; {counted(len(entries), 'open finding')}" if entries else ""
    subject = f"Weekly digest: {counted(len(systems), 'system')}{f' ({by_status})' if systems else ''}{findings}"
    return wording.listing("digest", tone, subject, paragraphs, entries, url)
