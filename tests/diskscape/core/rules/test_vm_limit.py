import pytest

from tests.support.judging import DATA, LOG, ase, cached, checked, with_ephemeral_os_disk
from tests.support.rule_checks import (
    BACKUPS,
    NOT_APPLICABLE,
    NOT_EVALUATED,
    PASSED,
    RuleCheck,
    application_server,
    policy,
)

rule = RuleCheck("vm-limit")


def limited(mbps):
    """The data disks of `ase` give 600 MB/s, and all its disks about 1,400."""
    figures = f"uncached_iops = 99000, uncached_mbps = {mbps}, cached_iops = 99000, cached_mbps = 9000"
    return f"vm_sizes.Standard_E64ds_v5 = {{ {figures} }}"


def test_a_volume_warns_under_a_quarter_of_its_disks_and_is_noted_under_three():
    assert rule.found(ase(), policy=policy(limited(149)))[0] == ("warning", DATA, [2, 3, 4])
    assert rule.found(ase(), policy=policy(limited(449))) == [("info", DATA, [2, 3, 4])]
    assert rule.result(ase(), DATA, policy=policy(limited(450))) == PASSED


def test_the_advice_to_resize_says_when_that_erases_the_os_disk():
    for files, is_said in ((with_ephemeral_os_disk(ase()), True), ({}, False)):
        fix = checked(ase(), files=files, policy=policy(limited(149))).findings[0].fix
        assert ("Resize the VM" in fix, "a new size erases it" in fix) == (True, is_said)


def test_all_disks_together_are_a_note():
    assert rule.found(ase(), policy=policy(limited(1000))) == [("info", None, [])]
    assert rule.result(ase(), "host", policy=policy(limited(2000))) == PASSED


@pytest.mark.parametrize(
    ("mbps", "setting", "subject"), [(449, "note_percent = 70", DATA), (1000, "total_percent = 200", "host")]
)
def test_the_policy_moves_both_thresholds(mbps, setting, subject):
    assert rule.result(ase(), subject, policy=policy(limited(mbps), f"landscape.rules.vm-limit.{setting}")) == PASSED


def test_the_lowest_limit_is_named():
    [data] = [each for each in rule.findings(ase(size="Standard_E8s_v3")) if each.mount == DATA]

    assert "128 MB/s by the VM's cached limit" in data.summary


def test_the_cached_limit_is_not_held_against_a_log_that_should_not_be_cached():
    assert [mount for _, mount, _ in rule.found(cached(ase(size="Standard_E8s_v3"), "ReadOnly", 5, 6))] == [DATA]


def test_it_does_not_apply_to_other_roles_nor_without_a_database():
    assert rule.result(ase(), BACKUPS) == NOT_APPLICABLE
    assert rule.result(application_server(), "host") == NOT_APPLICABLE


def test_an_unknown_limit_is_not_evaluated():
    assert rule.result(ase(size="Standard_Z9"), LOG) == NOT_EVALUATED
    assert rule.result(ase(size="Standard_E64ds_v5"), DATA) == NOT_EVALUATED
