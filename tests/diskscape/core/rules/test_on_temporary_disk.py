import pytest

from tests.support.judging import LOG, ase, found, result

RULE = "on-temporary-disk"


@pytest.mark.parametrize(
    ("area", "severity"), [("saplog_2", "critical"), ("backups", "critical"), ("sybtemp", "warning")]
)
def test_the_severity_by_area(area, severity):
    machine = ase()
    machine.mount(f"/sybase/PRD/{area}", machine.partition(machine.resource_disk))

    assert found(machine) == [(RULE, severity, f"/sybase/PRD/{area}", [])]


def test_the_resource_disk_s_own_mount_is_no_fault():
    machine = ase()
    machine.mount("/mnt/resource", machine.partition(machine.resource_disk))

    assert (result(machine, RULE, "/mnt/resource"), result(machine, RULE, LOG)) == ("not-applicable", "passed")


def test_an_unmapped_disk_may_be_the_temporary_one():
    assert result(ase(), RULE, LOG, without=["azure-links.txt", "imds.json"]) == "not-evaluated"
