"""Routes for the audit log."""

import json
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Depends
from fastapi.responses import StreamingResponse
from pydantic import AwareDatetime
from sqlalchemy import Select, Text, cast, or_, select

from diskscape.server.accounts.auth import Approver
from diskscape.server.db.audit import AuditEntry
from diskscape.server.db.base import JsonObject
from diskscape.server.exports.sheets import Format, Rows, download
from diskscape.server.runtime import Runtime
from diskscape.server.web import LARGEST_ID, Line, Out, Page, Paging, Server

router = APIRouter(tags=["audit"])

_COLUMNS = {"Id": 8, "Time (UTC)": 17, "Who": 24, "Action": 22, "Target": 28, "Before": 60, "After": 60}
_AT_ONCE = 1000


class AuditOut(Out):
    id: int
    at: datetime
    actor: str
    action: str
    target: str
    before: JsonObject | None
    after: JsonObject | None


def _matching(
    q: Line | None = None,
    action: Line | None = None,
    since: AwareDatetime | None = None,
    until: AwareDatetime | None = None,
) -> Select[AuditEntry]:
    """`q` searches every text. `action` keeps those that start so, such as `waiver`."""
    query = select(AuditEntry).order_by(AuditEntry.id.desc())
    if q:
        plain = (
            each.icontains(q, autoescape=True) for each in (AuditEntry.actor, AuditEntry.action, AuditEntry.target)
        )
        stored = json.dumps(q)[1:-1]
        within = (cast(each, Text).icontains(stored, autoescape=True) for each in (AuditEntry.before, AuditEntry.after))
        query = query.where(or_(*plain, *within))
    if action:
        query = query.where(AuditEntry.action.startswith(action, autoescape=True))
    if since:
        query = query.where(AuditEntry.at >= since)
    return query.where(AuditEntry.at <= until) if until else query


Matching = Annotated[Select[AuditEntry], Depends(_matching)]


@router.get("/audit")
def list_audit(_: Approver, query: Matching, paging: Paging, server: Server) -> Page[AuditOut]:
    """Newest first."""
    with server.reading() as db:
        return paging.page(db, query, AuditOut)


@router.get("/exports/audit.{format}", response_class=StreamingResponse)
def export_audit(format: Format, _: Approver, query: Matching, server: Server) -> StreamingResponse:
    return download("audit", format, _COLUMNS, _rows(server, query), server.now())


def _rows(runtime: Runtime, query: Select[AuditEntry]) -> Rows:
    below = LARGEST_ID
    while True:
        with runtime.reading() as db:
            entries = db.scalars(query.where(AuditEntry.id < below).limit(_AT_ONCE)).all()
        if not entries:
            return
        for entry in entries:
            states = ((each and json.dumps(each, ensure_ascii=False)) or None for each in (entry.before, entry.after))
            yield entry.id, entry.at, entry.actor, entry.action, entry.target, *states
        below = entries[-1].id
