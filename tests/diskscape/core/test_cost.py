from dataclasses import replace

import pytest

from diskscape.core.change.applying import changed
from diskscape.core.change.effect import effect_of
from diskscape.core.cost.bill import bill_of
from diskscape.core.cost.billing import billed_disk, billed_share, billed_stores
from diskscape.core.cost.pricing import cost_change, cost_of
from diskscape.core.cost.terraform import bill_after, plan_cost
from diskscape.core.fixes.speed import lowered
from diskscape.core.model import gaps
from diskscape.core.model.azure import AzureDisk, AzureShare
from diskscape.core.model.change import UNKNOWN, Change
from diskscape.core.policy.model import HostPolicy, Policy
from diskscape.core.sources.terraform.attributes import DISK, LEGACY_VM, NETAPP_VOLUME
from diskscape.core.sources.terraform.plan import TerraformPlan
from diskscape.core.views.cost import cost_text, cost_view
from diskscape.demo.machine import Machine
from diskscape.demo.terraform import LATER, plan_of, resource_change, resources_of
from tests.support.judging import DATA, ase, hana, judged
from tests.support.prices import PREMIUM, PRICES
from tests.support.rule_checks import from_arm, hana_on_netapp
from tests.support.stores import application_on_shares, with_netapp

TIERS = {64: "P6", 128: "P10", 256: "P15", 512: "P20", 1024: "P30", 2048: "P40"}


def price(disk):
    return PREMIUM[TIERS[disk.gib]]


def view(host, **options):
    return cost_view(bill_of(judged(host, **options)), PRICES)


@pytest.mark.parametrize(
    ("kind", "facts", "monthly"),
    [
        ("Premium_LRS", {}, 150),
        ("Premium_LRS", {"size_gib": 513}, 150),
        ("Premium_LRS", {"tier": "P40"}, 300),
        ("Premium_LRS", {"bursting": True}, 175),
        ("Premium_LRS", {"size_gib": 4096}, None),
        ("Premium_LRS", {"size_gib": None}, None),
        ("Premium_LRS", {"ephemeral": True}, 0),
        ("Premium_ZRS", {}, 225),
        ("StandardSSD_LRS", {}, 75),
        ("Standard_LRS", {}, 40),
        ("PremiumV2_LRS", {"iops": 3000, "mbps": 125}, 82.23),
        ("PremiumV2_LRS", {"iops": 5000, "mbps": 200}, 95.46),
        ("PremiumV2_LRS", {}, None),
        ("UltraSSD_LRS", {"iops": 1000, "mbps": 100}, 259),
        ("Future_LRS", {}, None),
    ],
)
def test_a_disk_is_priced_by_its_own_meters(kind, facts, monthly):
    disk = AzureDisk(storage_type=kind, **{"size_gib": 1024, **facts})

    assert cost_of([billed_disk(disk, "West Europe")], PRICES).monthly == monthly


@pytest.mark.parametrize(
    ("service", "level", "monthly"),
    [
        ("netapp", "Ultra", 365),
        ("netapp", "Flexible", 219),
        ("azure-files", "Premium_LRS", 250),
        ("azure-files", "PremiumV2_LRS", None),
        ("netapp", None, None),
    ],
)
def test_a_share_is_priced_by_its_service_level(service, level, monthly):
    facts = {"location": "westeurope", "size_bytes": 1000 << 30, "bytes_per_s": 228 << 20}

    assert (
        cost_of([billed_share(AzureShare(service, "a", service_level=level, **facts), "a")], PRICES).monthly == monthly
    )


def test_a_host_costs_its_disks_with_the_os_disk_and_without_the_temporary_one():
    machine = ase()
    cost = view(machine)

    assert cost.monthly == sum(map(price, [machine.os_disk, *machine.disks]))
    assert {each.volume: each.monthly for each in cost.volumes}[DATA] == 3 * price(machine.lun(2))
    assert "dated 2026-01-01" in cost_text(cost)
    assert any("tier of its size" in note for note in cost.notes)


def test_missing_evidence_or_a_missing_price_gives_no_total():
    other_region = replace(PRICES, monthly={"eastus": PRICES.monthly["westeurope"]})
    costs = [view(ase(), without=["imds.json"]), view(hana(premium_v2=True)), view(application_on_shares())]

    assert [each.monthly for each in (*costs, cost_of(billed_stores(judged(ase()).host), other_region))] == [None] * 4
    assert costs[1].priced_part > 0
    assert cost_text(costs[1]).startswith("Monthly cost of storage: not known")


def test_a_volume_with_a_disk_that_was_not_found_has_no_cost():
    host = judged(ase()).host
    [data] = (each for each in host.volumes if each.key == DATA)
    partly = replace(data, chain_gap=gaps.AZURE_UNKNOWN("a disk is missing"))

    assert [DATA in it.volumes for it in billed_stores(replace(host, volumes=(data,)))].count(True) == 3
    assert not any(it.volumes for it in billed_stores(replace(host, volumes=(partly,))))


