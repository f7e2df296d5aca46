"""Checklists, the board, sign-offs, the gate and manual items."""

from datetime import date, datetime

from fastapi import Response
from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from diskscape.core.history.seal import sha256
from diskscape.server.accounts.auth import Caller
from diskscape.server.accounts.users import person
from diskscape.server.db.audit import audit, fields
from diskscape.server.db.base import JsonObject, existing
from diskscape.server.db.engine import lock
from diskscape.server.db.golive import (
    Decision,
    GoLive,
    ManualItem,
    Revocation,
    SignedEvidence,
    Signoff,
    Submission,
    Tick,
    owe_review,
)
from diskscape.server.db.policy import System
from diskscape.server.db.reports import Report
from diskscape.server.db.waivers import LIVE, Waiver
from diskscape.server.errors import Conflict, NotFound
from diskscape.server.golive import baseline, blocking, checklist, downloads, facts, manual, notifications
from diskscape.server.golive.checklist import Review, latest_submission, locked, signoff_out, with_progress
from diskscape.server.golive.manual import WORDING
from diskscape.server.golive.schemas import (
    BoardEntry,
    ChecklistOut,
    GateOut,
    GoLiveIn,
    ManualItemOut,
    Signature,
    SignoffOut,
    SubmissionOut,
    TickIn,
)
from diskscape.server.golive.states import BLOCKING
from diskscape.server.golive.tasks import end_unfit_waivers
from diskscape.server.web import Page, Paging, count

_MOST_NAMED = 5


def board(caller: Caller, paging: Paging, done: bool) -> Page[BoardEntry]:
    is_done = (
        GoLive.signoff_id.is_not(None)
        & ~(GoLive.changed | GoLive.newly_found)
        & (func.coalesce(GoLive.planned_on, date.max) < caller.now.date())
    )
    query = select(GoLive.system_id).where(is_done if done else ~is_done)
    query = query.order_by(GoLive.planned_on.is_(None), GoLive.planned_on, GoLive.system_id)
    with caller.reading() as db:
        lists = (with_progress(db, _review(db, caller, each)) for each in db.scalars(paging.of(query)).all())
        entries = [
            BoardEntry(
                system=each.system,
                planned_on=each.planned_on,
                stage=each.stage,
                blockers=[item for item in each.items if item.state in BLOCKING],
                waivers=sum(waiver.state == "granted" for waiver in each.waivers),
                changed_since_submission=each.changed_since_submission,
                changed_since_signoff=each.changed_since_signoff,
                newly_found=each.newly_found,
            )
            for each in lists
        ]
        return Page(items=entries, total=count(db, query))


def plan_golive(caller: Caller, system_id: int, body: GoLiveIn) -> None:
    with caller.transaction() as db:
        system = locked(db, system_id)
        plan = _plan_of(db, system)
        before = GoLiveIn(planned_on=plan.planned_on, allow_metadata=plan.allow_metadata)
        after = before.model_copy(update=body.model_dump(exclude_unset=True))
        if after.allow_metadata != before.allow_metadata:
            caller.require("admin", system.landscape_id)
        plan.planned_on, plan.allow_metadata = after.planned_on, after.allow_metadata
        audit(
            db,
            caller,
            "golive.plan",
            system.label,
            before.model_dump(mode="json"),
            after.model_dump(mode="json"),
            about=system,
        )
        owe_review(db, [system_id], caller.now)
        if after == GoLiveIn() and not latest_submission(db, system_id):
            db.flush()
            db.delete(plan)


def get_checklist(caller: Caller, system_id: int) -> ChecklistOut:
    with caller.reading() as db:
        return with_progress(db, _review(db, caller, system_id))


def checklist_pdf(caller: Caller, system_id: int) -> Response:
    with caller.reading() as db:
        current = _review(db, caller, system_id)
        if current.is_as_signed:
            return downloads.signed_pdf(db, db.get_one(Signoff, current.facts.plan.signoff_id))
    return downloads.pdf(current.record(), None, None)


def gate(caller: Caller, system_id: int) -> GateOut:
    with caller.reading() as db:
        review = _review(db, caller, system_id)
        current, signed = with_progress(db, review), review.facts.plan.baseline
    doubts = blocking.doubts(signed, current.items) + ["New evidence is being checked."] * current.judging_owed
    is_signed = current.signoff is not None and current.signoff.revocation is None
    against = current.changed_since_signoff + current.newly_found + current.blocked_since_signoff + doubts
    return GateOut(
        system=current.system,
        open=is_signed and not against,
        stage=current.stage,
        signoff=current.signoff,
        changes=current.changed_since_signoff,
        newly_found=current.newly_found,
        blockers=current.blocked_since_signoff,
        doubts=doubts,
    )


