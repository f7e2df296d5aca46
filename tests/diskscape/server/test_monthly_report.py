from collections import Counter
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pypdfium2
import pytest

from diskscape.core.rules import catalogue
from diskscape.demo.machine import SUBSCRIPTION
from diskscape.server.db.hosts import Host
from diskscape.server.judging.space import add_sample
from diskscape.server.monthly.first_page import decisions
from diskscape.server.monthly.lists import oldest
from diskscape.server.monthly.months import Month
from diskscape.server.monthly.problems import Problem
from diskscape.server.monthly.throttling import Throttling
from tests.diskscape.server.alerts.support import add_recipient, faulty
from tests.diskscape.server.load.support import minutes, send
from tests.diskscape.server.test_query_counts import queries_of
from tests.support.golive import GoLive
from tests.support.inbox import Inbox
from tests.support.judging import ase, cached

PATH = "/landscapes/1/monthly-report"
GIB = 1 << 30


def at(site, month, day, hour=0, minute=0):
    site.now = datetime(2026, month, day, hour, minute, tzinfo=UTC)
    site.wait(seconds=0)


def report(site, query=""):
    found = site.get(f"{PATH}?{query}")
    found["figures"] = {each["label"]: (each["value"], each["before"]) for each in found["figures"]}
    return found | {each["topic"]: each for each in found["sections"]}


def cells(section, *columns):
    return [tuple(row["cells"][section["columns"].index(name)] for name in columns) for row in section["rows"]]


def pages(content):
    return [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(content)]


def test_a_past_month_says_how_things_stood_at_its_end(site):
    live, healthy = GoLive(site, faulty()), ase("okdb01", "OK1")
    site.report(faulty("qasdb01", "QAS"))
    gone = site.report(faulty("olddb01", "OLD"))
    site.report(ase("stldb01", "STL"))
    at(site, 3, 10)
    site.report(ase("qasdb01", "QAS"))
    site.do("POST", f"/hosts/{gone}/retire", {"reason": "Switched off"})
    at(site, 3, 31, 23, 40)
    moved = site.report(healthy)
    for time in ((3, 31, 23, 55), (4, 1, 0, 5), (4, 3)):
        at(site, *time)
    live.waive(finding_id=site.findings("sid=PRD&severity=critical")[0]["id"])
    site.report(faulty("okdb01", "OK1"))

    march, april = report(site, "month=2026-03"), report(site)
    assert dict(cells(march["status"], "System", "Status")) == {
        "PRD": "Critical",
        "QAS": "Unknown",
        "STL": "Unknown",
        "OK1": "OK",
    }
    assert march["verdict"] == [
        "At the end of March 2026, 1 of 4 SAP systems was known to be healthy.",
        "Of the others, 1 was in a critical state (PRD) and 2 were in an unknown state (QAS and STL).",
        "During the month, 3 problems opened and 1 was fixed; 1 was still open.",
    ]
    assert [cells(march[topic], "Host") for topic in ("fixed", "withdrawn", "oldest")] == [
        [("qasdb01",)],
        [("olddb01",)],
        [("prddb01",)],
    ]
    assert march["trend"][0] == {"day": "2026-03-02", "critical": 3, "warning": 0, "unknown": 1, "ok": 0}
    assert "as of today, 3 Apr 2026" in march["basis"] and march["waivers"]["total"] == 1
    assert march["figures"]["Throttled hosts"] == ("Not measured", "No data")
    assert [each.split()[1] for each in march["decisions"]] == ["when", "whether", "who"]
    assert april["figures"]["Healthy systems"] == ("0 of 4, 3 unknown", "1 of 4, 2 unknown")
    assert (cells(april["oldest"], "Host"), len(april["trend"])) == ([("okdb01",)], 3)
    assert "1 more under a waiver" in april["verdict"][-1]

    first, *rest = pages(site.call("GET", f"{PATH}.pdf?month=2026-03").content)
    assert march["verdict"][0] in first and "Trend" in first and "olddb01" in "".join(rest)
    assert [rule for rule in catalogue() if "-" in rule and rule in first] == []
    february = report(site, "month=2026-02")
    assert (february["has_data"], february["tone"], february["sections"]) == (False, "unknown", [])
    assert ["no data" in page for page in pages(site.call("GET", f"{PATH}.pdf?month=2026-02").content)] == [True]
    for wrong in ("month=2026-05", "month=2026-13", "month=0001-01", "month=2026-W01", "month=3", "time_zone=Mars"):
        assert site.call("GET", f"{PATH}?{wrong}").status_code == 422

    for landscape in ("emea", "default", "emea"):
        site.do("PATCH", f"/hosts/{moved}", {"landscape": landscape})
    emea = site.get("/landscapes")["items"][1]["id"]
    assert site.get(f"/landscapes/{emea}/monthly-report?month=2026-03")["tone"] == "ok"


