from datetime import timedelta
from urllib.parse import parse_qsl, urlsplit

import pytest

from diskscape.demo.azure_stand_in import Fault
from diskscape.demo.layouts import hana, hana_on_netapp, with_named_disks
from diskscape.demo.machine import SUBSCRIPTION, Machine, SapInstance
from diskscape.demo.made_up_load import Work, as_file
from diskscape.server.db.monitor import MonitorState
from tests.support.site import START

T0, RIGHT = int(START.timestamp()), "Microsoft.Insights/metrics/read"
AT_THE_LIMIT = Work.streaming(write_mbps=600)


def database(name="prddb01", sid="PRD"):
    return hana(Machine(name, "Standard_M64s", sap_instance=SapInstance(sid, "database")), sid)


def schedule(busy=range(0), gap=range(0), mount="/hana/data", work=AT_THE_LIMIT):
    """The ranges are in minutes from the start."""

    def works(time):
        minute = (time - T0) // 60
        return None if minute in gap else {"/": Work(2, 12), mount: work if minute in busy else Work(200, 200, 64)}

    return works


def period(first, last):
    since, until = (f"{START + timedelta(minutes=each):%Y-%m-%dT%H:%M:%SZ}" for each in (first, last))
    return f"since={since}&until={until}"


def look(site, when, host=1):
    """As a page does: its first answer, and that after the worker has run."""
    path = f"/load/monitor?host_id={host}&{when}"
    return [site.do("GET", path, role="viewer")["hosts"][0] for _ in range(2)]


def verdict(site, when):
    return site.get(f"/load?host_id=1&{when}")["hosts"][0]


def asked(azure):
    """Since the last call."""
    requests, azure.requests[:] = [each for each in azure.requests if "/metrics?" in each], []
    return [dict(parse_qsl(urlsplit(each.split()[1]).query), path=each.split("/")[-4]) for each in requests]


def warnings(site):
    return " ".join(site.get("/azure")["subscriptions"][0]["warnings"])


@pytest.fixture
def open_swept(open_site, azure):
    def opened(*machines, **settings):
        azure.machines[:], azure.page_size = machines, 100
        site = open_site(**azure.settings(SUBSCRIPTION), **settings)
        site.wait(seconds=1)
        site.wait(seconds=1)
        return site

    return opened


def test_a_viewer_s_page_has_the_load_of_a_host_without_an_agent_fetched_once(open_swept, azure):
    machine = database()
    machine.attach(4, 128)
    site = open_swept(machine)
    azure.metrics.schedules["prddb01"] = schedule(busy=range(-110, -70), gap=range(-40, -35))
    azure.metrics.longest = timedelta(hours=1)

    first, then = look(site, period(-120, -15))

    assert (first["is_asking"], then["is_asking"], then["problems"]) == (True, False, [])
    assert len(asked(azure)) == 4, "what Azure cut off is asked for again"
    load = site.get(f"/hosts/1/load?{period(-120, -15)}")
    [episode] = load["episodes"]
    assert (load["sources"], episode["luns"], episode["limits"]) == (
        ["Azure Monitor"],
        [1, 2, 3, 4],
        ["disk-throughput"],
    )
    assert "The burst credits had run out" in episode["headline"]
    assert (episode["start"][11:16], episode["end"][11:16]) == ("06:10", "06:50")
    assert verdict(site, period(-65, -45))["answer"] == "not-the-disks", "all 13 LUNs have samples"
    assert "Samples are missing from 07:20 to 07:25" in verdict(site, period(-45, -15))["text"]

    assert (look(site, period(-100, -20))[0]["is_asking"], asked(azure)) == (False, [])
    site.now += timedelta(minutes=11)
    look(site, period(-100, 5))
    assert {each["timespan"][11:16] for each in asked(azure)} == {"07:50"}, "the last minutes are read again"


def test_a_long_period_is_coarse_and_proves_no_calm_until_one_zooms_in(open_swept, azure):
    site = open_swept(database())
    assert "no disk metrics" in look(site, period(-60, -30))[1]["notes"][0]
    asked(azure)
    azure.metrics.schedules["prddb01"] = schedule(gap=range(-9999, -300))

    look(site, period(-3 * 1440, -120))
    assert {each["interval"] for each in asked(azure)} == {"PT15M"}
    assert "averages over 15 minutes" in verdict(site, period(-240, -180))["text"]

    look(site, period(-240, -180))
    assert verdict(site, period(-240, -180))["answer"] == "not-the-disks"
    asked(azure)
    assert ("93 days" in look(site, period(-200_000, -199_000))[0]["notes"][0], asked(azure)) == (True, [])


def test_cache_hits_are_no_episode_and_series_meet_the_disks_of_their_time(open_swept, azure):
    site = open_swept(machine := database())
    machine.lun(1).gib = machine.lun(2).gib = machine.lun(3).gib = machine.lun(4).gib = 2048
    site.wait(minutes=14, seconds=59)
    site.now += timedelta(minutes=30)
    reads = {"/hana/shared": Work.streaming(read_mbps=200)}
    azure.metrics.schedules["prddb01"] = lambda _: {"/hana/data": AT_THE_LIMIT} | reads

    look(site, period(0, 35))

    [episode] = site.get("/hosts/1/episodes")["items"]
    assert (episode["luns"], episode["end"][11:16]) == ([1, 2, 3, 4], "08:16")


