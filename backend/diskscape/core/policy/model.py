"""Settings for the landscape, an environment or one system. The narrowest scope that sets a value decides it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple, TypeVar

from diskscape.core.limits.vm import AddedSizes
from diskscape.core.model.areas import Area, Database, Role
from diskscape.core.model.levels import Environment, Severity
from diskscape.core.policy.off_hours import OffHours

T = TypeVar("T")


@dataclass(frozen=True)
class Setting:
    """A figure of a rule that the policy can change."""

    rule: str
    key: str
    default: float
    meaning: str
    stricter: Literal["higher", "lower"] = "higher"
    """Which value holds where systems with different ones share a volume."""
    least: float = 0
    most: float = 1_000_000
    not_above: str | None = None
    """The key of another of the rule's settings."""


@dataclass(frozen=True)
class RulePolicy:
    enabled: bool | None = None
    severities: Mapping[Severity, Severity] = field(default_factory=dict)
    """By the severity that the rule itself gives."""
    settings: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class PathPattern:
    mount: str
    host: str = "*"
    sid: str | None = None
    role: Role | None = None
    database: Database | None = None


@dataclass(frozen=True)
class PolicyScope:
    rules: Mapping[str, RulePolicy] = field(default_factory=dict)
    cache: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The allowed settings by role key, the preferred one first."""
    vg_names: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    lv_names: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    paths: tuple[PathPattern, ...] = ()
    off_hours: OffHours | None = None


def role_keys(area: Area) -> tuple[str, ...]:
    """The keys under which a scope can speak of an area, such as ase-data and data, narrowest first."""
    return (f"{area.database}-{area.role}", area.role) if area.database else (area.role,)


class SystemPolicy(NamedTuple):
    """What holds for one SID."""

    scopes: tuple[PolicyScope, ...] = ()
    """Narrowest first."""

    @property
    def off_hours(self) -> OffHours | None:
        return next((scope.off_hours for scope in self.scopes if scope.off_hours), None)

    def is_on(self, rule: str) -> bool:
        return _first((each.enabled for each in self._of(rule)), True)

    @property
    def rules_off(self) -> set[str]:
        return {rule for scope in self.scopes for rule in scope.rules if not self.is_on(rule)}

    def severity(self, rule: str, given: Severity) -> Severity:
        return _first((each.severities.get(given) for each in self._of(rule)), given)

    def setting(self, setting: Setting) -> float:
        return _first((each.settings.get(setting.key) for each in self._of(setting.rule)), setting.default)

    def for_area(self, part: Literal["cache", "vg_names", "lv_names"], area: Area) -> tuple[str, ...] | None:
        tables: list[Mapping[str, tuple[str, ...]]] = [getattr(scope, part) for scope in self.scopes]
        return next((table[key] for table in tables for key in role_keys(area) if key in table), None)

    def _of(self, rule: str) -> Iterator[RulePolicy]:
        return (scope.rules[rule] for scope in self.scopes if rule in scope.rules)


@dataclass(frozen=True)
class Discovery:
    """An organisation's own signs of SAP. They count beside the usual ones, and go before them."""

    sid_tags: tuple[str, ...] = ()
    environment_tags: tuple[str, ...] = ()
    landscape_tags: tuple[str, ...] = ()
    vm_names: tuple[str, ...] = ()
    resource_groups: tuple[str, ...] = ()


@dataclass(frozen=True)
class Policy:
    landscape: PolicyScope = field(default_factory=PolicyScope)
    environments: Mapping[Environment, PolicyScope] = field(default_factory=dict)
    systems: Mapping[str, PolicyScope] = field(default_factory=dict)
    """By SID, or by LANDSCAPE/SID for one of several copies. The landscape's name is casefolded."""
    vm_sizes: AddedSizes = field(default_factory=dict)
    discovery: Discovery = Discovery()

    @cached_property
    def rules_named(self) -> frozenset[str]:
        """Every other rule is as it comes, for every system."""
        scopes = (self.landscape, *self.environments.values(), *self.systems.values())
        return frozenset(rule for scope in scopes for rule in scope.rules)


@dataclass(frozen=True)
class HostPolicy:
    """The policy as seen from one landscape, in which each SID has an environment."""

    policy: Policy = field(default_factory=Policy)
    landscape: str = "default"
    environments: Mapping[str, Environment] = field(default_factory=dict)

    def environment(self, sid: str | None) -> Environment:
        return self.environments.get(sid or "", "production")

    def of(self, sid: str | None) -> SystemPolicy:
        policy = self.policy
        scopes = (
            policy.systems.get(f"{self.landscape.casefold()}/{sid}"),
            policy.systems.get(sid or ""),
            policy.environments.get(self.environment(sid)),
            policy.landscape,
        )
        return SystemPolicy(tuple(filter(None, scopes)))


def _first(values: Iterable[T | None], default: T) -> T:
    return next((value for value in values if value is not None), default)
