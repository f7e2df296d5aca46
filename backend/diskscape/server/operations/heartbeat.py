"""Whether beat's ticks are being worked. That takes beat, the broker, a worker and the database."""

from datetime import datetime, timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from diskscape.server.db.history import Heartbeat
from diskscape.server.operations.checks import Check, span
from diskscape.server.settings import Settings

# The heartbeat is written once a minute.
LONGEST_PAUSE = timedelta(minutes=2)
_MEANWHILE = "Until then no report is checked, Azure is not read and no alert is sent."


def heartbeat_age(db: Session, now: datetime) -> timedelta | None:
    beat_at = db.scalar(select(Heartbeat.beat_at))
    return now - beat_at if beat_at else None


def check_heartbeat(age: timedelta | None, settings: Settings) -> Check:
    if settings.redis_url:
        cure = "Start `diskscape worker` and `diskscape beat` with the server's settings, or read their logs."
    else:
        cure = "Start or restart `diskscape serve`, which does this work itself, and read its log."
    if age is None:
        return Check("failed", "No worker has ever worked on this database.", f"{cure} {_MEANWHILE}")
    if age > LONGEST_PAUSE:
        return Check("failed", f"The last sign of life was {span(age)} ago.", f"{cure} {_MEANWHILE}")
    if age < -LONGEST_PAUSE:
        detail = f"The last sign of life is dated {span(-age)} ahead of this machine's clock."
        return Check("unknown", detail, "Synchronise the clocks of the machines that run Diskscape.")
    return Check("ok", f"Running. The last sign of life was {span(age)} ago.")
