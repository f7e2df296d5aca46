"""An estate seen from Azure alone, from the first sweep to the first report."""

import pytest
from sqlalchemy import update

from diskscape.demo.azure_stand_in import Fault
from diskscape.demo.layouts import application, sql_server, with_named_disks
from diskscape.demo.machine import SUBSCRIPTION, Disk, Machine, SapInstance
from diskscape.server.accounts import tokens
from diskscape.server.db.audit import Actor, AuditEntry
from diskscape.server.db.azure import Subscription
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import HostState
from diskscape.server.db.landscapes import landscape_id_of
from diskscape.server.db.reports import Report
from tests.support.inbox import Inbox
from tests.support.judging import LOG, ase, cached, hana
from tests.support.typed_forms import runs, transcript

SECRET = "dsa_" + "x" * 43


def tagged(sid="PRD", name=None, group=None, **tags):
    options = {"resource_group": group or f"rg-{sid.lower()}", "tags": {"SID": sid, **tags}}
    return with_named_disks(ase(name or f"{sid.lower()}db01", sid, **options))


def faulty(*args, **tags):
    return cached(tagged(*args, **tags), "ReadWrite", 6)


@pytest.fixture
def estate(open_site, azure):
    def sweep_of(*machines, **settings):
        azure.machines[:] = machines
        site = open_site(**azure.settings(SUBSCRIPTION), **settings)
        site.wait(seconds=1)
        return site

    return sweep_of


def systems(site):
    return {(it["sid"], it["landscape"], it["environment"]) for it in site.get("/systems")["items"]}


def vms(site, state):
    return {vm["name"]: vm for vm in site.get(f"/coverage/vms?state={state}")["items"]}


def decide(site, decision, *chosen, **more):
    return site.do("POST", "/coverage/decisions", {"vm_ids": [vm["id"] for vm in chosen], "decision": decision, **more})


def cache_findings(site):
    return [(it["severity"], it["suspected"], it["mount"]) for it in site.findings("rule=cache-setting")]


def enrol(site, machine, landscape="default", **identity):
    token = site.do("POST", "/enrolment-tokens", {"name": "hosts", "landscape": landscape})["secret"]
    return site.do("POST", "/enrolments", {"hostname": machine.name, "secret": SECRET, **identity}, token=token)


def test_the_first_sweep_shows_the_estate_and_coverage_says_where_an_agent_matters(estate):
    site = estate(
        tagged("DEV", Environment="Development", Landscape="Lab"),
        tagged("AAA"),
        faulty("PRD"),
        sql_server(Machine("winsql", tags={"SID": "WIN"})),
        tagged("QAS"),
        cached(ase("intranet", detached=[Disk("disk", 1024, azure_name="old")]), "ReadWrite", 6),
    )
    assert site.rows(Report) == []
    site.report(tagged("QAS"))

    coverage = [(it["sid"], it["status"], it["hosts"][0]["evidence"]) for it in site.get("/coverage")["items"]]
    assert coverage == [
        ("PRD", "warning", "azure"),
        ("AAA", "unknown", "azure"),
        ("DEV", "unknown", "azure"),
        ("QAS", "ok", "paste"),
        ("WIN", "unknown", "azure"),
    ]
    assert ("DEV", "Lab", "development") in systems(site)
    assert cache_findings(site) == [("warning", True, None)]
    assert vms(site, "discovered")["prddb01"]["sign"]["code"] == "sid-tag"
    counts = {"agent": 0, "paste": 1, "azure": 4, "discovered": 4, "unsigned": 1, "ignored": 0, "unattached_disks": 1}
    assert site.get("/coverage/totals") == counts
    [disk] = site.get("/coverage/unattached-disks")["items"]
    assert [disk[key] for key in ("name", "size_gib", "tier", "location")] == [
        "intranet-old",
        1024,
        "P30",
        "westeurope",
    ]
    assert site.get("/rejudging") == {"left": 0, "total": 5, "first_sweeps": [], "found": 4, "found_left": 0}

    system = site.get(f"/systems/{site.system('PRD')['id']}")
    assert system["hosts"][0]["next_steps"][0]["code"] == "no-guest"
    assert site.get(f"/systems/{system['id']}/checklist")["ready"] is False
    assert site.do("POST", "/policy/preview", {"text": "format = 1"})["changes"] == []
    for path in (
        "/exports/host-disks.csv",
        "/exports/findings.csv",
        "/history",
        "/golives",
        "/status",
        "/search?q=prd",
    ):
        assert site.call("GET", path).status_code == 200, path


