"""What limited people can and cannot do, beyond not seeing the other landscapes."""

from datetime import timedelta

import pytest

from diskscape.server.accounts import identities, sessions
from diskscape.server.accounts.browser import Client
from diskscape.server.db.alerts import Message
from diskscape.server.db.hosts import Host, HostClaim
from tests.diskscape.server.test_enrolment import enrol
from tests.support.golive import GoLive
from tests.support.inbox import Inbox
from tests.support.judging import ase, cached


def token_for(site, *landscapes, role="admin"):
    return site.do("POST", "/tokens", {"name": "limited", "role": role, "landscapes": landscapes})["secret"]


def faulty(name, sid):
    return cached(ase(name, sid, resource_group=f"rg-{name}"), "ReadWrite", 6)


def names(site, path, token, key="name"):
    return [each[key] for each in site.do("GET", path, token=token)["items"]]


def test_a_host_outside_cannot_be_reported_for_or_claimed_and_moves_with_all_its_traces(site):
    emea, apac, theirs = token_for(site, "emea"), token_for(site, "apac"), faulty("apdb01", "AP1")
    for landscape, token in (("emea", emea), ("apac", apac)):
        site.do("POST", "/alerts/recipients", {"kind": "mail", "name": f"{landscape}@example.com"}, token=token)
    hidden, own = site.report(theirs, token=apac), site.report(faulty("eudb01", "EU1"), token=emea)
    site.wait(minutes=1)
    assert [(host.name, host.landscape) for host in site.rows(Host)] == [("apdb01", "apac"), ("eudb01", "emea")]
    told = {each.name: message.subject for message in site.rows(Message) for each in message.deliveries}
    assert "EU1" in told["emea@example.com"] and "AP1" in told["apac@example.com"] and len(site.rows(Message)) == 2

    enrolment_token = site.do("POST", "/enrolment-tokens", {"name": "hosts"}, token=emea)["secret"]
    refusals = [
        site.call("POST", "/reports", site.body(theirs, hostname="renamed"), token=emea),
        site.call("POST", "/reports", site.body(theirs, without=["imds.json"]), token=emea),
        site.call(
            "POST", "/imports", {"text": "$ mount\n/dev/sda1 on / type xfs (rw)", "hostname": "APDB01"}, token=emea
        ),
        enrol(site, theirs, token=enrolment_token),
    ]
    assert [(each.status_code, "apdb01" in each.text.lower()) for each in refusals] == [(409, False)] * 4
    assert len(site.rows(Host)) == 2 and not site.rows(HostClaim)
    window = {"ends_at": (site.now + timedelta(hours=1)).isoformat(), "reason": "Patch"}
    assert site.call("POST", "/alerts/windows", window, token=emea).status_code == 403
    assert site.call("POST", "/alerts/windows", window | {"host_id": hidden}, token=emea).status_code == 404
    site.do("POST", "/alerts/windows", window | {"host_id": own}, token=emea)
    moves = [site.call("PATCH", f"/hosts/{own}", {"landscape": name}, token=emea) for name in ("apac", "nowhere")]
    assert {(each.status_code, each.text) for each in moves} == {(404, moves[0].text)}

    system = site.system("EU1")["id"]
    traces = ("/audit", "/alerts/messages", "/history", "/alerts/windows", f"/systems/{system}/checklist")
    assert all("eudb01" in site.call("GET", path, token=emea).text for path in traces)
    site.do("PATCH", f"/hosts/{own}", {"landscape": "apac"}, token=token_for(site, "emea", "apac"))
    left = "".join(site.call("GET", path, token=emea).text for path in traces)
    assert "eudb01" not in left and "EU1" not in left
    assert (
        "eudb01" in names(site, "/history", apac, "host") and "emea" not in site.call("GET", "/audit", token=apac).text
    )
    site.do("PATCH", f"/hosts/{own}", {"landscape": "emea"})
    assert names(site, "/systems", emea, "id") == [system]


