"""Removing what the agent put on a host, and nothing else: its folders may be shared ones."""

import contextlib
import os
from typing import List

from diskscape_agent import atomic, config, install, spool, units
from diskscape_agent.bench import scratch_folder
from diskscape_agent.console import say, warn
from diskscape_agent.errors import AgentError
from diskscape_agent.host import Host
from diskscape_agent.push import every_spool
from diskscape_agent.sampler import service

_LOCKS = ("lock", "bench.lock")


def uninstall(host: Host, config_dir: str, state_dir: str, force: bool) -> None:
    install.check_same_folders(host, config_dir, state_dir)
    program = host.path(install.PROGRAM)
    scheduling = [host.path(path) for path in (install.TIMER, install.SERVICE, install.CRON_FILE)]
    enrolment = [os.path.join(config_dir, name) for name in (config.ACTIVE, config.PENDING, service.OFF_FILE)]
    locks = [os.path.join(state_dir, name) for name in _LOCKS]
    if not any(os.path.lexists(path) for path in (program, *scheduling, *enrolment, *locks)):
        say("The agent is not installed here.")
        return
    with spool.locked(state_dir, "bench.lock", user="a benchmark"), spool.locked(state_dir, wait=True):
        spools = every_spool(state_dir)
        waiting = sum(len(each.paths()) for each in spools)
        if waiting and not force:
            raise AgentError(f"reports still wait in {state_dir}: {waiting}. Send them with 'push', or give --force")
        _unschedule(host, scheduling)
        service.remove(host)
        scratch_folder.remove_leftovers(host, state_dir)
        for each in (*spools, spool.Spool(os.path.join(state_dir, "rejected"))):
            each.clear()
            _remove_if_empty(each.folder)
        _remove_if_empty(os.path.join(state_dir, "scratch"))
        for path in (*enrolment, *locks, program):  # The program last, so that a failed attempt can be repeated.
            atomic.remove(path)
    for folder in dict.fromkeys((state_dir, config_dir, os.path.dirname(program))):
        _remove_if_empty(folder)
        if os.path.exists(folder):
            warn(f"{folder} stays, as it holds other files")
    say("Removed the agent and its credential. Retire this host in the dashboard, or it will be reported as silent.")


def _unschedule(host: Host, files: List[str]) -> None:
    if host.has_systemd() and os.path.lexists(host.path(install.TIMER)):
        install.systemctl(host, "disable", "--now", units.TIMER_NAME)
        with contextlib.suppress(AgentError):  # It is refused for a unit that systemd has not loaded.
            install.systemctl(host, "reset-failed", units.SERVICE_NAME)
    for path in files:
        atomic.remove(path)
    if host.has_systemd():
        install.systemctl(host, "daemon-reload")


def _remove_if_empty(folder: str) -> None:
    with contextlib.suppress(OSError):
        os.rmdir(folder)
