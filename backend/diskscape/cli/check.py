"""`diskscape check`: checks one host offline, or a Terraform plan."""

import json
import sys
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Literal

import typer

from diskscape.cli.files import STANDARD_INPUT, read_capture, read_price_file, read_text
from diskscape.cli.remote import NoAnswer, Remote
from diskscape.cli.tree import print_details, print_next_steps, print_summary
from diskscape.core.cost.bill import bill_of
from diskscape.core.evaluate import judge
from diskscape.core.model.levels import Status
from diskscape.core.policy.model import Policy
from diskscape.core.rules import rule_settings
from diskscape.core.sources.capture import Capture, UnusableCapture
from diskscape.core.sources.capture.text import printable
from diskscape.core.views import CheckView, check_view
from diskscape.core.views.cost import CostView, cost_text, cost_view
from diskscape.core.views.inventory import doubt_about_vm, inventory

EXIT_CODES: dict[Status, int] = {"ok": 0, "warning": 1, "critical": 2, "unknown": 3}


class Verdict(Exception):
    """Ends the command with a status, kept apart from the exit codes of the argument parser."""

    def __init__(self, status: Status) -> None:
        self.exit_code = EXIT_CODES[status]


def check(
    capture: Annotated[
        Path | None, typer.Argument(help="A folder, .tar.gz, .zip or terminal transcript; - reads one.")
    ] = None,
    output: Annotated[
        Literal["text", "json", "markdown"],
        typer.Option("--format", help="Text for people, JSON for programs, or with --terraform also Markdown."),
    ] = "text",
    details: Annotated[bool, typer.Option("--details", help="Also print the layout and every fix.")] = False,
    policy: Annotated[Path | None, typer.Option(help="A policy file, as the dashboard exports it.")] = None,
    plan: Annotated[bool, typer.Option("--plan", help="Print only the fixes, as one plan with one downtime.")] = False,
    terraform: Annotated[
        Path | None, typer.Option(metavar="PLAN.json", help="Check what this output of terraform show -json would do.")
    ] = None,
    prices: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Add the cost, from a saved answer of the Retail Prices API or your own CSV."
        ),
    ] = None,
    server: Annotated[
        str | None, typer.Option(metavar="URL", help="Check the Terraform plan against this server, with no capture.")
    ] = None,
    token: Annotated[
        str, typer.Option(envvar="DISKSCAPE_TOKEN", help="An API token for --server. The role viewer is enough.")
    ] = "",
    ca_file: Annotated[Path | None, typer.Option(help="For --server: trust these certificates.")] = None,
) -> None:
    """Check one host offline, as production, or what a Terraform plan would do.

    Exits with 0 for ok, 1 for a warning, 2 for critical, and 3 for unknown or unusable input. With --terraform, only
    what the plan opens, worsens or leaves unknown counts.

    \b
    Examples:
      diskscape check transcript.txt --details
      diskscape check prddb01.tar.gz --policy ours.toml --plan
      diskscape check prddb01/ --format json | jq .findings
      diskscape check prddb01/ --prices prices.json
      diskscape check prddb01/ --terraform plan.json
      diskscape check --terraform plan.json --server https://diskscape.example.com --format markdown
    """
    misuses = {
        "--server needs --terraform, and takes no capture and no --policy": server
        and (capture or policy or not terraform),
        "--prices does not go with --server, which uses the server's prices": server and prices,
        "the prices cannot come from standard input": prices == STANDARD_INPUT,
        "--format markdown needs --terraform": output == "markdown" and not terraform,
        "--plan and --details do not go with --terraform": terraform and (plan or details),
        "the capture and the plan cannot both come from standard input": capture == terraform == STANDARD_INPUT,
    }
    try:
        if misuse := next((text for text, applies in misuses.items() if applies), None):
            raise UnusableCapture(misuse)
        if terraform and server:
            # Most checks have no plan, and should not wait for its reader to load.
            from diskscape.cli.terraform import against_server

            status = against_server(terraform, Remote(server, token, ca_file), output)
        elif capture:
            form = "plan" if plan and output == "text" else output
            status = _offline(capture, policy, terraform, prices, form, details)
        else:
            raise UnusableCapture("give a capture, or --terraform with --server; see diskscape check --help")
    except (UnusableCapture, NoAnswer) as error:
        print(f"diskscape: {printable(str(error))}", file=sys.stderr)
        raise Verdict("unknown") from None
    # Here, Typer handles a reader that has gone, as `head` does.
    sys.stdout.flush()
    raise Verdict(status)


def _offline(
    capture: Path, policy: Path | None, terraform: Path | None, price_file: Path | None, output: str, details: bool
) -> Status:
    prices = read_price_file(price_file) if price_file else None
    if capture == STANDARD_INPUT and sys.stdin.isatty():
        print("Paste the transcript, then press Ctrl-D on an empty line.", file=sys.stderr)
    files = read_capture(capture)
    judgement = judge(files, datetime.now(UTC), policy=_read_policy(policy) if policy else None)
    name = judgement.host.name or ("unnamed" if capture == STANDARD_INPUT else capture.resolve().name)
    status = judgement.status
    if terraform:
        from diskscape.cli.terraform import against_capture

        status = against_capture(terraform, judgement.inputs, name, output, prices)
    else:
        cost = cost_view(bill_of(judgement), prices) if prices else None
        _print(check_view(judgement, name), cost, files, output, details)
    if doubt := doubt_about_vm(files):
        print(f"diskscape: {doubt}", file=sys.stderr)
    return status


def _print(view: CheckView, cost: CostView | None, files: Capture, output: str, details: bool) -> None:
    if output == "json":
        print(json.dumps(vars(view) | ({"cost": cost} if cost else {}), default=vars, indent=2))
    elif output == "plan":
        print(view.plan.text if view.plan else f"No warning or critical finding needs a fix. Status: {view.status}")
        if view.rules_off:
            print(f"Turned off by the policy: {', '.join(view.rules_off)}")
        if not view.plan:
            print_next_steps(view)
    elif details:
        lacks_outputs = view.has_guest and any(entry.blinds for entry in view.not_evaluated)
        print_details(view, inventory(files) if lacks_outputs else [])
    else:
        print_summary(view)
    if cost and output != "json":
        print(f"\n{cost_text(cost)}")


def _read_policy(path: Path) -> Policy:
    # Most checks have no policy, and should not wait for Pydantic to load.
    from diskscape.core.policy.file import BadPolicy, read_policy

    try:
        return read_policy(read_text(path), rule_settings())
    except BadPolicy as error:
        raise UnusableCapture(f"{path}: {error}") from None
