from dataclasses import replace

import pytest

from diskscape.core.model.run import DeviceCounts, Latency
from diskscape.core.performance.described import Description, layout_described, typed_run
from diskscape.core.performance.explanation import explain
from diskscape.core.sources.benchmarks.reading import read_runs
from tests.support.judging import FIXTURES

SMALL, LARGE = "Standard_E8s_v3", "Standard_E32s_v3"


def run(iops, kib=8, reads=1, in_flight=256, **facts):
    latency = Latency(in_flight / iops * 1e6)
    usual = {"tool": "fio", "ioengine": "libaio", "direct": True, "seconds": 60, "asked_depth": in_flight}
    usual |= {"read_latency": latency if reads else None, "write_latency": latency if reads < 1 else None}
    return replace(typed_run(iops, kib << 10, reads), **usual | facts)


def explained(measured, disks, caching="None", vm_size=LARGE, forced=False, **given):
    return explain(
        measured, layout_described(Description(disks=disks, caching=caching, vm_size=vm_size, **given)), forced
    )


def spoilers(*arguments, **options):
    return [caveat.kind for caveat in explained(*arguments, **options).caveats if caveat.spoils]


@pytest.mark.parametrize(
    ("iops", "verdict"), [(4499, "below-limits"), (4500, "at-limit"), (5500, "at-limit"), (5501, "above-limits")]
)
def test_the_band_is_from_90_to_110_percent(iops, verdict):
    assert explained(run(iops), "1xP30").verdict == verdict


@pytest.mark.parametrize(
    ("measured", "layout", "limits"),
    [
        (run(4600, 64), ("2xP20",), ["disk-iops", "disk-throughput"]),
        (run(3500), ("1xP10",), ["disk-iops-burst"]),
        (run(10_000), ("1xP30+1xP40",), ["disk-iops"]),
        (run(1500, 128), ("3xP40", "None", SMALL), ["vm-uncached-throughput"]),
        (run(3050, 128), ("3xP40", "None", SMALL), ["vm-uncached-throughput-burst"]),
        (run(1020, 128, in_flight=1), ("3xP40", "ReadOnly", SMALL), ["vm-cached-throughput"]),
        (run(1020, 128), ("3xP40", "None", SMALL), []),
        (run(1020, 128), ("3xP40", "ReadOnly", None), []),
        (run(64_000, 4), ("1xP30", "ReadOnly"), ["vm-uncached-iops-burst", "vm-cached-iops"]),
        (run(20_000, 4, reads=0.75), ("1xP30", "ReadOnly"), ["disk-iops"]),
        (run(20_000, 4, reads=0.75), ("1xP30", "ReadOnly", "E32ds_v5"), ["disk-iops"]),
        (run(190, 1024), ("1xP30",), ["disk-throughput"]),
        (run(30_000, 4), ("1xP30",), []),
    ],
)
def test_it_names_every_limit_that_the_run_sits_at_and_no_other(measured, layout, limits):
    assert explained(measured, *layout).limits == limits


@pytest.mark.parametrize(
    ("name", "disks", "limits", "expected"),
    [
        ("disk-iops-4jobs.txt", "3", (150, 4), "disk-iops"),
        ("disk-bandwidth.txt", "3", (150, 4), "disk-throughput"),
        ("vm-iops.both.txt", "4", (500, 20), "vm-uncached-iops"),
        ("vm-bandwidth-mixed.json", "4", (500, 20), "vm-uncached-throughput"),
    ],
)
def test_real_runs_on_throttled_disks_are_put_down_to_their_throttle(name, disks, limits, expected):
    [measured] = read_runs((FIXTURES / "fio" / name).read_text()).records

    found = explained(measured, disks, "None", None, disk_iops=limits[0], disk_mbps=limits[1], vm_iops=900, vm_mbps=24)

    assert (found.limits, found.spoilt) == ([expected], False)


def test_reads_may_beat_the_disks_of_a_cached_volume_and_writes_may_not():
    assert explained(run(9000), "1xP30", "ReadOnly").verdict == "below-limits"
    assert explained(run(9000, reads=0), "1xP30", "ReadOnly").verdict == "above-limits"


def test_only_an_output_can_show_too_few_in_flight():
    assert explained(run(900, in_flight=4), "2xP30").verdict == "latency-bound"
    assert explained(run(900, in_flight=16), "2xP30").verdict == "below-limits"
    assert explained(typed_run(900, 8192), "2xP30").verdict == "below-limits"


def test_azure_counts_requests_as_they_are_split_or_merged():
    split = tuple(DeviceCounts(name, 300_000, 0) for name in ("sdc", "sdd"))
    merged = (DeviceCounts("sdc", 300_000, 0, merges=900_000),)

    assert explained(run(5000, 32), "2xP30", stripe_size=16 << 10).limits == ["disk-iops"]
    assert explained(run(5000, 32, devices=split), "2xP30").limits == ["disk-iops"]
    assert explained(run(20_000, 4, devices=merged), "1xP30").limits == ["disk-iops"]


def test_write_accelerator_limits_only_writes():
    limits = [explained(run(10_000, reads=n), "4xP30", "None", "M64s", write_accelerator=True).limits for n in (0, 1)]

    assert limits == [["write-accelerator-iops"], []]


