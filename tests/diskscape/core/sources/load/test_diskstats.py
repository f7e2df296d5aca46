import contextlib
import math
import random
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from diskscape.core.model.load import Device
from diskscape.core.sources.load.diskstats import is_diskstats, read_diskstats
from diskscape.core.sources.load.options import Options
from diskscape.core.sources.parsing import Unreadable

MOUNTSTATS = (Path(__file__).parents[4] / "fixtures/load/mountstats.txt").read_text()
T = int(datetime(2026, 3, 17, 14, 10, tzinfo=UTC).timestamp())
SDC, SDD = Device("sdc", (8, 32)), Device("sdd", (8, 48))
LOG = Device(export="10.32.2.4:/HN1-log-mnt00001", mount="/hana/log/HN1/mnt00001")


def rows(second, more=" 0 0 0 0 4 1", sdd=None):
    """Each disk reads 10 times a second, 8 KiB in 2 ms."""
    counts = {"7 0 loop0": 1, "8 32 sdc": 1000 + 10 * second, "8 48 sdd": 1000 + 10 * second if sdd is None else sdd}
    return "".join(f"   {name} {n} 3 {16 * n} {2 * n % 2**32} 5 0 40 7 0 9 9{more}\n" for name, n in counts.items())


def copies(seconds, form="%FT%TZ"):
    return "".join(f"{datetime.fromtimestamp(T + each, UTC):{form}}\n{rows(each)}" for each in seconds)


def read(text, **options):
    assert is_diskstats(text)
    return read_diskstats(text.splitlines(), Options(**options))


def reads(text, device=SDC, **options):
    return [
        (start - T, seconds, None if math.isnan(rate) else rate)
        for samples in (boot.samples for boot in read(text, **options).boots)
        for start, seconds, rate in zip(samples.starts, samples.lengths, samples.series[device]["reads"], strict=True)
    ]


@pytest.mark.parametrize(
    "form",
    [
        "2026-03-17T14:10:{}Z",
        "2026-03-17 14:10:{}",
        "2026-03-17T15:10:{},004711000+01:00",
        "2026-03-17 09:10:{} -0500",
        "Tue Mar 17 14:10:{} UTC 2026",
        "Tue Mar 17 18:10:{} +04 2026",
        "Tue 17 Mar 2026 03:10:{} PM CET",
        "Tue, 17 Mar 2026 19:40:{} +0530",
        "Di 17. Mär 15:10:{} CET 2026",
        "zzz ***Tue Mar 17 14:10:{} UTC 2026",
        "=== 17.03.2026 14:10:{} ===",
        "03/17/26 14:10:{}",
        "20260317-1410{}",
        "2026-03-17_14-10-{}",
        "Time: 2026/03/17 14:10:{}",
        f"{T // 100}{{}}",
        f"# {T // 100}{{}}.004711000",
        f"TS {T // 100}{{}}004",
    ],
)
def test_the_forms_of_date(form):
    text = "".join(f"{form.format(f'{each:02}')}\n{rows(each)}\n" for each in (0, 10, 20))
    assert reads(text) == [(0, 10, 10), (10, 10, 10)]


@pytest.mark.parametrize(
    "copy",
    [
        pytest.param(lambda n: f"{T + n}\n{rows(n, more='')}", id="an old kernel"),
        pytest.param(lambda n: f"{rows(n)}{T + n}\n", id="the date last"),
        pytest.param(lambda n: f"{T + n} {rows(n).partition(chr(10))[2]}", id="no line end after the date"),
        pytest.param(lambda n: "".join(f"{T + n} {row}\n" for row in rows(n).splitlines()), id="a date on each line"),
        pytest.param(lambda n: f"{T + n}\n4711.20 9000.10\n{MOUNTSTATS}{rows(n)}-----\n", id="other files between"),
    ],
)
def test_the_forms_of_the_loop(copy):
    assert reads("$ cat load.txt\n" + "".join(map(copy, (0, 10, 20)))) == [(0, 10, 10), (10, 10, 10)]


