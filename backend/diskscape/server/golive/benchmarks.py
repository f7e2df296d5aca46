"""The current benchmarks of a system's data and log volumes, and the volumes that lack one."""

from dataclasses import dataclass

from sqlalchemy.orm import Session

from diskscape.core.benchmarks.currency import Benchmark
from diskscape.core.benchmarks.explanation import explain
from diskscape.core.topology.model import DATA_AND_LOG
from diskscape.server.benchmarks.runs import current_benchmark
from diskscape.server.db.hosts import Host
from diskscape.server.golive.facts import Facts
from diskscape.server.golive.schemas import RecordedBenchmark, RecordedLimit


@dataclass(frozen=True)
class Coverage:
    current: list[RecordedBenchmark]
    lacking: list[tuple[Host, str]]


def coverage(db: Session, facts: Facts) -> Coverage:
    found = Coverage([], [])
    for node in facts.nodes:
        for volume in (node.state.topology or {}).get("volumes", ()):
            if volume["role"] in DATA_AND_LOG and facts.concerns(volume["sids"]):
                runs = sorted(current_benchmark(db, node.host.id, volume["mount"]), key=lambda run: run.id)
                found.current.extend(_recorded(node.host, volume["mount"], run) for run in runs)
                found.lacking.extend([] if runs else [(node.host, volume["mount"])])
    return found


def _recorded(host: Host, mount: str, stored: Benchmark) -> RecordedBenchmark:
    run, explained = stored.run, explain(stored.run, stored.layout, stored.forced)
    return RecordedBenchmark(
        id=stored.id,
        host_id=host.id,
        host=host.name,
        mount=mount,
        ran_at=stored.ran_at,
        workload=explained.workload,
        layout=explained.layout,
        iops=run.iops,
        bytes_per_s=run.bytes_per_s,
        mean_latency_us=run.mean_latency_us,
        verdict=explained.verdict,
        headline=explained.headline,
        explanation=explained.explanation,
        limits=[RecordedLimit.model_validate(gauge) for gauge in explained.gauges],
    )
