"""What all routes share: the runtime, ids, text fields and paging."""

from dataclasses import dataclass
from typing import Annotated, Any, Generic, TypeVar
from zoneinfo import ZoneInfo

from fastapi import Depends, Path, Query, Request
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints
from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from diskscape.core.sources.capture.text import printable
from diskscape.server.runtime import Runtime

API = "/api/v1"
LARGEST_ID = 2**53
Item = TypeVar("Item")
Shape = TypeVar("Shape", bound=BaseModel)
Selection = TypeVar("Selection", bound=Select[*tuple[Any, ...]])


def runtime_of(request: Request) -> Runtime:
    runtime: Runtime = request.app.state.runtime
    return runtime


def _one_line(text: str) -> str:
    if printable(text) != text:
        raise ValueError("it must be one line, without control characters")
    return text


def _plain_text(text: str) -> str:
    text = text.replace("\r\n", "\n")
    if any(printable(line) != line.replace("\t", " ") for line in text.split("\n")):
        raise ValueError("it must be plain text, without control characters")
    return text


Server = Annotated[Runtime, Depends(runtime_of)]
Id = Annotated[int, Path(ge=1, le=LARGEST_ID)]
OptionalId = Annotated[int | None, Query(ge=1, le=LARGEST_ID)]
RowId = Annotated[int, Field(ge=1, le=LARGEST_ID)]
OneLine = AfterValidator(_one_line)
Line = Annotated[str, StringConstraints(strip_whitespace=True, max_length=200), OneLine]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100), OneLine]
Remark = Annotated[str, StringConstraints(strip_whitespace=True, max_length=4000), AfterValidator(_plain_text)]
Statement = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=4000), AfterValidator(_plain_text)
]
Hostname = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=253), OneLine]


def _known_zone(name: str) -> str:
    try:
        return ZoneInfo(name).key
    except (LookupError, ValueError, OSError):
        raise ValueError("it must be a time zone such as UTC or Europe/Berlin") from None


Zone = Annotated[Line, AfterValidator(_known_zone)]


class In(BaseModel):
    """A misspelt key is refused rather than ignored."""

    model_config = ConfigDict(extra="forbid")


class Out(BaseModel):
    model_config = ConfigDict(from_attributes=True)


class Page(BaseModel, Generic[Item]):
    items: list[Item]
    total: int


@dataclass(frozen=True)
class _Paging:
    limit: Annotated[int, Query(ge=1, le=1000)] = 100
    offset: Annotated[int, Query(ge=0, le=LARGEST_ID)] = 0

    def of(self, query: Selection) -> Selection:
        return query.limit(self.limit).offset(self.offset)

    def page(self, db: Session, query: Select[Any], shape: type[Shape]) -> Page[Shape]:
        """For a query of one table whose rows need only be reshaped."""
        return Page(items=[shape.model_validate(row) for row in db.scalars(self.of(query))], total=count(db, query))


Paging = Annotated[_Paging, Depends()]


def count(db: Session, query: Select[*tuple[Any, ...]]) -> int:
    return db.scalar(select(func.count()).select_from(query.order_by(None).subquery())) or 0


def attachment(file_name: str) -> dict[str, str]:
    """The headers of a download. The name must be ASCII, without quotation marks."""
    return {"Content-Disposition": f'attachment; filename="{file_name}"'}


def public_url(request: Request) -> str:
    return runtime_of(request).settings.public_url or str(request.base_url).rstrip("/")
