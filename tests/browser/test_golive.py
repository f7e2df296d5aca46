import json
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from diskscape.demo import outputs
from diskscape.demo.benchmarks import MadeUpRun, bench_files
from tests.browser.support import PHONE, call, click, copied, follow, row
from tests.support.judging import DATA, LOG, ase, cached
from tests.support.waiting import wait_for

PASSWORD = "a password of my own"
MARKUP = "<img src=x> until the next downtime"


class Team:
    """A new installation with one system, and a user of each role, who take turns at one page."""

    def __init__(self, page, site, api):
        self.page, self.site, self.api = page, site, api
        self.machine = cached(ase(size="Standard_E64s_v3"), "ReadWrite", 2, 3, 4, 6)
        self.temporary = {"admin": site.first_password}
        self.report()
        [system] = wait_for(lambda: api.get("/systems").json()["items"])
        self.path = f"/systems/{system['id']}"

    def report(self, files=None):
        body = outputs.report(self.machine, datetime.now(UTC))
        body["files"] |= files or {}
        host_id = self.api.post("/reports", json=body).raise_for_status().json()["host_id"]
        wait_for(lambda: not self.api.get(f"/hosts/{host_id}").json()["judging_owed"])

    def benchmark(self, mount, iops):
        self.report(bench_files(mount, [MadeUpRun("iops", "randread", 8, iops, depth=256, jobs=4)], datetime.now(UTC)))

    def open_as(self, role, path):
        page = self.page
        if role not in self.temporary:
            made = self.api.post("/users", json={"username": role, "role": role}).raise_for_status()
            self.temporary[role] = made.json()["temporary_password"]
        # No dashboard may be asking while the session changes.
        page.goto(f"{self.site.url}/favicon.svg")
        call(page, "POST", "/session", {"username": role, "password": self.temporary[role] or PASSWORD})
        if temporary := self.temporary[role]:
            call(page, "PUT", "/me/password", {"current_password": temporary, "new_password": PASSWORD})
            self.temporary[role] = None
        page.goto(f"{self.site.url}{path}")


@pytest.fixture
def team(page, empty_site):
    with closing(empty_site.client()) as api:
        yield Team(page, empty_site, api)


def fill_in(within, opener, submit, fields=None):
    dialog = getattr(within, "page", within).get_by_role("dialog")
    click(within, opener)
    for label, text in (fields or {}).items():
        dialog.get_by_label(label).fill(text)
    click(dialog, submit)
    expect(dialog).to_have_count(0)


def day(from_today):
    return f"{datetime.now(UTC) + timedelta(days=from_today):%Y-%m-%d}"


def downloaded(page, name):
    with page.expect_download() as download:
        follow(page, name)
    return download.value.path()


@contextmanager
def refreshes_held(page):
    held = []
    page.route("**/checklist", lambda route: held.append(route))
    yield
    page.route("**/checklist", lambda route: route.continue_())
    for route in held:
        route.continue_()


