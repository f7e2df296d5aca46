"""Bounds what one process takes in at once. A body of 16 MiB needs six times that while it is read."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from fastapi import Request
from starlette.requests import ClientDisconnect

from diskscape.server.errors import Invalid, Refusal
from diskscape.server.reports.body import is_within

LARGE = 1 << 20
"""Unpacked. A usual report has 20 kB."""
LONGEST_WAIT_SECONDS = 10
_LONGEST_UPLOAD_SECONDS = 120
_LOOK_EVERY_SECONDS = 0.05


class Busy(Refusal):
    """An agent keeps its report, and sends it again with its next run."""

    status = 503
    headers = {"Retry-After": "30"}  # noqa: RUF012


@dataclass
class Lane:
    """Only the event loop counts here. Whoever waits holds no thread, and the rest of its body stays unread."""

    what: str
    at_once: int
    most_waiting: int
    inside: int = 0
    waiting: int = 0

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        if self.inside >= self.at_once:
            await self._wait()
        self.inside += 1
        try:
            yield
        finally:
            self.inside -= 1

    async def _wait(self) -> None:
        self.waiting += 1
        try:
            async with asyncio.timeout(LONGEST_WAIT_SECONDS if self.waiting <= self.most_waiting else 0):
                while self.inside >= self.at_once:
                    await asyncio.sleep(_LOOK_EVERY_SECONDS)
        except TimeoutError:
            raise Busy(f"The server is busy with other {self.what}. Try again shortly.") from None
        finally:
            self.waiting -= 1


REPORTS = Lane("reports", at_once=128, most_waiting=1000)
LARGE_REPORTS = Lane("large reports", at_once=1, most_waiting=16)
IMPORTS = Lane("imports", at_once=2, most_waiting=16)
ARCHIVES = Lane("archives", at_once=2, most_waiting=16)
RECORDINGS = Lane("recordings", at_once=1, most_waiting=16)


@asynccontextmanager
async def report_body(request: Request, encoding: str) -> AsyncIterator[bytes]:
    """A large report waits for its own lane, so that it holds up no usual one."""
    async with AsyncExitStack() as turns:
        await turns.enter_async_context(REPORTS.turn())
        chunks = request.stream()
        data = await read(chunks, LARGE)
        if len(data) > LARGE or not is_within(LARGE, data, encoding):
            await turns.enter_async_context(LARGE_REPORTS.turn())
            data += await read(chunks)
        yield data


async def read(chunks: AsyncIterator[bytes], enough: float = float("inf")) -> bytes:
    """It stops early once it has more than `enough`. A sender that stalls must not keep its turn."""
    parts, size = [], 0
    try:
        async with asyncio.timeout(_LONGEST_UPLOAD_SECONDS):
            async for chunk in chunks:
                parts.append(chunk)
                if (size := size + len(chunk)) > enough:
                    break
    except ClientDisconnect:
        raise Invalid("The upload stopped before its end. Send it again.") from None
    except TimeoutError:
        raise Busy(f"The body did not arrive within {_LONGEST_UPLOAD_SECONDS} s. Send it again.") from None
    return b"".join(parts)
