"""What a VM's size allows all its disks together."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from diskscape.core.limits.tables import MB, Rate, Row, rate_in, vm_sizes
from diskscape.core.model import gaps
from diskscape.core.model.azure import AzureVm, SizeLimits
from diskscape.core.model.gaps import Gap

Origin = Literal["arm", "policy", "table"]
# The columns of vm-sizes.csv that an administrator can give for a size.
SIZE_FIGURES = (
    "memory_gib",
    "max_data_disks",
    "uncached_iops",
    "uncached_mbps",
    "burst_uncached_iops",
    "burst_uncached_mbps",
    "cached_iops",
    "cached_mbps",
    "burst_cached_iops",
    "burst_cached_mbps",
    "pv2_ultra_iops",
    "pv2_ultra_mbps",
    "max_wa_disks",
    "wa_iops",
)
AddedSizes = Mapping[str, Mapping[str, float]]
"""By the size's name in lower case, then by figure."""


@dataclass(frozen=True)
class Allowance:
    base: Rate = field(default_factory=Rate)
    burst: Rate = field(default_factory=Rate)


@dataclass(frozen=True)
class VmLimits:
    size: str | None = None
    origins: tuple[Origin, ...] = ()
    """Empty for a size of which nothing is known."""
    uncached: Allowance = field(default_factory=Allowance)
    cached: Allowance = field(default_factory=Allowance)
    premium_v2: Allowance = field(default_factory=Allowance)
    """The uncached limit for Premium SSD v2 and Ultra."""
    write_accelerator_iops: int | None = None
    max_write_accelerator_disks: int | None = None
    max_data_disks: int | None = None
    memory_gib: float | None = None

    def unknown(self, what: str) -> Gap:
        if self.size is None:
            return gaps.AZURE_UNKNOWN("the VM's size is not known")
        return gaps.VM_LIMIT_UNKNOWN(f"{what} of {self.size} is not known; an administrator can add it to the policy")


def vm_limits(vm: AzureVm, nvme: bool = False, added: AddedSizes | None = None) -> VmLimits:
    """Each figure comes from ARM, else from the policy, else from the table."""
    name = (vm.size or "").lower()
    parent, added = _parent(name), added or {}
    sources: dict[Origin, Mapping[str, object]] = {
        "table": _published(name, nvme) or _published(parent, nvme),
        "policy": added.get(name) or added.get(parent) or {},
        "arm": _stated(vm.limits or SizeLimits(), gives_rates=not (nvme and _differs_on_nvme(name, parent))),
    }
    row = {key: str(value) for source in sources.values() for key, value in source.items() if value not in (None, "")}
    uncached = Allowance(rate_in(row, "uncached_"), rate_in(row, "burst_uncached_"))
    return VmLimits(
        size=vm.size,
        origins=tuple(origin for origin in reversed(sources) if any(sources[origin].values())),
        uncached=uncached,
        cached=Allowance(rate_in(row, "cached_"), rate_in(row, "burst_cached_")),
        premium_v2=Allowance(rate_in(row, "pv2_ultra_").otherwise(uncached.base), rate_in(row, "pv2_ultra_burst_")),
        write_accelerator_iops=rate_in(row, "wa_").iops,
        max_write_accelerator_disks=int(row["max_wa_disks"]) if "max_wa_disks" in row else None,
        max_data_disks=int(row["max_data_disks"]) if "max_data_disks" in row else None,
        memory_gib=float(row["memory_gib"]) if "memory_gib" in row else None,
    )


def known_controllers(size: str) -> set[str]:
    """The table names a controller only where limits depend on it. Sizes from v6 on are taken to have no SCSI."""
    rows = vm_sizes().get(_parent(size.lower()), ())
    return {"NVMe"} if re.search(r"_v[6-9]$", size.lower()) else {row["controller"] for row in rows} - {"any"}


def lacks_temporary_disk(size: str) -> bool:
    """By its name: from v4 on (in the M family from v3), only a size with a d has one. Dasv4 and Easv4 have one too."""
    name = _parent(size.lower())
    without_d = re.fullmatch(r"standard_(?:[def]\d+[a-ce-z]*_v[4-9]|m\d+[a-ce-z]*(?:_\d+)?_v[3-9])", name)
    return bool(without_d) and not re.search(r"\das?_v4", name)


def _parent(name: str) -> str:
    """A size with fewer cores, such as E8-4s_v3, has the disk limits of its parent."""
    return re.sub(r"(?<=\d)-\d+", "", name)


def _published(name: str, nvme: bool) -> Row:
    rows = vm_sizes().get(name, [{}])
    return next((row for row in rows if row.get("controller") == ("NVMe" if nvme else "SCSI")), rows[0])


def _differs_on_nvme(*names: str) -> bool:
    """ARM states one uncached limit for a size, which is that of SCSI where the size takes both."""
    return any({"SCSI", "NVMe"} <= {row["controller"] for row in vm_sizes().get(name, ())} for name in names)


def _stated(limits: SizeLimits, gives_rates: bool) -> dict[str, float | None]:
    if not gives_rates:
        limits = replace(limits, uncached_iops=None, uncached_bytes_per_s=None)
    cached = min(filter(None, [limits.cached_read_bytes_per_s, limits.cached_write_bytes_per_s]), default=None)
    return {
        "uncached_iops": limits.uncached_iops or None,
        "uncached_mbps": limits.uncached_bytes_per_s / MB if limits.uncached_bytes_per_s else None,
        "cached_iops": limits.cached_iops or None,
        "cached_mbps": cached and cached / MB,
        "max_data_disks": limits.max_data_disks,
        "max_wa_disks": limits.max_write_accelerator_disks,
        "memory_gib": limits.memory_gib,
    }
