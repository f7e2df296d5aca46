"""Writes the pictures in docs/images from the example landscape: python -m tests.browser.screenshots"""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import expect

from tests.browser.support import PHONE, SMALL_LAPTOP, chromium, follow, host_panel, running_demo, sign_in

IMAGES = Path(__file__).parents[2] / "docs" / "images"
LARGEST_BYTES = 300_000
_TALL = {**SMALL_LAPTOP, "height": 1120}


def save(page, name):
    page.mouse.move(0, 0)
    picture = page.screenshot(animations="disabled")
    assert len(picture) < LARGEST_BYTES, f"{name} would be {len(picture)} bytes"
    (IMAGES / name).write_bytes(picture)


def main():
    with TemporaryDirectory() as folder, running_demo(Path(folder)) as demo, chromium() as browser:
        page = browser.new_page(viewport=SMALL_LAPTOP, color_scheme="light", locale="en-GB", timezone_id="UTC")
        page.goto(demo.url)
        sign_in(page, demo.password)
        for selector in ("text=Most throttled", "table", "text=could not be read"):
            expect(page.locator(selector).first).to_be_visible()
        save(page, "landscape.png")

        follow(page.get_by_role("region", name="Most throttled in the last 7 days"), "HBW")
        page.get_by_text(re.compile(r"\d episodes at a limit")).click()
        page.get_by_role("table", name="Episodes").get_by_role("button").first.click()
        expect(page.get_by_text("1 episode at a limit")).to_be_visible()
        # Loaded afresh, the list of episodes is folded again and leaves room for the graphs.
        page.set_viewport_size(_TALL)
        page.reload()
        expect(page.get_by_role("region", name="Verdict")).to_contain_text("/hana/backup")
        expect(page.get_by_role("region", name="/hana/log").locator(".recharts-reference-area").first).to_be_visible()
        page.evaluate("scrollTo(0, 0)")
        save(page, "load.png")

        page.set_viewport_size(SMALL_LAPTOP)
        page.goto(demo.url)
        follow(page, "EP1")
        host_panel(page, "ep1db01").locator("[data-disk][data-severity=critical]").click()
        expect(page.get_by_role("button", name="Copy commands")).to_be_visible()
        save(page, "system.png")

        follow(page.get_by_role("article").first, "History and comments")
        page.set_viewport_size(PHONE)
        expect(page.get_by_role("heading", name="History", exact=True)).to_be_visible()
        save(page, "phone.png")


if __name__ == "__main__":
    main()