@pytest.mark.parametrize(
    ("layout", "words"),
    [
        (("1xPremiumV2",), "Premium SSD v2 or Ultra"),
        (("1xP30", "ReadOnly", "E16ds_v5"), "cached limit of Standard_E16ds_v5"),
        (("1xP30", "None", "X9_v9"), "Standard_X9_v9 is not known"),
    ],
)
def test_an_unknown_limit_is_said_and_never_named(layout, words):
    found = explained(run(3000), *layout)

    assert (found.limits, words in found.explanation) == ([], True)


@pytest.mark.parametrize(
    ("measured", "layout", "kinds"),
    [
        (run(400, in_flight=1, ioengine="psync", asked_depth=64), ("2xP30",), ["depth"]),
        (run(190, 1024, in_flight=1, ioengine="psync", asked_depth=64), ("1xP30",), []),
        (run(5000, direct=False, asked_depth=1), ("1xP30",), ["page-cache"]),
        (run(90_000, in_flight=1, direct=None), ("1xP30",), ["page-cache"]),
        (run(25_000, 4, reads=0, in_flight=1, direct=None), ("8xP30",), ["page-cache"]),
        (run(5000, devices=(DeviceCounts("sdc", 12, 0),)), ("1xP30",), ["page-cache"]),
        (run(4000, in_flight=1), ("2xP30", "ReadOnly"), ["host-cache"]),
        (run(4000, reads=0, in_flight=1), ("2xP30", "ReadWrite"), ["host-cache"]),
        (run(16_300), ("3xP40", "ReadOnly", SMALL), []),
        (run(20_000, 4, reads=0.75), ("1xP30", "ReadOnly", "E32ds_v5"), []),
        (run(3500), ("1xP10",), ["burst"]),
        (run(2000, seconds=3600), ("1xP10",), []),
        (run(1600, 4, reads=0, in_flight=1), ("1xP15",), []),
        (run(5000, devices=(DeviceCounts("sdc", 300_000, 0), DeviceCounts("sdd", 9, 0))), ("2xP30",), ["uneven"]),
        (run(8000), ("1xP30",), ["wrong-limits"]),
        (run(900, paced=True), ("1xP30",), ["paced"]),
        (run(5000, seconds=2), ("1xP30",), ["brief"]),
        (run(900), ("1xP30", "None", LARGE, True), ["other-load"]),
    ],
)
def test_what_spoils_a_test(measured, layout, kinds):
    assert spoilers(measured, *layout) == kinds


def test_three_p40_need_a_larger_vm_and_no_other_disks():
    remedies = explained(run(1020, 128), "3xP40", "ReadOnly", SMALL).remedies

    assert {each.change.partition(",")[0]: (each.helps, round(each.bytes_per_s / 1e6)) for each in remedies} == {
        "Cache setting None": (True, 192),
        "The tier P60": (False, 192),
        "3 x Premium SSD v2": (False, 192),
        "The VM size Standard_E48s_v3": (True, 750),
        "The VM size Standard_E32s_v3 with cache None": (True, 750),
        "A stripe set of 6 such disks": (False, 128),
    }


def test_disks_that_cannot_be_cached_help_where_they_beat_the_present_ones_uncached():
    remedies = explained(run(5000), "1xP30", "ReadOnly").remedies

    assert [each.helps for each in remedies if "Premium SSD v2" in each.change] == [True]


def test_other_load_is_suspected_only_once_every_limit_is_known():
    texts = [explained(run(9000), "3xP40", "None", size).explanation for size in (LARGE, None)]

    assert [("other load" in text, "unknown limit may have" in text) for text in texts] == [
        (True, False),
        (False, True),
    ]


def test_small_disks_need_no_larger_vm():
    helps = {each.change: each.helps and each.iops for each in explained(run(4600), "2xP20").remedies}

    assert (helps["A stripe set of 4 such disks"], helps["The tier P30"], helps["A larger VM"]) == (9200, 10_000, False)


def test_without_a_size_those_that_fit_are_inferred():
    found = explained(run(16_300), "3xP40", "ReadOnly", None)

    best = {each.size.removeprefix("Standard_") for each in found.fitting_sizes[:8]}
    assert best >= {"DS3_v2", "DS12_v2", "D8s_v3", "E8s_v3"} and "Inferred" in found.explanation


@pytest.mark.parametrize(
    "measured",
    [
        run(5000, direct=False),
        run(190, 1024, reads=0, direct=False),
        run(5000, devices=(DeviceCounts("sdc", 12, 0),)),
        run(190, 1024, tool="dd", direct=False),
    ],
)
def test_a_run_through_the_page_cache_sits_at_no_limit_and_gets_no_advice(measured):
    found = explained(measured, "1xP30", vm_size=None)

    assert found.verdict != "at-limit" and found.headline.startswith("It measured Linux's page cache")
    assert (found.limits, found.remedies, found.fitting_sizes) == ([], [], [])
    assert not any(gauge.reached for gauge in found.gauges) and "in flight" not in found.explanation


def test_buffered_writes_that_are_each_synced_can_sit_at_a_limit():
    assert explained(run(190, 1024, reads=0, direct=False, synced=True), "1xP30").limits == ["disk-throughput"]


@pytest.mark.parametrize("measured", [run(5000, in_flight=1), run(190, 1024, tool="dd", direct=None)])
def test_no_disks_are_advised_where_a_cache_may_have_answered(measured):
    found = explained(measured, "1xP30", "ReadOnly")

    assert (found.remedies, "a cache may have answered" in found.headline) == ([], True)
