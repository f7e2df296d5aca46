"""Routes for Diskscape's own health: the status page's, and the metrics."""

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from diskscape.server.accounts.auth import Viewer
from diskscape.server.operations import service
from diskscape.server.operations.metrics import Metrics
from diskscape.server.operations.schemas import OwnStatusOut

router = APIRouter(tags=["operations"])
outside_the_api = APIRouter(include_in_schema=False)


@router.get("/status")
def get_status(caller: Viewer) -> OwnStatusOut:
    """Whether Diskscape itself is healthy. It answers 200 either way, and 503 without its database."""
    return service.status(caller)


@outside_the_api.get("/metrics")
def get_metrics(caller: Viewer) -> Response:
    return Response(generate_latest(Metrics(caller)), media_type=CONTENT_TYPE_PLAIN_0_0_4)
