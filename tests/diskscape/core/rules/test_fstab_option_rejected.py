import pytest

from tests.support.judging import LOG, ase
from tests.support.rule_checks import (
    NO_RELEASE,
    NOT_APPLICABLE,
    NOT_EVALUATED,
    PASSED,
    RHEL_7,
    RHEL_8,
    SLES_12_SP3,
    SLES_15_SP1,
    SLES_15_SP2,
    RuleCheck,
    in_fstab,
    on_release,
)

rule = RuleCheck("fstab-option-rejected")


def with_option(option, release=SLES_15_SP2):
    return in_fstab(on_release(ase(), release), LOG, options=f"nofail,{option}")


@pytest.mark.parametrize(
    ("option", "release", "severity"),
    [
        ("nobarrier", SLES_12_SP3, "info"),
        ("nobarrier", SLES_15_SP1, "info"),
        ("nobarrier", RHEL_7, "info"),
        ("nobarrier", SLES_15_SP2, "critical"),
        ("nobarrier", RHEL_8, "critical"),
        ("barrier=0", RHEL_8, "critical"),
        ("delaylog", RHEL_7, "info"),
        ("delaylog", SLES_12_SP3, "critical"),
        ("attr2", SLES_15_SP2, "info"),
    ],
)
def test_the_severity_by_release(option, release, severity):
    assert rule.found(with_option(option, release)) == [(severity, LOG, [])]


@pytest.mark.parametrize("lacking", ["uname.txt", "os-release.txt"])
@pytest.mark.parametrize("release", [RHEL_8, SLES_15_SP2])
def test_either_the_kernel_or_the_release_is_enough(release, lacking):
    assert rule.finding(with_option("nobarrier", release), without=[lacking]).severity == "critical"


def test_only_the_refused_option_is_blamed_and_both_are_removed():
    finding = rule.finding(with_option("nobarrier,attr2"))

    assert finding.summary == "It will not mount with nobarrier on this release"
    assert "remove nobarrier, attr2" in finding.fix


def test_other_options_and_other_file_systems_are_fine():
    assert rule.result(with_option("noatime"), LOG) == PASSED
    assert rule.result(in_fstab(ase(), LOG, fs_type="ext4", options="nobarrier"), LOG) == NOT_APPLICABLE


@pytest.mark.parametrize("lacking", [NO_RELEASE, {"without": ["fstab.txt"]}])
def test_without_fstab_or_the_release_it_is_not_evaluated(lacking):
    assert rule.result(with_option("nobarrier"), LOG, **lacking) == NOT_EVALUATED
