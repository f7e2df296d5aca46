"""Reasons not to load a volume, which only --force overrules."""

import os
from typing import List, Optional, Set

from diskscape_agent.bench import disks, open_files
from diskscape_agent.bench.scratch import Scratch
from diskscape_agent.bench.volume import Volume
from diskscape_agent.errors import AgentError
from diskscape_agent.host import Host
from diskscape_agent.isolation import isolated

_SHARED_BETWEEN_HOSTS = ("nfs", "nfs4", "cifs", "smb3", "ocfs2", "gfs2")
_USERS_NAMED = 5


def before_starting(host: Host, volume: Volume) -> List[str]:
    mount = volume.mount
    found = []
    if mount.fs_type in _SHARED_BETWEEN_HOSTS:
        found.append(f"it is {mount.fs_type}, and files that other hosts have open cannot be seen from here")
    elif os.major(mount.device) == 0:
        found.append(f"it is {mount.fs_type}, which does not show its disks, so their other users cannot be seen")
    if disks.draws_on_a_pool(host, mount.device):
        found.append("it is a thin volume or has a snapshot, and the scratch file could fill the pool or the snapshot")
    if os.geteuid() != 0 and not host.root:
        return [*found, "without root, the files that other users have open cannot be seen"]
    return found + _in_use(host, volume, set(), None)


def while_running(host: Host, volume: Volume, scratch: Scratch, tool_pid: Optional[int]) -> List[str]:
    """Mappings are left out: reading them is slow on a large host, and a database that starts opens its files."""
    return _in_use(host, volume, {tool_pid} if tool_pid else set(), scratch)


def _in_use(host: Host, volume: Volume, tool_pids: Set[int], scratch: Optional[Scratch]) -> List[str]:
    def scan() -> open_files.Scan:
        devices = {os.fstat(volume.descriptor).st_dev} | disks.sharing_disks(host, volume.mount.device)
        # A child stuck on a dead mount must not keep the volume busy or the scratch file alive.
        os.close(volume.descriptor)
        if scratch is not None:
            os.close(scratch.descriptor)
            os.close(scratch.folder)
        own_pids = {os.getpid(), os.getppid(), *tool_pids}
        return open_files.scan(host, devices, own_pids, mapped_too=scratch is None)

    try:
        users, unseen = isolated(scan, host.timeout)
    except AgentError as error:
        return [f"the open files could not be listed: {error}"]
    found = [f"{user.program} (process {user.pid}) uses {user.path}" for user in users[:_USERS_NAMED]]
    if len(users) > _USERS_NAMED:
        found.append(f"more processes use it or its disks: {len(users) - _USERS_NAMED}")
    if unseen:
        found.append(f"processes whose open files cannot be seen: {unseen}")
    return found
