import pytest

from tests.support.judging import LOG, ase
from tests.support.rule_checks import HOME, NOT_APPLICABLE, NOT_EVALUATED, PASSED, RuleCheck, listing, mounted

rule = RuleCheck("hadr-queue-size")
QUEUE = f"{HOME}/repdata"


def with_queue(gib):
    machine = ase()
    return mounted(machine, QUEUE, machine.lv("vg_asehadr/lv_repdataPRD", machine.attach(1, gib)))


def test_the_queue_must_be_larger_than_all_log_devices():
    logs = listing({LOG: [60, 40], "/sybase/QAS/saplog_1": [500]})

    assert rule.found(with_queue(100), files=logs) == [("warning", QUEUE, [9])]
    assert rule.result(with_queue(101), QUEUE, files=logs) == PASSED


def test_the_policy_can_ask_for_a_margin():
    finding = rule.finding(with_queue(128), files=listing({LOG: [100]}), policy=rule.policy(log_ratio=1.5))

    assert finding.expected.startswith("more than 150 GiB")


def test_it_does_not_apply_to_other_volumes():
    assert rule.result(with_queue(128), LOG) == NOT_APPLICABLE


@pytest.mark.parametrize("logs", [listing({}), listing({LOG: [8, None]}), listing({LOG: [8]}, unreadable=[LOG])])
def test_without_the_size_of_every_log_device_it_is_not_evaluated(logs):
    assert rule.result(with_queue(128), QUEUE, files=logs) == NOT_EVALUATED