@pytest.mark.parametrize("has_reported", [False, True])
def test_production_databases_are_read_each_hour_and_the_rules_follow(open_swept, azure, has_reported):
    test = database("qasdb01", "QAS")
    test.sap_instance = SapInstance("QAS", "database", "NonProd")
    site = open_swept(machine := with_named_disks(database()), test)
    if has_reported:
        site.report(machine)
    azure.metrics.schedules["prddb01"] = schedule(busy=range(10, 50), gap=range(-9999, 0))

    site.wait(minutes=80)

    assert {each["path"] for each in asked(azure)} == {"prddb01"}
    assert ["data" in each["summary"] for each in site.findings("rule=io-throttled")] == [True]
    site.wait(minutes=60)
    assert len(asked(azure)) == 2


def test_a_small_budget_holds_gives_each_host_its_turn_and_leaves_room_for_a_page(open_swept, azure):
    site = open_swept(*(database(f"db{n}", f"PR{n}") for n in range(4)), azure_monitor_requests_per_hour=8)
    site.now += timedelta(minutes=80)
    with site.runtime.transaction() as db:
        db.add_all(MonitorState(host_id=host, turn_at=START) for host in range(1, 5))
    counts = []
    for _ in range(6):
        site.wait(minutes=10)
        counts.append(asked(azure))

    assert sum(map(len, counts)) == 6
    assert "take turns" in warnings(site)
    page = look(site, period(-600, -540))[1]
    assert (len(asked(azure)), "take turns" in page["problems"][0]) == (2, True)
    page = look(site, period(-900, -840))[1]
    assert (asked(azure), page["is_asking"], "used up" in page["problems"][0]) == ([], False, True)
    site.wait(minutes=11)
    site.wait(minutes=11)
    assert {each["path"] for count in [*counts, asked(azure)] for each in count} == {"db0", "db1", "db2", "db3"}


def test_failures_cost_only_this_feature_and_are_named(open_swept, azure):
    site = open_swept(database(), database("db2", "PR2"))
    azure.metrics.schedules["prddb01"], when = schedule(), period(-60, -30)

    azure.faults[:] = [Fault("/metrics", 429, headers={"Retry-After": "120"})]
    assert "429" in look(site, when)[1]["problems"][0]
    site.wait(seconds=90)
    assert (len(asked(azure)), site.get("/azure")["subscriptions"][0]["throttled_until"]) == (1, None)

    azure.faults[:] = [Fault("/metrics", 403)]
    site.wait(seconds=90)
    assert (RIGHT in look(site, when, host=2)[1]["problems"][0], RIGHT in warnings(site)) == (True, True)
    assert len(asked(azure)) == 1

    azure.faults.clear()
    azure.metrics.failing = {"Data Disk Write Bytes/sec"}
    site.now += timedelta(minutes=10)
    site.do("POST", "/azure/sweeps")
    site.wait(minutes=5, seconds=1)
    assert (warnings(site), verdict(site, when)["answer"]) == ("", "unknown")
    assert "Data Disk Write Bytes/sec" in look(site, when)[1]["problems"][0]

    azure.metrics.failing.clear()
    site.now += timedelta(minutes=31)
    assert (look(site, when)[1]["problems"], verdict(site, when)["answer"]) == ([], "not-the-disks")


def test_it_confirms_an_unpublished_cached_limit_and_keeps_the_sampler_s_samples(open_swept, azure):
    machine = hana(Machine("prddb01", "Standard_E64ds_v5"), "PRD")
    site = open_swept(machine)
    works = schedule(range(-15, -10), range(-9999, -20), "/hana/shared", Work.streaming(read_mbps=100))
    azure.metrics.schedules["prddb01"], azure.metrics.cached_mbps = works, 100
    site.report(machine, files=as_file(machine, START - timedelta(minutes=60), START, lambda time: works(time) or {}))
    assert verdict(site, period(-20, -5))["answer"] == "unknown"

    look(site, period(-20, -5))

    assert len(asked(azure)) == 1
    load = site.get(f"/hosts/1/load?{period(-20, -5)}")
    assert (set(load["lengths"]), load["episodes"][0]["limits"]) == ({10}, ["vm-cached-throughput"])


def test_a_netapp_volume_at_its_limit_is_an_episode(open_swept, azure):
    site = open_swept(machine := hana_on_netapp(Machine("prddb01", "Standard_M64s"), "PRD"))
    site.report(machine)
    log = "/hana/log/PRD/mnt00001"
    azure.metrics.schedules["prddb01"] = schedule(range(-50, -30), mount=log, work=Work.streaming(write_mbps=268))

    look(site, period(-60, -15))

    [episode] = site.get("/hosts/1/episodes")["items"]
    assert (episode["limits"], episode["mounts"], len(asked(azure))) == (["share-throughput"], [log], 6)


def test_it_can_be_turned_off(open_swept, azure):
    site = open_swept(database(), azure_monitor_requests_per_hour=0)

    site.wait(hours=2)

    assert (site.get("/load/monitor?host_id=1")["hosts"], asked(azure)) == ([], [])
