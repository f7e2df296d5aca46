from contextlib import closing
from datetime import timedelta

from pydantic import TypeAdapter
from sqlalchemy import insert, select

from diskscape.core.views import TopologyView
from diskscape.server.accounts.auth import Caller
from diskscape.server.db.audit import fields
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import Finding, HostState
from diskscape.server.db.waivers import Waiver
from diskscape.server.judging import search_terms
from diskscape.server.triage import service
from diskscape.server.triage.schemas import BulkCommentIn
from tests.diskscape.server.test_query_counts import queries_of
from tests.diskscape.server.test_upgrade import RELEASES
from tests.releases.databases import load_release
from tests.support.golive import GoLive
from tests.support.inbox import Inbox
from tests.support.judging import LOG, ase, cached
from tests.support.site import Site

CRITICAL = {"matching": [{"severity": "critical"}]}


def faulty(name, sid):
    """With a write cache under its data and under its log."""
    return cached(ase(name, sid), "ReadWrite", 2, 6)


def team(site):
    live = GoLive(site, faulty("prddb01", "PRD"))
    site.report(faulty("qasdb01", "QAS"))
    return live, {user["username"]: user["id"] for user in site.get("/users")["items"]}


def act(live, action, findings, who="operator", **body):
    return live.do(who, "POST", f"/finding-actions/{action}", {"findings": findings, **body})


def ids(site, query):
    return [each["id"] for each in site.findings(query)]


def waiver(site):
    return {"reason": "Next window", "ticket": "CHG1", "expires_at": (site.now + timedelta(days=30)).isoformat()}


def test_findings_are_handed_out_and_then_found_by_owner_and_due_date(site):
    live, users = team(site)
    critical = ids(site, "severity=critical")
    prd, qas = critical[:2], critical[2:]
    [group] = site.get("/finding-groups?by=rule&severity=critical")["items"]
    assert (group["key"], group["volumes"], group["hosts"], group["critical"]) == ("cache-setting", 4, 2, 4)

    done = act(live, "assignment", CRITICAL | {"ids": [999]}, user_ids=[users["operator"], users["approver"]])
    assert done == {"applied": sorted(critical), "not_applied": [{"reason": "There is no such finding.", "ids": [999]}]}
    [entry] = site.get("/audit?action=finding.")["items"]
    assert (entry["target"], entry["after"]["findings"]) == ("4 findings", done["applied"])
    assert [each["id"] for each in live.do("operator", "GET", "/findings?owner=me")["items"]] == prd
    assert ids(site, f"owner={users['approver']}") == qas
    assert ids(site, "owner=me") == ids(site, "owner=none&severity=critical") == ids(site, "suspected=true") == []
    owners = site.get("/finding-groups?by=owner&severity=critical")["items"]
    assert [(it["name"], it["findings"], it["hosts"]) for it in owners] == [("operator", 2, 1), ("approver", 2, 1)]
    systems = site.get("/finding-groups?by=system&offset=1")
    assert (systems["total"], ids(site, f"system={systems['items'][0]['key']}&severity=critical")) == (2, qas)

    act(live, "due-date", CRITICAL | {"without": prd}, due_on="2026-03-01")
    act(live, "due-date", {"ids": prd[:1]}, due_on="2026-04-01")
    act(live, "comment", {"ids": qas}, text="On Sunday")
    assert ids(site, "due_before=2026-03-02") == qas
    assert [each["due_on"] for each in site.findings("sort=due&reverse=true")][:4] == [
        *("2026-04-01", "2026-03-01", "2026-03-01", None)
    ]
    assert [note["kind"] for note in site.get(f"/findings/{qas[0]}")["notes"]] == ["assigned", "due", "comment"]
    for order in ("owner", "system&reverse=true", "host&reverse=true", "opened&reverse=true", "rule&reverse=true"):
        assert set(ids(site, f"severity=critical&limit=2&sort={order}")) == set(qas), order
    assert [each["mount"] for each in site.findings("q=prd log&severity=critical&new=true")] == [LOG]
    site.now += timedelta(days=8)
    assert ids(site, "new=true") == []

    site.report(ase("qasdb01", "QAS"))
    closed = [{"reason": "The finding is closed.", "ids": sorted(qas)}]
    assert act(live, "assignment", {"ids": critical}, user_ids=[])["not_applied"] == closed
    assert ids(site, "owner=none&severity=critical") == prd
    # A misspelt filter must not select everything.
    for findings in ({}, {"matching": [{"severty": "critical"}]}):
        assert site.call("POST", "/finding-actions/comment", {"findings": findings, "text": "x"}).status_code == 422


