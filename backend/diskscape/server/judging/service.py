"""Previews a policy, takes an operator's confirmation, and tells how far judging has come."""

from sqlalchemy import false, func, select

from diskscape.core.rules import states
from diskscape.server.accounts.auth import Caller
from diskscape.server.db.audit import audit
from diskscape.server.db.azure import Subscription
from diskscape.server.db.base import existing
from diskscape.server.db.engine import lock
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import Finding, HostState
from diskscape.server.db.owed import OwedWork, owe_judging
from diskscape.server.errors import Conflict, Invalid
from diskscape.server.judging.inputs import NEVER_JUDGED
from diskscape.server.judging.preview import Trial
from diskscape.server.judging.schemas import PolicyPreviewIn, PolicyPreviewOut, RejudgingOut
from diskscape.server.policy import landscape_names
from diskscape.server.policy.schemas import PolicyIn
from diskscape.server.web import count

_HOSTS_AT_ONCE = 100


def preview_policy(caller: Caller, body: PolicyPreviewIn) -> PolicyPreviewOut:
    draft = body.draft()
    judged = select(Host).join(HostState).where(Host.retired_at.is_(None)).order_by(Host.id)
    if body.validate_only:
        judged = judged.where(false())
    with caller.reading() as db:
        hosts = db.scalars(judged.where(Host.id > body.after).limit(_HOSTS_AT_ONCE)).all()
        last = hosts[-1].id if hosts else body.after
        failed = [host for host in hosts if db.get_one(HostState, host.id).error]
        renamed = PolicyIn(text=landscape_names.current(db, draft.text)).draft()
        trial = Trial(db, caller.runtime, renamed.policy)
        tried = [trial.changes_of(host) for host in hosts if host not in failed]
        done, total = count(db, judged.where(Host.id <= last)), count(db, judged)
        return PolicyPreviewOut(
            text=draft.text,
            document=draft.document,
            changes=[change for changes, _ in tried for change in changes],
            status_changes=[change for _, change in tried if change],
            failed_hosts=[host.name for host in failed],
            hosts_done=done,
            hosts_total=total,
            next=last if done < total else None,
        )


def confirm(caller: Caller, finding_id: int) -> None:
    with caller.transaction() as db:
        finding = existing(db, Finding, finding_id, "finding")
        confirmable = {each.rule: (each, each.on_confirmation) for each in states() if each.on_confirmation}
        if finding.rule not in confirmable:
            raise Invalid(f"Only a finding of {' or '.join(confirmable)} can be confirmed.")
        lock(db, f"host:{finding.host_id}")
        db.refresh(finding)
        if finding.closed_at:
            raise Conflict("This finding is already closed.")
        (keeps, confirmed), state = confirmable[finding.rule], db.get_one(HostState, finding.host_id)
        kept, volume = state.rule_state or {}, finding.volume or ""
        state.rule_state = kept | {keeps.rule: keeps.as_json(confirmed(keeps.read(kept), volume))}
        state.has_confirmation = True
        audit(db, caller, "volume.confirm-gone", f"host {finding.host_id}", after={"mount": volume}, about=finding)
        owe_judging(db, [finding.host_id], caller.now)


def rejudging(caller: Caller) -> RejudgingOut:
    with caller.reading() as db:
        left = count(db, select(OwedWork).where(OwedWork.in_bulk))
        is_found = Host.origin == "azure"
        counts = select(func.count(), func.count().filter(is_found), func.count().filter(is_found, NEVER_JUDGED))
        total, found, found_left = db.execute(counts.select_from(Host).where(Host.retired_at.is_(None))).one()
        first = select(Subscription.step).where(Subscription.id.in_(caller.settings.azure_subscriptions))
        first_sweeps = list(
            db.scalars(first.where(Subscription.policy_version.is_(None), Subscription.error.is_(None)))
        )
        return RejudgingOut(left=left, total=total, first_sweeps=first_sweeps, found=found, found_left=found_left)
