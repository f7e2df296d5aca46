from playwright.sync_api import expect

from diskscape.demo.activity_log import PIPELINE
from tests.browser.support import follow, host_panel


def test_the_demo_s_fault_and_its_timeline_name_a_writer(admin):
    page, sentence = admin, f"{PIPELINE} wrote to the VM ep1db01"
    follow(page, "EP1")
    host_panel(page, "ep1db01").locator("[data-disk][data-severity=critical]").click()
    expect(page.get_by_role("article").first).to_contain_text(sentence)
    follow(page.get_by_role("article").first, "History and comments")
    expect(page.get_by_text(sentence)).to_be_visible()
    expect(page.get_by_text("correlation ID")).to_be_visible()

    follow(page, "The host as it was")
    page.get_by_role("tab", name="Timeline").click()
    expect(page.get_by_role("region", name="Timeline").get_by_text(sentence).first).to_be_visible()
