"""What a policy file may hold, as Pydantic models. Each refusal names its cure."""

import re
from collections.abc import Collection, Mapping, Sequence
from datetime import time
from difflib import get_close_matches
from functools import cache
from typing import Annotated, Any, Self, TypeVar, get_args
from zoneinfo import ZoneInfo

import pydantic
from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator
from pydantic_core import PydanticCustomError

from diskscape.core.limits.vm import SIZE_FIGURES
from diskscape.core.model.areas import DATABASE_NAMES, ROLE_NAMES, SID_PATTERN, Database, Role
from diskscape.core.model.azure import CACHE_SETTINGS
from diskscape.core.model.levels import Environment, Severity
from diskscape.core.policy.model import Discovery, PathPattern, Policy, PolicyScope, RulePolicy, Setting
from diskscape.core.policy.off_hours import DAYS, OffHours
from diskscape.core.policy.patterns import with_sid
from diskscape.core.sources.capture.text import printable

FORMAT = 1
ROLE_KEYS = (*ROLE_NAMES, *(f"{db}-{role}" for db in DATABASE_NAMES for role in ROLE_NAMES if role != "sap"))
KnownRules = Mapping[str, Sequence[Setting]]
T = TypeVar("T")
_NO_KEY, _NO_VALUE = "there is no such key", "{} is not allowed here"


def _refusal(cause: str, *keys: str | int) -> PydanticCustomError:
    """`keys` lead from the value that is being checked to the fault."""
    return PydanticCustomError("policy", "{cause}", {"cause": printable(cause), "keys": keys})


def _or_else(cure: str) -> pydantic.WrapValidator:
    """Plain words in place of whatever the checks before it would say."""

    def validate(value: object, check: pydantic.ValidatorFunctionWrapHandler) -> object:
        try:
            return check(value)
        except (ValueError, LookupError, OSError):
            raise _refusal(cure) from None

    return pydantic.WrapValidator(validate)


def _known(given: T, known: Collection[str], fault: str, *keys: str) -> T:
    if given in (names := list(known)):
        return given
    close = get_close_matches(text := str(given)[:100], names, 1)
    hint = f"Did you mean {close[0]}?" if close else f"Use one of: {', '.join(names[:12])}{', ..' * (len(names) > 12)}."
    raise _refusal(f"{fault.format(text)}. {hint}", *keys)


def _one_of(known: Collection[str], fault: str = _NO_VALUE) -> BeforeValidator:
    return BeforeValidator(lambda given: _known(given, known, fault))


def _matching(pattern: str) -> Any:
    return Field(pattern=re.compile(rf"\A(?:{pattern})\Z"))


def _number(least: float, most: float) -> Any:
    cure = f"it must be a number from {least:,} to {most:,}, without quotes"
    return Annotated[int | float, Field(ge=least, le=most), _or_else(cure)]


def _whole(number: float) -> int:
    if number % 1:
        raise _refusal("it must be a whole number")
    return int(number)


def _glob(text: str) -> str:
    if printable(text) != text:
        raise _refusal(_ONE_LINE)
    if re.search("[{}<>]", with_sid(text, None)):
        raise _refusal("the only placeholders are {SID} and {sid}, and the wildcards are *, ? and [0-9]")
    return text


_ONE_LINE = "it must be one line of text, of at most 200 characters"
# A key that is left out is checked too, so that its refusal says what to write.
_NEEDED = Field(None, validate_default=True)
_Several = Annotated[list[T], BeforeValidator(lambda given: given if isinstance(given, list) else [given])]
_ByRole = dict[Annotated[str, _one_of(ROLE_KEYS, _NO_KEY)], Annotated[_Several[T], Field(min_length=1)]]
_Glob = Annotated[str, Field(min_length=1, max_length=200), _or_else(_ONE_LINE), AfterValidator(_glob)]
_Severity = Annotated[Severity, _one_of(get_args(Severity))]
_A_TIME = 'give a time of day in quotes, such as "06:30"'
_Time = Annotated[str, _matching("([01][0-9]|2[0-3]):[0-5][0-9]"), _or_else(_A_TIME)]
_A_SID = "a SID is three capitals or digits and starts with a letter, such as PRD"
_A_SYSTEM = 'name a system by its SID in capitals, as PRD, or as "LANDSCAPE/PRD"'
_System = Annotated[str, _matching(rf"(.{{1,100}}/)?{SID_PATTERN}"), _or_else(_A_SYSTEM)]
_A_SIZE = "give the size's full name, such as Standard_E32ds_v5"
_SizeName = Annotated[str, _matching(r"(?i:standard_[\w-]{1,60})"), _or_else(_A_SIZE)]
_A_FORMAT = f"the file must start with `format = {FORMAT}`"
_A_ZONE = 'name a time zone, such as "Europe/Berlin" or "UTC"'


