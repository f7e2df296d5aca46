import httpx2
from playwright.sync_api import expect

from tests.browser.support import call, choose_password, click, copied, follow, row, sign_in


def test_the_first_administrator_chooses_a_password_and_is_led_to_the_first_host(page, empty_site):
    page.goto(empty_site.url)
    sign_in(page, "not the password")
    expect(page.get_by_role("alert")).to_contain_text("is wrong")
    sign_in(page, empty_site.first_password)
    choose_password(page, empty_site.first_password, "a password of my own")
    expect(page.get_by_text("Example data")).to_have_count(0)

    follow(page, "Connect Azure")
    expect(page.get_by_text("DISKSCAPE_AZURE_MANAGED_IDENTITY=true")).to_be_visible()
    page.go_back()

    follow(page, "Add an agent")
    page.get_by_label("Token name").fill("First hosts")
    click(page, "Create token")
    expect(page.get_by_text("Other machines cannot reach")).to_be_visible()
    click(page, "Copy")
    assert f"enrol --server {empty_site.url} --token dse_" in copied(page)

    follow(page, "Settings")
    page.get_by_role("tab", name="Enrolment tokens").click()
    click(row(page, "First hosts"), "Revoke")
    click(page.get_by_role("dialog"), "Revoke")
    expect(row(page, "First hosts")).to_contain_text("Revoked")


def test_an_ended_session_leads_to_sign_in_and_then_to_the_page_asked_for(admin, demo):
    expect(admin.get_by_text("Example data")).to_be_visible()
    call(admin, "DELETE", "/session")
    # No click on a link, since a request that is still under way may bring up the sign-in form first.
    admin.evaluate("history.pushState(null, '', '/findings'); dispatchEvent(new PopStateEvent('popstate'))")
    sign_in(admin, demo.password)
    expect(admin).to_have_title("Findings · Diskscape")


def test_a_new_viewer_reads_and_is_offered_no_changes(signed_in, demo):
    signed_in.goto(f"{demo.url}/settings?tab=users")
    click(signed_in, "Add user")
    signed_in.get_by_label("User name").fill("auditor")
    click(signed_in, "Create user")
    temporary = signed_in.get_by_role("dialog").locator("pre").inner_text()
    click(signed_in, "Done")
    click(signed_in, "Account: admin")
    signed_in.get_by_role("menuitem", name="Sign out").click()

    viewer = signed_in
    sign_in(viewer, temporary, "auditor")
    choose_password(viewer, temporary, "only here to look")
    expect(viewer.get_by_role("table", name="Subscriptions")).to_contain_text("Failed")
    expect(viewer.get_by_role("tab")).to_have_text(["Azure"])
    expect(viewer.get_by_role("button", name="Check now")).to_have_count(0)

    follow(viewer, "Landscape")
    follow(viewer.get_by_role("table", name="Systems"), "HBW")
    viewer.locator('[data-mount="/hana/log"]').click()
    expect(viewer.get_by_text("an operator can correct it")).to_be_visible()
    expect(viewer.get_by_role("button", name="Edit system")).to_have_count(0)

    viewer.goto(f"{demo.url}/hosts/add")
    expect(viewer.get_by_text("You need the administrator role")).to_be_visible()


def test_an_api_token_is_shown_once_and_works_until_revoked(signed_in, demo):
    signed_in.goto(f"{demo.url}/settings?tab=tokens")
    click(signed_in, "New token")
    signed_in.get_by_label("Name").fill("Monitoring")
    click(signed_in, "Create token")
    secret = signed_in.get_by_role("dialog").locator("pre").inner_text()
    click(signed_in, "Done")
    expect(signed_in.get_by_text(secret)).to_have_count(0)

    def status():
        headers = {"Authorization": f"Bearer {secret}"}
        return httpx2.get(f"{demo.url}/api/v1/systems", headers=headers, trust_env=False).status_code

    assert status() == 200
    click(row(signed_in, "Monitoring"), "Revoke")
    click(signed_in.get_by_role("dialog"), "Revoke")
    expect(row(signed_in, "Monitoring")).to_contain_text("Revoked")
    assert status() == 401
