"""What a message says, whichever way it travels. It is stored as JSON, so a field that is added needs a default."""

import re
from datetime import UTC, datetime, tzinfo
from typing import Literal

from pydantic import BaseModel, ConfigDict

from diskscape.core.model.levels import Severity
from diskscape.server.azure.writers import ChangeWriters, Writer

Tone = Literal["critical", "warning", "ok", "unknown", "info"]
State = Literal["opened", "worsened", "open", "resolved", "withdrawn"]
TIME_FORMAT = "%a %d %b %Y, %H:%M"

_EVENTS = {"opened": "opened", "worsened": "got worse", "resolved": "was resolved", "withdrawn": "was withdrawn"}
_LOOKUPS = {
    "pending": "Azure's Activity Log shows no writer yet. It can be up to 20 minutes late.",
    "complete": "Azure's Activity Log shows no write to the VM or its changed disks in that time.",
    "refused": "Diskscape may not read Azure's Activity Log. Its Azure page names the missing right.",
    "failed": "Azure's Activity Log could not be read.",
}


class Entry(BaseModel):
    """One fault. Webhooks of the generic kind receive these keys."""

    model_config = ConfigDict(frozen=True)

    state: State
    severity: Severity
    rule: str
    summary: str
    link: str
    since: datetime
    ended_at: datetime | None = None
    finding_id: int | None = None
    host: str | None = None
    sids: list[str] = []
    systems: list[str] = []
    """Each SID with its environment, and those that use it as their database."""
    mount: str | None = None
    volume: str | None = None
    luns: list[int] = []
    expected: str = ""
    observed: str = ""
    note: str = ""
    why: str = ""
    fix_steps: list[str] = []
    fix_az: str | None = None
    fix_powershell: str | None = None
    fix_terraform: str | None = None
    azure_changes: list[ChangeWriters] = []

    @property
    def who_changed_it(self) -> list[tuple[str, list[str]]]:
        """For each change, a sentence that says when it was, and one for each writer."""
        return [(_when(each), _who(each)) for each in self.azure_changes]

    @property
    def callers(self) -> str:
        return ", ".join(dict.fromkeys(_caller(writer) for each in self.azure_changes for writer in each.writers))

    @property
    def is_over(self) -> bool:
        return self.state in ("resolved", "withdrawn")

    @property
    def label(self) -> str:
        return self.state if self.is_over else self.severity

    @property
    def verdict(self) -> str:
        """Of two messages whose verdicts on a fault differ, only the later is true."""
        return " ".join([self.label, *map(str, self.luns)])

    @property
    def tone(self) -> Tone:
        return "ok" if self.state == "resolved" else "unknown" if self.state == "withdrawn" else self.severity

    @property
    def heading(self) -> str:
        """A finding's summary speaks in the present."""
        return f"No longer: {self.summary}" if self.state == "resolved" and self.finding_id else self.summary

    @property
    def location(self) -> str:
        if self.host is None:
            return "Azure"
        return f"{', '.join(self.sids)} on {self.host}" if self.sids else f"{self.host} (no SID)"

    @property
    def facts(self) -> dict[str, str]:
        facts = {
            "System": ", ".join(self.systems),
            "Host": self.host,
            "Mount" if self.mount else "Volume": self.mount or self.volume,
            "LUNs": ", ".join(map(str, self.luns)),
            "Expected": self.expected,
            "Was" if self.state == "resolved" else "Observed": self.observed,
            "Severity": self.severity if self.is_over else None,
            "Since": in_utc(self.since),
            "Until": in_utc(self.ended_at) if self.ended_at else None,
        }
        return {name: value for name, value in facts.items() if value}


class Notification(BaseModel):
    kind: str
    tone: Tone
    subject: str
    link: str
    paragraphs: list[str] = []
    detailed: list[Entry] = []
    listed: list[Entry] = []
    """Shown as one line each."""
    omitted: int = 0
    unlisted: dict[int, str] = {}
    """The verdict on each finding that is omitted, by its id."""
    topic: str = ""
    """What one without entries is about, such as a waiver. It is not sent after a later one on the same topic."""

    @property
    def entries(self) -> list[Entry]:
        return [*self.detailed, *self.listed]


def in_utc(time: datetime) -> str:
    return in_zone(time, UTC)


def in_zone(time: datetime, zone: tzinfo) -> str:
    """Some zones have no abbreviation, only an offset such as +04."""
    local = time.astimezone(zone)
    return f"{local:{TIME_FORMAT}} {re.sub('^(?=[-+])', 'UTC', local.tzname() or '')}"


def _when(change: ChangeWriters) -> str:
    what = _EVENTS.get(change.event or "", "changed")
    return f"The finding {what} with a change in Azure between {in_utc(change.since)} and {in_utc(change.until)}."


def _who(change: ChangeWriters) -> list[str]:
    lines = []
    for writer in change.writers:
        first, last = in_utc(writer.writes[0].at), in_utc(writer.writes[-1].at)
        when = f"on {first}" if first == last else f"between {first} and {last}"
        lines.append(f"{_caller(writer)} wrote to {writer.target} {when}.")
    if not lines:
        return [_LOOKUPS[change.state]]
    more = "" if change.state == "complete" else " It may still name more writers."
    return [*lines, f"The Activity Log does not say what a write changed.{more}"]


def _caller(writer: Writer) -> str:
    return writer.caller or "A caller that Azure does not name"
