"""Picks the findings or hosts of a download."""

from collections import defaultdict

from fastapi.responses import StreamingResponse
from sqlalchemy import select

from diskscape.server.accounts.auth import Caller
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import Membership
from diskscape.server.db.policy import System
from diskscape.server.exports import disks, findings
from diskscape.server.exports.sheets import Format, download
from diskscape.server.landscape import findings as finding_queries
from diskscape.server.landscape import hosts, systems
from diskscape.server.landscape.schemas import FindingFilter, HostFilter, SystemFilter


def export_findings(caller: Caller, format: Format, filters: FindingFilter) -> StreamingResponse:
    rows = findings.rows(caller, finding_queries.matching(filters, caller))
    return download("findings", format, findings.COLUMNS, rows, caller.now)


def export_system_disks(
    caller: Caller, format: Format, system_id: int | None, filters: SystemFilter, whole_hosts: bool
) -> StreamingResponse:
    query = systems.matching(filters).order_by(None)
    query = query.where(System.id == system_id) if system_id else query
    own, named = (query.with_only_columns(column).correlate(None) for column in (System.id, System.database_system_id))
    members = select(Membership.host_id, System.sid).join(System).where(System.id.in_(own) | System.id.in_(named))
    sids: dict[int, set[str]] = defaultdict(set)
    with caller.reading() as db:
        for host_id, name in db.execute(members.order_by(System.sid, Membership.host_id)):
            sids[host_id].add(name)
    rows = disks.rows(caller, dict.fromkeys(sids) if whole_hosts else sids)
    return download("disks", format, disks.COLUMNS, rows, caller.now)


def export_host_disks(caller: Caller, format: Format, host_id: int | None, filters: HostFilter) -> StreamingResponse:
    query = select(Host).where(Host.id == host_id) if host_id else hosts.matching(filters)
    with caller.reading() as db:
        ids = db.scalars(query.with_only_columns(Host.id)).all()
    return download("disks", format, disks.COLUMNS, disks.rows(caller, dict.fromkeys(ids)), caller.now)
