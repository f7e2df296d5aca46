"""Stores reports before they are judged, and thins their raw evidence afterwards."""

import gzip
import json
from collections.abc import Mapping
from datetime import datetime, timedelta
from functools import cache
from typing import NamedTuple

from sqlalchemy import Executable, bindparam, delete, exists, insert, select
from sqlalchemy.orm import Session

from diskscape.core.sources.capture import Capture
from diskscape.core.sources.capture.outputs import is_load_file
from diskscape.core.sources.evidence import MachineIdentity, read_identity
from diskscape.server.db.audit import Actor, audit, fields
from diskscape.server.db.engine import dialect_of, upsert
from diskscape.server.db.hosts import Host, HostClaim
from diskscape.server.db.load import HOSTS_PER_THREAD, LoadArrival
from diskscape.server.db.owed import Work, owe, owe_judging
from diskscape.server.db.reports import Report, ReportBody
from diskscape.server.errors import Refusal
from diskscape.server.hosts import claims, matching
from diskscape.server.reports import clock, rate_limit
from diskscape.server.reports.body import ReportIn
from diskscape.server.runtime import Runtime

# Longer than an agent keeps a report in its spool.
RECEIPT_LIFETIME = timedelta(days=14)
_MINUTES_ON_THE_WAY = 2
HAS_BODY = exists().where(ReportBody.report_id == Report.id)

# Built once: making a statement costs more than running it.
_HOST_OF = select(Report.host_id).where(Report.uuid == bindparam("uuid"))
_ADD_BODY = insert(ReportBody).inline()
_ADD_LOAD = insert(LoadArrival).inline()
_DROP_BODY = delete(ReportBody).where(ReportBody.report_id == bindparam("report"))
_THIN_RECEIPTS = delete(Report).where(
    Report.host_id == bindparam("host"),
    # This follows from the next condition, and has an index.
    Report.collected_at < bindparam("before"),
    Report.received_at < bindparam("before"),
    ~HAS_BODY,
)


class Receipt(NamedTuple):
    host_id: int
    is_new: bool


class Bodies(NamedTuple):
    evidence: bytes
    with_load: bytes | None = None
    zone: str = "UTC"
    """Of the times in its load that name none."""
    clock_behind: int = 0


def pack(files: Mapping[str, str], errors: Mapping[str, str]) -> bytes:
    return gzip.compress(json.dumps({"files": files, "errors": errors}).encode(), compresslevel=6)


def unpack(body: bytes) -> Capture:
    content = json.loads(gzip.decompress(body))
    return Capture(content.get("files", {}), content.get("errors", {}))


def load_apart(capture: Capture) -> tuple[Capture, Capture]:
    """The configuration, and the load, which is never kept as raw evidence."""

    def part(is_load: bool) -> Capture:
        files = {name: text for name, text in capture.files.items() if is_load_file(name) == is_load}
        errors = {name: why for name, why in capture.errors.items() if is_load_file(name) == is_load}
        return Capture(files, errors, capture.packed_at)

    return part(is_load=False), part(is_load=True)


def bodies_of(capture: Capture, packed: bytes | None = None) -> Bodies:
    """`packed` is the whole capture, if it came gzipped."""
    packed, (configuration, load) = packed or pack(capture.files, capture.errors), load_apart(capture)
    if load.files or load.errors:
        return Bodies(pack(configuration.files, configuration.errors), packed)
    return Bodies(packed)


