"""Recognises a VM of SAP by what Azure says of it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import TypeVar

from diskscape.core.model.areas import SID_PATTERN, Database
from diskscape.core.model.azure import AzureVm, Tags
from diskscape.core.model.levels import Environment
from diskscape.core.model.sap_paths import NOT_SYSTEMS
from diskscape.core.model.signs import DATABASE_TAGS, SID_TAGS, TIER_TAGS, Placing, Sign, Tier, tag_name
from diskscape.core.policy.model import Discovery

T = TypeVar("T")

ENVIRONMENT_TAGS = ("sapenvironment", "sapenv", "environment", "env", "stage")
_LANDSCAPE_TAGS = ("saplandscape", "landscape")
_LONGEST_LANDSCAPE = 100
# Names that SAP's installer refuses, and what people write where a tag is compulsory.
_RESERVED = (
    "ADD ALL AMD AND ANY ASC COM DBA END EPS FOR GID IBM INT KEY LOG MON NIX NOT OFF OMS RAW ROW SAP SET SGA SHG"
)
_NO_SIDS = {*NOT_SYSTEMS, *f"{_RESERVED} SID SQL UID USR VAR TBD TBC TBA NIL NON YES XXX".split()}
# In each of these tables, the first match wins.
_ENVIRONMENTS: dict[Environment, str] = {
    "qa": r"(?:non|pre) ?pro?d\w*|qas?|qua|quality|test\w*|tst|uat|stag(?:e|ing)|acceptance",
    "production": r"pro?d|produ[ck]ti\w+|live",
    "development": r"dev|develop\w*",
    "sandbox": r"sbx|snd|sand ?box|poc|lab",
}
_TIERS: dict[Tier, str] = {
    "application": r"(?:apps?|application|a?scs|web)(?![a-z])|(?<![a-z])(?:ers|pas|aas)(?![a-z])",
    "database": r"db(?![a-z])|database|hana|oracle|sql|sybase",
}
_DATABASES: dict[Database, str] = {
    "hana": r"hana|(?<![a-z])hdb(?![a-z])",
    "maxdb": r"maxdb|^ada$",
    "ase": r"sybase|(?<![a-z])(?:ase|syb)(?![a-z])",
    "oracle": r"oracle|(?<![a-z])(?:ora|oradb|asm)(?![a-z])",
    # In a VM's name, db2 is mostly the second database node.
    "db2": r"^(?:ibm ?)?db[26](?: ?luw)?$",
    "mssql": r"(?<!my)(?<!postgre)sql|^mss$",
}
_SID = SID_PATTERN.lower()
_FRAMEWORK_VM = re.compile(
    rf"(?P<sid>{_SID})(?:(?P<application>app|scs|web)|db|d(?P<hana>{_SID}))(?:_z\d_)?\d\d(?P<tail>[a-z0-9]{{0,5}})$"
)
_FRAMEWORK_PREFIX = re.compile(rf"(?P<environment>[a-z0-9]+)-[a-z]{{4}}-\w+-(?P<sid>{_SID})(?:_|$)")
_FRAMEWORK_TAIL = re.compile(r"[lw][01]?[0-9a-f]{3}")


def recognise(
    vm: AzureVm, policy: Discovery, *, sap_center: Placing | None = None, administrator: Placing | None = None
) -> Sign | None:
    """The strongest sign gives the SIDs. What it does not tell comes from the next, from tags, or from the name."""
    signs = [*_told(administrator, sap_center), *_by_tag(vm, policy), *_by_pattern(vm, policy), *_by_framework(vm)]
    if not signs:
        return None
    told = [each for each in (administrator, sap_center) if each]
    tagged = _placing_by_tags(vm, policy)
    sources = [*told, tagged, *signs, _placing_by_name(vm)]
    # Azure Center for SAP solutions knows only Prod and NonProd, so a tag says more about the second.
    production: Environment | None = "production" if sap_center and sap_center.environment == "production" else None
    environments = [administrator.environment if administrator else None, production, tagged.environment]
    return replace(
        signs[0],
        sids=_first(each.sids for each in signs) or (),
        tier=_first(each.tier for each in sources),
        database=_first(each.database for each in sources),
        environment=_first([*environments, *(each.environment for each in signs)]),
        landscape=_first(each.landscape for each in sources),
    )


def placing_of(vm: AzureVm) -> Placing:
    """What can be told of a VM that is taken for one of SAP's although it shows no sign."""
    tagged, named = _placing_by_tags(vm, Discovery()), _placing_by_name(vm)
    return Placing(tier=tagged.tier or named.tier, database=tagged.database or named.database)


def sids_in(value: str) -> tuple[str, ...]:
    """Of a list such as "prd, qas" or "PRD/HDB (ERP)". Three letters amid other words are no SID."""
    found: list[str] = []
    for item in re.split(r"[,;/|+&]|\band\b", re.sub(r"\([^()]*\)", " ", value), flags=re.IGNORECASE):
        words = [word.strip("\"'[]").upper() for word in item.split()]
        if item.replace("\u00a0", " ").isascii() and all(map(_is_sid, words)):
            found += words
    return tuple(dict.fromkeys(found))


