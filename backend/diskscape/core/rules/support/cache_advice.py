"""Which host cache settings suit each role, and the one setting to advise for each disk."""

from collections import Counter, defaultdict
from typing import NamedTuple

from diskscape.core.model import gaps
from diskscape.core.model.areas import Area, Role
from diskscape.core.model.azure import NEVER_CACHED, NONE, PREMIUM_V1, READ_ONLY, READ_WRITE, SMALLEST_UNCACHEABLE_GIB
from diskscape.core.model.gaps import Gap
from diskscape.core.model.levels import Severity
from diskscape.core.model.outcome import DiskChange
from diskscape.core.model.stores import Disk
from diskscape.core.model.volumes import DiskGroup, Volume
from diskscape.core.rules.support.inputs import RuleInput, once_per_host

UNKNOWN_ROLE = Area("other")


class Guidance(NamedTuple):
    allowed: tuple[str, ...]
    """The preferred setting first."""
    read_write: Severity

    def severity(self, caching: str | None) -> Severity:
        return self.read_write if caching == READ_WRITE else "warning"


_EITHER = (NONE, READ_ONLY)
_BY_ROLE: dict[Role, Guidance] = {
    "log": Guidance((NONE,), "critical"),
    "data": Guidance(_EITHER, "critical"),
    "system": Guidance(_EITHER, "critical"),
    "hadr-queue": Guidance(_EITHER, "critical"),
    "archive": Guidance(_EITHER, "critical"),
    "shared": Guidance((READ_ONLY,), "warning"),
    "temp": Guidance(_EITHER, "warning"),
    "backup": Guidance(_EITHER, "warning"),
    "home": Guidance((READ_ONLY, NONE), "info"),
    "sap": Guidance((READ_ONLY, NONE), "info"),
    "other": Guidance(_EITHER, "warning"),
}
_READ_CACHED_DATA = Guidance((READ_ONLY,), "critical")


def default_guidance(area: Area) -> Guidance:
    if area.role == "data" and area.database in ("ase", "db2", "maxdb"):
        return _READ_CACHED_DATA
    if area.role in ("data", "temp") and area.database == "mssql":
        return _BY_ROLE[area.role]._replace(allowed=(READ_ONLY, NONE))
    return _BY_ROLE[area.role]


def cannot_be_cached(disk: Disk) -> bool | None:
    """None if the disk's type or size is not known."""
    if disk.azure is None:
        return None
    size_gib = disk.size_gib or 0
    if disk.azure.shared or disk.azure.storage_type in NEVER_CACHED or size_gib >= SMALLEST_UNCACHEABLE_GIB:
        return True
    return False if size_gib and disk.azure.storage_type else None


def hana_logs(volume: Volume) -> tuple[Area, ...]:
    return tuple(area for area in volume.areas_with("log") if area.database == "hana")


def holds_redo_with_data(volume: Volume) -> bool:
    return isinstance(volume, DiskGroup) and volume.holds_redo and not volume.areas_with("log")


def lacks_write_accelerator(disk: Disk) -> bool:
    facts = disk.azure
    return bool(facts and facts.storage_type in PREMIUM_V1 and not facts.write_accelerator and not facts.shared)


def guidance(inputs: RuleInput, area: Area) -> Guidance:
    """An area with no SID must suit the policy of every SID on the host."""
    default = default_guidance(area)
    first, *others = (policy.for_area("cache", area) or default.allowed for policy in inputs.policies([area]))
    return default._replace(allowed=tuple(each for each in first if all(each in other for other in others)) or (NONE,))


