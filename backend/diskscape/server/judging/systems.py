"""Ties a judged host to its systems, and works out each system's status."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime

from sqlalchemy import BindParameter, bindparam, delete, select
from sqlalchemy.orm import Session, defer

from diskscape.core.evaluate import Judgement
from diskscape.core.model import gaps
from diskscape.core.model.gaps import Gap, GapKind
from diskscape.core.model.levels import STATUS_RANK, status_of
from diskscape.core.model.outcome import first_gap
from diskscape.core.model.signs import Sign
from diskscape.server.db.audit import Actor, audit
from diskscape.server.db.engine import lock
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import Finding, FindingSystem, Membership, SystemState
from diskscape.server.db.policy import System, system_id_of

JUDGING_FAILED = GapKind(
    "judging-failed", "Have an administrator read the server's log. The check is repeated automatically."
)
_SID_UNSEEN = GapKind("sid-unseen", gaps.COLLECT)
_NO_DATABASE = GapKind(
    "no-database", "Name its database system in the system's settings, or mark it application-only."
)("no database volume was found on its hosts; name its database system, or mark it application-only")

# Every judging runs these, and making a statement costs more than running it.
_MEMBERSHIPS = select(System.sid, Membership).join(System).where(Membership.host_id == bindparam("host"))
_LINKS = select(FindingSystem).join(Finding).where(Finding.host_id == bindparam("host"))
_IDS: BindParameter[list[int]] = bindparam("ids", expanding=True)
_AFFECTED = select(System.id).where(System.id.in_(_IDS) | System.database_system_id.in_(_IDS)).order_by(System.id)
_LINKED = select(FindingSystem.finding_id).where(FindingSystem.system_id.in_(_IDS))
_SEVERITIES = select(Finding.severity, Finding.waived).where(Finding.id.in_(_LINKED))
_WITH_MEMBERS = (
    select(System, SystemState, Membership, Host.name)
    .outerjoin(SystemState, SystemState.system_id == System.id)
    .outerjoin(Membership, Membership.system_id.in_([System.id, System.database_system_id]))
    .outerjoin(Host, Host.id == Membership.host_id)
    .order_by(Host.name, Host.id)
    .where(System.id == bindparam("id"))
    .options(defer(SystemState.oldest_report_at))
    .execution_options(populate_existing=True)
)


def memberships(db: Session, host_id: int) -> dict[str, Membership]:
    return dict(db.execute(_MEMBERSHIPS, {"host": host_id}).all())


def assign(
    db: Session,
    host: Host,
    earlier: dict[str, Membership],
    judgement: Judgement,
    findings: list[Finding],
    policy_changed: bool,
) -> dict[str, Membership]:
    """Returns the host's memberships as they are now."""
    seen = judgement.host
    # A SID that is no longer seen is gone only if nothing that could show it is missing. A correction may have
    # taken it away too, which the mounts alone show.
    # Without a report, the sign is all that there is to go by.
    doubt = None if seen.sign else seen.mounts_gap if policy_changed else seen.sids_gap
    sids = {*seen.sids, *(earlier if doubt else ()), *(sid for finding in findings for sid in finding.view["sids"])}
    current: dict[str, Membership] = {}
    for sid in sorted(sids):
        member = earlier.get(sid) or Membership(system_id=system_id_of(db, host, sid), host_id=host.id)
        installed = [each for each in seen.installations if each.sid == sid]
        member.databases = sorted({each.database for each in installed}) or (member.databases if doubt else None) or []
        member.has_database_volume = any(not each.passive for each in installed)
        lacking = (gap for subject, gap in judgement.essential_gaps if sid in (subject.sids or (sid,)))
        unseen = f"the latest report does not show {sid}" + (f": {doubt}" if doubt else "")
        gap = first_gap(lacking) if sid in seen.sids else _SID_UNSEEN(unseen, sid)
        member.gap = gap._asdict() if gap else None
        db.add(current.setdefault(sid, member))
    for sid in earlier.keys() - sids:
        db.delete(earlier[sid])
    return current