def test_a_sweep_in_which_nothing_changed_judges_nothing_and_a_deleted_vm_resolves_nothing(estate, azure):
    site = estate(faulty("PRD"), untagged := faulty("QAS"))
    judged_at = [state.judged_at for state in site.rows(HostState)]

    for _ in range(4):
        site.wait(minutes=15)
    assert [state.judged_at for state in site.rows(HostState)] == judged_at
    assert [host["stale"] for host in site.get("/hosts")["items"]] == [False, False]

    del azure.machines[0]
    untagged.tags = {}
    site.wait(minutes=15)
    site.wait(minutes=30)

    assert [(it["sid"], it["status"], it["stale"]) for it in site.get("/systems")["items"]] == [
        ("PRD", "warning", True),
        ("QAS", "warning", False),
    ]
    found = vms(site, "discovered")
    assert (found["prddb01"]["is_listed"], bool(found["qasdb01"]["sign_lost_at"])) == (False, True)
    assert (set(site.events()), site.findings("rule=host-silent")) == ({"opened"}, [])
    assert site.get("/landscape")["stale_systems"] == 1


@pytest.mark.parametrize("known_by", ["resource_id", "dmi_uuid"])
def test_the_agent_takes_over_the_host_with_its_history(estate, known_by):
    site = estate(machine := faulty(Environment="QA"))
    [before] = site.get("/hosts")["items"]

    identity = {"resource_id": machine.resource_id, "dmi_uuid": machine.vm_id}
    assert enrol(site, machine, "emea", **{known_by: identity[known_by]})["host_id"] == before["id"]
    site.wait(minutes=46)
    assert len(site.findings("rule=host-silent")) == 1
    site.report(machine, token=SECRET)

    assert [(it["id"], it["origin"]) for it in site.get("/hosts")["items"]] == [(before["id"], "agent")]
    assert systems(site) == {("PRD", "emea", "qa")}
    assert [found[1:] for found in cache_findings(site)] == [(False, LOG)]
    assert site.get(f"/hosts/{before['id']}/snapshots")["total"] == 2


def test_a_paste_is_matched_by_name_only_where_one_vm_has_it(estate, azure):
    def paste(machine):
        text = transcript({command: text for command, text in runs(machine).items() if "vmId" not in text})
        answer = site.call("POST", "/imports", {"text": text})
        site.work()
        return answer.status_code

    site = estate(tagged("PRD"), tagged("QAS"), Machine("qasdb01", resource_group="rg-copy"))

    assert [paste(each) for each in (tagged("PRD"), tagged("QAS"), tagged("DEV"))] == [201, 409, 201]
    azure.machines.append(tagged("DEV"))
    site.wait(minutes=15)

    hosts = {host.name: (host.origin, bool(host.resource_id)) for host in site.rows(Host)}
    assert hosts == {"prddb01": ("import", True), "qasdb01": ("azure", True), "devdb01": ("import", True)}
    assert len(site.rows(Host)) == 3


def test_a_report_that_names_no_sid_keeps_that_of_the_sign_and_one_that_does_decides(estate):
    nameless = hana(sid=None)
    nameless.tags = {"SID": "HN1", "Landscape": " <b>50%_\0\r\n'x' "}
    site = estate(nameless, mistagged := tagged("PRD", SID="QAS"))
    assert {system[0] for system in systems(site)} == {"HN1", "QAS"}

    site.report(nameless)
    site.report(mistagged)

    assert {(it["sid"], it["status"]) for it in site.get("/systems")["items"]} == {("HN1", "ok"), ("PRD", "ok")}
    assert site.system("HN1")["landscape"].startswith("<b>50%_")


def test_a_limited_operator_sees_and_decides_only_on_the_vms_of_their_landscapes(estate):
    site = estate(tagged("PRD", Landscape="emea"), tagged("QAS"), Machine("web", detached=[Disk("disk", 64, lun=0)]))
    every = {**vms(site, "discovered"), **vms(site, "unsigned")}
    with site.runtime.transaction() as db:
        emea = frozenset([landscape_id_of(db, "emea")])
        token = tokens.create(db, Actor("test", site.now, reach=emea), "emea", "admin")[1]

    totals = site.do("GET", "/coverage/totals", token=token)
    body = {"vm_ids": [vm["id"] for vm in every.values()], "decision": "adopt", "sid": "NEW"}
    assert site.call("POST", "/coverage/decisions", body | {"landscape": "default"}, token=token).status_code == 404
    outcome = site.do("POST", "/coverage/decisions", body, token=token)

    assert {name: number for name, number in totals.items() if number} == {"azure": 1, "discovered": 1}
    assert (outcome["changed"], {it["reason"] for it in outcome["skipped"]}) == (1, {"there is no such VM"})
    assert [it["sid"] for it in site.do("GET", "/coverage", token=token)["items"]] == ["NEW"]


