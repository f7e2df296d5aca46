"""What the routes for Terraform plans give."""

from pydantic import Field

from diskscape.core.views.terraform import PlanCheck
from diskscape.server.db.base import JsonObject
from diskscape.server.web import Out


class PlanAttributesOut(Out):
    shapes: dict[str, dict[str, str]] = Field(
        description="For each shape of object, from `plan` down: the keys to keep, each with the shape of its value"
    )
    types: list[str] = Field(description="The resource types to keep")
    largest_plan: int = Field(description="In bytes, before it is stripped")
    example: JsonObject | None = Field(description="Only the demo has one")


class PlanCheckOut(Out):
    change: PlanCheck
    text: str
    markdown: str
