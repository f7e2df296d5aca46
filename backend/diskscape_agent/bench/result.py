"""A benchmark's files in a capture."""

import json
import re
from typing import Dict, List, NamedTuple

from diskscape_agent.bench.plan import Plan
from diskscape_agent.bench.profiles import Profile
from diskscape_agent.sources import as_json

INDEX = "bench.json"
FOLDER = "fio"
RUN_FILE = re.compile(r"fio/\d\d-[a-z0-9-]+\.(json|txt)")


class Run(NamedTuple):
    profile: Profile
    started_at: str
    job: str
    exit_status: int
    output: str
    is_json: bool


def files(mount: str, plan: Plan, runs: List[Run]) -> Dict[str, str]:
    named = {
        f"{FOLDER}/{number:02d}-{run.profile.name}.{'json' if run.is_json else 'txt'}": run
        for number, run in enumerate(runs, 1)
    }
    entries = [
        {
            "file": name,
            "profile": run.profile.name,
            "tool": run.profile.tool,
            "warm": plan.warm,
            "started_at": run.started_at,
            "job": run.job,
            "exit_status": run.exit_status,
        }
        for name, run in named.items()
    ]
    index = {"format": 1, "mount": mount, "forced": plan.forced, "size_bytes": plan.size, "runs": entries}
    return {INDEX: as_json(index), **{name: run.output for name, run in named.items()}}


def listed_files(index: bytes) -> List[str]:
    """Raises ValueError if the index is damaged."""
    try:
        return [run["file"] for run in json.loads(index.decode("utf-8"))["runs"] if RUN_FILE.fullmatch(run["file"])]
    except (KeyError, TypeError):
        raise ValueError(INDEX) from None
