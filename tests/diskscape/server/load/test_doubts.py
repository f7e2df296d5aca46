"""What must not turn an episode into "not the disks": a change of disks, a failed command, a wrong clock, thinning."""

import pytest

from diskscape.demo.made_up_load import Work, as_file
from tests.diskscape.server.load.support import CALM, answer, episodes, minutes, period, send
from tests.support.judging import LOG, ase
from tests.support.site import START


def report_quarter(site, machine, number, held, **fields):
    site.now = START + minutes(15 * number)
    return send(site, machine, site.now - minutes(15), site.now, held, **fields)


def test_an_episode_lasts_until_its_disks_are_made_faster_between_two_reports(site):
    machine, held = ase(), (START + minutes(5), START + minutes(27))
    report_quarter(site, machine, 1, held)
    machine.lun(5).gib = machine.lun(6).gib = 1024

    host = report_quarter(site, machine, 2, held)

    assert episodes(site, host) == [("08:05", "08:27", ["disk-iops"])]
    assert answer(site, host, held[1], START + minutes(30)) == "not-the-disks"


@pytest.mark.parametrize("failed", [["imds.json"], ["lvs.json", "lsblk.json", "mount.txt"]])
def test_one_report_with_failed_commands_does_not_cut_an_episode(site, failed):
    machine, held = ase(), (START + minutes(5), START + minutes(40))
    for number, without in enumerate([(), failed, ()], 1):
        host = report_quarter(site, machine, number, held, without=without)

    assert episodes(site, host) == [("08:05", "08:40", ["disk-iops"])]


def test_limits_that_two_reports_in_a_row_do_not_show_are_unknown(site):
    machine, held = ase(), (START, START + minutes(45))
    for number, without in enumerate([(), ["imds.json"], ["imds.json"]], 1):
        host = report_quarter(site, machine, number, held, without=without)

    assert answer(site, host, START + minutes(31), held[1]) == "unknown"


@pytest.mark.parametrize("error", [minutes(-60), minutes(120)])
def test_samples_are_dated_by_the_clock_of_the_server(site, error):
    site.now, began = START + minutes(5), START + error
    by_its_clock = dict.fromkeys(["collected_at", "sent_at"], (site.now + error).isoformat())

    host = send(site, ase(), began, began + minutes(5), (began + minutes(1), began + minutes(4)), **by_its_clock)

    assert episodes(site, host) == [("08:01", "08:04", ["disk-iops"])]


def test_hourly_averages_do_not_clear_what_the_samples_left_open(site):
    job, hosts = (START - minutes(40), START - minutes(35)), []
    for name, work in (("slow", Work(0, 100, ms=60)), ("beyond", Work(0, 12_000, noise=0.01))):
        machine = ase(name)

        def schedule(time, work=work):
            return CALM | {LOG: work} if job[0].timestamp() <= time < job[1].timestamp() else CALM

        hosts.append(site.report(machine, files=as_file(machine, START - minutes(60), START, schedule)))
    assert [answer(site, host, *job) for host in hosts] == ["slow", "unknown"]

    site.wait(seconds=1)
    site.wait(days=15)

    slow, beyond = (site.get(f"/load?host_id={host}&{period(*job)}")["hosts"][0] for host in hosts)
    assert slow["text"].endswith("Only averages were checked, which can hide a few slow minutes.")
    assert (slow["answer"], beyond["answer"]) == ("no-limit", "unknown")
