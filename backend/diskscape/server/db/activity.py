"""The changes that Diskscape saw in Azure, and who wrote to those resources meanwhile."""

from datetime import datetime
from typing import Literal

from sqlalchemy import ForeignKey, Index, Text, update
from sqlalchemy.orm import Mapped, Session, mapped_column

from diskscape.server.db.base import Base, JsonObject, Key

LookupState = Literal["pending", "complete", "refused", "failed"]


class AzureChange(Base):
    """A difference between two readings of a host's VM."""

    __tablename__ = "azure_changes"
    __table_args__ = (Index(None, "host_id", "at"),)

    id: Mapped[Key]
    host_id: Mapped[int] = mapped_column(ForeignKey("hosts.id"))
    subscription_id: Mapped[str]
    resources: Mapped[JsonObject]
    """The name of the VM, and of each disk and network interface that differs, by resource id."""
    since: Mapped[datetime]
    """When the earlier reading began."""
    at: Mapped[datetime]
    until: Mapped[datetime]
    """The later reading began `at`, and was over by this time."""
    shown_at: Mapped[datetime | None]
    """The date of the snapshot and the events that followed from it. None until the host has been judged."""
    state: Mapped[LookupState] = mapped_column(Text, default="pending")
    ask_at: Mapped[datetime | None] = mapped_column(index=True)
    writes: Mapped[list[JsonObject]] = mapped_column(default=list)
    news_at: Mapped[datetime | None] = mapped_column(index=True)
    """Since when it names writers that an alert may have lacked."""
    mailed_at: Mapped[datetime | None] = mapped_column(index=True)
    mailed_writers: Mapped[int] = mapped_column(default=0)
    """How many writers the last follow-up mail named."""


def note_shown(db: Session, host_id: int, read_at: datetime, shown_at: datetime) -> None:
    unshown = update(AzureChange).filter_by(host_id=host_id, shown_at=None)
    db.execute(unshown.where(AzureChange.at <= read_at).values(shown_at=shown_at))