def test_a_zone_a_date_or_an_order_that_is_lacking_is_asked_for():
    india, start = ZoneInfo("Asia/Kolkata"), datetime(2026, 3, 17, tzinfo=UTC)
    for form, words, options, shift in (
        ("%F %T IST", "time zone IST", {"zone": india}, -19800),
        ("%T", "no date", {"start": start}, 0),
        ("03/04/2026 %T", "date order", {"date_order": "mdy"}, -13 * 86400),
    ):
        with pytest.raises(Unreadable, match=words):
            read(copies([0, 10], form))
        assert reads(copies([0, 10], form), **options) == [(shift, 10, 10)]
    assert reads(copies([35390, 35400], "%T"), start=start) == [(35390, 10, 10)]
    for text, words in ((rows(0) + rows(10), "no date"), (copies([0]), "two dated copies")):
        with pytest.raises(Unreadable, match=words):
            read(text)


def test_a_pause_is_a_gap_and_short_intervals_are_joined():
    assert reads(copies([0, 10, 21, 3600, 3610])) == [(0, 10, 10), (10, 11, 10), (3600, 10, 10)]
    assert reads(copies(range(22))) == [(0, 10, 10), (10, 10, 10)]


def test_a_cut_head_a_torn_tail_and_a_repeat_change_nothing():
    text = copies([0, 10, 20, 30])
    assert reads(text[text.index("8 48") :] * 2 + f"{T + 40}\n8 32 sdc 1400 3 22") == [(10, 10, 10), (20, 10, 10)]


def test_a_time_that_wraps_a_disk_that_is_reset_and_a_restart():
    near = 2**31 - 50
    counts = {0: near, 10: near + 100, 20: 5, 30: 105}
    text = "".join(f"{T + each}\n{rows(each, sdd=count)}" for each, count in counts.items())
    assert reads(text, SDD) == [(0, 10, 10), (10, 10, None), (20, 10, 10)]
    assert read(text).boots[0].samples.series[SDD]["read_ms"][0] == 2

    restarted = read(copies([0, 10]) + f"{T + 20}\n{rows(-90)}{T + 30}\n{rows(-80)}")
    assert [(boot.started_at, *boot.samples.starts) for boot in restarted.boots] == [(None, T), (T + 20, T + 20)]


def test_the_hour_that_summer_time_repeats_is_no_step_back():
    text = f"2026-10-25 02:59:50\n{rows(0)}2026-10-25 02:00:00\n{rows(10)}2026-10-25 02:00:10\n{rows(20)}"
    assert [each[1:] for each in reads(text, zone=ZoneInfo("Europe/Berlin"))] == [(10, 10), (10, 10)]


def test_a_clock_that_is_set_back_is_noted():
    recording = read(copies([0, 10]) + f"{T - 3580}\n{rows(20)}{T - 3570}\n{rows(30)}")
    assert list(recording.boots[0].samples.starts) == [T - 3580, T] and "set back" in recording.notes[0]


def test_nfs_counts_the_servers_bytes_and_round_trips_and_nothing_across_a_remount():
    later = MOUNTSTATS.replace("86400", "86410").replace("131563520", "231563520").replace(" 1908 2010", " 2308 9010")
    later = later.replace("WRITE: 2120", "WRITE: 2620")
    remounted = later.replace("86410", "4").replace("WRITE: 2620", "WRITE: 9000")

    series = read(f"{T}\n{MOUNTSTATS}{T + 10}\n{later}{T + 20}\n{remounted}").boots[0].samples.series

    assert list(series) == [LOG, Device(export="10.32.2.4:/trans", mount="/usr/sap/trans old")]
    first = [series[LOG][name][0] for name in ("reads", "writes", "write_bytes", "write_ms")]
    assert first == pytest.approx([0, 50, 10_000_000, 0.8]) and math.isnan(series[LOG]["writes"][1])


def test_random_damage_is_read_or_refused():
    noise, text = random.Random(15), copies([0, 10], "%a %b %d %T UTC %Y") + copies([20, 30])
    for _ in range(500):
        at = noise.randrange(len(text))
        damaged = text[:at] + noise.choice(["", "\n", " ", "-", "²", ":", "9" * 30]) + text[at + noise.randrange(3) :]
        with contextlib.suppress(Unreadable):
            assert all(min(boot.samples.lengths) > 0 for boot in read(damaged).boots)
