"""The benchmark itself: write the scratch file, then run each profile on it."""

import re
import signal
import time
from typing import List

from diskscape_agent.bench import jobs, scratch, tools
from diskscape_agent.bench.plan import Plan
from diskscape_agent.bench.profiles import Profile
from diskscape_agent.bench.progress import Progress
from diskscape_agent.bench.result import Run
from diskscape_agent.bench.scratch import Scratch
from diskscape_agent.bench.sizes import show
from diskscape_agent.bench.volume import Volume
from diskscape_agent.bench.watch import Watch
from diskscape_agent.collect import timestamp
from diskscape_agent.console import warn
from diskscape_agent.errors import AgentError, describe
from diskscape_agent.host import Host

# fio keeps its own time, but needs a while to start and to drain a deep queue on slow disks.
FIO_GRACE_SECONDS = 120


def run_all(host: Host, volume: Volume, plan: Plan, program: str, state_dir: str) -> List[Run]:
    """Fewer runs than the plan has, if the benchmark had to give way after the first."""
    runs: List[Run] = []
    with scratch.created(volume, state_dir) as file:
        watch = Watch(host, volume, file, plan.forced)
        try:
            _prepare(plan, file.descriptor, watch)
            for number, profile in enumerate(plan.profiles, 1):
                progress = Progress(f"Run {number} of {len(plan.profiles)}: {profile.name}")
                runs.append(_run(profile, plan, program, file, watch, progress))
        except (AgentError, OSError) as error:
            if not runs:
                raise AgentError(f"stopped with no result: {describe(error)}") from None
            warn(f"stopped, keeping the finished runs: {describe(error)}")
    return runs


def _prepare(plan: Plan, descriptor: int, watch: Watch) -> None:
    def before_write(done: int) -> None:
        watch.check(about_to_write=min(scratch.CHUNK, plan.size - done))
        progress.show(done / plan.size)

    def before_read(done: int) -> None:
        watch.check()
        progress.show(done / plan.size)

    progress = Progress(f"Writing the scratch file ({show(plan.size)})")
    try:
        scratch.fill(descriptor, plan.size, before_write)
    except OSError as error:
        raise AgentError(f"the scratch file could not be written: {describe(error)}") from None
    if plan.warm:
        progress = Progress("Reading it once, to fill the host cache")
        scratch.read_through(descriptor, plan.size, before_read)


def _run(profile: Profile, plan: Plan, program: str, file: Scratch, watch: Watch, progress: Progress) -> Run:
    def tick(tool_pid: int) -> None:
        watch.check(tool_pid)
        progress.show((time.monotonic() - start) / plan.runtime)

    job = jobs.build(profile, plan, file.path)
    watch.check()
    started_at, start = timestamp(), time.monotonic()
    if profile.tool == "dd":
        ending = tools.run(program, job, file, plan.runtime, tick)
        # dd has no clock, so being interrupted when the time is up is its way of finishing.
        on_time = ending.out_of_time and ending.status == 128 + signal.SIGINT and " copied, " in ending.stderr
        output = f"{job.text}\n{ending.stderr}"
        return Run(profile, started_at, job.text, 0 if on_time else ending.status, output, is_json=False)
    ending = tools.run(program, job, file, plan.runtime + FIO_GRACE_SECONDS, tick)
    status, messages = ending.status, ending.stderr
    if ending.out_of_time:
        status = status or 128 + signal.SIGINT
        messages += "diskscape-agent: fio did not finish in time and was stopped\n"
    is_json = re.search(r"^\{", ending.stdout, re.MULTILINE) is not None
    return Run(profile, started_at, job.text, status, messages + ending.stdout, is_json)
