import pytest

from tests.support.judging import DATA, LOG, ase, cached
from tests.support.rule_checks import (
    NO_AZURE,
    NO_RELEASE,
    NOT_APPLICABLE,
    NOT_EVALUATED,
    PASSED,
    RHEL_8,
    SLES_12_SP3,
    SLES_15_SP1,
    SLES_15_SP2,
    RuleCheck,
    in_fstab,
    in_mount_table,
    on_release,
)

rule = RuleCheck("barriers-on")


def old():
    return on_release(ase(), SLES_12_SP3)


def test_data_and_log_get_a_note_that_warns_of_the_upgrade():
    data, log = rule.findings(old())

    assert (data.severity, data.mount, log.mount) == ("info", DATA, LOG)
    assert "remove it again before an OS upgrade" in log.fix


def test_ext4_honours_the_option_on_any_kernel():
    finding = rule.finding(in_mount_table(ase(), LOG, "ext4"))

    assert ("add barrier=0" in finding.fix, "upgrade" in finding.fix) == (True, False)


def test_it_passes_once_they_are_off():
    assert rule.result(in_mount_table(old(), LOG, options="rw,nobarrier"), LOG) == PASSED


def test_it_does_not_ask_for_what_fstab_has_already():
    assert rule.result(in_fstab(old(), LOG, options="nobarrier"), LOG) == NOT_APPLICABLE


@pytest.mark.parametrize("release", [SLES_15_SP1, SLES_15_SP2, RHEL_8])
def test_nobarrier_is_never_advised_on_a_later_release(release):
    assert rule.result(on_release(ase(), release), LOG) == NOT_APPLICABLE


def test_it_is_never_advised_over_a_write_cache():
    assert rule.result(on_release(cached(ase(), "ReadWrite", 6), SLES_12_SP3), LOG) == NOT_APPLICABLE


@pytest.mark.parametrize("lacking", [NO_AZURE, NO_RELEASE])
def test_without_the_cache_setting_or_the_release_it_is_not_evaluated(lacking):
    assert rule.result(old(), LOG, **lacking) == NOT_EVALUATED
