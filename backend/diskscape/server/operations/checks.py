"""What the doctor and the status page say about one part of Diskscape."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

State = Literal["failed", "unknown", "warning", "ok", "off"]
"""`unknown` could not be tested, and `off` is not configured."""

TITLES = {
    "settings": "Settings",
    "data-folder": "Data folder",
    "database": "Database",
    "redis": "Redis",
    "worker": "Worker and beat",
    "backlog": "Backlog",
    "agents": "Agents",
    "smtp": "Mail server",
    "alerts": "Alerts",
    "azure": "Azure",
    "oidc": "Single sign-on",
    "public-url": "Public address",
    "dashboard": "Dashboard files",
    "pdf-font": "PDF fonts",
}


@dataclass(frozen=True)
class Check:
    state: State
    detail: str
    cure: str | None = None


def overall(checks: Iterable[Check]) -> Literal["failed", "warning", "ok"]:
    """What could not be tested never passes."""
    states = {check.state for check in checks}
    return "failed" if states & {"failed", "unknown"} else "warning" if "warning" in states else "ok"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def span(age: timedelta) -> str:
    seconds = max(0, int(age.total_seconds()))
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= 2 * length:
            return counted(seconds // length, unit)
    return counted(seconds, "second")


def first_line(error: BaseException) -> str:
    return str(getattr(error, "orig", error)).strip().partition("\n")[0][:300].rstrip(".") or type(error).__name__