class _Table(pydantic.BaseModel, strict=True):
    @model_validator(mode="before")
    @classmethod
    def _keys(cls, table: object) -> object:
        """`extra="forbid"` would not name the key that was meant."""
        for key, value in table.items() if isinstance(table, dict) else ():
            _known(key, cls.model_fields, _NO_KEY, key)
            if value is None:
                raise _refusal("give a value, or leave the key out", key)
        return table


class _Rule(_Table):
    """The model of each rule adds its settings to this."""

    enabled: bool | None = None
    severity: dict[_Severity, _Severity] = {}

    @field_validator("severity", mode="before")
    @classmethod
    def _one_for_all(cls, given: object) -> object:
        if isinstance(given, dict):
            return given
        return dict.fromkeys(get_args(Severity), _known(given, get_args(Severity), _NO_VALUE))

    @model_validator(mode="after")
    def _ranges(self) -> Self:
        figures = dict(self)
        for key, figure in self.policy().settings.items():
            least, most = key.replace("_max_", "_min_"), key.replace("_min_", "_max_")
            if not figures.get(least, figure) <= figure <= figures.get(most, figure):
                raise _refusal(f"{least} would be above {most}; give both", key)
        return self

    def policy(self) -> RulePolicy:
        figures = self.model_dump(exclude_unset=True, exclude={"enabled", "severity"})
        return RulePolicy(self.enabled, self.severity, figures)


@cache
def _rules_with(*settings: Setting) -> pydantic.TypeAdapter[Any]:
    fields: dict[str, Any] = {each.key: (_number(each.least, each.most), each.default) for each in settings}
    rule: Any = pydantic.create_model("Rule", __base__=_Rule, **fields)
    return pydantic.TypeAdapter(dict[str, rule])


class _Path(_Table):
    mount: _Glob = _NEEDED
    host: _Glob = "*"
    sid: Annotated[str, _matching(SID_PATTERN), _or_else(_A_SID)] | None = None
    role: Annotated[Role, _one_of(ROLE_NAMES)] | None = None
    database: Annotated[Database, _one_of(DATABASE_NAMES)] | None = None

    @model_validator(mode="after")
    def _usable(self) -> Self:
        if not self.mount.startswith("/"):
            raise _refusal("it must start with /", "mount")
        if "**" in self.mount:
            raise _refusal("** is not supported; * stands for one folder or a part of its name", "mount")
        if self.role not in (None, "sap", "other") and not self.database:
            raise _refusal("give `database` too, since the right cache setting depends on it", "role")
        self.mount = self.mount.rstrip("/") or "/"
        return self


class _OffHours(_Table):
    timezone: Annotated[str, AfterValidator(lambda name: ZoneInfo(name).key), _or_else(_A_ZONE)] = _NEEDED
    start: _Time | None = None
    end: _Time | None = None
    days: _Several[Annotated[str, _one_of(DAYS)]] = []

    @model_validator(mode="after")
    def _both_times(self) -> Self:
        if bool(self.start) != bool(self.end):
            raise _refusal(_A_TIME, "end" if self.start else "start")
        return self

    def policy(self) -> OffHours:
        start, end = (time.fromisoformat(each) if each else None for each in (self.start, self.end))
        return OffHours(self.timezone, start, end, tuple(self.days))


