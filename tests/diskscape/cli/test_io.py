import json
import re
import shutil

import pytest

from diskscape.cli.main import main
from tests.support.judging import FIXTURES

NIGHT = FIXTURES / "io-night"
CAPTURE, SAR = NIGHT / "capture", NIGHT / "sar.txt"


@pytest.fixture
def io(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["diskscape", "io", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, "".join(capsys.readouterr())

    return run


@pytest.mark.parametrize("name", ["iostat.txt", "sar.txt", "sadf.txt"])
def test_it_finds_the_two_episodes_of_the_lab_night(io, name):
    code, output = io(CAPTURE, NIGHT / name, "--format", "json")
    batch, dump = json.loads(output)["episodes"]

    assert (code, batch["limits"], batch["luns"], batch["end"]) == (1, ["disk-iops"], [0, 1, 2], "2026-12-29T15:17:10Z")
    assert dump["limits"] == ["vm-uncached-throughput"]
    assert dump["shares"]["/sybase/AS1/backups"] == pytest.approx(0.78, abs=0.01)


def test_a_busy_period_at_no_limit_was_not_the_disks(io):
    period = ("--from", "2026-12-29 15:17:30", "--to", "2026-12-29 15:18:30", "--time-zone", "Asia/Tokyo")
    code, output = io(CAPTURE, SAR, *period)

    assert code == 0 and output.startswith("It was not the disks. From 15:17:30 to 15:18:30 JST")


def test_a_part_that_was_left_out_is_a_gap_and_never_calm(io, tmp_path):
    banner, _, header, *rows = SAR.read_text().splitlines()
    disks = [row for row in rows if row[:2] == "15" and row.split()[-1].startswith("sd")]
    busy, quiet = ([row for row in disks if (row < "15:21:05") == side] for side in (True, False))
    restart = ["15:21:00 LINUX RESTART", f"15:21:00{header[8:]}"]
    (tmp_path / "sar").write_text("\n".join([banner, header, *busy, *restart, *quiet]))

    result = json.loads(io(CAPTURE, tmp_path / "sar", "--format", "json")[1])

    assert (result["start"], result["verdict"]["answer"]) == ("2026-12-29T15:14:10Z", "unknown")


def test_numbered_volumes_bear_out_the_disks_of_another_boot_whatever_their_major_number(io, tmp_path):
    text = SAR.read_text().replace("Linux 6.1.0", "Linux 5.14.0")
    for minor, group in enumerate(("sapdata", "saplog", "backups")):
        text = re.sub(rf"vg_{group}-\w+", f"dev251-{minor}", text)
    (tmp_path / "sar").write_text(text)

    assert len(json.loads(io(CAPTURE, tmp_path / "sar", "--format", "json")[1])["episodes"]) == 2


def test_sar_may_name_the_zone_after_pm(io, tmp_path):
    (tmp_path / "sar").write_text(re.sub(r"(?m)^15(:\d\d:\d\d)", r"03\1 PM IST", SAR.read_text()))

    assert io(CAPTURE, tmp_path / "sar") == io(CAPTURE, SAR)


def test_it_reads_the_load_in_a_capture(io, tmp_path):
    shutil.copytree(CAPTURE, tmp_path / "host")
    assert io(tmp_path / "host")[0] == 3
    (tmp_path / "host/io").mkdir()
    shutil.copy(SAR, tmp_path / "host/io")

    assert io(shutil.make_archive(tmp_path / "packed", "zip", tmp_path, "host"))[0] == io(tmp_path / "host")[0] == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((FIXTURES / "hosts/ase-good", SAR), "recorded on the host io-night, not on ase-good"),
        ((CAPTURE, NIGHT / "absent"), "cannot be read"),
        ((CAPTURE, SAR, "--time-zone", "Mars"), "not a time zone"),
        ((CAPTURE, SAR, "--from", "2027-01-01 00:00"), "holds no samples"),
        ((CAPTURE, SAR, "--interval", "0"), "--interval"),
    ],
)
def test_unusable_input_ends_with_3_and_its_cause(io, arguments, cause):
    code, output = io(*arguments)

    assert code == 3 and cause in output
