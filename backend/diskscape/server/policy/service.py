"""Reads and saves the policy, corrections to a host, and the settings of a system."""

from dataclasses import asdict, replace

from fastapi import Response
from sqlalchemy import or_, select
from sqlalchemy.orm import Session

from diskscape.core.limits.vm import SIZE_FIGURES
from diskscape.core.model.areas import DATABASE_NAMES, ROLE_NAMES, Area, Correction
from diskscape.core.policy.file import load_document
from diskscape.core.policy.model import role_keys
from diskscape.core.policy.schema import ROLE_KEYS
from diskscape.core.rules.naming_standard import ASE_NAMES
from diskscape.core.rules.support.cache_advice import default_guidance
from diskscape.server.accounts.auth import Caller
from diskscape.server.db.alerts import note_audience_change
from diskscape.server.db.audit import audit, fields
from diskscape.server.db.base import JsonObject, existing
from diskscape.server.db.engine import lock
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import HostState, Membership
from diskscape.server.db.owed import OwedWork, Work, owe_judging
from diskscape.server.db.policy import HostCorrection, PolicyVersion, StoreDeclaration, System
from diskscape.server.db.reach import reach_of
from diskscape.server.errors import Conflict, Invalid
from diskscape.server.policy import excerpts, landscape_names, schemas, versions
from diskscape.server.policy.corrections import as_correction, as_declaration, declared_of, rows_of
from diskscape.server.web import Page, Paging, attachment, count

_SETTINGS = ("environment", "description", "application_only", "database_system_id")


def get_policy(caller: Caller) -> schemas.PolicyOut:
    with caller.reading() as db:
        return _in_force(db)


def save_policy(caller: Caller, body: schemas.PolicySaveIn) -> schemas.PolicyOut:
    """The same text makes no new version."""
    text = body.draft().text
    with caller.transaction() as db:
        lock(db, "policy")
        earlier, text = _latest(db), landscape_names.current(db, text)
        if body.based_on not in (None, earlier.version):
            conflict = f"The policy is at version {earlier.version}, not {body.based_on}."
            raise Conflict(f"{conflict} Load it again and repeat your change.")
        if text != earlier.text:
            row = PolicyVersion(version=earlier.version + 1, text=text, comment=body.comment)
            row.made_by, row.made_at = caller.name, caller.now
            db.add(row)
            after = fields(row, "text", "comment")
            audit(db, caller, "policy.save", f"version {row.version}", {"text": earlier.text}, after)
            owe_judging(db, db.scalars(select(Host.id).where(Host.retired_at.is_(None))).all(), caller.now)
        return _in_force(db)


def export_policy(caller: Caller) -> Response:
    with caller.reading() as db:
        shown = _latest(db)
    headers = attachment(f"diskscape-policy-{shown.version}.toml")
    return Response(shown.text, media_type="application/toml", headers=headers)


def list_versions(caller: Caller, paging: Paging) -> Page[schemas.PolicyVersionOut]:
    with caller.reading() as db:
        query = select(PolicyVersion).order_by(PolicyVersion.version.desc())
        return Page(items=[_shown(db, row) for row in db.scalars(paging.of(query)).all()], total=count(db, query))


def choices(caller: Caller) -> schemas.PolicyChoicesOut:
    with caller.reading() as db:
        unknown_sizes = _unknown_sizes(db)
    areas = [Area(role, database) for database in (None, *DATABASE_NAMES) for role in ROLE_NAMES]
    return schemas.PolicyChoicesOut(
        role_keys=list(ROLE_KEYS),
        cache={key: list(default_guidance(area).allowed) for area in areas if (key := role_keys(area)[0]) in ROLE_KEYS},
        vg_names={f"ase-{role}": list(groups) for role, (groups, _) in ASE_NAMES.items()},
        lv_names={f"ase-{role}": list(names) for role, (_, names) in ASE_NAMES.items()},
        size_figures=list(SIZE_FIGURES),
        unknown_sizes=unknown_sizes,
    )


