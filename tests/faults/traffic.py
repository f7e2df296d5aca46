"""Reports that keep coming while a test breaks things."""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import UTC, datetime

import httpx2

from diskscape.demo import outputs
from diskscape.demo.machine import Machine
from tests.support.judging import ase, cached
from tests.support.waiting import wait_for

GOOD, BAD = "None", "ReadWrite"
_PAUSE_SECONDS = 0.25
_MOST_ROUNDS = 400
_TRY_AGAIN = (429, 503)
# What a lane's host reports, round by round. When its story is over, a new host takes its place.
_STORIES = ([GOOD] * _MOST_ROUNDS, [GOOD] + [BAD] * _MOST_ROUNDS, [GOOD, BAD, BAD, GOOD])
_numbers = itertools.count()


@dataclass
class Reporter:
    machine: Machine
    accepted: dict[str, str] = field(default_factory=dict)
    """The log disk's cache setting by report id, in order."""

    @property
    def settings(self):
        """Each setting that it went through."""
        return [setting for setting, _ in itertools.groupby(self.accepted.values())]


def new_machine(**options):
    """The only host of a system of its own."""
    number = next(_numbers)
    return ase(f"db{number:03}", f"{chr(ord('K') + number // 100)}{number % 100:02}", **options)


class Traffic:
    """Like an agent, it keeps a report until it is accepted. With several APIs, each gets it at the same moment."""

    def __init__(self, *apis):
        self.reporters, self.refusals, self.started_at = [], [], datetime.now(UTC)
        self._apis, self._ending, self._abandoned = apis, threading.Event(), threading.Event()

    def __enter__(self):
        self._pool = ThreadPoolExecutor(1 + len(self._apis))
        self._flow = self._pool.submit(self._run)
        self.flow()
        return self

    def __exit__(self, failure, *_):
        self._ending.set()
        try:
            if not failure:
                self._flow.result(timeout=120)
        finally:
            self._abandoned.set()
            self._pool.shutdown()

    @property
    def accepted(self):
        return sum(len(reporter.accepted) for reporter in self.reporters)

    def flow(self, rounds=4):
        """Returns when that many more rounds are accepted. In any four, a fault opens and one is cured."""
        wanted = self.accepted + rounds * len(_STORIES)
        wait_for(lambda: self.accepted >= wanted or self._flow.done())
        assert self.accepted >= wanted, self._flow.exception() or "the traffic has run out"

    def be_refused(self, status):
        """None stands for no answer at all."""
        earlier = len(self.refusals)
        wait_for(lambda: status in self.refusals[earlier:] or self._flow.done())
        assert not self._flow.done(), self._flow.exception() or "the traffic has run out"

    def _run(self):
        lanes = [self._lane(story) for story in _STORIES]
        for lane in lanes * _MOST_ROUNDS:
            if self._ending.wait(_PAUSE_SECONDS):
                return
            self._deliver(*next(lane))

    def _lane(self, story):
        while True:
            self.reporters.append(reporter := Reporter(new_machine()))
            yield from ((reporter, setting) for setting in story)

    def _deliver(self, reporter, setting):
        body = outputs.report(cached(reporter.machine, setting, 6), datetime.now(UTC))
        while True:
            statuses = list(self._pool.map(lambda api: _post(api, body), self._apis))
            assert set(statuses) <= {200, 201, None, *_TRY_AGAIN} and statuses.count(201) <= 1, statuses
            if {200, 201} & set(statuses):
                reporter.accepted[body["report_id"]] = setting
                return
            self.refusals += statuses
            if self._abandoned.wait(2 * _PAUSE_SECONDS):
                return


def _post(api, body):
    try:
        return api.post("/reports", json=body).status_code
    except httpx2.TransportError:
        return None
