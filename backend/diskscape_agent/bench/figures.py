"""The main figures of each run, for the person at the terminal. The server reads the raw output for itself."""

import json
import re
from typing import Any, Dict, List, NamedTuple, Optional

from diskscape_agent.bench.result import Run
from diskscape_agent.bench.sizes import MIB

_ROW = "{:<14} {:<5} {:>9} {:>9} {:>9} {:>10} {:>10}"


class Figures(NamedTuple):
    direction: str
    iops: float
    bytes_per_second: float
    median_ms: Optional[float]
    p99_ms: Optional[float]


def table(runs: List[Run]) -> str:
    lines = [_ROW.format("Profile", "", "IOPS", "MB/s", "MiB/s", "median ms", "99% ms")]
    for run in runs:
        if run.exit_status:
            lines.append(f"{run.profile.name:<14} failed with status {run.exit_status}: {_complaint(run)}")
        else:
            rows = [_row(run.profile.name, figures) for figures in _read(run)]
            lines += rows or [f"{run.profile.name:<14} no figures could be read from its output"]
    return "\n".join(lines)


def as_json(mount: str, runs: List[Run]) -> str:
    described = [
        {
            "profile": run.profile.name,
            "exit_status": run.exit_status,
            "error": _complaint(run) if run.exit_status else None,
            "figures": [] if run.exit_status else [figures._asdict() for figures in _read(run)],
        }
        for run in runs
    ]
    return json.dumps({"mount": mount, "runs": described}, indent=2)


def _row(name: str, figures: Figures) -> str:
    rates = (f"{figures.bytes_per_second / unit:,.1f}" for unit in (1e6, MIB))
    latencies = ("-" if ms is None else f"{ms:,.2f}" for ms in (figures.median_ms, figures.p99_ms))
    return _ROW.format(name, figures.direction, f"{figures.iops:,.0f}", *rates, *latencies)


def _complaint(run: Run) -> str:
    messages = re.split(r"^\{", run.output, maxsplit=1, flags=re.MULTILINE)[0].splitlines()
    return next((line for line in messages if line.strip() and line != run.job), "it printed no reason")


def _read(run: Run) -> List[Figures]:
    try:
        return _from_dd(run) if run.profile.tool == "dd" else _from_fio(run.output)
    except (ValueError, LookupError, TypeError, ZeroDivisionError):
        return []


def _from_dd(run: Run) -> List[Figures]:
    size, seconds = re.findall(r"^(\d+) bytes .*copied, (\S+) s", run.output, re.MULTILINE)[-1]
    rate = int(size) / float(seconds)
    return [Figures(run.profile.pattern, rate / (run.profile.block_kib << 10), rate, None, None)]


def _from_fio(output: str) -> List[Figures]:
    document, _ = json.JSONDecoder().raw_decode(output, ("\n" + output).index("\n{"))
    job = document["jobs"][0]  # group_reporting has summed the jobs.
    sides = [(direction, job[direction]) for direction in ("read", "write") if job[direction]["iops"]]
    return [
        Figures(direction, side["iops"], side["bw"] * 1024, _latency_ms(side, 50), _latency_ms(side, 99))
        for direction, side in sides
    ]


def _latency_ms(side: Dict[str, Any], percentile: int) -> Optional[float]:
    latency, per_ms = (side["clat_ns"], 1e6) if "clat_ns" in side else (side["clat"], 1e3)  # fio 2 counts in us.
    values = {float(key): value for key, value in latency.get("percentile", {}).items()}
    return values[percentile] / per_ms if percentile in values else None
