"""Routes for recipients. A webhook's URL goes in and never comes out, not even into the audit log."""

from fastapi import APIRouter
from sqlalchemy import select, update

from diskscape.server.accounts.auth import Admin, Viewer
from diskscape.server.alerts import audience, news, outbox
from diskscape.server.alerts.schemas import RecipientIn, RecipientOut
from diskscape.server.db.alerts import Delivery, Recipient
from diskscape.server.db.audit import audit
from diskscape.server.db.base import JsonObject, existing
from diskscape.server.errors import Invalid
from diskscape.server.web import Id, Page, Paging, Server

router = APIRouter(prefix="/recipients")


@router.get("")
def list_recipients(_: Viewer, paging: Paging, server: Server) -> Page[RecipientOut]:
    with server.reading() as db:
        return paging.page(db, select(Recipient).order_by(Recipient.name, Recipient.id), RecipientOut)


@router.post("", status_code=201)
def add_recipient(body: RecipientIn, admin: Admin, server: Server) -> RecipientOut:
    if body.kind != "mail" and not body.url:
        raise Invalid("url: a webhook needs one")
    with server.transaction() as db:
        db.add(row := Recipient(**body.model_dump(exclude={"url"}), secret_url=body.url))
        news.release(db, "no recipient", admin.now)
        db.flush()
        audit(db, admin, "recipient.add", row.name, after=_public(row))
    return RecipientOut.model_validate(row)


@router.put("/{recipient_id}")
def update_recipient(recipient_id: Id, body: RecipientIn, admin: Admin, server: Server) -> RecipientOut:
    with server.transaction() as db:
        row = existing(db, Recipient, recipient_id, "recipient")
        if (row.kind == "mail") != (body.kind == "mail"):
            raise Invalid("kind: a mail address and a webhook cannot become each other; add a new recipient")
        before = _public(row)
        for name, value in body.model_dump(exclude={"url"}).items():
            setattr(row, name, value)
        row.secret_url = body.url or row.secret_url
        outbox.hurry(db, admin.now, Delivery.reader == audience.reader_of(row).key)
        audit(db, admin, "recipient.update", row.name, before, _public(row) | {"url_changed": bool(body.url)})
    return RecipientOut.model_validate(row)


@router.delete("/{recipient_id}", status_code=204)
def remove_recipient(recipient_id: Id, admin: Admin, server: Server) -> None:
    """What has not reached it yet is given up."""
    with server.transaction() as db:
        row = existing(db, Recipient, recipient_id, "recipient")
        audit(db, admin, "recipient.remove", row.name, _public(row))
        key = audience.reader_of(row).key
        db.delete(row)
        if all(reader.key != key for reader in audience.everyone(db, server.settings)):
            db.execute(
                update(Delivery).where(Delivery.reader == key, Delivery.state != "sent").values(state="dismissed")
            )


def _public(row: Recipient) -> JsonObject:
    return RecipientOut.model_validate(row).model_dump()
