"""Manages recipients, maintenance windows and the outbox.

A webhook's URL goes in and never comes out, not even into the audit log.
"""

from datetime import datetime, timedelta
from hashlib import sha256
from zoneinfo import ZoneInfo

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from diskscape.server.accounts.auth import Caller
from diskscape.server.alerts import audience, handover, health, mail, outbox, pending, schemas, zones
from diskscape.server.alerts.notification import Notification
from diskscape.server.azure.schedule import owe_all_sweeps
from diskscape.server.db.alerts import (
    UNSENT,
    Alert,
    Delivery,
    MaintenanceWindow,
    Message,
    Recipient,
    note_audience_change,
)
from diskscape.server.db.audit import audit, fields
from diskscape.server.db.base import JsonObject, existing
from diskscape.server.db.hosts import Host
from diskscape.server.db.landscapes import DEFAULT_LANDSCAPE, ids_of, names_of
from diskscape.server.db.policy import System
from diskscape.server.db.reach import everywhere, is_within
from diskscape.server.errors import Conflict, Invalid, NotFound
from diskscape.server.runtime import DemoFault
from diskscape.server.web import Page, Paging, count

# A mistyped year must not silence a system for good.
_LONGEST, _FURTHEST = timedelta(days=14), timedelta(days=366)


def list_recipients(caller: Caller, paging: Paging) -> Page[schemas.RecipientOut]:
    query = select(Recipient).order_by(Recipient.name, Recipient.id)
    with caller.reading() as db:
        scopes = audience.known_scopes(db)
        items = [_recipient_out(db, row, scopes) for row in db.scalars(paging.of(query)).all()]
        return Page(items=items, total=count(db, query))


def add_recipient(caller: Caller, body: schemas.RecipientIn) -> schemas.RecipientOut:
    if body.kind != "mail" and not body.url:
        raise Invalid("url: a webhook needs one")
    with caller.transaction() as db:
        note_audience_change(db, caller.now)
        row = Recipient(**body.model_dump(exclude={"url", "landscapes", "monthly_report"}), secret_url=body.url)
        row.monthly_since = caller.now if body.monthly_report else None
        row.landscape_ids = ids_of(db, body.landscapes)
        db.add(row)
        db.flush()
        audit(db, caller, "recipient.add", row.name, after=_public(db, row), about=row)
        return _recipient_out(db, row, audience.known_scopes(db))


def update_recipient(caller: Caller, recipient_id: int, body: schemas.RecipientChange) -> schemas.RecipientOut:
    with caller.transaction() as db:
        note_audience_change(db, caller.now)
        row = existing(db, Recipient, recipient_id, "recipient")
        if body.based_on not in (None, _version(db, row)):
            raise Conflict("Somebody has changed this recipient meanwhile. Open it again and repeat your change.")
        if (row.kind == "mail") != (body.kind == "mail"):
            raise Invalid("kind: a mail address cannot be changed into a webhook, or the reverse; add a new recipient")
        before, former_key = _public(db, row), audience.destination_of(row).key
        has_new_target = body.url not in (None, row.secret_url) or body.kind != row.kind
        earlier = Recipient(landscape_ids=row.landscape_ids)
        if "landscapes" in body.model_fields_set:
            row.landscape_ids = ids_of(db, body.landscapes)
        if "time_zone" in body.model_fields_set:
            row.time_zone = body.time_zone
        if "monthly_report" in body.model_fields_set:
            row.monthly_since = (row.monthly_since or caller.now) if body.monthly_report else None
        apart = {"url", "based_on", "landscapes", "time_zone", "monthly_report"}
        for name, value in body.model_dump(exclude=apart).items():
            setattr(row, name, value)
        row.secret_url = body.url or row.secret_url
        reader = audience.destination_of(row)
        if not _is_reader(db, caller, former_key):
            handover.readdress(db, former_key, reader, caller.now)
        elif has_new_target:
            db.execute(update(Delivery).where(Delivery.reader == reader.key, UNSENT).values(state="waiting"))
        outbox.retry_now(db, caller.now, Delivery.reader == reader.key)
        audit(
            db,
            caller,
            "recipient.update",
            row.name,
            before,
            _public(db, row) | {"url_changed": bool(body.url)},
            about=[earlier, row],
        )
        return _recipient_out(db, row, audience.known_scopes(db))


