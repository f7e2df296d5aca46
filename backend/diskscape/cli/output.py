"""What the server's commands share: `--format`, and progress on standard error."""

import json
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Annotated, Literal

import typer

Output = Annotated[Literal["text", "json"], typer.Option("--format", help="Text for people, or JSON for programs.")]

_SECONDS_BETWEEN_LINES = 10


def show(output: str, data: object, text: str) -> None:
    print(json.dumps(data, indent=2, default=datetime.isoformat) if output == "json" else text)


@contextmanager
def progress(title: str) -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal. Elsewhere a line now and then, so that quick work prints nothing."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(title, total=None)
            yield lambda done, total: bar.update(task, completed=done, total=total)
        return
    printed_at = time.monotonic()

    def print_line(done: int, total: int) -> None:
        nonlocal printed_at
        if time.monotonic() - printed_at >= _SECONDS_BETWEEN_LINES:
            printed_at = time.monotonic()
            print(f"{title}: {done:,} of {total:,} rows", file=sys.stderr)

    yield print_line
