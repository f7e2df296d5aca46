import random
from datetime import timedelta

import pytest
from sqlalchemy import update

from diskscape.demo.activity_log import PIPELINE, TEAM, ActivityLog
from diskscape.demo.azure_stand_in import Fault
from diskscape.demo.machine import SUBSCRIPTION, Machine
from diskscape.server.azure import lookups
from diskscape.server.azure.activity_log import operations
from diskscape.server.db.activity import AzureChange
from diskscape.server.db.azure import Vm
from tests.support.judging import ase, cached
from tests.support.site import START

MINUTE = timedelta(minutes=1)
HOSTILE = "<b>x</b>@example.com\nBcc: y"


@pytest.fixture
def site(open_site, inbox, azure):
    site = open_site(**inbox.settings(), **azure.settings(SUBSCRIPTION))
    azure.activity_log.now = lambda: site.now
    site.wait(seconds=1)
    site.report(ase())
    return site


def asked(azure):
    return [request for request in azure.requests if "eventtypes" in request]


def story(site):
    [finding] = site.findings("rule=cache-setting")
    return site.get(f"/findings/{finding['id']}")["azure_changes"]


def callers(changes):
    return [[writer["caller"] for writer in change["writers"]] for change in changes]


def test_late_writers_follow_the_alert_in_two_mails_at_most(site, azure, inbox):
    vm, log = azure.machines[0], azure.activity_log
    log.delay = 18 * MINUTE
    log.write(vm.resource_id, "before@example.com", START - MINUTE)
    log.write(vm.resource_id, PIPELINE, START + MINUTE)
    log.write(vm.resource_id, "failed@example.com", START + 2 * MINUTE, "Failed")
    log.write(vm.resource_id, "audit", START + 2 * MINUTE, name="Microsoft.Authorization/policies/audit/action")
    log.write(vm.resource_id, HOSTILE, START + 9 * MINUTE)
    log.write(vm.resource_id, TEAM, START + 14 * MINUTE)
    log.write(vm.resource_id, "after@example.com", START + 17 * MINUTE)
    assert asked(azure) == []
    cached(vm, "ReadWrite", 6)
    site.wait(minutes=15)
    site.wait(seconds=30)
    [alert] = inbox.mails
    assert "shows no writer yet" in alert.text

    for _ in range(8):
        site.wait(minutes=5)

    _, first, last = inbox.mails
    assert (first.subject[:16], first.headers["In-Reply-To"]) == ("[Who changed it]", alert.id)
    assert f"{PIPELINE} wrote to the VM prddb01 on Mon 02 Mar 2026, 08:00 UTC." in first.text
    assert TEAM in last.text
    assert "&lt;b&gt;x" in last.html
    expected = [PIPELINE, HOSTILE.replace("\n", " "), TEAM]
    assert (callers(story(site)), story(site)[0]["state"]) == ([expected], "complete")
    newest = site.get("/history")["items"][:2]
    assert [callers(entry["azure_changes"]) for entry in newest] == [[expected], [expected]]
    assert "192.0.2.1" not in str(site.rows(AzureChange)[0].writes)

    cached(vm, "None", 6)
    log.write(vm.resource_id, "fixer@example.com", site.now + MINUTE)
    azure.requests.clear()
    site.wait(minutes=15)
    for _ in range(3):
        site.wait(minutes=15)
    [resolved] = inbox.mails[3:]
    assert (resolved.subject[:9], PIPELINE in resolved.text) == ("[Resolved", True)
    assert len(asked(azure)) == 3


def test_a_writer_that_is_known_in_time_is_in_the_alert_alone(site, azure, inbox):
    azure.activity_log.write(cached(azure.machines[0], "ReadWrite", 6).resource_id, PIPELINE, START + MINUTE)
    for minutes in (15, 1, 30, 1):
        site.wait(minutes=minutes)
    [alert] = inbox.mails
    assert (PIPELINE in alert.text, PIPELINE in alert.html) == (True, True)


def test_a_refusal_and_a_pause_cost_only_the_writers(site, azure, inbox):
    azure.faults.append(Fault("eventtypes", 403))
    cached(azure.machines[0], "ReadWrite", 6)
    site.wait(minutes=15)
    site.wait(seconds=30)
    [subscription] = site.get("/azure")["subscriptions"]
    assert (subscription["error"], "eventtypes/values/read" in subscription["warnings"][0]) == (None, True)
    assert "may not read" in inbox.mails[0].text

    azure.faults[:] = [Fault("eventtypes", 429, headers={"Retry-After": "120"})]
    site.wait(minutes=15)
    azure.faults.clear()
    azure.requests.clear()
    site.wait(minutes=1)
    assert asked(azure) == []

    site.wait(minutes=15)
    assert site.get("/azure")["subscriptions"][0]["warnings"] == []
    assert [(each["state"], each["writers"]) for each in story(site)] == [("complete", [])]


def test_only_real_changes_of_hosts_are_looked_up_and_only_so_many_at_once(site, azure, monkeypatch):
    monkeypatch.setattr(lookups, "LISTINGS_A_TURN", 2)
    azure.machines += [Machine(f"app{n}", resource_group=f"rg{n // 2}", tags={"SID": "QAS"}) for n in range(6)]
    azure.machines.append(Machine("other"))
    with site.runtime.transaction() as db:
        facts = site.rows(Vm)[0].facts
        older = [disk | {"tier": None, "bursting": None, "tags": []} for disk in facts["data_disks"]]
        db.execute(update(Vm).values(facts=facts | {"data_disks": older}))
    site.wait(minutes=15)
    assert asked(azure) == []

    for machine in azure.machines[1:]:
        machine.size = "Standard_E64ds_v5"
    azure.activity_log.write(azure.machines[6].resource_id, TEAM, site.now + MINUTE)
    site.wait(minutes=15)
    assert len(asked(azure)) == 2
    site.wait(seconds=30)
    assert len(asked(azure)) == 3
    assert [len(change.writes) for change in site.rows(AzureChange)] == [0, 0, 0, 0, 0, 1]


def test_the_writer_of_a_changed_disk_is_named_with_that_disk(site, azure):
    disks = site.rows(Vm)[0].facts["data_disks"]
    azure.machines[0].lun(disks[2]["lun"]).gib *= 2
    for disk, caller in ((disks[2], TEAM), (disks[3], PIPELINE)):
        azure.activity_log.write(disk["resource_id"], caller, START + MINUTE)
    site.wait(minutes=15)
    [change] = site.get("/history?only=changes")["items"][0]["azure_changes"]
    assert [(it["caller"], it["target"]) for it in change["writers"]] == [(TEAM, f"the disk {disks[2]['name']}")]


def test_a_write_is_one_operation_whatever_the_order_and_repeats_of_its_events():
    log, vm = ActivityLog(), ase().resource_id
    log.write(vm, PIPELINE, START)
    log.events.append(log.events[1] | {"eventTimestamp": "2026-03-02T08:10:00.12Z", "caller": None})
    log.write(vm, TEAM, START + MINUTE, "Accepted")
    log.write(vm, "failed", START, "Accepted")
    log.events.append(log.events[-1] | {"status": {"value": "Failed"}})
    log.write(vm, "reader", START, name="Microsoft.Compute/virtualMachines/read")
    log.events += [{}, {"operationName": None}]
    for seed in range(20):
        random.Random(seed).shuffle(log.events)
        found = [(each.resource_id, each.caller, each.ended) for each in operations(log.events)]
        assert found == [(vm.lower(), PIPELINE, START), (vm.lower(), TEAM, None)]
