"""A plan with as many resources as the landscape has hosts, against one with a tenth of them."""

import json
import tracemalloc
from itertools import accumulate
from unittest.mock import patch

from diskscape.demo.terraform import plan_of, resources_of
from diskscape.server.accounts.auth import Caller
from diskscape.server.runtime import Runtime
from diskscape.server.settings import GivenSettings
from diskscape.server.terraform import service
from tests.benchmarks import load

_MOST_GROWTH = 12


def _tenth(agents):
    """How many whole hosts have a tenth of the resources. It is even, since every second host is changed."""
    sizes = accumulate(1 + 2 * len(agent.machine.disks) for agent in agents)
    hosts = next(number for number, size in enumerate(sizes, 1) if size >= len(agents) / 10)
    return hosts + hosts % 2


def _plan(agents):
    edits = ({"lun0": {"caching": "ReadWrite"}}, {})
    return plan_of(*(it for at, agent in enumerate(agents) for it in resources_of(agent.machine, edits[at % 2])))


def _measured(caller, agents):
    """The server's own function runs in this process, so that its memory can be traced."""
    plan = _plan(agents)
    body, touched = json.dumps(plan).encode(), len(agents[::2])
    with patch.object(service, "current_input", wraps=service.current_input) as loading:
        assert len(service.check_plan(caller, body).change.hosts) == touched
    loaded = loading.call_count
    seconds = min(load.seconds(lambda: service.check_plan(caller, body)) for _ in range(3))
    tracemalloc.start()
    service.check_plan(caller, body)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return len(plan["resource_changes"]), touched, loaded, seconds, peak


def measure(stack):
    installation = stack.installation
    runtime = Runtime.open(
        GivenSettings(data_dir=installation.folder, database_url=installation.env["DISKSCAPE_DATABASE_URL"])
    )
    caller, few = Caller("bench", runtime.now(), runtime=runtime, role="viewer"), _tenth(stack.agents)
    *_, small_seconds, small_peak = _measured(caller, stack.agents[:few])
    resources, touched, loaded, seconds, peak = _measured(caller, stack.agents[: 10 * few])
    runtime.engine.dispose()
    what = f"A Terraform plan of {resources:,} resources against {len(stack.agents):,} hosts"
    target, time, memory = f"at most {_MOST_GROWTH}x a tenth of it", seconds / small_seconds, peak / small_peak
    return [
        (f"{what}: hosts evaluated", f"the {touched} that it changes", str(loaded), loaded == touched),
        (f"{what}: time", target, f"{seconds:.1f} s, {time:.1f}x", time <= _MOST_GROWTH),
        (f"{what}: memory", target, f"{peak / 1e6:.0f} MB, {memory:.1f}x", memory <= _MOST_GROWTH),
    ]
