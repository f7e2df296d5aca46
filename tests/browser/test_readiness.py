from playwright.sync_api import expect

from tests.browser.support import follow, row


def test_the_table_shows_each_state_and_leads_to_the_obstacles_of_a_system(signed_in, demo):
    signed_in.goto(f"{demo.url}/readiness")
    expect(row(signed_in, "rtpapp01")).to_contain_text("Ready")
    expect(row(signed_in, "lwpdb01")).to_contain_text("Not known")
    expect(row(signed_in, "crpdb01")).to_contain_text("Blocked")

    follow(row(signed_in, "crpdb01"), "CRP")
    expect(signed_in.get_by_text("Create new disks with 4 KiB sectors").first).to_be_visible()
    expect(signed_in.get_by_text("USD a month today, and")).to_be_visible()
    signed_in.get_by_role("tab", name="To an NVMe size: Blocked").click()
    expect(signed_in.get_by_text("sudo dracut --force")).to_be_visible()
