"""Takes runs out of reports and uploads, and stores each once."""

import hashlib
import logging
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import combinations

from sqlalchemy import select
from sqlalchemy.orm import Session

from diskscape.core.history.difference import changed
from diskscape.core.model.run import Run
from diskscape.core.model.volumes import Volume
from diskscape.core.performance.runs import layout_facts
from diskscape.core.performance.twins import FURTHEST_EAST, FURTHEST_WEST, is_same_run
from diskscape.core.rules.support.inputs import RuleInput
from diskscape.core.sources.benchmarks.bench import MOST_CHARACTERS, MOST_RUNS, Bench, BenchEntry, parse_bench
from diskscape.core.sources.benchmarks.origin import sign_of_elsewhere
from diskscape.core.sources.benchmarks.reading import read_runs
from diskscape.core.sources.capture import Capture
from diskscape.core.sources.capture.outputs import BENCHMARK_INDEX
from diskscape.core.sources.capture.text import normalise, plain
from diskscape.core.sources.credentials import without_credentials
from diskscape.core.sources.parsing import LONGEST_LINE, Unreadable
from diskscape.server.benchmarks import host_at
from diskscape.server.benchmarks.runs import LAYOUT, RUN, as_benchmark
from diskscape.server.benchmarks.schemas import UploadIn
from diskscape.server.db.audit import Actor, audit, fields
from diskscape.server.db.base import JsonObject
from diskscape.server.db.benchmarks import BenchmarkRun
from diskscape.server.db.engine import lock
from diskscape.server.db.hosts import Host
from diskscape.server.db.outage import is_outage
from diskscape.server.db.owed import owe_judging
from diskscape.server.db.reports import Report
from diskscape.server.errors import Conflict, Invalid
from diskscape.server.runtime import Runtime

log = logging.getLogger(__name__)

_CLOCK_SLACK = timedelta(minutes=5)
_UNDATED = (
    "the layout may have changed, as fio's text gives its time without a zone. "
    "Add the output again with the time at which it ran"
)


def take_from_report(db: Session, runtime: Runtime, host: Host, report: Report, capture: Capture) -> bool:
    """Call it before the report is placed among the others. Returns False if it holds runs that were not taken."""
    if BENCHMARK_INDEX not in capture.files:
        return True
    try:
        with db.begin_nested():
            _take(db, runtime, host, report, capture, parse_bench(normalise(capture.files[BENCHMARK_INDEX])))
    except Unreadable as error:
        log.warning("%s of report %s is unreadable: %s", BENCHMARK_INDEX, report.uuid, error)
    except Exception as error:
        if is_outage(error):
            raise
        # A bug here must not keep the host from being judged.
        log.exception("the benchmark of report %s could not be stored", report.uuid)
    else:
        return True
    return False


def _take(db: Session, runtime: Runtime, host: Host, report: Report, capture: Capture, bench: Bench) -> None:
    read = _read(bench, capture)
    ends = (
        entry.started_at + timedelta(seconds=min(runs[-1].seconds or 0, 86_400))
        for entry, runs in read
        if entry.started_at
    )
    ended_at = max(ends, default=report.collected_at)
    if report.agent_version is None:
        # An import is dated when it is made. That would put an old layout on top of newer ones.
        report.collected_at = min(report.collected_at, ended_at)
    seen = host_at.host_in(db, runtime, host, report, capture, report.collected_at)
    volume = next((each for each in seen.host.volumes if each.key == bench.mount), Volume(bench.mount))
    uploaded = _stored(db, host, volume.key, origin="upload")
    for entry, runs in read:
        output = plain(capture.files.get(entry.file, "")[:MOST_CHARACTERS])
        for number, run in enumerate(runs):
            row = _row(host, seen, volume, run, (entry.started_at or output, entry.file, number), runtime.now())
            # The host's clock may be wrong, but it still tells how long before the report a run began.
            row.ran_at = report.collected_at - (ended_at - (entry.started_at or ended_at))
            row.batch, row.origin, row.output, row.job = report.uuid, "report", output, entry.job
            row.profile, row.warm, row.forced, row.size_bytes = (
                entry.profile,
                entry.warm,
                bench.forced,
                bench.size_bytes,
            )
            if not db.scalar(select(BenchmarkRun.id).filter_by(host_id=host.id, key=row.key)):
                twin = _twin(row, uploaded)
                uploaded = [each for each in uploaded if each is not twin]
                _store(db, row, twin)


