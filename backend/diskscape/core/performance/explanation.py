"""A run's verdict in sentences and figures, as the command line and the API give it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from diskscape.core.limits.ceiling import Metric, Scope
from diskscape.core.limits.tables import vm_sizes
from diskscape.core.limits.vm import vm_limits
from diskscape.core.model.azure import NONE, READ_ONLY, AzureVm
from diskscape.core.model.run import Run
from diskscape.core.performance.assessment import IN_FLIGHT_PER_DISK, Assessment, Verdict, assess
from diskscape.core.performance.caveats import Caveat, is_buffered, is_log_write, stall, times_commits
from diskscape.core.performance.gauges import AT_MOST, CLOSE, Gauge, gauges, operations_per_request, reach
from diskscape.core.performance.layout import Layout
from diskscape.core.performance.remedies import Remedy, remedies
from diskscape.core.performance.wording import both, duration, limit_name, listed, rate, sentence, workload

_SIZES_NAMED = 8


@dataclass(frozen=True)
class GaugeView:
    id: str
    scope: Scope
    metric: Metric
    burst: bool
    limit: int
    measured: float
    ratio: float
    reached: bool
    by_writes: bool
    """Whether `ratio` counts only the writes, as cache hits carried the reads past this limit."""


@dataclass(frozen=True)
class FittingSize:
    size: str
    limits: list[str]


@dataclass(frozen=True)
class Explanation:
    verdict: Verdict
    limits: list[str]
    explanation: str
    """The headline, the sentences and the caveats in one text."""
    headline: str
    sentences: list[str]
    spoilt: bool
    caveats: list[Caveat]
    unknown: list[str]
    """Why a limit could not be compared."""
    gauges: list[GaugeView]
    remedies: list[Remedy]
    fitting_sizes: list[FittingSize]
    """With no VM size known, those whose limits would fit the figures. An inference."""
    workload: str
    layout: str
    in_flight: float | None


def explain(run: Run, layout: Layout, forced: bool = False) -> Explanation:
    found = assess(run, layout, forced)
    has_figures = found.verdict != "failed"
    unknown = list(dict.fromkeys(_unknown(layout))) if has_figures else []
    is_of_disks, is_at_limit = has_figures and not found.may_be_of_a_cache, found.verdict == "at-limit"
    fitting = _fitting_sizes(run, layout) if has_figures and not is_at_limit and not is_buffered(run) else []
    sentences = list(_sentences(run, layout, found, fitting)) if has_figures else []
    sentences += [f"Not every limit could be compared: {reason}." for reason in unknown]
    title = headline(run, found)
    return Explanation(
        verdict=found.verdict,
        limits=[gauge.id for gauge in found.reached],
        explanation=" ".join([title, *sentences, *(caveat.text for caveat in found.caveats)]),
        headline=title,
        sentences=sentences,
        spoilt=found.is_distorted,
        caveats=list(found.caveats),
        unknown=unknown,
        gauges=[
            GaugeView(
                each.id,
                each.scope,
                each.metric,
                each.burst,
                each.limit,
                each.measured,
                each.ratio,
                each.is_reached,
                each.is_by_writes,
            )
            for each in found.gauges
        ],
        remedies=remedies(layout, run.io_size, bool(run.write_iops)) if is_at_limit and is_of_disks else [],
        fitting_sizes=fitting,
        workload=workload(run),
        layout=layout.label,
        in_flight=run.in_flight,
    )


def headline(run: Run, found: Assessment) -> str:
    match found.verdict:
        case "failed":
            return f"The run failed: {run.error or 'it did no I/O'}."
        case _ if is_buffered(run):
            return "It measured Linux's page cache, so it does not show what the disks can do."
        case "at-limit" if found.may_be_of_a_cache:
            return "Its figures match a limit, but that may be a coincidence, because a cache may have answered."
        case "at-limit":
            named = [gauge for gauge in found.reached if not gauge.burst] or found.reached
            return f"It reached {listed(limit_name(each.scope, each.metric, each.burst) for each in named)}."
        case "above-limits":
            return "It ran faster than this layout can sustain."
        case "latency-bound" if is_log_write(run):
            return "It was bound by latency, as a test of single log writes should be."
        case "latency-bound":
            return "It was bound by latency: too few I/Os were in flight to reach a limit."
    return "It reached none of the known limits." if found.gauges else "No limit is known to compare it with."


def _share(gauge: Gauge) -> str:
    name = limit_name(gauge.scope, gauge.metric, gauge.burst)
    return (
        f"{gauge.ratio:.0%} of {name} ({rate(gauge.metric, gauge.limit)})" + " by its writes alone" * gauge.is_by_writes
    )


def _sentences(run: Run, layout: Layout, found: Assessment, fitting: list[FittingSize]) -> Iterator[str]:
    measured = f"It measured {both(run.iops, run.bytes_per_s)} ({run.bytes_per_s / 2**20:,.1f} MiB/s)"
    shown = sorted(found.reached, key=lambda gauge: gauge.burst) or list(filter(None, [found.nearest]))
    yield f"{measured}, which is {listed(map(_share, shown))}." if shown and not is_buffered(run) else f"{measured}."
    if (operations := operations_per_request(run, layout)) != 1 and any(g.metric == "iops" for g in found.gauges):
        how = "split" if operations > 1 else "merged"
        yield f"Requests were {how} on their way, so Azure counted {rate('iops', run.iops * operations)}."
    if stalled := stall(run):
        yield stalled
    if is_log_write(run) and not times_commits(run):
        yield f"A single write took {duration(run.commit_us)}, but that is the time of the page cache, not of a disk."
    elif is_log_write(run):
        yield f"A single write took {duration(run.commit_us)} on average, which is what a commit waits for."
    if is_buffered(run) or (found.verdict == "at-limit" and found.may_be_of_a_cache):
        return
    if found.verdict == "at-limit":
        yield from _at_limit(run, layout, found)
    elif found.verdict == "latency-bound" and not is_log_write(run):
        yield from _latency_bound(run, layout)
    elif found.verdict == "below-limits" and found.nearest:
        if found.nearest.ratio >= CLOSE:
            yield "That is close to the limit, but does not prove that it was throttled."
        elif any(_unknown(layout)):
            yield "An unknown limit may have slowed it down."
        else:
            depth = "too few I/Os in flight, " if run.in_flight is None else ""
            yield f"Raising a limit that it did not reach would not help. Look for {depth}other load on the VM."
    if fitting:
        names = [each.size for each in fitting[:_SIZES_NAMED]]
        names += [f"{len(fitting) - _SIZES_NAMED} more"] * (len(fitting) > _SIZES_NAMED)
        yield f"Inferred, because no VM size is known: the figures would fit a limit of {listed(names)}."


def _at_limit(run: Run, layout: Layout, found: Assessment) -> Iterator[str]:
    disks = [gauge for gauge in found.gauges if gauge.scope == "disk" and not gauge.burst]
    if disks and all(gauge.ratio < CLOSE for gauge in disks):
        offer = listed(rate(gauge.metric, gauge.limit) for gauge in disks)
        yield f"The disks ({layout.disks_label}) offer {offer}, and were not the bottleneck."
    if (run.in_flight or 0) > 2 * IN_FLIGHT_PER_DISK * layout.width and run.iops:
        wait = duration((run.in_flight or 0) / run.iops * 1e6)
        yield f"Its latency of {wait} is time spent queueing, with {run.in_flight:,.0f} I/Os in flight at that rate."
    top = reach(layout, run.io_size, bool(run.write_iops))
    if top and run.bytes_per_s > AT_MOST * top.bytes_per_s:
        lasting = both(top.iops, top.bytes_per_s)
        yield f"Without cache hits or bursting it would sustain {lasting}, and changes are compared with that."


def _latency_bound(run: Run, layout: Layout) -> Iterator[str]:
    in_flight, needed = run.in_flight or 1, IN_FLIGHT_PER_DISK * layout.width
    each = f", each taking {duration(in_flight / run.iops * 1e6)}" if run.iops else ""
    yield sentence(
        f"it kept about {max(in_flight, 1):.0f} in flight{each}; this volume needs {needed} or more to be busy"
    )
    if top := reach(layout, run.io_size, bool(run.write_iops)):
        figures = both(top.iops, top.bytes_per_s)
        yield f"More I/Os in flight could give up to {figures}."
        if not top.gap:
            yield "More disks or a larger VM would not speed up this test."


def _unknown(layout: Layout) -> Iterator[str]:
    if (top := layout.ceiling) is None:
        yield "the volume is not on Azure managed disks"
        return
    for limit in (limit for bound in top.bounds for limit in bound.limits if not limit.base):
        if limit.unknown and (layout.vm.size or limit.scope != "vm-cached" or layout.is_cached):
            yield limit.unknown.reason


def _fitting_sizes(run: Run, layout: Layout) -> list[FittingSize]:
    """Those that fit the most limits come first."""
    if layout.vm.size or layout.vm.uncached.base.iops or layout.vm.uncached.base.bytes_per_s:
        return []
    fitting = []
    candidates = [layout] if layout.caching else [layout.cached_as(READ_ONLY), layout.cached_as(NONE)]
    for rows in vm_sizes().values():
        vm = vm_limits(AzureVm(size=rows[0]["name"]), layout.nvme)
        if (vm.max_data_disks or 0) < len(layout.volume.disks):
            continue
        limits = []
        for candidate in candidates:
            held = [gauge for gauge in gauges(run, replace(candidate, vm=vm)) if gauge.scope != "disk"]
            highest = {(gauge.scope, gauge.metric): gauge for gauge in held}
            if not any(gauge.is_passed for gauge in highest.values()):
                limits += [gauge.id for gauge in held if gauge.is_reached]
        if limits:
            fitting.append(FittingSize(rows[0]["name"], list(dict.fromkeys(limits))))
    return sorted(fitting, key=lambda each: -sum(not limit.endswith("-burst") for limit in each.limits))
