"""Chromium, the example landscape, and the steps that several tests take."""

import re
import shutil
from contextlib import contextmanager
from dataclasses import dataclass

from playwright.sync_api import expect, sync_playwright

from tests.support.forked import ForkedInstallation
from tests.support.waiting import wait_for

LAPTOP = {"width": 1440, "height": 900}
SMALL_LAPTOP = {"width": 1366, "height": 768}
PHONE = {"width": 390, "height": 844}
_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
]

# A bound on failure, not a measure of speed.
expect.set_options(timeout=30_000)


@dataclass(frozen=True)
class Demo:
    url: str
    password: str


@contextmanager
def chromium():
    """It can reach no host but 127.0.0.1."""
    program = shutil.which("chromium-headless-shell")
    assert program, "Chromium is not on PATH. Debian's package is chromium-headless-shell."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_QUIET)


@contextmanager
def running_demo(folder):
    with ForkedInstallation(folder) as site:
        site.env = {name: value for name, value in site.env.items() if not name.startswith(("DISKSCAPE_", "AZURE_"))}
        # It is killed, so it cannot remove its own data.
        site.env["TMPDIR"] = str(folder)
        site.start("demo", "--port", site.port)
        wait_for(lambda: "Sign in as" in site.log("demo") or site.processes["demo"].poll() is not None, seconds=300)
        printed = re.search(r"with the password (\S+)", site.log("demo"))
        assert printed, site.log("demo")
        yield Demo(site.url, printed[1])


def sign_in(page, password, username="admin"):
    page.get_by_label("User name").fill(username)
    page.get_by_label("Password").fill(password)
    click(page, "Sign in")


def choose_password(page, temporary, chosen):
    page.get_by_label("Temporary password").fill(temporary)
    page.get_by_label("New password").fill(chosen)
    page.get_by_label("Repeat the password").fill(chosen)
    click(page, "Change password")
    expect(page.get_by_role("navigation", name="Main")).to_be_visible()


def click(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def follow(within, name):
    within.get_by_role("link", name=name, exact=True).click()


def row(page, name):
    return page.get_by_role("row").filter(has=page.get_by_text(name, exact=True))


def host_panel(page, name):
    return page.get_by_role("region", name=f"Host {name}", exact=True)


def call(page, method, path, body=None):
    """The API, as whoever is signed in."""
    origin = re.match(r"http://[^/]+", page.url)[0]
    headers = {"X-Requested-With": "diskscape"}
    answer = page.request.fetch(f"{origin}/api/v1{path}", method=method, data=body, headers=headers)
    assert answer.ok, answer.text()
    return answer.json() if answer.body() else None


def copied(page):
    expect(page.get_by_role("button", name="Copied", exact=True)).to_be_visible()
    return page.evaluate("navigator.clipboard.readText()")
