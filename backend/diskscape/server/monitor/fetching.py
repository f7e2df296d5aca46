"""Reads one span of one host from Azure Monitor. It adds to the host's own samples, and never replaces finer ones."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from azure.core.exceptions import HttpResponseError
from sqlalchemy.orm import Session

from diskscape.core.model.grouping import grouped
from diskscape.core.model.load import VM_CACHED, VM_UNCACHED, Load
from diskscape.core.model.samples import joined
from diskscape.core.model.stores import NfsShare
from diskscape.core.model.wording import name_some
from diskscape.core.sources.load import monitor
from diskscape.core.sources.load.monitor import MINUTE, Question
from diskscape.server.azure import failures, rights
from diskscape.server.azure.client import ArmClient
from diskscape.server.db.hosts import Host
from diskscape.server.load import blocks
from diskscape.server.load.blocks import HOUR, TIERS
from diskscape.server.load.episodes import seconds_of, time_of
from diskscape.server.load.layouts import Seen
from diskscape.server.monitor import layouts, spans
from diskscape.server.monitor.spans import SETTLED_AFTER, Span
from diskscape.server.runtime import Runtime
from diskscape.server.settings import REPORT_INTERVAL

RETRY_AFTER = 30 * MINUTE
_SLACK = 5
"""A host's own samples may be so many seconds longer than planned, or so far apart."""


class Run(NamedTuple):
    """Samples of the host's sampler or of a recording, one after the other."""

    since: int
    until: int
    is_detailed: bool


@dataclass(frozen=True)
class Plan:
    span: Span
    until: int
    """Earlier than the span's end if the host's next report will bring the rest."""
    seen: list[Seen]
    gaps: list[tuple[int, int]]
    """Where the host has no samples that are as fine."""
    to_confirm: list[tuple[int, int]]
    """Where it has, and only Azure knows how near the VM was to its cached limit."""
    questions: list[Question]


def plan_for(db: Session, runtime: Runtime, host: Host, span: Span) -> Plan:
    own, until = list(_own_runs(db, host.id, span)), span.until
    if (last := max((run.until for run in own), default=0)) > seconds_of(runtime.now() - 2 * REPORT_INTERVAL):
        until = min(until, spans.floor(last, MINUTE))
    gaps = [gap for gap in spans.uncovered(span.since, until, (run[:2] for run in own)) if gap[1] - gap[0] >= span.step]
    seen = layouts.seen_during(db, runtime, host, time_of(span.since), time_of(span.until))
    is_unpublished = any(meter.scope == "vm-cached" and not meter.base for it in seen for meter in it.layout.meters)
    detailed = [run[:2] for run in own if run.is_detailed and run.until > span.since and run.since < until]
    to_confirm, vm_id = detailed if is_unpublished and span.step == MINUTE else [], host.resource_id or ""
    if gaps:
        questions = [monitor.of_vm(vm_id, with_disks=True), monitor.of_data_disks(vm_id), *_of_netapp(seen)]
    else:
        questions = [monitor.of_vm(vm_id, with_disks=False)] if to_confirm else []
    return Plan(span, until, seen, gaps, to_confirm, questions)


def _own_runs(db: Session, host_id: int, span: Span) -> Iterator[Run]:
    """Each hour as the finest tier that still has it shows it."""
    finer: list[tuple[int, int]] = []
    for tier in TIERS[:-1]:
        found = blocks.blocks_of(db, host_id, tier, span.since - HOUR, span.until + HOUR)
        for block in (each for each in found.values() if each.sources != {"monitor"}):
            for run in _runs(block.load, span.step):
                yield from (Run(*rest, run.is_detailed) for rest in spans.uncovered(run.since, run.until, finer))
        finer += [(start, start + tier.period) for start in found]


def _runs(load: Load, step: int) -> list[Run]:
    disks = [columns for key, columns in load.series.items() if key not in (VM_CACHED, VM_UNCACHED)]
    rates = [each[name] for each in disks for name in ("read_bytes", "bytes") if name in each]
    grains = next((each["grain"] for each in disks if "grain" in each), load.lengths)
    runs: list[Run] = []
    for index, (start, length) in enumerate(zip(load.starts, load.lengths, strict=True)):
        grain, is_detailed = grains[index] if grains[index] > 0 else length, length < MINUTE - _SLACK
        if grain <= step + _SLACK and any(each[index] >= 0 for each in rates):
            joins = runs and runs[-1].is_detailed == is_detailed and start - runs[-1].until <= _SLACK
            runs.append(Run(runs.pop().since if joins else start, start + length, is_detailed))
    return runs


def _of_netapp(seen: Sequence[Seen]) -> Iterator[Question]:
    ids = {
        key: store.azure.resource_id
        for each in seen
        for key, store in each.layout.stores.items()
        if isinstance(store, NfsShare) and store.azure and store.azure.service == "netapp" and store.azure.resource_id
    }
    for volume_id, keys in grouped(ids, ids.__getitem__).items():
        yield monitor.of_netapp(volume_id, keys)


def fetch(client: ArmClient, plan: Plan, now: int) -> tuple[Load, list[Span]]:
    """The load, and the spans that are held once it is stored."""
    (since, until, step, *_), loads, problems = plan.span, list[Load](), list[str]()
    for question in plan.questions:
        try:
            body = client.metrics(
                question.resource_id, question.query(time_of(plan.span.since), time_of(plan.span.until), step)
            )
        except HttpResponseError as error:
            if question.resource_id == plan.questions[0].resource_id or not failures.concerns_one_resource(error):
                raise
            grant = f" To restore it, grant {rights.RIGHTS['metrics'].actions[0]} on it." * failures.is_refusal(error)
            name = question.resource_id.rpartition("/")[2]
            problems.append(f"Azure Monitor did not answer for the NetApp volume {name} ({error.status_code}).{grant}")
            continue
        answer = monitor.read_answer(question, body, plan.span.since, plan.span.until)
        since, until = max(since, answer.since), min(until, answer.until)
        loads.append(answer.load)
        if answer.failed:
            problems.append(f"Azure Monitor could not give these metrics: {name_some(answer.failed)}.")
    # What Azure cut off is not held, so it is asked for next.
    since, until = -spans.floor(-since, step), spans.floor(until, step)
    if since >= until:
        since, until = plan.span[:2]
        problems.append("Azure Monitor answered for another period than Diskscape asked for.")
    load = _usable(joined(loads), plan)
    if problems:
        return load, [Span(since, until, step, now + RETRY_AFTER, " ".join(problems))]
    settled = max(since, min(until, spans.floor(min(plan.until, now - SETTLED_AFTER))))
    recent = [Span(settled, until + SETTLED_AFTER * (until > now - SETTLED_AFTER), step, now + SETTLED_AFTER)]
    return load, [Span(since, settled, step), *(recent if settled < until else ())]


def _usable(load: Load, plan: Plan) -> Load:
    of_vm = Load(
        load.starts, load.lengths, {key: it for key, it in load.series.items() if key in (VM_CACHED, VM_UNCACHED)}
    )
    parts = [blocks.starting_in(load, since, until - plan.span.step + 1) for since, until in plan.gaps]
    return joined(
        [*parts, *(of_vm.between(since, min(until, plan.until)) for since, until in plan.to_confirm if of_vm.series)]
    )
