import re
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from diskscape.demo import outputs
from tests.browser.support import PHONE, call, choose_password, click, copied, follow, host_panel, row, sign_in
from tests.support.raw_device import raw_log

LOG = "/sybase/EP1/saplog_1"


@pytest.fixture
def primary(admin):
    """The host of EP1 that has a write cache under its log."""
    follow(admin, "EP1")
    return host_panel(admin, "ep1db01")


def test_selecting_a_faulty_disk_lights_its_chain_and_gives_its_fix(admin, primary):
    disk = primary.locator("[data-disk=lun-6][data-severity=critical]")
    expect(disk).to_contain_text("Expected None")
    disk.click()
    admin.reload()
    expect(admin.locator("[data-mount][data-lit=true]")).to_have_attribute("data-mount", LOG)
    expect(primary.locator("[data-disk=lun-5]")).to_have_attribute("data-lit", "false")
    expect(admin.get_by_role("article")).to_contain_text("From Azure Resource Manager")
    click(admin, "Copy commands")
    assert """'storageProfile.dataDisks[lun=6].caching="None"'""" in copied(admin)

    admin.get_by_text("Table", exact=True).click()
    expect(primary.get_by_role("row").filter(has_text="LUN 6")).to_contain_text("Expected None")


def test_the_table_scrolls_to_the_selection(admin):
    follow(admin, "BWP")
    admin.get_by_text("Table", exact=True).click()
    admin.get_by_role("article").first.get_by_role("button", name="Fix").click()
    expect(admin.get_by_role("table").get_by_role("button", name="LUN 37")).to_be_in_viewport()


def test_the_diagram_works_by_keyboard(admin, primary):
    primary.get_by_role("button", name="Change plan (one downtime)").focus()
    for key in ("Tab", "ArrowDown", "ArrowRight", "ArrowRight", "ArrowRight", "Enter"):
        admin.keyboard.press(key)
    expect(primary.locator(f'[data-mount="{LOG}"]')).to_have_attribute("aria-pressed", "true")
    expect(admin.locator("[data-disk][data-lit=true]")).to_have_count(2)
    admin.keyboard.press("Escape")
    expect(admin.locator("[data-lit]")).to_have_count(0)


def test_a_phone_on_plain_http_can_copy_the_fix(admin, primary):
    admin.set_viewport_size(PHONE)
    # As on an origin that is not secure.
    admin.evaluate("Object.defineProperty(navigator, 'clipboard', {value: undefined, configurable: true})")
    primary.locator("[data-disk=lun-6]").click()
    expect(primary.locator("[data-disk=lun-6]")).to_be_in_viewport()
    admin.get_by_text("PowerShell", exact=True).click()
    click(admin, "Copy commands")
    admin.evaluate("delete navigator.clipboard")
    assert "Set-AzVMDataDisk -VM $vm -Lun 6 -Caching None" in copied(admin)
    assert admin.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_a_corrected_role_is_judged_and_can_be_removed(admin):
    follow(admin, "ED1")
    expect(admin.locator('[data-mount="/db2/PID/log_dir"]')).to_contain_text("other SID")
    home = admin.locator('[data-mount="/sybase/ED1"]')
    home.click()
    click(admin, "Correct SID or role")
    admin.get_by_role("dialog").get_by_label("Role").select_option("log")
    click(admin, "Save correction")
    expect(home).to_contain_text("ASE log")
    expect(admin.locator("[data-disk=lun-6]")).to_have_attribute("data-severity", "critical")

    click(admin, "Remove correction")
    click(admin.get_by_role("dialog"), "Remove correction")
    expect(home).to_contain_text("ASE home")


def test_a_system_is_unknown_until_it_names_its_database(admin):
    follow(admin, "S4P")
    click(admin, "Edit system")
    admin.get_by_label("Runs under this SID").check()
    click(admin, "Save")
    expect(admin.get_by_text("Why it is unknown")).to_be_visible()

    click(admin, "Edit system")
    admin.get_by_label("Is a separate system").check()
    admin.get_by_label("SID of the database system").fill("hdp")
    click(admin, "Save")
    admin.get_by_text(re.compile("more hosts? (is|are) OK")).click()
    expect(host_panel(admin, "hdpdb01")).to_be_visible()
    follow(admin, "Landscape")
    expect(row(admin, "S4P")).to_contain_text("HANA in HDP")


def test_a_raw_device_is_a_volume_and_a_gap_names_its_next_step(empty_site, page):
    machine, files = raw_log()
    report = outputs.report(machine, datetime.now(UTC))
    report["files"] |= files
    del report["files"]["fstab.txt"]
    page.goto(empty_site.url)
    sign_in(page, empty_site.first_password)
    choose_password(page, empty_site.first_password, "a password of my own")
    page.goto(f"{empty_site.url}/hosts/{call(page, 'POST', '/reports', report)['host_id']}")

    volume = page.locator('[data-mount="LUN 9"]')
    expect(volume).to_contain_text(re.compile("raw device.*critical.*ASE log"))
    volume.click()
    expect(page.locator("[data-disk][data-lit=true]")).to_have_attribute("data-disk", "lun-9")
    expect(page.get_by_role("article").first).to_have_attribute("data-lit", "true")
    expect(page.get_by_role("button", name="Correct SID or role")).to_have_count(0)
    page.get_by_text("Table", exact=True).click()
    expect(row(page, "LUN 9")).to_contain_text("ASE log")

    page.goto(f"{empty_site.url}/findings?tab=not-evaluated")
    gap = page.get_by_role("listitem").filter(has_text="fstab.txt")
    expect(gap).to_contain_text("Next step: Let the agent report as root")
    click(gap, "Copy")
    assert copied(page) == "cat /etc/fstab"


def test_a_finding_offers_what_the_traits_of_its_rule_allow(admin, primary):
    follow(admin.get_by_role("region", name="Verdict"), "Show how")
    card = admin.locator("[data-rule=cache-setting]")
    expect(card.get_by_role("button", name="Ask for a waiver")).to_be_visible()
    expect(card.get_by_role("button", name="Confirm that it is gone")).to_have_count(0)

    rules = call(admin, "GET", "/rules")
    rules["items"] = [rule | {"waivable": False, "confirmable": True} for rule in rules["items"]]
    admin.route("**/api/v1/rules", lambda route: route.fulfill(json=rules))
    admin.reload()
    expect(card.get_by_role("button", name="Confirm that it is gone")).to_be_visible()
    expect(card.get_by_role("button", name="Ask for a waiver")).to_have_count(0)
