import pytest

from tests.support.judging import LOG, ase
from tests.support.rule_checks import NO_DEVICE_TREE, NOT_APPLICABLE, NOT_EVALUATED, PASSED, RuleCheck, db2, in_fstab

rule = RuleCheck("fstab-nofail")


def test_a_data_disk_s_line_without_it_is_a_note():
    assert rule.found(in_fstab(ase(), LOG, options="defaults")) == [("info", LOG, [])]


@pytest.mark.parametrize("options", ["defaults,nofail", "noauto"])
def test_a_line_that_cannot_stop_the_boot_passes(options):
    assert rule.result(in_fstab(ase(), LOG, options=options), LOG) == PASSED


@pytest.mark.parametrize("mount", ["/", "/sapmnt/PRD"])
def test_it_does_not_apply_to_the_os_disk_or_nfs(mount):
    assert rule.result(in_fstab(db2(), mount, options="defaults"), mount) == NOT_APPLICABLE


def test_without_fstab_or_the_kind_of_disk_it_is_not_evaluated():
    assert rule.result(ase(), LOG, without=["fstab.txt"]) == NOT_EVALUATED
    assert rule.result(in_fstab(ase(), LOG, options="defaults"), LOG, **NO_DEVICE_TREE) == NOT_EVALUATED
