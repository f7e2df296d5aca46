"""The route with which a page has Azure Monitor asked for its period."""

from fastapi import APIRouter

from diskscape.server.accounts.auth import Viewer
from diskscape.server.load.routes import Period
from diskscape.server.monitor import service
from diskscape.server.monitor.schemas import MonitorOut
from diskscape.server.web import OptionalId

router = APIRouter(tags=["load"])


@router.get("/load/monitor")
def watch_monitor(
    caller: Viewer, period: Period, host_id: OptionalId = None, system_id: OptionalId = None
) -> MonitorOut:
    """Has a worker ask Azure Monitor for what is not yet held of the period. Repeat it until no host `is_asking`."""
    return service.watch(caller, host_id, system_id, period)
