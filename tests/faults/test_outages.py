"""One installation on PostgreSQL and Redis, of which each test takes a part away while reports flow."""

import signal
from contextlib import closing

import pytest
from redis import Redis as RedisClient
from sqlalchemy import select, text
from sqlalchemy.orm import Session

from diskscape.demo import outputs
from diskscape.demo.azure_stand_in import AzureStandIn, Fault
from diskscape.server.db.alerts import Delivery
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import HostState
from diskscape.server.db.owed import OwedWork, Work
from diskscape.server.db.reports import Report
from diskscape.server.runtime import wall_clock
from tests.faults.stack import installed
from tests.faults.traffic import BAD, GOOD, Traffic, new_machine
from tests.support.agent_host import AgentHost
from tests.support.judging import cached
from tests.support.services import Postgres, Redis
from tests.support.waiting import wait_for

# Not the subscription of the traffic's hosts, whose own metadata therefore decides.
SWEPT = "11111111-0000-4000-8000-00000000000a"


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outages")
    with Postgres() as postgres, Redis(folder) as redis, closing(AzureStandIn(folder, [], page_size=2)) as azure:
        urls = {"database_url": postgres.new_database(), "redis_url": redis.url}
        with installed(folder, **urls, **azure.settings(SWEPT)) as stack:
            stack.postgres, stack.redis, stack.azure = postgres, redis, azure
            stack.start_missing()
            stack.api = stack.client()
            yield stack


@pytest.fixture
def stack(shared):
    """Puts back whatever a failed test left away, so that it fails alone."""
    yield shared
    for service in (shared.postgres, shared.redis):
        if service.process.poll() is not None:
            service.start()
    shared.inbox.stop()
    shared.inbox.start()
    shared.azure.faults.clear()
    shared.start_missing()


def test_the_api_beat_and_a_worker_in_the_middle_of_a_job_are_killed(stack):
    with Traffic(stack.api) as traffic:
        stack.kill("serve")
        traffic.be_refused(None)
        stack.serve()
        stack.kill("beat")
        traffic.flow()

        with Session(stack.engine) as db:
            # Judging waits for this lock, so the worker dies with a lease in hand and its work half done.
            db.execute(text("LOCK TABLE snapshots IN EXCLUSIVE MODE"))
            waiting = text("SELECT pid FROM pg_locks WHERE relation = 'snapshots'::regclass AND NOT granted")
            wait_for(lambda: stack.query(waiting))
            stack.kill("worker")
        assert stack.query(select(OwedWork.holder).where(OwedWork.kind == Work.JUDGE_HOST, OwedWork.holder != ""))
        traffic.flow()

        stack.expire_leases()
        stack.start_missing()
        traffic.flow(rounds=1)

    stack.assert_unharmed(traffic, repeats=True)


def test_redis_is_away(stack):
    with Traffic(stack.api) as traffic:
        stack.redis.stop()
        traffic.flow()
        wait_for(lambda: "stays pending" in stack.log("serve"))
        stack.redis.start()
        traffic.flow(rounds=1)

    assert set(traffic.refusals) <= {429}
    stack.assert_unharmed(traffic)


def test_redis_is_emptied_while_work_waits_in_it(stack):
    with Traffic(stack.api) as traffic:
        stack.stop("worker")
        traffic.flow()
    with closing(RedisClient.from_url(stack.redis.url)) as redis:
        assert redis.dbsize() and redis.flushall()
    assert stack.query(select(Report.id).where(Report.judged_at.is_(None)))

    stack.start_missing()

    stack.assert_unharmed(traffic)


def test_while_postgresql_is_away_the_api_answers_503_and_the_agent_spools(stack, tmp_path):
    machine = new_machine()
    with closing(AgentHost(tmp_path, machine)) as agent:
        enrolled = agent.paste(stack.api.post("/enrolment-tokens", json={"name": "hosts"}).json()["lines"])
        assert enrolled.returncode == 0, enrolled.stderr
        with Traffic(stack.api) as traffic:
            stack.postgres.stop(signal.SIGQUIT)
            traffic.be_refused(503)
            for address in ("/systems", f"{stack.url}/healthz"):
                assert stack.api.get(address).status_code == 503
            cached(machine, BAD, 6)
            refused = agent.run("push")
            assert (refused.returncode, len(agent.spooled)) == (1, 1) and "503" in refused.stderr

            stack.postgres.start()
            stack.expire_leases()
            cached(machine, GOOD, 6)
            delivered = agent.run("push")
            assert (delivered.returncode, agent.spooled) == (0, []), delivered.stderr
            traffic.flow()

    stack.assert_unharmed(traffic, repeats=True)
    # Only the spooled report showed the fault.
    assert stack.events(machine.name) == ["opened", "resolved"]


def test_the_disk_under_postgresql_fills(stack):
    with Traffic(stack.api) as traffic:
        # The write-ahead log has passed this size, so no commit can be written.
        stack.postgres.limit_file_size(1 << 20)
        try:
            traffic.be_refused(503)
        finally:
            stack.postgres.stop(signal.SIGQUIT)

        stack.postgres.start()
        stack.expire_leases()
        traffic.flow()

    stack.assert_unharmed(traffic, repeats=True)


def test_the_mail_server_is_away(stack):
    with Traffic(stack.api) as traffic:
        stack.inbox.stop()
        traffic.flow()
        wait_for(lambda: stack.query(select(Delivery.id).where(Delivery.state == "waiting", Delivery.attempts > 0)))
        assert "could not be reached" in stack.api.get("/alerts").json()["trouble"]["reason"]
        stack.inbox.start()

    stack.assert_unharmed(traffic, repeats=True)
    assert stack.api.get("/alerts").json()["trouble"] is None


def test_azure_throttles_and_fails(stack):
    machines = [new_machine(subscription=SWEPT) for _ in range(3)]
    faulty, names = machines[-1], [machine.name for machine in machines]
    # The VM's own metadata lags, and goes on showing a healthy disk.
    healthy_files = outputs.capture(faulty)

    def report(machine, **changes):
        body = outputs.report(machine, wall_clock()) | changes
        wait_for(lambda: stack.api.post("/reports", json=body).is_success)

    def sweep_says(words):
        stack.api.post("/azure/sweeps")
        wait_for(lambda: words in (stack.api.get("/azure").json()["subscriptions"][0]["error"] or "no error"))

    stack.azure.machines += machines
    for machine in machines:
        report(machine)
    sources = select(HostState.azure_source).join(Host).where(Host.name.in_(names))
    wait_for(lambda: stack.query(sources) == ["arm"] * 3)
    cached(faulty, BAD, 6)
    sweep_says("no error")
    wait_for(lambda: stack.events(faulty.name) == ["opened"])

    with Traffic(stack.api) as traffic:
        for fault in (
            Fault(".", 429, headers={"Retry-After": "2"}),
            Fault(r"virtualMachines(\?.*skip=|/)", 500),
            Fault("/disks", 503),
            Fault(".", 403),
        ):
            stack.azure.faults[:] = [fault]
            sweep_says(f"({fault.status})")
            report(faulty, files=healthy_files)
            traffic.flow(rounds=1)
    stack.settle()
    assert [stack.events(name) for name in names] == [[], [], ["opened"]]

    stack.azure.faults.clear()
    cached(faulty, GOOD, 6)
    sweep_says("no error")

    stack.assert_unharmed(traffic)
    assert [stack.told(name) for name in names] == [[], [], ["CRITICAL", "RESOLVED"]]
