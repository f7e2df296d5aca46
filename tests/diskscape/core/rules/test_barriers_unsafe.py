import pytest

from tests.support.judging import LOG, ase, cached
from tests.support.rule_checks import (
    BACKUPS,
    HOME,
    NO_AZURE,
    NO_RELEASE,
    NOT_APPLICABLE,
    NOT_EVALUATED,
    PASSED,
    RHEL_7,
    RHEL_8,
    SLES_12_SP3,
    SLES_15_SP1,
    RuleCheck,
    in_fstab,
    in_mount_table,
    on_release,
)

rule = RuleCheck("barriers-unsafe")


def write_cached(release=SLES_12_SP3):
    return on_release(cached(ase(), "ReadWrite", 1), release)


@pytest.mark.parametrize(
    ("release", "fs_type", "option"),
    [(SLES_12_SP3, "xfs", "nobarrier"), (RHEL_7, "xfs", "nobarrier"), (RHEL_8, "ext4", "barrier=0")],
)
def test_barriers_off_over_a_write_cache_are_critical(release, fs_type, option):
    assert rule.found(in_mount_table(write_cached(release), HOME, fs_type, f"rw,{option}")) == [("critical", HOME, [1])]


def test_the_option_counts_while_it_is_only_in_fstab():
    assert "from the next mount" in rule.finding(in_fstab(write_cached(), HOME, options="nobarrier")).observed


def test_a_volume_with_mounts_beneath_it_is_mounted_again_by_a_restart():
    below = in_mount_table(on_release(cached(ase(), "ReadWrite", 8), RHEL_7), BACKUPS, options="rw,nobarrier")

    assert "Restart the VM." in rule.finding(in_mount_table(write_cached(), HOME, options="rw,nobarrier")).fix_steps
    assert f"sudo umount {BACKUPS} && sudo mount {BACKUPS}" in rule.finding(below).fix


def test_it_passes_with_barriers_on_or_without_a_write_cache():
    assert rule.result(write_cached(), HOME) == PASSED
    assert rule.result(in_mount_table(write_cached(), LOG, options="rw,nobarrier"), LOG) == PASSED


def test_it_does_not_apply_where_the_kernel_ignores_the_option():
    assert rule.result(in_fstab(write_cached(SLES_15_SP1), HOME, options="nobarrier"), HOME) == NOT_APPLICABLE


@pytest.mark.parametrize("lacking", [NO_AZURE, NO_RELEASE, {"without": ["fstab.txt"]}])
def test_missing_evidence_does_not_cure_it(lacking):
    assert rule.result(in_fstab(write_cached(), HOME, options="nobarrier"), HOME, **lacking) == NOT_EVALUATED
