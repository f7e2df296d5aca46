"""What every feature is handed: settings, the database, the clock, and a way to deliver owed work."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Any, Protocol

from sqlalchemy import Engine
from sqlalchemy.orm import Session

from diskscape.core.model.prices import Prices
from diskscape.server.db import tables
from diskscape.server.db.engine import READ_ONLY, connect
from diskscape.server.db.migrate import migrate
from diskscape.server.db.owed import Work, to_deliver
from diskscape.server.db.reach import Reach, limited
from diskscape.server.settings import Settings

Clock = Callable[[], datetime]


def wall_clock() -> datetime:
    return datetime.now(UTC)


class DemoFault(Protocol):
    """A wrong cache setting that a visitor can put into the demo's stand-in for Azure."""

    disk: str
    present: bool


@dataclass
class Runtime:
    settings: Settings
    engine: Engine
    now: Clock = wall_clock
    deliver: Callable[[Work, str], None] | None = None
    """Hands work to Celery at once. Without it, beat finds the work a little later."""
    is_demo: bool = False
    demo_fault: DemoFault | None = None
    demo_plan: dict[str, Any] | None = None
    """An example of a Terraform plan."""
    demo_prices: Prices | None = None

    @classmethod
    def open(cls, settings: Settings, now: Clock = wall_clock) -> "Runtime":
        tables.Base.registry.configure()
        engine = connect(settings)
        migrate(engine)
        return cls(settings, engine, now)

    def reading(self, reach: Reach = None) -> Session:
        return limited(Session(self._reader), reach)

    @cached_property
    def _reader(self) -> Engine:
        return self.engine.execution_options(**{READ_ONLY: True})

    @contextmanager
    def transaction(self, reach: Reach = None) -> Iterator[Session]:
        with limited(Session(self.engine, expire_on_commit=False), reach) as db, db.begin():
            yield db
        if self.deliver:
            for kind, key in to_deliver(db):
                self.deliver(kind, key)


@dataclass(frozen=True)
class Job:
    """One piece of owed work, as its handler sees it."""

    key: str
    renew_lease: Callable[[], None]
    times_owed: int = 1


class Postpone(Exception):
    """Raised by a handler to be called again later, so that no worker sleeps."""

    def __init__(self, delay: timedelta) -> None:
        self.delay = delay
