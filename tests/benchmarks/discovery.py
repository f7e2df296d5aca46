"""The first sweep of an empty installation, until every VM is shown, against judging as many hosts again."""

from contextlib import ExitStack

from diskscape.demo.layouts import with_named_disks
from tests.benchmarks.stack import Stack
from tests.support.waiting import wait_for

DISKS_PER_VM = 12
_WORK = "'sweep-subscription', 'discover', 'judge-host', 'judge-many'"


def _tag_and_fill_up(agents):
    """Returns the number of disks."""
    for agent in agents:
        with_named_disks(agent.machine).tags = {"SID": agent.sid, "Environment": "Production"}
    lacking = DISKS_PER_VM * len(agents) - sum(1 + len(agent.machine.disks) for agent in agents)
    for number in range(lacking):
        agents[number % len(agents)].machine.attach(1, 128)
    return sum(1 + len(agent.machine.disks) for agent in agents)


def measure(folder, postgres, hosts, rejudging_seconds):
    with ExitStack() as cleanups:
        stack = Stack(cleanups, folder, postgres, hosts, None)
        disks = _tag_and_fill_up(stack.agents)
        stack.start()
        stack.settle(_WORK)
        assert stack.call("GET", "/coverage/totals")["azure"] == hosts
        assert stack.call("GET", "/findings?rule=cache-setting")["total"] > 0
        last = stack.one("SELECT max(judged_at) FROM host_states")
        took = (last - stack.one("SELECT min(first_sweep_at) FROM azure_subscriptions")).total_seconds()

        stack.call("POST", "/azure/sweeps")
        wait_for(lambda: stack.one("SELECT min(last_success_at) FROM azure_subscriptions") > last, 600)
        stack.settle(_WORK)
        judged = stack.db.execute("SELECT count(*) FROM host_states WHERE judged_at > %s", [last]).fetchone()[0]
        single = sum("/resourcegroups/" in request.lower() for request in stack.azure.requests)

    what = (
        f"From the first sweep until {hosts:,} VMs with {disks:,} disks are shown, against judging as many hosts again"
    )
    figure = f"{took / rejudging_seconds:.1f}x: {took:.0f} against {rejudging_seconds:.0f} s"
    return [
        (what, "at most 2x", figure, took <= 2 * rejudging_seconds),
        ("Requests for single VMs in that sweep and the next", "none", str(single), single == 0),
        ("Hosts judged by a sweep in which nothing changed", "none", str(judged), judged == 0),
    ]
