"""What the routes of triage take and give."""

from datetime import date
from typing import Literal

from pydantic import AwareDatetime, Field

from diskscape.server.landscape.schemas import FindingFilter, SeverityCounts
from diskscape.server.web import In, Name, Out, RowId, Statement

MOST_FINDINGS = 25_000
Grouping = Literal["rule", "system", "owner"]


class GroupOut(SeverityCounts):
    key: str = Field(description="The value of the filter `rule`, `system` or `owner` that lists its findings")
    name: str
    waived: int = Field(description="These are not counted under their severity")
    findings: int
    hosts: int
    volumes: int | None = Field(description="Given if each of its findings is about a different volume")


class AssignmentIn(In):
    user_id: RowId | None = Field(description="null leaves the finding without an owner")


class CommentIn(In):
    text: Statement


class ChoiceIn(In):
    """The findings in `ids`, and the open ones that match any of `matching` and are not in `without`."""

    ids: list[RowId] = Field([], max_length=MOST_FINDINGS)
    matching: list[FindingFilter] = Field([], max_length=200)
    without: list[RowId] = Field([], max_length=MOST_FINDINGS)


class BulkIn(In):
    findings: ChoiceIn


class BulkAssignmentIn(BulkIn):
    user_ids: list[RowId] = Field(
        max_length=100, description="Several users share the findings, system by system. No user removes the owner"
    )


class BulkCommentIn(BulkIn):
    text: Statement


class BulkDueDateIn(BulkIn):
    due_on: date | None = Field(ge=date(2000, 1, 1), le=date(2999, 12, 31), description="null removes the due date")


class BulkWaiverIn(BulkIn):
    reason: Statement
    ticket: Name
    expires_at: AwareDatetime


class NotAppliedOut(Out):
    reason: str
    ids: list[int]


class BulkOut(Out):
    applied: list[int]
    not_applied: list[NotAppliedOut]


class ChangePlanOut(BulkOut):
    text: str | None = Field(description="null if no finding is in the plan")
