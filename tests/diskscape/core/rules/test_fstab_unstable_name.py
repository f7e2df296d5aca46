import pytest

from tests.support.judging import LOG, ase
from tests.support.rule_checks import (
    BACKUPS,
    NOT_APPLICABLE,
    NOT_EVALUATED,
    PASSED,
    RuleCheck,
    application_server,
    edited,
    in_fstab,
)

rule = RuleCheck("fstab-unstable-name")


@pytest.mark.parametrize("source", ["/dev/sdc", "/dev/sdab1", "/dev/nvme0n3", "/dev/nvme0n3p1"])
def test_a_kernel_name_warns(source):
    assert rule.found(in_fstab(ase(), BACKUPS, source)) == [("warning", BACKUPS, [8])]


def test_swap_is_reported_on_the_host():
    assert rule.found(edited(ase(), "fstab.txt", r"\Z", "/dev/sdb2 none swap sw 0 0\n")) == [("warning", None, [])]


def test_the_temporary_disk_gets_a_link_since_its_uuid_changes():
    machine = ase()
    machine.mount("/mnt", machine.partition(machine.resource_disk))

    assert "resource-part1" in rule.finding(in_fstab(machine, "/mnt", "/dev/sdb1")).fix


@pytest.mark.parametrize("source", ["UUID=1234", "LABEL=log", "/dev/sdvg/log", "/dev/disk/azure/scsi1/lun8"])
def test_a_stable_name_passes(source):
    assert rule.result(in_fstab(ase(), BACKUPS, source), BACKUPS) == PASSED


def test_it_does_not_apply_on_nfs():
    assert rule.result(application_server(), "/sapmnt/PRD") == NOT_APPLICABLE


@pytest.mark.parametrize("subject", [LOG, "host"])
def test_without_fstab_it_is_not_evaluated(subject):
    assert rule.result(ase(), subject, without=["fstab.txt"]) == NOT_EVALUATED
