"""What is harmless raises nothing, in a plan or in a VM that only Azure has seen."""

import json

import pytest

from diskscape.core.sources.terraform.attributes import VMS
from diskscape.demo.terraform import LATER, resource_change, resources_of
from tests.diskscape.core.test_terraform import REPLACED, check, codes
from tests.support.judging import ase, judged


def alarms_of(name, disks, size="Standard_E32ds_v5", os_type="Linux", tags=None):
    """Each disk is its name, its size and its cache setting."""
    premium = {"managedDisk": {"storageAccountType": "Premium_LRS"}}
    data_disks = [
        {"lun": lun, "name": disk, "diskSizeGb": gib, "caching": caching, **premium}
        for lun, (disk, gib, caching) in enumerate(disks)
    ]
    storage = {"osDisk": {"osType": os_type, "caching": "ReadWrite", **premium}, "dataDisks": data_disks}
    vm = {"name": name, "tags": tags, "hardwareProfile": {"vmSize": size}, "storageProfile": storage}
    faults = ((rule, each.fault) for rule, each in judged({"azure-vm.json": json.dumps(vm)}) if each.fault)
    return [(rule, [disk.lun for disk in fault.disks]) for rule, fault in faults if fault.severity != "info"]


@pytest.mark.parametrize(
    ("log", "is_log"), [("vm1log01", True), ("vm1-PRDLog01", True), ("vm1-var-log", False), ("auditlog", False)]
)
def test_only_the_log_of_a_database_is_taken_for_one(log, is_log):
    found = alarms_of("vm1", [("sapdata", 512, "ReadOnly"), (log, 128, "ReadOnly")], tags={"SID": "PRD"})

    assert found == [("cache-setting", [1])] * is_log


def test_the_framework_s_small_sql_server_raises_no_warning():
    disks = [("sap00", 64, "ReadWrite"), *((f"data0{n}", 256, "None") for n in range(8)), ("log00", 512, "None")]

    assert alarms_of("PRD-WEEU-SAP01-X00_x00db00w0abc", disks, "Standard_E8ds_v4", "Windows") == []


def test_a_new_jump_host_does_not_stop_a_plan():
    values = {"id": LATER, "name": "jump", "size": "Standard_B2s", "os_disk": [{"caching": "ReadOnly"}]}

    found = check(ase(), None, resource_change(VMS[0], "jump", None, values), disk8={"disk_size_gb": 3000})

    assert (found.result, found.not_checked) == ("passed", [f"{VMS[0]}.jump"])


def test_another_vm_that_is_replaced_leaves_no_doubt_about_this_one():
    other = resources_of(ase("other"), {"vm": REPLACED, "lun6": {"virtual_machine_id": LATER, **REPLACED}})

    found = check(ase(), None, *other)

    assert (found.result, codes(found.unknown)) == ("unrelated", [])
