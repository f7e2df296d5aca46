"""Places SAP's areas on the host's mounts, from mount points, the folder listing and operators' corrections."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from diskscape.core.evidence import Evidence
from diskscape.core.topology.model import DATA_AND_LOG, Area, Correction, Database, Role, sids_of
from diskscape.core.topology.mounts import holder
from diskscape.core.topology.paths import NOT_SYSTEMS, area_of

# A folder of these roles gives no role to the volume that it merely lies on.
_MINOR: tuple[Role, ...] = ("home", "sap", "other")

Corrections = Mapping[str | None, Correction]
SidsByDatabase = Mapping[Database | None, set[str]]


@dataclass(frozen=True)
class Placement:
    areas: Mapping[str, tuple[Area, ...]]
    """By mount point."""
    unmounted: Mapping[str, tuple[Area, ...]]
    signs: frozenset[Area]
    """Every area of which the host shows a trace, mounted or not."""
    sids: tuple[str, ...]
    listing_gap: str | None


def place_areas(evidence: Evidence, mounted: set[str], corrections: Iterable[Correction]) -> Placement:
    corrected: Corrections = {correction.mount: correction for correction in corrections}
    host_sid = corrected[None].sid if None in corrected else None
    listed: dict[str, list[Area]] = defaultdict(list)
    for point, area in _listed(evidence, mounted):
        listed[point].append(area)

    def areas_at(points: Iterable[str]) -> dict[str, list[Area]]:
        return {point: _areas_at(point, listed[point], corrected.get(point)) for point in points}

    placed = areas_at(mounted)
    unmounted = areas_at(_missing_mounts(evidence, mounted))
    clustered = areas_at(entry.mount for entry in evidence.cluster_mounts.rows)
    signs = [area for group in (placed, unmounted, clustered) for areas in group.values() for area in areas]
    signs += _other_signs(evidence, mounted, corrected)
    known: dict[Database | None, set[str]] = defaultdict(set)
    for sign in signs:
        if sign.database and sign.sid:
            known[sign.database].add(sign.sid)
    named = frozenset(each for sign in signs for each in _with_sids([sign], known, host_sid))
    return Placement(
        areas={point: _with_sids(areas, known, host_sid) for point, areas in placed.items()},
        unmounted={point: _with_sids(areas, known, host_sid) for point, areas in unmounted.items() if areas},
        signs=named,
        sids=tuple(sorted({*sids_of(named), *filter(None, [host_sid])})),
        listing_gap=_listing_gap(evidence),
    )


def _listed(evidence: Evidence, mounted: set[str]) -> Iterator[tuple[str, Area]]:
    """Areas whose folders hold files, each on the mount where those files really lie."""
    folders = [folder for folder in evidence.folders.rows if folder.has_files]
    branches = {path[:end] for path in (*mounted, *(f.path for f in folders)) for end in _slashes(path)}
    for folder in folders:
        area = area_of(folder.path)
        if area is None or area.role in _MINOR:
            continue
        paths = [file.real_path for file in folder.files]
        # /hana/log has files if /hana/log/PRD does, and that may be another volume.
        if not branches & {folder.path, folder.real_path}:
            paths = paths or [folder.real_path]
        elif area.sid is None:
            continue
        for point in {holder(path, mounted) for path in paths}:
            if point:
                yield point, replace(area, from_listing=True)


def _slashes(path: str) -> Iterator[int]:
    return (index for index, letter in enumerate(path) if letter == "/")


def _areas_at(point: str, listed: list[Area], correction: Correction | None) -> list[Area]:
    own = area_of(point)
    if correction is None:
        return [own, *listed] if own else listed
    first = own or Area("other")
    if correction.role:
        # A new role replaces what the mount point suggests, but never hides data or log files of another folder.
        listed = [area for area in listed if area.role in DATA_AND_LOG and area.role != first.role]
        database = None if correction.role == "sap" else correction.database
        first = replace(first, role=correction.role, database=database)
    elif correction.database:
        first = replace(first, database=correction.database)
    return [replace(area, sid=correction.sid or area.sid) for area in (first, *listed)]


def _missing_mounts(evidence: Evidence, mounted: set[str]) -> Iterator[str]:
    if evidence.mounts.complete:
        # A mount point of fstab may be a link, which the kernel resolves.
        real = {folder.path: folder.real_path for folder in evidence.folders.rows}
        for entry in evidence.fstab.rows:
            if "noauto" not in entry.options and not mounted & {entry.mount, real.get(entry.mount)}:
                yield entry.mount


def _other_signs(evidence: Evidence, mounted: set[str], corrected: Corrections) -> Iterator[Area]:
    for folder in evidence.folders.rows:
        area = area_of(folder.path)
        if area and area.sid and folder.has_files and not _is_overruled(folder.real_path, mounted, corrected):
            yield area
    for instance in evidence.instances.rows:
        if instance.name.startswith("HDB"):
            yield Area("home", "hana", instance.sid)
        elif instance.sid not in NOT_SYSTEMS and not instance.name.startswith("SMDA"):
            yield Area("sap", None, instance.sid)


def _is_overruled(path: str, mounted: set[str], corrected: Corrections) -> bool:
    point = holder(path, mounted)
    return point is not None and point in corrected


def _with_sids(areas: list[Area], known: SidsByDatabase, host_sid: str | None) -> tuple[Area, ...]:
    """/hana/log holds the SIDs whose folders were seen in it, else every HANA SID of the host."""
    named = {area for area in areas if area.sid}
    for area in (area for area in areas if not area.sid):
        seen = sids_of(other for other in named if (other.database, other.role) == (area.database, area.role))
        sids = seen or known.get(area.database) or [host_sid if area.database else None]
        named |= {replace(area, sid=sid) for sid in sids}
    kept = (area for area in named if not area.from_listing or replace(area, from_listing=False) not in named)
    return tuple(sorted(kept, key=lambda area: area.order))


def _listing_gap(evidence: Evidence) -> str | None:
    for folder in evidence.folders.rows:
        area = area_of(folder.path)
        if not area or not area.database or area.role == "backup":
            continue
        # A log folder with too many files to list still shows where the log is; a home may hide a whole folder.
        if folder.has_files is None or (not folder.complete and area.role in _MINOR):
            return f"{folder.path} could not be listed"
    return evidence.folders.gap
