"""The route that takes in reports."""

from typing import Annotated

from fastapi import APIRouter, Depends, Header, Request, Response

from diskscape.server.accounts.auth import BEARER, authenticate, bearer_token
from diskscape.server.accounts.secrets import hash_token
from diskscape.server.db.audit import Actor
from diskscape.server.hosts.matching import agent_credentials
from diskscape.server.reports import imports, store
from diskscape.server.reports.body import RawBody, ReportIn, read_body
from diskscape.server.web import Out, Server

router = APIRouter(tags=["reports"])
router.include_router(imports.router)

_AGENT_PREFIX = "dsa_"
_BODY = {"required": True, "content": {"application/json": {"schema": ReportIn.model_json_schema()}}}


class ReceiptOut(Out):
    report_id: str
    host_id: int


def _sender(request: Request, server: Server, _: Annotated[object, BEARER]) -> Actor | str:
    token = bearer_token(request) or ""
    if not token.startswith(_AGENT_PREFIX):
        return authenticate(request).require("operator")
    with server.reading() as db:
        agent_credentials(db, hash_token(token))
    return hash_token(token)


@router.post("/reports", status_code=201, openapi_extra={"requestBody": _BODY})
def post_report(
    sender: Annotated[Actor | str, Depends(_sender)],
    data: RawBody,
    response: Response,
    server: Server,
    content_encoding: Annotated[str, Header()] = "",
) -> ReceiptOut:
    """Stores a report, plain or gzipped, to be judged shortly. Answers 200 to a repeated `report_id`."""
    body = read_body(ReportIn, data, content_encoding)
    host_id, is_new = store.receive(server, body, sender, data if content_encoding == "gzip" else None)
    response.status_code = 201 if is_new else 200
    return ReceiptOut(report_id=str(body.report_id), host_id=host_id)
