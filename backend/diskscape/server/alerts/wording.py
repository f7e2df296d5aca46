"""Writes the notifications about faults."""

from collections import Counter
from collections.abc import Iterable

from diskscape.core.model.levels import SEVERITY_RANK
from diskscape.core.model.wording import counted
from diskscape.server.alerts.notification import Entry, Notification, Tone

_ORDER = ("critical", "warning", "resolved", "withdrawn")
_MOST_DETAILED, _MOST_LISTED = 10, 250
_NO_ADVICE: dict[str, object] = {
    "why": "",
    "fix_steps": [],
    "fix_az": None,
    "fix_powershell": None,
    "fix_terraform": None,
}


def worst_first(entries: Iterable[Entry]) -> list[Entry]:
    def rank(entry: Entry) -> tuple[int, int, list[str], str, str]:
        severity = -SEVERITY_RANK[entry.severity]
        return _ORDER.index(entry.label), severity, entry.sids, entry.host or "", entry.mount or ""

    return sorted(entries, key=rank)


def tally(entries: Iterable[Entry]) -> str:
    counts = Counter(entry.label for entry in worst_first(entries))
    return ", ".join(counted(n, label) if label == "warning" else f"{n} {label}" for label, n in counts.items())


def alert(entries: list[Entry], url: str, headline: str | None = None) -> Notification:
    """A reader whose share of a summary is one system gets it in full."""
    first, *others = entries = worst_first(entries)
    if headline and len(_systems(entries)) > 1:
        subject = f"[{first.label.capitalize()}] {headline}: {tally(entries)} in {_name_systems(entries)}"
        hosts = counted(len({entry.host for entry in entries}), "host")
        text = f"This summary replaces the separate alerts of {hosts}. Each line links to its finding and its fix."
        return listing("summary", first.tone, subject, [text], entries, url)
    was = f", was {first.severity}" if first.is_over else ""
    more = f" (and {tally(others)})" if others else ""
    subject = f"[{first.label.capitalize()}{was}] {first.location}: {first.summary}{more}"
    return listing("alert", first.tone, subject, [], entries, url, _MOST_DETAILED)


def reminder(entries: list[Entry], url: str) -> Notification:
    subject = f"[Critical] Reminder: {counted(len(entries), 'finding')} still open in {_name_systems(entries)}"
    text = "This reminder comes once a day while a critical finding stays open."
    return listing("reminder", "critical", subject, [text], entries, url, _MOST_DETAILED if len(entries) <= 3 else 0)


def writers(entries: list[Entry], url: str) -> Notification:
    first, *others = entries = worst_first(entries)
    about = f"{len(entries)} findings in {_name_systems(entries)}" if others else f"{first.location}: {first.summary}"
    text = "Azure's Activity Log now shows who wrote to the VM or its disks. This is not a new alert."
    briefly = [entry.model_copy(update=_NO_ADVICE) for entry in entries]
    return listing("writers", "info", f"[Who changed it] {about}", [text], briefly, url, _MOST_DETAILED)


def sweeps(entries: list[Entry], url: str) -> Notification:
    first, subscriptions = entries[0], counted(len(entries), "Azure subscription")
    what = f"can read {subscriptions} again" if first.is_over else f"cannot read {subscriptions}"
    return listing("azure", first.tone, f"[{first.label.capitalize()}] Diskscape {what}", [], entries, url, 10)


def listing(
    kind: str, tone: Tone, subject: str, paragraphs: list[str], entries: list[Entry], url: str, detailed: int = 0
) -> Notification:
    entries, end = worst_first(entries), detailed + _MOST_LISTED
    return Notification(
        kind=kind,
        tone=tone,
        subject=subject,
        link=url,
        paragraphs=paragraphs,
        detailed=entries[:detailed],
        listed=[entry.model_copy(update=_NO_ADVICE) for entry in entries[detailed:end]],
        omitted=len(entries[end:]),
        unlisted={entry.finding_id: entry.verdict for entry in entries[end:] if entry.finding_id},
    )


def _systems(entries: list[Entry]) -> list[str]:
    return list(dict.fromkeys(name for entry in entries for name in entry.sids or [entry.location]))


def _name_systems(entries: list[Entry]) -> str:
    names = _systems(worst_first(entries))
    return ", ".join(names) if len(names) <= 4 else f"{', '.join(names[:3])} and {len(names) - 3} more"
