"""How far a step has come: one line that is redrawn on a terminal, and a line per quarter in a log."""

import sys

from diskscape_agent.console import say


class Progress:
    def __init__(self, step: str) -> None:
        self._on_terminal = sys.stdout.isatty()
        self._shown = 0
        say(step)

    def show(self, share: float) -> None:
        stride = 1 if self._on_terminal else 25
        percent = min(int(share * 100), 99) // stride * stride
        if percent > self._shown:
            self._shown = percent
            # The cursor goes back to the start, so whatever is printed next covers this.
            print(f"  {percent}%", end="\r" if self._on_terminal else "\n", flush=True)
