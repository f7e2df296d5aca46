"""Each obstacle on a host that shows it, beside a host that does not."""

import json
import random
import subprocess
from dataclasses import replace
from datetime import timedelta

import pytest

from diskscape.core.change.effect import effect_of
from diskscape.core.model.azure import ArmReading
from diskscape.core.model.change import Change
from diskscape.core.model.load import LoadHistory, Use
from diskscape.core.readiness.plans import to_nvme, to_premium_v2
from diskscape.core.readiness.verdicts import nvme_verdict, premium_v2_verdicts
from diskscape.core.sources.capture.transcript import BLOCK_PROMPT, outputs_in
from diskscape.core.sources.linux.boot import BOOT_COMMAND, parse_boot
from diskscape.core.sources.parsing import Unreadable
from diskscape.demo import arm_bodies, layouts, outputs
from diskscape.demo.machine import Machine
from diskscape.server.azure import convert
from tests.diskscape.core.test_terraform import check
from tests.support.judging import DATA, LOG, ase, hana, judged
from tests.support.site import START

BOOT, FSTAB = (outputs.capture(ase())[name] for name in ("boot.txt", "fstab.txt"))
CIB, ISCSI = "/var/lib/pacemaker/cib/cib.xml", "/dev/disk/by-id/scsi-36001405afb0ba8d"
SHARED = "/dev/disk/by-id/scsi-3600224804208a67"


def swept(machine, lun=None, properties=None, **options):
    """`properties` are added to the resource of one disk."""
    bodies = arm_bodies.disks(machine)
    bodies[0 if lun is None else lun + 1]["properties"] |= properties or {}
    vm = convert.with_disks(convert.read_vm(arm_bodies.vm(machine)), convert.by_id(bodies))
    return judged(machine, arm=ArmReading(vm, START, START, START + timedelta(hours=1)), **options).inputs


def codes(verdict):
    return verdict.state, [each.code for each in verdict.obstacles]


def boot(old, new=None):
    return {"boot.txt": BOOT.replace(old, new) if new is not None else BOOT.replace("end:", f"{old}\nend:")}


def release(name, version):
    return {"os-release.txt": f'NAME="{name}"\nID="{name}"\nVERSION_ID="{version}"\n'}


def fstab(source, options="defaults"):
    return {"fstab.txt": f"{FSTAB}{source} /more xfs {options} 0 0\n"}


def cluster(device):
    return {"pacemaker-filesystems.json": json.dumps({"resources": [{"device": device, "directory": "/usr/sap/X"}]})}


def lvm(*patterns, name="filter"):
    return boot(f"lvm: {name}={json.dumps(patterns, separators=(',', ':'))}")


