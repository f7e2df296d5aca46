"""The agent's own runs on throttled disks, whose limits are known."""

import json

import pytest
from typer.testing import CliRunner

from diskscape.cli.main import app
from tests.support.judging import FIXTURES

RUNS = FIXTURES / "lab-fio"
VM = "--caching None --vm-iops 900 --vm-mbps 24 --stripe-size 128k"
DISKS = {
    "sapdata_1": "--disks 3 --disk-iops 150 --disk-mbps 4",
    "sapdata_2": "--disks 4 --disk-iops 500 --disk-mbps 20",
}


def explain(volume, profile):
    folder = RUNS / f"{volume}-{profile}"
    options = f"{DISKS[volume]} {VM} --format json".split()
    for run in json.loads((folder / "bench.json").read_text())["runs"]:
        answer = json.loads(CliRunner().invoke(app, ["explain", str(folder / run["file"]), *options]).stdout)
        yield answer["verdict"], answer["limits"]


@pytest.mark.parametrize(("volume", "owner"), [("sapdata_1", "disk"), ("sapdata_2", "vm-uncached")])
@pytest.mark.parametrize(
    ("profile", "measure"),
    [("iops", "iops"), ("throughput", "throughput"), ("mixed-75", "throughput"), ("ase-scan-128k", "throughput")],
)
def test_a_run_sits_at_the_limit_that_was_set_and_at_no_other(volume, owner, profile, measure):
    assert list(explain(volume, profile)) == [("at-limit", [f"{owner}-{measure}"])]


def test_dd_is_held_by_slow_disks_though_it_has_one_io_in_flight():
    assert list(explain("sapdata_1", "dd")) == [("at-limit", ["disk-throughput"])] * 2


def test_log_writes_that_reach_no_limit_are_latency_bound():
    assert list(explain("sapdata_2", "log-latency")) == [("latency-bound", [])]
