"""Tables of what has been asked of Azure Monitor. Times in their lists are in seconds since 1970."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from diskscape.server.db.base import Base


class MonitorBudget(Base):
    __tablename__ = "monitor_budgets"

    subscription_id: Mapped[str] = mapped_column(ForeignKey("azure_subscriptions.id"), primary_key=True)
    started_at: Mapped[datetime]
    next_at: Mapped[datetime]
    """When to look again for hosts whose turn has come."""
    spent: Mapped[list[list[Any]]] = mapped_column(JSON, default=list)
    """The requests of the last hour: each minute, their purpose and their number."""
    paused_until: Mapped[datetime | None]
    pause_reason: Mapped[str | None]
    is_behind: Mapped[bool] = mapped_column(default=False)
    """Whether the budget is too small for an hourly turn of each production database host."""


class MonitorState(Base):
    __tablename__ = "monitor_states"

    host_id: Mapped[int] = mapped_column(ForeignKey("hosts.id"), primary_key=True)
    held: Mapped[list[list[Any]]] = mapped_column(JSON, default=list)
    """The spans that need not be asked for."""
    wanted: Mapped[list[list[Any]]] = mapped_column(JSON, default=list)
    """The spans that pages wait for, the latest first."""
    wanted_at: Mapped[datetime | None] = mapped_column(index=True)
    """Its place in the queue, while anything is wanted."""
    turn_at: Mapped[datetime | None]
    """When its last hourly turn ended."""
