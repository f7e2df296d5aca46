import csv
import gzip
import io
from base64 import b64encode
from datetime import timedelta
from itertools import pairwise
from random import Random

import pytest

from diskscape.core.model.samples import SPLIT, Collector
from diskscape.demo.made_up_load import as_file, as_load
from diskscape.server.db.load import LoadArrival, LoadBlock, LoadDay
from diskscape.server.db.reports import ReportBody
from diskscape.server.load import packing, storing
from tests.diskscape.server.load.support import CALM, answer, episodes, held_during, minutes, period, send
from tests.support.bundles import packed, sosreport
from tests.support.inbox import Inbox
from tests.support.judging import FIXTURES, LOG, ase
from tests.support.site import START

NIGHT = START - timedelta(hours=6)
JOB = (NIGHT + minutes(50), NIGHT + minutes(70))
FOUND = [("02:50", "03:10", ["disk-iops"])]
SADF = "# hostname;interval;timestamp;DEV;tps;rkB/s;wkB/s;areq-sz;aqu-sz;await;%util\n"


def series(site, host, query, key=LOG):
    return next(each for each in site.get(f"/hosts/{host}/load?{query}")["series"] if each["key"] == key)


def test_samples_in_pieces_late_and_twice_give_one_episode_and_leave_no_evidence(site):
    machine = ase(size="Standard_E64s_v3")
    for since, until in ((62, 80), (30, 55)):
        host = send(site, machine, NIGHT + minutes(since), NIGHT + minutes(until), JOB)
    assert len(episodes(site, host)) == 2
    assert series(site, host, period(*JOB))["gaps"] == [
        {"start": "2026-03-02T02:55:00Z", "end": "2026-03-02T03:02:00Z"}
    ]
    assert answer(site, host, NIGHT + minutes(20), NIGHT + minutes(45)) == "unknown"

    send(site, machine, NIGHT + minutes(55), NIGHT + minutes(62), JOB, collected_at=JOB[1].isoformat())
    send(site, machine, NIGHT + minutes(40), NIGHT + minutes(75), JOB)

    assert episodes(site, host) == FOUND
    assert (answer(site, host, *JOB), answer(site, host, NIGHT + minutes(30), JOB[0])) == ("at-limit", "not-the-disks")
    assert site.get(f"/hosts/{host}/snapshots")["total"] == 1
    assert not any(b"io/" in gzip.decompress(row.body) for row in site.rows(ReportBody))
    assert site.rows(LoadArrival) == []
    assert [(each["sid"], each["seconds"]) for each in site.get("/load/throttled")] == [("PRD", 1200)]
    peaks = {each["volume"]: each["iops"] for each in site.get(f"/hosts/{host}/peaks")}
    assert peaks[LOG] == pytest.approx(2200, rel=0.03)
    exported = site.call("GET", f"/exports/load.csv?system_id={site.system('PRD')['id']}&{period(*JOB)}").text
    rows = [row for row in csv.DictReader(io.StringIO(exported)) if row["Volume"] == LOG]
    assert (len(rows), rows[0]["IOPS limit"]) == (120, "2200")


def test_load_outlasts_a_crash_and_a_bad_file_costs_only_itself(site):
    machine = ase()
    files = as_file(machine, *JOB, held_during(JOB)) | {
        "io/sadf.txt": f"{SADF}otherdb;10;2026-03-02 01:00:00 UTC;sda;1;1;1;1;1;1;1\n",
        "io/notes.txt": "no load",
    }
    body = site.body(machine, files=files)
    host = site.call("POST", "/reports", body).json()["host_id"]
    site.delivered.clear()

    site.wait(minutes=1)

    assert episodes(site, host) == FOUND
    shown = site.get(f"/hosts/{host}")
    assert shown["topology"]
    assert shown["problems"].keys() == {"io/sadf.txt", "io/notes.txt"}
    assert "otherdb" in shown["problems"]["io/sadf.txt"]
    send(site, machine, JOB[1], JOB[1] + minutes(1))
    assert site.get(f"/hosts/{host}")["problems"] == {}


def test_samples_are_held_against_the_layout_of_their_time(site):
    machine, site.now = ase(), JOB[0]
    host = site.report(machine)
    late = site.body(machine, files=as_file(machine, *JOB, held_during(JOB)), collected_at=JOB[1].isoformat())
    machine.lun(5).gib = machine.lun(6).gib = 1024
    site.now, again = START, (START - minutes(10), START)
    send(site, machine, *again, again)

    site.do("POST", "/reports", late)

    assert episodes(site, host) == FOUND
    assert [each["iops"]["base"] for each in series(site, host, "hours=24")["limits"]] == [2200, 10000]
    assert len(site.get(f"/hosts/{host}/load?{period(JOB[0], START + minutes(1))}")["changes"]) == 1


