"""Lets requests that arrive together share one thread and one transaction."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
_LARGEST = 16


class Batches(Generic[Item, Result]):
    """One thread does the work of all that are waiting. A lone caller waits for nobody."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="batches")
        self._waiting: deque[tuple[Item, Future[Result]]] = deque()

    def submit(self, item: Item, work: Callable[[list[Item]], Sequence[Result]]) -> Future[Result]:
        """The future fails with what the item's batch raised."""
        outcome: Future[Result] = Future()
        outcome.set_running_or_notify_cancel()
        self._waiting.append((item, outcome))
        self._thread.submit(self._work_off, work)
        return outcome

    def _work_off(self, work: Callable[[list[Item]], Sequence[Result]]) -> None:
        if not (batch := [self._waiting.popleft() for _ in range(min(len(self._waiting), _LARGEST))]):
            return
        try:
            results = list(zip(batch, work([item for item, _ in batch]), strict=True))
        except Exception as error:
            for _, outcome in batch:
                outcome.set_exception(error)
        else:
            for (_, outcome), result in results:
                outcome.set_result(result)
