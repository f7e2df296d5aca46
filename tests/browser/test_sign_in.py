import re
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser.support import call, choose_password, click, row, sign_in
from tests.diskscape.server.identity_provider import running_provider
from tests.support.forked import ForkedInstallation


@pytest.fixture(scope="module")
def provider():
    with running_provider() as running:
        yield running


def authorize(page, subject):
    page.get_by_role("link", name="Sign in with Entra ID").click()
    page.get_by_placeholder("sub").fill(subject)
    click(page, "Authorize")


def test_single_sign_on_through_two_processes_leads_to_the_page_asked_for(page, provider, postgres, redis, tmp_path):
    provider.set_user("alex", preferred_username="alex@example.com", roles=["Diskscape.Admin"])
    # The provider's own form asks for a style sheet from the internet.
    page.route(
        lambda url: urlsplit(url).hostname == "cdn.jsdelivr.net", lambda route: route.fulfill(content_type="text/css")
    )
    page.route(f"{provider.url}/favicon.ico", lambda route: route.fulfill(status=204))
    with ExitStack() as stack:
        servers = []
        shared = {"database_url": postgres.new_database(), "redis_url": redis.url, "oidc_name": "Entra ID"}
        for name in ("first", "second"):
            (tmp_path / name).mkdir()
            servers.append(stack.enter_context(ForkedInstallation(tmp_path / name)))
        first, second = servers
        # The flow begins at the first and comes back to the second, as a load balancer may have it.
        shared |= provider.settings(second.url)
        for server in servers:
            server.env |= {f"DISKSCAPE_{name.upper()}": value for name, value in shared.items()}
            server.serve()

        def begin_at_the_first(route):
            route.fulfill(status=307, headers={"Location": route.request.url.replace(second.url, first.url)})

        page.route(re.compile(re.escape(f"{second.url}/api/v1/session/oidc?")), begin_at_the_first)
        page.goto(f"{second.url}/settings?tab=users")

        authorize(page, "stranger")
        expect(page.get_by_role("alert")).to_contain_text("stranger has no role")
        authorize(page, "alex")
        expect(row(page, "alex@example.com")).to_contain_text("Single sign-on")
        assert page.url == f"{second.url}/settings?tab=users"

        click(page, "Account: alex@example.com")
        page.get_by_role("menuitem", name="Sign out").click()
        click(page, "Use a local administrator's password")
        sign_in(page, first.first_password)
        choose_password(page, first.first_password, "only for emergencies")


def test_a_person_s_activity_is_reported_and_another_session_can_be_ended(signed_in, demo, browser):
    other = browser.new_context(user_agent="Example/1.0")
    assert other.request.post(f"{demo.url}/api/v1/session", data={"username": "admin", "password": demo.password}).ok
    signed_in.goto(f"{demo.url}/settings?tab=sessions")
    expect(row(signed_in, "This session")).to_contain_text("Chrome on Linux")

    with signed_in.expect_response("**/session/activity") as told:
        click(row(signed_in, "Example/1.0"), "End")
    click(signed_in.get_by_role("dialog"), "End")

    expect(row(signed_in, "Example/1.0")).to_have_count(0)
    assert (told.value.status, other.request.get(f"{demo.url}/api/v1/me").status) == (204, 401)
    other.close()


def test_a_rotated_token_s_successor_stays_on_show(signed_in, demo):
    call(signed_in, "POST", "/tokens", {"name": "Pipeline", "role": "viewer"})
    signed_in.goto(f"{demo.url}/settings?tab=tokens")

    click(row(signed_in, "Pipeline"), "Rotate")
    click(signed_in, "Rotate token")

    expect(signed_in.get_by_text("(rotated)")).to_be_visible()
    expect(signed_in.get_by_role("dialog").locator("pre")).to_contain_text("dst_")


def test_an_agent_s_credential_is_found_and_revoked(page, empty_site):
    page.goto(f"{empty_site.url}/settings?tab=agents")
    sign_in(page, empty_site.first_password)
    choose_password(page, empty_site.first_password, "a password of my own")
    expect(page.get_by_text("No agent yet")).to_be_visible()
    headers = {"Authorization": f"Bearer {call(page, 'POST', '/enrolment-tokens', {'name': 'x'})['secret']}"}
    for name in ("sap1", "sap2"):
        body = {"hostname": name, "secret": f"dsa_{name * 11}"}
        assert page.request.post(f"{empty_site.url}/api/v1/enrolments", data=body, headers=headers).ok

    page.get_by_label("Search by host").fill("sap2")
    expect(page.get_by_role("row")).to_have_count(2)
    click(row(page, "sap2"), "Revoke")
    click(page.get_by_role("dialog"), "Revoke")

    expect(row(page, "sap2")).to_contain_text("Revoked by admin")


def test_the_policy_stops_an_injected_script(browser, demo):
    page = browser.new_page()
    page.goto(demo.url)

    blocked = page.evaluate("""() => new Promise((resolve) => {
        addEventListener("securitypolicyviolation", (event) => resolve(event.effectiveDirective));
        window.ran = () => resolve("it ran");
        document.body.append(Object.assign(document.createElement("script"), { textContent: "ran()" }));
    })""")

    page.close()
    assert blocked == "script-src-elem"
