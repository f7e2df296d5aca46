"""Compares each fault's state with what was last notified, to decide what is sent, held or dropped.

Only an improvement is ever delayed, so that while a fault flaps the last message says that it is there.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from diskscape.core.model.levels import SEVERITY_RANK
from diskscape.core.rules import catalogue
from diskscape.server.alerts.audience import Destination
from diskscape.server.alerts.dispatch import ScopedEntry
from diskscape.server.alerts.impact import Impact, ImpactIndex
from diskscape.server.alerts.maintenance import Maintenance
from diskscape.server.alerts.notification import State
from diskscape.server.db.alerts import ALERTS_LOCK, Alert, Hold
from diskscape.server.db.engine import lock
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import Finding, HostState

ALERTS = select(Alert, Finding, Host).join(Finding, Finding.id == Alert.finding_id).join(Host, Host.id == Alert.host_id)
FLAPS, FLAPS_WITHIN, STABLE_FOR = 3, timedelta(hours=6), timedelta(hours=1)
_UNTIL_RELEASED, _CLOCK_SKEW = timedelta(days=1), timedelta(seconds=10)


@dataclass(frozen=True)
class PendingAlert:
    alert: Alert
    impact: Impact
    item: ScopedEntry
    since: datetime


def is_due(now: datetime) -> ColumnElement[bool]:
    is_ahead_of_clock = Alert.next_check_at.is_not(None) & (Alert.changed_at > now + _CLOCK_SKEW)
    return (Alert.next_check_at <= now) | is_ahead_of_clock


def collect(db: Session, url: str, readers: Sequence[Destination], now: datetime) -> list[PendingAlert]:
    """The pending alerts that call for a message now. The others are cleared or held."""
    pending = ALERTS.where(is_due(now) | Alert.held_by.in_(("grouping", "burst")))
    # A row that is locked belongs to a host being judged, and stays pending.
    if not (rows := db.execute(pending.order_by(Alert.finding_id).with_for_update(of=Alert, skip_locked=True)).all()):
        return []
    impacts, maintenance, found = ImpactIndex(db), Maintenance(db, now), []
    for alert, finding, host in rows:
        # After the clock was set back, it would otherwise wait until the clock is there again.
        alert.changed_at = min(alert.changed_at, now)
        alert.pending_since = alert.pending_since and min(alert.pending_since, now)
        impact = impacts.of(host, finding, alert.system_ids)
        alert.system_ids = sorted(system.id for system in impact.systems)
        if alert.ending is None:
            alert.view = finding.view
        state, window_end = _state(alert), maintenance.holds_until(impact, finding.subject)
        within = (reader for reader in readers if reader.reaches([host.landscape_id]))
        wanting = {reader.key for reader in within if reader.wants(impact.scopes, alert.view["severity"])}
        has_newcomer = not alert.ending and bool(wanting - alert.thread.keys())
        is_unsteady = _has_improved(alert) and _is_flapping(alert) and now < alert.changed_at + STABLE_FOR
        is_muted = window_end or finding.waived or alert.ending == "withdrawn" or not wanting
        if (finding.waived and not alert.ending) or (alert.ending and is_muted and not _was_told(alert)):
            alert.notified_severity = None
            _clear_pending(alert)
        elif not (wanting or alert.thread or alert.ending):
            alert.notified_severity = None
            hold(alert, "no recipient", now + _UNTIL_RELEASED)
        elif is_unsteady and not has_newcomer:
            hold(alert, "flapping", alert.changed_at + STABLE_FOR)
        elif state is None and not has_newcomer:
            _record_state(alert, now)
        elif window_end:
            hold(alert, "maintenance", window_end)
        else:
            ended_at = finding.changed_at if alert.ending else None
            note = (
                _note(db, alert, finding, host)
                if state
                else "It was already open before you started to receive its alerts."
            )
            entry = impact.entry(finding, alert.view, state or "opened", url, ended_at=ended_at, note=note)
            item = ScopedEntry(entry, impact.scopes, dict(alert.thread), state is not None, [host.landscape_id])
            found.append(PendingAlert(alert, impact, item, alert.pending_since or alert.changed_at))
    return found


def hold(alert: Alert, reason: Hold, until: datetime) -> None:
    alert.held_by, alert.next_check_at = reason, until


def release(db: Session, reason: Hold, now: datetime) -> None:
    """Has the alerts that are held for this reason looked at again."""
    lock(db, ALERTS_LOCK)
    # A row that judging has locked is about to become due anyway.
    for alert in db.scalars(select(Alert).where(Alert.held_by == reason).with_for_update(skip_locked=True)):
        alert.next_check_at = now


def mark_notified(pending: PendingAlert, now: datetime) -> None:
    pending.alert.thread = {} if pending.alert.ending else pending.item.thread
    if pending.item.is_news:
        pending.alert.notified_at = now
        pending.alert.told_writers = {str(each.id): len(each.writers) for each in pending.item.entry.azure_changes}
    _record_state(pending.alert, now)


def _record_state(alert: Alert, now: datetime) -> None:
    if _has_improved(alert):
        alert.improved_at = [*alert.improved_at, now.isoformat()][-FLAPS:]
    alert.notified_severity = None if alert.ending else alert.view["severity"]
    luns = {*alert.view["luns"], *(alert.notified_luns if _is_flapping(alert) else ())}
    alert.notified_luns = [] if alert.ending else sorted(luns)
    _clear_pending(alert)


def _clear_pending(alert: Alert) -> None:
    alert.pending_since = alert.next_check_at = alert.held_by = None


def _was_told(alert: Alert) -> bool:
    """A waiver clears the severity, but those who were told before it still await the end."""
    return bool(alert.notified_severity or alert.thread)


def _rise(alert: Alert) -> int:
    return SEVERITY_RANK[alert.view["severity"]] - SEVERITY_RANK[alert.notified_severity or "info"]


def _new_luns(alert: Alert) -> list[int]:
    return sorted(set(alert.view["luns"]) - set(alert.notified_luns))


def _state(alert: Alert) -> State | None:
    if alert.ending:
        return alert.ending
    if alert.notified_severity is None:
        return "opened"
    # The fix that people were sent does not cover a disk that has joined the fault since.
    return "worsened" if _rise(alert) > 0 or _new_luns(alert) else None


def _has_improved(alert: Alert) -> bool:
    return bool(alert.ending) or (
        _state(alert) is None and (_rise(alert) < 0 or alert.view["luns"] != alert.notified_luns)
    )


def _is_flapping(alert: Alert) -> bool:
    times = alert.improved_at
    return len(times) >= FLAPS and datetime.fromisoformat(times[0]) > alert.changed_at - FLAPS_WITHIN


def _note(db: Session, alert: Alert, finding: Finding, host: Host) -> str:
    if alert.ending == "withdrawn":
        return f"{_why_withdrawn(alert, finding, host)} This does not mean that the problem was fixed."
    if alert.ending and finding.severity == "info" and finding.closed_at is None:
        return f"This alert is resolved. Only an info finding is left: {finding.view['summary']}."
    if alert.ending and finding.mount and not _is_mounted(db, host, finding.mount):
        return f"This alert is resolved only because {finding.mount} is no longer mounted."
    if alert.ending:
        unsent = "" if _was_told(alert) else " It started and ended before an alert was sent."
        return f"New evidence shows that this problem is resolved.{unsent}"
    notes = []
    if alert.notified_severity and _rise(alert) > 0:
        notes.append(f"It has got worse: it was a {alert.notified_severity}.")
    elif alert.notified_severity:
        notes.append(f"It has spread to LUN {', '.join(map(str, _new_luns(alert)))}.")
    if _is_flapping(alert):
        notes.append("The problem keeps returning, so Diskscape reports its end only after an hour without it.")
    if alert.view["source"] == "imds":
        notes.append("This comes from the VM's own metadata, which can lag behind Azure.")
    return " ".join(notes)


def _is_mounted(db: Session, host: Host, mount: str) -> bool:
    topology = db.scalar(select(HostState.topology).where(HostState.host_id == host.id))
    return topology is None or any(volume["mount"] == mount for volume in topology["volumes"])


def _why_withdrawn(alert: Alert, finding: Finding, host: Host) -> str:
    if host.retired_at:
        return "The host was retired."
    if alert.cause == "policy":
        return "After a change of policy, environment or role, it no longer raises an alert."
    if alert.view.get("suspected"):
        return "It was only suspected, and what is known now does not confirm it."
    rule = catalogue().get(alert.rule)
    if alert.cause == "operator" and rule and rule.is_confirmable:
        return "An operator has confirmed that the volume was removed on purpose."
    if finding.closed_at is None:
        return "It is now only an info finding."
    return (rule and rule.withdrawn_because) or "The rule no longer applies here, as after a failover to another node."
