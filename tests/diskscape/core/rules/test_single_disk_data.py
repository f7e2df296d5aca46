from tests.support.judging import DATA, ase, hana
from tests.support.rule_checks import (
    IN_QA,
    NO_AZURE,
    NOT_APPLICABLE,
    NOT_EVALUATED,
    PASSED,
    RuleCheck,
    ase_with_data_on,
    db2,
)

rule = RuleCheck("single-disk-data")


def test_it_warns_in_production_and_is_a_note_elsewhere():
    assert rule.found(ase_with_data_on((1, 0))) == [("warning", DATA, [9])]
    assert rule.found(ase_with_data_on((1, 0)), **IN_QA) == [("info", DATA, [9])]


def test_two_disks_are_enough_unless_the_policy_asks_for_more():
    assert rule.result(ase_with_data_on((2, 128)), DATA) == PASSED
    assert rule.finding(ase_with_data_on((2, 128)), policy=rule.policy(least_disks=3)).luns == [9, 10]


def test_it_does_not_apply_to_premium_v2_nor_to_other_databases():
    assert rule.result(hana(premium_v2=True), "/hana/data") == NOT_APPLICABLE
    assert rule.result(db2(), "/db2/PRD/sapdata1") == NOT_APPLICABLE


def test_a_disk_of_unknown_type_is_not_evaluated():
    assert rule.result(ase_with_data_on((1, 0)), DATA, **NO_AZURE) == NOT_EVALUATED


def test_a_bare_disk_raises_one_alarm_unless_the_other_rule_is_off():
    machine = ase()
    machine.mount(DATA, *machine.attach(1, 1024, "ReadOnly"))
    other = RuleCheck("no-volume-manager")

    assert (rule.result(machine, DATA), other.found(machine)) == (NOT_APPLICABLE, [("warning", DATA, [9])])
    assert rule.found(machine, policy=other.policy(enabled=False)) == [("warning", DATA, [9])]
