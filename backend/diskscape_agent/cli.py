"""The entry point. The sampler stays in memory, so it loads none of what the other commands need, such as TLS."""

import sys
from typing import Optional, Sequence


def main(argv: Optional[Sequence[str]] = None) -> None:
    words = sys.argv[1:] if argv is None else argv
    if words and words[0] == "sample":
        from diskscape_agent.sampler import command

        sys.exit(command.run(words[1:]))  # A zipapp discards what main returns.
    from diskscape_agent import commands

    sys.exit(commands.run(words))