def test_a_faulty_system_is_fixed_waived_benchmarked_signed_and_drifts(page, team):
    golive = f"{team.path}/golive"
    verdict, dialog = page.get_by_role("region", name="Verdict"), page.get_by_role("dialog")
    stage = verdict.get_by_role("heading")
    cache, benchmarks = page.locator("[data-item=cache]"), page.locator("[data-item=benchmarks]")

    team.open_as("admin", "/golives?tab=template")
    fill_in(page, "Add “Restore tested”", "Save")
    page.goto(f"{team.site.url}{team.path}")
    follow(page, "Go-live")
    expect(stage).to_have_text("Blocked")
    expect(cache).to_contain_text("has not confirmed")
    fill_in(page, "Allow metadata", "Allow metadata")
    expect(cache).to_contain_text("An administrator allowed that")
    expect(cache).to_contain_text(LOG)

    cached(team.machine, "None", 6)
    team.report()
    team.open_as("operator", golive)
    expect(cache).to_have_attribute("data-state", "failed")
    expect(cache).not_to_contain_text(LOG)
    expect(page.get_by_role("button", name="Submit for sign-off")).to_have_count(0)
    fill_in(cache, "Ask for a waiver", "Send request", {"Reason": MARKUP, "Ticket": "CHG-1"})
    expect(cache).to_contain_text("An approver decides")
    expect(cache).to_have_attribute("data-state", "failed")
    restore = page.get_by_role("article", name="Restore tested")
    fill_in(restore, "Tick", "Tick", {"What was checked": "Restored", "Link": "https://example.com/CHG-2"})
    expect(restore.get_by_role("link")).to_have_attribute("href", "https://example.com/CHG-2")

    team.open_as("approver", "/golives?tab=waivers")
    fill_in(page, "Grant", "Grant")
    expect(row(page, "Granted")).to_contain_text(MARKUP)
    follow(page, "Landscape")
    expect(row(page, "PRD")).to_contain_text("1 waived")
    follow(page, "PRD")
    expect(page.locator("[data-disk=lun-2]")).to_have_attribute("data-severity", "waived")
    page.locator("article[data-tone=waived]").get_by_role("button", name="Fix").click()
    expect(page.locator("article[data-tone=waived]")).to_contain_text(MARKUP)

    team.open_as("admin", golive)
    expect(cache).to_have_attribute("data-state", "waived")
    click(benchmarks.locator("div", has=page.locator("> pre", has_text=LOG)), "Copy")
    assert copied(page).endswith(f" bench {LOG}")
    team.benchmark(DATA, 15_000)
    team.benchmark(LOG, 2200)
    page.reload()
    expect(stage).to_have_text("Ready to submit")
    click(page, "Submit for sign-off")
    with refreshes_held(page):
        team.benchmark(DATA, 14_990)
        click(dialog, "Submit")
    expect(dialog.get_by_role("listitem").filter(has_text="New: Benchmark")).to_contain_text(DATA)
    click(dialog, "Cancel")
    fill_in(page, "Submit for sign-off", "Submit")
    expect(verdict).to_contain_text("You submitted it, so another person")
    expect(page.get_by_role("button", name="Sign", exact=True)).to_have_count(0)

    team.open_as("approver", golive)
    seen = call(page, "GET", f"{team.path}/checklist")["digest"]
    click(page, "Sign")
    with refreshes_held(page):
        team.benchmark(LOG, 2190)
        with page.expect_response("**/signoffs") as refusal:
            click(dialog, "Sign")
    assert (refusal.value.status, refusal.value.request.post_data_json["digest"]) == (409, seen)
    expect(dialog.get_by_role("listitem").filter(has_text="Benchmark added")).to_contain_text("2190 IOPS")
    expect(dialog).to_contain_text(seen[:12])
    expect(dialog.get_by_role("button", name="Sign", exact=True)).to_be_disabled()
    click(dialog, "Cancel")
    expect(verdict).to_contain_text("Changed since it was submitted")
    fill_in(page, "Reject", "Reject", {"Comment": "Look at the new run first"})

    team.open_as("operator", golive)
    expect(verdict).to_contain_text("Look at the new run first")
    fill_in(page, "Submit again", "Submit")
    team.open_as("approver", golive)
    fill_in(page, "Sign", "Sign", {"Comment": "Good to go"})
    expect(stage).to_have_text("Signed")
    assert downloaded(page, "Signed PDF").read_bytes().startswith(b"%PDF")
    record = downloaded(page, "Signed JSON")
    assert json.loads(record.read_text())["record"]["signed"]["comment"] == "Good to go"
    assert team.site.run("verify", record).returncode == 0

    cached(team.machine, "ReadOnly", 5)
    team.report()
    follow(page, "Landscape")
    follow(row(page, "PRD"), "Changed since sign-off")
    expect(stage).to_have_text("Changed since sign-off")
    expect(verdict.get_by_role("listitem").filter(has_text="LUN 5")).to_contain_text("ReadOnly")
    fill_in(page, "Revoke", "Revoke", {"Reason": "The log is cached"})
    expect(stage).to_have_text("Sign-off revoked")

    follow(page, "Settings")
    page.get_by_role("tab", name="Audit log").click()
    page.get_by_label("Action").select_option("Submissions and sign-offs")
    actions = [f"signoff.{verb}" for verb in ("revoke", "drift", "sign", "submit", "reject", "submit")]
    expect(page.locator("td > code")).to_have_text(actions)
    page.get_by_role("searchbox").fill("good to go")
    expect(page.locator("td > code")).to_have_text(["signoff.sign"])
    [_, exported] = downloaded(page, "Log CSV").read_text().splitlines()
    assert "Good to go" in exported


def test_a_go_live_is_planned_and_its_waivers_are_refused_granted_and_ended(page, team):
    team.open_as("operator", "/golives")
    expect(page.get_by_text("No go-live is planned")).to_be_visible()
    click(page, "Plan a go-live")
    page.get_by_placeholder("Search SID").click()
    page.get_by_role("option", name="PRD").click()
    page.get_by_label("Go-live date").fill(day(-2))
    click(page, "Plan")
    expect(row(page, "PRD")).to_contain_text("Overdue")
    expect(row(page, "PRD")).to_contain_text("has no current, valid benchmark")

    follow(page, "PRD")
    request = {"Reason": "No downtime", "Ticket": "CHG-3", "Last day": day(3)}
    fill_in(page.locator("[data-item=benchmarks]"), "Ask for a waiver", "Send request", request)
    follow(page, "Findings")
    page.locator("tr[data-rule=cache-setting]").first.get_by_role("button").click()
    fill_in(page.get_by_role("article"), "Ask for a waiver", "Send request", request)

    team.open_as("approver", "/golives?tab=waivers")
    of_item, of_finding = (page.get_by_role("row").filter(has_text=text) for text in ("benchmark", "observed"))
    fill_in(of_finding, "Refuse", "Refuse", {"Comment": "Fix it"})
    expect(of_finding).to_contain_text("Refused by approver")
    fill_in(of_item, "Grant", "Grant")
    expect(of_item).to_contain_text("Expires in")
    fill_in(of_item, "End waiver", "End waiver", {"Reason": "There is a downtime"})
    expect(of_item).to_contain_text("ended it: There is a downtime")

    page.set_viewport_size(PHONE)
    team.open_as("viewer", f"{team.path}/golive")
    expect(page.locator("[data-item=benchmarks]")).to_have_attribute("data-state", "missing-evidence")
    assert set(page.get_by_role("main").get_by_role("button").all_inner_texts()) == {"Copy"}
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_a_new_email_address_shows_in_the_audit_log_with_the_old_one(signed_in, demo):
    call(signed_in, "POST", "/users", {"username": "on-call", "role": "viewer", "email": "old@example.com"})
    signed_in.goto(f"{demo.url}/settings?tab=users")
    fill_in(row(signed_in, "on-call"), "Edit", "Save", {"Email": "new@example.com"})
    expect(row(signed_in, "on-call")).to_contain_text("new@example.com")

    signed_in.goto(f"{demo.url}/settings?tab=audit&q=new@example.com")
    expect(row(signed_in, "user.update")).to_contain_text("was old@example.com → new@example.com")
    signed_in.get_by_label("To", exact=True).fill("2020-01-01")
    expect(signed_in.get_by_text("No entry matches")).to_be_visible()
