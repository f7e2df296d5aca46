import pytest

from tests.support.judging import DATA, LOG, ase
from tests.support.rule_checks import (
    NO_AZURE,
    NOT_APPLICABLE,
    NOT_EVALUATED,
    PASSED,
    RuleCheck,
    ase_with_data_on,
    changed,
    from_arm,
    unstriped,
)

rule = RuleCheck("disk-mixed")


@pytest.mark.parametrize("difference", [{"gib": 512}, {"gib": 1000}, {"sku": "PremiumV2_LRS"}])
def test_the_odd_disk_is_named(difference):
    assert rule.found(changed(ase(), 3, **difference)) == [("warning", DATA, [3])]


def test_of_two_unequal_disks_both_are_named():
    assert rule.found(changed(ase(), 5, gib=512)) == [("warning", LOG, [5, 6])]


def test_a_raised_performance_tier_is_a_difference():
    assert rule.finding(ase(), arm=from_arm(ase(), {4: {"tier": "P40"}})).luns == [4]


def test_two_stripe_sets_of_one_volume_may_differ():
    assert rule.result(changed(ase_with_data_on((2, 128), (2, 128)), 11, 12, gib=1024), DATA) == PASSED


def test_it_does_not_apply_without_striping():
    assert rule.result(changed(unstriped(ase(), DATA), 3, gib=512), DATA) == NOT_APPLICABLE


def test_it_leaves_a_stripe_on_the_temporary_disk_to_that_rule():
    machine = ase()
    machine.mount(LOG, machine.lv("vg_new/lv_new", [machine.resource_disk, machine.lun(5)], 32))

    assert rule.result(machine, LOG) == NOT_APPLICABLE


def test_unknown_performance_is_not_evaluated():
    assert rule.result(ase(), DATA, **NO_AZURE) == NOT_EVALUATED
    assert rule.result(changed(ase(), 5, 6, sku="PremiumV2_LRS"), LOG) == NOT_EVALUATED
