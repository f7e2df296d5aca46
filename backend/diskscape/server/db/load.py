"""Tables of load: what waits to be read, the packed samples, and what was found in them."""

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from diskscape.server.db.base import Base, JsonObject, Key, PackedJson

HOSTS_PER_THREAD = 5000
"""The load of so many hosts is one piece of owed work, which one thread keeps up with."""


class LoadArrival(Base):
    """A report with load, from its arrival until its samples are stored."""

    __tablename__ = "load_arrivals"

    id: Mapped[Key]
    host_id: Mapped[int] = mapped_column(ForeignKey("hosts.id"))
    hostname: Mapped[str]
    collected_at: Mapped[datetime]
    from_agent: Mapped[bool]
    zone: Mapped[str] = mapped_column(default="UTC", server_default="UTC")
    """Of the times that name none."""
    clock_behind: Mapped[int] = mapped_column(default=0, server_default="0")
    """The seconds to add to the times of the sampler's file."""
    body: Mapped[bytes]
    """Gzipped JSON with all its `files`, since the others say which device is which disk."""


class LoadState(Base):
    __tablename__ = "load_states"

    host_id: Mapped[int] = mapped_column(ForeignKey("hosts.id"), primary_key=True)
    revision: Mapped[int] = mapped_column(default=0)
    """Grows with each write, so that a writer can tell that what it read is out of date."""
    last_sample_at: Mapped[datetime | None]
    problems: Mapped[JsonObject] = mapped_column(default=dict)
    """What was wrong with each load file of the latest report that had any."""
    problems_at: Mapped[datetime | None]


class StoredLayout(Base):
    """What a host's samples are held against, from `since` until the next row. The first also counts before."""

    __tablename__ = "load_layouts"

    id: Mapped[Key]
    host_id: Mapped[int] = mapped_column(ForeignKey("hosts.id"), index=True)
    since: Mapped[datetime]
    seen_until: Mapped[datetime]
    digest: Mapped[str]
    layout: Mapped[JsonObject] = mapped_column(PackedJson, deferred=True)


class LoadBlock(Base):
    """The samples of one host that start in one period."""

    __tablename__ = "load_blocks"

    host_id: Mapped[int] = mapped_column(ForeignKey("hosts.id"), primary_key=True)
    step: Mapped[int] = mapped_column(primary_key=True)
    """The seconds to which they are thinned. 0 for samples as they came."""
    start: Mapped[int] = mapped_column(primary_key=True)
    """In seconds since 1970."""
    expires_at: Mapped[datetime]
    sources: Mapped[list[str]]
    is_partly_thinned: Mapped[bool]
    """Whether samples were added to it after its earlier ones had been thinned."""
    data: Mapped[bytes]


class LoadDay(Base):
    """What the rules and the diagram need of one UTC day, by the volume's key."""

    __tablename__ = "load_days"

    host_id: Mapped[int] = mapped_column(ForeignKey("hosts.id"), primary_key=True)
    start: Mapped[int] = mapped_column(primary_key=True)
    whole: Mapped[dict[str, list[Any]]] = mapped_column(PackedJson)
    hours: Mapped[dict[str, list[list[Any]]]] = mapped_column(PackedJson)


class LoadEpisode(Base):
    __tablename__ = "load_episodes"
    __table_args__ = (Index(None, "host_id", "ended_at"),)

    id: Mapped[Key]
    host_id: Mapped[int] = mapped_column(ForeignKey("hosts.id"))
    started_at: Mapped[datetime]
    ended_at: Mapped[datetime] = mapped_column(index=True)
    seconds: Mapped[int]
    sids: Mapped[list[str]]
    """Those of the volumes that it held. With none, it counts for every system of the host."""
    view: Mapped[JsonObject]
