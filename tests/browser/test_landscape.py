import re

from playwright.sync_api import expect

from tests.browser.support import click, follow, row


def test_the_worst_comes_first_and_an_old_ok_is_not_green(admin):
    expect(admin.get_by_role("row").nth(1)).to_contain_text("Critical")
    expect(row(admin, "SBX")).to_contain_text("imds.json")
    expect(row(admin, "GTD")).to_contain_text("Known from Azure alone")
    expect(row(admin, "WDP")).to_contain_text("Stale")
    expect(row(admin, "WDP").locator("[data-tone=ok]")).to_have_count(0)
    expect(admin.get_by_text("could not be read")).to_be_visible()
    admin.get_by_role("link", name=re.compile(r"Production: \d+ Critical")).click()
    expect(admin.get_by_label("Environment", exact=True)).to_have_value("production")
    expect(row(admin, "WDP")).to_have_count(0)


def test_search_and_filters_live_in_the_url(admin, demo):
    sids = admin.get_by_role("table").get_by_role("link")
    admin.get_by_label("Status", exact=True).select_option("critical")
    admin.get_by_role("searchbox").fill("ep1")
    expect(admin).to_have_url(f"{demo.url}/?status=critical&q=ep1")
    admin.reload()
    expect(sids).to_have_text(["EP1"])
    expect(admin.get_by_role("searchbox")).to_have_value("ep1")

    admin.get_by_label("Database", exact=True).select_option("oracle")
    click(admin, "Clear the search and filters")
    expect(admin).to_have_url(f"{demo.url}/")
    expect(admin.get_by_role("searchbox")).to_have_value("")


def test_a_failed_refresh_says_that_the_page_is_old(admin):
    expect(row(admin, "EP1")).to_be_visible()
    # Answered inside the page, since Chromium would log a failed request as an error.
    admin.evaluate("() => { window.realFetch = fetch; window.fetch = () => Promise.reject(new TypeError()) }")
    admin.clock.set_fixed_time("2100-01-01")
    admin.evaluate("document.dispatchEvent(new Event('visibilitychange', {bubbles: true}))")
    expect(admin.get_by_role("alert")).to_contain_text("This page is out of date")
    expect(row(admin, "EP1")).to_be_visible()

    admin.evaluate("() => { window.fetch = window.realFetch }")
    click(admin, "Try again")
    expect(admin.get_by_role("alert")).to_have_count(0)


def test_a_finding_links_to_its_chain_and_unevaluated_rules_give_their_reason(admin):
    follow(admin, "Findings")
    follow(admin.locator("tr[data-tone=warning]"), "BWP")
    expect(admin.locator("[data-disk][data-lit=true]")).to_have_attribute("data-disk", "lun-37")
    expect(admin.locator("[data-disk=lun-37]")).to_be_in_viewport()
    expect(admin.locator("[data-disk^=lun-]")).to_have_count(64)

    follow(admin, "Findings")
    admin.get_by_role("tab", name="Not evaluated").click()
    expect(admin.get_by_text("metadata service did not answer").first).to_be_visible()


def test_a_sign_off_is_dated_and_owns_up_to_an_open_fault(admin):
    systems = admin.request.get(f"{admin.url}api/v1/systems").json()
    faulty, clean = systems["items"][0], systems["items"][-1]
    for system in (faulty, clean):
        system |= {"signoff": "signed", "signed_at": "2026-03-02T12:00:00Z"}
    admin.route("**/api/v1/systems?*", lambda route: route.fulfill(json=systems))
    admin.reload()

    expect(row(admin, faulty["sid"]).first).to_contain_text("Signed, but would not pass now")
    expect(row(admin, clean["sid"]).last).to_contain_text("Was signed Mar 2, 2026")
