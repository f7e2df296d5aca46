"""Says which VMs have an agent, a paste or Azure alone, and takes people's word on those that send no reports."""

from collections import Counter, defaultdict
from datetime import datetime

from sqlalchemy import Select, case, exists, func, select
from sqlalchemy.orm import Session, aliased

from diskscape.server.accounts.auth import Caller
from diskscape.server.db.audit import audit, fields
from diskscape.server.db.azure import IS_LISTED, Subscription, UnattachedDisk, Vm
from diskscape.server.db.base import existing
from diskscape.server.db.engine import lock
from diskscape.server.db.history import HostEvent
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import HostState, Membership, SystemState
from diskscape.server.db.landscapes import landscape_id_of
from diskscape.server.db.owed import Work, owe, owe_judging
from diskscape.server.db.policy import System
from diskscape.server.db.text_search import has_text
from diskscape.server.discovery import schemas
from diskscape.server.errors import Invalid
from diskscape.server.landscape import systems
from diskscape.server.landscape.hosts import IN_SERVICE
from diskscape.server.web import Page, Paging, count

_EVIDENCE = case((HostState.report_id.is_(None), "azure"), (Host.origin == "agent", "agent"), else_="paste")
_STATE = case(
    (Host.id.is_not(None) & IN_SERVICE, "discovered"),
    (Host.id.is_not(None) | Vm.dismissed_at.is_not(None), "ignored"),
    else_="unsigned",
)
_OF_VM = (*schemas.VmOut.model_fields, "os_type", "sign", "sign_lost_at", "given_sid")


def list_coverage(caller: Caller, paging: Paging) -> Page[schemas.SystemCoverageOut]:
    members = (
        select(Membership.system_id).select_from(Membership).join(Host).join(HostState, HostState.host_id == Host.id)
    )
    needs = members.add_columns(
        func.max(HostState.agent_weight).label("weight"), func.count().filter(_EVIDENCE != "agent").label("lacking")
    )
    need = needs.group_by(Membership.system_id).subquery()
    most_first = (need.c.weight.desc(), need.c.lacking == 0, System.environment != "production", need.c.lacking.desc())
    query = (
        select(System, SystemState.status)
        .select_from(System)
        .join(SystemState)
        .join(need, need.c.system_id == System.id)
    )
    with caller.reading() as db:
        rows = db.execute(paging.of(query.order_by(*most_first, System.sid, System.id))).all()
        ids, hosts = [system.id for system, _ in rows], defaultdict(list)
        shown = members.add_columns(Host.id, Host.name, _EVIDENCE.label("evidence"), HostState.agent_gain)
        shown = shown.where(Membership.system_id.in_(ids)).order_by(HostState.agent_weight.desc(), Host.name, Host.id)
        for row in db.execute(shown):
            hosts[row.system_id].append(schemas.CoveredHostOut.model_validate(row))
        stale = set(db.scalars(systems.stale(caller.now).where(SystemState.system_id.in_(ids))))
        items = [
            schemas.SystemCoverageOut(
                **fields(system, "id", "sid", "landscape", "environment"),
                status=status,
                stale=system.id in stale,
                hosts=hosts[system.id],
            )
            for system, status in rows
        ]
        return Page(items=items, total=count(db, select(SystemState.system_id)))


def get_totals(caller: Caller) -> schemas.CoverageTotalsOut:
    with caller.reading() as db:
        hosts = Counter(db.scalars(select(_EVIDENCE).select_from(Host).join(HostState).where(IN_SERVICE)))
        vms = Counter(db.scalars(_vms_without_reports(caller).with_only_columns(_STATE)))
        counts = hosts + vms + Counter(unattached_disks=count(db, _unattached_disks(caller)))
    return schemas.CoverageTotalsOut(**{name: counts[name] for name in schemas.CoverageTotalsOut.model_fields})


def list_vms(caller: Caller, paging: Paging, filters: schemas.VmFilter) -> Page[schemas.EstateVmOut]:
    query = _vms_without_reports(caller).order_by(Vm.resource_group, Vm.name, Vm.id)
    if filters.state:
        query = query.where(_STATE.in_([filters.state]))
    if filters.q:
        query = query.where(has_text(Vm.name, filters.q) | has_text(Vm.resource_group, filters.q))
    if filters.host_id:
        query = query.where(Host.id == filters.host_id)
    with caller.reading() as db:
        items = [
            schemas.EstateVmOut(
                **fields(vm, *_OF_VM), size=vm.facts.get("size"), state=state, host_id=host_id, is_listed=bool(listed)
            )
            for vm, host_id, state, listed in db.execute(paging.of(query))
        ]
        return Page(items=items, total=count(db, query))


def _vms_without_reports(caller: Caller) -> Select[Vm, int, str, bool]:
    """One that Azure no longer lists is left out, unless it is still a host."""
    is_read = IS_LISTED & Subscription.id.in_(caller.settings.azure_subscriptions)
    return (
        select(Vm, Host.id, _STATE, IS_LISTED)
        .select_from(Vm)
        .join(Subscription, Subscription.id == Vm.subscription_id)
        .outerjoin(Host, Host.resource_id == Vm.resource_id)
        .where(Host.id.is_(None) | (Host.origin == "azure"), is_read | (Host.id.is_not(None) & IN_SERVICE))
    )


