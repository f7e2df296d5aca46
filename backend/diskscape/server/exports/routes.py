"""Routes for downloads. Each takes the filters of the list that it follows."""

from typing import Annotated

from fastapi import APIRouter, Depends
from fastapi.responses import StreamingResponse

from diskscape.server.accounts.auth import Viewer
from diskscape.server.exports import load, service
from diskscape.server.exports.sheets import Format
from diskscape.server.landscape.schemas import FindingFilter, HostFilter, SystemFilter
from diskscape.server.load.schemas import PeriodIn
from diskscape.server.web import OptionalId

router = APIRouter(prefix="/exports", tags=["exports"], default_response_class=StreamingResponse)


@router.get("/findings.{format}")
def export_findings(format: Format, caller: Viewer, filters: Annotated[FindingFilter, Depends()]) -> StreamingResponse:
    return service.export_findings(caller, format, filters)


@router.get("/system-disks.{format}")
def export_system_disks(
    format: Format,
    caller: Viewer,
    filters: Annotated[SystemFilter, Depends()],
    system_id: OptionalId = None,
    whole_hosts: bool = False,
) -> StreamingResponse:
    """The disks of the matching systems, and of those that they name as their database.

    `whole_hosts` adds the volumes of their hosts' other SIDs, which a system's page shows too.
    """
    return service.export_system_disks(caller, format, system_id, filters, whole_hosts)


@router.get("/load.{format}")
def export_load(
    format: Format,
    caller: Viewer,
    period: Annotated[PeriodIn, Depends()],
    host_id: OptionalId = None,
    system_id: OptionalId = None,
) -> StreamingResponse:
    """The load of each volume of a host, or of a system's hosts."""
    return load.export_load(caller, format, host_id, system_id, period)


@router.get("/host-disks.{format}")
def export_host_disks(
    format: Format, caller: Viewer, filters: Annotated[HostFilter, Depends()], host_id: OptionalId = None
) -> StreamingResponse:
    """Every disk of the matching hosts, or of one."""
    return service.export_host_disks(caller, format, host_id, filters)
