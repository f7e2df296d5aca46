import re

from playwright.sync_api import expect

from tests.browser.support import click, copied, follow


def test_from_the_landscape_to_the_nightly_backup_and_a_link_to_it(admin):
    follow(admin.get_by_role("region", name="Most throttled in the last 7 days"), "HBW")
    verdict = admin.get_by_role("region", name="Verdict")
    expect(verdict).to_contain_text("/hana/backup")
    expect(admin.get_by_role("region", name="/hana/log").locator(".recharts-reference-area").first).to_be_visible()

    admin.get_by_text(re.compile(r"\d episodes at a limit")).click()
    admin.get_by_role("table", name="Episodes").get_by_role("button").first.click()
    expect(admin.get_by_text("1 episode at a limit")).to_be_visible()
    click(admin, "Copy a link to this period")
    admin.goto(copied(admin))
    expect(verdict).to_contain_text("1,000 MB/s")

    admin.get_by_role("tab", name="Disks and findings").click()
    expect(admin.locator("[data-mount='/hana/backup']")).to_contain_text(re.compile(r"\d+% used\s*peak 8\d%"))
