"""Guesses the volumes of a VM that only Azure has seen: by the names and tags of its disks, else by their size.

It never goes by a setting that rules check, or the one disk that is set wrongly would form a volume of its own.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from diskscape.core.assemble.signs import database_named, values_of
from diskscape.core.model.areas import DATA_AND_LOG, Area, CorrectedRole, Correction, Database, Role
from diskscape.core.model.azure import AzureDisk, AzureVm
from diskscape.core.model.gaps import Gap
from diskscape.core.model.grouping import grouped
from diskscape.core.model.host import Host, Installation
from diskscape.core.model.outcome import first_gap
from diskscape.core.model.signs import Placing
from diskscape.core.model.stores import AnyDisk
from diskscape.core.model.volumes import DiskSet, Segment
from diskscape.core.model.wording import name_disks

USE_TAGS = ("diskrole", "role", "mountpoint", "mount", "volume", "usage", "purpose")
# The first match wins. A word with a database is one that only this database uses.
_WORDS: list[tuple[CorrectedRole, Database | None, str]] = [
    ("archive", "db2", r"offline-?log-?dir|log-?archive"),
    ("archive", "oracle", r"oraarch|reco"),
    ("archive", None, r"arch(?:ive)?(?:-?logs?)?"),
    ("backup", None, r"(?:log-?)?backups?|bkp|dumps?"),
    ("temp", "mssql", r"temp-?db(?:-?(?:data|log))?"),
    ("temp", "db2", r"saptmp"),
    ("temp", None, r"(?:sap|syb)?te?mp"),
    ("system", "ase", r"sybsystem|sybsecurity|sapdiag"),
    ("hadr-queue", "ase", r"repdata"),
    ("log", "oracle", r"(?:orig|mirr)log[a-d]?|redo(?:log)?|olog"),
    ("log", "db2", r"log-?dir"),
    ("log", None, r"saplog(?:-?\d)?"),
    ("data", None, r"sapdata(?:-?\d)?"),
    # Linux keeps its own logs on such disks.
    ("log", None, r"(?<!var-)(?<!audit-)t?logs?"),
    # The portal calls every disk DataDisk.
    ("data", None, r"(?:(?<=hana)data|(?<=hana-)data|data(?!-?disk))(?:-?\d(?=-\d\d?$))?"),
    ("shared", "hana", r"shared"),
    # Earlier in a name, these words speak of the whole VM.
    ("home", "ase", r"syb(?:ase|db)?(?=\d*$)"),
    ("home", "oracle", r"oracle(?=\d*$)"),
    ("home", "db2", r"(?<!\d)db2(?=\d*$)"),
    ("sap", None, r"usr-?sap|sapmnt|sap(?=\d*$)"),
]
_PATTERNS = [
    (role, database, re.compile(rf"(?<![a-z])(?:hana|hdb|ora|(?:ms)?sql|ase|syb|db)?({words})(?:disk)?(?![a-z])"))
    for role, database, words in _WORDS
]
_PLAIN_WORD = re.compile(r"data[\d-]*|logs?|shared")
"""Servers without a database have such disks too."""


class _Use(NamedTuple):
    role: CorrectedRole
    word: str
    """Tells apart the volumes of one role, such as sapdata1 and sapdata2."""
    database: Database | None = None
    sid: str | None = None


def disk_sets(
    vm: AzureVm, disks: Iterable[AnyDisk], placing: Placing, corrections: Iterable[Correction], gap: Gap
) -> tuple[DiskSet, ...]:
    data_disks: list[AnyDisk] = [disk for disk in disks if disk.kind == "data"]
    guesses = _guesses(vm, data_disks, placing)
    words = {(each.mount, (each.disk or "").lower()): each for each in corrections}
    confirmed = {
        disk: _Use(word.role, "", None if word.role == "sap" else word.database, word.sid)
        for disk in data_disks
        if disk.azure and (word := words.get((disk.label, (disk.azure.name or "").lower()))) and word.role
    }
    uses = guesses | {disk: _joined(use, disk, guesses, placing) for disk, use in confirmed.items()}
    # To confirm the database of one disk says which database the VM runs.
    if len(databases := {use.database for use in confirmed.values()} - {None}) == 1:
        [database] = databases
        uses |= {disk: use._replace(database=database) for disk, use in uses.items() if use.role != "sap"}
    unknown_sizes = {disk.size_gib for disk in data_disks if disk not in uses}
    return tuple(
        _disk_set(members, uses.get(members[0]), confirmed, placing, gap, unknown_sizes)
        for members in grouped(data_disks, lambda disk: _group(disk, uses.get(disk))).values()
    )


def with_untraced(host: Host, placing: Placing, corrections: Iterable[Correction]) -> Host:
    """A report that is too poor to tie disks to volumes must not hide what Azure alone would show."""
    placed = {disk for volume in host.volumes for disk in volume.disks}
    gap = host.mounts_gap or first_gap(host.gap_of(disk) for disk in placed if disk.kind == "unmapped")
    if not (host.has_guest and gap):
        return host
    disks = (disk for disk in host.disks if disk.azure and disk not in placed)
    placing = replace(placing, sids=host.sids or placing.sids)
    return replace(host, untraced=disk_sets(host.vm, disks, placing, corrections, gap))


def installations(sets: Sequence[DiskSet], placing: Placing) -> tuple[Installation, ...]:
    areas = (area for each in sets for area in each.areas_with(*DATA_AND_LOG))
    found = [(area.database, area.sid) for area in areas if area.database]
    if not found and placing.database and placing.tier == "database":
        sids: Sequence[str | None] = placing.sids or [None]
        found = [(placing.database, sid) for sid in sids]
    return tuple(Installation(database, sid) for database, sid in dict.fromkeys(found))


def _group(disk: AnyDisk, use: _Use | None) -> object:
    if use is None:
        return disk.size_gib
    # HANA has one volume for each role. Other databases may have several, which only names or sizes tell apart.
    return use._replace(word="") if use.database == "hana" else (use, None if use.word else disk.size_gib)


def _joined(use: _Use, disk: AnyDisk, guesses: Mapping[AnyDisk, _Use], placing: Placing) -> _Use:
    """A disk whose guessed role is confirmed stays with its fellows."""
    guess = guesses.get(disk)
    use = use._replace(sid=use.sid or (guess.sid if guess else None) or _only(placing.sids))
    return use._replace(word=guess.word) if guess and guess.role == use.role else use


def _only(sids: Sequence[str]) -> str | None:
    return sids[0] if len(sids) == 1 else None


def _disk_set(
    disks: list[AnyDisk],
    use: _Use | None,
    confirmed: Mapping[AnyDisk, _Use],
    placing: Placing,
    gap: Gap,
    unknown_sizes: set[int | None],
) -> DiskSet:
    luns = frozenset(disk.lun for disk in disks if disk in confirmed)
    areas: tuple[Area, ...] = ()
    if use:
        roles: tuple[Role, ...] = ("log", "data") if use.role == "data-and-log" else (use.role,)
        sids: Sequence[str | None] = [use.sid] if use.sid else placing.sids or [None]
        is_guess = len(luns) < len(disks)
        areas = tuple(Area(role, use.database, sid, suspected=is_guess) for role in roles for sid in sids)
    sizes = [disk.size_gib or 0 for disk in disks]
    size = sum(sizes) << 30 if all(sizes) else None
    # Data and log are taken to be striped, which is the best case for their speed.
    is_striped = any(area.role in DATA_AND_LOG for area in areas)
    # While an operator confirms disks one by one, the others of that size may still belong to the volume.
    may_lack_disks = bool(use and not use.word and unknown_sizes.intersection(sizes))
    key = name_disks(disks)
    return DiskSet(
        key=key,
        source=key,
        stores=tuple(disks),
        areas=areas,
        size_bytes=size,
        segments=(Segment(None, len(disks), None, size, tuple(disks)),) if is_striped else (),
        chain_gap=gap if may_lack_disks or (len(disks) > 1 and not is_striped) else None,
        use=(use.word or use.role) if use else None,
        confirmed=luns,
    )


def _guesses(vm: AzureVm, disks: list[AnyDisk], placing: Placing) -> dict[AnyDisk, _Use]:
    # A tag that is handed down to every disk, such as Purpose=SAP, tells nothing of any one.
    tags = [set(disk.azure.tags) for disk in disks if disk.azure]
    common = {*vm.tags, *(set.intersection(*tags) if len(tags) > 1 else ())}
    uses = {disk: use for disk in disks if disk.azure and (use := _use_of(vm, disk.azure, common, placing.sids))}
    plain = {
        disk
        for disk, use in uses.items()
        if _PLAIN_WORD.fullmatch(use.word) and (not use.database or use.role == "shared")
    }
    roles = {use.role for use in uses.values()}
    has_sure_word = any(use.role in DATA_AND_LOG for disk, use in uses.items() if disk not in plain)
    if placing.tier == "application" and not has_sure_word and not roles >= {"data", "log", "shared"}:
        uses |= {disk: _Use("sap", uses[disk].word, sid=uses[disk].sid) for disk in plain}
    elif not has_sure_word and "log" not in roles:
        # Many templates call every disk data, whatever it holds.
        is_every_disk = roles == {"data"} and len(uses) == len(disks)
        if is_every_disk or placing.tier != "database":
            uses = {disk: use for disk, use in uses.items() if disk not in plain}
    database = _database(vm, uses.values(), placing)
    return {disk: use._replace(database=None if use.role == "sap" else database) for disk, use in uses.items()}


def _database(vm: AzureVm, uses: Iterable[_Use], placing: Placing) -> Database | None:
    # A disk called shared is the weakest hint, since other databases may have one too.
    named = [use.database for use in sorted(uses, key=lambda use: use.role == "shared")]
    hints = (placing.database, "mssql" if vm.has_sql_image else None, *named)
    return next((each for each in hints if each and each != ("hana" if vm.is_windows else "mssql")), None)


def _use_of(vm: AzureVm, disk: AzureDisk, common_tags: set[tuple[str, str]], sids: Sequence[str]) -> _Use | None:
    tags = tuple(tag for tag in disk.tags if tag not in common_tags)
    # The VM's own name may hold any word, and every one of its disks repeats it.
    name = _words(disk.name or "")
    if own := _words(vm.name or ""):
        name = f"-{name}-".replace(f"-{own}-", "-", 1).strip("-")
    # Some names put nothing between the VM's name or the SID and the role, as in PRDLog01.
    shortened = (name.removeprefix(each.lower()) for each in (own, *sids))
    for text in (*(_words(value) for _, value in values_of(tags, USE_TAGS)), name, *shortened):
        for role, database, pattern in _PATTERNS:
            if found := pattern.search(text):
                of_ase: Database | None = "ase" if found[1].startswith("saplog-") else None
                named = database_named(text[: found.start(1)]) or database_named(text[found.end() :])
                own_sids = [sid for sid in sids if sid.lower() in text.split("-") or name == sid.lower() + text]
                return _Use(role, found[1].replace("-", ""), database or named or of_ase, _only(own_sids or sids))
    return None


def _words(text: str) -> str:
    return re.sub(r"[\W_]+", "-", text.lower()).strip("-")
