"""What spoils a test, or should be known before its figures are quoted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from diskscape.core.limits.disk import limits_of
from diskscape.core.model.azure import READ_WRITE
from diskscape.core.model.run import Latency, Run
from diskscape.core.performance.gauges import AT_MOST, Gauge
from diskscape.core.performance.layout import Layout
from diskscape.core.performance.wording import duration, limit_name, rate

Kind = Literal[
    "partial",
    "brief",
    "paced",
    "stall",
    "depth",
    "other-load",
    "uneven",
    "page-cache",
    "host-cache",
    "burst",
    "wrong-limits",
]
_SHORTEST_SECONDS = 5
_CREDIT_SECONDS = 1800
_STALL_US, _OUTLIER, _LEAST_OF_SAMPLES = 2e6, 20, 0.75
_MEMORY_US = 20
_NETWORK_US = 100
_HOST_CACHE_US = 500
_LARGEST_LOG_WRITE = 16 << 10
_PAST_THE_CACHE = "To measure the disks behind it, test with writes, or with a file much larger than the cache."


@dataclass(frozen=True)
class Caveat:
    kind: Kind
    text: str
    spoils: bool = True
    """Whether the run then says nothing sure about the volume."""


def is_log_write(run: Run) -> bool:
    """Small writes, one at a time, as a database commits."""
    is_alone = run.jobs == 1 and (run.is_one_at_a_time or run.asked_depth == 1)
    return is_alone and not run.read_iops and bool(run.write_latency) and 0 < run.io_size <= _LARGEST_LOG_WRITE


def caveats(run: Run, layout: Layout, gauges: Sequence[Gauge], forced: bool) -> Iterator[Caveat]:
    if run.partial:
        yield Caveat("partial", f"The figures cannot be relied on: {run.partial}.")
    if run.seconds is not None and run.seconds < _SHORTEST_SECONDS:
        yield Caveat(
            "brief",
            f"It ran for only {run.seconds:.2g} s, which is too short for a stable result. Run it for 30 s or more.",
        )
    # What only slows a run does no harm to one that reached a limit all the same.
    is_short = not any(gauge.is_reached for gauge in gauges)
    yield from (Caveat(kind, text, is_short) for kind, text in _brakes(run, layout))
    if forced:
        # On NFS the agent cannot see other hosts, so every run there is forced.
        shared = "It was forced, so a database may have been doing I/O against the same limits."
        yield Caveat("other-load", shared, is_short and not layout.volume.is_networked)
    if text := _page_cache(run):
        yield Caveat("page-cache", text)
        return
    if text := _host_cache(run, layout, gauges):
        yield Caveat("host-cache", text, spoils=not _holds_despite_hits(gauges))
    yield from _beyond_limits(run, layout, gauges, explained=bool(text))


def _brakes(run: Run, layout: Layout) -> Iterator[tuple[Kind, str]]:
    if run.is_one_at_a_time and (run.asked_depth or 1) > 1:
        cause = "libaio without direct=1" if run.ioengine == "libaio" else f"The {run.ioengine} engine"
        advice = "Use ioengine=libaio with direct=1."
        yield "depth", f"{cause} waits for each I/O, so iodepth={run.asked_depth} had no effect. {advice}"
    if text := stall(run):
        yield (
            "stall",
            f"{text} Its averages include that time. Look in the kernel's log and in Azure's resource health.",
        )
    if run.paced:
        yield "paced", "The job caps its own rate, so it does not show what the volume can do."
    disks = [device for device in run.devices if device.is_disk]
    total = sum(disk.ios for disk in disks)
    if layout.width > 1 and total > 100:
        busiest = max(disks, key=lambda disk: disk.ios)
        if busiest.ios / total > 1.5 / layout.width:
            share = f"{busiest.ios / total:.0%} of the I/O, where each of {layout.width} striped disks"
            advice = "The file is not spread over the whole stripe set, or the run was made on another volume."
            yield "uneven", f"{busiest.name} did {share} should do {1 / layout.width:.0%}. {advice}"


def stall(run: Run) -> str | None:
    """A deep queue at a limit makes every I/O slow, so the worst one must also stand far out."""
    latencies = [each for each in (run.read_latency, run.write_latency, run.sync_latency) if each]
    worst = max((us for each in latencies if (us := each.worst_us) and us > _OUTLIER * each.mean_us), default=0)
    if worst >= _STALL_US:
        return f"The run stalled: one I/O took {worst / 1e6:,.1f} s."
    if run.sampled_iops and run.iops < _LEAST_OF_SAMPLES * run.sampled_iops:
        return f"The run stalled: between the pauses it did {run.sampled_iops:,.0f} IOPS, far above its average."
    return None


def times_commits(run: Run) -> bool:
    return is_log_write(run) and not _page_cache(run)


def is_buffered(run: Run) -> bool:
    """Whether the output shows that it measured memory. dd without its command line shows nothing either way."""
    return bool(_page_cache(run)) and not (run.tool == "dd" and run.direct is None)


def _holds_despite_hits(gauges: Sequence[Gauge]) -> bool:
    """Whether it measured a limit truly: hits count against the cached limit too, and writes are never hits."""
    return any(gauge.is_by_writes or (gauge.is_reached and gauge.scope == "vm-cached") for gauge in gauges)


def _typical_us(latency: Latency | None) -> float | None:
    return latency.percentiles_us.get("50", latency.mean_us) if latency else None


def _page_cache(run: Run) -> str | None:
    advice = "Use iflag=direct or oflag=direct." if run.tool == "dd" else "Use direct=1."
    if run.synced and not run.read_bytes_per_s:
        return None
    if run.direct is False:
        return f"It went through Linux's page cache, so it measured memory as well as disks. {advice}"
    if run.tool == "dd" and run.direct is None:
        return "Without dd's command line it is not known whether the page cache answered. Include that line."
    requests, seen = run.iops * (run.seconds or 0), [device.ios + device.merges for device in run.devices]
    means = [latency.mean_us for latency in (run.read_latency, run.write_latency) if latency]
    if seen and sum(seen) < requests / 2 and (run.seconds or 0) >= 1:
        evidence = f"Only {max(seen):,} I/Os reached a device for {requests:,.0f} requests"
    elif means and min(means) < _MEMORY_US:
        evidence = f"An I/O took {duration(min(means))}, which only memory can do"
    elif run.direct is None and run.write_latency and run.write_latency.mean_us < _NETWORK_US:
        return f"A write took {duration(run.write_latency.mean_us)}, so it went to a cache and not to a disk. {advice}"
    else:
        return None
    if run.direct:
        return f"{evidence}. Reads of a file that was never written touch no disk: write it in full first."
    return f"{evidence}, so Linux's page cache answered. {advice}"


def _host_cache(run: Run, layout: Layout, gauges: Sequence[Gauge]) -> str | None:
    disks = layout.volume.disks
    is_slow_storage = bool(disks) and all(limits_of(disk).tier for disk in disks)
    read_us, write_us = _typical_us(run.read_latency), _typical_us(run.write_latency)
    if (is_slow_storage or layout.is_cached) and read_us and read_us < _HOST_CACHE_US:
        fast = f"A typical read took {duration(read_us)}, where these disks take milliseconds"
        if layout.is_cached:
            return f"{fast}: the host cache answered. {_PAST_THE_CACHE}"
        return f"{fast}, so a cache answered. Check the disks' cache setting."
    if run.write_bytes_per_s and not run.synced and any(disk.caching == READ_WRITE for disk in disks):
        is_quick = write_us is not None and write_us < _HOST_CACHE_US
        if is_quick or is_log_write(run) or any(gauge.is_passed for gauge in gauges):
            return (
                "With ReadWrite the host cache confirms a write before the disks have it, so this is not the speed of "
                "the disks."
            )
    beaten = [each for each in gauges if each.scope in ("disk", "vm-uncached") and each.measured > AT_MOST * each.limit]
    unexplained = [
        each for each in beaten if each.burst or _holds_despite_hits(gauges) or not _burst_level(each, gauges)
    ]
    if layout.is_cached and run.read_bytes_per_s and unexplained:
        name = limit_name(unexplained[0].scope, unexplained[0].metric, unexplained[0].burst)
        return f"It exceeded {name}, which hits in the host cache can do. {_PAST_THE_CACHE}"
    return None


def _burst_level(base: Gauge, gauges: Sequence[Gauge]) -> Gauge | None:
    return next(
        (each for each in gauges if each.burst and (each.scope, each.metric) == (base.scope, base.metric)), None
    )


def _beyond_limits(run: Run, layout: Layout, gauges: Sequence[Gauge], explained: bool) -> Iterator[Caveat]:
    on_demand = all(disk.azure and disk.azure.bursting for disk in layout.volume.disks)
    for base in (each for each in gauges if not each.burst and each.ratio > AT_MOST):
        name, burst = (
            f"{limit_name(base.scope, base.metric)} of {rate(base.metric, base.limit)}",
            _burst_level(base, gauges),
        )
        if burst and burst.ratio <= AT_MOST and (base.is_passed or not explained):
            if base.scope == "disk" and on_demand:
                yield Caveat("burst", f"It exceeded {name} by on-demand bursting, which is billed.", spoils=False)
                continue
            is_drained = (run.seconds or 0) > _CREDIT_SECONDS
            advice = (
                "The rate is an average that includes them." if is_drained else "Run it for an hour to use them up."
            )
            text = f"It exceeded {name} on burst credits, which last 30 minutes at the full rate. {advice}"
            # Credits change how many writes go through, but not how long one takes.
            yield Caveat("burst", text, spoils=not (is_drained or is_log_write(run)))
            return
        if base.is_passed and not explained:
            causes = (
                "a higher performance tier, performance plus or bursting" if base.scope == "disk" else "another size"
            )
            yield Caveat(
                "wrong-limits", f"It exceeded {name}, so that limit did not apply. Look for a cache, or {causes}."
            )
            return
