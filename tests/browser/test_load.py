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
    before, graph = admin.url, admin.get_by_role("application", name="/hana/backup: IOPS")
    graph.scroll_into_view_if_needed()
    box = graph.bounding_box()
    for step, share in ((admin.mouse.down, 0.45), (admin.mouse.up, 0.65)):
        admin.mouse.move(box["x"] + box["width"] * share, box["y"] + 50, steps=3)
        admin.evaluate("new Promise((go) => requestAnimationFrame(() => requestAnimationFrame(go)))")
        step()
    expect(admin).not_to_have_url(before)
    click(admin, "Copy a link to this period")
    admin.goto(copied(admin))
    expect(verdict).to_contain_text("1,000 MB/s")

    admin.get_by_role("tab", name="Disks and findings").click()
    expect(admin.locator("[data-mount='/hana/backup']")).to_contain_text(re.compile(r"\d+% used\s*peak 8\d%"))
