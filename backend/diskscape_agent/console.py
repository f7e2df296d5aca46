"""Messages for the terminal or the journal."""

import sys
from typing import TextIO


def say(message: str) -> None:
    _write(sys.stdout, message)


def warn(message: str) -> None:
    _write(sys.stderr, f"diskscape-agent: {message}")


def _write(stream: TextIO, message: str) -> None:
    # Under LC_ALL=C, Python 3.6 can print only ASCII.
    encoding = stream.encoding or "ascii"
    print(message.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)
