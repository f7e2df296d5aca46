"""Gives a finding back its owner, due date, comments and waivers when the change of policy that took them is undone."""

from datetime import datetime

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from diskscape.server.db.history import FindingDueDate, FindingNote, FindingOwner
from diskscape.server.db.judging import Finding, FindingEvent, SuspendedWaiver
from diskscape.server.db.waivers import LIVE, Waiver, audit_waiver, audited_fields, by_itself
from diskscape.server.judging.waived import as_observed, how_it_got_worse


def suspend_waivers(db: Session, withdrawn: Finding) -> None:
    """Call it before they end with the finding."""
    live = select(Waiver.id).where(Waiver.finding_id == withdrawn.id, Waiver.state.in_(LIVE))
    db.add_all(SuspendedWaiver(waiver_id=each) for each in db.scalars(live).all())


def take_over(db: Session, opened: Finding) -> bool:
    """Returns whether it follows a life of the same fault that a change of policy ended."""
    db.flush()
    same = select(Finding.id).filter_by(host_id=opened.host_id, rule=opened.rule, subject=opened.subject)
    earlier = same.where(Finding.id != opened.id).order_by(Finding.id.desc()).limit(1).scalar_subquery()
    end = db.scalar(select(FindingEvent).filter_by(finding_id=earlier).order_by(FindingEvent.id.desc()).limit(1))
    if end is None or end.cause != "policy":
        return False
    if owner := db.get(FindingOwner, end.finding_id):
        db.add(FindingOwner(finding_id=opened.id, user_id=owner.user_id))
    if due := db.get(FindingDueDate, end.finding_id):
        db.add(FindingDueDate(finding_id=opened.id, due_on=due.due_on))
    db.execute(update(FindingNote).filter_by(finding_id=end.finding_id).values(finding_id=opened.id))
    suspended = update(Waiver).where(Waiver.id.in_(select(SuspendedWaiver.waiver_id)))
    db.execute(suspended.filter_by(finding_id=end.finding_id).values(finding_id=opened.id))
    return True


def restore_waivers(db: Session, host_id: int, now: datetime) -> None:
    """Those that have not run out, and that cover their finding as it is now."""
    suspended = select(SuspendedWaiver, Waiver, Finding).select_from(SuspendedWaiver).join(Waiver).join(Finding)
    due = suspended.where(Finding.host_id == host_id, Finding.closed_at.is_(None), Waiver.expires_at > now)
    for suspension, waiver, finding in db.execute(due.order_by(Waiver.id).with_for_update(of=Waiver)).all():
        if how_it_got_worse(waiver.covers, as_observed(finding)) or _is_superseded(db, waiver):
            continue
        before, was_mailed = audited_fields(waiver), waiver.state == "lapsed"
        waiver.state = "granted" if waiver.decided_at else "requested"
        waiver.ended_at = waiver.ended_because = None
        audit_waiver(db, by_itself(now), waiver, "waiver.restore", before)
        waiver.owes_mail = was_mailed
        db.delete(suspension)


def _is_superseded(db: Session, waiver: Waiver) -> bool:
    """What people have asked and decided since it ended is their last word on the fault."""
    later = select(Waiver.id).where(Waiver.finding_id == waiver.finding_id, Waiver.id > waiver.id)
    later = later.where(Waiver.requested_at >= waiver.ended_at, Waiver.id.not_in(select(SuspendedWaiver.waiver_id)))
    return db.scalar(later.limit(1)) is not None
