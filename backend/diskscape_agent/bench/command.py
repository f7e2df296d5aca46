"""The order of a benchmark: check, ask, check again, run."""

import json
from typing import List

from diskscape_agent import spool
from diskscape_agent.bench import consent, jobs, objections, runner, scratch_folder, space, tools
from diskscape_agent.bench.plan import Plan
from diskscape_agent.bench.result import Run
from diskscape_agent.bench.volume import Volume
from diskscape_agent.console import say, warn
from diskscape_agent.errors import AgentError
from diskscape_agent.host import Host


def measure(host: Host, volume: Volume, plan: Plan, state_dir: str, ask: bool) -> List[Run]:
    # Not the spool's lock, so the timer goes on reporting. One for all volumes, since they share the VM's limits.
    with spool.locked(state_dir, "bench.lock", user="another benchmark"):
        scratch_folder.remove_leftovers(host, state_dir)
        program = _find_tool(host, plan)
        consent.announce(volume, plan, _check(host, volume, plan))
        if ask:
            consent.ask()
            _check(host, volume, plan)  # The question may have stood for hours.
        return runner.run_all(host, volume, plan, program, state_dir)


def dry_run(host: Host, volume: Volume, plan: Plan, as_json: bool) -> None:
    texts = [jobs.build(profile, plan, scratch_folder.ENTRY).text.rstrip() for profile in plan.profiles]
    obstacles = []
    for check in (lambda: _find_tool(host, plan), lambda: _check(host, volume, plan)):
        try:
            check()
        except AgentError as error:
            obstacles.append(str(error))
    if as_json:
        runs = [{"profile": profile.name, "job": texts[number]} for number, profile in enumerate(plan.profiles)]
        say(json.dumps({"mount": volume.mount.point, "runs": runs, "would_stop": obstacles}, indent=2))
        return
    say("\n\n".join(texts))
    for obstacle in obstacles:
        warn(f"a real run would stop: {obstacle}")


def _find_tool(host: Host, plan: Plan) -> str:
    return tools.find(host, plan.profiles[0].tool)  # No set mixes fio and dd.


def _check(host: Host, volume: Volume, plan: Plan) -> List[str]:
    """The objections that --force overrules."""
    space.check_fits(volume, plan.size)
    found = objections.before_starting(host, volume)
    if found and not plan.forced:
        raise AgentError(
            f"a database may depend on {volume.mount.point} or on its disks:\n"
            + "".join(f"  - {objection}\n" for objection in found)
            + "Stop whatever uses them, or give --force if you accept the risk"
        )
    return found
