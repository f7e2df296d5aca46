"""What would have helped in an episode."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import log2

from diskscape.core.limits.ceiling import figure, format_rate
from diskscape.core.limits.vm import Allowance, VmLimits
from diskscape.core.model.areas import DATA_AND_LOG
from diskscape.core.model.volumes import Volume
from diskscape.core.performance.layout import Layout
from diskscape.core.performance.load.layout import LoadLayout, Meter
from diskscape.core.performance.load.stretches import Stretch
from diskscape.core.performance.load.wording import VM_LIMITS, Cause
from diskscape.core.performance.remedies import Remedy, remedies, sizes_from
from diskscape.core.performance.wording import both, listed

_WORTHWHILE = 1.25
_MOST_REMEDIES = 2
_remedies = lru_cache(maxsize=256)(remedies)


def advice_for(
    layout: LoadLayout, held: Sequence[Stretch], cause: Cause | None, volumes: Sequence[Volume], hot: int | None
) -> list[str]:
    """`held` has a stretch for each of the episode's limits."""
    advice = list(_moving_the_backup(held, cause, volumes))
    if hot is not None and cause:
        advice.append(f"Striping {cause.volume.key} over its {len(cause.volume.disks)} disks would spread this load.")
    scopes = {each.meter.scope: each for each in held}
    for scope, stretch in scopes.items():
        if stretch.meter.is_of_vm:
            advice += _larger_vm(layout, stretch)
        elif scope != "disk":
            advice.append(
                "More throughput for this storage would have helped. On Azure, raise its size or its setting."
            )
        elif cause:
            advice.append(_faster_disks(layout, cause))
    return advice


def _moving_the_backup(held: Sequence[Stretch], cause: Cause | None, volumes: Sequence[Volume]) -> Iterator[str]:
    if not cause or len(cause.together) > 1 or cause.volume.areas_with(*DATA_AND_LOG):
        return
    victims = [volume.key for volume in volumes if volume.areas_with(*DATA_AND_LOG)]
    if cause.volume.areas_with("backup") and victims:
        place = "an NFS share" if any(each.meter.is_of_vm for each in held) else "storage of its own"
        change = f"Moving the backup to a quiet time or to {place}, or slowing it down,"
        yield f"{change} would have left this limit to {listed(victims)}."


def _allowed(vm: VmLimits, own: VmLimits, meter: Meter) -> int:
    """What the size `vm` gives for as long as needed, where `own` has this meter."""
    if meter.scope == "write-accelerator":
        return vm.write_accelerator_iops or 0
    is_v2 = meter.scope == "vm-uncached" and meter.base != figure(own.uncached.base, meter.metric)
    allowance: Allowance = vm.cached if meter.scope == "vm-cached" else vm.premium_v2 if is_v2 else vm.uncached
    return figure(allowance.base, meter.metric) or 0


def _larger_vm(layout: LoadLayout, stretch: Stretch) -> Iterator[str]:
    meter, name = stretch.meter, VM_LIMITS[stretch.meter.scope]
    if limit := meter.burst if stretch.burst else meter.base:
        for vm in sizes_from(Layout(Volume(""), layout.vm, layout.nvme)):
            if (allowed := _allowed(vm, layout.vm, meter)) >= _WORTHWHILE * limit:
                yield f"The VM size {vm.size} would raise the {name} limit to {format_rate(meter.metric, allowed)}."
                return
    yield f"A VM size with a higher {name} limit would have helped."


def _faster_disks(layout: LoadLayout, cause: Cause) -> str:
    found: list[Remedy] = []
    if cause.requests and cause.bytes_per_s and not cause.volume.is_misplaced:
        # A mean size of 257 KiB is one of 256, which matters where requests are split.
        io_size = 2 ** (round(4 * log2(cause.bytes_per_s / cause.requests)) / 4)
        found = _remedies(Layout(cause.volume, layout.vm, layout.nvme), io_size, cause.direction != "reads")
    # The planner compares what lasts, and a burst may have given more than that.
    helping = [each for each in found if each.helps and each.iops >= _WORTHWHILE * cause.requests]
    return (
        " ".join(
            f"{each.change} would give {cause.volume.key} up to {both(each.iops, each.bytes_per_s)}."
            for each in helping[:_MOST_REMEDIES]
        )
        or f"Faster disks for {cause.volume.key} would have helped."
    )