def save_correction(caller: Caller, host_id: int, body: schemas.CorrectionIn) -> schemas.CorrectionOut:
    """Replaces any earlier correction of the same mount."""
    correction = Correction(**body.model_dump(exclude={"lun"}))
    with caller.transaction() as db:
        host = existing(db, Host, host_id, "host")
        if body.lun is not None:
            correction = _for_disk(db, host, body.lun, correction)
        _validate_correction(db, host, correction)
        lock(db, f"corrections:{host.id}")
        row = next((row for row in rows_of(db, host.id) if row.mount == correction.mount), None)
        before = asdict(as_correction(row)) if row else None
        audit(db, caller, "correction.save", f"host {host.id}", before, asdict(correction), about=host)
        row = row or HostCorrection(host_id=host.id, mount=correction.mount)
        row.sid, row.role, row.database = correction.sid, correction.role, correction.database
        row.disk, row.made_by, row.made_at = correction.disk, caller.name, caller.now
        db.add(row)
        owe_judging(db, [host.id], caller.now)
    return schemas.CorrectionOut.model_validate(row)


def remove_correction(caller: Caller, correction_id: int) -> None:
    with caller.transaction() as db:
        row = existing(db, HostCorrection, correction_id, "correction")
        audit(db, caller, "correction.remove", f"host {row.host_id}", before=asdict(as_correction(row)), about=row)
        db.delete(row)
        owe_judging(db, [row.host_id], caller.now)


def save_declaration(caller: Caller, host_id: int, body: schemas.DeclarationIn) -> schemas.DeclarationOut:
    """Replaces any earlier declaration for the same volume."""
    with caller.transaction() as db:
        host = existing(db, Host, host_id, "host")
        if not _volume_of(db, host, "volume", body.volume).get("can_be_declared"):
            raise Invalid(f"volume: {body.volume} is on storage that Azure knows, or may know.")
        lock(db, f"corrections:{host.id}")
        row = next((row for row in declared_of(db, host.id) if row.volume == body.volume), None)
        audit(
            db,
            caller,
            "store.declare",
            f"host {host.id}",
            asdict(as_declaration(row)) if row else None,
            body.model_dump(),
            about=host,
        )
        row = row or StoreDeclaration(host_id=host.id, volume=body.volume)
        row.kind, row.mbps, row.iops, row.made_by, row.made_at = (
            body.kind,
            body.mbps,
            body.iops,
            caller.name,
            caller.now,
        )
        db.add(row)
        owe_judging(db, [host.id], caller.now)
    return schemas.DeclarationOut.model_validate(row)


def remove_declaration(caller: Caller, declaration_id: int) -> None:
    with caller.transaction() as db:
        row = existing(db, StoreDeclaration, declaration_id, "declaration")
        audit(db, caller, "store.undeclare", f"host {row.host_id}", before=asdict(as_declaration(row)), about=row)
        db.delete(row)
        owe_judging(db, [row.host_id], caller.now)


def update_system(caller: Caller, system_id: int, body: schemas.SystemChange) -> None:
    changes = body.model_dump(exclude_none=True) | body.model_dump(include={"database_system_id"}, exclude_unset=True)
    with caller.transaction() as db:
        system = existing(db, System, system_id, "system")
        if body.environment not in (None, system.environment):
            caller.require("admin", system.landscape_id)
            system.environment_is_chosen = True
        lock(db, "system-settings")
        before = fields(system, *_SETTINGS)
        if database_id := changes.get("database_system_id"):
            _validate_database(db, system, database_id)
        for name, value in changes.items():
            setattr(system, name, value)
        if system.application_only and system.database_system_id:
            raise Invalid("A system is either application-only or names its database system, not both.")
        audit(
            db,
            caller,
            "system.update",
            f"{system.sid} in {system.landscape}",
            before,
            fields(system, *_SETTINGS),
            about=system,
        )
        note_audience_change(db, caller.now)
        owe_judging(db, db.scalars(select(Membership.host_id).filter_by(system_id=system.id)).all(), caller.now)


