import csv
import re
from datetime import UTC, datetime

from playwright.sync_api import expect

from diskscape.demo import outputs
from tests.browser.support import call, click, follow, host_panel, row
from tests.support.judging import ase


def downloaded(page, control):
    with page.expect_download() as download:
        control.click()
    return download.value.path().read_text(encoding="utf-8-sig")


def test_the_catalogue_leads_to_findings_and_a_finding_to_its_rule(admin):
    follow(admin, "Settings")
    follow(admin, "Rules")
    admin.get_by_role("searchbox").fill("write-accelerator-missing")
    expect(row(admin, "disk-unused")).to_have_count(0)
    follow(row(admin, "write-accelerator-missing"), "1 critical")
    row(admin, "hbwdb01").get_by_role("button").click()
    expect(admin.get_by_role("article")).to_contain_text("hbwdb01")
    follow(admin.get_by_role("article"), "write-accelerator-missing")
    expect(admin.get_by_role("heading", level=1)).to_have_text("HANA log without Write Accelerator")
    expect(admin.get_by_role("region", name="Your policy")).to_contain_text("No change")


def test_one_reason_is_given_once_and_links_to_the_rules_that_it_stopped(admin):
    follow(admin, "SBX")
    panel = host_panel(admin, "sbxdb01")
    expect(panel.get_by_text("metadata service did not answer")).to_have_count(1)
    panel.get_by_text("not evaluated, so the status cannot be OK").click()
    panel.get_by_role("link", name="disk-type", exact=True).first.click()
    expect(admin.get_by_role("heading", level=1)).to_have_text("Unsupported storage type")


def test_a_healthy_system_folds_its_notes_away(admin):
    follow(admin, "HDP")
    expect(admin.get_by_text("No critical or warning finding is open")).to_be_visible()
    expect(admin.get_by_role("article")).to_have_count(0)
    admin.get_by_text(re.compile("info findings?, with no effect on the status")).click()
    expect(admin.get_by_role("article").first).to_have_attribute("data-tone", "info")


def test_a_volume_shows_its_limits_and_the_host_its_plan(admin):
    follow(admin, "EP1")
    primary = host_panel(admin, "ep1db01")
    primary.get_by_text("ASE layout of EP1").click()
    click(primary, "vg_sapdata/lv_sapdataEP1_1")
    selection = admin.get_by_role("region", name="Selection", exact=True)
    expect(row(admin, "Disks")).to_contain_text("15,000")
    expect(selection).to_contain_text("EP1_data_001.dat")

    click(primary, "Change plan (one downtime)")
    plan = downloaded(admin, admin.get_by_role("button", name="Download the plan"))
    assert """'storageProfile.dataDisks[lun=6].caching="None"'""" in plan


def test_exports_follow_the_filters(admin, demo):
    def exported(name):
        return list(csv.DictReader(downloaded(admin, admin.get_by_role("link", name=name)).splitlines()))

    admin.goto(f"{demo.url}/?q=hbw")
    assert {each["Host"] for each in exported("Disks CSV")} == {"hbwdb01"}
    admin.goto(f"{demo.url}/findings?severity=critical&q=hbw")
    assert [each["Rule"] for each in exported("Findings CSV")] == ["write-accelerator-missing"]


def test_a_vanished_volume_is_confirmed_as_gone(admin):
    machine = ase("gonedb01", "GON")
    call(admin, "POST", "/reports", outputs.report(machine, datetime.now(UTC)))
    del machine.mounts["/sybase/GON/sapdata_1"]
    sent = call(admin, "POST", "/reports", outputs.report(machine, datetime.now(UTC)))
    admin.goto(f"{admin.url}hosts/{sent['host_id']}")

    finding = admin.locator("article[data-rule=volume-vanished]")
    follow(admin, "GON")
    follow(admin, "Show how")
    click(finding, "Confirm that it is gone")
    click(admin.get_by_role("dialog"), "Confirm that it is gone")
    expect(finding).to_have_count(0)
    call(admin, "POST", f"/hosts/{sent['host_id']}/retire", {"reason": "Other tests count the findings"})
