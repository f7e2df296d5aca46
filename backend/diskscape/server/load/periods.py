"""Which hosts and which time a request asks for, and their samples layout by layout."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from diskscape.core.model.load import Load
from diskscape.server.db.base import existing
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import Membership
from diskscape.server.db.load import LoadState
from diskscape.server.db.policy import System
from diskscape.server.errors import Invalid
from diskscape.server.load import blocks
from diskscape.server.load.episodes import seconds_of
from diskscape.server.load.layouts import Epoch, Layouts
from diskscape.server.load.schemas import LONGEST_HOURS, PeriodIn
from diskscape.server.settings import REPORT_INTERVAL


def hosts_of(db: Session, host_id: int | None, system_id: int | None) -> Sequence[Host]:
    if host_id and not system_id:
        return [existing(db, Host, host_id, "host")]
    if host_id or not system_id:
        raise Invalid("Give either host_id or system_id.")
    system = existing(db, System, system_id, "system")
    members = select(Membership.host_id).where(Membership.system_id.in_(system.included_ids))
    has_database = Host.id.in_(members.where(Membership.has_database_volume))
    return db.scalars(select(Host).where(Host.id.in_(members)).order_by(has_database.desc(), Host.name, Host.id)).all()


def period_of(db: Session, host: Host, given: PeriodIn, now: datetime) -> tuple[datetime, datetime]:
    """Without a time it ends with the host's latest samples, since those that the next report brings are no gap."""
    length, state = timedelta(hours=given.hours), db.get(LoadState, host.id)
    last = state.last_sample_at if state else None
    latest = last if last and last > now - 2 * REPORT_INTERVAL else now
    until = given.until or (given.since + length if given.since else latest)
    since, until = (given.since or until - length).replace(microsecond=0), until.replace(microsecond=0)
    if since >= until:
        raise Invalid("until must be later than since.")
    if until - since > timedelta(hours=LONGEST_HOURS):
        raise Invalid(f"A period may be {LONGEST_HOURS // 24} days long at most.")
    return since, until


def by_layout(db: Session, host: Host, load: Load, since: datetime, until: datetime) -> Iterator[tuple[Epoch, Load]]:
    """A sample in which the layout changed goes with the earlier one."""
    for number, epoch in enumerate(Layouts(db, host.id).epochs(seconds_of(since), seconds_of(until))):
        yield epoch, blocks.starting_in(load, epoch.since if number else 0, epoch.until)
