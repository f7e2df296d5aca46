"""Places each database's areas on the host's mounts, and says what could not be placed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from diskscape.core.evidence import Evidence
from diskscape.core.topology.model import DATABASE_NAMES, Area, Correction, Database, Installation, Role
from diskscape.core.topology.mounts import holder
from diskscape.core.topology.paths import NOT_SYSTEMS, area_of

_ESSENTIAL: tuple[Role, ...] = ("data", "log")
# Their folders are not worth a role of their own when they merely lie on another volume.
_MINOR: tuple[Role, ...] = ("home", "sap", "other")


@dataclass(frozen=True)
class Placement:
    areas: Mapping[str, tuple[Area, ...]]
    """By mount point."""
    installations: tuple[Installation, ...]
    sids: tuple[str, ...]
    listing_gap: str | None


def place_areas(
    evidence: Evidence, mounts: Iterable[str], volumes: set[str], corrections: Iterable[Correction], has_asm: bool
) -> Placement:
    """`mounts` are all mount points, and `volumes` those on disks or NFS."""
    mounted = set(mounts)
    corrected = {correction.mount: correction for correction in corrections}
    host_sid = corrected[None].sid if None in corrected else None

    def correct(point: str, areas: list[Area]) -> list[Area]:
        return _corrected(areas, corrected[point]) if point in corrected else areas

    placed: dict[str, list[Area]] = defaultdict(list)
    for point in mounted:
        if area := area_of(point):
            placed[point].append(area)
    for point, area in _listed(evidence, mounted):
        placed[point].append(area)
    placed = {point: correct(point, placed[point]) for point in mounted}

    signs = [area for point, areas in placed.items() for area in areas]
    signs += _unmounted_signs(evidence, mounted, corrected)
    sids_of: dict[Database | None, set[str | None]] = defaultdict(set)
    for sign in signs:
        if sign.sid and sign.database:
            sids_of[sign.database].add(sign.sid)

    def with_sids(areas: Iterable[Area]) -> tuple[Area, ...]:
        named = {area for area in areas if area.sid}
        for area in (area for area in areas if not area.sid):
            # /hana/log holds the SIDs whose folders were seen in it, else every HANA SID of the host.
            if not any(
                (other.database, other.role) == (area.database, area.role) for other in named if other.from_listing
            ):
                sids = sids_of[area.database] or {host_sid if area.role not in ("sap", "other") else None}
                named |= {replace(area, sid=sid) for sid in sids}
            else:
                named |= {replace(other, from_listing=False) for other in named if other.role == area.role}
        kept = {area for area in named if not area.from_listing or replace(area, from_listing=False) not in named}
        return tuple(sorted(kept, key=lambda area: area.order))

    areas = {point: with_sids(found) for point, found in placed.items()}
    all_signs = with_sids([replace(sign, from_listing=False) for sign in signs])
    installations = tuple(_installations(evidence, all_signs, areas, volumes, has_asm))
    sids = {sign.sid for sign in all_signs if sign.sid} | ({host_sid} if host_sid else set())
    return Placement(areas, installations, tuple(sorted(sids)), _listing_gap(evidence))


def _listed(evidence: Evidence, mounted: set[str]) -> Iterator[tuple[str, Area]]:
    """Areas whose folders hold files, each on the mount where those files really lie."""
    folders = [
        (folder, area) for folder in evidence.folders.rows if folder.has_files and (area := area_of(folder.path))
    ]
    with_files_below = {folder.path.rpartition("/")[0] for folder, _ in folders}
    parents_of_mounts = {point[:end] for point in mounted for end, letter in enumerate(point) if letter == "/"}
    for folder, area in folders:
        if area.role in _MINOR:
            continue
        # /hana/log has files if /hana/log/PRD does, and that may be another volume.
        inherited = folder.path in with_files_below or folder.real_path in parents_of_mounts
        paths = [file.real_path for file in folder.files] + ([] if inherited else [folder.real_path])
        for point in {holder(path, mounted) for path in paths}:
            if point and (area.sid or not inherited):
                yield point, replace(area, from_listing=True)


def _corrected(areas: list[Area], correction: Correction) -> list[Area]:
    changed = []
    for area in areas or [Area("other")]:
        # A new role replaces what the mount point suggested, never database files that were seen there.
        seen = (
            area.from_listing
            and area.role in _ESSENTIAL
            and not any(a.role == area.role and not a.from_listing for a in areas)
        )
        named = replace(area, sid=correction.sid or area.sid, database=correction.database or area.database)
        if seen or not correction.role:
            changed.append(named)
        if correction.role:
            changed.append(replace(named, role=correction.role, from_listing=False))
    return changed


def _unmounted_signs(
    evidence: Evidence, mounted: set[str], corrected: Mapping[str | None, Correction]
) -> Iterator[Area]:
    """Whatever else shows that a system lives here, so that a database whose volumes failed to mount is missed."""
    for entry in (*evidence.fstab.rows, *evidence.cluster_mounts.rows):
        if entry.mount not in mounted and "noauto" not in entry.options:
            areas = [area] if (area := area_of(entry.mount)) else []
            yield from _corrected(areas, corrected[entry.mount]) if entry.mount in corrected else areas
    for folder in evidence.folders.rows:
        area = area_of(folder.path)
        if area and area.sid and folder.has_files and holder(folder.real_path, mounted) not in corrected:
            yield area
    for instance in evidence.instances.rows:
        if instance.sid not in NOT_SYSTEMS and not instance.name.startswith("SMDA"):
            yield (
                Area("home", "hana", instance.sid)
                if instance.name.startswith("HDB")
                else Area("sap", None, instance.sid)
            )


def _installations(
    evidence: Evidence, signs: Iterable[Area], areas: Mapping[str, tuple[Area, ...]], volumes: set[str], has_asm: bool
) -> Iterator[Installation]:
    # With the folders listed, a bare /oracle that holds no SID is a client's, not a database's.
    present = {
        (sign.database, sign.sid)
        for sign in signs
        if sign.role in _ESSENTIAL or (sign.database and (sign.sid or _listing_gap(evidence)))
    }
    present -= {(None, sid) for database, sid in present if database and sid}
    if has_asm and not any(database == "oracle" for database, _ in present):
        present.add(("oracle", None))
    clustered = [area for mount in evidence.cluster_mounts.rows if (area := area_of(mount.mount))]
    unlisted = [
        folder.path
        for folder in evidence.folders.rows
        if folder.has_files is None
        and not any(area.role in _ESSENTIAL for area in areas.get(holder(folder.real_path, areas) or "", ()))
    ]
    for database, sid in sorted(present, key=str):

        def is_own(area: Area | None, database: Database | None = database, sid: str | None = sid) -> bool:
            return bool(
                area and area.role in _ESSENTIAL and area.database in (database, None) and area.sid in (sid, None)
            )

        own = [(point, area) for point, found in areas.items() for area in found if is_own(area)]
        name = " ".join(filter(None, [database and DATABASE_NAMES[database], sid])) or "the database"
        missing = [role for role in _ESSENTIAL if all(area.role != role for _, area in own)]
        passive = len(missing) == len(_ESSENTIAL) and any(map(is_own, clustered))
        not_found = None
        if strange := sorted({point for point, _ in own if point not in volumes}):
            not_found = f"{', '.join(strange)} of {name} is neither on a disk nor on NFS"
        elif missing and not passive and not (has_asm and database == "oracle"):
            not_found = f"no {' or '.join(missing)} volume of {name} was found"
        elif hidden := [path for path in unlisted if is_own(area_of(path))]:
            not_found = f"{hidden[0]} of {name} could not be listed, so its volume is not known"
        yield Installation(database, sid, not_found, passive)


def _listing_gap(evidence: Evidence) -> str | None:
    for folder in evidence.folders.rows:
        if folder.has_files is None and (area := area_of(folder.path)) and area.database and area.role != "backup":
            return f"{folder.path} could not be listed"
    return evidence.folders.gap
