"""What is held and wanted of each host."""

from sqlalchemy.orm import Session

from diskscape.server.db.engine import upsert
from diskscape.server.db.monitor import MonitorState


def locked_state(db: Session, host_id: int) -> MonitorState:
    db.execute(upsert(db, MonitorState).values(host_id=host_id).on_conflict_do_nothing())
    return db.get_one(MonitorState, host_id, with_for_update=True)
