"""What the status route gives."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from diskscape.server.operations.checks import State
from diskscape.server.web import Out


class PartOut(Out):
    name: str
    title: str
    state: State = Field(description="`off` is not configured, and `unknown` could not be determined")
    detail: str
    cure: str | None = Field(description="What to do. Commands are in backticks")


class OwnStatusOut(Out):
    state: Literal["failed", "warning", "ok"]
    version: str
    checked_at: datetime
    checks: list[PartOut]
