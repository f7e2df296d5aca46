"""The whole process of `diskscape check`, against an interpreter that does nothing."""

import os
import resource
import subprocess
import sys
from functools import partial
from pathlib import Path

from tests.benchmarks.side_by_side import least_cpu_seconds, print_rows

MOST = 15
PROGRAM = Path(sys.executable).with_name("diskscape")
HOST = Path(__file__).parents[1] / "fixtures/hosts/ase-bad"
CRITICAL = 2


def measure() -> list[tuple[str, str, str, bool]]:
    check = partial(_run, [sys.executable, PROGRAM, "check", HOST], CRITICAL)
    nothing = partial(_run, [sys.executable, "-c", "pass"], 0)
    check()  # It leaves its bytecode, as an installation does.
    ours, bare = least_cpu_seconds(check, nothing, rounds=25, clock=_cpu_of_children)
    figure = f"{ours / bare:.1f} times: {ours * 1e3:.0f} ms against {bare * 1e3:.1f} ms of CPU"
    return [
        (
            "`diskscape check` on one host, against `python -c pass`",
            f"at most {MOST} times",
            figure,
            ours <= MOST * bare,
        )
    ]


def _run(command, exit_code):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)
    assert done.returncode == exit_code, done.stderr


def _cpu_of_children():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


if __name__ == "__main__":
    sys.exit(print_rows(measure()))
