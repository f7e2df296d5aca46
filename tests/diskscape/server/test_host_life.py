"""What happens to a discovered host later: poor reports, moves, copies and new owners."""

from dataclasses import dataclass

import pytest
from sqlalchemy import update

from diskscape.demo import layouts, outputs
from diskscape.demo.machine import SUBSCRIPTION, Machine
from diskscape.server.db.azure import Subscription
from diskscape.server.db.hosts import Host
from tests.diskscape.server.conftest import OTHER_SUBSCRIPTION
from tests.diskscape.server.test_discovery import SECRET, cache_findings, enrol, faulty, tagged
from tests.support.golive import GoLive
from tests.support.inbox import Inbox
from tests.support.judging import LOG, cached


@dataclass
class Moved(Machine):
    vm_id: str = ""


@pytest.fixture
def estate(open_site, azure):
    def sweep_of(*machines, subscriptions=(SUBSCRIPTION,), **settings):
        azure.machines[:] = machines
        site = open_site(**azure.settings(*subscriptions), **settings)
        site.wait(seconds=1)
        return site

    return sweep_of


def in_service(site):
    return [(host.id, host.origin, host.resource_id) for host in site.rows(Host) if not host.retired_at]


def test_a_poor_report_hides_no_write_cache_and_doubles_none(estate):
    def sweep(setting, lun):
        cached(machine, setting, lun)
        site.wait(minutes=15)
        site.wait(seconds=30)

    with Inbox() as inbox:
        site = estate(machine := tagged(), **inbox.settings())
        site.report(machine, without=["mount.txt", "lsblk.json", "df.txt"])
        sweep("ReadWrite", 6)
        assert cache_findings(site) == [("warning", True, None)]
        sweep("None", 6)
        without_luns = outputs.capture(machine).keys() - {"mount.txt", "df.txt", "fstab.txt", "imds.json"}
        site.report(machine, without=without_luns)
        sweep("ReadWrite", 5)
        assert [each.split()[0] for each in inbox.subjects] == ["[Warning]", "[Resolved,", "[Warning]"]

    site.report(machine)
    site.report(machine, without=without_luns)
    assert cache_findings(site) == [("critical", False, LOG)]
    assert site.events() == ["opened", "resolved", "opened", "worsened"]


def test_a_poor_report_hides_no_unsupported_log_disk_whose_role_was_confirmed(estate):
    def sweep(sku):
        machine.lun(6).sku = sku
        site.wait(minutes=15)
        return [(it["severity"], it["suspected"]) for it in site.findings("rule=disk-type")]

    (machine := tagged()).lun(6).azure_name = ""
    site = estate(machine)
    site.do("PUT", "/hosts/1/corrections", {"lun": 6, "role": "log", "database": "ase"})
    site.report(machine, without=["mount.txt", "lsblk.json", "df.txt"])
    suspected = [("warning", True)]
    assert [sweep(sku) for sku in ("Standard_LRS", "Premium_LRS", "Standard_LRS")] == [suspected, [], suspected]

    site.report(machine)
    site.report(machine, without=["mount.txt", "lsblk.json", "df.txt"])
    assert sweep("Standard_LRS") == [("critical", False)]
    assert site.events() == ["opened", "resolved", "opened", "worsened"]


def test_a_disk_that_takes_its_write_cache_to_another_lun_resolves_nothing(estate):
    site = estate(machine := faulty())
    machine.lun(6).lun = 20
    site.wait(minutes=15)

    assert site.events() == ["opened", "withdrawn", "opened"]


def test_a_vm_that_moves_keeps_its_host(estate, azure):
    site = estate(machine := faulty(), subscriptions=(SUBSCRIPTION, OTHER_SUBSCRIPTION))
    moved = Moved(machine.name, vm_id=machine.vm_id)
    vars(moved).update(vars(machine))
    azure.machines[:] = [moved]

    for moved.subscription, moved.resource_group in ((OTHER_SUBSCRIPTION, "rg-prd"), (SUBSCRIPTION, "rg-new")):
        site.wait(minutes=15)
        site.wait(minutes=15)
        assert in_service(site) == [(1, "azure", moved.resource_id.lower())]
    moved.resource_group = "rg-prd"
    site.wait(minutes=15)
    assert (in_service(site), site.events()) == ([(1, "azure", moved.resource_id.lower())], ["opened"])


