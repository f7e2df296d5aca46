"""Lets requests that arrive together share one transaction."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class Batches(Generic[Item, Result]):
    """One thread at a time does the work of all that are waiting. A lone caller waits for nobody."""

    def __init__(self) -> None:
        self._turn = threading.Lock()
        self._waiting: deque[tuple[Item, Future[Result]]] = deque()

    def do(self, item: Item, work: Callable[[list[Item]], Sequence[Result]]) -> Result:
        """Returns once the work on `item` is over, or raises what its batch raised."""
        outcome: Future[Result] = Future()
        self._waiting.append((item, outcome))
        with self._turn:
            if not outcome.done():
                batch = [self._waiting.popleft() for _ in range(len(self._waiting))]
                try:
                    results = list(zip(batch, work([each for each, _ in batch]), strict=True))
                except Exception as error:
                    for _, waiting in batch:
                        waiting.set_exception(error)
                else:
                    for (_, waiting), result in results:
                        waiting.set_result(result)
        return outcome.result()