def _read(bench: Bench, capture: Capture) -> list[tuple[BenchEntry, list[Run]]]:
    """Beyond a limit it is one failed run. A part of it could leave out the very run that fell short."""

    def refused(excess: str) -> list[tuple[BenchEntry, list[Run]]]:
        return [(bench.runs[0], [Run("fio", error=f"its benchmark has more than {excess}, so none of it was read")])]

    if sum(len(capture.files.get(entry.file, "")) for entry in bench.runs) > MOST_CHARACTERS:
        return refused(f"{MOST_CHARACTERS:,} characters of output")
    read = []
    for entry in bench.runs:
        read.append((entry, list(_runs_of(entry, capture))))
        if sum(len(runs) for _, runs in read) > MOST_RUNS:
            return refused(f"{MOST_RUNS} runs")
    return read


def _runs_of(entry: BenchEntry, capture: Capture) -> Iterator[Run]:
    """A run that left no figures is still a run, and a failed one."""
    status = f"it ended with status {entry.exit_status}" if entry.exit_status else None
    try:
        runs = read_runs(capture.files.get(entry.file, "")).records
    except Unreadable as error:
        runs = (Run("fio", error=status or f"its output is unreadable: {error}"),)
    return (replace(run, error=run.error or status) for run in runs)


def runs_in(text: str) -> tuple[Run, ...]:
    try:
        runs = read_runs(text).records
    except Unreadable as error:
        raise Invalid(f"The output cannot be read: {error}.") from None
    if len(runs) > MOST_RUNS:
        raise Invalid(f"The output holds {len(runs)} runs. Give at most {MOST_RUNS} at a time.")
    return runs


def upload(db: Session, runtime: Runtime, actor: Actor, host: Host, body: UploadIn) -> list[BenchmarkRun]:
    mount, text, job, ran_at = body.mount, body.text, body.job, body.ran_at
    if ran_at and ran_at > actor.now + _CLOCK_SLACK:
        raise Invalid("ran_at: it is in the future.")
    runs, output, batch = runs_in(f"{job}\n{text}" if job else text), _without_credentials(text), str(uuid.uuid4())
    lock(db, f"host:{host.id}")
    times = [min(ran_at or _printed_time(run, actor.now), actor.now) for run in runs]
    hosts = {at: host_at.host_at(db, runtime, host, at) for at in {*times, actor.now}}
    rows: list[BenchmarkRun] = []
    today, twins, stored = hosts[actor.now], [], _stored(db, host, mount)
    present = today.layout_of(host_at.volume_of(today, host, mount))
    sign = sign_of_elsewhere(f"{job}\n{output}", host.name, mount, (each.mount for each in today.host.file_systems))
    if sign and not body.is_of_this_volume:
        raise Invalid(
            f"is_of_this_volume: This output seems to come from another volume: {sign}. "
            "If it comes from this one, confirm that."
        )
    is_undated = not ran_at and _zone_matters(db, runtime, host, mount, runs, actor.now)
    for number, (run, at) in enumerate(zip(runs, times, strict=True)):
        if not any(volume.key == mount for volume in hosts[at].host.volumes):
            advice = " If that time is wrong, give the right one." * (not ran_at)
            raise Invalid(
                f"The run is from {at:%Y-%m-%d %H:%M} UTC, when {host.name} had no volume at {mount}.{advice}"
            )
        volume = host_at.volume_of(hosts[at], host, mount)
        row = _row(host, hosts[at], volume, run, (" ".join(output.split()), number), actor.now)
        row.ran_at, row.batch, row.origin, row.added_by, row.forced = at, batch, "upload", actor.name, False
        row.output, row.job = output, _without_credentials(job) or None
        # Judging would find that too, but only a moment later.
        row.outdated = as_benchmark(row).in_view_of(present, today.host.azure_as_of).outdated
        if at + _CLOCK_SLACK < hosts[at].host.reported_at:
            row.outdated = row.outdated or "the layout may have changed before the host's first report"
        row.outdated = _UNDATED if is_undated else row.outdated
        twin = _twin(row, [*stored, *rows])
        if _store(db, row, twin):
            rows.append(row)
            stored = [each for each in stored if each is not twin]
        elif twin:
            twins.append(twin.id)
    if not rows:
        raise Conflict(f"This output is stored for that volume already, as run {twins[0]}.")
    added: JsonObject = {"mount": mount, "ids": [row.id for row in rows], **({"although": sign} if sign else {})}
    audit(db, actor, "benchmark.add", host.name, after=added, about=host)
    owe_judging(db, [host.id], actor.now)
    return rows


