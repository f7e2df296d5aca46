"""Puts rows in every table, the way a real installation gets them, and tells whether a copy of them still works."""

import json
from contextlib import closing
from datetime import datetime, timedelta

from diskscape.core.history.seal import verify
from diskscape.demo.azure_stand_in import AzureStandIn, Fault
from diskscape.demo.benchmarks import MadeUpRun, bench_files
from diskscape.demo.machine import SUBSCRIPTION, Disk, NetAppVolume
from diskscape.demo.made_up_load import Work, as_file
from diskscape.server.accounts import users
from diskscape.server.alerts.outbox import store_served_address
from diskscape.server.db.audit import Actor
from diskscape.server.db.history import record_heartbeat
from diskscape.server.judging.tasks import owe_judging_after_upgrade
from tests.support.golive import GoLive
from tests.support.inbox import Inbox
from tests.support.judging import DATA, LOG, ase, cached, hana
from tests.support.site import Site

ADDRESS = "https://diskscape.example.com"
AWKWARD = "Übung 数据 😀 \\N \\. 'a' \"b\"\tc\nd"
_FORBIDDEN = "11111111-0000-4000-8000-00000000000f"
_POLICY = "format = 1\n[vm_sizes.Standard_E64ds_v5]\ncached_iops = 90000\ncached_mbps = 4000"
_FINDING_KEYS = ("id", "host", "rule", "severity", "mount", "luns", "opened_at")


def faulty_machine():
    return cached(ase("qasdb01", "QAS", resource_group="rg-qas"), "ReadWrite", 6)


def populate(folder, **database):
    """Returns what `assert_works` needs, as JSON."""
    with closing(AzureStandIn(folder, [ase(), faulty_machine()])) as azure, Inbox() as inbox:
        azure.faults.append(Fault(_FORBIDDEN, 403))
        azure.machines[1].shares["unmounted"] = NetAppVolume("backup", 1024)
        azure.machines[1].detached.append(Disk("disk", 128, azure_name="spare"))
        settings = azure.settings(SUBSCRIPTION, _FORBIDDEN) | inbox.settings(smtp_from="diskscape@example.com")
        with closing(Site(public_url=ADDRESS, **settings, **database)) as site:
            with site.runtime.transaction() as db:
                store_served_address(db, ADDRESS)
                record_heartbeat(db, site.now)
            site.wait(seconds=1)
            site.do("PUT", "/policy", {"text": _POLICY, "comment": "Measured limits"})
            site.do("POST", "/prices", content=b"Meter,Price,Currency\nP30,100,EUR")
            live = GoLive(site, azure.machines[0])
            facts = _people(site) | _hosts(site, azure.machines[1])
            _suspended_waiver(site, live)
            _findings(site, live)
            azure.activity_log.write(cached(azure.machines[1], "ReadOnly", 5).resource_id, "ops@example.com", site.now)
            site.do("POST", "/azure/sweeps")
            _alerts(site, inbox)
            facts |= _golive(site, live)
            # It is accepted and not yet judged, as some report always is when a server stops.
            waiting = site.body(hana(sid="HD2"), files=_load(site, hana(sid="HD2"), "/hana/log"))
            assert site.call("POST", "/reports", waiting).is_success
            return facts | {"now": site.now.isoformat(), "token": site.token("admin"), "findings": _open_findings(site)}


def _load(site, machine, log):
    """Two minutes at the limit of an ASE log's two disks."""
    return as_file(machine, site.now - timedelta(minutes=2), site.now, lambda _: {log: Work(writes=2200, noise=0.01)})


def _people(site):
    with site.runtime.transaction() as db:
        user, password = users.create(db, Actor("test", site.now), "basis", "Basis team", "admin")
        user.password_is_temporary = False
    browser = site.browser()
    assert browser.post("/session", json={"username": "basis", "password": password}).is_success
    assert site.browser().post("/session", json={"username": "nobody", "password": password}).status_code == 401
    return {"password": password, "cookies": dict(browser.cookies)}


def _hosts(site, machine):
    secret, enrolment = "dsa_" + "a" * 43, site.do("POST", "/enrolment-tokens", {"name": "Hosts"})["secret"]
    identity = {"hostname": machine.name, "dmi_uuid": machine.vm_id, "resource_id": machine.resource_id}
    site.do("POST", "/enrolments", identity | {"secret": secret}, token=enrolment)
    host = site.report(machine, token=secret, files=_load(site, machine, LOG.replace("PRD", "QAS")))
    site.get(f"/load/monitor?host_id={host}&hours=1")
    clone = ase(machine.name, "QAS", resource_group="rg-copy")
    assert site.call("POST", "/reports", site.body(clone), token=secret).status_code == 409
    site.do("PUT", f"/hosts/{host}/corrections", {"mount": "/usr/sap", "sid": "QAS"})
    old = ase("olddb01", "OLD", resource_group="rg-old")
    site.report(cached(old, "ReadWrite", 5))
    retired = site.report(cached(old, "None", 5))
    site.do("POST", f"/hosts/{retired}/retire", {"reason": "Switched off"})
    # A row that refers to a later one of its own table.
    development = ase("devdb01", "DEV", resource_group="rg-dev")
    development.mount("/sapmnt/DEV", "files.example.internal:/sapmnt/DEV")
    declared = {"volume": "/sapmnt/DEV", "kind": "nfs", "mbps": 100}
    site.do("PUT", f"/hosts/{site.report(development)}/declarations", declared)
    site.do("PATCH", f"/systems/{site.system('QAS')['id']}", {"database_system_id": site.system("DEV")["id"]})
    return {"agent_secret": secret, "enrolment_token": enrolment}


