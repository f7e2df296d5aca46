"""Groups findings, and acts on many of them in one transaction with one audit entry."""

from collections.abc import Mapping

from sqlalchemy import insert, select

from diskscape.core.model.grouping import grouped
from diskscape.core.model.levels import SEVERITY_RANK
from diskscape.server.accounts.auth import Caller
from diskscape.server.accounts.users import person
from diskscape.server.db.accounts import User
from diskscape.server.db.audit import fields
from diskscape.server.db.base import JsonObject, existing
from diskscape.server.db.engine import lock
from diskscape.server.db.history import FindingNote
from diskscape.server.db.judging import Finding, FindingSystem
from diskscape.server.db.policy import System
from diskscape.server.db.waivers import Waiver
from diskscape.server.errors import Invalid
from diskscape.server.history.schemas import NoteOut
from diskscape.server.judging.waived import as_observed
from diskscape.server.landscape.findings import conditions
from diskscape.server.landscape.schemas import FindingFilter
from diskscape.server.triage import change_plan as plans
from diskscape.server.triage import groups, notes, schemas
from diskscape.server.triage.choice import Choice
from diskscape.server.waivers import service as waivers
from diskscape.server.web import Page, Paging, count

_MOST_VMS_IN_A_PLAN = 500


def list_groups(caller: Caller, paging: Paging, by: schemas.Grouping, filters: FindingFilter) -> Page[schemas.GroupOut]:
    query = groups.counted(by).where(*conditions(filters, caller))
    with caller.reading() as db:
        rows = db.execute(paging.of(query)).all()
        names = groups.names(db, by, [row.key for row in rows])
        total = rows[0].groups if rows else count(db, query)
    items = [
        schemas.GroupOut(
            **fields(row, *SEVERITY_RANK, "findings", "hosts"),
            key=str(row.key or "none"),
            name=names[row.key],
            waived=row.findings - row.critical - row.warning - row.info,
            volumes=row.volumes if by == "rule" and row.volumes == row.findings else None,
        )
        for row in rows
    ]
    return Page(items=items, total=total)


def assign(caller: Caller, body: schemas.BulkAssignmentIn) -> schemas.BulkOut:
    choice = Choice(caller, body.findings)
    with caller.transaction() as db:
        users = db.scalars(select(User).where(User.id.in_(body.user_ids), User.active).order_by(User.id)).all()
        if unknown := set(body.user_ids) - {user.id for user in users}:
            raise Invalid(f"user_ids: there is no active user {min(unknown)}.")
        choice.leave_out_closed()
        owners = notes.share_out(choice.findings, users)
        unseen = "No chosen owner has access to the finding's landscape."
        choice.leave_out(lambda each: unseen if users and each.id not in owners else None)
        before = notes.set_owners(db, caller, choice.ids, owners)
        after = _by_value({key: user.id for key, user in owners.items()})
        return choice.conclude(db, caller, "finding.assign", {"by_user": after}, {"by_user": _by_value(before)})


def comment(caller: Caller, body: schemas.BulkCommentIn) -> schemas.BulkOut:
    choice = Choice(caller, body.findings)
    with caller.transaction() as db:
        notes.add(db, caller, "comment", dict.fromkeys(choice.ids, body.text))
        return choice.conclude(db, caller, "finding.comment", {"text": body.text})


def set_due_date(caller: Caller, body: schemas.BulkDueDateIn) -> schemas.BulkOut:
    choice = Choice(caller, body.findings)
    with caller.transaction() as db:
        choice.leave_out_closed()
        before = {"by_date": _by_value(notes.set_due_date(db, caller, choice.ids, body.due_on))}
        return choice.conclude(db, caller, "finding.due", body.model_dump(mode="json", include={"due_on"}), before)


def _by_value(values: Mapping[int, object]) -> JsonObject:
    """The findings that have each value."""
    return dict(grouped(values, lambda key: str(values[key])))