def remove_recipient(caller: Caller, recipient_id: int) -> None:
    with caller.transaction() as db:
        note_audience_change(db, caller.now)
        row = existing(db, Recipient, recipient_id, "recipient")
        audit(db, caller, "recipient.remove", row.name, _public(db, row), about=row)
        key = audience.destination_of(row).key
        db.delete(row)
        if not _is_reader(db, caller, key):
            handover.forget(db, key)


def _is_reader(db: Session, caller: Caller, key: str) -> bool:
    with everywhere(db):
        return any(reader.key == key for reader in audience.everyone(db, caller.settings))


def _recipient_out(db: Session, row: Recipient, scopes: dict[int, list[audience.Scope]]) -> schemas.RecipientOut:
    warning = audience.unmatched(audience.destination_of(row), scopes)
    return schemas.RecipientOut(**_public(db, row), version=_version(db, row), warning=warning)


def _version(db: Session, row: Recipient) -> str:
    return sha256(repr(_public(db, row)).encode()).hexdigest()[:16]


def _public(db: Session, row: Recipient) -> JsonObject:
    own = fields(row, "id", "kind", "name", "sids", "environments", "least_severity", "alerts", "reminder", "digest")
    own["monthly_report"] = row.monthly_since is not None
    return own | {"time_zone": row.time_zone, "landscapes": names_of(db, row.landscape_ids)}


def list_windows(caller: Caller, paging: Paging) -> Page[schemas.WindowOut]:
    query = select(MaintenanceWindow).order_by(MaintenanceWindow.ends_at.desc(), MaintenanceWindow.id)
    with caller.reading() as db:
        items = [_window_out(db, window, caller.now) for window in db.scalars(paging.of(query)).all()]
        return Page(items=items, total=count(db, query))


def add_window(caller: Caller, body: schemas.WindowIn) -> schemas.WindowOut:
    now = caller.now
    starts_at = max(body.starts_at or now, now)
    if body.system_id and body.host_id:
        raise Invalid("Give system_id or host_id, not both.")
    if starts_at > now + _FURTHEST:
        raise Invalid("starts_at: it must be within a year")
    if not starts_at < body.ends_at <= starts_at + _LONGEST:
        raise Invalid(f"ends_at: it must be in the future, after the start and within {_LONGEST.days} days of it")
    with caller.transaction() as db:
        window = MaintenanceWindow(**body.model_dump() | {"starts_at": starts_at}, made_by=caller.name)
        covers = _covers(db, window)
        db.add(window)
        db.flush()
        out = _window_out(db, window, now)
        audit(db, caller, "window.add", covers, after=out.model_dump(mode="json"), about=window)
    return out


def end_window(caller: Caller, window_id: int) -> None:
    with caller.transaction() as db:
        window = existing(db, MaintenanceWindow, window_id, "maintenance window")
        before = _window_out(db, window, caller.now)
        if before.state == "over":
            raise Conflict("This maintenance window has already ended.")
        audit(db, caller, "window.end", before.covers, before.model_dump(mode="json"), about=window)
        if before.state == "planned":
            db.delete(window)
        else:
            window.ends_at = caller.now
        pending.release(db, "maintenance", caller.now)


def _covers(db: Session, window: MaintenanceWindow) -> str:
    if window.system_id:
        system = existing(db, System, window.system_id, "system")
        return f"System {system.sid}" + ("" if system.landscape == DEFAULT_LANDSCAPE else f" ({system.landscape})")
    return f"Host {existing(db, Host, window.host_id, 'host').name}" if window.host_id else "Everything"


def _window_out(db: Session, window: MaintenanceWindow, now: datetime) -> schemas.WindowOut:
    return schemas.WindowOut(
        **fields(window, "id", "system_id", "host_id", "starts_at", "ends_at", "reason", "made_by"),
        covers=_covers(db, window),
        state="over" if window.ends_at <= now else "active" if window.starts_at <= now else "planned",
    )


def get_demo_fault(caller: Caller) -> schemas.DemoFaultOut:
    return schemas.DemoFaultOut.model_validate(_demo_fault(caller))


def set_demo_fault(caller: Caller, body: schemas.DemoFaultIn) -> None:
    fault = _demo_fault(caller)
    with caller.transaction() as db:
        audit(db, caller, "demo.set-fault", fault.disk, {"present": fault.present}, body.model_dump())
        fault.present = body.present
        owe_all_sweeps(db, caller.settings, caller.now)


