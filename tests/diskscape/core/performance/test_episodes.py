import random
from dataclasses import replace
from itertools import pairwise

import pytest
from pydantic import TypeAdapter

from diskscape.core.model.load import VM_CACHED, Episode
from diskscape.core.model.samples import joined
from diskscape.core.model.thinning import thinned
from diskscape.core.performance.load.episodes import CONTEXT, find_episodes
from diskscape.core.performance.load.layout import LoadLayout
from diskscape.core.performance.load.series import vm_series, volume_series
from diskscape.core.performance.load.verdict import verdict
from tests.support.judging import DATA, LOG, ase, cached, hana
from tests.support.made_up_load import KIB, MB, T0, at, layout_of, load_of, on, reading, writing
from tests.support.rule_checks import BACKUPS, application_server, changed, hana_on_netapp, swept, unstriped

# Data is on three P30 of 5,000 IOPS, the log on two P15 of 1,100, and the VM allows 192 MB/s uncached.
SMALL = layout_of(cached(ase(size="Standard_E8s_v3"), "None", 2, 3, 4))
UNCACHED = layout_of(cached(ase(size="Standard_E64s_v3"), "None", 2, 3, 4))
CACHED = layout_of(ase(size="Standard_E64s_v3"))
BATCH, QUIET = on(2, 3, 4, load=reading(5000)), on(5, 6, load=writing(50, ms=2))
DUMP = {
    **on(8, load=writing(572, 256 * KIB)),
    **on(2, 3, 4, load=reading(106, 128 * KIB)),
    **on(5, 6, load=writing(50, 4 * KIB, ms=14)),
}


def found(layout, *phases, **options):
    episodes = find_episodes(load_of(layout, *phases, **options), layout)
    return [(round(it.start.timestamp()) - T0, round(it.seconds), *it.limits, it.luns) for it in episodes]


def answer(layout, *phases, thin=None, **options):
    load = load_of(layout, *phases, **options)
    end, episodes = at(sum(seconds for seconds, _ in phases)), find_episodes(load, layout)
    return verdict(thinned(load, thin) if thin else load, layout, at(0), end, episodes)


def test_a_dump_at_the_limit_of_the_vm_is_told_with_its_cause_and_its_victim():
    [episode] = find_episodes(load_of(SMALL, (600, QUIET), (1860, DUMP), (60, QUIET)), SMALL)

    assert (episode.limits, episode.luns) == (["vm-uncached-throughput"], [2, 3, 4, 5, 6, 8])
    assert episode.shares == pytest.approx({BACKUPS: 0.78, DATA: 0.22, LOG: 0}, abs=0.01)
    assert episode.explanation.startswith(
        "From 08:10 to 08:41 UTC on 2 March, the VM was at its uncached limit of 192 MB/s. The backup to "
        f"{BACKUPS} caused 78% of that, and log writes to {LOG} took 14 ms instead of 2 ms. Moving the backup"
    )
    assert episode.advice[1] == "The VM size Standard_E16s_v3 would raise the uncached limit to 384 MB/s."
    assert TypeAdapter(Episode).validate_json(TypeAdapter(Episode).dump_json(episode)) == episode


@pytest.mark.parametrize(("iops", "count"), [(4490, 0), (4500, 1), (5500, 1), (5510, 0)])
def test_an_episode_is_load_within_a_tenth_of_the_limit(iops, count):
    assert len(found(UNCACHED, (60, on(2, 3, 4, load=reading(iops))))) == count


def test_it_lasts_a_minute_and_outlives_a_dip_of_30_seconds():
    assert found(UNCACHED, (50, BATCH), (60, {})) == []
    assert found(UNCACHED, (60, BATCH), (30, {}), (60, BATCH)) == [(0, 150, "disk-iops", [2, 3, 4])]
    assert [each[:2] for each in found(UNCACHED, (60, BATCH), (40, None), (60, BATCH))] == [(0, 60), (100, 60)]
    assert found(UNCACHED, (10, BATCH), (30, {}), (10, BATCH), (30, {}), (10, BATCH)) == []