def _latest(db: Session) -> schemas.PolicyVersionOut:
    return _shown(db, versions.latest(db))


def _shown(db: Session, row: PolicyVersion | None) -> schemas.PolicyVersionOut:
    shown = schemas.PolicyVersionOut.model_validate(row or {})
    shown.text, shown.comment = excerpts.for_caller(db, shown.text), shown.comment if reach_of(db) is None else ""
    return shown


def _in_force(db: Session) -> schemas.PolicyOut:
    shown, owed = _latest(db), count(db, select(OwedWork).where(OwedWork.kind == Work.JUDGE_HOST))
    return schemas.PolicyOut(**dict(shown), document=load_document(shown.text), hosts_to_judge=owed)


def _unknown_sizes(db: Session) -> list[str]:
    """By the limits that each host was judged with, which hold what ARM has said too."""
    lacking = (
        HostState.topology[("vm", "limits", kind, figure)].as_string().is_(None)
        for kind in ("uncached", "cached")
        for figure in ("iops", "bytes_per_s")
    )
    sizes = select(HostState.vm_size).join(Host).where(Host.retired_at.is_(None), or_(*lacking))
    return sorted(filter(None, db.scalars(sizes.distinct())))


def _validate_correction(db: Session, host: Host, correction: Correction) -> None:
    if db.get(HostState, host.id) is None:
        raise Invalid(f"{host.name} has not reported yet, so there is nothing to correct.")
    if correction.mount is None:
        if not correction.sid or correction.role or correction.database:
            raise Invalid("Without a mount, give a SID and nothing else: it goes to whatever on the host has none.")
        return
    if correction.disk is None:
        _volume_of(db, host, "mount", correction.mount)
    if not (correction.sid or correction.role or correction.database):
        raise Invalid("Give a SID, a role or a database.")
    if correction.role not in (None, "sap", "other") and not correction.database:
        raise Invalid("database: name it with this role, since the right cache setting depends on it.")


def _for_disk(db: Session, host: Host, lun: int, correction: Correction) -> Correction:
    """Ties it to the disk that is at the LUN now."""
    if correction.mount or not correction.role:
        raise Invalid("With a LUN, give a role and no mount.")
    topology = db.scalar(select(HostState.topology).where(HostState.host_id == host.id)) or {}
    if topology.get("has_guest", True):
        raise Invalid(f"lun: {host.name} is not known from Azure alone. Correct the role of a mount instead.")
    if (disk := next((each for each in topology["disks"] if each["lun"] == lun), None)) is None:
        raise Invalid(f"lun: {host.name} has no data disk at LUN {lun}.")
    return replace(correction, mount=f"LUN {lun}", disk=disk["name"] or "")


def _volume_of(db: Session, host: Host, field: str, key: str) -> JsonObject:
    topology = db.scalar(select(HostState.topology).where(HostState.host_id == host.id)) or {}
    volumes: list[JsonObject] = [*topology.get("volumes", ()), *topology.get("disk_groups", ())]
    if (volume := next((each for each in volumes if key in (each.get("mount"), each.get("name"))), None)) is None:
        raise Invalid(f"{field}: {host.name} has no volume mounted on {key}, nor a disk group of that name.")
    return volume


def _validate_database(db: Session, system: System, database_id: int) -> None:
    database = db.get(System, database_id)
    if database is None or database.id == system.id or database.landscape_id != system.landscape_id:
        raise Invalid("The database system must be another system of the same landscape.")
    if database.database_system_id:
        raise Invalid(f"{database.sid} names a database system itself. Name that one instead.")
    if user := db.scalar(select(System.sid).where(System.database_system_id == system.id)):
        raise Invalid(f"{system.sid} is the database of {user}, so it cannot name another.")
    database.is_vacated = False
