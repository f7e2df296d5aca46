"""Limits as the API and `diskscape check` show them. Null is unknown."""

from collections import defaultdict
from dataclasses import dataclass

from diskscape.core.limits.ceiling import SCOPE_NAMES, Ceiling, Scope, figure
from diskscape.core.limits.tables import Rate
from diskscape.core.limits.vm import Origin, VmLimits


# The server stores these records as JSON, so every field added later needs a default.
@dataclass(frozen=True)
class LimitView:
    scope: Scope
    value: int | None
    burst: int | None


@dataclass(frozen=True)
class BoundView:
    """In IOPS, or in bytes per second."""

    value: int | None
    """The lowest limit that is known."""
    burst: int | None
    bound_by: list[Scope]
    unknown: str | None
    """Why the true ceiling may be lower."""
    cache_hits: int | None
    limits: list[LimitView]


@dataclass(frozen=True)
class CeilingView:
    iops: BoundView
    throughput: BoundView
    by_size: bool
    """Whether a disk's limits follow from its size alone, which hides a raised performance tier."""
    summary: str


@dataclass(frozen=True)
class VmLimitsView:
    origins: list[Origin]
    """Where the figures came from. Empty for an unknown size."""
    uncached: Rate
    cached: Rate
    max_data_disks: int | None
    memory_gib: float | None


def ceiling_view(top: Ceiling) -> CeilingView:
    iops, throughput = (
        BoundView(
            value=bound.at_most,
            burst=bound.in_burst if bound.in_burst != bound.at_most else None,
            bound_by=list(bound.binding),
            unknown=bound.doubt,
            cache_hits=figure(top.cache_hits or Rate(), bound.metric),
            limits=[LimitView(limit.scope, limit.base, limit.burst) for limit in bound.limits],
        )
        for bound in top.bounds
    )
    return CeilingView(iops, throughput, top.by_size, _summary(top))


def vm_limits_view(vm: VmLimits) -> VmLimitsView:
    return VmLimitsView(list(vm.origins), vm.uncached.base, vm.cached.base, vm.max_data_disks, vm.memory_gib)


def _summary(top: Ceiling) -> str:
    rates: dict[str, list[str]] = defaultdict(list)
    for bound in top.bounds:
        if bound.at_most:
            rates[" and ".join(SCOPE_NAMES[scope] for scope in bound.binding)].append(bound.format(bound.at_most))
    known = "; ".join(f"{' and '.join(figures)}, set by {cause}" for cause, figures in rates.items())
    if doubt := top.iops.doubt or top.throughput.doubt:
        return f"limit unknown: {doubt}" + f" (at most {known})" * bool(known)
    return known
