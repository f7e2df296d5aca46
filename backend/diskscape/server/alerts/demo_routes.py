"""Routes for the demo's one button, which puts a fault into the stand-in for Azure and takes it out."""

from fastapi import APIRouter

from diskscape.server.accounts.auth import Operator, Viewer
from diskscape.server.alerts.schemas import DemoFaultIn, DemoFaultOut
from diskscape.server.azure.schedule import owe_all_sweeps
from diskscape.server.db.audit import audit
from diskscape.server.errors import NotFound
from diskscape.server.runtime import DemoFault, Runtime
from diskscape.server.web import Server

router = APIRouter(prefix="/demo-fault")


@router.get("")
def get_demo_fault(_: Viewer, server: Server) -> DemoFaultOut:
    return DemoFaultOut.model_validate(_fault(server))


@router.put("", status_code=204)
def set_demo_fault(body: DemoFaultIn, operator: Operator, server: Server) -> None:
    """Also starts a sweep, which would otherwise be up to one interval away."""
    fault = _fault(server)
    with server.transaction() as db:
        audit(db, operator, "demo.set-fault", fault.disk, {"present": fault.present}, body.model_dump())
        fault.present = body.present
        owe_all_sweeps(db, server.settings, operator.now)


def _fault(runtime: Runtime) -> DemoFault:
    if runtime.demo_fault is None:
        raise NotFound("Only the demo has a stand-in for Azure. Diskscape never changes the real one.")
    return runtime.demo_fault