def _demo_fault(caller: Caller) -> DemoFault:
    if caller.runtime.demo_fault is None or caller.reach is not None:
        raise NotFound("Only the demo has a simulated Azure. Diskscape never changes anything in the real Azure.")
    return caller.runtime.demo_fault


def get_alerting(caller: Caller) -> schemas.AlertingOut:
    settings = caller.settings
    held = select(Alert.held_by, func.count()).where(Alert.next_check_at.is_not(None), Alert.held_by.is_not(None))
    with caller.reading() as db:
        channels = audience.channels(db, settings)
        return schemas.AlertingOut(
            smtp=schemas.SmtpOut.model_validate(settings.smtp) if settings.smtp else None,
            sender=settings.sender,
            alert_to=list(settings.alert_to) if caller.reach is None else [],
            has_readers=bool(channels),
            reaches_anyone=bool(channels if settings.smtp else channels - {"mail"}),
            mail_lacks_server="mail" in channels and not settings.smtp,
            group_seconds=settings.alert_group_seconds,
            hour=settings.alert_hour,
            links_to=outbox.dashboard_url(db, settings),
            has_public_url=settings.public_url is not None,
            held=[schemas.HeldOut(reason=why, alerts=n) for why, n in db.execute(held.group_by(Alert.held_by)) if why],
            trouble=health.trouble(db, caller.now),
        )


def list_messages(caller: Caller, paging: Paging, unsent: bool) -> Page[schemas.MessageOut]:
    query = select(Message).order_by(Message.id.desc())
    with caller.reading() as db:
        return paging.page(db, query.where(Message.deliveries.any(UNSENT)) if unsent else query, schemas.MessageOut)


def get_message(caller: Caller, message_id: int) -> schemas.MessageDetailOut:
    with caller.reading() as db:
        message = existing(db, Message, message_id, "message")
        first = message.deliveries[0].reader
        zone = ZoneInfo(zones.zones_of(db, [first])[first])
        return schemas.MessageDetailOut(
            **dict(schemas.MessageOut.model_validate(message)),
            text=mail.render(message, "txt", zone),
            html=mail.render(message, "html", zone),
        )


def send_test_message(caller: Caller, body: schemas.TestIn) -> schemas.MessageOut:
    with caller.transaction() as db:
        everyone = audience.everyone(db, caller.settings)
        if body.recipient_id:
            readers = [audience.destination_of(existing(db, Recipient, body.recipient_id, "recipient"))]
        elif not (readers := [each for each in everyone if is_within(each.landscape_ids, caller.reach)]):
            raise Conflict("There is nobody to send it to. Set DISKSCAPE_ALERT_TO, or add a recipient.")
        notification = Notification(
            kind="test",
            tone="info",
            subject="[Test] Diskscape can reach you",
            link=outbox.dashboard_url(db, caller.settings),
            paragraphs=[
                f"{caller.name} asked for this test. It was sent in the same way as an alert. No action is needed."
            ],
        )
        outbox.retry_now(db, caller.now, Delivery.reader.in_([reader.key for reader in readers]))
        message = outbox.post(db, caller.settings, notification, readers, caller.now)
        audit(db, caller, "alerts.test", ", ".join(reader.name for reader in readers))
        return schemas.MessageOut.model_validate(message)


def retry_messages(caller: Caller, body: schemas.MessageChoice) -> None:
    with caller.transaction() as db:
        chosen = update(Delivery).where(UNSENT)
        if body.message_id:
            chosen = chosen.where(Delivery.message_id == body.message_id)
        db.execute(chosen.values(state="waiting", next_attempt_at=caller.now))
        audit(db, caller, "alerts.retry", _target(db, body))


def dismiss_messages(caller: Caller, body: schemas.MessageChoice) -> None:
    with caller.transaction() as db:
        chosen = UNSENT & (Delivery.message_id == body.message_id) if body.message_id else Delivery.state == "refused"
        names = db.scalars(update(Delivery).where(chosen).values(state="dismissed").returning(Delivery.name))
        audit(db, caller, "alerts.dismiss", _target(db, body), after={"readers": sorted(set(names))})


def _target(db: Session, choice: schemas.MessageChoice) -> str:
    return existing(db, Message, choice.message_id, "message").message_id if choice.message_id else "all messages"
