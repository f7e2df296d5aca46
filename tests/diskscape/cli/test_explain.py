import json

import pytest
from typer.testing import CliRunner

from diskscape.cli.main import app
from tests.support.judging import FIXTURES

PSYNC = FIXTURES / "fio/psync-no-limit.txt"


def diskscape(line, text=None):
    return CliRunner().invoke(app, line.split(), input=text)


def test_typed_figures_give_the_promised_keys():
    line = "explain --disks 8xp20 --caching none --vm-size ds5_v2 --iops 11900 --block-size 64k --format json"

    printed = json.loads(diskscape(line).stdout)

    assert (printed["verdict"], printed["limits"]) == ("at-limit", ["vm-uncached-throughput"])
    assert "768 MB/s" in printed["explanation"]


def test_a_file_is_explained_in_sentences():
    printed = diskscape(f"explain {PSYNC} --disks 3xP40").stdout

    assert "latency-bound" in printed and "iodepth=64 had no effect" in printed


def test_of_several_runs_it_takes_the_last_unless_told():
    text = PSYNC.read_text() + (FIXTURES / "fio/disk-bandwidth.txt").read_text()

    last, first = (diskscape(f"explain - --disks 3xP40{option}", text) for option in ("", " --run 1"))

    assert (last.stdout[:7], first.stdout[:6], "2 runs" in last.stderr) == ("128 KiB", "16 KiB", True)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--disks 3xP40", "both --iops and --block-size"),
        (f"{PSYNC} --disks 3xP40 --iops 5", "not both"),
        (f"{PSYNC} --disks 3xP45", "not a disk type"),
        (f"{PSYNC} --disks 0xP40", "such as 3xP40"),
        (f"{PSYNC} --disks 3", "type too"),
        (f"{PSYNC} --disks 3xP40 --caching Write", "one of None"),
        (f"{PSYNC} --disks 3xP40 --run 2", "holds only 1"),
        ("--disks 3xP40 --iops nan --block-size 8k", "above 0"),
        ("--disks 3xP40 --iops 5 --block-size 64", "such as 8k"),
        (f"{FIXTURES}/hosts/ase-bad/df.txt --disks 3xP40", "neither fio's output nor dd's"),
    ],
)
def test_bad_input_is_named(options, cause):
    result = diskscape(f"explain {options}")

    assert (result.exit_code > 0, cause in result.output) == (True, True), result.output


def test_parse_prints_the_promised_keys():
    [fio] = json.loads(diskscape(f"parse fio {PSYNC}").stdout)["runs"]
    [dd] = json.loads(diskscape("parse dd -", "4096 bytes (4.1 kB) copied, 2 s, 2.0 kB/s").stdout)["runs"]

    assert (fio["read_iops"], fio["write_bytes_per_s"], fio["block_size"], fio["ioengine"]) == (2787, 0, 16384, "psync")
    assert (dd["bytes"], dd["seconds"]) == (4096, 2)
