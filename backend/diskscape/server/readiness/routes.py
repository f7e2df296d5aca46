"""Routes for the readiness of hosts for Premium SSD v2 and NVMe."""

from typing import Annotated

from fastapi import APIRouter, Depends
from fastapi.responses import StreamingResponse

from diskscape.server.accounts.auth import Viewer
from diskscape.server.exports.sheets import Format
from diskscape.server.readiness import service
from diskscape.server.readiness.schemas import ReadinessFilter, ReadinessOut, ReadinessRowOut
from diskscape.server.web import Id, Page, Paging

router = APIRouter(tags=["readiness"])
Filters = Annotated[ReadinessFilter, Depends()]


@router.get("/readiness")
def list_readiness(caller: Viewer, paging: Paging, filters: Filters) -> Page[ReadinessRowOut]:
    """A row for each host, by SID."""
    return service.list_readiness(caller, paging, filters)


@router.get("/systems/{system_id}/readiness")
def get_system_readiness(system_id: Id, caller: Viewer) -> ReadinessOut:
    """The obstacles, speeds and steps for its hosts, and for those of the system that it names as its database."""
    return service.of_system(caller, system_id)


@router.get("/hosts/{host_id}/readiness")
def get_host_readiness(host_id: Id, caller: Viewer) -> ReadinessOut:
    return service.of_host(caller, host_id)


@router.get("/exports/readiness.{format}", response_class=StreamingResponse)
def export_readiness(format: Format, caller: Viewer, filters: Filters) -> StreamingResponse:
    """A row for each host's move to NVMe, and for each volume's move to Premium SSD v2."""
    return service.export(caller, format, filters)
