import io
import json
import random
import re
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from diskscape.cli.files import read_capture
from diskscape.core.model.load import Device
from diskscape.core.sources.capture.files import capture_in
from diskscape.core.sources.capture.fingerprint import fingerprint
from diskscape.core.sources.load import reading
from diskscape.core.sources.load.options import Options
from diskscape.core.sources.load.reading import read_recording
from diskscape.core.sources.load.tying import load_in, tie
from diskscape.core.sources.parsing import Unreadable
from tests.support.bundles import packed, sosreport, supportconfig
from tests.support.judging import FIXTURES, judge_capture

NIGHT = FIXTURES / "io-night"
CAPTURE = read_capture(NIGHT / "capture")
AFTERWARDS = datetime(2026, 12, 29, 16, tzinfo=UTC)
HOST = judge_capture(CAPTURE, AFTERWARDS).host
SAR, IOSTAT, SADF = ((NIGHT / f"{name}.txt").read_text() for name in ("sar", "iostat", "sadf"))
BANNER = "Linux 4.12.14 (db01) \t{} \t_x86_64_\t(4 CPU)\n\n"
TIMES = ["2026-03-02T02:00:00+0100", "2026-03-02T02:00:10+0100"]
SPLIT = {"reads": 10, "writes": 20, "read_bytes": 1 << 20, "write_bytes": 2 << 20, "read_ms": 3, "write_ms": 4}
PLAIN = {"requests": 30, "read_bytes": 1 << 20, "write_bytes": 2 << 20}
TABLES = [
    (
        "Device: rrqm/s wrqm/s r/s w/s rMB/s wMB/s avgrq-sz avgqu-sz await r_await w_await svctm %util\n"
        "sdc 0 0 10,00 20,00 1,00 2,00 9 9 9 3,00 4,00 9 9",
        SPLIT,
    ),
    ("Device r/s w/s rsec/s wsec/s r_await w_await %util\nsdc\n      10 20 2048 4096 3 4 9", SPLIT),
    (
        "r/s rkB/s %rrqm r_await Device\n10.00 1.0M 0.0% 3.00 sdc\n\nw/s wkB/s %wrqm w_await Device\n"
        "20.00 2.0M 0.0% 4.00 sdc\n\nd/s dkB/s Device\n9.00 9.0k sdc",
        SPLIT,
    ),
    (
        "Device tps kB/s rqm/s await areq-sz aqu-sz %util\nsdc 30 1024 0 5 9 9 9",
        {"requests": 30, "bytes": 1 << 20, "ms": 5},
    ),
    ("Device: tps kB_read/s kB_wrtn/s kB_read kB_wrtn\nsdc 30 1024 2048 9 9", PLAIN),
]


def iostat(times, table=TABLES[-1][0]):
    cpu = "avg-cpu:  %user %nice %system %iowait %steal %idle\n 1.00 0.00 1.00 0.00 0.00 98.00\n\n"
    return BANNER.format("03/02/26") + "".join(f"{time}\n{cpu}{table}\n\n" for time in times)


def sar(date, first, *times):
    header = f"{first} DEV tps rd_sec/s wr_sec/s avgrq-sz avgqu-sz await svctm %util\n"
    rows = "".join(f"{time} dev8-32 30.00 2048.00 4096.00 9.00 9.00 5.00 9.00 9.00\n" for time in times)
    return BANNER.format(date) + header + rows + "Durchschn.: dev8-32 1 1 1 1 1 1 1 1\n"


def only(text, **options):
    [boot] = read_recording(text, Options(**options)).boots
    return boot.samples


def figures(samples):
    return [{name: values[0] for name, values in columns.items()} for columns in samples.series.values()]


def spans(text, **options):
    samples = only(text, **options)
    rows = zip(samples.starts, samples.lengths, strict=True)
    return [(f"{datetime.fromtimestamp(start, UTC):%m-%d %H:%M:%S}", seconds) for start, seconds in rows]


@pytest.mark.parametrize(("table", "expected"), TABLES)
def test_iostat_is_read_by_its_header_and_without_its_first_block(table, expected):
    assert figures(only(iostat(TIMES, table))) == [expected]
    assert spans(iostat(TIMES, table)) == [("03-02 01:00:00", 10)]


@pytest.mark.parametrize("indent", [None, 1])
def test_iostat_as_json(indent):
    row = {"disk_device": "sdc", "tps": 30.0, "kB_read/s": 1024.0, "kB_wrtn/s": 2048.0}
    blocks = [{"timestamp": time, "avg-cpu": {"user": 1.0}, "disk": [row]} for time in TIMES]
    text = json.dumps(
        {"sysstat": {"hosts": [{"nodename": "db01", "release": "5", "statistics": blocks}]}}, indent=indent
    )

    assert (figures(only(text)), read_recording(text).host) == ([PLAIN], "db01")