def test_people_adopt_correct_and_ignore_vms_and_no_sweep_undoes_it(estate):
    site = estate(faulty("PRD"), tagged("BWP"), tagged("QAS"), Machine("one"), Machine("two"))
    found = vms(site, "discovered")
    site.report(tagged("QAS"))

    decide(site, "adopt", *vms(site, "unsigned").values(), sid="new", landscape="emea")
    outcome = decide(site, "adopt", found["prddb01"], found["qasdb01"], sid="PR2")
    decide(site, "ignore", found["bwpdb01"])
    site.wait(minutes=15)

    assert (outcome["changed"], [each["name"] for each in outcome["skipped"]]) == (1, ["qasdb01"])
    assert {system[:2] for system in systems(site)} == {("PR2", "default"), ("QAS", "default"), ("NEW", "emea")}
    assert ([it["sids"] for it in site.findings("rule=cache-setting")], list(vms(site, "ignored"))) == (
        [["PR2"]],
        ["bwpdb01"],
    )
    entries = [(it.action, len(it.before)) for it in site.rows(AuditEntry) if it.action.startswith("vm.")]
    assert entries == [("vm.adopt", 2), ("vm.adopt", 1), ("vm.ignore", 1)]

    decide(site, "reset", found["prddb01"], found["bwpdb01"])
    assert {system[0] for system in systems(site)} == {"PRD", "BWP", "QAS", "NEW"}
    assert (len(site.rows(Host)), "resolved" in site.events()) == (5, False)


def test_tags_are_followed_until_an_administrator_chooses(estate, azure):
    machine, other = tagged("PRD", Environment="QA"), Machine("erp", tags={"System": "ERP"})
    site = estate(machine, other, tagged("BWP"), tagged("BWP", "copy", "rg-copy", Environment="Sandbox"))
    assert systems(site) == {("PRD", "default", "qa"), ("BWP", "default", "production")}

    machine.tags |= {"Environment": "Production", "Landscape": "emea"}
    site.wait(minutes=15)
    assert ("PRD", "emea", "production") in systems(site)

    site.do("PATCH", f"/hosts/{vms(site, 'discovered')['prddb01']['host_id']}", {"landscape": "apac"})
    site.do("PATCH", f"/systems/{site.system('PRD')['id']}", {"environment": "sandbox"})
    machine.tags |= {"Environment": "QA", "Landscape": "amer"}
    site.wait(minutes=15)
    assert ("PRD", "apac", "sandbox") in systems(site)

    azure.requests.clear()
    site.do("PUT", "/policy", {"text": 'format = 1\n[discovery]\nsid_tags = ["System"]\n'})
    site.wait(seconds=1)
    assert (site.status("ERP"), azure.requests) == ("unknown", [])


def test_azure_center_for_sap_solutions_is_paged_and_its_failures_cost_only_itself(estate, azure):
    def warnings():
        site.wait(minutes=15)
        [subscription] = site.get("/azure")["subscriptions"]
        assert subscription["error"] is None
        return " ".join(subscription["warnings"])

    servers = [application(Machine(f"app{n}", sap_instance=SapInstance("S4P")), "S4P") for n in range(5)]
    database = Machine("big", sap_instance=SapInstance("S4P", "database", database_sid="HDB"))
    azure.faults.append(Fault("Microsoft.Workloads", 403))
    site = estate(*servers, database, Machine("test", sap_instance=SapInstance("S4Q", environment="NonProd")))
    assert ("Microsoft.Workloads/sapVirtualInstances/read" in warnings(), systems(site)) == (True, set())

    azure.faults.clear()
    azure.requests.clear()
    assert (warnings(), systems(site)) == ("", {("S4P", "default", "production"), ("S4Q", "default", "qa")})
    assert sum("workloads" in request.lower() for request in azure.requests) == 1 + 2 * 3 + 1
    assert (len(site.system("S4P")["host_names"]), vms(site, "discovered")["big"]["sign"]["database"]) == (6, "hana")

    azure.faults.append(Fault("applicationInstances.*skip", 429, headers={"Retry-After": "60"}))
    assert "429" in warnings()
    assert [vm["sign_lost_at"] for vm in vms(site, "discovered").values()] == [None] * 7


@pytest.mark.parametrize("is_upgrade", [False, True])
def test_the_first_sweep_sends_one_summary_and_a_later_write_cache_its_own_mail(open_site, azure, is_upgrade):
    with Inbox() as inbox:
        azure.machines[:] = [] if is_upgrade else [faulty(f"P{n}1") for n in range(3)]
        site = open_site(**azure.settings(SUBSCRIPTION), **inbox.settings())
        site.report(reporting := ase("agent", "AGT"))
        if is_upgrade:
            site.wait(seconds=1)
            with site.runtime.transaction() as db:
                db.execute(update(Subscription).values(first_sweep_at=None, policy_version=None))
            azure.machines += [faulty(f"P{n}1") for n in range(3)]
        azure.machines += [healthy := tagged("PRD"), cached(reporting, "ReadWrite", 6)]
        site.wait(minutes=15)
        site.wait(seconds=30)
        assert ["Found in Azure" in subject and "AGT" in subject for subject in inbox.subjects] == [True]

        cached(healthy, "ReadWrite", 6)
        site.wait(minutes=15)
        site.wait(seconds=30)
        assert [subject.partition(":")[0] for subject in inbox.subjects[1:]] == ["[Warning] PRD on prddb01"]
