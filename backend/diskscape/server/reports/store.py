"""Stores reports before they are judged, and thins their raw evidence afterwards."""

import gzip
import json
from datetime import datetime, timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from diskscape.core.capture import Capture
from diskscape.core.evidence import read_identity
from diskscape.server.db.audit import Actor
from diskscape.server.db.engine import lock
from diskscape.server.db.hosts import HostClaim
from diskscape.server.db.owed import owe_judging
from diskscape.server.db.reports import Report
from diskscape.server.hosts import claims, matching
from diskscape.server.reports.body import ReportIn
from diskscape.server.runtime import Runtime

# Longer than an agent keeps a report in its spool.
RECEIPT_LIFETIME = timedelta(days=14)


def receive(runtime: Runtime, body: ReportIn, sender: Actor | str) -> tuple[Report, bool]:
    """`sender` is an operator, or the hash of an agent's secret. Returns the report and whether it is new."""
    now, capture = runtime.now(), Capture(body.files, body.errors)
    identity = read_identity(capture)
    packed = gzip.compress(json.dumps({"files": capture.files, "errors": capture.errors}).encode(), compresslevel=6)
    with runtime.transaction() as db:
        lock(db, f"report:{body.report_id}")
        if repeated := db.scalar(select(Report).where(Report.uuid == str(body.report_id))):
            return repeated, False
        host = (
            matching.host_of_import(db, sender, body.hostname, identity)
            if isinstance(sender, Actor)
            else matching.host_of_agent(db, claims.Machine(body.hostname, identity, sender), now)
        )
        if not isinstance(host, HostClaim):
            report = Report(
                uuid=str(body.report_id),
                host_id=host.id,
                hostname=body.hostname,
                agent_version=body.agent_version,
                collected_at=body.collected_by_server_clock(now),
                received_at=now,
                body=packed,
            )
            db.add(report)
            owe_judging(db, [host.id], now)
            return report, True
    raise claims.refusal(host)


def capture_of(report: Report) -> Capture:
    return Capture(**json.loads(gzip.decompress(report.body))) if report.body else Capture({})


def next_unjudged(db: Session, host_id: int) -> Report | None:
    waiting = select(Report).where(Report.host_id == host_id, Report.judged_at.is_(None))
    return db.scalar(waiting.order_by(Report.collected_at, Report.id).limit(1))


def thin(db: Session, superseded: Report, now: datetime) -> None:
    if not superseded.keep:
        superseded.body = None
    receipts = (Report.host_id == superseded.host_id, Report.body.is_(None))
    db.execute(delete(Report).where(*receipts, Report.received_at < now - RECEIPT_LIFETIME))