def submit(caller: Caller, system_id: int, digest: str, comment: str) -> SubmissionOut:
    """It takes the place of a submission that still awaits a decision."""
    with caller.transaction() as db:
        system, current = locked(db, system_id), _review(db, caller, system_id)
        user = person(db, caller, "submit a checklist")
        _require_ready(db, current)
        if digest != current.checklist.digest:
            raise Conflict("The evidence has changed since you loaded the checklist. Look at it again.")
        if current.is_as_signed:
            raise Conflict("This version of the checklist is already signed.")
        if (earlier := latest_submission(db, system.id)) and earlier.decision is None:
            _decide(earlier, "superseded", user.signature, caller.now, "")
        row = Submission(system_id=system.id, digest=digest, baseline=current.baseline, comment=comment)
        row.submitted_by, row.submitter_id, row.submitted_at = user.signature, user.id, caller.now
        db.add(row)
        db.flush()
        audit(db, caller, "signoff.submit", system.label, after={"digest": digest, "comment": comment}, about=system)
        notifications.submitted(db, caller.settings, system, row, caller.now)
        return SubmissionOut.model_validate(row)


def sign(caller: Caller, system_id: int, digest: str, comment: str) -> SignoffOut:
    with caller.transaction() as db:
        # No run that it cites is removed meanwhile.
        lock(db, "cited-runs")
        system, current = locked(db, system_id), _review(db, caller, system_id)
        submission = latest_submission(db, system.id)
        if submission and submission.decision is None and submission.digest != current.checklist.digest:
            changed = baseline.differences(submission.baseline, current.baseline)
            named = "; ".join(changed[:_MOST_NAMED]) + "; and more" * (len(changed) > _MOST_NAMED)
            raise Conflict(f"It must be submitted again, since this has changed: {named}.")
        _require_ready(db, current)
        submission = _awaiting_another(caller, submission)
        if digest != current.checklist.digest:
            raise Conflict("That is not the digest of the current checklist. Look at it again.")
        user = person(db, caller, "sign")
        _decide(submission, "signed", user.signature, caller.now, comment)
        record = current.record(
            Signature(by=submission.submitted_by, at=submission.submitted_at, comment=submission.comment),
            Signature(by=user.signature, at=caller.now, comment=comment),
        ).model_dump(mode="json")
        row = Signoff(system_id=system.id, submission_id=submission.id, digest=digest, record=record)
        row.seal, row.signed_by, row.signer_id, row.signed_at = sha256(record), user.signature, user.id, caller.now
        db.add(row)
        db.flush()
        _keep_evidence(db, row, current)
        plan = _plan_of(db, system)
        plan.signoff_id, plan.baseline, plan.differences = row.id, current.baseline, []
        plan.changed = plan.newly_found = plan.notified_of_change = False
        after = {"state": "signed", "id": row.id, "digest": digest, "seal": row.seal, "comment": comment}
        audit(db, caller, "signoff.sign", system.label, _as_submitted(submission), after, about=system)
        notifications.decided(db, caller.settings, system, submission, user.id, caller.now)
        return signoff_out(db, row)


def reject(caller: Caller, system_id: int, comment: str, seen_id: int | None) -> None:
    with caller.transaction() as db:
        system = locked(db, system_id)
        submission = _awaiting_another(caller, latest_submission(db, system.id))
        if seen_id not in (None, submission.id):
            raise Conflict("The checklist has been submitted again since you loaded it. Look at it again.")
        user = person(db, caller, "reject a checklist")
        _decide(submission, "rejected", user.signature, caller.now, comment)
        after = {"state": "rejected", "digest": submission.digest, "comment": comment}
        audit(db, caller, "signoff.reject", system.label, _as_submitted(submission), after, about=system)
        notifications.decided(db, caller.settings, system, submission, user.id, caller.now)


def revoke(caller: Caller, signoff_id: int, reason: str) -> None:
    with caller.transaction() as db:
        signoff = existing(db, Signoff, signoff_id, "sign-off")
        system = locked(db, signoff.system_id)
        user = person(db, caller, "revoke a sign-off")
        if db.get(Revocation, signoff.id):
            raise Conflict("This sign-off is already revoked.")
        revocation = Revocation(signoff_id=signoff.id, reason=reason, revoked_by=user.signature, revoked_at=caller.now)
        db.add(revocation)
        if (plan := _plan_of(db, system)).signoff_id == signoff.id:
            plan.signoff_id, plan.baseline, plan.changed = None, None, False
        audit(
            db,
            caller,
            "signoff.revoke",
            system.label,
            fields(signoff, "id", "digest"),
            {"reason": reason},
            about=system,
        )
        notifications.revoked(db, caller.settings, system, signoff, revocation, caller.now)


def list_signoffs(caller: Caller, system_id: int, paging: Paging) -> Page[SignoffOut]:
    query = select(Signoff).where(Signoff.system_id == system_id).order_by(Signoff.id.desc())
    with caller.reading() as db:
        existing(db, System, system_id, "system")
        items = [signoff_out(db, row) for row in db.scalars(paging.of(query)).all()]
        return Page(items=items, total=count(db, query))


