"""axe finds nothing serious, and nothing scrolls sideways: on every page and tab, light and dark, laptop and phone.

Whatever the content security policy refuses is a console error, on which the `page` fixture fails.
"""

from urllib.parse import urljoin

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import new_context, watching
from tests.browser.support import choose_password, click, sign_in
from tests.browser.tour import example_of, flaws, routes, views, visit
from tests.support.forked import ForkedInstallation

_NEVER_EMPTY = ("/policy", "/rules", "/password", "/settings", "/status", "/benchmarks/planner", "/hosts/import", "/*")


@pytest.fixture(scope="module")
def tab(browser):
    with new_context(browser) as context:
        yield context.new_page()


@pytest.fixture
def page(tab):
    """These tests only look, so they share a tab, in which the dashboard and axe stay compiled."""
    with watching(tab.context):
        yield tab
        tab.goto(urljoin(tab.url, "/favicon.svg"))
        tab.evaluate("localStorage.clear(), sessionStorage.clear()")
        tab.context.clear_cookies()


def flaws_of_all_tabs(page, url):
    visit(page, url)
    expect(page.get_by_role("navigation", name="Main")).to_be_visible()
    return [flaw for place, _ in enumerate(views(page)) for flaw in flaws(page, briefly=place > 0)]


def test_the_check_notices_a_nameless_button_pale_text_and_a_wide_page(signed_in, demo):
    visit(signed_in, f"{demo.url}/start")
    bad = "<button></button><p style='color: #ddd; width: 600px'>Pale</p>"
    signed_in.evaluate("(bad) => document.querySelector('main').insertAdjacentHTML('afterbegin', bad)", bad)

    found = "\n".join(flaws(signed_in))

    assert all(each in found for each in ("button-name", "color-contrast", "scrolls sideways"))


@pytest.mark.parametrize("route", routes())
def test_a_page_of_the_example_landscape(signed_in, demo, route):
    assert flaws_of_all_tabs(signed_in, demo.url + example_of(signed_in, route)) == []


def test_the_pages_before_signing_in(empty_site, page):
    visit(page, empty_site.url)
    found = flaws(page)
    sign_in(page, empty_site.first_password)
    expect(page.get_by_label("Temporary password")).to_be_visible()

    assert found + flaws(page) == []


@pytest.fixture(scope="module")
def empty(tmp_path_factory, browser):
    """An installation that stays empty, and the cookies of its administrator."""
    with ForkedInstallation(tmp_path_factory.mktemp("empty")) as site, browser.new_context() as context:
        site.serve()
        page = context.new_page()
        page.goto(site.url)
        sign_in(page, site.first_password)
        choose_password(page, site.first_password, "a password of my own")
        page.close()
        yield site.url, context.cookies()


@pytest.mark.parametrize("route", [route for route in routes() if ":id" not in route and route not in _NEVER_EMPTY])
def test_a_page_of_an_empty_installation(empty, page, route):
    url, cookies = empty
    page.context.add_cookies(cookies)

    assert flaws_of_all_tabs(page, url + route) == []


@pytest.mark.parametrize(
    ("route", "button"),
    [
        ("/systems/:id", "Edit system"),
        ("/hosts/:id", "Change plan (one downtime)"),
        ("/findings/:id", "Ask for a waiver"),
        ("/benchmarks", "Add a run"),
        ("/alerts?tab=recipients", "New recipient"),
        ("/settings?tab=users", "Add user"),
    ],
)
def test_a_dialog(signed_in, demo, route, button):
    visit(signed_in, demo.url + example_of(signed_in, route))
    click(signed_in, button)
    expect(signed_in.get_by_role("dialog")).to_be_visible()

    assert flaws(signed_in) == []


def test_a_selection_the_table_view_and_the_hits_of_a_search(signed_in, demo):
    visit(signed_in, demo.url + example_of(signed_in, "/hosts/:id"))
    signed_in.locator("[data-disk=lun-6]").click()
    found = flaws(signed_in)
    signed_in.get_by_text("Table", exact=True).click()
    found += flaws(signed_in)
    signed_in.keyboard.press("/")
    signed_in.keyboard.type("ep1")
    expect(signed_in.get_by_role("listbox", name="Hits")).to_contain_text("ep1db01")

    assert found + flaws(signed_in) == []
