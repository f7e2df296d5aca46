"""Guards around every request: a limit on its size, security headers, and failures as one plain sentence."""

import logging

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from sqlalchemy.exc import OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeout
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from diskscape.core.capture import MAX_BYTES
from diskscape.core.capture.text import printable
from diskscape.server.accounts.auth import authenticate
from diskscape.server.errors import Refusal
from diskscape.server.hosts.routes import enrolment_token_id
from diskscape.server.web import API, runtime_of

log = logging.getLogger(__name__)

_TAKE_CAPTURES = (f"{API}/reports", f"{API}/imports", f"{API}/imports/preview")
_LARGEST_FORM = 64 << 10
_LARGEST_POLICY = 1 << 20
_LARGEST_BENCHMARK = 2 << 20
# A client that is still sending when the connection closes never sees the answer.
_MOST_DRAINED = 8 * MAX_BYTES
_MOST_FIELDS_NAMED = 5
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "frame-ancestors 'none'; base-uri 'none'; form-action 'self'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class _Guard:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        limit = MAX_BYTES if scope["path"] in _TAKE_CAPTURES else _LARGEST_FORM
        if scope["path"].startswith(f"{API}/policy"):
            limit = _LARGEST_POLICY
        elif scope["path"].startswith(f"{API}/benchmarks"):
            limit = _LARGEST_BENCHMARK
        received, more = 0, True

        async def count() -> Message:
            nonlocal received, more
            message = await receive()
            received, more = received + len(message.get("body", b"")), message.get("more_body", False)
            return message

        async def limited() -> Message:
            message = await count()
            if received > limit:
                size = f"{limit >> 20} MiB" if limit >> 20 else f"{limit >> 10} KiB"
                raise HTTPException(413, f"The body is larger than {size}.")
            return message

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                while more and message["status"] >= 400 and received < _MOST_DRAINED:
                    await count()
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        return await self.app(scope, limited, with_headers)


def _refused(_: Request, error: Refusal) -> JSONResponse:
    return JSONResponse({"detail": printable(str(error))}, error.status, error.headers)


def _identify(request: Request) -> None:
    """FastAPI reads a body's JSON before it runs the dependency that checks who is calling."""
    if request.url.path == f"{API}/enrolments":
        enrolment_token_id(request, runtime_of(request))
    elif request.url.path != f"{API}/session":
        authenticate(request)


def _invalid(request: Request, error: RequestValidationError) -> JSONResponse:
    if any(each["type"] == "json_invalid" for each in error.errors()):
        try:
            _identify(request)
        except Refusal as refusal:
            return _refused(request, refusal)
        return JSONResponse({"detail": "The body is not valid JSON."}, 422)
    causes = []
    for each in error.errors()[:_MOST_FIELDS_NAMED]:
        path = each["loc"][1:] if each["loc"][:1] in (("body",), ("query",), ("path",)) else each["loc"]
        causes.append(f"{'.'.join(map(str, path))[:200] or 'body'}: {each['msg'].removeprefix('Value error, ')}")
    return JSONResponse({"detail": printable("; ".join(causes))}, 422)


def _database_away(_: Request, error: Exception) -> JSONResponse:
    log.error("the database is not available: %s", getattr(error, "orig", error))
    return JSONResponse({"detail": "The database is not available. Try again shortly."}, 503, {"Retry-After": "30"})


def guard(app: FastAPI) -> None:
    app.add_middleware(_Guard)
    app.exception_handler(Refusal)(_refused)
    app.exception_handler(RequestValidationError)(_invalid)
    for error in (OperationalError, PoolTimeout):
        app.exception_handler(error)(_database_away)
