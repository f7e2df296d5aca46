import pytest

from tests.support.judging import DATA, ase
from tests.support.rule_checks import (
    HOME,
    NOT_APPLICABLE,
    NOT_EVALUATED,
    PASSED,
    RuleCheck,
    alarms,
    ase_with_data_on,
    mounted,
    thin_pool,
    unstriped,
)

rule = RuleCheck("stripe-broken")


@pytest.mark.parametrize(("added", "luns"), [((1, 0), [12]), ((2, 128), [12, 13]), ((3, 64), [12, 13, 14])])
def test_fewer_stripes_or_another_size_raise_one_alarm(added, luns):
    machine = ase_with_data_on((3, 128), added)

    assert rule.found(machine) == [("warning", DATA, luns)]
    assert alarms(machine) == ["stripe-broken"]


def test_the_fix_names_the_next_free_sapdata():
    machine = mounted(ase_with_data_on((2, 128), (1, 0)), f"{HOME}/sapdata_2", "10.0.0.4:/data")

    assert f"mounted on {HOME}/sapdata_3" in rule.finding(machine).fix


def test_a_thin_volume_is_as_broken_as_its_pool():
    files = thin_pool(["sde", "sdf"], ["sdg"], metadata="sdf")

    assert rule.found(files) == [("warning", "/sybase/AS1/sapdata_1", [4])]


@pytest.mark.parametrize("added", [(3, 128), (4, 128)])
def test_a_whole_stripe_set_may_be_added(added):
    assert rule.result(ase_with_data_on((3, 128), added), DATA) == PASSED


def test_it_does_not_apply_without_striping():
    assert rule.result(unstriped(ase(), DATA), DATA) == NOT_APPLICABLE


def test_without_segments_it_is_not_evaluated():
    assert rule.result(ase(), DATA, without=["lvs.json"]) == NOT_EVALUATED
