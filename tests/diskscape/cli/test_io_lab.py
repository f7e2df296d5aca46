"""The real sampler's recording of fio in a guest with throttled disks. The fixture's load.sh made the phases."""

import json
from datetime import datetime, timedelta

import pytest
from typer.testing import CliRunner

from diskscape.cli.main import app
from tests.support.judging import FIXTURES

LAB = FIXTURES / "load/lab"
DATA, LOG, BACKUPS = (f"/sybase/LB1/{name}" for name in ("sapdata_1", "saplog_1", "backups"))
# The phase "busy" is at no limit.
EPISODES = {
    "disk-iops": ("disk-iops", [0, 1], DATA, 1),
    "disk-throughput": ("disk-throughput", [2], LOG, 1),
    "vm-throughput": ("vm-uncached-throughput", [0, 1, 2, 3], BACKUPS, 0.74),
}


def test_every_episode_is_found_with_its_cause_and_none_is_invented():
    rows = map(str.split, (LAB / "phases.txt").read_text().splitlines())
    phases = {name: [datetime.fromisoformat(each) for each in times] for name, *times in rows}

    result = CliRunner().invoke(app, ["io", str(LAB / "capture"), str(LAB / "samples.txt"), "--format", "json"])

    found = json.loads(result.stdout)["episodes"]
    assert result.exit_code == 1 and len(found) == len(EPISODES)
    for episode, (phase, (limit, luns, cause, share)) in zip(found, EPISODES.items(), strict=True):
        for key, moment in zip(("start", "end"), phases[phase], strict=True):
            assert abs(datetime.fromisoformat(episode[key]) - moment) <= timedelta(seconds=12)
        assert (episode["limits"], episode["luns"]) == ([limit], luns)
        assert episode["shares"][cause] == pytest.approx(share, abs=0.03) and cause in episode["explanation"]
