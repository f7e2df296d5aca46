import pytest

from tests.support.judging import ase, hana
from tests.support.rule_checks import (
    NOT_APPLICABLE,
    NOT_EVALUATED,
    PASSED,
    RHEL_8,
    RuleCheck,
    application_server,
    edited,
    in_sysfs,
    on_release,
)

rule = RuleCheck("io-scheduler")


def scheduled(scheduler, host=None):
    return edited(host or ase(), "lsblk.json", '"sched": "none"', f'"sched": "{scheduler}"')


def test_one_finding_names_the_database_s_disks_alone():
    assert rule.found(scheduled("mq-deadline")) == [("warning", None, [1, 2, 3, 4, 5, 6, 7, 8])]


def test_sysfs_marks_the_active_one():
    files = in_sysfs({"queue/scheduler": "mq-deadline [kyber] none"}, ase())

    assert rule.finding(ase(), files=files).observed == "kyber"


@pytest.mark.parametrize("scheduler", ["none", "noop"])
def test_no_scheduler_passes(scheduler):
    assert rule.result(scheduled(scheduler), "host") == PASSED


def test_it_applies_only_to_database_disks_on_sles():
    on_nfs = hana()
    on_nfs.mounts |= {f"/hana/{role}": f"10.0.0.4:/{role}" for role in ("data", "log", "shared")}

    for host in (on_release(ase(), RHEL_8), application_server(), on_nfs):
        assert rule.result(scheduled("bfq", host), "host") == NOT_APPLICABLE


@pytest.mark.parametrize("lacking", ["os-release.txt", "lsblk.json"])
def test_without_the_release_or_the_scheduler_it_is_not_evaluated(lacking):
    assert rule.result(scheduled("bfq"), "host", without=[lacking]) == NOT_EVALUATED