@pytest.mark.parametrize(
    ("code", "shows", "clean"),
    [
        ("generation", boot("uefi", "bios"), {}),
        ("release", release("sles", "12.5"), release("sles", "15.4")),
        ("release", release("sles_sap", "15.2"), release("sles_sap", "15.3")),
        ("release", release("rhel", "8.4"), release("rhel", "7.9")),
        ("release", release("ol", "8.4"), release("ol", "8.10")),
        ("drivers", boot(" nvme-core", ""), boot("nvme nvme-core", "/nvme.ko /nvme-core.ko")),
        ("drivers", boot("drivers: 6.4.0 nvme nvme-core"), boot("drivers: 6.4.0 nvme nvme-core pci-hyperv")),
        ("timeout", boot("timeout: /boot/grub2/grub.cfg 240\n", ""), boot("/boot/grub2/grub.cfg", "/proc/cmdline")),
        ("timeout", boot("cfg 240", "cfg 30\ntimeout: /proc/cmdline 240"), boot("timeout: /proc/cmdline 30")),
        ("timeout", boot("timeout: /etc/udev/a.rules 30000"), boot("cfg 240", "cfg 30\ntimeout: /a.rules 240000")),
        ("fstab", fstab("/dev/sdc1", "nofail"), fstab("UUID=1234")),
        ("fstab", fstab("/dev/disk/azure/scsi1/lun3-part1"), fstab("/dev/disk/azure/data/by-lun/3")),
        ("fstab", fstab(SHARED), fstab(ISCSI)),
        ("fstab", fstab("/dev/disk/by-path/acpi-VMBUS:01-vmbus-f8b3-lun-0"), fstab("/dev/disk/by-path/ip-a-lun-0")),
        ("fstab", fstab("/dev/mapper/3600224804208a67"), fstab("/dev/mapper/36001405afb0ba8d")),
        ("fstab", fstab("UUID=1234", "logdev=/dev/sdd1"), fstab("/dev/sdbvg/lv")),
        ("lvm-filter", lvm("a|/dev/disk/azure/|", "r|.*|"), lvm("a|^/dev/md|", "r|.*|")),
        ("lvm-filter", lvm("a|^/dev/s.*|", "r|.*|"), lvm("r|/dev/.*/by-path/.*|", "r|/dev/cdrom|")),
        ("temporary-disk", fstab("/dev/disk/azure/resource"), fstab("/dev/disk/cloud/azure_resource", "nofail")),
        ("cluster", cluster("/dev/sdd"), cluster("/dev/vg/lv")),
        ("cluster", cluster(SHARED) | boot(f"path: {CIB} {SHARED}"), boot(f"path: {CIB} {ISCSI}")),
        ("cluster", boot(f"path: /etc/sysconfig/sbd {SHARED}"), boot(f"path: /etc/sysconfig/sbd {ISCSI}")),
        ("scsi-path", boot("path: /proc/cmdline /dev/sda2"), boot("path: /proc/cmdline /dev/disk/by-uuid/12")),
        ("lvm-filter", lvm("a|^/dev/sd.*|", "r|.*|"), lvm("a|^/dev/sd.*|", "a|^/dev/nvme|", "r|.*|")),
        ("lvm-filter", lvm("r|nvme|", name="global_filter"), lvm("r|/dev/cdrom|", "a|.*/|")),
        ("lvm-devices", boot("lvm: use_devicesfile=1\nlvm: ids=4"), boot("lvm: use_devicesfile=1\nlvm: ids=0")),
        ("udev", boot("udev: /etc/udev/rules.d/99-asm.rules:3"), boot("udev: /etc/x/66-azure-storage.rules:9")),
    ],
)
def test_each_obstacle_to_nvme_in_linux(code, shows, clean):
    assert codes(to_nvme(judged(ase(), files=shows).inputs).verdict) == ("blocked", [code])
    assert codes(to_nvme(judged(ase(), files=clean).inputs).verdict) == ("ready", [])


def test_an_ephemeral_os_disk_blocks_both_migrations():
    metadata = json.loads(outputs.capture(ase())["imds.json"])
    metadata["compute"]["storageProfile"]["osDisk"]["diffDiskSettings"] = {"option": "Local"}
    hosts = [judged(ase(), files=files).inputs.host for files in ({"imds.json": json.dumps(metadata)}, {})]

    blocked, clean = ([nvme_verdict(host), premium_v2_verdicts(host)[0][1]] for host in hosts)

    assert [codes(each) for each in blocked] == [("blocked", ["ephemeral-os-disk"])] * 2
    assert [each.obstacles for each in clean] == [[], []]


def test_encryption_and_the_temporary_disk_block_nvme():
    encrypted = {"encryptionSettingsCollection": {"enabled": True}}
    assert codes(to_nvme(swept(ase(), 3, encrypted)).verdict) == ("blocked", ["encryption"])
    machine = ase()
    machine.mount("/vault", machine.luks("vault", machine.attach(1, 64)[0]))
    assert (to_nvme(judged(machine).inputs).state, to_nvme(swept(machine)).state) == ("unknown", "ready")
    machine.mount("/sybase/PRD/sybtemp", machine.partition(machine.resource_disk), "tempdbdev.dat")
    assert codes(to_nvme(swept(machine)).verdict) == ("blocked", ["temporary-disk"])


