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
from diskscape.core.capture.text import decode
from diskscape.core.intake.inventory import doubt_about_vm, inventory
from diskscape.core.judge import Status, judge
from diskscape.core.policy.file import MAX_CHARACTERS, BadPolicy, read_policy
from diskscape.core.policy.model import Policy
from diskscape.core.rules import rule_settings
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
    capture: Annotated[Path, typer.Argument(help="A folder, .tar.gz, .zip or terminal transcript; - reads one.")],
    output: Annotated[Format, typer.Option("--format", help="A tree for people, or JSON for programs.")] = Format.text,
    policy: Annotated[Path | None, typer.Option(help="A policy file, as the dashboard exports it.")] = None,
    plan: Annotated[bool, typer.Option("--plan", help="Print only the fixes, as one plan with one downtime.")] = False,
) -> None:
    """Judge one host offline, as production.

    Exits with 0 for ok, 1 for a warning, 2 for critical, and 3 for unknown or unusable input.
    """
    try:
        files, in_force = read_capture(capture), _read_policy(policy) if policy else None
    except (UnusableCapture, BadPolicy) as error:
        print(f"diskscape: {error}", file=sys.stderr)
        raise Verdict("unknown") from None
    view = check_view(
        judge(files, datetime.now(UTC), policy=in_force),
        default_name="unnamed" if str(capture) == "-" else capture.resolve().name,
    )
    if output is Format.json:
        print(json.dumps(asdict(view), indent=2))
    elif plan:
        print(view.plan.text if view.plan else f"No warning or critical finding needs a fix. Status: {view.status}")
        if view.rules_off:
            print(f"Turned off by the policy: {', '.join(view.rules_off)}")
    else:
        from diskscape.cli.tree import print_check

        print_check(view, inventory(files) if any(entry.blinds for entry in view.not_evaluated) else [])
    if doubt := doubt_about_vm(files):
        print(f"diskscape: {doubt}", file=sys.stderr)
    raise Verdict(view.status)


def _read_policy(path: Path) -> Policy:
    try:
        with path.open("rb") as file:
            return read_policy(decode(file.read(4 * MAX_CHARACTERS + 1)), rule_settings())
    except OSError as error:
        raise BadPolicy(f"{path} cannot be read: {error.strerror}") from None
    except BadPolicy as error:
        raise BadPolicy(f"{path}: {error}") from None
