"""Merges one landscape into another. The source's row stays as a former name of the target."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from diskscape.core.history.seal import sha256
from diskscape.server.accounts.identities import grant_of
from diskscape.server.db.accounts import ApiToken, User
from diskscape.server.db.alerts import MaintenanceWindow, Recipient, note_audience_change
from diskscape.server.db.azure import Vm
from diskscape.server.db.base import Base
from diskscape.server.db.engine import lock
from diskscape.server.db.golive import GoLive
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import HostState, Membership, SystemState
from diskscape.server.db.landscapes import Landscape, find_landscape
from diskscape.server.db.owed import owe_judging
from diskscape.server.db.policy import System
from diskscape.server.judging.systems import summarise
from diskscape.server.landscape import moving
from diskscape.server.landscape.management_schemas import GainOut, JoinedOut, MergeOut
from diskscape.server.policy import landscape_names, versions
from diskscape.server.settings import Settings
from diskscape.server.web import count


@dataclass(frozen=True)
class Merge:
    db: Session
    settings: Settings
    now: datetime
    source: Landscape
    target: Landscape

    def preview(self) -> MergeOut:
        own, staying = self._systems()
        signed = set(self.db.scalars(select(GoLive.system_id).where(GoLive.signoff_id.is_not(None))))
        shown = MergeOut(
            source=self.source.name,
            target=self.target.name,
            hosts=count(self.db, select(Host).filter_by(landscape_id=self.source.id)),
            moved_sids=[sid for sid in own if sid not in staying and not own[sid].is_vacated],
            joined=[
                JoinedOut(
                    sid=sid,
                    environment=staying[sid].environment,
                    former_environment=system.environment,
                    loses_signoff=bool(signed & {system.id, staying[sid].id}),
                )
                for sid, system in own.items()
                if sid in staying and not system.is_vacated
            ],
            dropped_sections=self.policy_changes()[1],
            gains=list(self._gains()),
            digest="",
        )
        return shown.model_copy(update={"digest": sha256(shown.model_dump(mode="json"))})

    def policy_changes(self) -> tuple[dict[str, str], list[str]]:
        """The sections to rename and those to drop. Each system that remains keeps the section that it has."""
        text, (own, staying) = versions.text_in_force(self.db), self._systems()
        coming, there = (landscape_names.sections_of(text, each.name) for each in (self.source, self.target))
        giving_way = {*staying, *(there.keys() - own.keys())}
        moves = {name: f"{self.target.name}/{sid}" for sid, name in coming.items() if sid not in giving_way}
        dropped = [name for name in coming.values() if name not in moves]
        return moves, sorted(dropped + [name for sid, name in there.items() if sid not in giving_way])

    def carry_out(self) -> None:
        db, source_id, target_id = self.db, self.source.id, self.target.id
        host_ids = db.scalars(select(Host.id).filter_by(landscape_id=source_id).order_by(Host.id)).all()
        for host_id in host_ids:
            lock(db, f"host:{host_id}")
        # First, so that the hosts' findings keep their owners.
        self._extend_grants()
        joined = self._move_systems()
        of_joined = select(Membership.host_id).where(Membership.system_id.in_(joined))
        for host in db.scalars(select(Host).where(Host.id.in_(of_joined)).order_by(Host.id)).all():
            moving.move(db, host, target_id, self.now)
        for table in Base.metadata.sorted_tables:
            if table is not System.__table__ and "landscape_id" in table.c and table.c.landscape_id.foreign_keys:
                db.execute(update(table).where(table.c.landscape_id == source_id).values(landscape_id=target_id))
        db.execute(update(Vm).filter_by(placed_in=source_id).values(placed_in=target_id))
        summarise(db, joined.values())
        # What the other landscape's policy closes is withdrawn, and is not taken for a fix.
        db.execute(update(HostState).where(HostState.host_id.in_(host_ids)).values(policy_digest="moved", digest=None))
        owe_judging(db, host_ids, self.now)
        db.execute(update(Landscape).filter_by(successor_id=source_id).values(successor_id=target_id))
        self.source.successor_id = target_id
        note_audience_change(db, self.now)

    def _systems(self) -> tuple[dict[str, System], dict[str, System]]:
        """By SID: those of the source, and those of the target that stay."""
        own, there = (
            {
                each.sid: each
                for each in self.db.scalars(select(System).filter_by(landscape_id=it.id).order_by(System.sid))
            }
            for it in (self.source, self.target)
        )
        with_hosts = set(self.db.scalars(select(SystemState.system_id)))
        # One that has lost its hosts must not take the place of one that has some.
        return own, {
            sid: each
            for sid, each in there.items()
            if each.id in with_hosts or sid not in own or own[sid].id not in with_hosts
        }

    def _move_systems(self) -> dict[int, int]:
        """Returns, for each system that stays behind with its sign-offs, the one that takes its hosts."""
        db, (own, staying) = self.db, self._systems()
        joined = {system.id: staying[sid].id for sid, system in own.items() if sid in staying}
        for sid, system in own.items():
            if sid in staying:
                continue
            # A SID is unique in a landscape at every moment, so two systems swap by way of a name that no SID has.
            if empty := db.scalar(select(System).filter_by(landscape_id=self.target.id, sid=sid)):
                empty.sid = ""
                db.flush()
            system.landscape_id = self.target.id
            db.flush()
            if empty:
                empty.sid, empty.landscape_id, joined[empty.id] = sid, self.source.id, system.id
                db.flush()
        remaining = select(System).filter_by(landscape_id=self.target.id)
        for system in db.scalars(remaining.where(System.database_system_id.in_(joined))).all():
            heir = db.get_one(System, joined[system.database_system_id or 0])
            database_id = heir.database_system_id or heir.id
            system.database_system_id = None if database_id == system.id else database_id
        for window in db.scalars(select(MaintenanceWindow).where(MaintenanceWindow.system_id.in_(joined))):
            # It must not silence the hosts of the other system.
            window.ends_at = min(window.ends_at, self.now)
        return joined

    def _holders(self) -> Iterator[User | ApiToken | Recipient]:
        yield from self.db.scalars(select(User).order_by(User.id)).all()
        yield from self.db.scalars(select(ApiToken).order_by(ApiToken.id)).all()
        yield from self.db.scalars(select(Recipient).order_by(Recipient.id)).all()

    def _gains(self) -> Iterator[GainOut]:
        for each in self._holders():
            if isinstance(each, User):
                reaches = [each.landscape_ids, *(each.landscape_ids_by_role or {}).values()]
                yield from self._gain("user", each.username, *reaches)
            elif isinstance(each, Recipient):
                yield from self._gain("recipient", each.name, each.landscape_ids)
            elif each.is_live(self.now):
                yield from self._gain("token", f"{each.name} (token {each.id})", each.landscape_ids)
        for group, mapped in self.settings.oidc_roles.items():
            found = (find_landscape(self.db, name) for name in grant_of(mapped).landscapes or ())
            yield from self._gain("group", group, [each.id for each in found if each])

    def _gain(self, kind: str, name: str, *reaches: Collection[int] | None) -> Iterator[GainOut]:
        for had, lacked in ((self.source, self.target), (self.target, self.source)):
            if any(ids and had.id in ids and lacked.id not in ids for ids in reaches):
                yield GainOut.model_validate({"kind": kind, "name": name, "gains": lacked.name})

    def _extend_grants(self) -> None:
        def merged(ids: list[int]) -> list[int]:
            return sorted({self.target.id if each == self.source.id else each for each in ids})

        for each in self._holders():
            each.landscape_ids = each.landscape_ids and merged(each.landscape_ids)
            if isinstance(each, User) and (by_role := each.landscape_ids_by_role):
                each.landscape_ids_by_role = {role: merged(ids) for role, ids in by_role.items()}