@pytest.mark.parametrize(
    "options",
    [
        *({"without": [name]} for name in ("boot.txt", "fstab.txt", "os-release.txt", "mount.txt")),
        {"errors": {"pacemaker-filesystems.json": "timed out"}},
        {"files": boot("end: boot\n", "")},
        {"files": boot("path: /etc/cryptt")},
        {"files": boot("lvm: read\n", "")},
        {"files": boot("drivers: 6.4.0 unknown")},
        {"files": release("sles", "15.3")},
        {"files": release("ubuntu", "24.04")},
    ],
)
def test_what_was_not_seen_is_not_known_and_has_a_next_step(options):
    verdict = to_nvme(judged(ase(), **options).inputs).verdict
    assert verdict.state == "unknown"
    assert all(each.next_step for each in verdict.unknown)


def test_azure_alone_shows_generation_1_and_is_never_ready():
    alone = {"without": outputs.capture(ase())}
    assert to_nvme(swept(ase(), None, {"hyperVGeneration": "V2"}, **alone)).state == "unknown"
    assert codes(to_nvme(swept(ase(), None, {"hyperVGeneration": "V1"}, **alone)).verdict)[1] == ["generation"]
    assert to_premium_v2(swept(ase(zone="1"), **alone))[0].state == "unknown"


def test_the_steps_to_nvme_name_the_host_and_a_successor_size():
    plan = to_nvme(swept(ase()))
    [command] = [step.command for step in plan.steps if step.in_downtime and step.command]
    assert [line.split()[2] for line in command.split("&&")] == ["deallocate", "update", "update", "start"]
    assert "-n prddb01-os" in command
    assert "--size Standard_E64ds_v6 --disk-controller-type NVMe" in command
    assert to_nvme(swept(ase(size="Standard_E64s_v5"))).size == "Standard_E64s_v6"
    assert to_nvme(swept(ase(nvme=True))).state == "done"


def test_a_plan_that_moves_to_nvme_has_the_same_obstacles():
    edit = {"vm": {"size": "Standard_E64ds_v6"}}
    assert check(ase(), **edit).result == "passed"
    blocked = check(ase(), host={"files": fstab("/dev/sdc1")}, **edit)
    assert blocked.result == "unknown"
    assert "/etc/fstab names /dev/sdc1" in blocked.unknown[0].text
    assert check(ase(), host={"without": ["boot.txt"]}, **edit).result == "unknown"


def conversion(inputs, mount):
    return next(each for each in to_premium_v2(inputs)[0].volumes if mount in each.verdict.subject)


@pytest.mark.parametrize(
    ("code", "properties", "sku"),
    [
        ("ultra", {}, "UltraSSD_LRS"),
        ("zone-redundant", {}, "Premium_ZRS"),
        ("gallery", {"creationData": {"galleryImageReference": {"id": "/x"}}}, "Premium_LRS"),
        ("double-encryption", {"encryption": {"type": "EncryptionAtRestWithPlatformAndCustomerKeys"}}, "Premium_LRS"),
        ("bursting", {"burstingEnabled": True}, "Premium_LRS"),
        ("shared", {"maxShares": 2}, "Premium_LRS"),
    ],
)
def test_each_obstacle_to_premium_v2_blocks_its_volume_and_the_same_change_in_a_plan(code, properties, sku):
    machine = ase(zone="1")
    machine.lun(6).sku = sku
    inputs = swept(machine, 6, properties)
    log = conversion(inputs, LOG).verdict
    assert (codes(log), codes(conversion(inputs, DATA).verdict)) == (("blocked", [code]), ("ready", []))
    assert not any("disk05" in (step.command or "") for step in to_premium_v2(inputs)[0].steps)
    change = Change(disks={6: {"storage_type": "PremiumV2_LRS"}})
    assert effect_of(inputs, change).obstacles[0].startswith(log.obstacles[0].text)


