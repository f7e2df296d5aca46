"""Asking for a waiver, deciding on it and ending it. Granting takes two people, and every step is audited."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from diskscape.core.rules import rules_that
from diskscape.server.accounts.auth import Caller
from diskscape.server.accounts.users import person
from diskscape.server.db.audit import fields
from diskscape.server.db.base import existing
from diskscape.server.db.engine import lock
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import Finding, FindingSystem
from diskscape.server.db.owed import owe_judging
from diskscape.server.db.policy import System
from diskscape.server.db.waivers import LIVE, Waiver, WaiverState, audit_waiver, audited_fields, end_waiver
from diskscape.server.errors import Conflict, Forbidden, Invalid
from diskscape.server.golive.checklist import locked, review
from diskscape.server.golive.schemas import WaiverOut
from diskscape.server.golive.states import cover, new_gaps
from diskscape.server.judging.waived import as_observed, lasting
from diskscape.server.landscape.findings import counts_for
from diskscape.server.waivers.schemas import SeenFinding, SeenGaps, WaiverIn
from diskscape.server.web import Page, Paging

_LONGEST = timedelta(days=366)
ASKED_ALREADY = "A request to waive this already awaits a decision."
_CHANGED = "What this waiver would cover has changed since you loaded it. Look at it again."


def list_waivers(
    caller: Caller, paging: Paging, state: WaiverState | None, finding_id: int | None, system_id: int | None
) -> Page[WaiverOut]:
    query = select(Waiver).order_by(Waiver.state != "requested", Waiver.state != "granted", Waiver.id.desc())
    query = query.filter_by(**{key: value for key, value in (("state", state), ("finding_id", finding_id)) if value})
    with caller.reading() as db:
        if system_id:
            of_system = select(Finding.id).where(counts_for(existing(db, System, system_id, "system").included_ids))
            query = query.where((Waiver.system_id == system_id) | Waiver.finding_id.in_(of_system))
        return paging.page(db, query, WaiverOut)


def request(caller: Caller, body: WaiverIn) -> WaiverOut:
    """One that renews a granted waiver stands beside it."""
    waiver = Waiver(**body.model_dump(exclude={"seen"}))
    with caller.transaction() as db:
        if body.finding_id and not (body.system_id or body.item):
            _describe_finding(db, waiver, existing(db, Finding, body.finding_id, "finding"), body.seen)
        elif body.system_id and body.item and not body.finding_id:
            _describe_item(db, caller, waiver, locked(db, body.system_id), body.seen)
        else:
            raise Invalid("Give finding_id, or system_id and item.")
        user = person(db, caller, "ask for a waiver")
        check_expiry(waiver.expires_at, caller.now)
        lock(db, "waiver-requests")
        target = fields(waiver, "finding_id", "system_id", "item")
        if db.scalar(select(Waiver.id).filter_by(**target, state="requested")):
            raise Conflict(ASKED_ALREADY)
        waiver.state, waiver.requested_at = "requested", caller.now
        waiver.requested_by, waiver.requester_id = user.signature, user.id
        db.add(waiver)
        db.flush()
        audit_waiver(db, caller, waiver, "waiver.request", None)
        return WaiverOut.model_validate(waiver)


def decide(caller: Caller, waiver_id: int, grant: bool, comment: str) -> WaiverOut:
    with caller.transaction() as db:
        waiver = _for_change(db, waiver_id, caller.now)
        if grant and waiver.system_id and waiver.state == "requested":
            items = review(db, db.get_one(System, waiver.system_id), caller.settings, caller.now).checklist.items
            if (item := next((each for each in items if each.id == waiver.item), None)) is None:
                raise Conflict("The item of this waiver was removed from the checklist.")
            if new_gaps(waiver, item):
                raise Conflict("More evidence is missing than when this waiver was asked for.")
        user = person(db, caller, "decide on a waiver")
        if waiver.state != "requested" or waiver.expires_at <= caller.now:
            raise Conflict("This waiver no longer awaits a decision.")
        if user.id == waiver.requester_id:
            raise Forbidden("You asked for this waiver, so another approver must decide on it.")
        before = audited_fields(waiver)
        waiver.state, waiver.decision_comment = "granted" if grant else "refused", comment
        waiver.decided_by, waiver.decider_id, waiver.decided_at = user.signature, user.id, caller.now
        audit_waiver(db, caller, waiver, "waiver.grant" if grant else "waiver.refuse", before)
        return WaiverOut.model_validate(waiver)


def end(caller: Caller, waiver_id: int, reason: str) -> WaiverOut:
    with caller.transaction() as db:
        waiver = _for_change(db, waiver_id, caller.now)
        if waiver.state not in LIVE:
            raise Conflict("This waiver has already ended.")
        end_waiver(db, caller, waiver, "ended", f"{caller.name} ended it: {reason}")
        return WaiverOut.model_validate(waiver)


def _for_change(db: Session, waiver_id: int, now: datetime) -> Waiver:
    """Takes the lock under which the waiver may also lapse. A finding's host is judged again, to apply the change."""
    waiver = existing(db, Waiver, waiver_id, "waiver")
    if waiver.system_id:
        locked(db, waiver.system_id)
    else:
        host_id = db.get_one(Finding, waiver.finding_id).host_id
        lock(db, f"host:{host_id}")
        owe_judging(db, [host_id], now)
    db.refresh(waiver, with_for_update=True)
    return waiver


