"""Routes for load and its episodes."""

import io
from typing import Annotated

from fastapi import APIRouter, Depends, Request
from fastapi.concurrency import run_in_threadpool

from diskscape.server.accounts.auth import Operator, Viewer
from diskscape.server.load import schemas, service
from diskscape.server.reports import lanes
from diskscape.server.reports.routes import FILE_BODY
from diskscape.server.reports.upload import Upload
from diskscape.server.web import Id, OptionalId, Page, Paging, Zone

router = APIRouter(tags=["load"])

Period = Annotated[schemas.PeriodIn, Depends()]


@router.get("/load")
def get_load_verdict(
    caller: Viewer, period: Period, host_id: OptionalId = None, system_id: OptionalId = None, zone: Zone = "UTC"
) -> schemas.VerdictOut:
    """Whether the disks slowed down a host, or each host of a system. The sentences give times in `zone`."""
    return service.get_verdict(caller, host_id, system_id, period, zone)


@router.get("/load/throttled")
def list_throttled_systems(caller: Viewer) -> list[schemas.ThrottledOut]:
    """The five systems that spent the most time at a limit in the last seven days."""
    return service.list_throttled(caller)


@router.get("/hosts/{host_id}/load")
def get_load(host_id: Id, caller: Viewer, period: Period) -> schemas.LoadOut:
    """The load of each volume and of the VM, in at most 500 points."""
    return service.get_load(caller, host_id, period)


@router.post("/hosts/{host_id}/load", status_code=201, openapi_extra=FILE_BODY)
async def add_recording(
    host_id: Id, caller: Operator, request: Request, given: Annotated[schemas.RecordingIn, Depends()]
) -> schemas.RecordingOut:
    """Reads the output of iostat, sar -d or sadf -d as it arrives. `zone` is for times that name none."""
    async with lanes.RECORDINGS.turn():
        return await run_in_threadpool(
            service.add_recording, caller, host_id, io.BufferedReader(Upload(request)), given
        )


@router.get("/hosts/{host_id}/episodes")
def list_episodes(host_id: Id, caller: Viewer, paging: Paging) -> Page[schemas.EpisodeOut]:
    """The periods in which the host's load was at a limit, newest first."""
    return service.list_episodes(caller, host_id, paging)


@router.get("/hosts/{host_id}/peaks")
def list_peaks(host_id: Id, caller: Viewer) -> list[schemas.PeakOut]:
    """The highest load of each volume in the last 24 hours. A volume with no samples is left out."""
    return service.list_peaks(caller, host_id)
