"""Diskscape as it is deployed, filled with a landscape: PostgreSQL, Redis, API, worker, beat, mail and Azure."""

import json
import sys
from contextlib import ExitStack, closing, contextmanager

import psycopg

from diskscape.demo.azure_stand_in import AzureStandIn
from tests.benchmarks import history, load
from tests.benchmarks.landscape import agents
from tests.support.inbox import Inbox
from tests.support.processes import Installation
from tests.support.services import Redis
from tests.support.waiting import wait_for

PAGE_SIZE = 200
_LONGEST_WAIT, _MOST_ROUNDS_TO_SETTLE = 3600, 4


def say(text):
    print(text, file=sys.stderr, flush=True)


class Stack:
    def __init__(self, stack, folder, postgres, hosts):
        folder.mkdir()
        self.agents, url = agents(hosts), postgres.new_database()
        self.subscriptions = sorted({agent.machine.subscription for agent in self.agents})
        self.azure = stack.enter_context(
            closing(AzureStandIn(folder, [each.machine for each in self.agents], PAGE_SIZE))
        )
        self.inbox, redis = stack.enter_context(Inbox()), stack.enter_context(Redis(folder))
        settings = self.inbox.settings(alert_group_seconds=0, alert_digest=False)
        # Only the sweeps that a benchmark asks for.
        settings |= self.azure.settings(*self.subscriptions) | {"azure_sweep_minutes": 1440}
        self.installation = Installation(folder, database_url=url, redis_url=redis.url, log_level="warning", **settings)
        stack.callback(self._stop)
        self.token = self.installation.run("token", "create", "--role", "admin").stdout.strip()
        self.port, self.db = self.installation.port, stack.enter_context(psycopg.connect(url, autocommit=True))

    def _stop(self):
        for name in list(self.installation.processes):
            self.installation.kill(name)
            if "Traceback" in (log := self.installation.log(name)):
                say(log[-4000:])

    def one(self, query):
        return self.db.execute(query).fetchone()[0]

    def call(self, method, path, body=None, token=None):
        with load.connect(self.port) as connection:
            sent = body and json.dumps(body)
            text = load.request(
                connection, method, path, token or self.token, sent, **{"Content-Type": "application/json"}
            )
        return json.loads(text or "null")

    def settle(self, kinds="'judge-host', 'sweep-subscription', 'read-vm'"):
        wait_for(lambda: not self.one(f"SELECT EXISTS (SELECT FROM owed_work WHERE kind IN ({kinds}))"), _LONGEST_WAIT)

    def report(self, senders):
        load.post_all(self.port, load.prepare(senders))
        self.settle()

    def start(self):
        self.installation.start("worker")
        self.installation.start("beat")
        self.installation.serve()
        wait_for(
            lambda: self.one("SELECT count(last_success_at) FROM azure_subscriptions") == len(self.subscriptions), 600
        )
        self.first_sweep = list(self.azure.requests)

    def fill(self):
        token = self.call("POST", "/enrolment-tokens", {"name": "bench"})["secret"]
        for agent in self.agents:
            machine = agent.machine
            identity = {"dmi_uuid": machine.vm_id, "resource_id": machine.resource_id}
            self.call("POST", "/enrolments", {"hostname": machine.name, "secret": agent.secret, **identity}, token)
        self.report(self.agents)
        # The nodes of a system are judged until each has seen the others twice.
        unsteady = "SELECT name FROM hosts JOIN host_states ON host_id = id WHERE expected::text = 'null'"
        for _ in range(_MOST_ROUNDS_TO_SETTLE):
            names = {name for (name,) in self.db.execute(unsteady)}
            self.report([agent for agent in self.agents if agent.machine.name in names])
        assert not self.db.execute(unsteady).fetchall()
        history.write_a_year(self.db)


@contextmanager
def running(folder, postgres, hosts):
    with ExitStack() as cleanups:
        stack = Stack(cleanups, folder, postgres, hosts)
        say(f"Filling a landscape of {hosts:,} hosts")
        stack.start()
        stack.fill()
        yield stack