def receive(
    runtime: Runtime,
    body: ReportIn,
    sender: Actor | str,
    packed: bytes | None = None,
    arrived_at: datetime | None = None,
) -> Receipt:
    """`sender` is an operator, or the hash of an agent's secret."""
    now, uuid = arrived_at or runtime.now(), str(body.report_id)
    capture, at = Capture(body.files, body.errors), body.collected_by_server_clock(now)
    identity, bodies = (
        read_identity(capture),
        bodies_of(capture, packed)._replace(clock_behind=_clock_behind(body, now)),
    )
    with runtime.transaction(None if isinstance(sender, str) else sender.reach) as db:
        if isinstance(sender, str):
            rate_limit.count(db, sender, now)
        if host_id := db.connection().scalar(_HOST_OF, {"uuid": uuid}):
            return Receipt(host_id, False)
        if isinstance(sender, Actor):
            host: Host | Refusal = _host_of_operator(db, sender, body, identity, now)
        else:
            host = _host_of_agent(db, claims.Machine(body.hostname, identity, sender), now)
        if isinstance(host, Host):
            clock.redate_reports(db, host.id, runtime.now())
            from_agent = isinstance(sender, str)
            is_new = add(db, host.id, uuid, body.hostname, bodies, at, now, body.agent_version, from_agent)
            return Receipt(host.id, is_new)
    raise host


def _clock_behind(body: ReportIn, now: datetime) -> int:
    """In whole minutes, so that the samples of one report join those of the next however long each took to arrive."""
    minutes = round((now - (body.sent_at or now)).total_seconds() / 60)
    return 60 * minutes if abs(minutes) > _MINUTES_ON_THE_WAY else 0


def _host_of_operator(db: Session, operator: Actor, body: ReportIn, identity: MachineIdentity, now: datetime) -> Host:
    host, is_new = matching.host_of_import(db, operator, body.hostname, identity)
    # Where there is an agent, another's report must not hide that it has stopped.
    if not matching.has_agent(db, host):
        host.heard_at = now
    action = "host.import" if is_new else "host.report"
    audit_report(db, operator, action, host, str(body.report_id), body.collected_by_server_clock(now))
    return host


def audit_report(db: Session, operator: Actor, action: str, host: Host, uuid: str, collected_at: datetime) -> None:
    report = {"report_id": uuid, "collected_at": collected_at.isoformat()}
    audit(db, operator, action, host.name, after=fields(host, "id", "resource_id", "landscape") | report, about=host)


def _host_of_agent(db: Session, machine: claims.Machine, now: datetime) -> Host | Refusal:
    """A refusal is returned, not raised, so that its count and its claim are committed."""
    try:
        host = matching.host_of_agent(db, machine, now)
    except Refusal as refusal:
        return refusal
    return claims.refusal(host) if isinstance(host, HostClaim) else host


def add(
    db: Session,
    host_id: int,
    uuid: str,
    hostname: str,
    bodies: Bodies,
    collected_at: datetime,
    now: datetime,
    agent_version: str | None = None,
    from_agent: bool = False,
) -> bool:
    """Stores a report and owes its judging. Returns False if a request with the same id was faster."""
    db.flush()
    sender = {"host_id": host_id, "hostname": hostname, "agent_version": agent_version}
    receipt = {"uuid": uuid, "collected_at": collected_at, "received_at": now, **sender}
    if (report_id := db.connection().scalar(_adding(dialect_of(db)), receipt)) is None:
        return False
    db.connection().execute(_ADD_BODY, {"report_id": report_id, "body": bodies.evidence})
    owe_judging(db, [host_id], now)
    if bodies.with_load:
        arrival = {"host_id": host_id, "hostname": hostname, "collected_at": collected_at, "from_agent": from_agent}
        times = {"zone": bodies.zone, "clock_behind": bodies.clock_behind}
        db.connection().execute(_ADD_LOAD, {**arrival, **times, "body": bodies.with_load})
        owe(db, Work.TAKE_LOAD, host_id // HOSTS_PER_THREAD, now)
    return True


@cache
def _adding(dialect: str) -> Executable:
    return upsert(dialect, Report).on_conflict_do_nothing(index_elements=["uuid"]).returning(Report.id)


def capture_of(report: Report) -> Capture:
    return unpack(report.body) if report.body else Capture({})


def thin(db: Session, superseded: Report, now: datetime) -> None:
    """Drops its body unless that is to be kept and, once a day, the host's expired receipts."""
    if not superseded.keep:
        db.connection().execute(_DROP_BODY, {"report": superseded.id})
    if superseded.received_at.date() != now.date():
        db.flush()
        db.connection().execute(_THIN_RECEIPTS, {"host": superseded.host_id, "before": now - RECEIPT_LIFETIME})
