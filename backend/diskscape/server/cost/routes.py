"""Routes for cost."""

from fastapi import APIRouter
from fastapi.responses import StreamingResponse

from diskscape.server.accounts.auth import Viewer
from diskscape.server.cost import export, schemas, service
from diskscape.server.exports.sheets import Format
from diskscape.server.web import Id, OptionalId, Paging

router = APIRouter(tags=["cost"])


@router.get("/cost")
def get_cost(caller: Viewer, paging: Paging) -> schemas.CostOut:
    """The monthly cost of storage in all, and of each system, the most expensive first."""
    return service.get_cost(caller, paging)


@router.get("/cost/savings")
def list_savings(caller: Viewer, paging: Paging) -> schemas.SavingsOut:
    """Unattached, unused and oversized storage, the largest saving first."""
    return service.list_savings(caller, paging)


@router.get("/systems/{system_id}/cost")
def get_system_cost(caller: Viewer, system_id: Id) -> schemas.SystemCostOut:
    return service.get_system_cost(caller, system_id)


@router.get("/findings/{finding_id}/cost")
def get_finding_cost(caller: Viewer, finding_id: Id) -> schemas.FindingCostOut:
    """What the fix would change in the monthly cost."""
    return service.get_finding_cost(caller, finding_id)


@router.get("/exports/cost.{format}", response_class=StreamingResponse)
def export_cost(format: Format, caller: Viewer, system_id: OptionalId = None) -> StreamingResponse:
    """Each disk and share once, of all hosts or of one system."""
    return export.export_cost(caller, format, system_id)


@router.get("/exports/savings.{format}", response_class=StreamingResponse)
def export_savings(format: Format, caller: Viewer) -> StreamingResponse:
    return export.export_savings(caller, format)