@pytest.mark.parametrize("decision", ["new", "replacement"])
def test_an_accepted_copy_that_a_sweep_has_found_is_one_host(estate, decision):
    site = estate(original := tagged(), copy := faulty(group="rg-copy"))
    own = enrol(site, original, resource_id=original.resource_id)["host_id"]
    assert site.call("POST", "/reports", site.body(copy), token=SECRET).status_code == 409
    [claim] = site.get("/host-claims")["items"]

    site.do("POST", f"/host-claims/{claim['id']}/decision", {"decision": decision, "landscape": "copies"})
    host = site.report(copy, token=SECRET)

    assert [each[:2] for each in in_service(site) if each[2] == copy.resource_id.lower()] == [(host, "agent")]
    assert (host == own, cache_findings(site)) == (decision == "replacement", [("critical", False, LOG)])
    assert site.get(f"/hosts/{host}")["landscape"] == ("copies" if decision == "new" else "default")
    assert len(site.system("PRD")["host_names"]) == 1 if decision == "replacement" else len(in_service(site)) == 2


def test_an_untagged_original_that_is_found_after_its_sandbox_copy_is_production(estate, azure):
    site = estate(tagged(name="copy", group="rg-copy", Environment="Sandbox"))
    azure.machines.append(tagged())
    site.wait(minutes=15)

    assert site.system("PRD")["environment"] == "production"


def test_a_system_of_the_framework_keeps_its_hana_host(estate):
    group = "PRD-WEEU-SAP01-X00"
    database = layouts.hana(Machine("x00dhdb00l0abc", "Standard_M64s", group), "HDB")
    site = estate(database, layouts.application(Machine("x00app00labc", resource_group=group), "X00"))

    site.report(cached(database, "ReadWrite", 1))

    system = site.system("X00")
    assert (system["database_system"]["sid"], system["status"], len(system["host_names"])) == ("HDB", "critical", 2)


def test_an_owner_and_a_due_date_pass_on_and_last_while_the_owner_can_see_the_host(estate):
    def handed_out():
        return [(it["owner"] and it["owner"]["name"], it["due_on"]) for it in site.findings("rule=cache-setting")]

    site = estate(machine := cached(faulty(Landscape="emea"), "ReadWrite", 5))
    site.do("POST", "/users", {"username": "root", "role": "admin"})
    user = site.do("POST", "/users", {"username": "ann", "role": "operator", "landscapes": ["emea"]})["user"]["id"]
    chosen = {"findings": {"ids": [max(each["id"] for each in site.findings("rule=cache-setting"))]}}
    site.do("POST", "/finding-actions/assignment", chosen | {"user_ids": [user]})
    site.do("POST", "/finding-actions/due-date", chosen | {"due_on": "2026-04-01"})
    host = site.report(machine)
    assert handed_out() == [("ann", "2026-04-01")]

    site.do("PATCH", f"/hosts/{host}", {"landscape": "apac"})
    assert handed_out() == [(None, "2026-04-01")]

    site.do("PATCH", f"/users/{user}", {"landscapes": ["emea", "apac"]})
    site.do("POST", "/finding-actions/assignment", {"findings": {"matching": [{}]}, "user_ids": [user]})
    site.do("PATCH", f"/users/{user}", {"landscapes": ["emea"]})
    assert handed_out() == [(None, "2026-04-01")]


def test_a_report_without_metadata_cannot_claim_the_vm_of_another_landscape(estate):
    site = estate(machine := tagged(Landscape="apac"))
    token = site.do("POST", "/tokens", {"name": "emea", "role": "operator", "landscapes": ["emea"]})["secret"]
    by_uuid = site.body(machine, without=["imds.json"], hostname="virtual")
    by_name = by_uuid | {"hostname": "prddb01.example.com", "files": {"mount.txt": by_uuid["files"]["mount.txt"]}}

    assert [site.call("POST", "/reports", each, token=token).status_code for each in (by_uuid, by_name)] == [409, 409]


@pytest.mark.parametrize("landscape", ["emea", "apac"])
def test_an_agent_that_names_its_vm_late_gets_it_only_within_its_landscape(estate, landscape):
    site = estate(machine := faulty(Landscape="emea"))
    enrol(site, Machine("virtual"), landscape)
    site.report(machine, token=SECRET, hostname="virtual")

    vm = machine.resource_id.lower()
    assert in_service(site) == ([(2, "agent", vm)] if landscape == "emea" else [(1, "azure", vm), (2, "agent", None)])


def test_a_vm_that_the_first_sweep_finds_in_a_signed_system_shuts_the_gate_and_is_no_change(estate, azure):
    site = estate()
    live = GoLive(site, tagged())
    site.do("PATCH", f"{live.path}/golive", {"allow_metadata": True})
    for item in live.blocking:
        live.waive(system_id=live.id, item=item)
    live.signed()
    with site.runtime.transaction() as db:
        db.execute(update(Subscription).values(first_sweep_at=None))

    for name, stage in (("old", "newly-found"), ("new", "changed")):
        azure.machines.append(faulty(name=name))
        site.wait(minutes=15)
        gate = site.get(f"{live.path}/gate")
        assert (gate["open"], gate["stage"], len(gate["newly_found"])) == (False, stage, 2)
