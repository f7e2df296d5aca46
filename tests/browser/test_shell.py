"""What every page has: navigation, links, refreshing, warnings and print."""

from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect
from pypdfium2 import PdfDocument

from diskscape.demo import outputs
from tests.benchmarks import bundle
from tests.browser.support import PHONE, SMALL_LAPTOP, call, choose_password, click, follow, row, sign_in
from tests.browser.tour import example_of, visit
from tests.support.judging import ase, cached
from tests.support.waiting import wait_for


@pytest.fixture
def newcomer(empty_site, page):
    page.clock.install()
    page.goto(empty_site.url)
    sign_in(page, empty_site.first_password)
    choose_password(page, empty_site.first_password, "a password of my own")
    return page


def report(page, machine):
    host_id = call(page, "POST", "/reports", outputs.report(machine, datetime.now(UTC)))["host_id"]
    wait_for(lambda: not call(page, "GET", f"/hosts/{host_id}")["judging_owed"])


def half_a_minute_passes(page):
    page.clock.fast_forward(31_000)


def test_the_guide_follows_the_steps_and_stays_until_it_is_dismissed(newcomer):
    steps = newcomer.get_by_role("list", name="First steps").get_by_role("listitem")
    expect(steps).to_have_count(7)
    expect(steps.get_by_text("Done", exact=True)).to_have_count(0)

    report(newcomer, ase())
    newcomer.reload()
    expect(newcomer.get_by_text("First steps: 1 of 7 done")).to_be_visible()
    expect(newcomer.get_by_text("Next: Connect Azure")).to_be_visible()
    follow(newcomer, "See all steps")
    expect(steps.filter(has=newcomer.get_by_text("Done", exact=True))).to_contain_text(["Import a host"])

    newcomer.go_back()
    click(newcomer, "Dismiss")
    newcomer.reload()
    expect(row(newcomer, "PRD")).to_be_visible()
    expect(newcomer.get_by_text("1 of 7 done")).to_have_count(0)
    follow(newcomer, "First steps")
    expect(steps).to_have_count(7)


def test_the_landscape_refreshes_by_itself_and_its_ok_owns_up_to_rules_that_are_off(newcomer):
    report(newcomer, cached(ase(), "ReadWrite", 6))
    newcomer.reload()
    expect(row(newcomer, "PRD")).to_contain_text("Critical")

    call(newcomer, "PUT", "/policy", {"text": "format = 1\n[landscape.rules.cache-setting]\nenabled = false"})
    wait_for(lambda: call(newcomer, "GET", "/systems?status=critical")["total"] == 0)
    half_a_minute_passes(newcomer)

    expect(row(newcomer, "PRD")).not_to_contain_text("Critical")
    expect(newcomer.locator("a[href='/?status=ok']")).to_contain_text("1 rule off")


def test_judging_again_is_shown_on_every_page_until_it_is_over(admin):
    # A few hosts are judged too quickly to watch.
    progress = {"left": 4200, "total": 5000, "first_sweeps": [], "found": 0, "found_left": 0}
    admin.route("**/api/v1/rejudging", lambda route: route.fulfill(json=progress))
    admin.reload()
    expect(admin.get_by_text("4200 of 5000 hosts to go")).to_be_visible()

    follow(admin, "Findings")
    progress["left"] = 1000
    expect(admin.get_by_role("progressbar", name="Hosts checked again")).to_have_attribute("value", "4000")

    progress["left"] = 0
    expect(admin.get_by_text("Hosts are being checked again")).to_have_count(0)


def test_every_page_warns_while_judging_has_stopped(admin):
    banner = admin.get_by_role("alert").filter(has_text="Statuses may be out of date")
    with admin.expect_response("**/api/v1/judging-delay") as healthy:
        admin.reload()
    assert not any(healthy.value.json().values())

    delay = {"worker_silent_since": "2026-03-02T08:00:00Z", "report_waiting_since": "2026-03-02T08:05:00Z"}
    admin.route("**/api/v1/judging-delay", lambda route: route.fulfill(json=delay))
    admin.reload()
    expect(banner).to_contain_text("No worker has run since")

    follow(admin, "Findings")
    expect(banner).to_contain_text("A report has been waiting")
    follow(banner, "See what to do")
    expect(admin.get_by_role("list", name="Parts of Diskscape")).to_be_visible()


