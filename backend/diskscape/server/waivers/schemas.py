"""What the routes of waivers take. They give `WaiverOut`, which is part of a go-live record."""

from pydantic import AwareDatetime, Field

from diskscape.core.model.levels import Severity
from diskscape.server.web import In, Name, Remark, RowId, Statement


class SeenFinding(In):
    severity: Severity
    luns: list[int]
    observed: str


class SeenGaps(In):
    gaps: list[str] = Field(description="The `what` of each")


class WaiverIn(In):
    """For a finding, or for an item of a system."""

    finding_id: RowId | None = None
    system_id: RowId | None = None
    item: Name | None = None
    reason: Statement
    ticket: Name
    expires_at: AwareDatetime
    seen: SeenFinding | SeenGaps | None = Field(None, description="What was reviewed; 409 if it differs now")


class WaiverDecisionIn(In):
    grant: bool
    comment: Remark = ""


class WaiverEndIn(In):
    reason: Statement
