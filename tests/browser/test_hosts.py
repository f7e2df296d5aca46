import re
from datetime import UTC, datetime

from playwright.sync_api import expect

from diskscape.demo import outputs
from diskscape.demo.layouts import ase
from diskscape.demo.machine import Machine
from tests.browser.support import call, choose_password, click, follow, row, sign_in


def test_a_host_with_no_sid_is_given_one(admin):
    admin.get_by_role("link", name="with no SID").click()
    click(row(admin, "newdb01"), "Assign a SID")
    admin.get_by_role("dialog").get_by_role("textbox").fill("new")
    click(admin, "Save")
    expect(row(admin, "newdb01")).to_have_count(0)
    follow(admin, "Landscape")
    expect(row(admin, "NEW")).to_contain_text("newdb01")


def test_a_clone_is_accepted_as_a_new_host(admin):
    admin.get_by_role("link", name="refused machine").click()
    click(admin, "Decide")
    admin.get_by_label("Accept as a new host").check()
    admin.get_by_role("textbox", name="Landscape").fill("copies")
    click(admin, "Confirm")
    expect(admin.get_by_text("No decision is pending")).to_be_visible()
    admin.get_by_role("tab", name="All hosts").click()
    expect(row(admin, "ep1db01")).to_have_count(2)
    expect(row(admin, "copies")).to_contain_text("ep1db01")


def test_markup_from_a_host_stays_text(admin):
    markup = "<img/src=x/onerror=alert(1)>"
    machine = ase(Machine("markup01"), "XSS")
    machine.mount(f"/{markup}", machine.partition(machine.attach(1, 64)[0]))
    report = outputs.report(machine, datetime.now(UTC))
    report |= {"files": {**report["files"], "uname.txt": markup}, "errors": {"nics.json": markup}}
    call(admin, "POST", "/reports", report)

    follow(admin, "Hosts")
    follow(admin, "markup01")
    admin.locator("[data-mount]").filter(has_text=markup).click()
    expect(admin.get_by_role("heading", name=markup)).to_be_visible()
    expect(admin.locator("main img")).to_have_count(0)

    admin.get_by_role("link", name="collection error").click()
    admin.get_by_label("File", exact=True).select_option("uname.txt")
    expect(admin.locator("pre")).to_have_text(markup)
    expect(admin.get_by_role("region", name="Collection errors")).to_contain_text(markup)
    expect(admin.locator("main img")).to_have_count(0)


def test_the_add_host_page_shows_who_arrives_and_leads_a_namesake_to_its_decision(page, empty_site):
    page.goto(f"{empty_site.url}/hosts/add")
    sign_in(page, empty_site.first_password)
    choose_password(page, empty_site.first_password, "a password of my own")
    call(page, "POST", "/reports", outputs.report(ase(Machine("prddb01"), "PRD"), datetime.now(UTC)))
    page.get_by_label("Token name").fill("First hosts")
    click(page, "Create token")
    expect(page.get_by_text("No host has enrolled with this token yet")).to_be_visible()
    token = re.search(r"--token (\S+)", page.get_by_role("main").inner_text())[1]

    for name, letter in (("prddb01", "a"), ("prddb01", "b")):
        body = {"hostname": name, "secret": "dsa_" + letter * 43}
        page.request.post(
            f"{empty_site.url}/api/v1/enrolments", data=body, headers={"Authorization": f"Bearer {token}"}
        )

    expect(page.get_by_text("1 host has enrolled with this token.")).to_be_visible()
    expect(page.get_by_text("Waiting for your decision: prddb01.")).to_be_visible()
    follow(page, "Decide under Refused machines")
    click(page, "Decide")
    expect(page.get_by_role("dialog")).to_contain_text("replacement", ignore_case=True)
