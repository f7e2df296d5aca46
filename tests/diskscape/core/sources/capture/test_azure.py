import json
import random
from dataclasses import replace

import pytest

from diskscape.core.sources.capture import Capture
from diskscape.core.sources.capture.assembly import assemble
from diskscape.core.sources.evidence import read_evidence
from diskscape.core.sources.secrets import without_secrets

GROUP = "/subscriptions/s/resourceGroups/rg/providers"


def vm(number, **changes):
    name = f"vm{number}"
    disk = {"lun": 0, "caching": "None", "toBeDetached": False}
    return {
        "id": f"{GROUP}/Microsoft.Compute/virtualMachines/{name}",
        "name": name,
        "vmId": f"0000000{number}-aaaa-4bbb-8ccc-000000000000",
        "zones": ["2"],
        "tags": {"password": "hunter2"},
        "hardwareProfile": {"vmSize": "Standard_M64s"},
        "osProfile": {"computerName": f"db0{number}"},
        "storageProfile": {
            "dataDisks": [disk | {"managedDisk": {"id": f"{name}-d0", "storageAccountType": "Premium_LRS"}}],
            "osDisk": {"osType": "Linux", "caching": "ReadWrite"},
        },
    } | changes


def metadata(number):
    storage = vm(number)["storageProfile"]
    disks = [{"lun": "0", "caching": "ReadWrite", "managedDisk": storage["dataDisks"][0]["managedDisk"]}]
    return json.dumps(
        {"resourceId": vm(number)["id"], "vmSize": "Standard_M64s", "storageProfile": storage | {"dataDisks": disks}}
    )


def run(command, document):
    return f"me@laptop:~$ {command}\n{json.dumps(document, indent=2)}\n"


def read(pasted, **files):
    capture = assemble({name.replace("_", "."): text for name, text in files.items()}, pasted)
    evidence, stored = read_evidence(capture), without_secrets(capture)
    assert read_evidence(stored).arm == (evidence.arm and replace(evidence.arm, tags=(), computer_name=None))
    assert read_evidence(stored).netapp.rows == evidence.netapp.rows
    assert "hunter2" not in str(stored)
    return evidence


THREE = [vm(1), vm(2), vm(3)]


@pytest.mark.parametrize(
    "files",
    [
        {"hostname_txt": "DB02.example.com"},
        {"hostname_txt": "vm2"},
        {"hostname_txt": "db01", "imds_json": metadata(2)},
        {"hostname_txt": "db01", "dmi-uuid_txt": "02000000-AAAA-BB4B-8CCC-000000000000"},
    ],
)
def test_the_host_s_vm_is_picked_from_a_list_in_any_order(files):
    chance = random.Random(13)
    for _ in range(3):
        listed = chance.sample(THREE, 3)
        for evidence in (
            read(run("az vm list -d", listed), **files),
            read(run("az rest --url URL", {"value": listed}), **files),
            read("", **files, **{"azure-vm_json": json.dumps(listed)}),
            read("", **files, vms_json=json.dumps(listed)),
        ):
            assert (evidence.arm.name, evidence.arm.zone, evidence.problems) == ("vm2", "2", {})


def test_the_only_entry_is_the_vm():
    assert read(run("az vm list", [vm(1)]), hostname_txt="other").arm.name == "vm1"


@pytest.mark.parametrize(
    ("listed", "files", "cause"),
    [
        (THREE, {}, "nothing shows which host this is"),
        (THREE, {"hostname_txt": "db09"}, "none of them have the name db09"),
        (THREE, {"hostname_txt": "db01", "imds_json": metadata(9)}, "none of them have the resource id"),
        ([vm(1), vm(2, osProfile={"computerName": "db01"})], {"hostname_txt": "db01"}, "2 of them have the name"),
        ([each["storageProfile"] for each in THREE], {"hostname_txt": "db01"}, "none of them"),
        ([each["storageProfile"]["dataDisks"] for each in THREE], {"hostname_txt": "db01"}, "none of them"),
        ([[], vm(1)["storageProfile"]["dataDisks"]], {"hostname_txt": "db01"}, "none of them"),
    ],
)
def test_a_list_that_leaves_doubt_is_refused_with_the_cause(listed, files, cause):
    evidence = read(run("az vm list", listed), **files)

    assert evidence.arm is None and cause in evidence.problems["azure-vm.json"]


STORAGE = vm(1)["storageProfile"]
SHOW = "az vm show -g rg -n vm1 --query"


def test_what_a_query_does_not_show_is_unknown_and_several_add_up():
    disks = run(f"{SHOW} storageProfile.dataDisks", STORAGE["dataDisks"])
    rest = run(f"{SHOW} storageProfile.osDisk", STORAGE["osDisk"]) + run(f"{SHOW} hardwareProfile", {"vmSize": "M"})

    part, others, whole = read(disks).arm, read(rest).arm, read(disks + rest).arm

    assert (part.name, part.resource_group, part.size, part.os_disk) == ("vm1", "rg", None, None)
    assert others.data_disks is None
    assert (whole.size, whole.os_disk.caching, whole.data_disks) == ("M", "ReadWrite", part.data_disks)


