"""Guards around every request: limits on its body, security headers, and failures as one plain sentence."""

import asyncio
import logging
import re
from contextlib import suppress

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from sqlalchemy.exc import OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeout
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from diskscape.core.sources.bundles import MAX_PACKED
from diskscape.core.sources.capture import MAX_BYTES
from diskscape.core.sources.capture.text import printable
from diskscape.core.sources.load import reading
from diskscape.server.accounts.auth import authenticate
from diskscape.server.db.outage import is_outage
from diskscape.server.errors import Invalid, Refusal, TooLarge
from diskscape.server.hosts.routes import enrolment_token_id
from diskscape.server.reports.body import check_structure
from diskscape.server.web import API, runtime_of

log = logging.getLogger(__name__)

_TAKES_ARCHIVES = f"{API}/imports/archive"
# These check who is calling, and only then read the body. FastAPI does it the other way round.
_TAKE_FILES = (
    f"{API}/reports",
    f"{API}/imports",
    f"{API}/imports/preview",
    _TAKES_ARCHIVES,
    f"{API}/terraform/checks",
    f"{API}/prices",
)
_TAKES_RECORDINGS = re.compile(rf"{API}/hosts/[^/]+/load")
_LARGEST_FORM = 64 << 10
_LARGEST_POLICY = 1 << 20
_LARGEST_BENCHMARK = 2 << 20
_MOST_DRAINED = 8 * MAX_BYTES
_DRAIN_SECONDS = 30
_MOST_FIELDS_NAMED = 5
# Mantine writes style elements, and the preview of a mail has style attributes. Neither can fetch from another host.
_CONTENT_POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; img-src 'self' data:; font-src 'self'; "
    "style-src 'self' 'unsafe-inline'; frame-ancestors 'none'; base-uri 'none'; form-action 'self'"
)
_HEADERS = (
    (b"content-security-policy", _CONTENT_POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
)
_HEADERS_OVER_HTTPS = (*_HEADERS, (b"strict-transport-security", b"max-age=31536000"))


class _BadBody(HTTPException):
    """FastAPI lets only an HTTPException through while it reads a body."""

    def __init__(self, refusal: Refusal) -> None:
        super().__init__(refusal.status)
        self.refusal = refusal


class _Body:
    def __init__(self, scope: Scope, receive: Receive) -> None:
        self._scope, self._receive, self._size, self.has_more = scope, receive, 0, True
        self._chunks: list[bytes] = []

    async def read(self) -> Message:
        path = self._scope["path"]
        limit = _largest_body(path)
        if not self._size and self._declared_size() > limit:
            raise _too_large(limit)
        message = await self._next()
        if self._size > limit:
            raise _too_large(limit)
        if path not in _TAKE_FILES and not _TAKES_RECORDINGS.fullmatch(path) and message["type"] == "http.request":
            self._chunks.append(message.get("body", b""))
            try:
                if not self.has_more:
                    check_structure(b"".join(self._chunks))
            except Refusal as refusal:
                raise _BadBody(refusal) from None
        return message

    async def drain(self) -> None:
        """A client that is still sending when the connection closes never sees the answer."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_DRAIN_SECONDS):
                while self.has_more and self._size < max(_MOST_DRAINED, _largest_body(self._scope["path"])):
                    await self._next()

    async def _next(self) -> Message:
        message = await self._receive()
        self._size, self.has_more = self._size + len(message.get("body", b"")), message.get("more_body", False)
        return message

    def _declared_size(self) -> int:
        declared = next((value for name, value in self._scope["headers"] if name == b"content-length"), b"")
        return int(declared[:30]) if declared.isdigit() else 0


def _largest_body(path: str) -> int:
    if path in _TAKE_FILES:
        return MAX_PACKED if path == _TAKES_ARCHIVES else MAX_BYTES
    if _TAKES_RECORDINGS.fullmatch(path):
        return reading.MAX_BYTES
    if path.startswith(f"{API}/policy"):
        return _LARGEST_POLICY
    return _LARGEST_BENCHMARK if path.startswith(f"{API}/benchmarks") else _LARGEST_FORM


def _too_large(limit: int) -> _BadBody:
    return _BadBody(
        TooLarge(f"The body is larger than {f'{limit >> 20} MiB' if limit >> 20 else f'{limit >> 10} KiB'}.")
    )


class _Guard:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        body, is_refused = _Body(scope, receive), False

        async def guarded(message: Message) -> None:
            nonlocal is_refused
            if message["type"] == "http.response.start":
                is_refused = message["status"] >= 400
                own = message.get("headers", [])
                names = {name for name, _ in own}
                message["headers"] = [*own, *(each for each in _security_headers(scope) if each[0] not in names)]
            elif is_refused and body.has_more and not message.get("more_body"):
                await send({**message, "more_body": True})
                await body.drain()
                message = {"type": "http.response.body"}
            await send(message)

        return await self.app(scope, body.read, guarded)


def _security_headers(scope: Scope) -> tuple[tuple[bytes, bytes], ...]:
    """Browsers ignore HSTS on plain HTTP, so it does no harm where the public address is bypassed."""
    public_url = scope["app"].state.runtime.settings.public_url or ""
    return _HEADERS_OVER_HTTPS if scope["scheme"] == "https" or public_url.startswith("https:") else _HEADERS


def _refused(_: Request, error: Refusal) -> JSONResponse:
    return JSONResponse({"detail": printable(str(error))}, error.status, error.headers)


def _refuse_body(request: Request, refusal: Refusal) -> JSONResponse:
    """A stranger is told only to sign in, whatever is wrong with the body."""
    try:
        if request.url.path == f"{API}/enrolments":
            enrolment_token_id(request, runtime_of(request))
        elif request.url.path not in (f"{API}/session", *_TAKE_FILES):
            authenticate(request)
    except Refusal as earlier:
        return _refused(request, earlier)
    except (OperationalError, PoolTimeout) as error:
        return _database_away(request, error)
    return _refused(request, refusal)


def _bad_body(request: Request, error: _BadBody) -> JSONResponse:
    return _refuse_body(request, error.refusal)


def _unreadable(request: Request, _: Exception) -> JSONResponse:
    return _refuse_body(request, Invalid("The body is not valid JSON."))


def _invalid(request: Request, error: RequestValidationError) -> JSONResponse:
    if any(each["type"] == "json_invalid" for each in error.errors()):
        return _unreadable(request, error)
    causes = []
    for each in error.errors()[:_MOST_FIELDS_NAMED]:
        path = each["loc"][1:] if each["loc"][:1] in (("body",), ("query",), ("path",)) else each["loc"]
        causes.append(f"{'.'.join(map(str, path))[:200] or 'body'}: {each['msg'].removeprefix('Value error, ')}")
    return JSONResponse({"detail": printable("; ".join(causes))}, 422)


def _database_away(_: Request, error: Exception) -> JSONResponse:
    if not is_outage(error):
        raise error
    log.error("the database is not available: %s", getattr(error, "orig", error))
    return JSONResponse({"detail": "The database is not available. Try again shortly."}, 503, {"Retry-After": "30"})


def guard(app: FastAPI) -> None:
    app.add_middleware(_Guard)
    app.exception_handler(Refusal)(_refused)
    app.exception_handler(_BadBody)(_bad_body)
    # FastAPI's answer to a body that is not UTF-8, or that holds a number of thousands of digits.
    app.exception_handler(400)(_unreadable)
    app.exception_handler(RequestValidationError)(_invalid)
    for error in (OperationalError, PoolTimeout):
        app.exception_handler(error)(_database_away)
