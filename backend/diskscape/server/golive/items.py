"""The automatic items of the checklist. Each rule names the one that it belongs to."""

from dataclasses import dataclass

from diskscape.core.rules import catalogue
from diskscape.core.rules.support.rule import ChecklistItem


@dataclass(frozen=True)
class ItemDefinition:
    id: str
    title: str
    rules: tuple[str, ...]


def _item(item_id: ChecklistItem, title: str) -> ItemDefinition:
    return ItemDefinition(item_id, title, tuple(rule.id for rule in catalogue().values() if rule.checklist == item_id))


CACHE = _item("cache", "Cache settings")
FRESH = _item("fresh-reports", "Fresh reports from every host")
BENCHMARKS = _item("benchmarks", "A current benchmark of each data and log volume")
AUTOMATIC = (
    CACHE,
    _item("os-disk", "OS disk"),
    _item("write-accelerator", "Write Accelerator"),
    _item("disk-types", "Disk types and health"),
    _item("striping", "LVM and striping"),
    _item("areas", "Separated areas, with room"),
    _item("file-systems", "File systems, fstab and Linux settings"),
    _item("vm-limits", "VM limits and sizing"),
    _item("networking", "Accelerated networking"),
    _item("replicas", "Matching replicas"),
    FRESH,
    BENCHMARKS,
)
