"""Timelines, earlier states, trends, comparisons, the history of a finding, and retirement."""

from dataclasses import replace
from datetime import datetime, timedelta
from itertools import groupby
from typing import get_args

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from diskscape.core.history.comparison import Node, compare
from diskscape.core.history.facts import by_subject
from diskscape.core.history.forecast import WINDOW, SpaceReading, growth
from diskscape.core.history.snapshot import knows_all_mounts
from diskscape.server.accounts.auth import Caller
from diskscape.server.azure import writers
from diskscape.server.db.accounts import User
from diskscape.server.db.audit import audit
from diskscape.server.db.base import existing
from diskscape.server.db.engine import lock
from diskscape.server.db.history import FindingNote, HostEvent
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import Finding, HostState, Membership, Snapshot
from diskscape.server.db.owed import owe_judging
from diskscape.server.db.policy import System
from diskscape.server.db.space import SpaceSample, by_mount
from diskscape.server.errors import Conflict, Invalid
from diskscape.server.history import as_of, events, open_findings, schemas, timeline
from diskscape.server.history.former_systems import FormerSystems
from diskscape.server.history.scope import scope_of
from diskscape.server.judging.space import samples_between, space_to_judge
from diskscape.server.landscape import findings, hosts
from diskscape.server.landscape.schemas import HostOut, OwnerOut, SystemRef
from diskscape.server.web import Page, Paging, count

_OCCURRENCES_SHOWN = 50
_SPACE_POINTS = 400


def list_history(
    caller: Caller, paging: Paging, given: schemas.ScopeIn, filters: schemas.TimelineFilter
) -> Page[schemas.EntryOut]:
    with caller.reading() as db:
        return timeline.page(db, scope_of(db, given), filters, paging)


def hosts_at(caller: Caller, given: schemas.ScopeIn, at: datetime) -> list[schemas.PastHostOut]:
    with caller.reading() as db:
        scope = scope_of(db, given)
        return sorted((as_of.host_at(db, scope, host, at) for host in scope.hosts(db, at, at)), key=as_of.worst_first)


def difference(
    caller: Caller, given: schemas.ScopeIn, since: datetime, until: datetime | None
) -> list[schemas.DifferenceOut]:
    until = until or caller.now
    if since > until:
        raise Invalid("since: the first time must not be later than the second.")
    with caller.reading() as db:
        scope = scope_of(db, given)
        return [as_of.difference(db, scope, host, since, until) for host in scope.hosts(db, since, until)]


def count_open_findings(caller: Caller, given: schemas.ScopeIn, days: int) -> list[schemas.OpenCountOut]:
    with caller.reading() as db:
        return open_findings.over_time(db, scope_of(db, given), caller.now - timedelta(days=days), caller.now)


def get_space(caller: Caller, host_id: int, days: int) -> list[schemas.VolumeSpaceOut]:
    """The volumes that the host has now. The span ends at its latest reading, so a silent host still has one."""
    span = timedelta(days=days)
    with caller.reading() as db:
        existing(db, Host, host_id, "host")
        topology = db.scalar(select(HostState.topology).where(HostState.host_id == host_id))
        latest = db.scalar(select(func.max(SpaceSample.at)).where(SpaceSample.host_id == host_id))
        if not topology or not latest:
            return []
        readings = by_mount(samples_between(db, host_id, latest - max(span, WINDOW), latest + timedelta.resolution))
        judged = space_to_judge(db, host_id, latest)
    return [
        schemas.VolumeSpaceOut(
            mount=volume["mount"],
            role=volume["role"],
            sids=volume["sids"],
            points=_points(own, latest - span, span / _SPACE_POINTS),
            growth=growth(judged.get(volume["mount"], ())),
        )
        for volume in topology["volumes"]
        if (own := readings.get(volume["mount"]))
    ]


