"""Diskscape as it is deployed, filled with a landscape: PostgreSQL, Redis, API, worker, beat, mail and Azure."""

import json
import subprocess
import sys
from collections import Counter
from contextlib import ExitStack, closing, contextmanager, suppress

import psutil
import psycopg

from diskscape.demo.azure_stand_in import AzureStandIn
from tests.benchmarks import history, load
from tests.benchmarks.landscape import agents
from tests.support.inbox import Inbox
from tests.support.processes import PROGRAM, Installation
from tests.support.services import Redis
from tests.support.waiting import wait_for

PAGE_SIZE = 200
_LONGEST_WAIT = 3600


def say(text):
    print(text, file=sys.stderr, flush=True)


class _Version(Installation):
    program = PROGRAM

    def start(self, command, *args):
        with (self.folder / f"{command}.log").open("w") as log:
            self.processes[command] = subprocess.Popen(
                [self.program, command, *map(str, args)], env=self.env, cwd=self.folder, stdout=log, stderr=log
            )

    def new_token(self):
        command = [self.program, "token", "create", "--role", "admin"]
        return subprocess.run(command, env=self.env, capture_output=True, text=True, check=True).stdout.strip()


class Stack:
    def __init__(self, stack, folder, postgres, hosts, checkout):
        folder.mkdir()
        self.name, self._postgres = checkout or "this version", postgres
        self.agents, url = agents(hosts), postgres.new_database()
        self.subscriptions = sorted({agent.machine.subscription for agent in self.agents})
        self.azure = stack.enter_context(
            closing(AzureStandIn(folder, [each.machine for each in self.agents], PAGE_SIZE))
        )
        self.inbox, redis = stack.enter_context(Inbox()), stack.enter_context(Redis(folder))
        settings = self.inbox.settings(alert_group_seconds=0, alert_digest=False)
        # Only the sweeps that a benchmark asks for.
        settings |= self.azure.settings(*self.subscriptions) | {"azure_sweep_minutes": 1440}
        # Most of these hosts send no load, so Azure Monitor would be asked for a day of each in the background.
        settings |= {"azure_monitor_requests_per_hour": 0}
        self.installation = _Version(folder, database_url=url, redis_url=redis.url, log_level="warning", **settings)
        if checkout:
            self.installation.program = checkout.resolve() / ".venv/bin/diskscape"
        stack.callback(self._stop)
        self.token = self.installation.new_token()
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

    def settle(self, kinds="'judge-host', 'judge-many', 'sweep-subscription', 'read-vm'"):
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
        # The database nodes of a system are compared once each has shown the same twice.
        nodes = Counter(agent.sid for agent in self.agents if agent.has_database)
        self.report([agent for agent in self.agents if agent.has_database and nodes[agent.sid] > 1])
        history.write_a_year(self.db)

    @contextmanager
    def profiled(self, what, count, **others):
        """Says how much CPU time each of `count` took in each process. PostgreSQL works for the `others` too."""
        processes = {name: self.installation.processes[name] for name in ("serve", "worker")} | others
        processes["PostgreSQL"] = self._postgres.process
        before = {name: _cpu_seconds(process) for name, process in processes.items()}
        yield
        spent = (f"{name} {(_cpu_seconds(each) - before[name]) * 1000 / count:.1f}" for name, each in processes.items())
        say(f"CPU ms for each {what}: {', '.join(spent)}")


def _cpu_seconds(process):
    parent, total = psutil.Process(process.pid), 0
    for each in (parent, *parent.children()):
        with suppress(psutil.NoSuchProcess):
            total += sum(each.cpu_times()[:4])
    return total


@contextmanager
def running(folder, postgres, hosts, checkout=None):
    """`checkout` is that of another version, with its own .venv."""
    with ExitStack() as cleanups:
        stack = Stack(cleanups, folder, postgres, hosts, checkout)
        say(f"Filling a landscape of {hosts:,} hosts for {stack.name}")
        say(f"That took {load.seconds(lambda: (stack.start(), stack.fill())):.0f} s")
        yield stack
