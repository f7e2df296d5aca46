"""Mails the writers that the Activity Log names only after their alert has gone out."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from diskscape.server.alerts import wording
from diskscape.server.alerts.audience import Destination
from diskscape.server.alerts.dispatch import ScopedEntry, dispatch
from diskscape.server.alerts.impact import ImpactIndex
from diskscape.server.alerts.maintenance import Maintenance
from diskscape.server.alerts.pending import ALERTS
from diskscape.server.azure import writers
from diskscape.server.db.activity import AzureChange
from diskscape.server.db.alerts import Alert
from diskscape.server.db.judging import Finding
from diskscape.server.settings import Settings

_APART = timedelta(minutes=10)
"""When many VMs change, their writers come in bit by bit. They share a mail at most this often."""
_HAS_NEWS = AzureChange.news_at.is_not(None) & AzureChange.shown_at.is_not(None)


def is_due(db: Session, settings: Settings, now: datetime) -> bool:
    gathered = exists().where(_HAS_NEWS, AzureChange.news_at <= now - settings.alert_grouping)
    just_sent = exists().where(AzureChange.mailed_at > now - _APART, AzureChange.mailed_at <= now)
    return bool(db.scalar(select(gathered & ~just_sent)))


def send(db: Session, settings: Settings, readers: Sequence[Destination], url: str, now: datetime) -> None:
    if not is_due(db, settings, now):
        return
    news = {row.id: row for row in db.scalars(select(AzureChange).where(_HAS_NEWS).with_for_update(skip_locked=True))}
    # An alert that is still to be sent will name the writers itself.
    settled = ALERTS.where(Alert.pending_since.is_(None), ~Finding.waived)
    rows = db.execute(settled.where(Alert.host_id.in_(select(AzureChange.host_id).where(_HAS_NEWS)))).all()
    known = writers.of_findings(db, (finding.id for _, finding, _ in rows))
    impacts, maintenance, items = ImpactIndex(db), Maintenance(db, now), []
    mailed: dict[int, int] = {}
    for alert, finding, host in rows:
        untold = [each for each in known[finding.id] if each.id in news and _is_untold(alert, each, news[each.id])]
        impact = impacts.of(host, finding, alert.system_ids)
        if untold and not maintenance.holds_until(impact, finding.subject):
            entry = impact.entry(finding, alert.view, alert.ending or "opened", url, ended_at=finding.closed_at)
            items.append(ScopedEntry(entry, impact.scopes, dict(alert.thread), landscape_ids=[host.landscape_id]))
            mailed |= {each.id: len(each.writers) for each in untold}
    # A program behind a webhook would take it for a second alert.
    by_mail = [reader for reader in readers if reader.channel == "mail"]
    dispatch(db, settings, by_mail, items, lambda entries: wording.writers(entries, url), now)
    for change in news.values():
        change.news_at = None
        if change.id in mailed:
            change.mailed_at, change.mailed_writers = now, mailed[change.id]


def _is_untold(alert: Alert, shown: writers.ChangeWriters, change: AzureChange) -> bool:
    """Who wrote when a finding ended is not worth a mail of its own."""
    told = alert.told_writers.get(str(change.id))
    if shown.event not in ("opened", "worsened", "changed") or (told is None and not alert.thread):
        return False
    return len(shown.writers) > max(told or 0, change.mailed_writers)
