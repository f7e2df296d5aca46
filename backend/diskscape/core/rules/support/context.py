"""What rules need beyond the host itself: the time, benchmarks, and what the server knows of earlier reports."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from diskscape.core.history.forecast import SpaceReading
from diskscape.core.model.load import LoadHistory
from diskscape.core.performance.runs import Benchmark

Kept = Mapping[str, Any]
"""What each rule keeps between reports, as JSON by its id."""


@dataclass(frozen=True)
class Peer:
    """Another host of one of the host's systems."""

    name: str
    reported_at: datetime
    kept: Kept
    is_older: bool
    """Whether it was added before this host. The oldest node carries a finding about the whole system."""


@dataclass(frozen=True)
class History:
    heard_at: datetime
    """When the host's agent was last heard of."""
    interval: timedelta
    has_agent: bool
    outage_ended_at: datetime | None = None
    """When Diskscape itself last came back, having been unable to hear anyone."""
    power_state: str | None = None
    kept: Kept = field(default_factory=dict)
    space: Mapping[str, Sequence[SpaceReading]] = field(default_factory=dict)
    """By the volume's key."""
    peers: tuple[Peer, ...] = ()


@dataclass(frozen=True)
class Context:
    now: datetime
    history: History | None = None
    """Only the server has one."""
    benchmarks: tuple[Benchmark, ...] = ()
    load: LoadHistory | None = None
    """None for a host of which no load is known."""
