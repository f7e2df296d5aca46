"""The `sample` command, as people and the service run it."""

import argparse
import os
import time
from typing import Iterator, Optional, Sequence

from diskscape_agent.console import say, warn
from diskscape_agent.errors import AgentError, describe
from diskscape_agent.sampler import SUMMARY, files
from diskscape_agent.sampler.files import Sample
from diskscape_agent.sampler.samples import Sampler

INTERVAL = 10
_SHORTEST_INTERVAL = 2
_MOST_SECONDS = 7 * 24 * 3600


def run(words: Sequence[str]) -> int:
    options = _parse(words)
    try:
        samples = _samples(Sampler(options.root.rstrip("/")), options.seconds)
        if options.output:
            _record(samples, options.output)
        else:
            _serve(samples, options.folder)
    except (AgentError, OSError) as error:
        warn(describe(error))
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def _parse(words: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="diskscape-agent sample",
        description=SUMMARY,
        epilog="examples:\n  diskscape-agent sample --seconds 3600 --output load.txt",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--seconds", metavar="N", type=_seconds, help="stop after this long (default: never)")
    where = parser.add_mutually_exclusive_group(required=True)
    where.add_argument("--output", metavar="FILE", help="add the samples to this file, for 'diskscape io'")
    where.add_argument("--folder", metavar="DIR", help="keep the newest samples here for 'push', as the service does")
    parser.add_argument("--root", metavar="DIR", default="/", help="use DIR instead of /, for tests")
    options = parser.parse_args(words)
    if not (options.output or options.folder):
        parser.error("the path is empty")
    if options.output and not options.seconds:
        parser.error("--output needs --seconds, so that the file cannot fill the disk")
    return options


def _seconds(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= _MOST_SECONDS):
        raise argparse.ArgumentTypeError(f"give a whole number of seconds from 1 to {_MOST_SECONDS}")
    return int(text)


def _samples(sampler: Sampler, seconds: Optional[int]) -> Iterator[Sample]:
    """On the clock's whole tens of seconds. Only the length of a pause depends on a clock that can be set."""
    end = time.monotonic() + (seconds or float("inf"))
    while time.monotonic() < end:
        pause = _SHORTEST_INTERVAL + -(time.time() + _SHORTEST_INTERVAL) % INTERVAL
        left = max(end - time.monotonic(), 0)
        time.sleep(left if left < pause + _SHORTEST_INTERVAL else pause)
        yield sampler.take()


def _record(samples: Iterator[Sample], path: str) -> None:
    files.check_appendable(path)
    file, count = files.SampleFile(path), 0
    for sample in samples:
        file.append(sample)
        count += 1
    if path != "/dev/stdout":
        say(f"Samples written to {path}: {count}.")


def _serve(samples: Iterator[Sample], folder: str) -> None:
    os.makedirs(folder, 0o700, exist_ok=True)
    file, failing = files.SampleFile(os.path.join(folder, files.CURRENT)), False
    for sample in samples:
        try:
            if not os.path.exists(file.path):  # It was closed, here or by the agent.
                files.trim(folder)
            if file.append(sample) >= files.PIECE_BYTES:
                files.close_current(folder)
            failing = False
        except OSError as error:
            if not failing:
                warn(f"samples are lost until they can be written again: {describe(error)}")
            failing = True
