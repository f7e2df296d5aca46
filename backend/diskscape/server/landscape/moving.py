"""Moves a host to another landscape. Its findings, snapshots and reports hang on the host, and so go with it."""

import json
from datetime import datetime

from sqlalchemy import Text, cast, delete, exists, select, update
from sqlalchemy.orm import Session, aliased

from diskscape.server.db.alerts import Message
from diskscape.server.db.audit import Actor, audit, fields
from diskscape.server.db.golive import Signoff, owe_review
from diskscape.server.db.history import Stay
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import HostState, Membership
from diskscape.server.db.monthly import OkPeriod
from diskscape.server.db.owed import owe_judging
from diskscape.server.db.owners import release_unseen
from diskscape.server.db.policy import System, system_id_of
from diskscape.server.db.reach import everywhere
from diskscape.server.judging import findings, systems


def move_as(db: Session, actor: Actor, host: Host, landscape_id: int) -> None:
    """With an entry in the audit log, which is about both landscapes."""
    before, left = fields(host, "id", "landscape"), Host(id=host.id, landscape_id=host.landscape_id)
    with everywhere(db):
        move(db, host, landscape_id, actor.now)
    audit(db, actor, "host.move", host.name, before, fields(host, "id", "landscape"), about=[host, left])


def move(db: Session, host: Host, landscape_id: int, now: datetime) -> None:
    """Under the host's lock. It changes systems at once, so that at no moment do its faults count for none."""
    left_id, host.landscape_id, host.is_no_copy = host.landscape_id, landscape_id, False
    db.flush()
    db.refresh(host)
    earlier, members = systems.memberships(db, host.id), {}
    for sid, member in earlier.items():
        members[sid] = member
        if (system_id := system_id_of(db, host, sid)) != member.system_id:
            seen = fields(member, "host_id", "databases", "has_database_volume", "gap")
            members[sid] = Membership(system_id=system_id, **seen)
            db.add(members[sid])
            db.delete(member)
            _bring_ok_periods(db, host, sid, member.system_id, system_id)
    systems.link_findings(db, host, findings.open_findings(db, host.id), members)
    system_ids = {member.system_id for member in (*earlier.values(), *members.values())}
    systems.summarise(db, system_ids)
    owe_review(db, system_ids, now)
    _leave_no_trace(db, host, left_id)
    release_unseen(db, Host.id == host.id, now)
    if state := db.get(HostState, host.id):
        # Another landscape may have another policy. What that closes is withdrawn, and is not taken for a cure.
        state.policy_digest, state.digest = "moved", None
    peers = db.scalars(select(Membership.host_id).where(Membership.system_id.in_(system_ids)))
    owe_judging(db, [host.id, *peers], now)


def _bring_ok_periods(db: Session, host: Host, sid: str, left_id: int, joined_id: int) -> None:
    """For the reports of past months. They say nothing of other hosts, so a system that had some keeps its own."""
    others = select(Stay.sid).join(Host).where(Host.landscape_id == host.landscape_id, Host.id != host.id)
    if db.scalar(others.where(Stay.sid == sid).limit(1)) is None:
        db.execute(delete(OkPeriod).filter_by(system_id=joined_id))
        periods = db.execute(select(OkPeriod.since, OkPeriod.until).filter_by(system_id=left_id))
        db.add_all([OkPeriod(system_id=joined_id, since=since, until=until) for since, until in periods])


def _leave_no_trace(db: Session, host: Host, left_id: int) -> None:
    """For those who have only the landscape that it has left. Sign-offs that were given there stay theirs."""
    user = aliased(System)
    db.execute(
        update(System)
        .where(System.landscape_id == left_id, System.sid.in_(select(Stay.sid).where(Stay.host_id == host.id)))
        .where(System.sid.not_in(select(Stay.sid).join(Host).where(Host.landscape_id == left_id)))
        .where(~exists().where(Signoff.system_id == System.id), ~exists().where(user.database_system_id == System.id))
        .values(is_vacated=True)
    )
    names_it = cast(Message.content, Text).contains(json.dumps(host.name)[1:-1], autoescape=True)
    for message in db.scalars(select(Message).where(names_it)):
        if message.landscape_ids and left_id in message.landscape_ids:
            message.landscape_ids = sorted({*message.landscape_ids, host.landscape_id})