def test_thinning_keeps_peaks_and_episodes_and_later_samples_spoil_neither(site):
    machine, whole = ase(), (NIGHT + minutes(45), NIGHT + minutes(75))
    host = send(site, machine, *whole, JOB)
    site.wait(seconds=1)
    for days, steps, points in ((3, {60, 3600, 86400}, 30), (15, {3600, 86400}, 2)):
        site.wait(days=days)
        assert {block.step for block in site.rows(LoadBlock)} == steps
        shown = series(site, host, period(*whole))
        assert (len(shown["iops"]), max(shown["peak_iops"])) == (points, pytest.approx(2200, rel=0.03))
        assert answer(site, host, *whole) == "at-limit"

        send(site, machine, NIGHT + minutes(55), NIGHT + minutes(58), JOB)
        assert episodes(site, host) == FOUND
        site.wait(days=3)
    site.wait(days=400)
    assert (site.rows(LoadBlock), episodes(site, host)) == ([], FOUND)


def test_an_old_recording_gives_episodes_and_graphs_in_its_zone(site):
    machine = ase()
    host = site.report(machine)
    disks = {disk["lun"]: disk["device"][5:] for disk in site.get(f"/hosts/{host}")["topology"]["disks"]}
    rows = [
        f"prddb01;60;2026-03-02 03:{minute:02}:00;{name};{1100 * (lun in (5, 6))};0;{8800 * (lun in (5, 6))};8;1;9;50\n"
        for minute in range(1, 11)
        for lun, name in disks.items()
    ]
    site.now += timedelta(days=500)

    def upload(text, query="", role="operator"):
        return site.call("POST", f"/hosts/{host}/load?{query}", content=text.encode(), role=role)

    assert upload(SADF + "".join(rows), "zone=Europe/Berlin").json()["since"] == "2026-03-02T02:00:00Z"
    site.wait(days=1)
    assert episodes(site, host) == [("02:00", "02:10", ["disk-iops"])]
    assert series(site, host, period(NIGHT, NIGHT + minutes(10)))["iops"] == pytest.approx([2200] * 10, rel=0.01)
    assert "otherdb" in upload(SADF + "".join(rows).replace("prddb01", "otherdb")).json()["detail"]
    assert "future" in upload(SADF + "".join(rows).replace("2026-", "2036-")).json()["detail"]
    upload(SADF + "".join(rows).replace("8800", "3" + "4" * 38).replace("03:", "05:"))
    assert site.get(f"/hosts/{host}/load?{period(NIGHT, START)}")["series"]
    assert "zone" in upload(SADF, "zone=Mars").json()["detail"]
    assert [upload("[" * 100_000).status_code, upload(SADF, role="viewer").status_code] == [422, 403]


@pytest.mark.parametrize("in_bundle", [True, False])
def test_an_import_brings_its_recordings_in_the_zone_that_is_given(site, in_bundle):
    lines = [
        f"03:{minute:02}:00 {disk} 1.00 0.00 8.00 8.00 0.01 1.00 0.10" for minute in (1, 2) for disk in ("sda", "sdc")
    ]
    heading = "03:00:00 DEV tps rkB/s wkB/s areq-sz aqu-sz await %util"
    members = sosreport("hosts/ase-good")
    kernel = (FIXTURES / "hosts/ase-good/uname.txt").read_text().split()[2]
    sar = "\n".join([f"Linux {kernel} (ase-good) 2026-03-02 _x86_64_ (4 CPU)", "", heading, *lines, ""])
    archive = packed(members | ({"var/log/sa/sar02": sar} if in_bundle else {}))
    body = {
        "from_archive": site.call("POST", "/imports/archive", content=archive).json()["files"],
        "files": [] if in_bundle else [{"name": "sar02", "content_base64": b64encode(sar.encode()).decode()}],
    }

    assert site.do("POST", "/imports/preview", body)["recordings"] == ["io/sar02"]
    host = site.do("POST", "/imports", body | {"zone": "Europe/Berlin"})["host_id"]

    [shown] = site.get(f"/load?host_id={host}")["hosts"]
    assert (shown["last_sample_at"], shown["problems"]) == ("2026-03-02T02:02:00Z", {})


