import json
import shlex

import pytest

from diskscape.cli.files import read_capture
from diskscape.core.sources.capture import Capture
from diskscape.core.sources.capture.assembly import assemble
from diskscape.core.sources.capture.commands import understand
from diskscape.core.sources.commands import SOURCES, command_block
from diskscape.core.views.inventory import doubt_about_vm, inventory
from diskscape.demo import arm_bodies, outputs
from tests.support.judging import FIXTURES, ase

PASTED_BLOCK = FIXTURES / "lab/db2-grown/typed/block.txt"


def needed(capture):
    return {each.name: each.state for each in inventory(capture) if each.needed}


def test_four_outputs_are_needed():
    assert needed(Capture({})) == dict.fromkeys(["lsscsi.txt", "lvs.txt", "mount.txt", "imds.json"], "missing")


def test_each_file_has_its_state_and_az_stands_in_for_the_metadata():
    files = {
        "lsscsi.txt": "rubbish",
        "lvs.txt": "LV VG LSize\nlog vg 1.00g",
        "mount.txt": "/dev/md0 on / type xfs (rw)\n/dev/mapper/vg-log on /log type xfs (rw)",
        "azure-vm.json": json.dumps(arm_bodies.vm(ase())),
    }

    assert needed(Capture(files)) == {
        "lsscsi.txt": "unreadable",
        "lvs.txt": "partial",
        "mount.txt": "recognised",
        "azure-vm.json": "recognised",
        "mdstat.txt": "missing",
    }


def test_every_advised_command_is_understood_as_whole():
    for source in SOURCES:
        command = understand(source.typed)
        assert (command.kind, command.doubt) == (source.kind, None)
        assert (shlex.quote(source.command) in command_block()) == source.on_the_vm


def test_what_the_block_prints_in_a_terminal_is_recognised():
    states = {each.name: each.state for each in inventory(read_capture(PASTED_BLOCK))}

    lacking = {name for name, state in states.items() if state != "recognised"}
    assert lacking == {
        *("imds.json", "azure-vm.json", "azure-netapp.json", "mdstat.txt", "sapservices.txt", "dmi-uuid.txt"),
        *("pacemaker-filesystems.json", "sysctl.txt", "boot.txt"),
    }


@pytest.mark.parametrize(("mount", "is_needed"), [("/hana/log", True), ("/hana/shared", False)])
def test_netapp_s_facts_are_needed_only_for_data_or_log_on_nfs(mount, is_needed):
    files = {"mount.txt": f"/dev/sda1 on / type xfs (rw)\n10.0.0.4:/vol on {mount} type nfs4 (rw)\n"}

    assert ("azure-netapp.json" in needed(Capture(files))) == is_needed


def test_a_paste_that_ends_inside_the_block_is_partial():
    text = PASTED_BLOCK.read_text()

    assert set(assemble({}, text[: text.index("/dev/mapper/logvg-log_dir on")]).errors) == {"mount.txt", "the paste"}


def test_nvme_disks_need_the_long_form_of_lsscsi():
    files = {
        "lsscsi.txt": "[N:0:0:1] disk MSFT NVMe Accelerator v1.0__1 /dev/nvme0n1\n"
        "[N:0:0:2] disk MSFT NVMe Accelerator v1.0__7 /dev/nvme0n2\n",
        "mount.txt": "/dev/nvme0n1p1 on / type xfs (rw)\n/dev/nvme0n2 on /hana/log type xfs (rw)\n",
        "imds.json": json.dumps(arm_bodies.imds(ase())),
    }

    assert needed(Capture(files)) == {"lsscsi.txt": "partial", "mount.txt": "recognised", "imds.json": "recognised"}


def test_the_links_are_needed_only_where_scsi_addresses_leave_doubt():
    files = {name: outputs.capture(ase())[name] for name in ("lsscsi.txt", "lvs.json", "mount.txt", "imds.json")}
    one_disk_lost = "".join(line for line in files["lsscsi.txt"].splitlines(True) if ":0:0:6]" not in line)

    assert "azure-links.txt" not in needed(Capture(files))
    assert needed(Capture(files | {"lsscsi.txt": one_disk_lost}))["azure-links.txt"] == "missing"


@pytest.mark.parametrize(
    ("vm", "is_doubted"), [("db01", False), ("vm-DB01-weu", False), ("app01", True), ("db01b", True)]
)
def test_a_vm_of_another_name_is_doubted_unless_the_host_describes_it_too(vm, is_doubted):
    files = {"hostname.txt": "db01.example.com", "azure-vm.json": json.dumps(arm_bodies.vm(ase(vm)))}

    assert bool(doubt_about_vm(Capture(files))) == is_doubted
    assert doubt_about_vm(Capture(files | {"imds.json": json.dumps(arm_bodies.imds(ase(vm)))})) is None
