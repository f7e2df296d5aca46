"""The automatic items of the checklist. Every rule belongs to one."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ItemDefinition:
    id: str
    title: str
    rules: tuple[str, ...]


def _item(item_id: str, title: str, rules: str) -> ItemDefinition:
    return ItemDefinition(item_id, title, tuple(rules.split()))


CACHE = _item("cache", "Cache settings", "cache-setting cache-mixed disk-unmapped azure-disagrees")
FRESH = _item("fresh-reports", "Fresh reports from every host", "host-silent")
BENCHMARKS = _item("benchmarks", "A current benchmark of each data and log volume", "benchmark-short log-latency")
AUTOMATIC = (
    CACHE,
    _item("os-disk", "OS disk", "os-disk-cache on-os-disk"),
    _item("write-accelerator", "Write Accelerator", "write-accelerator-missing write-accelerator-misused"),
    _item(
        "disk-types",
        "Disk types and health",
        "disk-type disk-mixed on-temporary-disk disk-unused sector-size device-errors",
    ),
    _item(
        "striping",
        "LVM and striping",
        "no-volume-manager single-disk-data not-striped stripe-broken stripe-size guest-raid "
        "naming-standard queue-depth",
    ),
    _item(
        "areas",
        "Separated areas, with room",
        "data-log-share-disk area-not-separated hadr-queue-size volume-vanished capacity",
    ),
    _item(
        "file-systems",
        "File systems, fstab and Linux settings",
        "filesystem-type barriers-unsafe barriers-on fstab-option-rejected fstab-missing fstab-not-mounted "
        "fstab-unstable-name fstab-nofail nfs-options io-scheduler io-timeout fstrim-active",
    ),
    _item("vm-limits", "VM limits and sizing", "vm-limit vm-disk-slots hana-throughput hana-sizing"),
    _item("networking", "Accelerated networking", "accelerated-networking"),
    _item("replicas", "Matching replicas", "replica-mismatch"),
    FRESH,
    BENCHMARKS,
)
