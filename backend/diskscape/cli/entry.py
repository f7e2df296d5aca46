"""The `diskscape` command. A plain `check` is served here, since Typer and Rich take longer to load than it takes."""

import gc
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple


class CheckArguments(NamedTuple):
    capture: Path
    as_json: bool
    policy: Path | None
    only_plan: bool


def main() -> None:
    if (arguments := plain_check(sys.argv[1:])) is None:
        from diskscape.cli.main import main as any_command

        return any_command()
    # The process is over before a search for garbage could pay off.
    gc.disable()
    from diskscape.cli.verdict import EXIT_CODES, print_verdict

    try:
        status = print_verdict(*arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        # Whoever read the output has gone, as `head` does. Python would try to flush it once more.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = "unknown"
    except KeyboardInterrupt:
        sys.exit(130)
    gc.freeze()
    sys.exit(EXIT_CODES[status])


def plain_check(argv: Sequence[str]) -> CheckArguments | None:
    """None for another command, for help and for bad usage, all of which are Typer's to answer."""
    words = iter(argv)
    if next(words, None) != "check":
        return None
    captures, options, only_plan = [], {}, False
    for word in words:
        name, has_value, value = word.partition("=")
        if word == "--plan":
            only_plan = True
        elif name in ("--format", "--policy"):
            options[name] = value if has_value else next(words, "")
        elif word == "-" or not word.startswith("-"):
            captures.append(word)
        else:
            return None
    output, policy = options.get("--format", "text"), options.get("--policy")
    if len(captures) != 1 or output not in ("text", "json") or policy == "":
        return None
    return CheckArguments(Path(captures[0]), output == "json", Path(policy) if policy else None, only_plan)