def test_load_that_keeps_rising_past_a_limit_is_not_held_by_it():
    base, above, little_more = (on(5, 6, load=writing(iops)) for iops in (1100, 2000, 1300))

    assert found(UNCACHED, *[(10, base), (30, above)] * 10) == []
    assert found(UNCACHED, *[(10, base), (30, above)] * 10, (60, base)) == [(400, 60, "disk-iops", [5, 6])]
    assert len(found(UNCACHED, (40, base), (10, little_more), (40, base))) == 1
    assert len(found(UNCACHED, (40, base), (10, {}), (10, above), (40, base))) == 1


def test_a_burst_that_runs_out_is_one_episode_at_each_level():
    phases = (120, on(5, 6, load=writing(3500))), (90, on(5, 6, load=writing(1100)))

    assert found(UNCACHED, *phases) == [(0, 120, "disk-iops-burst", [5, 6]), (120, 90, "disk-iops", [5, 6])]


def test_a_short_time_at_one_level_counts_with_that_at_the_other():
    burst, base = (on(5, 6, load=writing(iops)) for iops in (3500, 1100))

    assert found(UNCACHED, (30, burst), (40, base)) == [(0, 70, "disk-iops", [5, 6])]
    assert found(UNCACHED, (90, burst), (40, base)) == [(0, 130, "disk-iops-burst", [5, 6])]


def test_only_the_limits_that_held_for_most_of_it_are_listed():
    both = on(2, 3, 4, load=reading(5000, 40_000))

    assert found(UNCACHED, (300, BATCH), (60, both)) == [(0, 360, "disk-iops", [2, 3, 4])]
    assert found(UNCACHED, (60, BATCH), (300, both)) == [(0, 360, "disk-iops", "disk-throughput", [2, 3, 4])]
    assert found(UNCACHED, *[(10, both), (20, BATCH)] * 12) == [(0, 360, "disk-iops", [2, 3, 4])]


def test_one_load_at_two_limits_is_one_episode_and_two_loads_are_two():
    alone = on(2, load=reading(1500, 128 * KIB))

    assert found(SMALL, (90, alone)) == [(0, 90, "disk-throughput", "vm-uncached-throughput", [2])]
    assert len(found(UNCACHED, (90, BATCH | on(5, 6, load=writing(1100))))) == 2


def test_one_hot_disk_of_a_linear_volume_is_named():
    layout = layout_of(unstriped(cached(ase(), "None", 2, 3, 4), DATA))
    [episode] = find_episodes(load_of(layout, (90, on(3, load=reading(5000)))), layout)

    assert (episode.hot_lun, episode.luns) == (3, [3])
    assert f"Striping {DATA} over its 3 disks" in episode.explanation


def test_a_request_over_256_kib_counts_as_several():
    layout = layout_of(changed(ase(), 5, 6, gib=64))

    assert found(layout, (90, on(5, 6, load=writing(120, 300 * KIB)))) == [(0, 90, "disk-iops", [5, 6])]
    assert found(layout, (90, on(5, 6, load=writing(120, 256 * KIB)))) == []


def test_cache_hits_are_not_held_against_the_disks():
    hits, without_times = (
        on(2, 3, 4, load=reading(5000, ms=0.2)),
        {"requests": 5000, "read_bytes": 4e7, "write_bytes": 0},
    )

    assert answer(CACHED, (90, hits)).answer == "not-the-disks"
    assert found(CACHED, (90, BATCH)) == [(0, 90, "disk-iops", [2, 3, 4])]
    assert "host cache" in answer(CACHED, (90, on(2, 3, 4, load=without_times))).text


def test_reads_that_wait_for_the_cached_limit_are_not_held_against_the_disks():
    layout = layout_of(ase(size="Standard_E8s_v3"))

    assert found(layout, (90, on(2, 3, 4, load=reading(5300, 4 * KIB, ms=20)))) == [
        (0, 90, "vm-cached-iops", [2, 3, 4])
    ]


