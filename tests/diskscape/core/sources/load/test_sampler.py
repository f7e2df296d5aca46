import contextlib
import math
import random
from datetime import UTC, datetime

import pytest

from diskscape.core.model.load import Device
from diskscape.core.sources.load.options import Options
from diskscape.core.sources.load.sampler import is_sampler, read_sampler
from diskscape.core.sources.parsing import Unreadable
from diskscape.demo.sampler_file import sampler_file

T = 1_800_000_000
LUN_3 = Device("sdc", store="lun-3")
BUSY = "100,1600,200,50,400,25"


def header(*devices, boot="a", booted_at=T - 500):
    return [f"diskscape-samples 1 sap01 {boot} {booted_at}", *(devices or ["disk sdc lun=3"])]


def sample(end, *cells, seconds=10):
    return f"{T + end:.2f} {seconds:.2f} {' '.join(cells or [BUSY])} ;"


def read(*lines):
    return read_sampler(lines, Options())


def figures(recording, device=LUN_3, index=0):
    columns = recording.boots[0].samples.series[device].values()
    return [None if math.isnan(values[index]) else values[index] for values in columns]


def times(recording):
    samples = recording.boots[0].samples
    return [(start - T, seconds) for start, seconds in zip(samples.starts, samples.lengths, strict=True)]


def test_each_kind_of_device_gets_its_identity_and_its_rates():
    devices = {"sdc": "lun=3", "sda": "os", "sdb": "resource", "nvme1n1": "resource", "sdd": "unmapped"}
    devices |= {"dm-0": "dm=vg-lv", "10.0.0.4:/trans": r"/tr\303\244ns\040old"}
    rows = [[(100, 1600, 200, 50, 400, 25)] * 7, None, [(0,) * 6] * 7]
    text = sampler_file("sap01", devices, datetime.fromtimestamp(T, UTC), rows)

    recording = read(*text.splitlines())

    share = Device(export="10.0.0.4:/trans", mount="/träns old")
    assert is_sampler(text) and (recording.host, recording.notes) == ("sap01", ())
    assert list(recording.boots[0].samples.series) == [
        *(LUN_3, Device("sda", store="os"), Device("sdb", store="resource"), Device("nvme1n1"), Device("sdd")),
        *(Device("dm-0", mapper="vg-lv"), share),
    ]
    assert times(recording) == [(0, 10), (20, 10)]
    assert figures(recording) == [10, 5, 81920, 20480, 2, 0.5]
    assert figures(recording, share) == [10, 5, 160, 40, 2, 0.5]
    assert figures(recording, index=1) == [0, 0, 0, 0, None, None]


@pytest.mark.parametrize(
    ("cell", "wanted"),
    [
        pytest.param(f"100,1600,{200 - 2**32},0,0,0", [10, 0, 81920, 0, 2, None], id="a wrapped time"),
        pytest.param("100,1600,-5000,0,0,0", [10, 0, 81920, 0, None, None], id="a time that only fell"),
        pytest.param("100,1600,0,0,0,0", [10, 0, 81920, 0, None, None], id="md without times"),
        pytest.param(f"100,1600,{2**63},0,0,0", [10, 0, 81920, 0, None, None], id="an absurd time"),
        pytest.param(f"100,{10**400},200,0,0,0", [None] * 6, id="an absurd count"),
        pytest.param("100,1600,200,-7,-56,-9", [None] * 6, id="a reset"),
        pytest.param("?", [None] * 6, id="a new device"),
    ],
)
def test_counters_that_do_not_simply_grow(cell, wanted):
    assert figures(read(*header(), sample(10, cell), sample(20))) == wanted


def test_a_restart_begins_a_boot_in_which_the_lun_has_another_letter():
    later = [*header("disk sdf lun=3", boot="b", booted_at=T + 100), sample(200)]
    boots = read(*later, *header(), sample(10)).boots
    assert [(boot.id, boot.started_at - T, *boot.samples.series) for boot in boots] == [
        ("a", -500, LUN_3),
        ("b", 100, Device("sdf", store="lun-3")),
    ]


@pytest.mark.parametrize(
    ("steps", "starts"), [((0, 3600), [0, 3610]), ((0, -3600), [-3600, -3590]), ((0, 3600, 0), [0, 10, 20])]
)
def test_a_clock_that_is_set_loses_no_sample(steps, starts):
    blocks = [[*header(booted_at=T - 500 + step), sample(10 * n + step)] for n, step in enumerate(steps, 1)]
    assert times(read(*(line for block in blocks for line in block))) == [(start, 10) for start in starts]


def test_torn_lines_and_a_long_stall_are_gaps_and_repeats_count_once():
    whole = [*header(), sample(10.49), sample(20.51, seconds=10.02), sample(30.5, seconds=9.98)]
    torn = [sample(40)[:-3], *header(), sample(50, BUSY, BUSY), sample(600, seconds=500), sample(610), "18000"]
    recording = read(*whole, *whole, *torn)
    assert times(recording) == [(0, 10), (10, 11), (21, 9), (600, 10)]
    assert recording.notes == ("Damaged lines that were left out: 3.",)


def test_what_cannot_be_read_is_named():
    with pytest.raises(Unreadable, match="no complete sample"):
        read(*header())
    with pytest.raises(Unreadable, match="newer agent"):
        read("diskscape-samples 2 sap01")


def test_a_file_that_is_cut_anywhere_shows_only_true_figures():
    text = "\n".join([*header(), sample(10), sample(20), *header(), sample(30)])
    for cut in range(len(text)):
        with contextlib.suppress(Unreadable):
            recording = read(*text[:cut].splitlines())
            assert all(figures(recording, index=n)[5] == 0.5 for n in range(len(times(recording))))


def test_random_damage_is_read_or_refused():
    noise, text = random.Random(15), "\n".join([*header(), sample(10), *header(booted_at=T - 900), sample(20)])
    for _ in range(500):
        at = noise.randrange(len(text))
        damaged = text[:at] + noise.choice(["", "\n", " ", "-", "²", ",", "9" * 30]) + text[at + noise.randrange(3) :]
        with contextlib.suppress(Unreadable):
            assert all(seconds > 0 for _, seconds in times(read(*damaged.splitlines())))
