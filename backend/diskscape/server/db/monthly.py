"""When each system was OK. Findings tell when it had a problem, but not whether enough was known to call it OK."""

from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from diskscape.server.db.base import Base


class OkPeriod(Base):
    """The system was OK on fresh evidence at every check from `since` to `until`."""

    __tablename__ = "ok_periods"

    system_id: Mapped[int] = mapped_column(ForeignKey("systems.id"), primary_key=True)
    since: Mapped[datetime] = mapped_column(primary_key=True)
    until: Mapped[datetime] = mapped_column(index=True)