def test_an_owner_gets_only_findings_that_they_can_see(site):
    live, users = team(site)
    site.do("PATCH", f"/hosts/{live.host}", {"landscape": "north"})
    site.do("POST", "/users", {"username": "root", "role": "admin"})
    site.do("PATCH", f"/users/{users['second']}", {"landscapes": ["north"]})
    prd, qas = (sorted(ids(site, f"severity=critical&landscape={name}")) for name in ("north", "default"))

    done = act(live, "assignment", CRITICAL, user_ids=[users["second"]])

    assert (done["applied"], done["not_applied"][0]["ids"]) == (prd, qas)
    assert site.call("PUT", f"/findings/{qas[0]}/owner", {"user_id": users["second"]}).status_code == 422
    done = act(live, "plan", CRITICAL | {"ids": qas}, who="second")
    assert (done["applied"], done["not_applied"]) == (prd, [{"reason": "There is no such finding.", "ids": qas}])
    assert [it["hosts"] for it in live.do("second", "GET", "/finding-groups?by=owner&severity=critical")["items"]] == [
        1
    ]
    # The entry of the assignment names findings of the other landscape.
    assert [each["action"] for each in live.do("second", "GET", "/audit?action=finding.")["items"]] == ["finding.plan"]

    # They may read in one landscape what they may change only in another.
    reaches = {"viewer": None, "operator": frozenset(it.landscape_id for it in site.rows(Host) if it.id == live.host)}
    caller = Caller("mixed", site.now, runtime=site.runtime, role="operator", reaches=reaches).require("operator")
    done = service.comment(caller, BulkCommentIn(findings=CRITICAL, text="On Sunday"))
    assert (done.applied, [each.ids for each in done.not_applied]) == (prd, [qas])


def test_waivers_in_bulk_take_a_second_person_and_send_one_mail(open_site):
    with Inbox() as inbox:
        site = open_site(**inbox.settings())
        live, _ = team(site)
        body = {"findings": CRITICAL, **waiver(site)}
        assert site.call("POST", "/finding-actions/waiver", body).status_code == 403

        done = act(live, "waiver", {"matching": [{}]}, who="approver", **waiver(site))
        site.wait(seconds=1)

    assert done["applied"] == sorted(ids(site, "severity=critical") + ids(site, "severity=warning"))
    subjects = {each["subject"] for each in site.get("/alerts/messages")["items"] if "Waiver" in each["subject"]}
    assert subjects == {f"[Waiver awaits a decision] {len(done['applied'])} findings under CHG1"}
    assert "already awaits" in act(live, "waiver", CRITICAL, **waiver(site))["not_applied"][0]["reason"]
    first = site.rows(Waiver)[0]
    decision = ("POST", f"/waivers/{first.id}/decision", {"grant": True})
    assert live.call("approver", *decision).status_code == 403
    live.do("second", *decision)
    assert [each["id"] for each in site.findings() if each["waived"]] == [first.finding_id]
    assert act(live, "plan", {"ids": [first.finding_id]}) == {
        "applied": [],
        "not_applied": [{"reason": "The finding is waived.", "ids": [first.finding_id]}],
        "text": None,
    }


def test_a_change_plan_has_one_downtime_for_each_vm_and_only_the_chosen_fixes(site):
    live, _ = team(site)

    text = act(
        live, "plan", {"matching": [{"severity": "critical", "sid": "QAS"}, {"rule": "cache-setting", "q": LOG}]}
    )["text"]

    contents, _, prd, _, qas = text.split("=" * 80)
    assert "1. prddb01 (PRD): 1 finding, one downtime\n2. qasdb01 (QAS): 2 findings, one downtime" in contents
    assert [("lun=2]" in part, "lun=6]" in part, part.count("az vm update")) for part in (prd, qas)] == [
        *((False, True, 1), (True, True, 1))
    ]
    assert "not in this plan" in prd and "old evidence" not in prd

    site.report(live.machine, without=["imds.json"])
    site.now += timedelta(days=1)
    done = act(live, "plan", CRITICAL)
    assert done["not_applied"][0]["ids"] == sorted(ids(site, "sid=PRD&severity=critical"))
    assert "old evidence" in done["text"] and "on prddb01: The latest evidence does not show" in done["text"]


def test_a_thousand_findings_take_as_many_queries_as_two(site):
    live, users = team(site)
    with site.runtime.transaction() as db:
        model = db.scalars(select(Finding).filter_by(severity="critical")).first()
        row = fields(model, *(column.name for column in Finding.__table__.c if column.name != "id"))
        db.execute(insert(Finding), [row | {"subject": f"copy {n}", "mount": "/copy"} for n in range(1000)])
    bodies = {
        "assignment": {"user_ids": [users["operator"]]},
        "comment": {"text": "On Sunday"},
        "due-date": {"due_on": "2026-04-01"},
        "waiver": waiver(site),
    }

    def cost(action, chosen, size):
        with queries_of(site) as seen:
            body = {"findings": {"matching": [chosen]}, **bodies[action]}
            answer = site.call("POST", f"/finding-actions/{action}", body, token=live.tokens["operator"])
        assert len(answer.json()["applied"]) == size
        return len(seen)

    for action in bodies:
        assert cost(action, {"q": "/copy"}, 1000) == cost(action, {"sid": "QAS", "severity": "critical"}, 2), action


def test_an_upgrade_prepares_stored_hosts_for_the_search_and_the_table(tmp_path):
    release = RELEASES[0]
    load_release(release.name, data_dir=tmp_path)

    with closing(Site(data_dir=tmp_path)) as site, site.runtime.reading() as db:
        states = db.execute(select(HostState.search_terms, HostState.topology)).all()
        on_volumes = db.scalars(select(Finding).filter_by(closed_at=None, rule="cache-setting")).all()

    assert any("ase log vg_saplog/" in terms for terms, _ in states)
    for terms, topology in states:
        assert terms == search_terms.write(TypeAdapter(TopologyView).validate_python(topology))
    assert {(each.is_of_volume, each.first_sid == each.view["sids"][0]) for each in on_volumes} == {(True, True)}