def test_capacity_and_throttling_are_cut_and_cost_no_more_queries_for_more_hosts(site):
    night = site.now - timedelta(hours=6)
    send(site, ase(size="Standard_E64s_v3"), night, night + minutes(40), (night + minutes(10), night + minutes(30)))
    with queries_of(site) as few:
        report(site)
    with site.runtime.transaction() as db:
        for number in range(17):
            db.add(host := Host(name=f"h{number:02}", origin="agent", landscape_id=1, created_at=site.now))
            db.flush()
            for day in range(6):
                when, used = site.now + timedelta(days=day), (10 + number + 10 * day) * GIB
                add_sample(db, host.id, when, {"/backup": [used, 100 * GIB - used, 100 * GIB]}, None, when)
    site.now += timedelta(days=5)
    with queries_of(site) as many:
        found = report(site)

    assert len(many) == len(few)
    assert (found["capacity"]["total"], len(found["capacity"]["rows"])) == (17, 15)
    assert cells(found["capacity"], "Host", "Used", "Change in the month", "Forecast")[0] == (
        "h16",
        "76% of 100 GiB",
        "+50 GiB",
        "Full around 9 Mar 2026",
    )
    assert cells(found["throttling"], "Host", "Time at a limit") == [("prddb01", "20 minutes")]
    assert "1 of 18 hosts, on average for 1 of 6 days" in found["throttling"]["summary"]
    assert found["coverage"]["summary"].endswith(
        "Never reported: 17. Imported by hand: 1. The list shows the first 15 of 18."
    )


def test_a_system_that_is_known_from_azure_alone_is_not_healthy(open_site, azure):
    azure.machines[0].tags = {"SID": "PRD"}
    site = open_site(**azure.settings(SUBSCRIPTION))
    site.wait(seconds=1)
    found = report(site)
    assert (found["figures"]["Healthy systems"][0], cells(found["coverage"], "Evidence")) == (
        "0 of 1, 1 unknown",
        [("Azure alone",)],
    )


@pytest.fixture
def inbox():
    with Inbox() as server:
        yield server


