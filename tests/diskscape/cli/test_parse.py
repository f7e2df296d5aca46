import json

import pytest
from typer.testing import CliRunner

from diskscape.cli.main import app
from tests.support.judging import FIXTURES

HOST = FIXTURES / "hosts/ase-bad"


def parse(*args, text=None):
    return CliRunner().invoke(app, ["parse", *map(str, args)], input=text)


@pytest.mark.parametrize(
    ("kind", "file", "key", "fields"),
    [
        ("lsscsi", "lsscsi.txt", "devices", {"address", "type", "node"}),
        ("lsblk", "lsblk.json", "devices", {"name"}),
        ("lvs", "typed/lvs.txt", "volumes", {"vg", "lv", "segments"}),
        *((kind, f"{kind}.txt", "mounts", {"mount", "fs_type"}) for kind in ("mount", "fstab", "df")),
    ],
)
def test_each_kind_prints_the_promised_keys(kind, file, key, fields):
    read = json.loads(parse(kind, HOST / file).stdout)

    assert (fields <= read[key][0].keys(), read["problems"]) == (True, [])


def test_segments_are_grouped_by_volume_and_skipped_lines_named():
    text = "db01:~ # lvs --segments\nLV VG #Str Stripe\nlog vg 2 64.00k\nlog vg 1 0\nlog v"

    read = json.loads(parse("lvs", "-", text=text).stdout)

    [volume] = read["volumes"]
    assert [(each["stripes"], each["stripe_size"]) for each in volume["segments"]] == [(2, 65536), (1, 0)]
    assert read["problems"] == ["line 5 is not understood: log v"]


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["zpool", "x"], "one of lsscsi"),
        (["df", "absent"], "cannot be read"),
        (["df", HOST / "uname.txt"], "unreadable"),
    ],
)
def test_a_failure_names_its_cause(args, cause):
    done = parse(*args)

    assert (done.exit_code > 0, cause in done.output) == (True, True)
