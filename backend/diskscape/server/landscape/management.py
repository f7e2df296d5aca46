"""Lists, creates, renames and merges landscapes."""

from collections.abc import Collection, Mapping, Sequence

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from diskscape.server.accounts.auth import Caller
from diskscape.server.db.audit import audit
from diskscape.server.db.engine import lock
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import SystemState
from diskscape.server.db.landscapes import IN_USE, Landscape, find_landscape, landscape_id_of, landscape_in_use
from diskscape.server.db.policy import System
from diskscape.server.errors import Conflict, Invalid
from diskscape.server.landscape.management_schemas import MergeIn, MergeOut, NamedLandscapeOut
from diskscape.server.landscape.merging import Merge
from diskscape.server.policy import landscape_names, versions
from diskscape.server.web import Page, Paging, count


def list_landscapes(caller: Caller, paging: Paging) -> Page[NamedLandscapeOut]:
    query = select(Landscape).where(IN_USE).order_by(Landscape.key)
    with caller.reading() as db:
        return Page(items=_shown(db, db.scalars(paging.of(query)).all()), total=count(db, query))


def create(caller: Caller, name: str) -> NamedLandscapeOut:
    with caller.transaction() as db:
        _lock(db)
        _refuse_taken(db, name)
        landscape = db.get_one(Landscape, landscape_id_of(db, name))
        audit(db, caller, "landscape.create", landscape.name)
        return _shown(db, [landscape])[0]


def rename(caller: Caller, landscape_id: int, name: str) -> NamedLandscapeOut:
    with caller.transaction() as db:
        _lock(db)
        landscape = landscape_in_use(db, landscape_id)
        _refuse_taken(db, name, but=landscape)
        if name != (former := landscape.name):
            text = versions.text_in_force(db)
            if name.casefold() != landscape.key and (idle := landscape_names.sections_of(text, name)):
                raise Conflict(
                    f"The policy has a section for {min(idle.values())}, which would come into force. Remove it first."
                )
            moves = {section: f"{name}/{sid}" for sid, section in landscape_names.sections_of(text, former).items()}
            _rewrite_policy(db, caller, moves)
            _take_name(db, landscape, name)
            audit(db, caller, "landscape.rename", name, {"name": former}, {"name": name})
        return _shown(db, [landscape])[0]


def preview_merge(caller: Caller, landscape_id: int, into_id: int) -> MergeOut:
    with caller.reading() as db:
        return _merge_of(db, caller, landscape_id, into_id).preview()


def merge(caller: Caller, landscape_id: int, body: MergeIn) -> MergeOut:
    with caller.transaction() as db:
        _lock(db)
        planned = _merge_of(db, caller, landscape_id, body.into_id)
        if (done := planned.preview()).digest != body.digest:
            raise Conflict("The merge would now differ from its preview. Look at it again.")
        _rewrite_policy(db, caller, *planned.policy_changes())
        planned.carry_out()
        audit(db, caller, "landscape.merge", done.source, after=done.model_dump(mode="json", exclude={"digest"}))
        return done


def _lock(db: Session) -> None:
    for name in ("policy", "users", "tokens", "hosts"):
        lock(db, name)


def _merge_of(db: Session, caller: Caller, landscape_id: int, into_id: int) -> Merge:
    if landscape_id == into_id:
        raise Invalid("into_id: a landscape cannot be merged into itself.")
    return Merge(db, caller.settings, caller.now, landscape_in_use(db, landscape_id), landscape_in_use(db, into_id))


def _refuse_taken(db: Session, name: str, but: Landscape | None = None) -> None:
    if (other := find_landscape(db, name)) and other is not but:
        if other.key == name.casefold():
            raise Conflict(f"There is a landscape {other.name} already.")
        raise Conflict(f"{name} is a former name of {other.name}, and tags or settings may still use it for that.")


def _take_name(db: Session, landscape: Landscape, name: str) -> None:
    former_name, former_key = landscape.name, landscape.key
    if name.casefold() == former_key:
        landscape.name = name
        return
    # If it goes back to a former name, the two rows swap theirs.
    former = db.scalar(select(Landscape).filter_by(key=name.casefold())) or Landscape(successor_id=landscape.id)
    former.name, former.key = former_name, ""
    db.add(former)
    db.flush()
    landscape.name, landscape.key = name, name.casefold()
    db.flush()
    former.key = former_key


def _rewrite_policy(db: Session, caller: Caller, moves: Mapping[str, str], dropped: Collection[str] = ()) -> None:
    """In place, since a new version would move the digest of every checklist."""
    if (policy := versions.latest(db)) and (moves or dropped):
        before, policy.text = policy.text, landscape_names.rewritten(policy.text, moves, dropped)
        audit(db, caller, "policy.rename", f"version {policy.version}", {"text": before}, {"text": policy.text})


def _shown(db: Session, landscapes: Sequence[Landscape]) -> list[NamedLandscapeOut]:
    in_service = select(Host.landscape_id, func.count()).where(Host.retired_at.is_(None))
    hosts = dict(db.execute(in_service.group_by(Host.landscape_id)).all())
    with_hosts = select(System.landscape_id, func.count()).join(SystemState)
    systems = dict(db.execute(with_hosts.group_by(System.landscape_id)).all())
    former = db.scalars(select(Landscape).where(~IN_USE).order_by(Landscape.key)).all()
    return [
        NamedLandscapeOut(
            id=each.id,
            name=each.name,
            former_names=[row.name for row in former if row.successor_id == each.id],
            hosts=hosts.get(each.id, 0),
            systems=systems.get(each.id, 0),
        )
        for each in landscapes
    ]
