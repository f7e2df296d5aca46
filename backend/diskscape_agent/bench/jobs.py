"""A profile as a fio job file or a dd command. No text from the host or the command line goes into either."""

from typing import List, NamedTuple

from diskscape_agent.bench.plan import Plan
from diskscape_agent.bench.profiles import Profile


class Job(NamedTuple):
    arguments: List[str]
    stdin: str
    text: str  # For people, and for the result.


def build(profile: Profile, plan: Plan, path: str) -> Job:
    if profile.tool == "dd":
        arguments = _dd_arguments(profile, plan, path)
        return Job(arguments, "", " ".join(["dd", *arguments]))
    job_file = _job_file(profile, plan, path)
    return Job(["--output-format=json", "--eta=never", "-"], job_file, job_file)


def _job_file(profile: Profile, plan: Plan, path: str) -> str:
    """Only options that fio 2 knows too."""
    share = plan.size // profile.jobs
    lines = [
        f"[{profile.name}]",
        "; A scratch file. Never name a device or a database file here.",
        f"filename={path}",
        f"size={share}",
        f"rw={profile.pattern}",
        f"bs={profile.block_kib}k",
        f"ioengine={'libaio' if profile.depth > 1 else 'psync'}",
        f"iodepth={profile.depth}",
        f"numjobs={profile.jobs}",
        "direct=1",
        f"runtime={plan.runtime}",
    ]
    if plan.warm or profile.pattern != "read":  # A cold scan ends with the file: a second pass would be warm.
        lines.append("time_based")
    if profile.pattern == "randrw":
        lines.append(f"rwmixread={profile.read_percent}")
    if profile.jobs > 1:
        lines.append(f"offset_increment={share}")  # No job reads what another has just brought into a cache.
    lines += [
        "randrepeat=0",  # Nor does a run retrace the one before it.
        "fallocate=none",
        "group_reporting",
        "thread",  # One process, which dies with the agent. Forked jobs would live on.
    ]
    return "\n".join(lines) + "\n"


def _dd_arguments(profile: Profile, plan: Plan, path: str) -> List[str]:
    blocks = [f"bs={profile.block_kib}k", f"count={plan.size // (profile.block_kib << 10)}"]
    if profile.pattern == "read":
        return [f"if={path}", "of=/dev/null", *blocks, "iflag=direct"]
    return ["if=/dev/zero", f"of={path}", *blocks, "oflag=direct", "conv=notrunc,nocreat"]
