"""Runs the benchmarks, and prints them as the table of docs/performance.md."""

import argparse
import importlib
import signal
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from tests.benchmarks import (
    alerting,
    discovery,
    findings,
    intake,
    limited,
    pages,
    rejudging,
    samples,
    storage,
    sweep,
    terraform,
)
from tests.benchmarks.stack import running, say
from tests.support.services import Postgres

ALONE = ["agent", "parsers", "scaling", "startup", "bundle", "recording"]
ON_A_LANDSCAPE = [
    "sweep",
    "discovery",
    "terraform",
    "pages",
    "limited",
    "findings",
    "intake",
    "rejudging",
    "alerting",
    "load-intake",
    "load-pages",
]
EVERY = [*ON_A_LANDSCAPE, "storage", "load-storage", *ALONE]
SMALL = 50
_HOLDS = {True: "yes", False: "**no**", None: "not compared"}


def measurements(options, folder):
    wanted = options.only or EVERY
    with Postgres(durable=True) as postgres, ExitStack() as cleanups:
        other_seconds = None
        if "rejudging" in wanted and options.against:
            with running(folder / "other", postgres, options.hosts, options.against) as other:
                other_seconds = rejudging.seconds(other)
        if set(wanted) & set(ON_A_LANDSCAPE):
            large = cleanups.enter_context(running(folder / "large", postgres, options.hosts))
            if "sweep" in wanted:
                yield from sweep.measure(large)
            if "terraform" in wanted:
                yield from terraform.measure(large)
            if {"pages", "findings", "limited"} & set(wanted):
                with running(folder / "small", postgres, SMALL) as small:
                    if "pages" in wanted:
                        yield from pages.measure(large, small)
                    if "findings" in wanted:
                        yield from findings.measure(large, small)
                    if "limited" in wanted:
                        yield from limited.measure(large, small)
            # The history was written past judging. Until a host is judged with it, its next report counts as changed.
            if {"rejudging", "intake", "alerting", "discovery"} & set(wanted):
                yield from rejudging.measure(large, other_seconds)
            if "intake" in wanted:
                yield from intake.measure(large, postgres)
            if "alerting" in wanted:
                yield from alerting.measure(large)
            if "load-intake" in wanted:
                yield from samples.keeping_up(large)
            if "load-pages" in wanted:
                with running(folder / "small-load", postgres, SMALL) as small:
                    yield from samples.pages(large, small)
            say(f"The database held {large.one('SELECT pg_database_size(current_database())') / 1e9:.2f} GB")
            rejudging_seconds = "discovery" in wanted and rejudging.seconds(large)
            cleanups.close()
            if "discovery" in wanted:
                yield from discovery.measure(folder / "discovery", postgres, options.hosts, rejudging_seconds)
        if "storage" in wanted:
            yield from storage.measure(folder, postgres, options.whole_year)
        if "load-storage" in wanted:
            yield from samples.stored(folder, postgres)
    for name in ALONE:
        if name in wanted:
            yield from importlib.import_module(f"tests.benchmarks.{name}").measure()


def main():
    parser = argparse.ArgumentParser(prog="make bench ARGS=", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=EVERY)
    parser.add_argument("--hosts", type=int, default=5000, help="the size of the large landscape")
    parser.add_argument("--against", type=Path, metavar="DIR", help="a checkout of another version, for rejudging")
    parser.add_argument("--whole-year", action="store_true", help="send every report of the year, for storage")
    options = parser.parse_args()
    # So that the servers are stopped then too.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    print("| What | Target | Measured | Holds |\n|---|---|---|---|", flush=True)
    with tempfile.TemporaryDirectory(prefix="diskscape-bench-") as folder:
        for what, target, figure, holds in measurements(options, Path(folder)):
            print(f"| {what} | {target} | {figure} | {_HOLDS[holds]} |", flush=True)


if __name__ == "__main__":
    main()
