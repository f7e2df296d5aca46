"""The routes that take in reports, and captures made by hand."""

import io
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request, Response
from fastapi.concurrency import run_in_threadpool

from diskscape.server.accounts.auth import Operator, Viewer, authenticate, bearer_token
from diskscape.server.db.audit import Actor
from diskscape.server.reports import lanes, service
from diskscape.server.reports.body import FileName, ReportIn, read_body
from diskscape.server.reports.schemas import (
    ArchiveOut,
    CommandsOut,
    FileIn,
    ImportIn,
    ImportOut,
    ReceiptOut,
)
from diskscape.server.reports.upload import Upload
from diskscape.server.web import runtime_of

router = APIRouter(tags=["reports"])

_AGENT_PREFIX = "dsa_"


def _request_body(schema: dict[str, Any], media_type: str = "application/json") -> dict[str, Any]:
    """These routes read the body themselves, after checking who calls, so that a stranger's is never read."""
    return {"requestBody": {"required": True, "content": {media_type: {"schema": schema}}}}


def _import_schema() -> dict[str, Any]:
    """OpenAPI cannot follow a model's own `$defs`."""
    schema = ImportIn.model_json_schema()
    fields = schema["properties"]
    fields["files"]["items"] = fields["from_archive"]["items"] = schema.pop("$defs")[FileIn.__name__]
    return schema


async def _import_body(request: Request) -> AsyncIterator[bytes]:
    async with lanes.IMPORTS.turn():
        yield await lanes.read(request.stream())


ImportBody = Annotated[bytes, Depends(_import_body, scope="function")]
"""It must come after the parameter that checks who is calling."""
IMPORT_BODY = _request_body(_import_schema())

# Described by hand, since FastAPI would work out each declared dependency anew for every report.
_REPORT = _request_body(ReportIn.model_json_schema()) | {
    "security": [{"HTTPBearer": []}],
    "parameters": [{"name": "content-encoding", "in": "header", "required": False, "schema": {"type": "string"}}],
}


@router.post("/reports", status_code=201, openapi_extra=_REPORT)
async def post_report(request: Request, response: Response) -> ReceiptOut:
    """Stores a report, plain or gzipped, to be checked shortly. Answers 200 to a repeated `report_id`."""
    runtime, encoding = runtime_of(request), request.headers.get("Content-Encoding", "")
    # Taken first, so that two reports keep their order however long either waits for the database.
    arrived_at = runtime.now()
    sender = await run_in_threadpool(_sender, request)
    async with AsyncExitStack() as stack:
        try:
            data = await stack.enter_async_context(lanes.report_body(request, encoding))
        except lanes.Busy:
            raise
        except Exception:
            await run_in_threadpool(service.count_unread, runtime, sender)
            raise
        receipt, is_new = await run_in_threadpool(service.receive_report, runtime, sender, data, encoding, arrived_at)
    response.status_code = 201 if is_new else 200
    return receipt


def _sender(request: Request) -> Actor | str:
    if (token := bearer_token(request) or "").startswith(_AGENT_PREFIX):
        return service.admit_agent(runtime_of(request), token)
    return authenticate(request).require("operator")


@router.get("/imports/commands")
def import_commands(caller: Viewer) -> CommandsOut:
    """What to run on a VM to capture it by hand."""
    return service.import_commands(caller)


FILE_BODY = _request_body({"type": "string", "format": "binary"}, "application/octet-stream")


@router.post("/imports/archive", openapi_extra=FILE_BODY)
async def read_archive(caller: Operator, request: Request, name: FileName = "the archive") -> ArchiveOut:
    """Reads a sosreport, a supportconfig or a packed capture as it arrives, and gives its outputs. Stores nothing."""
    async with lanes.ARCHIVES.turn():
        return await run_in_threadpool(service.read_archive, caller, name, io.BufferedReader(Upload(request)))


@router.post("/imports", status_code=201, openapi_extra=IMPORT_BODY)
def import_host(caller: Operator, data: ImportBody) -> ImportOut:
    """Stores what was recognised, without secrets, as a report with the capture's own date."""
    return service.import_host(caller, read_body(ImportIn, data))
