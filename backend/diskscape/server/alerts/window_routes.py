"""Routes for maintenance windows."""

from datetime import datetime, timedelta

from fastapi import APIRouter
from sqlalchemy import select
from sqlalchemy.orm import Session

from diskscape.server.accounts.auth import Operator, Viewer
from diskscape.server.alerts import news
from diskscape.server.alerts.schemas import WindowIn, WindowOut
from diskscape.server.db.alerts import MaintenanceWindow
from diskscape.server.db.audit import audit, fields
from diskscape.server.db.base import existing
from diskscape.server.db.hosts import DEFAULT_LANDSCAPE, Host
from diskscape.server.db.policy import System
from diskscape.server.errors import Conflict, Invalid
from diskscape.server.web import Id, Page, Paging, Server, count

router = APIRouter(prefix="/windows")

# A mistyped year must not silence a system for good.
_LONGEST, _FURTHEST = timedelta(days=14), timedelta(days=366)


@router.get("")
def list_windows(_: Viewer, paging: Paging, server: Server) -> Page[WindowOut]:
    query = select(MaintenanceWindow).order_by(MaintenanceWindow.ends_at.desc(), MaintenanceWindow.id)
    with server.reading() as db:
        items = [_out(db, window, server.now()) for window in db.scalars(paging.of(query)).all()]
        return Page(items=items, total=count(db, query))


@router.post("", status_code=201)
def add_window(body: WindowIn, operator: Operator, server: Server) -> WindowOut:
    now = operator.now
    starts_at = max(body.starts_at or now, now)
    if body.system_id and body.host_id:
        raise Invalid("Give system_id or host_id, not both.")
    if starts_at > now + _FURTHEST:
        raise Invalid("starts_at: it must be within a year")
    if not starts_at < body.ends_at <= starts_at + _LONGEST:
        raise Invalid(f"ends_at: it must be in the future, after the start and within {_LONGEST.days} days of it")
    with server.transaction() as db:
        window = MaintenanceWindow(**body.model_dump() | {"starts_at": starts_at}, made_by=operator.name)
        covers = _covers(db, window)
        db.add(window)
        db.flush()
        out = _out(db, window, now)
        audit(db, operator, "window.add", covers, after=out.model_dump(mode="json"))
    return out


@router.delete("/{window_id}", status_code=204)
def end_window(window_id: Id, operator: Operator, server: Server) -> None:
    """Ends it now, which releases what it held. One that has not begun is removed."""
    with server.transaction() as db:
        window = existing(db, MaintenanceWindow, window_id, "maintenance window")
        before = _out(db, window, operator.now)
        if before.state == "over":
            raise Conflict("This maintenance window is over already.")
        audit(db, operator, "window.end", before.covers, before.model_dump(mode="json"))
        if before.state == "planned":
            db.delete(window)
        else:
            window.ends_at = operator.now
        news.release(db, "maintenance", operator.now)


def _covers(db: Session, window: MaintenanceWindow) -> str:
    if window.system_id:
        system = existing(db, System, window.system_id, "system")
        return f"System {system.sid}" + ("" if system.landscape == DEFAULT_LANDSCAPE else f" ({system.landscape})")
    return f"Host {existing(db, Host, window.host_id, 'host').name}" if window.host_id else "Everything"


def _out(db: Session, window: MaintenanceWindow, now: datetime) -> WindowOut:
    return WindowOut(
        **fields(window, "id", "system_id", "host_id", "starts_at", "ends_at", "reason", "made_by"),
        covers=_covers(db, window),
        state="over" if window.ends_at <= now else "active" if window.starts_at <= now else "planned",
    )
