import tomllib
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from diskscape.demo import outputs
from tests.browser.support import call, choose_password, click, follow, row, sign_in
from tests.support.judging import DATA, ase, cached
from tests.support.waiting import wait_for


@pytest.fixture
def editor(empty_site, page):
    """The policy page of a site of its own, whose one host has a write cache under its log."""
    page.goto(f"{empty_site.url}/policy")
    sign_in(page, empty_site.first_password)
    choose_password(page, empty_site.first_password, "a password of my own")
    machine = cached(ase(size="Standard_X64_v9"), "ReadWrite", 5, 6)
    call(page, "POST", "/reports", outputs.report(machine, datetime.now(UTC)))
    wait_for(lambda: call(page, "GET", "/systems")["total"])
    page.reload()
    expect(page.get_by_text("The policy does not differ from the defaults")).to_be_visible()
    tab(page, "Rules")
    return page


def tab(page, name):
    page.get_by_role("tab", name=name, exact=True).click()


def field(page, group, label):
    return page.get_by_role("group", name=group, exact=True).get_by_label(label, exact=True)


def save(page, version):
    click(page, f"Save as version {version}")
    expect(page.get_by_text(f"Version {version} is saved")).to_be_visible()
    return call(page, "GET", "/policy")


def test_a_rule_is_switched_off_through_the_preview_and_then_shown_as_off(editor):
    closed = call(editor, "GET", "/findings?rule=cache-setting")["items"][0]["id"]
    field(editor, "Wrong host cache setting", "Enabled").select_option("off")
    editor.get_by_label("Applies to").select_option("systems.PRD")
    expect(field(editor, "Wrong host cache setting", "Enabled")).to_contain_text("Inherit: off (All systems)")
    editor.get_by_label("least_disks").fill("4")
    editor.reload()

    click(editor, "Preview and save")
    expect(editor.get_by_role("table", name="Findings that would close")).to_contain_text("ReadWrite under ASE log")
    expect(editor.get_by_role("table", name="Findings that would open")).to_contain_text("single-disk-data")
    expect(editor.get_by_role("table", name="Hosts that would change status")).to_contain_text("prddb01CriticalWarning")
    editor.get_by_label("Comment").fill("<b>A trial</b>")
    assert save(editor, 1)["document"]["systems"] == {"PRD": {"rules": {"single-disk-data": {"least_disks": 4}}}}
    expect(editor.get_by_text("Every host has been checked again")).to_be_visible()
    tab(editor, "Differences from the defaults")
    expect(row(editor, "All systems: cache-setting")).to_contain_text("off")
    tab(editor, "Versions")
    expect(row(editor, "<b>A trial</b>")).to_contain_text("Active")

    editor.goto(editor.url.partition("/policy")[0] + f"/findings/{closed}")
    expect(editor.get_by_role("link", name="cache-setting", exact=True)).to_have_attribute(
        "href", "/rules/cache-setting"
    )
    follow(editor, "Hosts")
    expect(row(editor, "prddb01")).to_contain_text("1 rule off")
    follow(editor, "Landscape")
    expect(row(editor, "PRD")).to_contain_text("1 rule off")
    follow(editor, "PRD")
    expect(editor.get_by_text("Switched off, so not checked:")).to_be_visible()
    expect(editor.get_by_text("1 rule off")).to_be_visible()
    follow(editor, "cache-setting")
    expect(editor.get_by_role("region", name="Your policy")).to_contain_text("All systems: switched off")


