"""Turning the signals that end a program into an exception, so that everything is cleaned up on the way out."""

import contextlib
import signal
from typing import Iterator

# Ctrl-Z too: it would leave fio running with nothing watching over it.
_STOPPING = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGTSTP)


class Stopped(BaseException):
    def __init__(self, number: int) -> None:
        super().__init__(number)
        self.exit_status = 128 + number


@contextlib.contextmanager
def raising() -> Iterator[None]:
    # What is ignored stays so, as nohup expects.
    caught = [number for number in _STOPPING if signal.getsignal(number) != signal.SIG_IGN]

    def stop(number: int, frame: object) -> None:
        for each in caught:
            signal.signal(each, lambda *_: None)  # A second Ctrl-C must not cut the cleaning short.
        raise Stopped(number)

    before = {number: signal.signal(number, stop) for number in caught}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
