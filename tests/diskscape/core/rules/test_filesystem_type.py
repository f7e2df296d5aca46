import pytest

from tests.support.judging import DATA, LOG, ase, hana
from tests.support.rule_checks import (
    HOME,
    NOT_APPLICABLE,
    NOT_EVALUATED,
    PASSED,
    RuleCheck,
    edited,
    in_mount_table,
    mounted,
    oracle,
)

rule = RuleCheck("filesystem-type")


@pytest.mark.parametrize(
    ("layout", "mount", "severity"),
    [
        (hana, "/hana/data", "critical"),
        (hana, "/hana/log", "critical"),
        (hana, "/hana/shared", "critical"),
        (ase, DATA, "info"),
        (ase, LOG, "info"),
    ],
)
def test_the_severity_of_ext4(layout, mount, severity):
    assert rule.found(in_mount_table(layout(), mount, "ext4")) == [(severity, mount, [])]


def test_xfs_and_nfs_pass():
    machine = mounted(hana(), "/hana/shared", "10.0.0.4:/shared")

    assert (rule.result(machine, "/hana/data"), rule.result(machine, "/hana/shared")) == (PASSED, PASSED)


@pytest.mark.parametrize(("layout", "mount"), [(ase, HOME), (oracle, "/oracle/PRD/sapdata1")])
def test_other_areas_may_use_any(layout, mount):
    assert rule.result(in_mount_table(layout(), mount, "ext4"), mount) == NOT_APPLICABLE


def test_an_unknown_file_system_is_not_evaluated():
    files = edited(ase(), "df.txt", r"^(\S+) \S+", r"\1")

    assert rule.result(files, DATA, without=["mount.txt", "lsblk.json"]) == NOT_EVALUATED
