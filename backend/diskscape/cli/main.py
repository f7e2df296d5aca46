"""Puts the commands together and turns failures into messages and exit codes."""

import sys
from typing import Annotated

import typer

from diskscape import __version__
from diskscape.cli import accounts, backups, check, doctor, explain, golive, parse, rules, services

app = typer.Typer(
    help="Disk health of an SAP landscape on Azure.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(check.check)
app.command()(parse.parse)
app.command()(explain.explain)
app.command()(rules.rules)
app.command()(golive.verify)
app.command()(golive.gate)
for command in (services.serve, services.demo, services.worker, services.beat, services.migrate):
    app.command()(command)
for operation in (doctor.doctor, backups.backup, backups.restore, backups.move_to_postgresql):
    app.command()(operation)
app.add_typer(accounts.token, name="token")
app.add_typer(accounts.user, name="user")

_USAGE_ERROR = 2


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
    try:
        app()
    except check.Verdict as verdict:
        sys.exit(verdict.exit_code)
    except SystemExit as stop:
        # For `check`, 2 means critical, so bad usage must not exit with it.
        if stop.code == _USAGE_ERROR and sys.argv[1:2] == ["check"]:
            sys.exit(check.EXIT_CODES["unknown"])
        raise