def test_an_unfolded_fix_and_an_open_plan_are_in_the_link(admin, demo):
    follow(admin, "Findings")
    admin.locator("tr[data-rule=cache-setting]").first.get_by_role("button").click()
    admin.reload()
    expect(admin.get_by_role("heading", name="How to fix it")).to_have_count(1)

    admin.goto(demo.url + example_of(admin, "/hosts/:id"))
    click(admin, "Change plan (one downtime)")
    admin.reload()
    expect(admin.get_by_role("dialog")).to_contain_text("Change plan for ep1db01")


def test_the_keyboard_skips_the_header_and_lands_in_each_new_page(admin):
    expect(row(admin, "EP1")).to_be_visible()
    admin.keyboard.press("Tab")
    expect(admin.get_by_role("link", name="Skip to the content")).to_be_in_viewport()
    admin.keyboard.press("Enter")
    expect(admin.get_by_role("main")).to_be_focused()

    admin.get_by_role("link", name="Findings", exact=True).press("Enter")
    expect(admin.get_by_role("tab", name="Open")).to_be_visible()
    for key in ("Tab", "ArrowRight"):
        admin.keyboard.press(key)
    expect(admin.get_by_role("tab", name="Not evaluated")).to_have_attribute("aria-selected", "true")


def test_the_header_is_one_line_on_a_laptop(admin):
    admin.set_viewport_size(SMALL_LAPTOP)
    expect(admin.get_by_text("Example data")).to_be_visible()
    assert admin.get_by_role("banner").bounding_box()["height"] < 60


def test_the_header_is_two_lines_on_a_phone(admin):
    admin.set_viewport_size(PHONE)
    expect(admin.get_by_text("Example data")).to_be_visible()
    assert admin.get_by_role("banner").bounding_box()["height"] < 100


def test_print_keeps_only_the_filters_that_are_set(signed_in, demo):
    signed_in.goto(f"{demo.url}/?status=critical")
    expect(signed_in.get_by_role("combobox", name="Environment")).to_be_visible()

    signed_in.emulate_media(media="print")

    expect(signed_in.get_by_role("combobox", name="Environment")).to_be_hidden()
    expect(signed_in.get_by_role("combobox", name="Status")).to_be_visible()


def test_a_phone_shows_an_alerts_fault_at_once_and_folds_the_navigation(signed_in, demo):
    signed_in.set_viewport_size(PHONE)
    signed_in.goto(demo.url + example_of(signed_in, "/findings/:id"))
    for text in ("ep1db01", "Observed", "How to fix it"):
        expect(signed_in.get_by_role("article").get_by_text(text, exact=True)).to_be_in_viewport()

    expect(signed_in.get_by_role("navigation", name="Main")).to_be_hidden()
    click(signed_in, "Menu")
    follow(signed_in, "Settings")
    follow(signed_in, "Status")
    expect(signed_in.get_by_role("heading", level=1)).to_have_text("Status")
    expect(signed_in.get_by_role("navigation", name="Main")).to_be_hidden()


def test_print_is_whole_and_names_its_source_and_the_screen_is_left_as_it_was(signed_in, demo):
    signed_in.emulate_media(color_scheme="dark")
    visit(signed_in, demo.url + example_of(signed_in, "/hosts/:id"))
    signed_in.evaluate("addEventListener('beforeprint', () => window.printed = {...document.documentElement.dataset})")

    text = " ".join(each.get_textpage().get_text_range() for each in PdfDocument(signed_in.pdf(format="A4")))

    assert all(each in text for each in (signed_in.url, "Role and SID", "/sybase/EP1/saplog_1", "Expected None"))
    assert not any(each in text for each in ("Go-lives", "Used space", "Change plan (one downtime)"))
    assert signed_in.evaluate("printed.mantineColorScheme") == "light"
    expect(signed_in.locator("html")).to_have_attribute("data-mantine-color-scheme", "dark")
    expect(signed_in.locator("details[open]")).to_have_count(0)


def test_the_landscape_needs_only_the_scripts_that_are_measured_and_they_are_small(admin, demo):
    expect(row(admin, "EP1")).to_be_visible()
    expect(admin.get_by_role("region", name="Most throttled in the last 7 days")).to_be_visible()

    loaded = admin.evaluate("performance.getEntriesByType('resource').map(({name}) => name)")

    assert {url for url in loaded if url.endswith(".js")} == {f"{demo.url}/{name}" for name in bundle.first_scripts()}
    [(_, target, figure, holds)] = bundle.measure()
    assert holds, f"{figure} is not {target}"
