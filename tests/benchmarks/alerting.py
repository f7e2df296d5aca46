"""From the report that shows a write cache under a log to its mail: idle, under load, and during a change of policy."""

import random
import threading
import time
from contextlib import contextmanager

from diskscape.server.settings import REPORT_INTERVAL
from tests.benchmarks import load

_FAULTS, _LONGEST_WAIT = 20, 120
_NEW_POLICY = 'format = 1\n[landscape.rules.fstrim-active]\nseverity = "info"\n'


def time_to_mail(stack, agent, chance):
    # Faults must not fall into step with beat.
    time.sleep(chance.uniform(0.5, 2.5))
    agent.log_disk.caching = "ReadWrite"
    report, known, start = (agent.secret, agent.packed()), len(stack.inbox.mails), time.perf_counter()
    with load.connect(stack.port) as connection:
        load.post_report(connection, *report)
    while not any(agent.machine.name in mail.text and "ReadWrite" in mail.text for mail in stack.inbox.mails[known:]):
        assert time.perf_counter() - start < _LONGEST_WAIT, f"no mail about {agent.machine.name}"
        time.sleep(0.01)
    return time.perf_counter() - start


@contextmanager
def _steady_reporting(stack, senders):
    """At the rate of the whole landscape, for one round of reports at most."""
    reports, stop = load.prepare(senders), threading.Event()
    pause = REPORT_INTERVAL.total_seconds() / len(stack.agents)

    def send():
        start = time.perf_counter()
        for number, report in enumerate(reports):
            if stop.wait(start + number * pause - time.perf_counter()):
                return
            with load.connect(stack.port) as connection:
                load.post_report(connection, *report)

    thread = threading.Thread(target=send)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def measure(stack):
    healthy = {each.sid: each for each in stack.agents if each.has_database and each.log_disk.caching == "None"}
    victims, chance = list(healthy.values())[: 3 * _FAULTS], random.Random(1)
    others = [agent for agent in stack.agents if agent not in victims]
    stack.settle("'write-alerts', 'deliver-messages'")

    def p95_of(share):
        return load.p95([time_to_mail(stack, agent, chance) for agent in victims[share::3]])

    idle = p95_of(0)
    with _steady_reporting(stack, others):
        busy = p95_of(1)
        start = time.perf_counter()
        stack.call("PUT", "/policy", {"text": _NEW_POLICY})
        rejudging, left = p95_of(2), stack.call("GET", "/rejudging")["left"]
        stack.settle("'judge-many'")
        whole = time.perf_counter() - start
    return [
        (
            "Cache fault to mail, p95 under steady reporting against idle",
            "at most 2 times, and under 5 s",
            f"{busy / idle:.1f} times: {busy:.2f} against {idle:.2f} s",
            busy <= 2 * idle and busy < 5,
        ),
        (
            "The same while every host is judged again",
            "under 5 s",
            f"{rejudging:.2f} s; {left:,} hosts were left after the last fault, and all were done in {whole:.0f} s",
            rejudging < 5,
        ),
    ]