def _points(readings: list[SpaceReading], since: datetime, step: timedelta) -> list[schemas.SpacePointOut]:
    """The fullest of each step, and the latest."""
    steps = groupby((it for it in readings[:-1] if it.at >= since), key=lambda it: (it.at - since) // step)
    kept = [*(max(group, key=lambda it: it.used) for _, group in steps), readings[-1]]
    return [schemas.SpacePointOut(at=it.at, used=it.used, size=it.used + it.available) for it in kept]


def comparison(
    caller: Caller, system_id: int, other_id: int | None, tier: schemas.Tier | None
) -> schemas.ComparisonOut:
    """Database hosts are compared with each other, and so are application servers."""
    with caller.reading() as db:
        systems = [existing(db, System, each, "system") for each in dict.fromkeys([system_id, other_id or system_id])]
        members = [(system, _host_ids_by_tier(db, system)) for system in systems]
        tiers: list[schemas.Tier] = [
            each for each in get_args(schemas.Tier) if any(by_tier[each] for _, by_tier in members)
        ]
        shared = (each for each in tiers if all(by_tier[each] for _, by_tier in members))
        tier = tier or next(shared, None) or (tiers[0] if tiers else "database")
        nodes, shown = [], []
        for system, by_tier in members:
            sids = frozenset(db.scalars(select(System.sid).where(System.id.in_(system.included_ids))))
            query = hosts.matching().where(Host.id.in_(by_tier[tier])).order_by(None).order_by(Host.name, Host.id)
            for host in hosts.load(db, query, caller.now):
                node, stale = _node(db, host, sids)
                nodes.append(node)
                shown.append(schemas.NodeOut(system=SystemRef.model_validate(system), host=host, azure_stale=stale))
    comparable = len(nodes) > 1 and len({node.system.id for node in shown}) == len(systems)
    return schemas.ComparisonOut(tier=tier, tiers=tiers, nodes=shown, groups=compare(nodes) if comparable else [])


def _host_ids_by_tier(db: Session, system: System) -> dict[schemas.Tier, set[int]]:
    members = db.scalars(select(Membership).where(Membership.system_id.in_(system.included_ids))).all()
    databases = {member.host_id for member in members if member.databases}
    return {"database": databases, "application": {member.host_id for member in members} - databases}


def _node(db: Session, host: HostOut, sids: frozenset[str]) -> tuple[Node, bool]:
    """With whether Azure's facts about it are stale."""
    state = db.get(HostState, host.id)
    # Where judging failed, the stored facts are earlier ones.
    if not state or not state.facts or host.error:
        return Node({}, sids, shows_all_mounts=False), False
    latest = select(Snapshot.configuration).where(Snapshot.host_id == host.id).order_by(Snapshot.id.desc()).limit(1)
    known = db.scalar(latest) or {}
    # The snapshot keeps the volumes that a poor report failed to show.
    shows_all = by_subject(known, "volume").keys() <= by_subject(state.facts, "volume").keys()
    node = Node(state.facts, sids, shows_all and knows_all_mounts(known) and "mount.txt" not in host.problems)
    return node, bool(((state.topology or {}).get("vm") or {}).get("stale"))


def get_finding(caller: Caller, finding_id: int) -> schemas.StoryOut:
    with caller.reading() as db:
        finding = existing(db, Finding, finding_id, "finding")
        [shown] = findings.load(db, findings.every_finding().where(Finding.id == finding.id))
        if finding.closed_at:
            systems = FormerSystems(db, [finding.host_id]).of(finding.host_id, finding.closed_at, shown.sids)
            shown = replace(shown, systems=systems)
        occurrences = select(Finding).filter_by(host_id=finding.host_id, rule=finding.rule, subject=finding.subject)
        others = occurrences.where(Finding.id != finding.id).order_by(Finding.id.desc()).limit(_OCCURRENCES_SHOWN)
        written = select(FindingNote).where(FindingNote.finding_id == finding.id).order_by(FindingNote.id)
        return schemas.StoryOut(
            finding=shown,
            closed_at=finding.closed_at,
            events=[events.shape(event) for event in events.load(db, Finding.id == finding.id)],
            notes=[schemas.NoteOut.model_validate(note) for note in db.scalars(written)],
            azure_changes=writers.of_findings(db, [finding.id])[finding.id],
            other_lives=[schemas.LifeOut.model_validate(other) for other in db.scalars(others)],
            lives=count(db, occurrences),
        )


def possible_owners(caller: Caller) -> list[OwnerOut]:
    with caller.reading() as db:
        owners = [findings.as_owner(user) for user in db.scalars(select(User).where(User.active))]
    return sorted(owners, key=lambda owner: owner.name.casefold())


def set_retired(caller: Caller, host_id: int, retired: bool, reason: str = "") -> None:
    """Judging then withdraws or reopens the host's findings."""
    with caller.transaction() as db:
        lock(db, f"host:{host_id}")
        host = existing(db, Host, host_id, "host")
        if bool(host.retired_at) == retired:
            raise Conflict(f"{host.name} is {'retired already' if retired else 'not retired'}.")
        host.retired_at, kind = (caller.now, "retired") if retired else (None, "restored")
        db.add(HostEvent(host_id=host.id, kind=kind, at=caller.now, made_by=caller.name, reason=reason))
        after = {"id": host.id, "reason": reason} if retired else {"id": host.id}
        audit(db, caller, "host.retire" if retired else "host.restore", host.name, after=after, about=host)
        owe_judging(db, [host.id], caller.now)
