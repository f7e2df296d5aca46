"""Keeps a snapshot per configuration, and used space as a time series."""

from datetime import datetime, timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from diskscape.core.configuration import configuration
from diskscape.core.judge import Judgement
from diskscape.server.db.base import JsonObject
from diskscape.server.db.judging import Snapshot, SpaceSample
from diskscape.server.db.reports import Report

FULL_DETAIL_FOR = timedelta(days=7)


def record_snapshot(
    db: Session, report: Report, judgement: Judgement, topology: JsonObject, at: datetime, cause: str
) -> bool:
    """Returns whether the configuration changed."""
    latest = db.scalar(select(Snapshot).where(Snapshot.host_id == report.host_id).order_by(Snapshot.id.desc()).limit(1))
    earlier = latest.configuration if latest else {}
    if (current := configuration(judgement, earlier)) == earlier:
        return False
    report.keep = True
    snapshot = Snapshot(
        host_id=report.host_id, report_id=report.id, cause=cause, configuration=current, topology=topology
    )
    snapshot.at = max(at, latest.at) if latest else at
    db.add(snapshot)
    return True


def record_space(db: Session, report: Report, judgement: Judgement, now: datetime) -> None:
    volumes = {volume.mount for volume in judgement.topology.volumes}
    usage = {
        row.mount: [row.used_bytes, row.available_bytes, row.size_bytes]
        for row in judgement.evidence.usage.rows
        if row.mount in volumes and row.used_bytes is not None
    }
    if not usage:
        return
    of_host, at = SpaceSample.host_id == report.host_id, report.collected_at
    midnight = at.replace(hour=0, minute=0, second=0, microsecond=0)
    earlier_today = db.scalar(select(SpaceSample.id).where(of_host, SpaceSample.at.between(midnight, at)).limit(1))
    db.add(SpaceSample(host_id=report.host_id, at=at, first_of_day=not earlier_today, bytes_by_mount=usage))
    db.execute(delete(SpaceSample).where(of_host, SpaceSample.at < now - FULL_DETAIL_FOR, ~SpaceSample.first_of_day))