class _Scope(_Table):
    rules: dict[str, Any] = {}
    cache: _ByRole[Annotated[str, _one_of(CACHE_SETTINGS)]] = {}
    vg_names: _ByRole[_Glob] = {}
    lv_names: _ByRole[_Glob] = {}
    paths: list[_Path] = []
    off_hours: _OffHours | None = None

    @field_validator("rules")
    @classmethod
    def _each_rule(cls, tables: dict[str, Any], info: pydantic.ValidationInfo) -> dict[str, RulePolicy]:
        known: KnownRules = info.context or {}
        readers = {rule: _rules_with(*known[_known(rule, known, _NO_KEY, rule)]) for rule in tables}
        return {rule: readers[rule].validate_python({rule: table})[rule].policy() for rule, table in tables.items()}

    def policy(self) -> PolicyScope:
        return PolicyScope(
            rules=self.rules,
            cache={role: tuple(dict.fromkeys(allowed)) for role, allowed in self.cache.items()},
            vg_names={role: tuple(names) for role, names in self.vg_names.items()},
            lv_names={role: tuple(names) for role, names in self.lv_names.items()},
            paths=tuple(PathPattern(**dict(path)) for path in self.paths),
            off_hours=self.off_hours.policy() if self.off_hours else None,
        )


def _one_sid(pattern: str) -> str:
    if pattern.count("{") > 1:
        raise _refusal("write {SID} only once, and ??? where the name repeats it")
    return pattern


_TagName = Annotated[str, _matching(r"(?=.*[^\s_-]).{1,200}"), _or_else("give the name of a tag, in quotes")]
_NamePattern = Annotated[_Glob, AfterValidator(_one_sid)]


class _Discovery(_Table):
    sid_tags: _Several[_TagName] = []
    environment_tags: _Several[_TagName] = []
    landscape_tags: _Several[_TagName] = []
    vm_names: _Several[_NamePattern] = []
    resource_groups: _Several[_NamePattern] = []


def _size_figure(key: str) -> Any:
    number = _number(0 if key == "max_wa_disks" else 1, 10_000_000)
    return Annotated[number, AfterValidator(_whole)] if key.endswith(("_iops", "_disks")) else number


_FIGURES: dict[str, Any] = {key: (_size_figure(key), None) for key in SIZE_FIGURES}
_Size = pydantic.create_model("Size", __base__=_Table, **_FIGURES)


class PolicyFile(_Table):
    """The context of its validation is the `KnownRules`."""

    format: Annotated[int, Field(ge=FORMAT, le=FORMAT), _or_else(_A_FORMAT)] = _NEEDED
    landscape: _Scope = _Scope()
    environments: dict[Annotated[Environment, _one_of(get_args(Environment), _NO_KEY)], _Scope] = {}
    systems: dict[_System, _Scope] = {}
    vm_sizes: dict[_SizeName, _Size] = {}
    discovery: _Discovery = _Discovery()

    @field_validator("systems", "vm_sizes")
    @classmethod
    def _once(cls, tables: dict[str, T], info: pydantic.ValidationInfo) -> dict[str, T]:
        fold = str.casefold if info.field_name == "systems" else str.lower
        first: dict[str, str] = {}
        for name in tables:
            if (other := first.setdefault(fold(name), name)) != name:
                raise _refusal(f"it is the same as {other}, since letter case is ignored; join the two sections", name)
        return tables

    @model_validator(mode="after")
    def _sids_of_paths(self) -> Self:
        scopes: dict[tuple[str, ...], _Scope] = {("landscape",): self.landscape}
        scopes |= {("environments", name): scope for name, scope in self.environments.items()}
        scopes |= {("systems", name): scope for name, scope in self.systems.items()}
        for keys, scope in scopes.items():
            owner = keys[1][-3:] if keys[0] == "systems" else None
            for index, path in enumerate(scope.paths):
                if owner and path.sid not in (None, owner):
                    raise _refusal(f"a pattern of {owner} cannot give another SID", *keys, "paths", index, "sid")
                if not (path.role or path.database or path.sid or owner or "{" in path.mount):
                    raise _refusal("give a SID, a role or a database", *keys, "paths", index)
        return self

    def policy(self) -> Policy:
        environments = self.environments
        return Policy(
            landscape=self.landscape.policy(),
            environments={name: environments[name].policy() for name in get_args(Environment) if name in environments},
            systems={name[:-3].casefold() + name[-3:]: scope.policy() for name, scope in self.systems.items()},
            vm_sizes={name.lower(): size.model_dump(exclude_unset=True) for name, size in self.vm_sizes.items()},
            discovery=Discovery(**{key: tuple(values) for key, values in self.discovery}),
        )
