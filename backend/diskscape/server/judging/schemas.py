"""What the routes of judging take and give."""

from pydantic import Field

from diskscape.server.db.azure import SweepStep
from diskscape.server.db.base import JsonObject
from diskscape.server.judging.preview import FindingChange, StatusChange
from diskscape.server.policy.schemas import PolicyIn
from diskscape.server.web import LARGEST_ID, Out


class PolicyPreviewIn(PolicyIn):
    after: int = Field(0, ge=0, le=LARGEST_ID, description="`next` of the previous answer")
    validate_only: bool = Field(False, description="Only reads the policy, and tries it on no host")


class PolicyPreviewOut(Out):
    text: str = Field(description="The file that would be saved")
    document: JsonObject
    changes: list[FindingChange]
    status_changes: list[StatusChange] = Field(
        description="The statuses of hosts. A status can change although no finding does"
    )
    failed_hosts: list[str] = Field(description="Hosts whose check fails, so that their result is not known")
    hosts_done: int
    hosts_total: int
    next: int | None = Field(description="Null once every host has been looked at")


class RejudgingOut(Out):
    left: int = Field(description="Hosts that still show the result of an earlier policy or of earlier rules")
    total: int
    first_sweeps: list[SweepStep | None] = Field(description="For each first sweep under way, what it is reading")
    found: int = Field(description="Hosts that are known from Azure alone")
    found_left: int = Field(description="Those of them that have not been checked yet")
