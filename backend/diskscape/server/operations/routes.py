"""Routes for Diskscape's own health: the status page's, and the metrics."""

from dataclasses import asdict
from datetime import datetime
from typing import Literal

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from pydantic import Field

from diskscape import __version__
from diskscape.server.accounts.auth import Viewer
from diskscape.server.operations.checks import TITLES, State, overall
from diskscape.server.operations.metrics import Metrics
from diskscape.server.operations.status import current_checks
from diskscape.server.web import Out, Server

router = APIRouter(tags=["operations"])
outside_the_api = APIRouter(include_in_schema=False)


class PartOut(Out):
    name: str
    title: str
    state: State = Field(description="`off` is not configured, and `unknown` could not be told")
    detail: str
    cure: str | None = Field(description="What to do. Commands are in backticks")


class OwnStatusOut(Out):
    state: Literal["failed", "warning", "ok"]
    version: str
    checked_at: datetime
    checks: list[PartOut]


@router.get("/status")
def get_status(_: Viewer, server: Server) -> OwnStatusOut:
    """Whether Diskscape itself is well. It answers 200 either way, and 503 without its database."""
    checks = current_checks(server)
    return OwnStatusOut(
        state=overall(checks.values()),
        version=__version__,
        checked_at=server.now(),
        checks=[PartOut(name=name, title=TITLES[name], **asdict(check)) for name, check in checks.items()],
    )


@outside_the_api.get("/metrics")
def get_metrics(_: Viewer, server: Server) -> Response:
    return Response(generate_latest(Metrics(server)), media_type=CONTENT_TYPE_PLAIN_0_0_4)
