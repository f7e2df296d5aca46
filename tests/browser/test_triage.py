from pathlib import Path

from playwright.sync_api import expect

from tests.browser.support import call, click, follow

OWNERS = ["Administrator", "Example approver", "Example operator"]
_COUNT_CLICKS = "addEventListener('mousedown', () => { window.clicks = (window.clicks ?? 0) + 1 }, true)"


def test_all_critical_findings_go_to_three_owners_and_into_one_plan_in_under_twenty_clicks(admin):
    admin.evaluate(_COUNT_CLICKS)
    follow(admin, "Findings")
    admin.get_by_label("Severity", exact=True).select_option("critical")
    critical = call(admin, "GET", "/findings?severity=critical")["items"]
    select_all = admin.get_by_label(f"Select all {len(critical)} that match")
    select_all.check()
    click(admin, "Assign")
    for name in OWNERS:
        admin.get_by_role("dialog").get_by_label(name).check()
    click(admin.get_by_role("dialog"), "Assign")
    expect(admin.get_by_text(f"The owner was set for {len(critical)} findings.")).to_be_visible()
    select_all.check()
    with admin.expect_download() as download:
        click(admin, "Download change plan")

    # Choosing the severity takes a person two clicks, which Playwright does not make.
    assert admin.evaluate("clicks") + 2 == 11
    plan = Path(download.value.path()).read_text()
    assert all(f"Plan for {each['host']}," in plan for each in critical if not each["waived"])
    admin.get_by_label("Grouping").select_option("owner")
    admin.reload()
    for name in OWNERS:
        expect(admin.get_by_label(f"Select the group {name}")).to_be_visible()

    # Other tests expect no owners.
    admin.get_by_label("Select all that match").check()
    click(admin, "Assign")
    click(admin, "Remove the owner")
    expect(admin.locator("[data-group]")).to_have_count(1)
    admin.get_by_role("button", name="Unassigned:").click()
    admin.get_by_role("button", name=critical[0]["summary"]).first.click()
    expect(admin.get_by_role("complementary", name="Details")).to_contain_text("removed its owner")
