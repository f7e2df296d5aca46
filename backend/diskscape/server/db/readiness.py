"""Each host's readiness for Premium SSD v2 and NVMe, as of its last evaluation."""

from sqlalchemy import ForeignKey, Text
from sqlalchemy.orm import Mapped, mapped_column

from diskscape.core.readiness.verdicts import State
from diskscape.server.db.base import Base, JsonObject


class HostReadiness(Base):
    __tablename__ = "host_readiness"

    host_id: Mapped[int] = mapped_column(ForeignKey("hosts.id"), primary_key=True)
    label: Mapped[str] = mapped_column(index=True)
    """Its SIDs and its name, by which the table is sorted and searched."""
    premium_v2: Mapped[State] = mapped_column(Text)
    nvme: Mapped[State] = mapped_column(Text)
    verdicts: Mapped[JsonObject]
    """A list for each of the two."""