def list_unattached_disks(caller: Caller, paging: Paging) -> Page[schemas.UnattachedDiskOut]:
    query = _unattached_disks(caller).order_by(UnattachedDisk.size_gib.desc().nulls_last(), UnattachedDisk.resource_id)
    columns, oldest = UnattachedDisk.__table__.columns.keys(), caller.now - caller.settings.arm_lifetime
    with caller.reading() as db:
        disks = db.scalars(paging.of(query))
        items = [schemas.UnattachedDiskOut(**fields(it, *columns), stale=it.observed_at <= oldest) for it in disks]
        return Page(items=items, total=count(db, query))


def _unattached_disks(caller: Caller) -> Select[UnattachedDisk]:
    return select(UnattachedDisk).where(UnattachedDisk.subscription_id.in_(caller.settings.azure_subscriptions))


def decide(caller: Caller, body: schemas.VmDecisionIn) -> schemas.VmDecisionOut:
    """It records the word, and discovery acts on it."""
    if body.decision != "adopt" and (body.sid or body.landscape):
        raise Invalid("A SID or a landscape can be given only with the decision adopt.")
    if body.landscape:
        caller.require("admin")
    with caller.transaction() as db:
        if body.landscape:
            # Discovery may put a host anywhere, so a landscape that the caller lacks is refused here.
            landscape_id_of(db, body.landscape)
        subscriptions = sorted(set(db.scalars(select(Vm.subscription_id).where(Vm.id.in_(body.vm_ids)))))
        for each in subscriptions:
            lock(db, f"azure:{each}")
        chosen = select(Vm, Host).outerjoin(Host, Host.resource_id == Vm.resource_id).where(Vm.id.in_(body.vm_ids))
        rows = {vm.id: (vm, host) for vm, host in db.execute(chosen.order_by(Host.id))}
        skipped = [
            schemas.SkippedVmOut(id=each, name=f"VM {each}", reason="there is no such VM")
            for each in sorted(set(body.vm_ids) - rows.keys())
        ]
        before, hosts = {}, []
        for vm, host in rows.values():
            if host and host.origin != "azure":
                reason = "it has an agent or was imported, so correct or retire it on its host's page"
                skipped.append(schemas.SkippedVmOut(id=vm.id, name=vm.name, reason=reason))
                continue
            before[vm.resource_id] = {"sid": vm.given_sid, "ignored": bool(vm.dismissed_at)}
            _record(vm, body, caller.now)
            hosts += [host] if host else []
        if before:
            _set_retired(db, caller, hosts, body.decision == "ignore")
            after = body.model_dump(exclude={"vm_ids"}, exclude_none=True)
            target = next(iter(before)) if len(before) == 1 else f"{len(before)} VMs"
            about = hosts if len(hosts) == len(before) else None
            audit(db, caller, f"vm.{body.decision}", target, before, after, about=about)
            for each in subscriptions:
                owe(db, Work.DISCOVER, each, caller.now)
    return schemas.VmDecisionOut(changed=len(before), skipped=skipped)


def _record(vm: Vm, body: schemas.VmDecisionIn, now: datetime) -> None:
    vm.dismissed_at = now if body.decision == "ignore" else None
    if body.decision == "reset":
        vm.given_sid = None
    elif body.decision == "adopt" and (body.sid or vm.sign is None):
        vm.given_sid = body.sid or ""
    if body.landscape:
        vm.named_landscape, vm.placed_in = body.landscape, None


def _set_retired(db: Session, caller: Caller, hosts: list[Host], retired: bool) -> None:
    changing = [host for host in hosts if bool(host.retired_at) != retired]
    for host in changing:
        lock(db, f"host:{host.id}")
        host.retired_at = caller.now if retired else None
        event = HostEvent(host_id=host.id, kind="retired" if retired else "restored", at=caller.now)
        event.made_by, event.reason = caller.name, "Its VM is ignored." if retired else ""
        db.add(event)
    owe_judging(db, (host.id for host in changing), caller.now)


def list_vms_without_agent(caller: Caller, paging: Paging, dismissed: bool) -> Page[schemas.VmOut]:
    neighbour = aliased(Vm)
    beside_a_host = exists().where(
        neighbour.subscription_id == Vm.subscription_id,
        neighbour.resource_group == Vm.resource_group,
        Host.resource_id == neighbour.resource_id,
        IN_SERVICE,
    )
    reports = exists().where(Host.resource_id == Vm.resource_id, IN_SERVICE, Host.origin != "azure")
    query = (
        select(Vm)
        .join(Subscription, Subscription.id == Vm.subscription_id)
        .where(func.lower(Vm.os_type) == "linux", IS_LISTED, beside_a_host, ~reports)
        .where(Vm.dismissed_at.is_not(None) if dismissed else Vm.dismissed_at.is_(None))
        .order_by(Vm.resource_group, Vm.name, Vm.id)
    )
    with caller.reading() as db:
        return paging.page(db, query, schemas.VmOut)


def dismiss_vm(caller: Caller, vm_id: int, body: schemas.DismissalIn) -> None:
    with caller.transaction() as db:
        vm = existing(db, Vm, vm_id, "VM")
        audit(db, caller, "azure.dismiss-vm", vm.resource_id, {"dismissed": bool(vm.dismissed_at)}, body.model_dump())
        vm.dismissed_at = caller.now if body.dismissed else None
        found = db.scalars(select(Host).filter_by(resource_id=vm.resource_id, origin="azure"))
        _set_retired(db, caller, list(found), body.dismissed)
        owe(db, Work.DISCOVER, vm.subscription_id, caller.now)
