"""`diskscape check`: judges one host offline."""

import json
import sys
from dataclasses import asdict
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from diskscape.core.capture import UnusableCapture
from diskscape.core.capture.files import read_capture
from diskscape.core.judge import Status, judge
from diskscape.core.view import check_view

EXIT_CODES: dict[Status, int] = {"ok": 0, "warning": 1, "critical": 2, "unknown": 3}


class Verdict(Exception):
    """Ends the command with a status, kept apart from the exit codes of the argument parser."""

    def __init__(self, status: Status) -> None:
        self.exit_code = EXIT_CODES[status]


class Format(StrEnum):
    text = "text"
    json = "json"


def check(
    capture: Annotated[Path, typer.Argument(help="A folder, .tar.gz or .zip, as `diskscape-agent collect` writes.")],
    output: Annotated[Format, typer.Option("--format", help="A tree for people, or JSON for programs.")] = Format.text,
) -> None:
    """Judge one host offline, as production.

    Exits with 0 for ok, 1 for a warning, 2 for critical, and 3 for unknown or unusable input.
    """
    try:
        files = read_capture(capture)
    except UnusableCapture as error:
        print(f"diskscape: {error}", file=sys.stderr)
        raise Verdict("unknown") from None
    view = check_view(judge(files, datetime.now(UTC)), default_name=capture.resolve().name)
    if output is Format.json:
        print(json.dumps(asdict(view), indent=2))
    else:
        from diskscape.cli.tree import print_check

        print_check(view)
    raise Verdict(view.status)
