"""Picks the runs that a rule may judge by, and says how to get one."""

import shlex
from collections.abc import Sequence

from diskscape.core.benchmarks.currency import Benchmark


def latest_valid(runs: Sequence[Benchmark]) -> list[Benchmark]:
    """The valid runs of the newest benchmark that has any. One benchmark is several runs, and each of them counts."""
    valid = [run for run in runs if run.is_valid]
    newest = max(valid, key=lambda run: (run.ran_at, run.id), default=None)
    return [run for run in valid if newest and run.batch == newest.batch]


def why_none_is_valid(runs: Sequence[Benchmark]) -> str:
    newest = max(runs, key=lambda run: (run.ran_at, run.id))
    state = "is outdated" if newest.outdated else "failed" if newest.assessment.verdict == "failed" else "is spoilt"
    return f"its latest benchmark {state}; run it again"


def bench_command(mount: str) -> str:
    return f"sudo python3 /opt/diskscape-agent/diskscape-agent.pyz bench {shlex.quote(mount)}"
