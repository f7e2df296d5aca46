from tests.support.judging import ase
from tests.support.rule_checks import NOT_APPLICABLE, NOT_EVALUATED, PASSED, RuleCheck, application_server

rule = RuleCheck("vm-disk-slots")


def with_free_slots(free):
    machine = ase()
    machine.attach(32 - len(machine.disks) - free, 64)
    return machine


def test_there_must_be_room_for_the_widest_stripe_set():
    assert rule.found(with_free_slots(2)) == [("info", None, [])]
    assert rule.result(with_free_slots(3), "host") == PASSED


def test_the_policy_can_ask_for_more_room():
    assert rule.finding(with_free_slots(5), policy=rule.policy(spare_sets=2)).expected.endswith("6 or more")


def test_it_does_not_apply_without_data():
    assert rule.result(application_server(), "host") == NOT_APPLICABLE


def test_an_unknown_size_is_not_evaluated():
    assert rule.result(ase(size="Standard_Z9"), "host") == NOT_EVALUATED
