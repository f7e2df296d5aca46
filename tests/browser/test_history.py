import re
from datetime import datetime
from zoneinfo import ZoneInfo

from playwright.sync_api import expect

from tests.browser.support import call, click, follow, host_panel, row

BROKEN = "LUN 6 cache: None → ReadWrite"


def open_tab(page, sid, name):
    follow(page, sid)
    page.get_by_role("tab", name=name, exact=True).click()


def test_a_change_leads_to_the_host_as_it_was(admin):
    open_tab(admin, "EP1", "Timeline")
    expect(admin.get_by_role("region", name="Open findings").locator(".recharts-area").first).to_be_visible()
    follow(admin.get_by_role("listitem").filter(has_text=BROKEN).first, "As it was")

    disk = host_panel(admin, "ep1db01").locator("[data-disk=lun-6]")
    expect(admin.get_by_role("region", name="Difference")).to_contain_text(BROKEN)
    expect(disk).to_have_attribute("data-severity", "critical")

    click(admin, "Earlier state")
    expect(disk).to_have_accessible_name(re.compile("host cache None"))

    admin.get_by_label("Show as of").fill("2001-01-01T00:00")
    expect(host_panel(admin, "ep1db01")).to_contain_text("Nothing is stored")
    click(admin, "Later state")
    expect(disk).to_be_visible()


def test_times_are_in_the_readers_zone(admin, demo):
    zone = "Pacific/Kiritimati"
    admin.context.new_cdp_session(admin).send("Emulation.setTimezoneOverride", {"timezoneId": zone})
    admin.goto(f"{demo.url}/history?only=changes")

    time = admin.get_by_role("region", name="Timeline").locator("time").first
    local = datetime.fromisoformat(time.get_attribute("datetime")).astimezone(ZoneInfo(zone))
    expect(time).to_have_text(re.compile(rf"{local:%I:%M}\s{local:%p} GMT\+14"))


def test_a_finding_takes_an_owner_and_a_comment_that_stays_text(signed_in, demo):
    [finding] = call(signed_in, "GET", "/findings?sid=BWP&rule=cache-setting")["items"]
    signed_in.goto(f"{demo.url}/findings/{finding['id']}")

    click(signed_in, "Assign")
    signed_in.get_by_label("Administrator").check()
    click(signed_in.get_by_role("dialog"), "Assign")
    click(signed_in, "Comment")
    signed_in.get_by_role("textbox", name="Comment").fill("<b>On Sunday</b>")
    click(signed_in, "Add comment")

    history = signed_in.get_by_role("region", name="History").get_by_role("list")
    expect(history).to_contain_text("assigned it to Administrator")
    expect(history).to_contain_text("<b>On Sunday</b>")


def test_a_closed_finding_offers_no_fix_and_points_to_its_return(signed_in, demo):
    [finding] = call(signed_in, "GET", "/findings?sid=EP1&rule=cache-setting")["items"]
    [earlier] = call(signed_in, "GET", f"/findings/{finding['id']}")["other_lives"]
    signed_in.goto(f"{demo.url}/findings/{earlier['id']}")

    expect(signed_in.get_by_role("region", name="History")).to_contain_text("Resolved")
    expect(signed_in.get_by_text("How to fix it")).to_have_count(0)
    follow(signed_in, "See the open finding")
    expect(signed_in.get_by_text("How to fix it")).to_be_visible()


def test_used_space_has_a_forecast(admin):
    open_tab(admin, "CRP", "Used space")

    growing = admin.get_by_role("region", name="/oracle/CRP/sapdata1")
    expect(growing).to_contain_text("a day")
    expect(growing.locator("path[name=Forecast]")).to_be_attached()
    expect(admin.get_by_role("region", name="/oracle/CRP/oraarch")).to_contain_text("no steady growth")


def test_nodes_and_systems_stand_side_by_side(admin):
    open_tab(admin, "EP1", "Compare")
    differing = admin.get_by_role("row").filter(has_text="Differs")
    expect(differing.filter(has_text="Host cache")).to_contain_text("ReadWrite")

    admin.get_by_role("combobox", name="Second system").fill("sbx")
    admin.get_by_role("option", name="SBX").click()

    expect(admin.get_by_role("columnheader", name="sbxdb01")).to_be_visible()
    expect(admin.get_by_role("row").filter(has_text="Not compared").first).to_contain_text("not known")


def test_a_host_is_retired_and_restored(signed_in, demo):
    [host] = call(signed_in, "GET", "/hosts?q=s4papp02")["items"]
    signed_in.goto(f"{demo.url}/hosts/{host['id']}")
    click(signed_in, "Retire host")
    signed_in.get_by_label("Reason").fill("Scaled in")
    click(signed_in, "Retire")
    expect(signed_in.get_by_text("This host is retired.")).to_be_visible()

    signed_in.goto(f"{demo.url}/hosts?tab=retired")
    follow(row(signed_in, "s4papp02"), "s4papp02")
    click(signed_in, "Restore host")
    signed_in.get_by_role("tab", name="Timeline").click()

    timeline = signed_in.get_by_role("region", name="Timeline")
    expect(timeline).to_contain_text("Retired by admin: Scaled in")
    expect(timeline).to_contain_text("Restored by admin")