def test_the_mail_goes_once_on_the_first_in_each_zone_despite_an_outage(open_site, inbox):
    site = open_site(smtp_url=inbox.url)
    site.report(ase())
    emea = site.do("POST", "/tokens", {"name": "emea", "role": "admin", "landscapes": ["emea"]})["secret"]
    site.report(ase("eudb01", "EU1", resource_group="rg-eu"), token=emea)
    tokyo = add_recipient(site, "tokyo@example.com", monthly_report=True, time_zone="Asia/Tokyo", landscapes=["emea"])
    add_recipient(site, "all@example.com", monthly_report=True)
    add_recipient(site, "ALL@example.com", monthly_report=True, landscapes=["emea"])
    plain = add_recipient(site, "plain@example.com")

    def received():
        mails, inbox.mails = inbox.mails, []
        return [(*mail.to, mail.subject.removeprefix("Monthly report for ")) for mail in mails]

    at(site, 3, 31, 20, 59)
    assert received() == []
    at(site, 3, 31, 21)
    [file] = inbox.mails[0].headers.iter_attachments()
    text = "".join(pages(file.get_content()))
    assert (file.get_filename(), "EU1" in text, "PRD" in text) == ("diskscape-emea-2026-03.pdf", True, False)
    assert "At the end of March 2026, 0 of 1 SAP system" in inbox.mails[0].text
    assert received() == [("tokyo@example.com", "March 2026, landscape emea")]
    later_zone = {"kind": "mail", "name": "tokyo@example.com", "time_zone": "America/New_York"}
    assert site.do("PUT", f"/alerts/recipients/{tokyo}", later_zone)["monthly_report"]

    # Diskscape is down for the whole first, and the mail server when it comes back.
    inbox.stop()
    at(site := open_site(smtp_url=inbox.url), 4, 2, 9)
    inbox.start()
    for _ in range(2):
        site.wait(minutes=1)
    assert received() == [("all@example.com", f"March 2026, landscape {name}") for name in ("default", "emea")]

    assert site.call("POST", f"{PATH}/mails", {"recipient_id": tokyo}).status_code == 422
    assert site.call("GET", PATH, token=emea).status_code == 404
    site.do("POST", f"{PATH}/mails", {"recipient_id": plain})
    assert received() == [("plain@example.com", "April 2026, landscape default")]
    hook = {"kind": "json", "name": "hook", "url": "https://example.com/", "monthly_report": True}
    assert site.call("POST", "/alerts/recipients", hook).status_code == 422
    at(site, 5, 1, 10)
    assert [subject[:5] for _, subject in received()] == ["April"] * 3


def test_a_manager_gets_the_report_and_no_alert(open_site, inbox):
    site = open_site(smtp_url=inbox.url)
    add_recipient(site, "manager@example.com", monthly_report=True, alerts=False)
    add_recipient(site, "basis@example.com")
    site.report(cached(ase(), "ReadWrite", 6))
    site.wait(minutes=1)
    at(site, 4, 1, 7)

    assert [(*mail.to, "Monthly report" in mail.subject) for mail in inbox.mails] == [
        ("basis@example.com", False),
        ("manager@example.com", True),
    ]
    nothing = {"kind": "mail", "name": "nobody@example.com", "alerts": False}
    assert site.call("POST", "/alerts/recipients", nothing).status_code == 422


@pytest.mark.parametrize(
    ("throttled", "rest"),
    [({}, "1 more critical problem on P03"), ({(1, "db"): 600}, "2 more critical problems on P02 and P03")],
)
def test_the_decisions_leave_out_no_critical_problem_in_silence(throttled, rest):
    days = [datetime(2026, 3, day, tzinfo=UTC) for day in range(1, 5)]
    problems = [
        Problem(number, number, "db", rule, None, day, "critical", "", [f"P0{number}"], day, days[-1])
        for number, (rule, day) in enumerate(zip(catalogue(), days, strict=False))
    ]
    throttling = Throttling({}, Counter(throttled), Counter())

    found = decisions({}, problems, SimpleNamespace(rows=[]), throttling, Month.of(days[0], UTC))

    assert found[3:] == [f"Decide when to fix {rest}."]


@pytest.mark.parametrize(("sids", "shown"), [(["PRD", "QAS"], "PRD, QAS"), ([], "All on the host")])
def test_a_listed_problem_says_which_systems_it_counts_for(sids, shown):
    day = datetime(2026, 3, 1, tzinfo=UTC)
    problem = Problem(1, 1, "db", "vm-limit", None, day, "warning", "", sids, day, day)

    assert cells(oldest([problem], 0, Month.of(day, UTC), day).model_dump(), "System") == [(shown,)]
