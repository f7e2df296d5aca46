"""Disk groups, shares and declared storage, and what a page says to do about an unknown status."""

import re
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from diskscape.demo import outputs
from tests.browser.support import call, choose_password, click, copied, follow, row, sign_in
from tests.support.judging import cached
from tests.support.rule_checks import ASM_LABELS, asm_machine, hana_on_netapp, with_asm
from tests.support.stores import LOG, application_on_shares, guessed_hana, with_netapp


@pytest.fixture
def show(empty_site, page):
    """Reports a host, and opens its page."""
    page.goto(empty_site.url)
    sign_in(page, empty_site.first_password)
    choose_password(page, empty_site.first_password, "a password of my own")

    def report(machine, files=None):
        body = outputs.report(machine, datetime.now(UTC)) | ({"files": files} if files else {})
        page.goto(f"{empty_site.url}/hosts/{call(page, 'POST', '/reports', body)['host_id']}")

    return report


def test_a_disk_group_is_selected_and_corrected_like_a_mount(show, page):
    machine = cached(asm_machine(), "ReadWrite", 4)
    show(machine, with_asm(machine, ASM_LABELS))
    group = page.locator('[data-mount="+OLOG"]')
    expect(group).to_contain_text(re.compile("disk group.*critical.*Oracle log"))
    group.click()
    expect(page.locator("[data-disk][data-lit=true]")).to_have_text([re.compile("LUN 4"), re.compile("LUN 5")])
    click(page, "Correct SID or role")
    page.get_by_role("combobox", name="Role").select_option("archive")
    click(page, "Save correction")
    expect(group).to_contain_text(re.compile("archived log.*corrected"))

    show(*guessed_hana())
    follow(page.locator("[data-rule=data-log-share-disk]"), "Confirm the role of /hana")
    expect(page.locator('[data-mount="/hana"]')).to_contain_text("suspected")
    click(page, "Confirm or correct the role")
    expect(page.get_by_role("combobox", name="Role")).to_have_value("data-and-log")
    click(page, "Save correction")
    expect(page.locator('[data-mount="/hana"]')).to_contain_text(re.compile("critical.*corrected"))


def test_shares_are_drawn_with_their_facts_and_an_application_tier_is_named(show, page):
    machine = hana_on_netapp(log_mibps=12.5)
    show(machine, with_netapp(machine))
    share = page.locator("[data-share][data-severity=warning]")
    expect(share).to_contain_text(re.compile(r"HDB-log-1.*Ultra.*4 TiB · 13 MB/s · zone\s1"))
    share.click()
    expect(page.locator("[data-mount][data-lit=true]")).to_have_attribute("data-mount", LOG)
    expect(page.get_by_role("region", name="Selection", exact=True)).to_contain_text("12.5 MiB/s")
    page.get_by_text("Table", exact=True).click()
    expect(row(page, LOG)).to_contain_text("NetApp Files · Ultra")

    show(application_on_shares())
    follow(page, "APP")
    steps = page.get_by_role("region", name="Next steps")
    expect(steps).to_contain_text("Only the application tier of APP is known")
    click(steps, "Set where its database runs")
    expect(page.get_by_role("dialog")).to_contain_text("Edit APP")


def test_an_unknown_status_says_what_to_do_and_a_declaration_settles_it(show, page):
    show(hana_on_netapp())
    show(hana_on_netapp("hdbdb02", node=2))
    steps = page.get_by_role("region", name="Next steps")
    expect(steps).to_contain_text("Why it is unknown")
    follow(page, "HDB")
    expect(steps.get_by_role("listitem")).to_contain_text("hdbdb01, hdbdb02:")
    click(steps, "Copy")
    assert copied(page).startswith("az netappfiles volume show")

    follow(steps, "hdbdb01")
    for volume in (LOG, LOG.replace("log", "data")):
        follow(steps, volume)
        click(page, "Declare storage")
        page.get_by_label("Throughput in MB/s").fill("500")
        click(page, "Save declaration")
        expect(page.locator(f'[data-mount="{volume}"]')).to_contain_text("500 MB/s")
    expect(steps).to_have_count(0)
    selection = page.get_by_role("region", name="Selection", exact=True)
    expect(selection).to_contain_text(re.compile("Declared byadmin.*is based on a declaration"))

    page.get_by_role("button", name="Remove declaration").first.click()
    click(page.get_by_role("dialog"), "Remove declaration")
    expect(steps).to_contain_text("Why it is unknown")