def test_azure_monitor_shows_a_limit_that_is_not_published():
    layout, hits = layout_of(ase()), on(2, 3, 4, load=reading(20_000, ms=0.3))

    def measured(percent):
        return answer(layout, (120, hits | {VM_CACHED: {"iops_percent": percent, "throughput_percent": 9}}), step=60)

    assert answer(layout, (120, hits)).text.endswith("The cached limit of the VM is not known.")
    assert (measured(100).answer, measured(40).answer) == ("at-limit", "not-the-disks")


def test_a_share_and_write_accelerator_have_their_own_limits():
    machine = hana_on_netapp()
    layout = layout_of(machine, shares=swept(machine))
    [log] = layout.keys["/hana/log/HDB/mnt00001"]

    assert found(layout, (90, {log: writing(256, 1 << 20)})) == [(0, 90, "share-throughput", [])]
    assert found(layout_of(changed(hana(), 5, 6, 7, gib=1024)), (90, on(5, 6, 7, load=writing(3333)))) == [
        (0, 90, "write-accelerator-iops", [5, 6, 7])
    ]


def test_two_mounts_with_the_same_counters_count_once():
    machine = hana_on_netapp()
    machine.mount_share("/usr/sap/HDB", machine.shares[machine.mounts["/hana/shared"]], folder="usr-sap")
    layout = layout_of(machine, shares=swept(machine))
    [one], [other] = layout.keys["/hana/shared"], layout.keys["/usr/sap/HDB"]

    assert len(found(layout, (90, {one: writing(128, 1 << 20), other: writing(127, 1 << 20)}))) == 1
    assert found(layout, (90, {one: writing(64, 1 << 20), other: writing(63.5, 1 << 20)})) == []


def test_volumes_on_one_disk_are_told_apart_only_by_their_own_samples():
    temp, busy = "/sybase/PRD/saptemp", on(7, load=writing(1100))
    [mixed] = find_episodes(load_of(CACHED, (90, busy)), CACHED)
    [apart] = find_episodes(load_of(CACHED, (90, busy | {f"volume:{temp}": writing(990)})), CACHED)

    assert "which the samples do not show separately" in mixed.headline
    assert (apart.mounts[0], apart.shares[temp]) == (temp, 0.9)


def test_it_was_not_the_disks_only_where_the_samples_can_show_that():
    busy = on(2, 3, 4, load=reading(3000))

    assert answer(UNCACHED, (600, busy)).text.startswith("It was not the disks.")
    assert answer(UNCACHED, (3600, busy), thin=3600).answer == "no-limit"
    assert answer(UNCACHED, (1200, on(5, 6, load=writing(2))), step=600).answer == "not-the-disks"
    unknown = {
        "Samples are missing from 08:05 to 08:10": answer(UNCACHED, (300, busy), (300, None)),
        "Samples are missing": answer(UNCACHED, (300, busy), (120, None), (300, busy), thin=3600),
        "no samples of LUN 5": answer(UNCACHED, (300, on(5, load=None))),
        "no samples from 08:00 to 08:05": answer(UNCACHED, (300, None)),
        "averages over 10 minutes": answer(UNCACHED, (1200, busy), step=600),
        "the real limit is not known": answer(UNCACHED, (300, on(2, load=reading(7500)))),
        "is not known": answer(layout_of(ase(), without=["imds.json"]), (300, busy)),
    }
    assert {why: each.text for why, each in unknown.items() if each.answer != "unknown" or why not in each.text} == {}
    assert answer(UNCACHED, (600, on(5, 6, load=writing(50, ms=40)))).answer == "slow"


@pytest.mark.parametrize(
    ("load", "expected"),
    [
        (writing(1.5, ms=330), "slow"),
        (writing(1.5, ms=40), "not-the-disks"),
        ({"requests": 200, "read_bytes": MB, "write_bytes": MB, "ms": 200}, "slow"),
        ({"requests": 200, "bytes": MB, "ms": 200}, "slow"),
        ({"requests": 200, "read_bytes": MB, "write_bytes": MB}, "no-limit"),
    ],
)
def test_only_its_own_latency_clears_a_log(load, expected):
    assert answer(UNCACHED, (600, on(5, 6, load=load))).answer == expected
    assert answer(UNCACHED, (600, QUIET), (600, on(5, 6, load=load))).answer == expected


