"""`diskscape doctor`."""

from dataclasses import asdict
from typing import Annotated

import typer

from diskscape.cli.output import Output, show
from diskscape.core.sources.capture.text import printable

NAMES = "settings, data-folder, database, redis, worker, smtp, azure, oidc, public-url, dashboard, pdf-font"

_COLOURS = {"ok": "green", "warning": "yellow", "failed": "red", "unknown": "red"}
_VERDICTS = {
    "ok": "Nothing is wrong.",
    "warning": "Nothing failed, but see the warnings.",
    "failed": "Something failed. Start with the first failure, because it may cause the others.",
}


def doctor(
    only: Annotated[list[str] | None, typer.Option(metavar="NAME", help=f"Run only this check: {NAMES}.")] = None,
    output: Output = "text",
) -> None:
    """Test what Diskscape depends on, and say how to fix what fails.

    Run it as the server's user and with its settings. It changes nothing and sends no mail. Exits with 1 if a check
    failed or could not be made, else with 0.

    \b
    Examples:
      diskscape doctor
      diskscape doctor --only smtp --only azure
      diskscape doctor --format json
    """
    from diskscape.server.logs import configure_logging
    from diskscape.server.operations.checks import TITLES, overall
    from diskscape.server.operations.doctor import CHECKS, examine

    if unknown := [name for name in only or () if name not in ("settings", *CHECKS)]:
        raise typer.BadParameter(f"there is no check {unknown[0]!r}; there are {NAMES}", param_hint="--only")
    configure_logging("doctor", level="critical")
    results = {}
    for name, check in examine(only or ()):
        results[name] = check
        if output == "text":
            state = typer.style(f"{check.state:8}", fg=_COLOURS.get(check.state))
            typer.echo(f"{state} {TITLES[name]:16} {printable(check.detail)}")
            if check.cure:
                typer.echo(f"{'':25} {printable(check.cure)}")
    verdict = overall(results.values())
    checks = [{"name": name, **asdict(check)} for name, check in results.items()]
    show(output, {"state": verdict, "checks": checks}, f"\n{_VERDICTS[verdict]}")
    raise typer.Exit(int(verdict == "failed"))
