import json

import pytest

from tests.support.judging import LOG, ase, found, result
from tests.support.rule_checks import edited

RULE = "on-temporary-disk"
LOCAL_NVME = {
    "name": "nvme1n1",
    "type": "disk",
    "model": "Microsoft NVMe Direct Disk v2",
    "mountpoint": "/sybase/PRD/saplog_2",
}


@pytest.mark.parametrize(
    ("area", "severity"), [("saplog_2", "critical"), ("backups", "critical"), ("sybtemp", "warning")]
)
def test_the_severity_by_area(area, severity):
    machine = ase()
    machine.mount(f"/sybase/PRD/{area}", machine.partition(machine.resource_disk))

    assert found(machine) == [(RULE, severity, f"/sybase/PRD/{area}", [])]


def test_a_local_nvme_disk_is_temporary_too():
    files = edited(ase(nvme=True), "lsblk.json", r'"blockdevices": \[', rf"\g<0>{json.dumps(LOCAL_NVME)},")
    files = edited(files, "mount.txt", r"\Z", f"/dev/nvme1n1 on {LOCAL_NVME['mountpoint']} type xfs (rw)\n")

    assert found(files) == [(RULE, "critical", "/sybase/PRD/saplog_2", [])]


def test_the_resource_disk_s_own_mount_is_no_fault():
    machine = ase()
    machine.mount("/mnt/resource", machine.partition(machine.resource_disk))

    assert (result(machine, RULE, "/mnt/resource"), result(machine, RULE, LOG)) == ("not-applicable", "passed")


def test_an_unmapped_disk_may_be_the_temporary_one():
    assert result(ase(), RULE, LOG, without=["azure-links.txt", "imds.json"]) == "not-evaluated"
