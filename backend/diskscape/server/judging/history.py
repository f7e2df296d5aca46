"""Keeps a snapshot per configuration, and the SIDs that a host has carried."""

from dataclasses import asdict
from datetime import datetime

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from diskscape.core.evaluate import Judgement
from diskscape.core.history.changes import changes, sids_concerned
from diskscape.core.history.snapshot import configuration
from diskscape.server.db.base import JsonObject
from diskscape.server.db.history import Stay
from diskscape.server.db.judging import Membership, Snapshot
from diskscape.server.db.policy import System
from diskscape.server.db.reports import Report

_LATEST = select(Snapshot).where(Snapshot.host_id == bindparam("host")).order_by(Snapshot.id.desc()).limit(1)
_STAYS = select(Stay).where(Stay.host_id == bindparam("host"))
_MEMBER = (
    select(System.sid).join(Membership).where(Membership.host_id == bindparam("host"), System.sid == bindparam("sid"))
)


def record_snapshot(
    db: Session,
    host_id: int,
    report: Report | None,
    judgement: Judgement,
    topology: JsonObject,
    at: datetime,
    cause: str,
    has_same_sids: bool,
) -> None:
    """Call it before the systems are recorded."""
    latest = db.scalar(_LATEST, {"host": host_id})
    earlier = latest.configuration if latest else {}
    at = max(at, latest.at) if latest else at
    if not has_same_sids:
        _record_stays(db, host_id, judgement.host.sids, at)
    if (current := configuration(judgement.host, judgement.inputs.facts, earlier)) == earlier:
        return
    snapshot = Snapshot(host_id=host_id, at=at, cause=cause, configuration=current, topology=topology)
    if report:
        snapshot.report_id, report.keep = report.id, True
    if latest is None:
        snapshot.kind = "first"
    else:
        latest.until = at
        if found := changes(earlier, current):
            snapshot.kind, snapshot.sids = "changed", sids_concerned(found)
            snapshot.changes = [asdict(change) for change in found]
    db.add(snapshot)


def _record_stays(db: Session, host_id: int, sids: tuple[str, ...], at: datetime) -> None:
    stays = {stay.sid: stay for stay in db.scalars(_STAYS, {"host": host_id})}
    db.add_all(Stay(host_id=host_id, sid=sid, since=at) for sid in sids if sid not in stays)
    for sid, stay in stays.items():
        if sid in sids:
            stay.left_at = None
        # Poor evidence keeps a host in a system that it does not show, and so moves the end along.
        elif stay.left_at is None or db.scalar(_MEMBER, {"host": host_id, "sid": sid}):
            stay.left_at = at