def _describe_finding(db: Session, waiver: Waiver, finding: Finding, seen: SeenFinding | SeenGaps | None) -> None:
    lock(db, f"host:{finding.host_id}")
    db.refresh(finding)
    if reason := why_not_waivable(finding):
        raise Conflict(reason)
    if seen and not (isinstance(seen, SeenFinding) and _is_as_seen(finding, seen)):
        raise Conflict(_CHANGED)
    sids = db.scalars(select(System.sid).join(FindingSystem).filter_by(finding_id=finding.id).order_by(System.sid))
    waiver.subject = subject_of(finding, sids, db.get_one(Host, finding.host_id).name)
    waiver.covers = as_observed(finding)


def check_expiry(expires_at: datetime, now: datetime) -> None:
    if not now < expires_at <= now + _LONGEST:
        raise Invalid("expires_at: it must be in the future, and within a year.")


def why_not_waivable(finding: Finding) -> str | None:
    if finding.closed_at or finding.severity == "info":
        return "Only an open warning or critical finding can be waived."
    if finding.rule in rules_that(lambda rule: not rule.waivable):
        return f"A finding of {finding.rule} cannot be waived."
    return None


def subject_of(finding: Finding, sids: Iterable[str], host: str) -> str:
    place = " ".join(filter(None, [", ".join(sids), host, finding.volume]))
    return f"{place}: {finding.view['summary']} ({finding.severity}; observed {finding.view['observed']})"


def _is_as_seen(finding: Finding, seen: SeenFinding) -> bool:
    now, observed = as_observed(finding), lasting(finding.rule, seen.observed)
    return (seen.severity, seen.luns, observed) == (now["severity"], now["luns"], now["observed"])


def _describe_item(
    db: Session, caller: Caller, waiver: Waiver, system: System, seen: SeenFinding | SeenGaps | None
) -> None:
    items = {item.id: item for item in review(db, system, caller.settings, caller.now).checklist.items}
    if (item := items.get(waiver.item or "")) is None:
        raise Invalid(f"item: use one of {', '.join(items)}.")
    if not item.gaps:
        raise Conflict("This item lacks no evidence. A finding needs a waiver of its own.")
    if seen and seen != SeenGaps(gaps=[gap.what for gap in item.gaps]):
        raise Conflict(_CHANGED)
    waiver.subject = f"{system.label}, {item.title}: {' '.join(gap.what for gap in item.gaps)}"
    waiver.covers = cover(item)