def test_iostat_without_times_needs_its_interval_and_start():
    told = {"interval": 30, "start": datetime.fromisoformat("2026-03-02 02:00"), "zone": ZoneInfo("Europe/Berlin")}

    assert spans(iostat([""] * 3), **told) == [("03-02 01:00:00", 30), ("03-02 01:00:30", 30)]


def test_missing_lines_are_a_gap():
    times = [f"2026-03-02T02:{time}Z" for time in ("00:00", "00:10", "30:00", "30:10")]

    assert spans(iostat(times)) == [("03-02 02:00:00", 10), ("03-02 02:29:50", 10), ("03-02 02:30:00", 10)]


def test_a_device_that_is_left_out_was_idle_only_with_z():
    def second_disk(first_row):
        table = TABLES[-1][0].replace("sdc 30 1024 2048", first_row)
        text = iostat([*TIMES, "2026-03-02T02:00:20+0100", "2026-03-02T02:00:30+0100"], table)
        return str(list(only(text.replace(table, f"{table}\nsdd 1 1 1 1 1", 2)).series[Device("sdd")]["requests"]))

    assert (second_disk("sdc 1 1 1"), second_disk("sdc 0 0 0")) == ("[1.0, 0.0, nan]", "[1.0, nan, nan]")


def test_sar_passes_midnight_on_a_twelve_hour_clock():
    text = sar("12/31/2025", "11:50:01 PM", "12:00:01 AM", "12:10:01 AM")

    assert spans(text) == [("12-31 23:50:01", 600), ("01-01 00:00:01", 600)]
    assert only(text).series.keys() == {Device(number=(8, 32))} and figures(only(text)) == [PLAIN | {"ms": 5}]


def test_the_repeated_hour_of_autumn_needs_the_zone():
    text = sar("25.10.2026", "02:40:00", "02:50:00", "02:00:00")

    assert spans(text, zone=ZoneInfo("Europe/Berlin")) == [("10-25 00:40:00", 600), ("10-25 00:50:00", 600)]


def test_a_date_is_settled_by_an_option_the_name_of_the_file_or_midnight():
    text = sar("03/02/26", "02:00:00", "02:10:00")

    assert spans(text, date_order="dmy") == spans(text, day=3) == [("02-03 02:00:00", 600)]
    assert spans(iostat(["03/02/2026 11:59:55 PM", "03/03/2026 12:00:05 AM"])) == [("03-02 23:59:55", 10)]


