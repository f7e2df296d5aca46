"""Routes for the manual items of the checklist, and for ticking them."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import Field, StringConstraints
from sqlalchemy.orm import Session

from diskscape.server.accounts.auth import Admin, Operator, Viewer
from diskscape.server.db.base import existing
from diskscape.server.db.golive import ManualItem
from diskscape.server.errors import Conflict, NotFound
from diskscape.server.golive import manual
from diskscape.server.golive.signing import locked
from diskscape.server.web import Id, In, Name, OneLine, Out, Page, Remark, Server, Statement

router = APIRouter(tags=["golive"])


class ManualItemIn(In):
    title: Name
    description: Remark = ""


class ManualItemOut(Out):
    id: int
    title: str
    description: str


class TickIn(In):
    comment: Statement
    link: Annotated[str, StringConstraints(pattern=r"^https?://[^\s/]\S*$", max_length=2000), OneLine] | None = None
    seen: ManualItemIn | None = Field(None, description="The wording that was looked at; 409 if it differs now")


@router.get("/checklist-items")
def list_manual_items(_: Viewer, server: Server) -> Page[ManualItemOut]:
    with server.reading() as db:
        items = [ManualItemOut.model_validate(row) for row in manual.template(db)]
    return Page(items=items, total=len(items))


@router.post("/checklist-items", status_code=201)
def add_manual_item(body: ManualItemIn, admin: Admin, server: Server) -> ManualItemOut:
    with server.transaction() as db:
        return ManualItemOut.model_validate(manual.save_item(db, admin, None, body.model_dump()))


@router.put("/checklist-items/{item_id}")
def update_manual_item(item_id: Id, body: ManualItemIn, admin: Admin, server: Server) -> ManualItemOut:
    """Other words need a new tick on every system."""
    with server.transaction() as db:
        return ManualItemOut.model_validate(manual.save_item(db, admin, _in_template(db, item_id), body.model_dump()))


@router.delete("/checklist-items/{item_id}", status_code=204)
def remove_manual_item(item_id: Id, admin: Admin, server: Server) -> None:
    with server.transaction() as db:
        manual.save_item(db, admin, _in_template(db, item_id), {"active": False})


@router.put("/systems/{system_id}/ticks/{item_id}", status_code=204)
def tick_item(system_id: Id, item_id: Id, body: TickIn, operator: Operator, server: Server) -> None:
    with server.transaction() as db:
        system, row = locked(db, system_id), _in_template(db, item_id)
        if body.seen and (body.seen.title, body.seen.description) != (row.title, row.description):
            raise Conflict("The item has been reworded since you loaded it. Look at it again.")
        manual.tick(db, operator, system, row, body.comment, body.link)


@router.delete("/systems/{system_id}/ticks/{item_id}", status_code=204)
def untick_item(system_id: Id, item_id: Id, operator: Operator, server: Server) -> None:
    with server.transaction() as db:
        manual.untick(db, operator, locked(db, system_id), _in_template(db, item_id))


def _in_template(db: Session, item_id: int) -> ManualItem:
    if not (row := existing(db, ManualItem, item_id, "checklist item")).active:
        raise NotFound(f"The checklist item {item_id} was removed.")
    return row