def test_the_os_disk_oracle_and_a_size_without_premium_disks_block_premium_v2():
    def found(machine):
        return {it.code for each in to_premium_v2(swept(machine))[0].volumes for it in each.verdict.obstacles}

    on_root = ase(zone="1")
    assert found(on_root) == set()
    del on_root.mounts[LOG], on_root.mounts["/sybase/PRD"]
    assert found(on_root) == {"os-disk"}
    assert found(layouts.oracle(Machine("oradb01", zone="1"), "ORA")) == {"oracle-sectors"}
    assert found(ase(size="Standard_E64d_v5")) == {"vm-size"}
    assert found(ase(size="Standard_DS14_v2")) == set()


def test_premium_v2_is_not_known_without_a_zone_or_the_disks_resources():
    assert [each.code for each in conversion(swept(ase()), LOG).verdict.unknown] == ["v2-no-zone"]
    assert [each.code for each in conversion(judged(ase(zone="1")).inputs, LOG).verdict.unknown] == ["v2-disk-unread"]
    encrypted = swept(ase(zone="1"), 6, {"encryptionSettingsCollection": {"enabled": True}})
    assert [conversion(encrypted, mount).verdict.state for mount in (LOG, DATA)] == ["unknown", "ready"]
    partly = swept(hana(premium_v2=True))
    assert [conversion(partly, mount).verdict.state for mount in ("/hana/log", "/usr/sap")] == ["done", "ready"]


def speed(inputs, mount, iops=0, mbps=0):
    load = LoadHistory(days={mount: [Use(0, 3600, peak_iops=iops, peak_throughput=mbps * 1e6)]} if iops else {})
    found = conversion(replace(inputs, context=replace(inputs.context, load=load)), mount).speed
    return found.iops, found.mbps


def test_the_speed_covers_today_the_floors_and_the_load_within_the_limits():
    inputs = swept(ase())
    assert speed(inputs, DATA) == (5000, 200)
    assert speed(inputs, DATA, 30_000, 900) == (12_000, 360)
    # The VM allows 80,000 IOPS and 1,735 MB/s, over three disks.
    assert speed(inputs, DATA, 900_000, 9000) == (26_666, 578)
    small = hana()
    small.mount("/hana/log", small.lv("vg_one/lv_log", small.attach(1, 8)), *small.folders.get("/hana/log", ()))
    assert speed(swept(small), "/hana/log") == (4000, 250)
    assert speed(swept(small), "/hana/log", 50_000, 100) == (4000, 250)


def test_the_change_to_premium_v2_is_one_that_azure_accepts():
    plan, after = to_premium_v2(inputs := swept(hana()))
    change = Change(disks={disk.lun: vars(disk) for disk in after.vm.data_disks})
    assert (effect_of(inputs, change).obstacles, plan.opens) == ([], [])
    [command] = [step.command for step in plan.steps if step.in_downtime and step.command]
    assert command.index("deallocate") < command.index("writeAcceleratorEnabled=false") < command.index("PremiumV2")


def test_the_command_for_a_paste_is_known_by_its_prompt_and_is_valid_shell():
    [found] = outputs_in(f"{BLOCK_PROMPT} {BOOT_COMMAND}\n{BOOT}{BLOCK_PROMPT} exit\n")
    assert (found.name, found.text, found.doubt) == ("boot.txt", BOOT, None)
    subprocess.run(["sh", "-c", BOOT_COMMAND.replace("sh -c", "sh -nc", 1)], check=True)


def test_a_boot_file_that_is_cut_anywhere_is_refused():
    for place in random.Random(1).sample(range(len(BOOT) - 1), 50):
        with pytest.raises(Unreadable):
            parse_boot(BOOT[:place])