def test_sadf_takes_epoch_times_and_rounded_intervals():
    rows = "".join(f"db01;10;{1772416800 + end};sdc;1;1;1\n" for end in (0, 9, 20))

    assert [seconds for _, seconds in spans(f"# hostname;interval;timestamp;DEV;tps;rkB/s;wkB/s\n{rows}")] == [
        10,
        9,
        11,
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (sar("03/02/26", "02:00:00", "02:10:00"), "03/02/26 is ambiguous: it may be 3 February or 2 March"),
        (sar("25.10.2026", "02:40:00", "02:50:00", "02:00:00"), "daylight saving time"),
        (iostat([""] * 2), "has no times"),
        (iostat([""]) * 3, "since the host started"),
        (iostat(TIMES) + iostat(TIMES).replace("db01", "db02"), "several hosts, db01 and db02"),
        (BANNER.format("2026-03-02") + "02:00:00 CPU %user\n02:10:00 all 1.00\n", "-S DISK"),
        (io.BytesIO(b"\x96\xd5\x75\x21" * 99), "binary file of sar"),
        (SADF[:999].replace(";", ","), "as by a spreadsheet"),
        ("", "not the text of iostat"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause(text, cause):
    with pytest.raises(Unreadable, match=cause):
        read_recording(text)


def test_a_file_above_the_limit_is_refused_before_it_is_read(tmp_path):
    with (tmp_path / "large").open("w+b") as file, pytest.raises(Unreadable, match="limit of 256 MiB"):
        file.truncate(reading.MAX_BYTES + 1)
        read_recording(file)


def tied(text, capture=CAPTURE):
    return tie(read_recording(text), HOST, capture)


def same(*loads):
    """What is unknown is not equal to itself."""
    return len(set(map(repr, loads))) == 1


def restarted(text):
    header = SAR.splitlines()[2][8:]
    return text.replace("\n15:18:10 ", f"\n\n15:18:00 LINUX RESTART\t(1 CPU)\n\n15:18:00{header}\n15:18:10 ", 1)


def test_windows_text_and_the_other_sections_of_sar_change_nothing():
    network = "\n15:14:10 IFACE a b c d e f g h\n15:14:20 sdd 1.00 1.00 1.00 1.00 1.00 1.00 1.00 1.00\n"

    assert same(tied(io.BytesIO((SAR + network).replace("\n", "\r\n").encode("utf-16"))), tied(SAR))


@pytest.mark.parametrize("visible", ["", "{} 0 0 0 0 0\n", "{} 30 1024 2048 9 9\n"])
def test_the_hidden_path_of_an_nvme_disk_counts_once_and_for_that_disk(visible):
    capture = read_capture(FIXTURES / "hosts" / "hana-nvme")
    host = judge_capture(capture).host
    disk = next(each for each in host.disks if each.kind == "data")
    name = disk.device.removeprefix("/dev/")
    table = TABLES[-1][0].replace("sdc", visible.format(name) + re.sub(r"(?<=\d)n", "c0n", name))
    text = iostat(TIMES, table).replace("4.12.14 (db01)", f"{host.guest.kernel} ({host.name})")

    load = tie(read_recording(text), host, capture).load

    assert (list(load.series), figures(load)) == ([f"lun-{disk.lun}"], [PLAIN])


def test_device_numbers_tie_as_names_do():
    numbered = re.sub(r"sd([a-g])$", lambda found: f"dev8-{16 * (ord(found[1]) - 97)}", SAR, flags=re.MULTILINE)
    without_numbers = replace(
        CAPTURE, files={name: text for name, text in CAPTURE.files.items() if "lsblk" not in name}
    )

    assert same(tied(numbered), tied(numbered, without_numbers), tied(SAR))
    assert tied(SAR).load.series.keys() == {"os", "resource", *(f"lun-{lun}" for lun in range(5))}


def test_names_from_before_a_restart_count_only_if_the_volumes_bear_them_out():
    without_volumes = re.sub(r".*vg_.*\n", "", SAR)
    left = tied(restarted(without_volumes))

    assert tied(restarted(SAR)).load.series["lun-0"] == tied(SAR).load.series["lun-0"]
    assert datetime.fromtimestamp(left.load.start, UTC).minute == 18 and "another boot" in left.notes[-1]
    with pytest.raises(Unreadable, match="another boot"):
        tied(without_volumes, replace(CAPTURE, files={**CAPTURE.files, "uptime.txt": "60.00 50.00\n"}))


def test_a_restart_in_a_later_file_counts_too():
    later = SAR.splitlines()[0] + "\n" + SAR.splitlines()[2].replace("15:14:10", "15:40:00")
    later += "\n15:50:00 1 1 1 1 1 1 1 1 sdd\n15:55:00 LINUX RESTART\n"
    files = {"io/earlier": re.sub(r".*vg_.*\n", "", SAR), "io/later": later}

    assert not load_in(replace(CAPTURE, files={**CAPTURE.files, **files}), HOST).load


def test_names_that_the_volumes_contradict_are_not_used():
    swapped = re.sub(r"sd[cg]$", lambda found: {"sdc": "sdg", "sdg": "sdc"}[found[0]], SAR, flags=re.MULTILINE)

    assert not any(key.startswith("lun-") for key in tied(swapped).load.series)


@pytest.mark.parametrize(
    ("bundle", "path"), [(sosreport, "sos_commands/sar/sar03"), (supportconfig, "sar/sar20260203")]
)
def test_a_bundle_gives_the_disks_of_its_sar_reports_and_they_are_no_configuration(bundle, path):
    members = bundle("hosts/ase-good")
    without = capture_in("bundle", io.BytesIO(packed(members, "")))
    host = judge_capture(without).host
    report = sar("03/02/26", "02:00:00", "02:10:00").replace("4.12.14 (db01)", f"{host.guest.kernel} ({host.name})")
    capture = capture_in("bundle", io.BytesIO(packed(members | {path: f"{report}\n02:00:00 CPU %usr\n"}, "")))

    assert fingerprint(capture) == fingerprint(without) and "%usr" not in str(capture.files)
    assert datetime.fromtimestamp(load_in(capture, host).load.start, UTC) == datetime(2026, 2, 3, 2, tzinfo=UTC)


def test_a_file_of_a_capture_that_cannot_be_used_costs_only_a_note():
    capture = replace(CAPTURE, files={**CAPTURE.files, "io/sadf.txt": SADF, "io/other.txt": iostat(TIMES)})

    assert "recorded on the host db01" in load_in(capture, HOST).notes[0]
    assert same(load_in(capture, HOST).load, tied(SADF).load)


@pytest.mark.parametrize("text", [SAR, IOSTAT, SADF], ids=["sar", "iostat", "sadf"])
def test_damaged_text_is_read_or_refused_and_never_gives_absurd_figures(text):
    chance, read = random.Random(15), 0
    for _ in range(60):
        words = re.split(r"([ ;\n]+)", text[: chance.randrange(3000, 7000)])
        for _ in range(chance.randrange(8)):
            words[chance.randrange(len(words))] = chance.choice(
                ["", "\n", "inf", "-1", "1e99", "DEV", "Device", "\0", "²"]
            )
        with suppress(Unreadable):
            series = tied("".join(words)).load.series
            read += 1
            assert not any(it < 0 or it > 1e12 for each in series.values() for column in each.values() for it in column)
    assert read > 20
