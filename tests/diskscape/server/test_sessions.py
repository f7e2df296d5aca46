from datetime import timedelta

import pytest

from tests.diskscape.server.test_accounts import PASSWORD, new_user

HTTPS = "https://disks.example.com"


def sign_in_again(site, name, url="/session", **headers):
    browser = site.browser()
    return browser, browser.post(url, json={"username": name, "password": PASSWORD}, headers=headers)


def test_a_page_that_only_refreshes_itself_does_not_keep_its_session(open_site):
    site = open_site(session_idle_minutes=30)
    _, browser = new_user(site, "basis", "viewer")
    statuses = []
    for _ in range(3):
        site.now += timedelta(minutes=10)
        statuses.append(browser.get("/systems").status_code)

    assert statuses == [200, 200, 401]
    assert (browser.post("/session/activity").status_code, site.get("/sessions")["total"]) == (401, 0)


def test_a_person_at_work_keeps_the_session_until_its_fixed_end(open_site):
    site = open_site(session_hours=2, session_idle_minutes=30)
    _, browser = new_user(site, "basis", "viewer")
    statuses = []
    for _ in range(6):
        site.now += timedelta(minutes=20)
        statuses.append(browser.post("/session/activity").status_code)

    assert statuses == [204] * 5 + [401]


def test_a_user_ends_their_own_sessions_and_an_administrator_anyone_s(site):
    _, other = new_user(site, "other", "viewer")
    _, laptop = new_user(site, "basis", "viewer")
    phone, _ = sign_in_again(site, "basis", **{"User-Agent": "Phone"})
    of_phone, of_laptop = laptop.get("/me/sessions").json()["items"]
    [of_other] = [each for each in site.get("/sessions")["items"] if each["username"] == "other"]
    assert (of_phone["user_agent"], of_phone["is_current"], of_laptop["is_current"]) == ("Phone", False, True)

    assert laptop.delete(f"/me/sessions/{of_other['id']}").status_code == 404
    laptop.delete(f"/me/sessions/{of_phone['id']}")
    assert [each.get("/me").status_code for each in (laptop, phone, other)] == [200, 401, 200]

    site.do("DELETE", f"/sessions/{of_other['id']}")
    assert other.get("/me").status_code == 401
    assert site.get("/audit")["items"][0]["action"] == "session.revoke"


def test_cookies_are_hidden_from_scripts_and_secure_wherever_the_browser_uses_https(open_site):
    site = open_site(public_url=HTTPS)
    new_user(site, "basis", "viewer")

    for url, is_secure in {"https://other": True, "http://disks.example.com": True, "http://127.0.0.1": False}.items():
        cookies = sign_in_again(site, "basis", f"{url}/api/v1/session")[1].headers.get_list("Set-Cookie")
        assert len(cookies) == 2
        for cookie in cookies:
            assert "HttpOnly" in cookie and "SameSite=lax" in cookie and ("; Secure" in cookie) == is_secure, url


def test_another_site_can_neither_change_anything_nor_sign_a_browser_in(open_site):
    site = open_site(public_url=HTTPS)
    _, browser = new_user(site, "basis", "viewer")
    foreign = [
        {"Origin": "https://other.example.com"},
        {"Origin": "http://127.0.0.1:8080"},
        {"Origin": "null"},
        {"Origin": "http://disks.example.com"},
        {"Origin": HTTPS, "Sec-Fetch-Site": "same-site"},
        {"Sec-Fetch-Site": "cross-site"},
    ]
    own = [
        {"Origin": "http://127.0.0.1"},
        {"Origin": HTTPS},
        {"Origin": "https://proxy", "Sec-Fetch-Site": "same-origin"},
    ]

    assert {browser.post("/session/activity", headers=each).status_code for each in foreign} == {403}
    assert {sign_in_again(site, "basis", **each)[1].status_code for each in foreign} == {403}
    assert {browser.post("/session/activity", headers=each).status_code for each in own} == {204}


@pytest.mark.parametrize("path", ["/", "/healthz", "/api/v1/systems", "/assets/none.js"])
def test_every_answer_has_the_security_headers_and_hsts_over_https(site, path):
    plain, secure = (site.http.get(f"{scheme}://127.0.0.1{path}").headers for scheme in ("http", "https"))

    policy = dict(each.strip().split(" ", 1) for each in plain["Content-Security-Policy"].split(";"))
    assert (policy["default-src"], policy["script-src"], policy["frame-ancestors"]) == ("'none'", "'self'", "'none'")
    assert plain["X-Content-Type-Options"] == "nosniff"
    assert [each.get("Strict-Transport-Security") for each in (plain, secure)] == [None, "max-age=31536000"]
