"""Tables of prices, and of what Azure bills for each host."""

from datetime import datetime
from typing import Any, Literal

from sqlalchemy import JSON, ForeignKey, Text
from sqlalchemy.orm import Mapped, Session, mapped_column

from diskscape.core.cost.bill import Bill
from diskscape.server.db.base import Base, JsonObject
from diskscape.server.db.engine import replace_rows


class PriceList(Base):
    """One that was uploaded goes before the one that is read from Azure."""

    __tablename__ = "price_lists"

    kind: Mapped[Literal["azure", "upload"]] = mapped_column(Text, primary_key=True)
    prices: Mapped[JsonObject | None] = mapped_column(JSON(none_as_null=True), deferred=True)
    """Only ever replaced by a whole list."""
    regions: Mapped[list[str]] = mapped_column(default=list)
    """Those for which Azure was last asked."""
    looked_at: Mapped[datetime | None]
    """When the regions in use were last compared with these."""
    asked_at: Mapped[datetime | None]
    error: Mapped[str | None]
    """Why the latest request to Azure failed."""


class HostBill(Base):
    """The parts of a `Bill`. It holds no prices, so new ones apply at once."""

    __tablename__ = "host_bills"

    host_id: Mapped[int] = mapped_column(ForeignKey("hosts.id"), primary_key=True)
    regions: Mapped[list[str]]
    stores: Mapped[list[Any]] = mapped_column(JSON)
    fixes: Mapped[list[Any]] = mapped_column(JSON)
    caveats: Mapped[list[str]]


def store_bill(db: Session, host_id: int, bill: Bill) -> None:
    regions = sorted({each.region for each in bill.stores} - {""})
    replace_rows(db, HostBill, {"host_id": host_id, "regions": regions, **bill._asdict()})
