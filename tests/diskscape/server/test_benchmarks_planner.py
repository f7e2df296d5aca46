import re
import subprocess
from contextlib import closing

import pytest

from tests.support.judging import DATA, LOG, ase, edited_imds, hana
from tests.support.site import Site


@pytest.fixture
def site(tmp_path):
    """The planner only reads, so one database will do."""
    with closing(Site(data_dir=tmp_path)) as site:
        yield site


def plan(site, host=None, mount=DATA, **design):
    return site.do(
        "GET", "/planner", params=design | ({"host_id": host, "mount": mount} if host else {}), role="viewer"
    )


def test_unchanged_it_has_the_ceiling_that_the_host_shows(site):
    host = site.report(ase(size="Standard_E8s_v3"))
    [shown] = [each["ceiling"] for each in site.get(f"/hosts/{host}")["topology"]["volumes"] if each["mount"] == DATA]

    planned = plan(site, host)

    assert planned["present"]["ceiling"] == shown
    assert planned["planned"]["ceiling"]["summary"] == shown["summary"]
    assert (planned["planned"]["bytes_per_s"], planned["planned"]["binding"]) == (128e6, ["vm-cached-throughput"])


def test_the_next_volume_takes_free_luns_and_names(site):
    machine = ase()
    machine.attach(1, 64)

    commands = plan(site, site.report(machine), count=2)["commands"]

    assert re.findall(r"--lun (\w+) --caching ReadOnly", commands["az"]) == ["10", "11"]
    assert "disks=(/dev/disk/azure/scsi1/lun10 /dev/disk/azure/scsi1/lun11)" in commands["host"]
    assert "lvcreate -i 2 -I 128k -l 100%PVS -n lv_sapdataPRD_2 vg_sapdata " in commands["host"]
    assert (commands["mount"], commands["notes"]) == ("/sybase/PRD/sapdata_2", [])


def test_nvme_disks_go_by_their_own_links_and_provisioned_ones_get_their_figures(site):
    machine = ase(nvme=True, size="Standard_E16ds_v6")

    commands = plan(site, site.report(machine), disk="PremiumV2", count=1, iops=9000, mbps=400)["commands"]

    assert "disks=(/dev/disk/azure/data/by-lun/9)" in commands["host"] and "vgcreate" in commands["host"]
    assert "--caching None" in commands["az"] and "--disk-iops-read-write 9000" in commands["az"]


def test_ultra_disks_come_with_what_the_vm_needs_for_them(site):
    commands = plan(site, site.report(ase()), disk="Ultra", count=1)["commands"]

    assert "Ultra compatibility" in commands["notes"][-1]


def test_no_lun_is_guessed_without_azure_facts(site):
    for commands in (plan(site)["commands"], plan(site, site.report(ase(), without=["imds.json"]))["commands"]):
        assert re.findall(r"lun ?\d", commands["az"] + commands["host"]) == []
        assert "Replace the words in capitals" in commands["notes"][0]


def test_a_name_from_the_host_cannot_add_a_command(site):
    machine = ase()
    machine.mounts[DATA].lv = "lv;reboot"
    machine.mount("/sybase/PRD/$(reboot)", machine.partition(machine.attach(1, 64)[0]))
    host = site.report(machine, files=edited_imds(machine, lambda vm: vm.update(name="x; reboot")))

    assert "reboot" not in str(plan(site, host)["commands"])
    assert plan(site, host, "/sybase/PRD/$(reboot)")["commands"] is None


@pytest.mark.parametrize(("start", "called"), [(b"", "mkdir pvcreate vgextend lvcreate"), (b"raw device", "")])
def test_the_commands_stop_at_a_disk_that_is_not_blank_and_at_any_failure(site, tmp_path, start, called):
    script = plan(site, site.report(ase()), count=1)["commands"]["host"]
    (tmp_path / "lun9").write_bytes(start.ljust(16 << 20, b"\0"))
    programs = ["mkdir", "pvcreate", "vgextend", "lvcreate", "mkfs.xfs", "mount", "chown", "chmod"]
    stand_ins = "".join(f"{name}() {{ echo {name}; [ {name} != lvcreate ]; }}\n" for name in programs)
    script = script.replace("/dev/disk/azure/scsi1", str(tmp_path)).replace("/etc/", f"{tmp_path}/")

    ran = subprocess.run(["bash", "-c", stand_ins + script], capture_output=True, text=True)

    assert (ran.returncode, ran.stdout.split()) == (1, called.split())


@pytest.mark.parametrize(
    ("design", "cause"),
    [
        ({"count": 60}, "takes 64 data disks, and it would have 69"),
        ({"count": 6}, "Write Accelerator on 8 disks, and 9 would have it"),
        ({"disk": "PremiumV2", "iops": 3000, "mbps": 1000}, "needs at least 4,000 IOPS"),
        ({"stripe_kib": 48}, "power of two"),
    ],
)
def test_what_cannot_be_built_gets_no_commands(site, design, cause):
    planned = plan(site, site.report(hana()), "/hana/log", **design)

    assert (planned["commands"], cause in " ".join(planned["obstacles"])) == (None, True)


def test_a_cache_setting_that_would_be_a_finding_is_pointed_out(site):
    [remark] = plan(site, site.report(hana()), "/hana/log", caching="ReadOnly")["remarks"]

    assert "a warning finding on the new volume: Host cache is ReadOnly under HANA log" in remark


def test_a_smaller_size_names_what_it_does_to_the_present_volumes_and_an_nvme_size_gets_its_own_links(site):
    host = site.report(ase())

    assert f"finding on {DATA}: " in " ".join(plan(site, host, vm_size="Standard_E8s_v3")["remarks"])
    assert "scsi1" not in plan(site, host, vm_size="Standard_E64ds_v6")["commands"]["host"]


@pytest.mark.parametrize(
    ("mount", "following"),
    [
        ("/hana/data/HN1", "/hana/data/HN1_2"),
        ("/usr/sap/HN1/HDB00", "/usr/sap/HN1/HDB00_2"),
        ("/db2", "/db2_2"),
        ("/hana/data/HN1/mnt00001", "/hana/data/HN1/mnt00002"),
        ("/oracle/HN1/sapdata9", "/oracle/HN1/sapdata10"),
    ],
)
def test_only_a_counter_is_counted_up_and_never_a_sid(site, mount, following):
    machine = ase()
    machine.mount(mount, machine.lv("vg_HN1/lv_HN1", machine.attach(1, 1024)))

    commands = plan(site, site.report(machine), mount)["commands"]

    assert (commands["mount"], "-n lv_HN1_2 " in commands["host"]) == (following, True)


def test_a_new_log_does_not_inherit_a_wrong_cache_setting(site):
    machine = ase()
    for disk in machine.disks:
        disk.caching = "ReadWrite"

    planned = plan(site, site.report(machine), LOG)

    assert (set(re.findall(r"--caching (\w+)", planned["commands"]["az"])), planned["remarks"]) == ({"None"}, [])


def test_a_figure_is_called_unknown_only_if_it_is(site):
    machine = ase(size="Standard_E32s_v3")
    known = plan(site, site.report(machine), count=6)
    assert (known["planned"]["unknown"], known["present"]["unknown"]) == (None, None)

    for disk in machine.disks:
        if disk.lun is not None:
            disk.sku, disk.caching = "PremiumV2_LRS", "None"
    planned = plan(site, site.report(machine), disk="P30")

    assert planned["present"]["unknown"] and "present disks are not known" in planned["remarks"][-1]
