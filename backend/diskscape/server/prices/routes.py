"""Routes for prices."""

from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool

from diskscape.server.accounts.auth import AdminOfAll, Viewer
from diskscape.server.prices import service
from diskscape.server.prices.schemas import PricesOut
from diskscape.server.reports import lanes
from diskscape.server.reports.routes import FILE_BODY

router = APIRouter(prefix="/prices", tags=["cost"])


@router.get("")
def get_prices(caller: Viewer) -> PricesOut:
    return service.get_prices(caller)


@router.post("", openapi_extra=FILE_BODY)
async def upload_prices(caller: AdminOfAll, request: Request) -> PricesOut:
    """A saved answer of the Retail Prices API, or your own table as CSV. It replaces all other prices."""
    async with lanes.IMPORTS.turn():
        return await run_in_threadpool(service.upload_prices, caller, await lanes.read(request.stream()))


@router.delete("", status_code=204)
def remove_prices(caller: AdminOfAll) -> None:
    """Removes the uploaded file, so that the prices from Azure apply again."""
    service.remove_prices(caller)