def test_a_disk_under_two_volumes_and_a_share_on_two_hosts_count_once():
    machine = Machine("two")
    disks = machine.attach(1, 1024)
    for sid in ("AAA", "BBB"):
        machine.mount(f"/usr/sap/{sid}", machine.lv(f"vg/{sid}", disks, gib=100))
    cost, node = view(machine), billed_stores(judged(with_netapp(hana_on_netapp())).host)

    assert cost.monthly == 160
    assert (cost.volumes[-1].monthly, cost.volumes[-1].shared_with) == (150, ["/usr/sap/AAA"])
    assert cost_of(node + node, PRICES).monthly == round(10 + 9216 * 0.365, 2)


def test_a_shared_disk_counts_once_and_its_fee_for_each_vm():
    machine = Machine("node")
    machine.attach(1, 1024)
    stores = billed_stores(judged(machine, arm=from_arm(machine, {0: {"shared": True}})).host)

    assert cost_of([each for each in stores + stores if each.label == "LUN 0"], PRICES).monthly == 150 + 2 * 7


def test_fixes_that_change_what_is_paid_for_have_a_difference():
    unused, slow = ase(), hana(premium_v2=True)
    unused.attach(1, 1024)
    unused.lun(0).sku, unused.lun(0).gib = "Standard_LRS", 1024
    too_slow = view(slow, arm=from_arm(slow, {1: {"iops": 3000, "mbps": 125}}))

    assert {it.rule: it.cost.difference for it in view(unused).fixes} == {"disk-unused": -150, "disk-type": 110}
    assert [it.cost.difference for it in too_slow.fixes if it.rule == "hana-throughput"] == [11.05]


def difference(*resources):
    return plan_cost(TerraformPlan(plan_of(*resources), ()), PRICES).difference


def test_a_plan_costs_what_its_resources_change_and_a_detached_disk_is_still_paid_for():
    machine, here = ase(), {"location": "westeurope"}
    disk = here | {"id": "a", "storage_account_type": "Premium_LRS", "disk_size_gb": 1024, "tier": "P30"}
    volume = here | {"volume_path": "log", "service_level": "Ultra", "storage_quota_in_gb": 1000}

    assert difference(*resources_of(machine, {"lun2": None, "vm": {"size": "Standard_M64s"}})) == 0
    assert difference(*resources_of(machine, {"lun2": None, "disk2": None})) == -price(machine.lun(2))
    assert difference(resource_change(DISK, "new", None, disk | {"id": LATER, "tier": LATER})) == 150
    assert difference(resource_change(NETAPP_VOLUME, "log", volume, volume | {"storage_quota_in_gb": 2000})) == 365
    edits = [{"disk_size_gb": 2048}, {"tier": "P40"}, {"disk_size_gb": LATER}, {"disk_size_gb": 4096}]
    assert [difference(resource_change(DISK, "a", disk, disk | it)) for it in edits] == [150, 150, None, None]


def test_a_host_has_no_total_after_a_plan_that_leaves_a_price_open():
    inputs = judged(ase()).inputs

    def monthly(**change):
        return cost_view(bill_after(effect_of(inputs, Change(**change))), PRICES).monthly

    assert monthly(disks={8: {"caching": UNKNOWN}}) == monthly() > 0
    assert {monthly(disks={8: {name: UNKNOWN}}) for name in ("size_gib", "tier")} == {None}
    assert monthly(added=({"lun": UNKNOWN, "storage_type": "Premium_LRS", "size_gib": 64},)) is None


def test_a_legacy_vm_leaves_its_disks_behind_unless_it_is_told_to_delete_them():
    disks = [{"name": "a", "lun": 0, "managed_disk_type": "Premium_LRS", "disk_size_gb": 1024}]
    vm = {"id": "vm", "location": "westeurope", "storage_data_disk": disks}

    assert difference(resource_change(LEGACY_VM, "a", vm, vm | {"storage_data_disk": []})) == 0
    assert difference(resource_change(LEGACY_VM, "a", vm, None)) == 0
    assert difference(resource_change(LEGACY_VM, "a", vm | {"delete_data_disks_on_termination": True}, None)) == -150


def test_lowering_the_speed_of_an_oversized_volume_saves_what_is_paid_above_the_advice():
    machine = hana(premium_v2=True)
    host = judged(machine, arm=from_arm(machine, {1: {"iops": 15_000, "mbps": 1400}})).host
    [data] = (each for each in host.volumes if each.key == "/hana/data")
    after = changed(host, lowered(data, 5000, 400 * 10**6), HostPolicy(Policy()))

    assert cost_change(billed_stores(host), billed_stores(after), PRICES).difference == pytest.approx(-91.25, abs=0.011)
