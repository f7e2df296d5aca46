"""Routes for the state of the sweeps."""

from fastapi import APIRouter

from diskscape.server.accounts.auth import Operator, Viewer
from diskscape.server.azure import service
from diskscape.server.azure.schemas import AzureOut

router = APIRouter(prefix="/azure", tags=["azure"])


@router.get("")
def get_azure(caller: Viewer) -> AzureOut:
    return service.get_azure(caller)


@router.post("/sweeps", status_code=202)
def check_now(caller: Operator) -> None:
    """Sweeps every subscription now, or as soon as Azure's Retry-After allows."""
    service.check_now(caller)
