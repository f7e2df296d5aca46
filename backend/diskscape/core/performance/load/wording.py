"""Episodes and periods in sentences."""

from collections.abc import Sequence
from datetime import UTC, datetime, tzinfo
from typing import NamedTuple

from diskscape.core.limits.ceiling import format_rate
from diskscape.core.model.grouping import grouped
from diskscape.core.model.load import Latency
from diskscape.core.model.volumes import Volume
from diskscape.core.model.wording import name_stores
from diskscape.core.performance.load.layout import LoadLayout
from diskscape.core.performance.load.rates import Direction
from diskscape.core.performance.load.stretches import Stretch
from diskscape.core.performance.wording import listed, sentence

VM_LIMITS = {"vm-uncached": "uncached", "vm-cached": "cached", "write-accelerator": "Write Accelerator"}
_LOAD = {"reads": "reads from", "writes": "writes to", "requests": "requests to"}


class Cause(NamedTuple):
    """The volume with the largest share of an episode's load."""

    volume: Volume
    together: Sequence[str]
    """Its key, and those of the volumes from which the samples do not tell it apart."""
    share: float
    direction: Direction
    requests: float
    bytes_per_s: float


def period(start: datetime, end: datetime, zone: tzinfo = UTC) -> str:
    start, end = start.astimezone(zone), end.astimezone(zone)
    form = "%H:%M:%S" if (end - start).total_seconds() < 120 else "%H:%M"
    if start.date() == end.date():
        return f"from {start:{form}} to {end:{form} %Z} on {start.day} {start:%B}"
    return f"from {start:{form}} on {start.day} {start:%B} to {end:{form} %Z} on {end.day} {end:%B}"


def told(start: datetime, end: datetime, headline: str, zone: tzinfo = UTC) -> str:
    what = "t" + headline[1:] if headline.startswith("The ") else headline
    return f"F{period(start, end, zone)[1:]}, {what}"


def length(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} seconds"
    return f"{seconds / 60:.0f} minutes" if seconds < 3 * 3600 else f"{seconds / 3600:.0f} hours"


def milliseconds(ms: float) -> str:
    return f"{ms:,.{0 if ms >= 10 else 1}f}".removesuffix(".0") + " ms" if ms >= 0.1 else "under 0.1 ms"


def load_on(volume: Volume, direction: str) -> str:
    return f"{'log ' * bool(direction == 'writes' and volume.areas_with('log'))}{_LOAD[direction]} {volume.key}"


def headline_of(
    layout: LoadLayout, held: Sequence[Stretch], cause: Cause | None, latencies: Sequence[Latency], hot: int | None
) -> str:
    parts = [_at_limits(layout, each) for each in grouped(held, lambda each: each.meter.scope).values()]
    first = ", and ".join(parts)
    if hot is not None and cause:
        first += f", while the other disks of {cause.volume.key} had little to do"
    clauses = [*([_caused(cause)] if cause else []), *_suffered(layout, latencies, cause)]
    opening = sentence(first) if first.startswith("the ") else f"{first}."
    return f"{opening} {sentence(', and '.join(clauses))}" if clauses else opening


def _at_limits(layout: LoadLayout, held: Sequence[Stretch]) -> str:
    scope = held[0].meter.scope
    stores = [store for key, store in layout.stores.items() if any(key in each.meter.stores for each in held)]
    kind = f"{VM_LIMITS[scope]} " if scope in VM_LIMITS else "declared " * (scope == "declared")
    limits = []
    for alike in grouped(held, lambda each: each.limit).values():
        meter, burst = alike[0].meter, alike[0].burst
        values = sorted({value for each in alike if (value := each.meter.burst if burst else each.meter.base)})
        if values:
            limits.append(f"{kind}{'burst ' * burst}limit of {listed(format_rate(meter.metric, it) for it in values)}")
        else:
            limits.append(
                f"{kind}{'IOPS' if meter.metric == 'iops' else 'throughput'} limit, as Azure Monitor measured"
            )
    if scope in VM_LIMITS:
        return f"the VM was at its {' and its '.join(limits)}"
    if scope == "disk" and len(stores) > 1:
        return f"{name_stores(stores)} were each at their {' and their '.join(limits)}"
    return f"{name_stores(stores if scope == 'disk' else stores[:1])} was at its {' and its '.join(limits)}"


def _caused(cause: Cause) -> str:
    amount = "all" if cause.share >= 0.995 else f"{cause.share:.0%}"
    if len(cause.together) > 1:
        return (
            f"the load on {listed(cause.together)}, which the samples do not show separately, caused {amount} of that"
        )
    is_backup = cause.volume.areas_with("backup") and cause.direction == "writes"
    what = f"the backup to {cause.volume.key}" if is_backup else load_on(cause.volume, cause.direction)
    return f"{what} caused {amount} of that"


def _suffered(layout: LoadLayout, latencies: Sequence[Latency], cause: Cause | None) -> list[str]:
    """Of the volume that matters most: one that became slower, and of those the log before the data."""
    volumes = {volume.key: volume for volume in layout.volumes}

    def rank(latency: Latency) -> tuple[object, ...]:
        areas = volumes[latency.volume].areas
        return not areas, not latency.suffered, [area.order[0] for area in areas[:1]]

    if not latencies:
        return []
    worst = min(latencies, key=rank)
    is_cause = cause and cause.together == [worst.volume] and cause.direction == worst.of
    what = f"its {worst.of}" if is_cause else load_on(volumes[worst.volume], worst.of)
    what = "each" if is_cause and not volumes[worst.volume].areas_with("backup") else what
    if worst.usual_ms is None:
        return [f"{what} took {milliseconds(worst.ms)}"]
    if worst.suffered:
        return [f"{what} took {milliseconds(worst.ms)} instead of {milliseconds(worst.usual_ms)}"]
    return [f"{what} took {milliseconds(worst.ms)}, against {milliseconds(worst.usual_ms)} before"]
