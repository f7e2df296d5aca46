from playwright.sync_api import expect

from tests.browser.support import call, choose_password, click, follow, row, sign_in
from tests.support.inbox import Hook


def test_the_demo_s_button_shows_an_alert_and_its_all_clear(admin):
    follow(admin, "Settings")
    follow(admin, "Alerts")

    click(admin, "Set a wrong cache setting")
    admin.get_by_role("button", name="[Critical] CRP on crpdb01: Host cache is ReadWrite under Oracle log").click()
    expect(admin.frame_locator("iframe").get_by_text("az vm update").first).to_be_visible()
    click(admin, "Close")

    click(admin, "Fix the cache setting")
    cured = admin.get_by_role("listitem").filter(has_text="[Resolved, was critical] CRP on crpdb01")
    expect(cured).to_contain_text("Sent basis@example.com")


def test_a_maintenance_window_is_added_and_ended(admin):
    follow(admin, "Settings")
    follow(admin, "Alerts")
    admin.get_by_role("tab", name="Maintenance").click()

    click(admin, "New window")
    admin.get_by_placeholder("Search SID").fill("sbx")
    admin.get_by_role("option", name="SBX").click()
    admin.get_by_label("Reason").fill("Upgrade trial")
    click(admin, "Add window")
    expect(row(admin, "System SBX")).to_contain_text("Holding alerts")

    click(row(admin, "System SBX"), "End now")
    click(admin.get_by_role("dialog"), "End now")
    expect(row(admin, "System SBX")).to_contain_text("Ended")


def test_a_failing_webhook_raises_the_banner_until_it_works(page, empty_site):
    page.goto(empty_site.url)
    sign_in(page, empty_site.first_password)
    choose_password(page, empty_site.first_password, "a password of my own")
    follow(page, "Settings")
    follow(page, "Alerts")
    expect(page.get_by_text("Nobody is being alerted.")).to_be_visible()
    banner = page.get_by_role("alert").filter(has_text="Alerts are not being delivered.")

    with Hook() as hook:
        hook.status = 404
        follow(page, "add a recipient")
        click(page, "New recipient")
        page.get_by_label("Alert by").select_option("teams")
        page.get_by_role("textbox", name="Name").fill("Basis channel")
        page.get_by_label("URL").fill(hook.url)
        click(page, "Save")
        click(row(page, "Basis channel"), "Test")
        expect(banner).to_contain_text("Basis channel: The webhook answered 404.")

        hook.status = 202
        click(page, "Try again")
        expect(page.get_by_role("listitem")).to_contain_text("Sent Basis channel")

    expect(banner).to_be_hidden()
    assert call(page, "GET", "/alerts/recipients")["items"][0]["kind"] == "teams"


def test_a_mail_recipient_with_no_mail_server_leaves_the_warning_up(page, empty_site):
    page.goto(f"{empty_site.url}/alerts?tab=recipients")
    sign_in(page, empty_site.first_password)
    choose_password(page, empty_site.first_password, "a password of my own")

    click(page, "New recipient")
    page.get_by_label("Mail address").fill("basis@example.com")
    page.get_by_label("SIDs").fill("production")
    click(page, "Save")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("SIDs: a SID is three letters")
    page.get_by_label("SIDs").fill("PRD")
    click(page, "Save")

    expect(page.get_by_text("Mail recipients need a mail server")).to_contain_text("Nobody is being alerted.")