def _printed_time(run: Run, now: datetime) -> datetime:
    """fio's text gives a time without its zone. Azure's images keep UTC."""
    return run.printed_at.replace(tzinfo=run.printed_at.tzinfo or UTC) if run.printed_at else now


def _zone_matters(db: Session, runtime: Runtime, host: Host, mount: str, runs: Sequence[Run], now: datetime) -> bool:
    """Whether the volume changed, or was first seen, between the earliest and latest time that the text can mean."""
    printed = [_printed_time(run, now) for run in runs if run.printed_at and not run.printed_at.tzinfo]
    if not printed:
        return False
    earliest, as_utc, latest = (
        min(at, now) for at in (min(printed) - FURTHEST_EAST, min(printed), max(printed) + FURTHEST_WEST)
    )
    seen = [host_at.host_at(db, runtime, host, at) for at in (earliest, as_utc, latest)]
    facts = [layout_facts(each.layout_of(it)) for each in seen for it in each.host.volumes if it.key == mount]
    is_first_seen = as_utc + _CLOCK_SLACK < seen[1].host.reported_at <= latest
    return is_first_seen or len(facts) < len(seen) or any(any(changed(*pair)) for pair in combinations(facts, 2))


def _without_credentials(text: str) -> str:
    """A paste may hold more of the terminal than the benchmark."""
    return "\n".join(without_credentials(line[-LONGEST_LINE:]) for line in plain(text).strip("\n").split("\n"))


def _row(host: Host, seen: RuleInput, volume: Volume, run: Run, identity: object, now: datetime) -> BenchmarkRun:
    layout, guest = seen.layout_of(volume), seen.host.guest
    return BenchmarkRun(
        host_id=host.id,
        mount=volume.key,
        key=hashlib.sha256(repr((volume.key, identity)).encode()).hexdigest(),
        stored_at=now,
        run=RUN.dump_python(run, mode="json"),
        layout=LAYOUT.dump_python(layout, mode="json"),
        vm={
            **fields(seen.host.vm, "name", "location", "resource_id"),
            "kernel": guest.kernel,
            "os_release": guest.release and guest.release.name,
        },
        facts=dict(layout_facts(layout)),
    )


def _stored(db: Session, host: Host, mount: str, **filters: str) -> list[BenchmarkRun]:
    return list(db.scalars(select(BenchmarkRun).filter_by(host_id=host.id, mount=mount, **filters)))


def _twin(row: BenchmarkRun, others: Sequence[BenchmarkRun]) -> BenchmarkRun | None:
    run = RUN.validate_python(row.run)
    alike = (each for each in others if each.key == row.key or is_same_run(run, RUN.validate_python(each.run)))
    return next(alike, None)


def _store(db: Session, row: BenchmarkRun, twin: BenchmarkRun | None) -> bool:
    """Returns whether it was stored. Its twin gives way only if it lacked a time, so that nothing ever counted it."""
    if twin and (twin.outdated != _UNDATED or row.outdated == _UNDATED):
        # The runs that were made together are judged together.
        twin.batch = row.batch
        return False
    if twin:
        db.delete(twin)
        db.flush()
    db.add(row)
    db.flush()
    return True
