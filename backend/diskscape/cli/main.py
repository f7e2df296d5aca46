"""Puts the commands together and turns failures into messages and exit codes."""

import atexit
import gc
import io
import re
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from diskscape import __version__
from diskscape.cli import accounts, backups, check, doctor, explain, golive, parse, rules, services
from diskscape.cli.io import io as io_command


def _with_examples(summary: str, *examples: str) -> str:
    return "\n".join([summary, "", "\b", "Examples:", *(f"  diskscape {example}" for example in examples)])


def _summary(command: Callable[..., object]) -> str:
    """The whole first sentence. Left to itself, Typer cuts it off at the end of the line."""
    return re.split(r"(?<=\.)\s", command.__doc__ or "", maxsplit=1)[0]


app = typer.Typer(
    help=_with_examples(
        "Disk health of an SAP landscape on Azure.",
        "demo",
        "serve --port 9000",
        "check prddb01.tar.gz",
        "explain fio.txt --disks 3xP40",
    ),
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
_COMMANDS: tuple[Callable[..., object], ...] = (
    *(check.check, parse.parse, explain.explain, io_command, rules.rules, golive.verify, golive.gate),
    *(services.serve, services.demo, services.worker, services.beat, services.migrate),
    *(doctor.doctor, backups.backup, backups.restore, backups.move_to_postgresql),
)
for command in _COMMANDS:
    app.command(short_help=_summary(command))(command)
app.add_typer(accounts.token, name="token", help=_with_examples("Manage API tokens.", "token create --role viewer"))
app.add_typer(accounts.user, name="user", help=_with_examples("Manage users.", "user reset-password admin"))
for subcommand in (*accounts.token.registered_commands, *accounts.user.registered_commands):
    subcommand.short_help = _summary(subcommand.callback) if subcommand.callback else None


def _print_version(wanted: bool) -> None:
    if wanted:
        print(__version__)
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


def main() -> None:
    # Or Python would search all that is loaded for garbage on its way out.
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A host's text may hold letters that the terminal's encoding lacks.
        sys.stdout.reconfigure(errors="replace")
    try:
        app()
    except check.Verdict as verdict:
        sys.exit(verdict.exit_code)
    except SystemExit as stop:
        # Typer ends bad usage with 2 and a closed pipe with 1, which for `check` and `io` would be verdicts.
        if stop.code in (1, 2) and sys.argv[1:2] in (["check"], ["io"]):
            sys.exit(check.EXIT_CODES["unknown"])
        raise
