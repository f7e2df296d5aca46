"""Phrases that several rules build from disks and areas."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from typing import TypeVar

from diskscape.core.model.areas import Area
from diskscape.core.model.stores import Disk, NfsShare

D = TypeVar("D", bound=Disk)
_MOST_NAMED, _LONGEST_LIST = 30, 2000
_TYPE_NAMES = {
    "Standard_LRS": "Standard HDD",
    "StandardSSD_LRS": "Standard SSD",
    "StandardSSD_ZRS": "zone-redundant Standard SSD",
    "Premium_LRS": "Premium SSD",
    "Premium_ZRS": "zone-redundant Premium SSD",
    "PremiumV2_LRS": "Premium SSD v2",
    "UltraSSD_LRS": "Ultra",
}


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def name_disks(disks: Iterable[Disk]) -> str:
    disks = list(disks)
    if len(disks) > 1 and all(disk.kind == "data" for disk in disks):
        return "LUNs " + ", ".join(str(disk.lun) for disk in disks)
    return ", ".join(disk.label for disk in disks)


def name_stores(stores: Iterable[Disk | NfsShare]) -> str:
    stores = list(stores)
    return name_disks(each for each in stores if isinstance(each, Disk)) or ", ".join(each.label for each in stores)


def first_few(names: Sequence[str]) -> Sequence[str]:
    """A list that each of many findings repeats must not grow with the host."""
    return names[: max(bisect(list(accumulate(map(len, names[:_MOST_NAMED]))), _LONGEST_LIST), 1)]


def name_some(names: Sequence[str]) -> str:
    more = len(names) - len(named := first_few(names))
    return ", ".join(named) + f" and {more} more" * (more > 0)


def name_areas(areas: Iterable[Area]) -> str:
    return " and ".join(dict.fromkeys(area.label for area in areas))


def per_disk(disks: Iterable[D], describe: Callable[[D], str | None]) -> str:
    """The one description that fits all the disks, else each with the disks that it fits."""
    groups: dict[str, list[Disk]] = defaultdict(list)
    for disk in disks:
        groups[describe(disk) or "unknown"].append(disk)
    if len(groups) == 1:
        return next(iter(groups))
    return "; ".join(f"{text} on {name_disks(members)}" for text, members in groups.items())


def name_size(size_bytes: float) -> str:
    gib = size_bytes / (1 << 30)
    return f"{gib:,.0f} GiB" if gib >= 10 else f"{gib:.1f} GiB"


def name_type(storage_type: str | None) -> str:
    return _TYPE_NAMES.get(storage_type or "", storage_type or "an unknown type")