def test_every_form_writes_keys_that_the_server_takes(editor):
    follow(editor, "Landscape")
    follow(editor, "PRD")
    editor.locator(f'[data-mount="{DATA}"]').click()
    follow(editor, "Add Standard_X64_v9")
    field(editor, "Standard_X64_v9", "Cached MB/s").fill("400")
    tab(editor, "Cache settings")
    editor.get_by_label("Applies to").select_option("environments.qa")
    editor.get_by_placeholder("Inherit: None (default)").click()
    for setting in ("ReadWrite", "None"):
        editor.get_by_role("option", name=setting, exact=True).click()
    expect(editor.get_by_text("ReadWrite is allowed on ASE log (QA)")).to_be_visible()
    tab(editor, "Names")
    editor.get_by_placeholder("vg_saplog (default)").fill("vg_log{SID}")
    editor.keyboard.press("Enter")
    tab(editor, "Paths")
    click(editor, "Add a pattern")
    editor.get_by_role("main").get_by_label("Mount").fill("/db/{SID}/log*")
    editor.get_by_label("Role").select_option("log")
    editor.get_by_label("Database").select_option("ase")
    tab(editor, "Off-hours")
    editor.get_by_label("Set off-hours here").check()
    editor.get_by_label("Sunday").check()
    editor.get_by_role("combobox", name="Time zone").fill("Europe/Berlin")

    tab(editor, "File")
    shown = tomllib.loads(editor.get_by_label("Policy file").input_value())
    click(editor, "Preview and save")
    assert save(editor, 1)["document"] == shown
    assert shown["vm_sizes"] == {"Standard_X64_v9": {"cached_mbps": 400}}
    assert shown["environments"]["qa"] == {
        "cache": {"ase-log": ["ReadWrite", "None"]},
        "vg_names": {"ase-log": ["vg_log{SID}"]},
        "paths": [{"mount": "/db/{SID}/log*", "role": "log", "database": "ase"}],
        "off_hours": {"timezone": "Europe/Berlin", "days": ["sun"]},
    }


def test_the_draft_outlives_a_bad_file_and_a_conflict(editor):
    field(editor, "Unused disk", "Severity").select_option("warning")
    click(editor, "Import a file")
    bad = "format = 1\n\n[landscape.rules.vm-limits]\nenabled = false\n"
    for data, cause in (
        (f"\ufeff{bad}".encode("utf-16-be"), "line 3: landscape.rules.vm-limits"),
        (bad.encode("utf-16-le"), "it is UTF-16 with no byte order mark"),
        (b"# Gr\xfc\xdfe\n" + bad.encode(), "line 4: landscape.rules.vm-limits"),
    ):
        editor.locator("input[type=file]").set_input_files({"name": "a.toml", "mimeType": "text/plain", "buffer": data})
        click(editor, "Load as draft")
        expect(editor.get_by_role("alert")).to_contain_text(cause)
    click(editor, "Cancel")

    click(editor, "Preview and save")
    expect(editor.get_by_text("1 change to the policy")).to_be_visible()
    theirs = "format = 1\n# Agreed with the storage team\n[landscape.rules.vm-limit]\nenabled = false\n"

    def save_theirs_first(route):
        """Between the click and its request, so that the page cannot have learnt of it."""
        if route.request.method == "PUT":
            call(editor, "PUT", "/policy", {"text": theirs})
        route.continue_()

    editor.route("**/api/v1/policy", save_theirs_first)
    click(editor, "Save as version 1")
    expect(editor.get_by_role("alert")).to_contain_text("has saved version 1 meanwhile")
    editor.unroute("**/api/v1/policy")
    click(editor, "Back to the draft")
    click(editor, "Apply my changes to it")
    click(editor, "Preview and save")
    expect(editor.get_by_role("dialog")).to_contain_text("comments will be lost")
    rules = save(editor, 2)["document"]["landscape"]["rules"]
    assert rules == {"vm-limit": {"enabled": False}, "disk-unused": {"severity": "warning"}}

    tab(editor, "Versions")
    click(row(editor, "1"), "View")
    click(editor, "Load as draft")
    expect(editor.get_by_label("Policy file")).to_have_value(theirs)
    editor.get_by_label("Policy file").fill(theirs + "severity = loud\n")
    expect(editor.get_by_role("button", name="Go to line 5")).to_be_visible()


def test_a_viewer_reads_the_policy_and_cannot_edit_it(admin, demo):
    made = call(admin, "POST", "/users", {"username": "policy-reader", "role": "viewer"})
    admin.context.clear_cookies()
    admin.goto(f"{demo.url}/policy")
    sign_in(admin, made["temporary_password"], "policy-reader")
    choose_password(admin, made["temporary_password"], "a password of my own")
    tab(admin, "Rules")
    expect(field(admin, "Unused disk", "Enabled")).to_be_disabled()
    tab(admin, "File")
    expect(admin.get_by_label("Policy file")).not_to_be_editable()
    expect(admin.get_by_role("button", name="Import a file")).to_have_count(0)
