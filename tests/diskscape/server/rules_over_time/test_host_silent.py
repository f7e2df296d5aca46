from datetime import timedelta

import pytest

from tests.diskscape.server.test_enrolment import SECRET, enrol
from tests.support.judging import ase

OFF_HOURS = {"timezone": "Europe/Berlin", "start": "09:30", "end": "13:00"}


def with_agent(site, machine, environment="production"):
    enrol(site, machine)
    host = site.report(machine, token=SECRET)
    site.do("PATCH", f"/systems/{site.system('PRD')['id']}", {"environment": environment})
    return host


def test_it_opens_after_three_intervals_once_and_resolves_with_the_next_report(site):
    with_agent(site, ase())
    site.wait(minutes=44)
    assert site.status("PRD") == "ok"

    site.wait(minutes=2)
    site.wait(hours=1)
    assert (site.status("PRD"), [each["rule"] for each in site.findings()]) == ("warning", ["host-silent"])

    site.report(ase(), token=SECRET)
    assert site.events() == ["opened", "resolved"]


def test_a_host_that_was_imported_by_hand_is_exempt(site):
    site.report(ase())
    site.wait(days=1)

    assert site.events() == []


def test_a_report_that_waited_in_the_spool_is_a_sign_of_life(site):
    enrol(site, ase())
    site.report(ase(), token=SECRET, collected_at=(site.now - timedelta(hours=5)).isoformat())

    assert site.events() == []


@pytest.mark.parametrize(("environment", "events"), [("production", ["opened"]), ("qa", [])])
def test_a_stopped_vm_is_exempt_outside_production(swept, azure, environment, events):
    with_agent(swept, azure.machines[0], environment)
    azure.machines[0].power_state = "deallocated"
    for _ in range(5):
        swept.wait(minutes=16)

    assert swept.events() == events


@pytest.mark.parametrize(("environment", "events"), [("production", ["opened"]), ("sandbox", [])])
def test_off_hours_excuse_a_host_outside_production_and_give_it_time_to_start(site, environment, events):
    site.do("PUT", "/policy", {"document": {"format": 1, "landscape": {"off_hours": OFF_HOURS}}})
    with_agent(site, ase(), environment)
    for _ in range(17):
        site.wait(minutes=15)
    assert site.events() == events

    site.wait(minutes=30)
    assert site.events() == ["opened"]


def test_retiring_withdraws_it_and_a_new_report_brings_the_host_back(site):
    host = with_agent(site, ase())
    site.wait(hours=1)

    site.do("POST", f"/hosts/{host}/retire", {})
    site.wait(hours=1)
    assert (site.events(), site.get("/systems")["total"]) == (["opened", "withdrawn"], 0)

    site.report(ase(), token=SECRET)
    assert (site.status("PRD"), site.get("/hosts")["total"]) == ("ok", 1)