def request_waivers(caller: Caller, body: schemas.BulkWaiverIn) -> schemas.BulkOut:
    """No host is locked. If a finding changes meanwhile, its waiver lapses when the host is next evaluated."""
    choice = Choice(caller, body.findings)
    with caller.transaction() as db:
        user = person(db, caller, "ask for a waiver")
        waivers.check_expiry(body.expires_at, caller.now)
        lock(db, "waiver-requests")
        found = {each.id: each for each in db.scalars(select(Finding).where(Finding.id.in_(choice.ids)))}
        choice.leave_out(lambda each: waivers.why_not_waivable(found[each.id]))
        asked = set(db.scalars(select(Waiver.finding_id).filter_by(state="requested")))
        choice.leave_out(lambda each: waivers.ASKED_ALREADY if each.id in asked else None)
        links = select(FindingSystem.finding_id, System.sid).join(System).order_by(System.sid)
        sids = grouped(db.execute(links.where(FindingSystem.finding_id.in_(choice.ids))), lambda row: row.finding_id)
        request = {"state": "requested", "requested_at": caller.now, "requested_by": user.signature}
        rows = [
            {
                **request,
                **fields(body, "reason", "ticket", "expires_at"),
                "requester_id": user.id,
                "finding_id": each.id,
                "subject": waivers.subject_of(found[each.id], (row.sid for row in sids.get(each.id, ())), each.host),
                "covers": as_observed(found[each.id]),
            }
            for each in choice.findings
        ]
        if rows:
            db.execute(insert(Waiver), rows)
        return choice.conclude(db, caller, "waiver.request", body.model_dump(mode="json", exclude={"findings"}))


def change_plan(caller: Caller, body: schemas.BulkIn) -> schemas.ChangePlanOut:
    choice = Choice(caller, body.findings)
    with caller.reading() as db:
        choice.leave_out_closed()
        hosts = grouped(choice.findings, lambda each: each.host_id)
        if len(hosts) > _MOST_VMS_IN_A_PLAN:
            raise Invalid(
                f"One plan can hold at most {_MOST_VMS_IN_A_PLAN} VMs, not {len(hosts)}. Narrow the selection."
            )
        made = [plans.for_host(db, caller.runtime, key, {each.id for each in own}) for key, own in hosts.items()]
    reasons = {key: reason for _, own in made for key, reason in own.items()}
    left_out = [f"- Finding {it.id} on {it.host}: {reasons[it.id]}" for it in choice.findings if it.id in reasons]
    choice.leave_out(lambda each: reasons.get(each.id))
    with caller.transaction() as db:
        outcome = choice.conclude(db, caller, "finding.plan", {})
    vms = [vm for vm, _ in made if vm]
    return schemas.ChangePlanOut(**dict(outcome), text=plans.as_text(vms, left_out, caller.now) if vms else None)


def assign_one(caller: Caller, finding_id: int, user_id: int | None) -> None:
    choice = Choice(caller, schemas.ChoiceIn(ids=[finding_id]))
    with caller.transaction() as db:
        finding = existing(db, Finding, finding_id, "finding")
        user = db.get(User, user_id) if user_id else None
        if user_id and not (user and user.active):
            raise Invalid(f"user_id: there is no active user {user_id}.")
        if user and not user.reaches(choice.findings[0].landscape_id):
            raise Invalid("user_id: this user has no access to the finding's landscape.")
        before = notes.set_owners(db, caller, choice.ids, {finding.id: user} if user else {}).get(finding.id)
        if before != user_id:
            choice.conclude(db, caller, "finding.assign", {"user_id": user_id}, {"user_id": before})


def comment_on_one(caller: Caller, finding_id: int, text: str) -> NoteOut:
    choice = Choice(caller, schemas.ChoiceIn(ids=[finding_id]))
    with caller.transaction() as db:
        existing(db, Finding, finding_id, "finding")
        db.add(
            note := FindingNote(finding_id=finding_id, kind="comment", at=caller.now, made_by=caller.name, text=text)
        )
        choice.conclude(db, caller, "finding.comment", {"text": text})
    return NoteOut.model_validate(note)
