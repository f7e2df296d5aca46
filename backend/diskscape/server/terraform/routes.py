"""Routes that check a Terraform plan."""

from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool

from diskscape.server.accounts.auth import Viewer
from diskscape.server.reports import lanes
from diskscape.server.terraform import service
from diskscape.server.terraform.schemas import PlanAttributesOut, PlanCheckOut

router = APIRouter(prefix="/terraform", tags=["terraform"])

_PLANS = lanes.Lane("plans", at_once=2, most_waiting=16)
_PLAN = {"type": "object", "additionalProperties": True}
_BODY = {"requestBody": {"required": True, "content": {"application/json": {"schema": _PLAN}}}}


@router.get("/attributes")
def terraform_attributes(caller: Viewer) -> PlanAttributesOut:
    """What Diskscape reads of a plan. Drop everything else before you send one, since a plan holds secrets."""
    return service.attributes(caller)


@router.post("/checks", openapi_extra=_BODY)
async def check_terraform_plan(caller: Viewer, request: Request) -> PlanCheckOut:
    """Checks the output of `terraform show -json` against the hosts that it touches. Stores nothing."""
    async with _PLANS.turn():
        return await run_in_threadpool(service.check_plan, caller, await lanes.read(request.stream()))
