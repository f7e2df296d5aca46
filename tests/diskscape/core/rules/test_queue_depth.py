from tests.support.judging import DATA, LOG, ase
from tests.support.rule_checks import HOME, NOT_APPLICABLE, NOT_EVALUATED, PASSED, RuleCheck, in_lsscsi

rule = RuleCheck("queue-depth")


def test_the_odd_disk_is_a_note():
    finding = rule.finding(in_lsscsi(ase(), "1:0:0:3", queue_depth=32))

    assert (finding.severity, finding.mount, finding.luns, finding.expected) == (
        "info",
        DATA,
        [3],
        "2048 on every disk",
    )


def test_stripe_sets_may_differ_from_each_other():
    files = in_lsscsi(in_lsscsi(ase(), "1:0:0:5", queue_depth=32), "1:0:0:6", queue_depth=32)

    assert (rule.result(files, DATA), rule.result(files, LOG)) == (PASSED, PASSED)


def test_it_does_not_apply_to_one_disk_nor_to_nvme():
    assert rule.result(ase(), HOME) == NOT_APPLICABLE
    assert rule.result(ase(nvme=True), DATA) == NOT_APPLICABLE


def test_without_depths_it_is_not_evaluated():
    assert rule.result(ase(), DATA, without=["lsscsi.txt"]) == NOT_EVALUATED
