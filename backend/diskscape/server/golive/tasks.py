"""Watches signed systems for changes, and the waivers of their items."""

from datetime import datetime

from sqlalchemy.orm import Session

from diskscape.server.db.audit import audit
from diskscape.server.db.golive import GoLive, Signoff
from diskscape.server.db.waivers import by_itself, end_waiver
from diskscape.server.golive import notifications
from diskscape.server.golive.checklist import Review, locked, review, since_signoff
from diskscape.server.golive.items import FRESH
from diskscape.server.golive.states import cover, new_gaps
from diskscape.server.judging.tasks import judged_by
from diskscape.server.runtime import Job, Runtime


def review_golive(runtime: Runtime, job: Job) -> None:
    with runtime.transaction() as db:
        system, now = locked(db, int(job.key)), runtime.now()
        current = review(db, system, runtime.settings, now)
        end_unfit_waivers(db, current, now)
        if (plan := db.get(GoLive, system.id)) and plan.baseline:
            signoff = db.get_one(Signoff, plan.signoff_id)
            drift, newly_found, _ = since_signoff(db, current)
            if drift and not plan.notified_of_change:
                notifications.changed(db, runtime.settings, system, signoff, drift, now)
            plan.changed, plan.newly_found = bool(drift), bool(newly_found)
            plan.notified_of_change = plan.notified_of_change or bool(drift)
            if set(differences := drift + newly_found) != set(plan.differences):
                action = "signoff.drift" if drift else "signoff.newly-found" if newly_found else "signoff.restored"
                before, after = ({"id": signoff.id, "differences": each} for each in (plan.differences, differences))
                audit(db, by_itself(now), action, system.label, before, after, about=system)
                plan.differences = differences


def end_unfit_waivers(db: Session, current: Review, now: datetime) -> None:
    """Those of items. Call it under the system's lock."""
    items, actor = {item.id: item for item in current.checklist.items}, by_itself(now)
    for waiver in (each for each in current.facts.waivers if each.item):
        if (item := items.get(waiver.item or "")) is None:
            end_waiver(db, actor, waiver, "ended", "Its item was removed from the checklist.", quietly=True)
        elif more := new_gaps(waiver, item):
            why = "Its item was reworded." if item.manual_id else f"More evidence is missing. {' '.join(more)}"
            end_waiver(db, actor, waiver, "lapsed", why)
        # A host with no agent is fresh only for a while after each import, which must not move the digest.
        elif not item.gaps and item.id != FRESH.id:
            end_waiver(db, actor, waiver, "ended", "The evidence was supplied.", quietly=True)
        elif all(node.state.judged_by == judged_by() for node in current.facts.nodes):
            # What the rules of an upgrade lack is known now, and whatever is lost after this is more.
            waiver.covers = cover(item, waiver.covers["gaps"])
