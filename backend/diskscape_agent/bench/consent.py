"""Telling the person what is about to happen, and asking."""

import math
import sys
from typing import List

from diskscape_agent.bench import space
from diskscape_agent.bench.plan import Plan
from diskscape_agent.bench.sizes import show
from diskscape_agent.bench.volume import Volume
from diskscape_agent.console import say
from diskscape_agent.errors import AgentError


def announce(volume: Volume, plan: Plan, overruled: List[str]) -> None:
    free, reserve = space.measure(volume)
    minutes = math.ceil(len(plan.profiles) * plan.runtime / 60)
    cache = "warm" if plan.warm else "cold, though Azure's host cache may keep a file that was just written"
    say(f"Volume:   {volume.mount.point} ({volume.mount.fs_type}), {show(free)} free")
    say(f"Writes:   one scratch file of {show(plan.size)}, removed afterwards; {show(reserve)} always stay free")
    say(f"Runs:     {', '.join(profile.name for profile in plan.profiles)}")
    say(f"Time:     up to {plan.runtime} s a run, so about {minutes} min after the file is written")
    say(f"Cache:    {cache}")
    say("Beware:   all disks share the VM's limits, so a database on other disks of this VM may slow down too")
    for objection in overruled:
        say(f"Forced:   {objection}")


def ask() -> None:
    if sys.stdin is None or not sys.stdin.isatty():
        raise AgentError("there is no terminal to ask on; give --yes to go ahead without the question")
    say("Go ahead? [y/N]")
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise AgentError("cancelled; nothing was written")