def environment_named(value: str) -> Environment | None:
    """Such as Production, PRD or NonProd. A VM that serves production and more counts as production."""
    items = (" ".join(re.findall(r"[^\W\d_]+", item)) for item in re.split(r"[,;/|+&]", value.lower()))
    found = [
        _first(name for name, words in _ENVIRONMENTS.items() if re.search(rf"\b(?:{words})\b", item)) for item in items
    ]
    return "production" if "production" in found else _first(found)


def database_named(text: str) -> Database | None:
    return _named(_DATABASES, text)


def values_of(tags: Tags, names: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each tag with one of these names, in the order of the names."""
    return ((name, value) for wanted in map(tag_name, names) for name, value in tags if tag_name(name) == wanted)


def _first(values: Iterable[T | None]) -> T | None:
    return next(filter(None, values), None)


def _named(table: Mapping[T, str], text: str) -> T | None:
    return _first(name for name, words in table.items() if re.search(words, text.strip().lower()))


def _is_sid(word: str) -> bool:
    return bool(re.fullmatch(SID_PATTERN, word)) and word not in _NO_SIDS


def _told(administrator: Placing | None, sap_center: Placing | None) -> Iterator[Sign]:
    if administrator:
        yield Sign(code="administrator", sentence="An administrator marked it as an SAP VM.", **vars(administrator))
    if sap_center:
        sentence = f"Azure Center for SAP solutions lists it under {', '.join(sap_center.sids) or 'an SAP system'}."
        yield Sign(code="sap-center", sentence=sentence, **vars(sap_center))


def _by_tag(vm: AzureVm, policy: Discovery) -> Iterator[Sign]:
    for name, value in values_of(vm.tags, (*policy.sid_tags, *SID_TAGS)):
        if sids := sids_in(value):
            yield Sign(code="sid-tag", sentence=f"Its tag {name} names {', '.join(sids)}.", sids=sids)


def _by_pattern(vm: AzureVm, policy: Discovery) -> Iterator[Sign]:
    names = (("name", vm.name, policy.vm_names), ("resource group", vm.resource_group, policy.resource_groups))
    for what, name, patterns in names:
        for pattern in patterns if name else ():
            if (sids := _match(pattern.lower(), (name or "").lower())) is not None:
                yield Sign(code="name-pattern", sentence=f"Its {what} matches {pattern} of the policy.", sids=sids)


def _match(pattern: str, name: str) -> tuple[str, ...] | None:
    """The SID that stands in the place of {sid}, if the pattern has that. None if the name does not match."""
    if "{sid}" not in pattern:
        return () if fnmatchcase(name, pattern) else None
    # Each place is tried with a mark, so that the pattern is compiled once and not for every three letters.
    marked = pattern.replace("{sid}", "\0")
    places = (at for at in range(len(name) - 2) if fnmatchcase(f"{name[:at]}\0{name[at + 3 :]}", marked))
    return _first((sid,) for at in places if _is_sid(sid := name[at : at + 3].upper()))


def _by_framework(vm: AzureVm) -> Iterator[Sign]:
    """A name as short as prdapp01 counts only if the framework's prefix names the same SID."""
    name = (vm.name or "").lower()
    if not (found := _FRAMEWORK_VM.search(name)) or not _is_sid(found["sid"].upper()):
        return
    prefixes = (_FRAMEWORK_PREFIX.match(each) for each in (name, (vm.resource_group or "").lower()))
    prefix = _first(each for each in prefixes if each and each["sid"] == found["sid"])
    if prefix or _FRAMEWORK_TAIL.fullmatch(found["tail"]):
        # On Windows, the framework installs no other database.
        is_windows_database = not found["application"] and found["tail"].startswith("w")
        yield Sign(
            code="framework-name",
            sentence="Its name is one that Microsoft's SAP deployment automation framework gives.",
            sids=(found["sid"].upper(),),
            tier="application" if found["application"] else "database",
            database="hana" if found["hana"] else "mssql" if is_windows_database else None,
            environment=environment_named(prefix["environment"]) if prefix else None,
        )


def _placing_by_tags(vm: AzureVm, policy: Discovery) -> Placing:
    def values(*names: str) -> list[str]:
        return [value for _, value in values_of(vm.tags, names)]

    landscapes = (" ".join(each.split()) for each in values(*policy.landscape_tags, *_LANDSCAPE_TAGS))
    return Placing(
        tier=_first(map(_tier_in_tag, values(*TIER_TAGS))),
        database=_first(map(database_named, values(*DATABASE_TAGS, *TIER_TAGS))),
        environment=_first(map(environment_named, values(*policy.environment_tags, *ENVIRONMENT_TAGS))),
        landscape=_first(each for each in landscapes if len(each) <= _LONGEST_LANDSCAPE),
    )


def _tier_in_tag(value: str) -> Tier | None:
    """One that names both, as "ASCS+DB" does, is of a VM with a database."""
    return "database" if re.search(r"\b(?:db|database)\b", value.lower()) else _named(_TIERS, value)


def _placing_by_name(vm: AzureVm) -> Placing:
    name = vm.name or ""
    return Placing(tier=_named(_TIERS, name), database="mssql" if vm.has_sql_image else database_named(name))
