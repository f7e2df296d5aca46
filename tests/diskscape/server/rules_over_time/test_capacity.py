import re

from diskscape.demo import outputs
from tests.support.judging import ase

BACKUPS = "/sybase/PRD/backups"


def report_days(site, *percents):
    for percent in percents:
        used = round(percent * (10 << 30))
        line = rf"\g<1> {1000 << 30} {used} {(1000 << 30) - used} 1% {BACKUPS}"
        df = re.sub(rf"(?m)^(\S+ xfs) .* {BACKUPS}$", line, outputs.capture(ase())["df.txt"])
        site.wait(days=1)
        site.report(ase(), files={"df.txt": df})
    return [(each["severity"], each["mount"]) for each in site.findings("rule=capacity")]


def test_steady_growth_warns_then_is_critical_and_resolves_when_it_stops(site):
    assert report_days(site, 20, 24, 28, 32, 36, 40) == []
    assert report_days(site, 44, 48) == [("warning", BACKUPS)]
    assert report_days(site, 64, 80, 96) == [("critical", BACKUPS)]
    assert report_days(site, 30, 30, 30, 30) == []


def test_preallocated_files_that_do_not_grow_are_fine(site):
    assert report_days(site, 50, 50, 99, 99, 99, 99.001, 99.002, 99.003) == []


def test_a_nearly_full_volume_warns_even_if_it_grows_slowly(site):
    assert report_days(site, 96, 96.1, 96.2, 96.3) == [("warning", BACKUPS)]


def test_without_history_or_df_it_is_not_evaluated(site):
    report_days(site, 90)
    assert "capacity" in [each["rule"] for each in site.get("/hosts/1")["not_evaluated"]]

    report_days(site, 91, 92, 93)
    site.report(ase(), without=["df.txt"])
    assert site.events() == ["opened"]