@pytest.mark.parametrize("branch", [STORAGE, STORAGE["dataDisks"], [{"lun": 0, "caching": "None"}]])
def test_the_metadata_tells_what_a_query_leaves_out(branch):
    arm = read("", disks_json=json.dumps(branch), imds_json=metadata(1)).arm

    assert (arm.size, [(disk.caching, disk.storage_type) for disk in arm.data_disks]) == (
        "Standard_M64s",
        [("None", "Premium_LRS")],
    )


def test_the_disks_of_another_vm_are_not_taken_for_this_one_s():
    evidence = read(run(f"{SHOW} storageProfile", STORAGE), imds_json=metadata(2))

    assert evidence.arm is None and "another VM" in evidence.problems["azure-vm.json"]


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("\"storageProfile.dataDisks[?caching=='None']\"", "some data disks"),
        ("storageProfile.dataDisks[:1]", "some data disks"),
        ("'storageProfile.dataDisks[].{lun:lun,managedDisk:managedDisk}'", "writeAcceleratorEnabled"),
    ],
)
def test_a_query_whose_answer_would_mislead_is_refused(query, cause):
    evidence = read(run(f"{SHOW} {query}", STORAGE["dataDisks"]))

    assert evidence.arm is None and cause in evidence.problems["azure-vm.json"]


def test_a_table_is_refused_with_the_cure():
    assert "--output json" in read("$ az vm list -o table\nName  Location\nvm1   x\n").problems["azure-vm.json"]


def test_a_list_that_is_cut_anywhere_never_gives_another_vm():
    text = run("az vm list", THREE)
    for end in random.Random(13).sample(range(len(text) - 3), 25):
        assert read(text[:end], hostname_txt="db03").arm is None


def volume(name, rate=64.0):
    return {
        "id": f"{GROUP}/Microsoft.NetApp/netAppAccounts/a/capacityPools/p/volumes/{name}",
        "creationToken": name,
        "serviceLevel": "Ultra",
        "usageThreshold": 1 << 40,
        "actualThroughputMibps": rate,
        "mountTargets": [{"ipAddress": "10.0.0.4", "smbServerFqdn": "hunter2"}],
        "provisioningState": "Succeeded",
        "tags": {"password": "hunter2"},
        "zones": ["1"],
    }


def rates(evidence):
    return {share.path: share.bytes_per_s >> 20 for share in evidence.netapp.rows}, evidence.problems


def test_the_volumes_of_several_pools_are_joined_and_the_latest_word_counts():
    pasted = (
        run("az netappfiles volume list -p one", [volume("data"), volume("log")])
        + run("az netappfiles volume list -p empty", [])
        + run("az rest --url URL", {"value": [{"id": "shared", "properties": volume("shared")}]})
        + run("az netappfiles volume show -n log", volume("log", 256))
    )
    files = {"azure-netapp_json": json.dumps([volume("log", 1)]), "pool2_json": json.dumps([volume("backup")])}

    assert rates(read(pasted, **files)) == ({"data": 64, "log": 256, "shared": 64, "backup": 64}, {})


def test_two_files_that_differ_about_a_volume_are_refused():
    found, problems = rates(read("", a_json=json.dumps(volume("log")), b_json=json.dumps(volume("log", 1))))

    assert not found and "two files differ" in problems["azure-netapp.json"]


def test_a_list_with_more_pages_is_incomplete():
    evidence = read(run("az rest --url URL", {"value": [volume("log")], "nextLink": "https://next"}))

    assert evidence.netapp.rows and "more pages" in evidence.problems["azure-netapp.json"]


def test_only_the_live_settings_for_nfs_are_stored():
    pasted = (
        "db01:~ # sysctl -a\nkernel.hostname = hunter2\nnet.ipv4.tcp_fastopen_key = hunter2\nnet.core.rmem_max = 1\n"
        "sysctl: reading key x\nnet.ipv4.tcp_rmem = 1\t2\t3\n"
        "db01:~ # sysctl net.core.rmem_max\nnet.core.rmem_max = 2\n"
        "db01:~ # cat /etc/sysctl.d/91-netapp.conf\nnet.core.rmem_max = 3\n"
    )

    assert without_secrets(assemble({}, pasted)).files["sysctl.txt"] == (
        "net.core.rmem_max = 2\nnet.ipv4.tcp_rmem = 1 2 3\n"
    )


def test_asm_headers_and_the_zone_are_stored():
    files = {
        "asm-headers.json": '{"disks": [{"device": "sdc1", "group": "DATA", "status": 3}]}',
        "imds.json": '{"vmId": "a", "zone": "3"}',
    }

    stored = read_evidence(without_secrets(assemble(files)))

    assert (stored.asm_headers, stored.imds.zone) == (read_evidence(Capture(files)).asm_headers, "3")
    assert stored.asm_headers.rows


@pytest.mark.parametrize(("name", "is_used"), [("db02", False), ("vm-DB2", False), ("vm-db1", True), ("azweu7", True)])
def test_a_vm_that_is_named_like_the_host_but_for_its_number_is_another(name, is_used):
    evidence = read(run("az vm show -g rg -n x", vm(1, name=name)), hostname_txt="db01.example.com")

    assert (evidence.arm is not None, "azure-vm.json" not in evidence.problems) == (is_used, is_used)