def name_database(
    db: Session, sign: Sign, earlier: dict[str, Membership], current: dict[str, Membership], now: datetime
) -> None:
    """HANA has a SID of its own. The system for which it was deployed keeps the host, through its database system."""
    databases = [member.system_id for member in current.values() if "hana" in member.databases]
    # A tag or a pattern may be wrong, and a system must not become ok by another's database.
    if sign.code not in ("framework-name", "sap-center") or sign.database != "hana" or len(databases) != 1:
        return
    database = db.get_one(System, databases[0])
    for sid in earlier.keys() - current.keys():
        system = db.get_one(System, earlier[sid].system_id)
        is_a_database = db.scalar(select(System.id).filter_by(database_system_id=system.id).limit(1))
        if not (system.database_system_id or system.application_only or database.database_system_id or is_a_database):
            system.database_system_id = database.id
            after = {"database_system_id": database.id}
            audit(db, Actor("Azure discovery", now), "system.update", system.label, after=after, about=system)


def leave(db: Session, host_id: int) -> set[int]:
    """Takes a host out of all its systems, and returns them."""
    system_ids = {member.system_id for member in memberships(db, host_id).values()}
    of_host = select(Finding.id).where(Finding.host_id == host_id)
    db.execute(delete(FindingSystem).where(FindingSystem.finding_id.in_(of_host)))
    db.execute(delete(Membership).where(Membership.host_id == host_id))
    summarise(db, system_ids)
    return system_ids


def link_findings(db: Session, host: Host, findings: list[Finding], members: dict[str, Membership]) -> None:
    """A finding that belongs to no SID counts for every system on the host."""
    wanted = {(members[sid].system_id, each.id) for each in findings for sid in each.view["sids"] or members}
    for each in findings:
        each.first_sid = min(each.view["sids"] or members, default=None)
    for link in db.scalars(_LINKS, {"host": host.id}).all():
        if (link.system_id, link.finding_id) in wanted:
            wanted.remove((link.system_id, link.finding_id))
        else:
            db.delete(link)
    db.add_all(FindingSystem(system_id=system_id, finding_id=finding_id) for system_id, finding_id in wanted)


def summarise(db: Session, system_ids: Iterable[int]) -> None:
    """Updates these systems and those that name one of them as their database."""
    for system_id in db.scalars(_AFFECTED, {"ids": list(system_ids)}).all():
        # Under the lock, the last of two hosts judged at once sees the other's result.
        lock(db, f"system:{system_id}")
        _summarise(db, system_id)


def _summarise(db: Session, system_id: int) -> None:
    rows = db.execute(_WITH_MEMBERS, {"id": system_id}).all()
    (system, state, *_), members = rows[0], [(member, name) for *_, member, name in rows if member]
    if not any(member.system_id == system.id for member, _ in members):
        if state:
            db.delete(state)
        return
    found = db.execute(_SEVERITIES, {"ids": system.included_ids}).all()
    severities = Counter(severity for severity, waived in found if not waived)
    of_hosts = (
        Gap(**member.gap).so(name)._replace(about=str(member.host_id)) for member, name in members if member.gap
    )
    has_database = system.application_only or any(member.has_database_volume for member, _ in members)
    gap = first_gap(of_hosts) or (None if has_database else _NO_DATABASE)
    state = state or SystemState(system_id=system.id)
    state.status, state.gap = status_of(severities, is_earned=gap is None), gap._asdict() if gap else None
    state.status_rank, state.waived = STATUS_RANK[state.status], len(found) - severities.total()
    state.critical, state.warning, state.info = severities["critical"], severities["warning"], severities["info"]
    state.databases = " ".join(sorted({database for member, _ in members for database in member.databases}))
    state.host_names = "\n".join({member.host_id: name for member, name in members}.values())
    db.add(state)