def record_json(caller: Caller, signoff_id: int) -> Response:
    with caller.reading() as db:
        return downloads.signed_json(db, existing(db, Signoff, signoff_id, "sign-off"))


def record_pdf(caller: Caller, signoff_id: int) -> Response:
    with caller.reading() as db:
        return downloads.signed_pdf(db, existing(db, Signoff, signoff_id, "sign-off"))


def list_manual_items(caller: Caller) -> Page[ManualItemOut]:
    with caller.reading() as db:
        items = [ManualItemOut.model_validate(row) for row in manual.template(db)]
    return Page(items=items, total=len(items))


def save_manual_item(caller: Caller, item_id: int | None, changes: JsonObject) -> ManualItemOut:
    with caller.transaction() as db:
        row = _active_item(db, item_id) if item_id else ManualItem(active=True)
        before = fields(row, *WORDING, "active") if item_id else None
        for name, value in changes.items():
            setattr(row, name, value)
        db.add(row)
        db.flush()
        audit(db, caller, "checklist-item.save", f"checklist item {row.id}", before, fields(row, *WORDING, "active"))
        waived = select(Waiver.system_id).where(Waiver.item == manual.item_id(row), Waiver.state.in_(LIVE))
        for system_id in db.scalars(select(System.id).where(System.id.in_(waived)).order_by(System.id)).all():
            locked(db, system_id)
            end_unfit_waivers(db, _review(db, caller, system_id), caller.now)
        return ManualItemOut.model_validate(row)


def tick(caller: Caller, system_id: int, item_id: int, body: TickIn) -> None:
    with caller.transaction() as db:
        system, wording = locked(db, system_id), fields(_active_item(db, item_id), *WORDING)
        if body.seen and body.seen.model_dump() != wording:
            raise Conflict("The item has been reworded since you loaded it. Look at it again.")
        user = person(db, caller, "tick an item")
        earlier = db.get(Tick, (system_id, item_id))
        if earlier and earlier.ticked_by != user.signature and fields(earlier, *WORDING) == wording:
            raise Conflict(f"{earlier.ticked_by} has ticked this item already. Untick it first to replace that tick.")
        before = _audited(earlier)
        row = Tick(system_id=system_id, item_id=item_id, comment=body.comment, link=body.link, **wording)
        row.ticked_by, row.ticked_at = user.signature, caller.now
        audit(db, caller, "checklist.tick", system.label, before, _audited(db.merge(row)), about=system)
        owe_review(db, [system_id], caller.now)


def untick(caller: Caller, system_id: int, item_id: int) -> None:
    with caller.transaction() as db:
        system = locked(db, system_id)
        if row := db.get(Tick, (system_id, _active_item(db, item_id).id)):
            audit(db, caller, "checklist.untick", system.label, _audited(row), about=system)
            db.delete(row)


def _review(db: Session, caller: Caller, system_id: int) -> Review:
    return checklist.review(db, existing(db, System, system_id, "system"), caller.settings, caller.now)


def _plan_of(db: Session, system: System) -> GoLive:
    if (plan := db.get(GoLive, system.id)) is None:
        db.add(plan := GoLive(system_id=system.id, allow_metadata=False))
    return plan


def _require_ready(db: Session, current: Review) -> None:
    if not current.checklist.ready:
        titles = "; ".join(item.title for item in current.checklist.items if item.state in BLOCKING)
        raise Conflict(f"The checklist is not ready: {titles}.")
    if facts.judging_is_owed(db, current.facts):
        raise Conflict("New evidence about this system is being checked. Try again in a moment.")


def _awaiting_another(caller: Caller, submission: Submission | None) -> Submission:
    if submission is None or submission.decision:
        raise Conflict("No submission of this checklist awaits a decision.")
    if submission.submitter_id == caller.user_id:
        raise Conflict("You submitted this checklist, so another approver must decide on it.")
    return submission


def _as_submitted(submission: Submission) -> JsonObject:
    return {"state": f"submitted by {submission.submitted_by}", "digest": submission.digest}


def _decide(submission: Submission, decision: Decision, by: str, at: datetime, comment: str) -> None:
    submission.decision, submission.decision_comment = decision, comment
    submission.decided_by, submission.decided_at = by, at


def _keep_evidence(db: Session, signoff: Signoff, current: Review) -> None:
    for node in current.facts.nodes:
        snapshot_id = node.snapshot.id if node.snapshot else None
        if node.report:
            db.add(SignedEvidence(signoff_id=signoff.id, report_id=node.report.id, snapshot_id=snapshot_id))
            db.execute(update(Report).where(Report.id == node.report.id).values(keep=True))


def _active_item(db: Session, item_id: int) -> ManualItem:
    if not (row := existing(db, ManualItem, item_id, "checklist item")).active:
        raise NotFound(f"The checklist item {item_id} was removed.")
    return row


def _audited(row: Tick | None) -> JsonObject | None:
    return fields(row, "title", "comment", "link", "ticked_by") if row else None