def test_a_host_without_a_database_is_not_cleared_while_its_sap_volumes_are_slow():
    layout = layout_of(application_server())
    [share] = next(layout.keys[each.key] for each in layout.volumes if each.shares and each.areas)

    assert answer(layout, (600, {share: writing(20, ms=400)})).answer == "slow"


def test_a_disk_that_hangs_is_not_taken_for_an_idle_one():
    def around(*phases):
        return answer(UNCACHED, (900, QUIET), *phases, (900, QUIET))

    hung = around((120, {}), (10, on(5, 6, load=writing(50, ms=900))))

    assert hung.text.endswith(f"but log writes to {LOG} took 900 ms for 2 minutes.")
    assert around((60, on(5, 6, load=writing(50, ms=300)))).answer == "slow"
    assert around((600, {}), (10, on(5, 6, load=writing(50, ms=40)))).answer == "not-the-disks"
    assert around((10, on(5, 6, load=writing(50, ms=900)))).answer == "not-the-disks"
    assert answer(UNCACHED, (120, {})).answer == "no-limit"


def test_hourly_averages_do_not_clear_a_load_that_passed_the_limit_of_the_vm():
    phases = (600, on(2, 3, 4, load=reading(650, 256 * KIB))), (3000, QUIET)

    whole, averaged = answer(SMALL, *phases), answer(SMALL, *phases, thin=3600)

    assert (whole.answer, averaged.answer) == ("unknown", "unknown")
    assert averaged.text.endswith("limit of the VM.")


@pytest.mark.parametrize("seed", range(5))
def test_episodes_are_the_same_however_the_samples_arrive(seed):
    chance = random.Random(seed)
    loads = [DUMP, QUIET, QUIET, None, on(5, 6, load=writing(1100)), on(2, load=reading(5000))]
    load = load_of(SMALL, *((chance.choice([10, 30, 70, 400, 1500]), chance.choice(loads)) for _ in range(20)))
    whole = find_episodes(load, SMALL)
    cuts = sorted([load.start, load.end, *(chance.randrange(load.start, load.end) for _ in range(5))])
    pieces = [load.between(start - 25, end) for start, end in pairwise(cuts)] * 2
    chance.shuffle(pieces)

    assert whole and find_episodes(joined(pieces), SMALL) == whole
    for episode in whole:
        window = load.between(episode.start.timestamp() - CONTEXT, episode.end.timestamp() + CONTEXT)
        assert episode in find_episodes(window, SMALL)


def test_finer_samples_win_and_take_only_what_they_lack():
    fine = load_of(replace(SMALL, disks=(), volumes=()), (60, on(2, load=reading(7))))
    coarse = load_of(SMALL, (1200, BATCH), step=600)
    load = joined([coarse, fine])

    assert list(load.lengths) == [10] * 6 + [600]
    assert (load.series["lun-2"]["reads"][0], load.series["lun-3"]["reads"][0]) == (7, 5000)
    assert load.series["lun-3"]["grain"][0] == 600


def test_series_keep_peaks_limits_and_what_is_unknown():
    load = thinned(load_of(SMALL, (30, BATCH), (30, {}), (60, on(2, load=None))), 60)
    data = next(each for each in volume_series(load, SMALL) if each.volume == DATA)
    uncached = next(each for each in vm_series(load, SMALL) if each.volume == "vm-uncached")

    assert (data.iops, data.peak_iops, data.read_ms) == ([7500, None], [15_000, None], [5, None])
    assert (uncached.peak_iops, uncached.ceiling.throughput.value) == ([15_000, None], 192 * MB)


def test_a_layout_survives_a_reboot_and_storage():
    adapter = TypeAdapter(LoadLayout)

    assert layout_of(ase(size="Standard_E64s_v3", boot=1)) == CACHED == adapter.validate_json(adapter.dump_json(CACHED))
