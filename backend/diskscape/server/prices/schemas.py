"""What the routes for prices give."""

from datetime import date, datetime

from pydantic import Field

from diskscape.core.model.prices import PriceSource
from diskscape.server.web import Out


class PriceListOut(Out):
    source: PriceSource
    date: date
    currency: str
    origin: str = Field(description="The source and the date as a sentence")
    warning: str | None = Field(description="Why they may be out of date. It is also part of `origin`")


class PricesOut(Out):
    in_force: PriceListOut | None
    count: int = Field(description="How many prices that list holds")
    is_uploaded: bool
    reads_azure: bool = Field(description="Whether the Retail Prices API is read while no file is uploaded")
    asked_at: datetime | None
    error: str | None = Field(description="Why the latest request to it failed")
