from datetime import timedelta

from diskscape.server.db.accounts import ApiToken, SignIn, User
from diskscape.server.db.audit import AuditEntry
from diskscape.server.db.hosts import EnrolmentToken

PASSWORD = "correct horse battery"


def new_user(site, name, role):
    """Returns the user's id and a browser in which they are signed in."""
    created = site.do("POST", "/users", {"username": name, "role": role})
    browser, temporary = site.browser(), created["temporary_password"]
    assert browser.post("/session", json={"username": name, "password": temporary}).json()["must_change_password"]
    assert browser.get("/systems").status_code == 403
    assert (
        browser.put("/me/password", json={"current_password": temporary, "new_password": PASSWORD}).status_code == 204
    )
    return created["user"]["id"], browser


def test_a_user_signs_in_and_out(site):
    _, browser = new_user(site, "Basis", "viewer")
    stolen = dict(browser.cookies)
    assert browser.get("/me").json()["username"] == "basis"

    browser.delete("/session")
    browser.cookies.update(stolen)

    assert browser.get("/systems").status_code == 401


def test_a_wrong_password_and_an_unknown_user_get_the_same_answer(site):
    new_user(site, "basis", "viewer")

    answers = [
        site.browser().post("/session", json={"username": name, "password": "no"}) for name in ("basis", "nobody")
    ]

    assert {(answer.status_code, answer.text) for answer in answers} == {(401, answers[0].text)}


def test_a_cookie_alone_changes_nothing(site):
    _, browser = new_user(site, "boss", "admin")
    del browser.headers["X-Requested-With"]

    assert browser.post("/enrolment-tokens", json={"name": "x"}).status_code == 403


def test_a_reset_ends_sessions_and_the_old_password(site):
    user_id, browser = new_user(site, "basis", "viewer")

    site.do("POST", f"/users/{user_id}/password-reset")

    assert browser.get("/me").status_code == 401
    assert browser.post("/session", json={"username": "basis", "password": PASSWORD}).status_code == 401


def test_a_token_acts_within_its_owner_s_current_role(site):
    new_user(site, "boss", "admin")
    user_id, browser = new_user(site, "deputy", "admin")
    secret = browser.post("/tokens", json={"name": "script", "role": "admin"}).json()["secret"]

    site.do("PATCH", f"/users/{user_id}", {"role": "viewer"})
    assert site.do("GET", "/me", token=secret)["role"] == "viewer"

    site.do("PATCH", f"/users/{user_id}", {"active": False})
    assert (site.call("GET", "/me", token=secret).status_code, browser.get("/me").status_code) == (401, 401)


def test_tokens_expire_and_can_be_revoked(site):
    short, revoked = (
        site.do("POST", "/tokens", {"name": "x", "role": "viewer", "expires_in_days": days}) for days in (1, 9)
    )
    site.do("DELETE", f"/tokens/{revoked['token']['id']}")
    assert site.call("GET", "/me", token=short["secret"]).status_code == 200
    site.wait(days=1)

    assert [site.call("GET", "/me", token=each["secret"]).status_code for each in (short, revoked)] == [401, 401]


def test_a_rotated_token_overlaps_with_its_successor(site):
    old = site.do("POST", "/tokens", {"name": "pipeline", "role": "operator", "expires_in_days": 30})
    path = f"/tokens/{old['token']['id']}/rotation"
    site.now += timedelta(days=20)

    new = site.do("POST", path, {"overlap_hours": 2})

    def statuses():
        return [site.call("GET", "/me", token=each["secret"]).status_code for each in (old, new)]

    assert (new["token"]["name"], new["token"]["role"], statuses()) == ("pipeline", "operator", [200, 200])
    assert site.call("POST", path, {}).status_code == 409
    site.now += timedelta(hours=2)
    assert statuses() == [401, 200]
    site.now += timedelta(days=30, hours=-2)
    assert statuses() == [401, 401]


def test_rotation_revives_no_token_and_gives_nobody_another_s(site):
    _, boss = new_user(site, "boss", "admin")
    owned = boss.post("/tokens", json={"name": "x", "role": "admin", "expires_in_days": 1}).json()
    revoked = site.do("POST", "/tokens", {"name": "x", "role": "viewer"})["token"]["id"]
    site.do("DELETE", f"/tokens/{revoked}")

    assert site.call("POST", f"/tokens/{revoked}/rotation", {}).status_code == 409
    assert site.call("POST", f"/tokens/{owned['token']['id']}/rotation", {}).status_code == 403
    assert boss.post(f"/tokens/{owned['token']['id']}/rotation", json={"overlap_hours": 720}).status_code == 201
    site.now += timedelta(days=1)
    assert site.call("GET", "/me", token=owned["secret"]).status_code == 401


def test_the_last_administrator_stays(site):
    user_id, _ = new_user(site, "boss", "admin")

    for change in ({"active": False}, {"role": "approver"}):
        assert site.call("PATCH", f"/users/{user_id}", change).status_code == 409
    assert site.get("/users")["items"][0]["role"] == "admin"


def test_no_secret_is_stored(site):
    _, browser = new_user(site, "boss", "admin")
    secrets = [
        PASSWORD,
        site.token("admin"),
        browser.cookies["diskscape_session"],
        site.do("POST", "/enrolment-tokens", {"name": "x"})["secret"],
    ]

    stored = str(
        [vars(row) for table in (User, SignIn, ApiToken, EnrolmentToken, AuditEntry) for row in site.rows(table)]
    )

    assert [secret for secret in secrets if secret in stored] == []
    assert site.rows(User)[0].password_hash.startswith("$argon2id$")
