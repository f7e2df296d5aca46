"""Watches waivers for their end, and tells their people."""

import textwrap
from collections import defaultdict
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from diskscape.server.alerts.notification import Notification, Tone, in_utc
from diskscape.server.db.audit import fields
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import Finding
from diskscape.server.db.owed import Work, is_owed, owe, owe_judging
from diskscape.server.db.waivers import LIVE, Waiver, by_itself, end_waiver
from diskscape.server.golive.notifications import approvers, comment_line, send
from diskscape.server.runtime import Job, Runtime
from diskscape.server.settings import Settings

_WARN_BEFORE = timedelta(days=7)
_ALL = "all"
_LONGEST_TOPIC = 80
_MOST_LISTED = 50
_ASKED = ("system_id", "item", "requester_id", "requested_at", "reason", "ticket", "expires_at")
_HEADLINES = {"requested": "awaits a decision", "lapsed": "no longer valid"}
_SHARED = (*_ASKED, "state", "decider_id", "decision_comment", "ended_because")


def review_waivers(runtime: Runtime, _: Job) -> None:
    with runtime.transaction() as db:
        now = runtime.now()
        due = select(Waiver).where(_is_due(now)).order_by(Waiver.id).with_for_update(skip_locked=True)
        place = select(Finding.id, Host.landscape_id).join(Host).join(Waiver, Waiver.finding_id == Finding.id)
        landscapes = dict(db.execute(place.where(_is_due(now))).all())
        # Waivers that were asked for in one action share a mail for as long as they fare alike.
        mails: dict[tuple[bool, object], list[Waiver]] = defaultdict(list)
        for waiver in db.scalars(due).all():
            if waiver.state in LIVE and waiver.expires_at <= now:
                end_waiver(db, by_itself(now), waiver, "expired", "It has expired.")
                owe_judging(db, db.scalars(select(Finding.host_id).where(Finding.id == waiver.finding_id)).all(), now)
            is_near = waiver.state == "granted" and waiver.expires_at <= now + _WARN_BEFORE
            if waiver.owes_mail or not _is_renewed(db, waiver):
                alike = (landscapes.get(waiver.finding_id or 0), *fields(waiver, *_SHARED).values())
                # The mail that grants a short waiver names its end, and is warning enough.
                mails[is_near and not waiver.owes_mail, alike].append(waiver)
            waiver.owes_mail, waiver.warned = False, is_near
        for (expires_soon, _alike), waivers in mails.items():
            _mail(db, runtime.settings, waivers, now, expires_soon)


def owe_due_waivers(db: Session, now: datetime) -> None:
    if db.scalar(select(Waiver.id).where(_is_due(now)).limit(1)) and not is_owed(db, Work.REVIEW_WAIVERS, _ALL):
        owe(db, Work.REVIEW_WAIVERS, _ALL, now)


def _is_due(now: datetime) -> ColumnElement[bool]:
    expired = Waiver.state.in_(LIVE) & (Waiver.expires_at <= now)
    near = (Waiver.state == "granted") & ~Waiver.warned & (Waiver.expires_at <= now + _WARN_BEFORE)
    return Waiver.owes_mail | expired | near


def _is_renewed(db: Session, waiver: Waiver) -> bool:
    same = select(Waiver.id).filter_by(finding_id=waiver.finding_id, system_id=waiver.system_id, item=waiver.item)
    return db.scalar(same.where(Waiver.state == "granted", Waiver.expires_at > waiver.expires_at).limit(1)) is not None


def _mail(db: Session, settings: Settings, waivers: list[Waiver], now: datetime, expires_soon: bool) -> None:
    waiver, *others = waivers
    headline = "expires soon" if expires_soon else _HEADLINES.get(waiver.state, waiver.state)
    paragraphs = [
        *(each.subject for each in waivers[:_MOST_LISTED]),
        f"And {len(waivers) - _MOST_LISTED} more." if waivers[_MOST_LISTED:] else None,
        waiver.ended_because,
        f"{waiver.requested_by} asked for it until {in_utc(waiver.expires_at)}, under {waiver.ticket}: {waiver.reason}",
        waiver.decided_by and f"{waiver.decided_by} decided on it. {comment_line(waiver.decision_comment) or ''}",
        "Fix what it covers, or ask for a new waiver, before then." if expires_soon else None,
    ]
    tone: Tone = "info" if waiver.state in LIVE and not expires_soon else "warning"
    about = textwrap.shorten(waiver.subject, _LONGEST_TOPIC, placeholder=" …")
    about = f"{len(waivers)} findings under {waiver.ticket}" if others else about
    subject, path = f"[Waiver {headline}] {about}", "/golives?tab=waivers"
    topic, said = "" if others else f"waiver {waiver.id}", [*filter(None, paragraphs)]
    note = Notification(kind="waiver", tone=tone, subject=subject, link=path, paragraphs=said, topic=topic)
    deciders = approvers(db, waiver.requester_id, waiver) if waiver.state == "requested" else [waiver.decider_id]
    send(db, settings, note, [waiver.requester_id, *deciders], now, waiver)
