"""Watches signed systems for changes, and waivers for their end."""

from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from diskscape.server.db.golive import GoLive, Signoff
from diskscape.server.db.judging import Finding
from diskscape.server.db.owed import Work, is_owed, owe, owe_judging
from diskscape.server.db.waivers import LIVE, Waiver
from diskscape.server.golive import bound, letters
from diskscape.server.golive.checklist import standing
from diskscape.server.golive.items import FRESH
from diskscape.server.golive.signing import locked
from diskscape.server.golive.states import new_gaps
from diskscape.server.runtime import Job, Runtime
from diskscape.server.waivers import life

_WARN_BEFORE = timedelta(days=7)
_ALL = "all"


def review_golive(runtime: Runtime, job: Job) -> None:
    with runtime.transaction() as db:
        system, now = locked(db, int(job.key)), runtime.now()
        current = standing(db, system, runtime.settings, now)
        items = {item.id: item for item in current.checklist.items}
        for waiver in current.facts.waivers:
            if (item := items.get(waiver.item or "")) is None:
                continue
            if more := new_gaps(waiver, item):
                life.end(db, life.by_itself(now), waiver, "lapsed", f"More evidence is missing. {' '.join(more)}")
            # A host with no agent is fresh only for a while after each import, which must not move the digest.
            elif not item.gaps and item.id != FRESH.id:
                life.end(db, life.by_itself(now), waiver, "ended", "The evidence was supplied.", quietly=True)
        if (plan := db.get(GoLive, system.id)) and plan.signoff_id:
            signoff = db.get_one(Signoff, plan.signoff_id)
            drift = bound.drift(signoff.record["bound"], current.bound)
            if drift and not plan.told_of_change:
                letters.changed(db, runtime.settings, system, signoff, drift, now)
            plan.changed, plan.told_of_change = bool(drift), plan.told_of_change or bool(drift)


def review_waivers(runtime: Runtime, _: Job) -> None:
    with runtime.transaction() as db:
        now = runtime.now()
        for waiver in db.scalars(
            select(Waiver).where(_is_due(now)).order_by(Waiver.id).with_for_update(skip_locked=True)
        ).all():
            if waiver.state in LIVE and waiver.expires_at <= now:
                life.end(db, life.by_itself(now), waiver, "expired", "Its time ran out.")
                owe_judging(db, db.scalars(select(Finding.host_id).where(Finding.id == waiver.finding_id)).all(), now)
            is_near = waiver.state == "granted" and waiver.expires_at <= now + _WARN_BEFORE
            if waiver.owes_mail or not _is_renewed(db, waiver):
                # The mail that grants a short waiver names its end, and is warning enough.
                letters.waiver_news(db, runtime.settings, waiver, now, expires_soon=is_near and not waiver.owes_mail)
            waiver.owes_mail, waiver.warned = False, is_near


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
