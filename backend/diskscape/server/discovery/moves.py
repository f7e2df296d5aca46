"""Follows a VM to another resource group or subscription. That changes its resource id, but not its VM id."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from diskscape.server.db.audit import Actor, audit, fields
from diskscape.server.db.azure import IS_LISTED, VM_ID, Subscription, Vm
from diskscape.server.db.hosts import Host

_TAKEN_ALONG = ("given_sid", "dismissed_at", "sign", "sign_lost_at", "placed_in")


def follow(db: Session, actor: Actor, subscription_id: str, hostless: Sequence[Vm]) -> tuple[list[Host], set[int]]:
    """Returns the hosts that now have one of these VMs, and the VMs that must wait for another subscription's sweep."""
    by_id = {vm.facts["vm_id"]: vm for vm in hostless if vm.facts.get("vm_id")}
    if not by_id:
        return [], set()
    known = (
        select(VM_ID, Vm.id, Host.id, IS_LISTED)
        .select_from(Vm)
        .join(Subscription, Subscription.id == Vm.subscription_id)
        .join(Host, Host.resource_id == Vm.resource_id)
        .where(~IS_LISTED | ((Vm.subscription_id != subscription_id) & Subscription.error.is_(None)))
    )
    moved, waiting = [], set()
    for vm_id, row_id, host_id, is_listed in db.execute(known).all():
        if (vm := by_id.pop(vm_id, None)) is None:
            continue
        former, host = db.get_one(Vm, row_id), db.get_one(Host, host_id)
        if not is_listed:
            for name in _TAKEN_ALONG:
                setattr(vm, name, getattr(former, name))
            before, host.resource_id = fields(host, "id", "resource_id"), vm.resource_id
            audit(db, actor, "host.match-vm", host.name, before, fields(host, "id", "resource_id"), about=host)
            moved.append(host)
        elif former.observed_at < vm.since:
            waiting.add(vm.id)
    return moved, waiting
