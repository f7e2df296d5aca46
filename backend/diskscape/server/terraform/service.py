"""Finds the hosts that a plan names, and checks it against them."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from sqlalchemy import select
from sqlalchemy.orm import Session

from diskscape.core.change.terraform import CheckedHost, check_host, check_new_vms, tags_needed
from diskscape.core.model.gaps import GapKind
from diskscape.core.rules.support.context import Context
from diskscape.core.sources.capture import UnusableCapture
from diskscape.core.sources.terraform.attributes import needed
from diskscape.core.sources.terraform.changes import plan_for
from diskscape.core.sources.terraform.document import LARGEST_PLAN, plan_in
from diskscape.core.sources.terraform.plan import TerraformPlan
from diskscape.core.views.terraform import PlanRemark, plan_check, remark_on
from diskscape.core.views.terraform_text import as_markdown, as_text
from diskscape.server.accounts.auth import Caller
from diskscape.server.db.azure import SharePaths
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import HostState
from diskscape.server.errors import Invalid, TooLarge
from diskscape.server.judging.inputs import StoredHost, current_input
from diskscape.server.landscape.hosts import stale_before
from diskscape.server.policy import versions
from diskscape.server.prices.lists import in_force
from diskscape.server.terraform.schemas import PlanAttributesOut, PlanCheckOut

_NO_EVIDENCE = GapKind("host-outdated", "Let the host report, or import a new capture. Then check the plan again.")
# Parsing takes memory for each value. The largest plan that is read has about half as many.
_MOST_VALUES = 1_500_000


def attributes(caller: Caller) -> PlanAttributesOut:
    with caller.reading() as db:
        keep = needed(tags_needed(versions.in_force(db)[1]))
    return PlanAttributesOut(**vars(keep), largest_plan=LARGEST_PLAN, example=caller.runtime.demo_plan)


def check_plan(caller: Caller, body: bytes) -> PlanCheckOut:
    if sum(map(body.count, (b",", b"[", b"{"))) > _MOST_VALUES:
        raise TooLarge(f"The plan holds more than {_MOST_VALUES:,} values. Send only the attributes that are needed.")
    with caller.reading() as db:
        policy = versions.in_force(db)[1]
        try:
            plan = TerraformPlan(plan_in(body), tags_needed(policy))
        except UnusableCapture as error:
            raise Invalid(str(error)) from None
        lacking: list[PlanRemark] = []
        hosts = chain(_checked(db, caller, plan, lacking), check_new_vms(plan, caller.now, policy))
        check = plan_check(plan, hosts, lacking, in_force(db, caller.runtime))
    return PlanCheckOut(change=check, text=as_text(check), markdown=as_markdown(check))


def _checked(db: Session, caller: Caller, plan: TerraformPlan, lacking: list[PlanRemark]) -> Iterator[CheckedHost]:
    for host_id, name, vm_id in _named_hosts(db, plan):
        stored = StoredHost.load(db, host_id)
        if not stored.is_checked:
            lacking.append(remark_on(name, _NO_EVIDENCE("Diskscape has no evidence of this host that it can read")))
            continue
        inputs = current_input(db, caller.runtime, stored)
        host = inputs.host
        found = plan_for(plan, host, vm_id or host.vm.resource_id)
        if not (found.is_touched or found.resources):
            continue
        if found.is_touched and host.has_guest and host.reported_at < stale_before(caller.now):
            day = f"{host.reported_at:%Y-%m-%d %H:%M} UTC"
            doubt = f"latest report is from {day}, so its disks may be used otherwise now"
            if stored.host.heard_at:
                found.doubts.append(_NO_EVIDENCE(f"the {doubt}"))
            else:
                # A capture that was imported by hand is nearly always old, and counts as it does offline.
                found.notes.append(f"The {doubt}.")
        # Without its history, as offline: rules that compare reports would take the planned host for a reported one.
        yield check_host(name, replace(inputs, context=Context(caller.now)), found)


def _named_hosts(db: Session, plan: TerraformPlan) -> list[tuple[int, str, str | None]]:
    """A disk's name or a share's path may fit other hosts too, which `plan_for` then finds untouched."""
    ids: set[int] = set()
    if disks := {disk.id.rpartition("/")[2] for disk in plan.loose_disks}:
        terms = db.execute(select(HostState.host_id, HostState.search_terms))
        ids |= {host_id for host_id, text in terms if not disks.isdisjoint(text.lower().split())}
    if plan.shares:
        paths = db.execute(select(SharePaths.host_id, SharePaths.paths))
        ids |= {host_id for host_id, each in paths if not plan.shares.keys().isdisjoint(each)}
    vms = plan.changed_vms
    live = select(Host.id, Host.name, Host.resource_id).where(Host.retired_at.is_(None)).order_by(Host.name, Host.id)
    return [(host_id, name, vm) for host_id, name, vm in db.execute(live) if vm in vms or host_id in ids]