def test_nobody_can_widen_their_own_access_or_anothers(site):
    site.do("POST", "/users", {"username": "root", "role": "admin"})
    both = site.do("POST", "/users", {"username": "both", "role": "admin", "landscapes": ["emea", "apac"]})["user"]
    live, emea = GoLive(site, ase()), token_for(site, "emea")
    made = site.do("POST", "/users", {"username": "new", "role": "admin"}, token=emea)["user"]
    assert made["landscapes"] == ["emea"] and names(site, "/users", emea, "username") == ["new"]
    assert site.do("PATCH", f"/users/{made['id']}", {"landscapes": None}, token=emea)["landscapes"] == ["emea"]
    child = site.do("POST", "/tokens", {"name": "child", "role": "admin"}, token=emea)
    assert site.do("POST", f"/tokens/{child['token']['id']}/rotation", {}, token=emea)["token"]["landscapes"] == [
        "emea"
    ]
    refused = {
        ("PATCH", f"/users/{made['id']}"): ({"landscapes": ["apac"]}, 404),
        ("PATCH", f"/users/{both['id']}"): ({"active": False}, 404),
        ("POST", f"/users/{both['id']}/password-reset"): (None, 404),
        ("POST", "/users"): ({"username": "both", "role": "viewer"}, 409),
        ("POST", "/tokens"): ({"name": "x", "role": "viewer", "landscapes": ["apac"]}, 404),
        ("POST", "/tokens/1/rotation"): ({}, 404),
        ("POST", "/alerts/recipients"): ({"kind": "mail", "name": "a@example.com", "landscapes": ["apac"]}, 404),
        ("PUT", "/policy"): ({"text": "format = 1"}, 403),
        ("POST", "/landscapes"): ({"name": "more"}, 403),
    }
    for request, (body, status) in refused.items():
        assert site.call(*request, body, token=emea).status_code == status, request
    assert site.call("PATCH", "/users/1", {"landscapes": ["emea"]}).status_code == 409

    owned = live.person("owner", "admin")
    narrow = site.do("POST", "/tokens", {"name": "x", "role": "viewer", "landscapes": ["default"]}, token=owned)
    assert names(site, "/hosts", owned) == names(site, "/hosts", narrow["secret"]) == ["prddb01"]
    site.do("PATCH", f"/users/{narrow['token']['owner']['id']}", {"landscapes": ["emea"]})
    assert names(site, "/hosts", owned) == []
    assert site.call("GET", "/hosts", token=narrow["secret"]).status_code == 401


@pytest.mark.parametrize("lower", ["operator:apac", "operator"])
def test_two_groups_never_give_the_higher_role_in_the_other_landscape(open_site, lower):
    provider = {"oidc_issuer": "https://127.0.0.1", "oidc_client_id": "id", "oidc_client_secret": "secret"}
    site = open_site(**provider, public_url="http://127.0.0.1", oidc_roles=f"High=admin:EMEA,Low={lower}")
    hosts = {
        name: site.report(ase(name, sid, resource_group=name), token=token_for(site, name))
        for name, sid in (("emea", "EU1"), ("apac", "AP1"))
    }
    secret = identities.sign_in(site.runtime, {"sub": "alex", "roles": ["High", "Low"]}, Client("", ""))
    browser = site.browser()
    browser.cookies.set(sessions.COOKIE, secret)
    token = browser.post("/tokens", json={"name": "script", "role": "admin"}).json()

    assert browser.get("/hosts").json()["total"] == 2
    assert browser.get("/me").json()["landscapes_by_role"] == {"approver": ["emea"], "admin": ["emea"]}
    assert token["token"]["landscapes"] == ["emea"]
    for sid, name, as_admin in (("EU1", "emea", True), ("AP1", "apac", False)):
        path = f"/systems/{site.system(sid)['id']}"
        assert browser.patch(path, json={"description": "Ours"}).is_success
        assert browser.patch(path, json={"environment": "qa"}).is_success == as_admin
        assert browser.patch(f"{path}/golive", json={"allow_metadata": True}).is_success == as_admin
        assert browser.patch(f"/hosts/{hosts[name]}", json={"is_no_copy": True}).is_success == as_admin
    assert browser.put("/policy", json={"text": "format = 1"}).status_code == 403
    assert "AP1" not in browser.get("/audit").text


@pytest.fixture
def inbox():
    with Inbox() as server:
        yield server


def test_mail_about_a_waiver_goes_only_to_approvers_of_its_landscape(open_site, inbox):
    site = open_site(**inbox.settings())
    live = GoLive(site, faulty("prddb01", "PRD"))
    site.do("POST", "/users", {"username": "root", "role": "admin"})
    users = {each["username"]: each["id"] for each in site.get("/users")["items"]}
    for name, landscape in (("operator", "default"), ("approver", "default"), ("second", "apac")):
        site.do("PATCH", f"/users/{users[name]}", {"landscapes": [landscape]})
    [finding] = site.findings("rule=cache-setting")

    waiver = live.ask(finding_id=finding["id"]).json()
    site.wait(seconds=1)

    [message] = [each for each in site.rows(Message) if "Waiver" in each.subject]
    assert [each.name for each in message.deliveries] == ["operator@example.com", "approver@example.com"]
    assert live.call("second", "POST", f"/waivers/{waiver['id']}/decision", {"grant": True}).status_code == 404
    live.do("approver", "POST", f"/waivers/{waiver['id']}/decision", {"grant": True})
    assert "waiver.grant" in names(site, "/audit", live.tokens["approver"], "action")
    assert site.call("PUT", f"/findings/{finding['id']}/owner", {"user_id": users["second"]}).status_code == 422
