"""Reads a report from a request's bytes, in bounded memory."""

import json
import re
import zlib
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import accumulate
from typing import Annotated, Any
from uuid import UUID

from fastapi.exceptions import RequestValidationError
from pydantic import (
    AwareDatetime,
    BaseModel,
    BeforeValidator,
    Field,
    StrictInt,
    StringConstraints,
    ValidationError,
    field_validator,
)

from diskscape.core.sources.capture import MAX_BYTES, MAX_FILES
from diskscape.server.errors import Invalid, TooLarge
from diskscape.server.web import Hostname, Line, OneLine, Shape

FORMAT = 1
DEEPEST = 32
MOST_VALUES = 100_000
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
_GZIP = 16 + zlib.MAX_WBITS
_PACKED = ("gzip", "x-gzip")
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def _rfc_3339(value: object) -> object:
    if not isinstance(value, str) or not re.match(r"\d{4}-\d\d-\d\d[Tt ]", value):
        raise ValueError("it must be an RFC 3339 time such as 2026-03-01T08:30:00Z")
    return value


Time = Annotated[AwareDatetime, BeforeValidator(_rfc_3339)]
FileName = Annotated[str, StringConstraints(min_length=1, max_length=200), OneLine]
# Not `str`, which refuses a lone surrogate: damage inside one file must not cost the whole report.
Texts = Annotated[dict[FileName, Any], Field(max_length=MAX_FILES)]


class ReportIn(BaseModel):
    """Unknown keys are ignored, so that a newer agent can report."""

    format: StrictInt
    report_id: UUID
    hostname: Hostname
    collected_at: Time
    sent_at: Time | None = None
    agent_version: Line | None = None
    files: Texts
    errors: Texts = {}

    @field_validator("format")
    @classmethod
    def _known_format(cls, number: int) -> int:
        if number != FORMAT:
            raise ValueError(f"this server reads only format {FORMAT}")
        return number

    @field_validator("files", "errors")
    @classmethod
    def _only_text(cls, texts: dict[str, Any]) -> dict[str, Any]:
        for name, text in texts.items():
            if not isinstance(text, str):
                raise ValueError(f"the value of {name} must be a string")
        return texts

    def collected_by_server_clock(self, received_at: datetime) -> datetime:
        """A host's clock may be wrong, but it still tells how long the report waited."""
        age = (self.sent_at or received_at) - self.collected_at
        return received_at - max(timedelta(0), min(age, received_at - EPOCH))


def read_body(shape: type[Shape], data: bytes, encoding: str = "") -> Shape:
    document = read_json(data, encoding)
    if not isinstance(document, dict):
        raise Invalid("The body must be a JSON object.")
    try:
        return shape.model_validate(document)
    except ValidationError as error:
        raise RequestValidationError(error.errors(include_input=False)) from None


def read_json(data: bytes, encoding: str) -> object:
    if encoding.lower() in _PACKED:
        data = _unpack(data)
    elif encoding.lower() not in ("", "identity"):
        raise Invalid("Content-Encoding must be gzip, or absent.")
    check_structure(data)
    try:
        return json.loads(data)
    except json.JSONDecodeError as error:
        raise Invalid(f"The body is not valid JSON: {error.msg} at character {error.pos}.") from None
    except UnicodeDecodeError:
        raise Invalid("The body is not UTF-8 text. If it is packed, send 'Content-Encoding: gzip'.") from None
    except ValueError:
        raise Invalid("The body's JSON holds a number that is too large.") from None


def check_structure(data: bytes) -> None:
    """Runs before JSON is parsed, since a value of three bytes can take twenty times that in memory."""
    if not (encoding := json.detect_encoding(data)).startswith("utf-8"):
        with suppress(UnicodeError):  # The parser will refuse it too.
            data = data.decode(encoding, "surrogatepass").encode(errors="replace")
    # With the escapes gone, every second piece is outside a string. A key and its value take four quotes.
    # Overwriting them is quicker than cutting them out.
    pieces = data.replace(b"\\\\", b"__").replace(b'\\"', b"__").split(b'"', 4 * MOST_VALUES)
    outside = b"".join(pieces[::2])
    brackets = outside.translate(None, _NOT_BRACKETS)
    steps = (1 if bracket in b"[{" else -1 for bracket in brackets[: 2 * MOST_VALUES])
    if any(depth > DEEPEST for depth in accumulate(steps)):
        raise Invalid(f"The body's JSON is nested more than {DEEPEST} deep.")
    if len(pieces) > 4 * MOST_VALUES or outside.count(b",") + len(brackets) // 2 > MOST_VALUES:
        raise TooLarge(f"The body's JSON holds more than {MOST_VALUES:,} values.")


def is_within(most: int, data: bytes, encoding: str) -> bool:
    """Whether the body is at most so long once unpacked."""
    if encoding.lower() in _PACKED:
        with suppress(zlib.error):  # `read_json` says what is wrong with it.
            data = zlib.decompressobj(_GZIP).decompress(data, most + 1)
    return len(data) <= most


def _unpack(data: bytes) -> bytes:
    unpacker = zlib.decompressobj(_GZIP)
    try:
        unpacked = unpacker.decompress(data, MAX_BYTES + 1)
    except zlib.error as error:
        raise Invalid(f"The body is not valid gzip: {error}.") from None
    if len(unpacked) > MAX_BYTES:
        raise TooLarge(f"The report is larger than {MAX_BYTES >> 20} MiB once unpacked.")
    if not unpacker.eof or unpacker.unused_data:
        raise Invalid("The gzip body is cut off, or has data after its end.")
    return unpacked
