"""The table of received reports."""

from datetime import datetime

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from diskscape.server.db.base import Base, Key


class Report(Base):
    """Without its body, a row is only a receipt by which a repeated id is recognised."""

    __tablename__ = "reports"
    __table_args__ = (Index(None, "host_id", "collected_at"),)

    id: Mapped[Key]
    uuid: Mapped[str] = mapped_column(unique=True)
    host_id: Mapped[int] = mapped_column(ForeignKey("hosts.id"))
    hostname: Mapped[str]
    agent_version: Mapped[str | None]
    collected_at: Mapped[datetime]
    """On the server's clock."""
    received_at: Mapped[datetime]
    judged_at: Mapped[datetime | None]
    fingerprint: Mapped[str | None]
    keep: Mapped[bool] = mapped_column(default=False)
    """Whether the body stays once a newer report has come."""
    body: Mapped[bytes | None] = mapped_column(deferred=True)
    """Gzipped JSON with `files`, and perhaps `errors` and other keys."""
