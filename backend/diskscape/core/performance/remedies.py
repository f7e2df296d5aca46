"""What each possible change would do to a volume's ceiling, at the block size of a run."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from diskscape.core.limits.disk import disk_limits
from diskscape.core.limits.tables import MB, Row, disk_tiers, vm_sizes
from diskscape.core.limits.vm import VmLimits, vm_limits
from diskscape.core.model.azure import NONE, PREMIUM_V1, READ_ONLY, AzureDisk, AzureVm
from diskscape.core.performance.gauges import Reach, pieces_of, reach
from diskscape.core.performance.layout import MOST_DISKS, PREMIUM_V2, Layout, can_be_cached, disk_named
from diskscape.core.performance.provisioning import least_iops_for, provisioned_range
from diskscape.core.performance.wording import both, limit_name, listed, rate

_WORTHWHILE = 1.05
_Change = tuple[str, Layout, str]
"""Its name, the layout after it, and what else to know."""


@dataclass(frozen=True)
class Remedy:
    change: str
    helps: bool
    iops: float
    bytes_per_s: float
    gain: float
    """The new ceiling as a multiple of the present one."""
    text: str


def remedies(layout: Layout, io_size: float, writes: bool) -> list[Remedy]:
    """Those that help come first."""
    now = reach(layout, io_size, writes)
    if now is None:
        return []
    changes = [*_cache_settings(layout), *_more_disks(layout), *_higher_tier(layout, io_size)]
    changes += [*_premium_v2(layout, io_size), *_larger_vms(layout, io_size, writes)]
    uncached = reach(layout.cached_as(NONE), io_size, writes) if layout.is_cached else None
    found = []
    for name, changed, note in changes:
        if after := reach(changed, io_size, writes):
            remedy = _remedy(name, now, after, note)
            swaps_disks = _disks(changed) != _disks(layout.cached_as(NONE)) and not changed.is_cached
            # New disks get no credit for what comes from losing the cache, which costs nothing.
            if remedy.helps and swaps_disks and uncached and after.iops < _WORTHWHILE * uncached.iops:
                text = f"{both(after.iops, after.bytes_per_s)}, which cache {NONE} gives with the present disks too."
                remedy = replace(remedy, helps=False, text=text)
            found.append(remedy)
    return sorted(found, key=lambda remedy: not remedy.helps)


def _remedy(change: str, now: Reach, after: Reach, note: str) -> Remedy:
    gain, figures = after.iops / now.iops, both(after.iops, after.bytes_per_s)
    limits = listed(limit_name(*key) for key in after.bound_by)
    if gain >= _WORTHWHILE:
        metric = now.bound_by[0][1]
        present = rate(metric, now.iops if metric == "iops" else now.bytes_per_s)
        amount = f"{gain:.1f} times" if gain >= 2 else f"{gain - 1:.0%} more than"
        text = f"{'At most ' * bool(after.gap)}{figures}, set by {limits}: {amount} the {present} it sustains now."
        text = f"{text} {note}".strip()
    else:
        limits = listed(
            limit_name(*key) for key in [key for key in after.bound_by if key in now.bound_by] or after.bound_by
        )
        text = f"{'Only' if gain < 1 / _WORTHWHILE else 'Still'} {figures}, set by {limits}."
    return Remedy(change, gain >= _WORTHWHILE, after.iops, after.bytes_per_s, gain, text)


def _disks(layout: Layout) -> list[AzureDisk]:
    return [disk.azure or AzureDisk() for disk in layout.volume.disks]


def _uncached_note(layout: Layout) -> str:
    if not layout.is_cached:
        return ""
    wants_cache = any(area.database in ("ase", "db2", "maxdb") for area in layout.volume.areas_with("data"))
    return "Reads lose the host cache" + (", which Microsoft advises for this database's data." if wants_cache else ".")


def _cache_settings(layout: Layout) -> Iterator[_Change]:
    if not (layout.vm.uncached.base.iops or layout.vm.uncached.base.bytes_per_s):
        return
    if layout.is_cached:
        yield f"Cache setting {NONE}", layout.cached_as(NONE), _uncached_note(layout)
    elif layout.caching and all(map(can_be_cached, _disks(layout))) and not layout.volume.areas_with("log"):
        yield f"Cache setting {READ_ONLY}, for writes and reads that miss the cache", layout.cached_as(READ_ONLY), ""


def _slowest(layout: Layout) -> AzureDisk:
    return min(_disks(layout), key=lambda disk: disk_limits(disk).base.iops or 0)


def _more_disks(layout: Layout) -> Iterator[_Change]:
    count = min(max(2 * layout.width, len(layout.volume.disks)), layout.vm.max_data_disks or MOST_DISKS)
    if count > layout.width and disk_limits(_slowest(layout)).base.iops:
        note = "That needs a new volume, since disks added to this one would not widen its stripes."
        yield f"A stripe set of {count} such disks", layout.with_disks([_slowest(layout)] * count), note


def _higher_tier(layout: Layout, io_size: float) -> Iterator[_Change]:
    slowest = _slowest(layout)
    own = disk_limits(slowest)
    if not own.tier:
        return

    def gives(iops: float, bytes_per_s: float) -> float:
        return min(iops / pieces_of(io_size, layout), bytes_per_s / io_size)

    now = gives(own.base.iops or 0, own.base.bytes_per_s or 0)
    for row in (row for row in disk_tiers() if row["sku"] in PREMIUM_V1):
        if int(row["size_gib"]) >= (slowest.size_gib or 0) and gives(int(row["iops"]), int(row["mbps"]) * MB) > now:
            disk = replace(disk_named(row["tier"], slowest.caching), write_accelerator=slowest.write_accelerator)
            is_online = can_be_cached(disk) and slowest.storage_type in PREMIUM_V1
            note = "A performance tier gives that with no resize." if is_online else ""
            note = note if can_be_cached(disk) else "Disks of that size cannot be cached."
            name = f"The tier {row['tier']}" + f", which means cache {NONE}" * (
                layout.is_cached and not can_be_cached(disk)
            )
            yield name, layout.with_disks([disk] * layout.width), note
            return


def _premium_v2(layout: Layout, io_size: float) -> Iterator[_Change]:
    """Set to what the VM lets through, as more would be paid for and not used."""
    allowed, count, slowest = layout.vm.premium_v2.base, layout.width, _slowest(layout)
    if not (allowed.iops and allowed.bytes_per_s) or (layout.is_provisioned and slowest.storage_type != PREMIUM_V2):
        return
    requests = min(allowed.iops / pieces_of(io_size, layout), allowed.bytes_per_s / io_size) / count
    size = slowest.size_gib or 1024
    span = provisioned_range(PREMIUM_V2, size)
    mbps = min(max(math.ceil(requests * io_size / MB), span.least_mbps), span.most_mbps)
    iops = min(
        max(math.ceil(requests * pieces_of(io_size, layout)), least_iops_for(mbps), span.least_iops), span.most_iops
    )
    disk = AzureDisk(storage_type=PREMIUM_V2, size_gib=size, caching=NONE, iops=iops, mbps=mbps)
    name = f"{count} x Premium SSD v2, each set to {iops:,} IOPS and {mbps:,} MB/s"
    yield name, layout.with_disks([disk] * count), _uncached_note(layout)


def _larger_vms(layout: Layout, io_size: float, writes: bool) -> Iterator[_Change]:
    disks_alone, now = reach(replace(layout, vm=VmLimits()), io_size, writes), reach(layout, io_size, writes)
    if not (disks_alone and now and layout.vm.size) or any(not disk_limits(disk).base.iops for disk in _disks(layout)):
        return
    if disks_alone.iops < _WORTHWHILE * now.iops:
        yield "A larger VM", replace(layout, vm=VmLimits()), ""
        return
    named = None
    for start in (layout, layout.cached_as(NONE)) if layout.is_cached else (layout,):
        options = [replace(start, vm=vm) for vm in sizes_from(layout)]
        known = [(found.iops, each) for each in options if (found := reach(each, io_size, writes)) and not found.gap]
        # The first that lets the disks give all they can, else the first that comes nearest.
        best = min(max((iops for iops, _ in known), default=0), disks_alone.iops)
        chosen = next((each for iops, each in known if iops >= best), None)
        if chosen and chosen.vm.size not in (named, layout.vm.size):
            named, clears = chosen.vm.size, best >= disks_alone.iops
            note = (
                "No smaller size of this series lets the disks reach their full speed at this block size."
                if clears
                else ""
            )
            setting = "" if start is layout else f" with cache {NONE}"
            yield f"The VM size {named}{setting}", chosen, f"{note} {_uncached_note(layout) if setting else ''}".strip()


def sizes_from(layout: Layout) -> list[VmLimits]:
    """Its own series, smallest first, with no less memory: other series may not be certified for the database."""
    rows: list[Row] = [each[0] for each in vm_sizes().values()]
    size = (layout.vm.size or "").lower()
    parent = "".join([size.partition("-")[0], size.partition("-")[2].lstrip("0123456789")])
    series = next((row["series"] for row in rows if row["name"].lower() == parent), None)
    rows = [row for row in rows if row["series"] == series and float(row["memory_gib"]) >= (layout.vm.memory_gib or 0)]
    rows.sort(key=lambda row: (int(row["vcpus"]), float(row["memory_gib"])))
    return [vm_limits(AzureVm(size=row["name"]), layout.nvme) for row in rows]
