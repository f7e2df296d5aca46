"""Writes the owner, the due date and the comments of many findings, in a fixed number of statements."""

from collections import Counter
from collections.abc import Sequence
from datetime import date

from sqlalchemy import delete, insert, select
from sqlalchemy.orm import Session

from diskscape.core.model.grouping import grouped
from diskscape.server.db.accounts import User
from diskscape.server.db.audit import Actor
from diskscape.server.db.engine import lock
from diskscape.server.db.history import FindingDueDate, FindingNote, FindingOwner, NoteKind
from diskscape.server.landscape.findings import as_owner
from diskscape.server.triage.choice import Chosen


def share_out(findings: list[Chosen], users: Sequence[User]) -> dict[int, User]:
    """As evenly as it can while a VM, and the VMs of a system, stay with one person, who plans their downtime.

    A finding whose landscape none of the users can see is left out.
    """
    hosts = grouped(findings, lambda each: each.host_id).values()
    systems = grouped(hosts, lambda own: (own[0].landscape_id, min(it.first_sid or f"#{it.host_id}" for it in own)))
    owners: dict[int, User] = {}
    load: Counter[int] = Counter()
    for lot in sorted(([it for own in system for it in own] for system in systems.values()), key=len, reverse=True):
        if able := [user for user in users if user.reaches(lot[0].landscape_id)]:
            user = min(able, key=lambda each: load[each.id])
            load[user.id] += len(lot)
            owners |= {each.id: user for each in lot}
    return owners


def set_owners(db: Session, actor: Actor, ids: list[int], owners: dict[int, User]) -> dict[int, int]:
    """Those that are not in `owners` are left with none. Returns the earlier owners."""
    lock(db, "finding-owners")
    earlier = select(FindingOwner.finding_id, FindingOwner.user_id).where(FindingOwner.finding_id.in_(ids))
    before = dict(db.execute(earlier).all())
    changed = [key for key in ids if before.get(key) != (owners[key].id if key in owners else None)]
    db.execute(delete(FindingOwner).where(FindingOwner.finding_id.in_(changed)))
    if assigned := {key: owners[key] for key in changed if key in owners}:
        db.execute(insert(FindingOwner), [{"finding_id": key, "user_id": user.id} for key, user in assigned.items()])
    add(db, actor, "assigned", {key: as_owner(user).name for key, user in assigned.items()})
    add(db, actor, "unassigned", {key: "" for key in changed if key not in owners})
    return before


def set_due_date(db: Session, actor: Actor, ids: list[int], due_on: date | None) -> dict[int, date]:
    """Returns the earlier dates."""
    lock(db, "finding-due-dates")
    earlier = select(FindingDueDate.finding_id, FindingDueDate.due_on).where(FindingDueDate.finding_id.in_(ids))
    before = dict(db.execute(earlier).all())
    changed = [key for key in ids if before.get(key) != due_on]
    db.execute(delete(FindingDueDate).where(FindingDueDate.finding_id.in_(changed)))
    if due_on and changed:
        db.execute(insert(FindingDueDate), [{"finding_id": key, "due_on": due_on} for key in changed])
    add(db, actor, "due", dict.fromkeys(changed, str(due_on or "")))
    return before


def add(db: Session, actor: Actor, kind: NoteKind, texts: dict[int, str]) -> None:
    if texts:
        made = {"kind": kind, "at": actor.now, "made_by": actor.name}
        db.execute(insert(FindingNote), [{"finding_id": key, "text": text, **made} for key, text in texts.items()])