def test_finer_samples_win_even_if_they_come_while_coarser_ones_are_being_stored(site, monkeypatch):
    machine = ase()
    host = send(site, machine, NIGHT, NIGHT + minutes(1))
    starts = range(int(JOB[0].timestamp()), int(JOB[1].timestamp()), 600)
    find_again = storing.episodes.find_again

    def overtaken(*given):
        monkeypatch.undo()
        send(site, machine, *JOB, JOB)
        return find_again(*given)

    monkeypatch.setattr(storing.episodes, "find_again", overtaken)
    storing.store_load(site.runtime, host, as_load(machine, ((it, 600) for it in starts), lambda _: CALM), "monitor")

    assert episodes(site, host) == FOUND
    assert site.get(f"/hosts/{host}/load?{period(*JOB)}")["lengths"] == [10] * 120


def test_shuffled_pieces_across_midnight_give_what_the_whole_gives(site):
    chance, since, machine = Random(1), START - timedelta(hours=9), ase()
    held = [(since + minutes(start), since + minutes(end)) for start, end in ((3, 5), (20, 85), (86, 90), (110, 119))]
    first = int(since.timestamp())
    load = as_load(machine, ((start, 10) for start in range(first, first + 7200, 10)), held_during(*held))
    cuts = [first, *sorted(chance.sample(range(first, first + 7200, 10), 7)), first + 7200]
    pieces = [load.between(start, end + chance.choice([0, 120])) for start, end in pairwise(cuts)]
    chance.shuffle(pieces)
    shown = []

    for name, parts in (("whole", [load]), ("pieces", pieces)):
        host = send(site, ase(name), START - minutes(1), START)
        for part in parts:
            storing.store_load(site.runtime, host, part, "sampler")
        found = [each | {"id": None} for each in site.get(f"/hosts/{host}/episodes")["items"]]
        days = [(row.start, row.hours) for row in site.rows(LoadDay) if row.host_id == host]
        shown.append((found, days, series(site, host, "hours=168"), series(site, host, "hours=8760")))

    assert len(shown[0][0]) == len(held)
    assert shown[0] == shown[1]


def test_a_nightly_episode_is_one_finding_and_one_mail_until_seven_quiet_days(open_site):
    with Inbox() as inbox:
        site, machine = open_site(**inbox.settings(alert_digest=False)), ase(size="Standard_E64s_v3")
        host = send(site, machine, START - minutes(1), START)

        def live(days, schedule):
            for _ in range(days):
                now = int(site.now.timestamp()) // 1200 * 1200 - 600
                site.now += timedelta(days=1)
                if schedule:
                    load = as_load(machine, ((start, 1200) for start in range(now, now + 86400, 1200)), schedule)
                    storing.store_load(site.runtime, host, load, "sampler")
                site.report(machine)
                site.wait(minutes=1)
                site.now -= minutes(1)
            return site.findings(f"rule=io-throttled&host_id={host}")

        def mails():
            return [mail.subject for mail in inbox.mails if LOG in mail.text]

        [finding] = live(2, lambda time: held_during(JOB)(NIGHT.timestamp() + (time - 7200) % 86400))
        assert [each["id"] for each in live(8, None)] == [finding["id"]]
        assert len(mails()) == 1
        assert [each["id"] for each in live(6, lambda _: CALM)] == [finding["id"]]
        assert live(2, lambda _: CALM) == []
        assert ["Resolved" in subject for subject in mails()] == [False, True]


@pytest.mark.parametrize("seed", range(5))
def test_packing_keeps_every_figure_within_half_a_percent_and_is_stable(seed):
    chance, collector = Random(seed), Collector()
    for start in sorted(chance.sample(range(0, 3600, 10), 40)):
        collector.begin(7200 + start, chance.randint(1, 10))
        for key in chance.sample(["os", "lun-1", 'share:a\n"b"'], 2):
            collector.put(key, SPLIT, [chance.choice([0, 10 ** chance.uniform(-2, 10)]) for _ in SPLIT])
    load = collector.finish()

    again = packing.unpack(data := packing.pack(load, 7200), 7200)

    assert (again.starts, again.lengths, packing.pack(again, 7200)) == (load.starts, load.lengths, data)
    for key, columns in load.series.items():
        for name, values in columns.items():
            assert list(again.series[key][name]) == pytest.approx(list(values), rel=0.004, nan_ok=True)
