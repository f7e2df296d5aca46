from tests.support.judging import DATA, ase, hana
from tests.support.rule_checks import (
    HOME,
    NO_DEVICE_TREE,
    NOT_APPLICABLE,
    NOT_EVALUATED,
    PASSED,
    RuleCheck,
    ase_with_data_on,
    edited,
    policy,
)

rule = RuleCheck("naming-standard")


def test_another_name_is_a_note():
    finding = rule.finding(ase_with_data_on((2, 128)))

    assert (finding.severity, finding.mount, finding.observed) == ("info", DATA, "vg_new / lv_new")
    assert finding.expected == "vg_sapdata / lv_sapdataPRD_[0-9]*"


def test_the_policy_s_patterns_replace_the_default_ones():
    own = policy('landscape.vg_names.data = ["vg_n*"]', 'landscape.lv_names.data = ["lv_new"]')

    assert rule.result(ase_with_data_on((2, 128)), DATA, policy=own) == PASSED
    assert rule.found(ase(), policy=own) == [("info", DATA, [])]


def test_only_ase_has_default_patterns():
    assert rule.result(hana(), "/hana/data") == NOT_APPLICABLE


def test_it_never_advises_renaming_the_group_that_linux_boots_from():
    machine = ase()
    machine.mount(HOME, machine.lv("rootvg/sybaselv", [machine.os_disk]))

    assert rule.result(machine, HOME) == NOT_APPLICABLE


def test_a_device_whose_names_are_unknown_is_not_evaluated():
    files = edited(ase(), "mount.txt", rf"^\S+ on {DATA} ", f"/dev/dm-3 on {DATA} ")

    assert rule.result(files, DATA, **NO_DEVICE_TREE) == NOT_EVALUATED
