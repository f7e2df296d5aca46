import pytest

from tests.support.judging import DATA, ase, hana
from tests.support.rule_checks import NOT_APPLICABLE, NOT_EVALUATED, PASSED, RuleCheck, from_arm, mounted

rule = RuleCheck("hana-sizing")


def sized(mount, gib, machine=None):
    """The VM has 1,024 GiB of memory."""
    machine = machine or hana()
    machine.mounts[mount].gib = gib
    return machine


@pytest.mark.parametrize(
    ("mount", "short", "enough"), [("/hana/data", 1200, 1229), ("/hana/log", 480, 500), ("/hana/shared", 1000, 1024)]
)
def test_each_role_has_its_size(mount, short, enough):
    assert rule.found(sized(mount, short)) == [("info", mount, [])]
    assert rule.result(sized(mount, enough), mount) == PASSED


def test_the_policy_changes_the_ratio():
    assert rule.result(sized("/hana/data", 1024), "/hana/data", policy=rule.policy(data_ratio=1)) == PASSED


def test_volumes_of_one_role_count_together_and_a_bind_mount_once():
    machine = sized("/hana/data", 700)
    assert rule.finding(mounted(machine, "/hana/data/QAS", machine.mounts["/hana/data"])).observed == "700 GiB"

    machine.mount("/hana/data/QAS", machine.lv("vg_qas/lv_data", machine.attach(2, 512), 256))
    assert rule.result(machine, "/hana/data") == PASSED


def test_premium_v2_needs_the_iops_for_the_memory():
    machine = hana(premium_v2=True)
    arm = from_arm(machine, {1: {"iops": 4999}, 2: {"iops": 4000}})

    assert rule.finding(machine, arm=arm).expected == "5,000 IOPS, for 1,024 GiB of memory"
    assert rule.result(machine, "/hana/data", arm=arm, policy=rule.policy(iops_percent=90)) == PASSED


def test_it_does_not_apply_to_other_databases():
    assert rule.result(ase(), DATA) == NOT_APPLICABLE


@pytest.mark.parametrize("machine", [hana(premium_v2=True), hana("Standard_Z9")], ids=["iops", "memory"])
def test_unknown_figures_are_not_evaluated(machine):
    assert rule.result(machine, "/hana/data") == NOT_EVALUATED