def _suspended_waiver(site, live):
    site.report(cached(ase("sbxdb01", "SBX", resource_group="rg-sbx"), "ReadWrite", 6))
    [fault] = site.findings("sid=SBX&rule=cache-setting")
    live.waive(finding_id=fault["id"])
    site.do("PUT", "/policy", {"text": f"{_POLICY}\n[systems.SBX.rules.cache-setting]\nenabled = false"})


def _findings(site, live):
    [fault] = site.findings("rule=cache-setting&severity=critical")
    site.do("POST", "/finding-actions/due-date", {"findings": {"ids": [fault["id"]]}, "due_on": "2026-04-01"})
    site.do("POST", f"/findings/{fault['id']}/comments", {"text": AWKWARD})
    site.do("PUT", f"/findings/{fault['id']}/owner", {"user_id": site.get("/users")["items"][0]["id"]})
    assert live.ask(finding_id=fault["id"]).is_success


def _alerts(site, inbox):
    for address in ("dba@example.com", "gone@example.com", "full@example.com"):
        site.do("POST", "/alerts/recipients", {"kind": "mail", "name": address})
    inbox.refusals = {"gone@example.com": "550 No such user", "full@example.com": "451 Try later"}
    site.wait(minutes=1)
    ends_at = (site.now + timedelta(days=1)).isoformat()
    site.do("POST", "/alerts/windows", {"system_id": site.system("DEV")["id"], "ends_at": ends_at, "reason": "Patch"})


def _golive(site, live):
    site.do("PATCH", f"{live.path}/golive", {"planned_on": "2026-04-01"})
    site.do("POST", "/azure/sweeps")
    live.benchmark()
    live.report(files=bench_files(DATA, [MadeUpRun("iops", "randread", 8, 14_900, depth=256, jobs=4)], site.now))
    removed = max(run["id"] for run in site.get("/benchmarks")["items"])
    site.do("DELETE", f"/benchmarks/{removed}")
    ticked, waived = (site.do("POST", "/checklist-items", {"title": title})["id"] for title in ("Restore", "Failover"))
    live.do("operator", "PUT", f"{live.path}/ticks/{ticked}", {"comment": AWKWARD})
    live.waive(system_id=live.id, item=f"manual-{waived}")
    assert not live.blocking, [live.item(each) for each in live.blocking]
    revoked = live.signed()
    live.do("approver", "POST", f"/signoffs/{revoked['id']}/revocation", {"reason": "Signed too early"})
    seals = {str(each["id"]): each["seal"] for each in (revoked, live.signed())}
    return {"seals": seals, "removed_benchmark": removed}


def _open_findings(site):
    found = site.call("GET", "/findings?severity=critical").json()["items"]
    return [{key: finding[key] for key in _FINDING_KEYS} for finding in found]


def reopen(facts, **settings):
    site = Site(**settings)
    site.now, site.tokens["admin"] = datetime.fromisoformat(facts["now"]), facts["token"]
    return site


def assert_works(site, facts):
    assert _open_findings(site) == facts["findings"] != []
    story = site.get(f"/findings/{facts['findings'][0]['id']}")
    assert json.dumps(AWKWARD) in json.dumps(story)
    assert site.get("/policy")["text"].startswith(_POLICY)
    _assert_signoffs_hold(site, facts)
    site.wait(minutes=1)
    assert site.system("HD2"), "the report that was waiting has been judged"
    _assert_pages_open(site)
    _assert_credentials_work(site, facts)

    with site.runtime.transaction() as db:
        owe_judging_after_upgrade(db, site.now)
    run = MadeUpRun("iops", "randread", 8, 14_800, depth=256, jobs=4)
    site.report(faulty_machine(), token=facts["agent_secret"], files=bench_files(DATA, [run], site.now))
    assert max(each["id"] for each in site.get("/benchmarks")["items"]) > facts["removed_benchmark"]
    assert facts["findings"][0] in _open_findings(site)


def _assert_credentials_work(site, facts):
    browser = site.browser()
    browser.cookies.update(facts["cookies"])
    assert browser.get("/me").is_success
    assert site.browser().post("/session", json={"username": "basis", "password": facts["password"]}).is_success
    site.do("POST", "/enrolments", {"hostname": "new", "secret": "dsa_" + "b" * 43}, token=facts["enrolment_token"])


def _assert_signoffs_hold(site, facts):
    for signoff, seal in facts["seals"].items():
        result = verify(site.get(f"/signoffs/{signoff}/record.json"))
        assert (result.digest_holds, result.seal_holds, result.seal) == (True, True, seal)
    assert site.call("GET", f"/signoffs/{signoff}/record.pdf").content.startswith(b"%PDF")
    gate = site.get(f"/systems/{site.system('PRD')['id']}/gate")
    assert (gate["signoff"]["seal"], gate["changes"]) == (seal, [])


def _assert_pages_open(site):
    details = {
        "/systems": ["", "/checklist", "/signoffs"],
        "/hosts": ["", "/evidence", "/snapshots", "/space", "/episodes", "/load"],
        "/benchmarks": [""],
        "/alerts/messages": [""],
    }
    details |= {path: [] for path in ("/history", "/waivers", "/audit", "/golives", "/host-claims", "/policy/versions")}
    for path, pages in details.items():
        items = site.get(path)["items"]
        assert items, path
        for page in pages:
            for item in items:
                site.get(f"{path}/{item['id']}{page}")
