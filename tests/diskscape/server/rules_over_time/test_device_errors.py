from tests.support.judging import ase


def report_counts(site, *counts):
    machine = ase()
    for machine.lun(6).io_errors in counts:
        site.report(machine)
    return [(each["severity"], each["luns"], each["sids"]) for each in site.findings("rule=device-errors")]


def test_errors_at_boot_and_one_burst_are_normal(site):
    assert report_counts(site, 3, 3, 40, 40, 2, 2) == []


def test_a_count_that_keeps_growing_warns_until_it_has_rested(site):
    assert report_counts(site, 3, 9, 20) == [("warning", [6], ["PRD"])]
    assert report_counts(site, 20) != []

    site.report(ase(), without=["lsscsi.txt"])
    assert site.events() == ["opened"]

    assert report_counts(site, 20, 20, 20) == []
    assert site.events() == ["opened", "resolved"]
