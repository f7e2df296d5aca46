import re
import uuid
from datetime import datetime

import pytest

from diskscape.demo.azure_stand_in import Fault
from diskscape.demo.machine import SUBSCRIPTION, Machine
from diskscape.server.db.azure import Vm, VmVersion
from diskscape.server.db.judging import FindingEvent, Snapshot
from diskscape.server.db.owed import OwedWork
from tests.diskscape.server.conftest import OTHER_SUBSCRIPTION
from tests.support.judging import LOG, ase, cached
from tests.support.waiting import free_port


def subscription(site, wanted=SUBSCRIPTION):
    return next(each for each in site.get("/azure")["subscriptions"] if each["id"] == wanted)


def sweep(site):
    site.wait(seconds=1)
    site.do("POST", "/azure/sweeps", role="operator")


def sources(site):
    return [(finding["rule"], finding["source"]) for finding in site.findings()]


def test_a_change_in_azure_opens_and_resolves_a_finding_with_no_report(swept, azure):
    swept.report(ase())
    cached(azure.machines[0], "ReadWrite", 6)
    swept.wait(minutes=15)
    assert (sources(swept), swept.rows(FindingEvent)[0].at) == ([("cache-setting", "arm")], swept.now)

    cached(azure.machines[0], "None", 6)
    sweep(swept)
    sweep(swept)

    assert (swept.events(), len(swept.rows(VmVersion))) == (["opened", "resolved"], 3)
    assert [snapshot.cause for snapshot in swept.rows(Snapshot)] == ["report", "sweep", "sweep"]


def test_a_sweep_pages_through_listings_and_asks_for_no_single_vm(swept, azure):
    azure.machines += [Machine(f"vm{number}") for number in range(9)]

    sweep(swept)

    assert subscription(swept)["vm_count"] == 10
    assert [request for request in azure.requests if re.search("resourcegroups|skus", request, re.IGNORECASE)] == []


def test_disks_nics_and_limits_are_joined_whatever_their_case_even_when_deallocated(swept, azure):
    azure.machines[0].power_state = "deallocated"
    azure.machines[0].lun(2).max_shares = 2

    sweep(swept)

    [vm] = swept.rows(Vm)
    disk = vm.facts["data_disks"][2]
    assert (disk["storage_type"], disk["size_gib"], disk["tier"], disk["shared"]) == ("Premium_LRS", 1024, "P30", True)
    assert (vm.power_state, vm.facts["nics"][0]["accelerated"]) == ("deallocated", True)
    assert (vm.facts["limits"]["uncached_iops"], vm.facts["limits"]["cached_iops"]) == (80000, None)


def test_a_contradicting_report_has_that_vm_read_and_raises_one_alarm(swept, azure):
    swept.report(ase())
    assert azure.requests == []

    swept.report(cached(azure.machines[0], "ReadWrite", 6))

    assert (sources(swept), swept.events()) == ([("cache-setting", "arm")], ["opened"])
    assert all(re.search("resourcegroups|eventtypes", request.lower()) for request in azure.requests)


def test_a_disagreement_that_azure_confirms_stays_open_without_flapping(swept):
    for _ in range(3):
        swept.report(cached(ase(), "ReadWrite", 6))
    assert (sources(swept), swept.events()) == ([("azure-disagrees", "arm")], ["opened"])

    swept.report(ase())

    assert swept.status("PRD") == "ok"


def test_a_contradiction_that_cannot_be_checked_is_not_green(swept, azure):
    azure.faults.append(Fault("virtualMachines", 500))
    swept.report(cached(ase(), "ReadWrite", 6))
    assert swept.status("PRD") == "unknown"

    azure.faults.clear()
    sweep(swept)

    assert swept.status("PRD") == "warning"


def test_when_arm_is_stale_the_metadata_may_open_but_not_resolve_arm_s_finding(swept, azure):
    swept.report(cached(azure.machines[0], "ReadWrite", 6))
    azure.faults.append(Fault(SUBSCRIPTION, 403))
    swept.wait(minutes=46)
    swept.report(cached(ase(), "ReadWrite", 8))
    assert [(each["mount"], bool(each["held_reason"])) for each in swept.findings()] == [
        (LOG, True),
        ("/sybase/PRD/backups", False),
    ]

    azure.faults.clear()
    azure.machines[0] = ase()
    swept.report(ase())
    sweep(swept)

    assert swept.findings() == []


def test_old_facts_stay_marked_as_old_and_stop_being_green(swept, azure):
    host = swept.report(ase())
    swept.report(ase(), without=["imds.json"])
    azure.faults.append(Fault(SUBSCRIPTION, 403))
    swept.wait(minutes=30)
    assert swept.status("PRD") == "ok"

    swept.wait(minutes=15)
    assert (swept.status("PRD"), subscription(swept)["stale"]) == ("unknown", True)
    assert swept.get(f"/hosts/{host}")["topology"]["vm"]["stale"]

    azure.faults.clear()
    sweep(swept)
    assert (swept.status("PRD"), len(swept.rows(Snapshot))) == ("ok", 1)


@pytest.mark.parametrize(
    ("status", "words"),
    [(401, "tenant"), (403, "deploy/azure/role.json"), (404, "subscription id"), (503, "try again")],
)
def test_a_failing_subscription_is_explained_and_spoils_no_other(swept, azure, status, words):
    azure.faults.append(Fault(SUBSCRIPTION, status))

    sweep(swept)

    assert words in subscription(swept)["error"]
    assert datetime.fromisoformat(subscription(swept, OTHER_SUBSCRIPTION)["last_success_at"]) == swept.now