class CacheAdvice:
    """Looks at the whole host, so that no two findings advise different settings for one disk."""

    def __init__(self, inputs: RuleInput) -> None:
        self._inputs, self._on_m_v3 = inputs, inputs.host.vm.is_m_v3
        self._areas: dict[int | None, set[Area]] = defaultdict(set)
        self._neighbours: dict[int | None, set[Disk]] = defaultdict(set)
        self._guidance: dict[tuple[object, ...], Guidance] = {}
        self._suitable: dict[Disk, tuple[str, ...]] = {}
        self._advised: dict[Disk, str] = {}
        self._accelerate: dict[Disk, bool] = {}
        for volume in inputs.host.volumes:
            for disk in volume.data_disks:
                self._areas[disk.lun].update(area for area in volume.areas if area.role != "other")
        for disks in {volume.data_disks for volume in inputs.host.volumes if volume.is_identified}:
            for disk in disks:
                self._neighbours[disk.lun].update(disks)
        self._log_luns = {lun for lun, areas in self._areas.items() if any(area.role == "log" for area in areas)}
        for volume in inputs.host.volumes:
            self._accelerate |= self._accelerator_changes(volume)

    def areas_judged(self, volume: Volume | None, disk: Disk) -> tuple[Area, ...]:
        """An unknown role is judged only on a disk that has no known one: one cause raises one alarm."""
        areas = volume.areas if volume else ()
        if known := tuple(area for area in areas if area.role != "other"):
            return known
        return (areas or (UNKNOWN_ROLE,)) if not self._areas[disk.lun] else ()

    def guidance(self, area: Area) -> Guidance:
        if (use := (area.role, area.database, area.sid)) not in self._guidance:
            self._guidance[use] = guidance(self._inputs, area)
        return self._guidance[use]

    def suitable(self, disk: Disk) -> tuple[str, ...]:
        """The settings that suit every role on the disk, the preferred one first."""
        if (settings := self._suitable.get(disk)) is None:
            settings = self._suitable[disk] = self._suiting_every_role(disk)
        return settings

    def _suiting_every_role(self, disk: Disk) -> tuple[str, ...]:
        if cannot_be_cached(disk):
            return (NONE,)
        rules = [
            self.guidance(area) for area in sorted(self._areas[disk.lun] or {UNKNOWN_ROLE}, key=lambda area: area.order)
        ]
        common = tuple(setting for setting in rules[0].allowed if all(setting in rule.allowed for rule in rules))
        return tuple(dict.fromkeys((NONE, *common))) if self._on_m_v3 or not common else common

    def offended(self, volume: Volume | None, disk: Disk) -> tuple[Area, ...]:
        """The areas of a volume for which the disk's setting is wrong."""
        if disk.caching is None or disk.caching in self.suitable(disk):
            return ()
        if disk.caching == NONE and cannot_be_cached(disk) is None:
            return ()
        return tuple(
            area for area in self.areas_judged(volume, disk) if disk.caching not in self.guidance(area).allowed
        )

    def gap_of(self, disk: Disk) -> Gap | None:
        if disk.azure and disk.caching is None:
            return gaps.AZURE_FACT_UNKNOWN(
                f"Azure gives no known cache setting for {disk.label}", f"{disk.key} caching"
            )
        if disk.caching == NONE and NONE not in self.suitable(disk) and cannot_be_cached(disk) is None:
            return gaps.AZURE_FACT_UNKNOWN(
                f"the type or size of {disk.label} is not known, so neither is whether it can be cached",
                f"{disk.key} size",
            )
        return None

    def advised(self, disk: Disk) -> str:
        """The suitable setting that also suits the disk's neighbours and that most of them have already."""
        if disk not in self._advised:
            neighbours = self._neighbours[disk.lun] or {disk}
            in_use = Counter(other.caching for other in neighbours)
            suits = Counter(setting for other in neighbours for setting in self.suitable(other))
            self._advised[disk] = max(self.suitable(disk), key=lambda setting: (suits[setting], in_use[setting]))
        return self._advised[disk]

    def holds_log(self, disk: Disk) -> bool:
        return disk.lun in self._log_luns

    def change(self, disk: Disk) -> DiskChange:
        """Every fix for a disk sets it to this, so that fixes can be run in any order."""
        accelerate = self._accelerate.get(disk)
        caching = self.advised(disk)
        # Azure refuses ReadWrite while Write Accelerator is on.
        refused = caching == READ_WRITE and (disk.accelerated if accelerate is None else accelerate)
        return DiskChange(disk, NONE if refused else caching, accelerate)

    def _accelerator_changes(self, volume: Volume) -> dict[Disk, bool]:
        inputs, disks, logs = self._inputs, volume.data_disks, volume.areas_with("log")
        if holds_redo_with_data(volume):
            return {}
        on = [disk for disk in disks if disk.accelerated]
        partly = 0 < len(on) < len(disks)
        tidy = inputs.is_on("write-accelerator-misused", volume.areas)
        if logs:
            needed = hana_logs(volume) and inputs.is_on("write-accelerator-missing", logs)
            wanted = (needed or (partly and tidy)) and (inputs.host.vm.is_m_family or not inputs.host.vm.size)
            return {disk: True for disk in disks if wanted and lacks_write_accelerator(disk)}
        misused = tidy and (partly or volume.areas_with("data"))
        return {disk: False for disk in on if misused and not self.holds_log(disk)}


cache_advice = once_per_host(CacheAdvice)