def test_a_wrong_secret_and_an_unreachable_azure_are_explained(open_site, azure):
    for change, words in [
        ({"azure_client_secret": "wrong"}, "Signing in"),
        ({"azure_arm_url": f"https://127.0.0.1:{free_port()}"}, "reached"),
    ]:
        site = open_site(**azure.settings(SUBSCRIPTION) | change)
        sweep(site)

        assert words in subscription(site)["error"]


def test_a_failure_halfway_through_a_listing_replaces_nothing(swept, azure):
    swept.report(ase())
    cached(azure.machines[0], "ReadWrite", 6)
    azure.faults.append(Fault(r"disks\?.*skip=4", 500))
    sweep(swept)
    assert (swept.status("PRD"), len(swept.rows(VmVersion)), "500" in subscription(swept)["error"]) == ("ok", 1, True)

    azure.faults.clear()
    swept.wait(minutes=2)

    assert (swept.status("PRD"), subscription(swept)["error"]) == ("critical", None)


def test_retry_after_is_kept_without_sleeping_even_against_check_now(swept, azure):
    azure.faults.append(Fault(SUBSCRIPTION, 429, headers={"Retry-After": "1200"}))
    sweep(swept)
    azure.faults.clear()

    sweep(swept)
    swept.wait(seconds=1190)
    assert len([request for request in azure.requests if SUBSCRIPTION in request]) == 1

    swept.wait(seconds=10)
    assert subscription(swept)["error"] is None


def test_a_role_without_network_rights_still_checks_cache_settings(swept, azure):
    swept.report(ase())
    cached(azure.machines[0], "ReadWrite", 6)
    azure.faults.append(Fault("networkInterfaces", 403))

    sweep(swept)

    assert (swept.status("PRD"), swept.rows(Vm)[0].facts["nics"][0]["accelerated"]) == ("critical", True)
    assert subscription(swept)["warnings"][0].startswith("Network interfaces could not be read")


def test_the_sdk_is_kept_from_registering_a_provider(swept, azure):
    azure.faults.append(
        Fault(SUBSCRIPTION, 409, "MissingSubscriptionRegistration", message="Not registered to use 'Microsoft.Compute'")
    )

    sweep(swept)

    assert {request.split()[0] for request in azure.requests} == {"GET"}
    assert "only reads" in subscription(swept)["error"]


def test_a_vm_that_is_no_longer_listed_keeps_its_findings(swept, azure):
    swept.report(cached(azure.machines[0], "ReadWrite", 6))

    sweep(swept)
    assert swept.get("/azure")["unlisted_hosts"] == 0

    azure.machines.clear()
    sweep(swept)

    assert (sources(swept), swept.get("/azure")["unlisted_hosts"]) == ([("cache-setting", "arm")], 1)


def test_a_host_without_metadata_is_found_by_its_dmi_uuid(swept):
    generation_1 = str(uuid.UUID(bytes_le=uuid.UUID(ase().vm_id).bytes))
    swept.report(ase(), without=["imds.json"], files={"dmi-uuid.txt": generation_1})

    sweep(swept)

    assert swept.status("PRD") == "ok"


def test_a_retired_host_is_not_missed_in_azure_and_covers_no_vm(swept, azure):
    deleted, left, alone = ase("deleted"), ase("left"), ase("alone", resource_group="rg-old")
    azure.machines += [left, alone, Machine("neighbour", resource_group="rg-old")]
    swept.report(ase())
    for machine in (deleted, left, alone, ase("unswept", subscription=str(uuid.uuid4()))):
        swept.do("POST", f"/hosts/{swept.report(machine)}/retire", {})

    sweep(swept)

    state = swept.get("/azure")
    assert (state["unlisted_hosts"], state["unconfigured_subscriptions"]) == (0, [])
    assert [vm["name"] for vm in swept.get("/azure/vms-without-agent")["items"]] == ["left"]


def test_linux_vms_beside_a_host_are_listed_until_dismissed(swept, azure):
    azure.machines += [
        Machine("forgotten"),
        Machine("jump", os_type="Windows"),
        Machine("far", resource_group="rg-other"),
    ]
    swept.report(ase())
    sweep(swept)
    [vm] = swept.get("/azure/vms-without-agent")["items"]

    swept.do("PATCH", f"/azure/vms/{vm['id']}", {"dismissed": True})
    sweep(swept)

    assert (vm["name"], swept.get("/azure/vms-without-agent")["total"]) == ("forgotten", 0)
    assert swept.get("/azure/vms-without-agent?dismissed=true")["total"] == 1


def test_without_azure_nothing_is_owed_and_the_page_names_the_subscriptions(site):
    site.call("POST", "/reports", site.body(ase()))
    site.wait(minutes=15)

    assert (site.rows(OwedWork), site.call("POST", "/azure/sweeps").status_code) == ([], 409)
    assert site.get("/azure")["unconfigured_subscriptions"] == [SUBSCRIPTION]


def test_metadata_from_before_arm_s_last_word_never_takes_over(swept, azure):
    swept.report(cached(azure.machines[0], "ReadWrite", 6))
    cached(azure.machines[0], "None", 6)
    sweep(swept)
    azure.faults.append(Fault(SUBSCRIPTION, 403))

    swept.wait(hours=1)

    assert (swept.status("PRD"), swept.events()) == ("unknown", ["opened", "resolved"])
