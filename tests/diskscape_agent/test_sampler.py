import glob
import os
import re
import subprocess
import sys
from unittest import mock

from diskscape_agent import config, install, report, spool
from diskscape_agent.sampler import command, files, handover, kernel, samples
from tests.diskscape_agent.fake_host import HostTestCase
from tests.diskscape_agent.stand_ins import StandIn

MOUNTSTATS = os.path.join(os.path.dirname(__file__), "../fixtures/load/mountstats.txt")
DATA, SYSTEM = "f8b3781b-1e82-4818-a1c3-63d806ec15bb", "f8b3781a-1e82-4818-a1c3-63d806ec15bb"
HEADER = "diskscape-samples 1 sap01 boot-1 1799999903\n"


class Clock:
    """Stands for the module `time`. Each pause runs the next of `events`."""

    def __init__(self):
        self.uptime, self.booted_at, self.events = 100.0, 1799999903, []

    def monotonic(self):
        return self.uptime

    def time(self):
        return self.booted_at + self.uptime

    def sleep(self, seconds):
        self.uptime += seconds
        if self.events:
            self.events.pop(0)()


class SamplerTestCase(HostTestCase):
    def setUp(self):
        super().setUp()
        self.clock = Clock()
        for module in (command, samples):
            self.patch(mock.patch.object(module, "time", self.clock))
        self.write("/proc/sys/kernel/random/boot_id", "boot-1\n")
        self.count(sdc=100)

    def count(self, **reads):
        rows = (f"8 0 {name} {n} 9 {8 * n} {2 * n} 5 9 40 7 0 9 9 0 0 0 0\n" for name, n in reads.items())
        self.write("/proc/diskstats", "".join(rows))

    def scsi(self, name, controller, lun):
        self.write(f"/sys/devices/{controller}/device_id", f"{{{controller}}}\n")
        self.link(f"/sys/block/{name}", f"../devices/{controller}/host3/target3:0:0/3:0:0:{lun}/block/{name}")

    def sample(self, seconds, *events):
        self.clock.events = list(events)
        self.succeeds("sample", "--seconds", str(seconds), "--output", self.root + "/load.txt")
        return self.read("/load.txt")

    def serve(self, seconds, *events):
        self.clock.events = list(events)
        return self.succeeds("sample", "--seconds", str(seconds), "--folder", self.root + files.FOLDER)

    def kept(self):
        return sorted(glob.glob(f"{self.root}{files.FOLDER}/*"))


class SampleTest(SamplerTestCase):
    def test_it_writes_differences_on_the_clocks_tens_of_seconds(self):
        self.scsi("sdc", DATA, 3)
        self.count(sdc=100, sdc1=100, sdc2=0, loop0=5)
        self.write("/proc/self/mountinfo", "30 1 8:34 / /boot rw shared:1 - xfs /dev/sdc2 rw\n")
        self.assertEqual(
            self.sample(28, lambda: self.count(sdc=150, sdc1=150, sdc2=0, loop0=9)),
            HEADER + "disk sdc lun=3\ndisk sdc2\n"
            "1800000010.00 7.00 50,400,100,0,0,0 0 ;\n1800000020.00 10.00 0 0 ;\n1800000031.00 11.00 0 0 ;\n",
        )

    def test_another_disk_under_the_same_letter_starts_afresh(self):
        def swap():
            os.unlink(self.root + "/sys/block/sdc")
            self.scsi("sdc", DATA, 5)
            self.count(sdc=2)

        self.scsi("sdc", DATA, 3)
        self.assertEqual(self.sample(7, swap), HEADER + "disk sdc lun=5\n1800000010.00 7.00 ? ;\n")

    def test_a_clock_that_is_set_changes_the_header_and_no_length(self):
        text = self.sample(27, lambda: None, lambda: setattr(self.clock, "booted_at", 1799996303))
        self.assertTrue(
            text.endswith(" 1799996303\ndisk sdc\n1799996420.00 10.00 0 ;\n1799996430.00 10.00 0 ;\n"), text
        )

    def test_a_lun_is_recorded_only_where_the_signs_agree(self):
        for name, controller, lun in (
            ("sda", SYSTEM, 0),
            ("sdb", SYSTEM, 1),
            ("sdc", DATA, 12),
            ("sdd", "other", 4),
            ("sde", "other", 5),
            ("sdf", DATA, 6),
            ("sdg", "further", 1),
        ):
            self.scsi(name, controller, lun)
        for link, name in (
            ("scsi1/lun4", "sdd"),
            ("scsi1/lun7", "sdf"),
            ("scsi2/lun1", "sdg"),
            ("data/by-lun/1", "sdg"),
        ):
            self.link(f"/dev/disk/azure/{link}", f"../../../{name}")
        for name, model in (
            ("nvme0n1", "MSFT NVMe Accelerator v1.0"),
            ("nvme0c0n1", "MSFT NVMe Accelerator v1.0"),
            ("nvme1n1", "Other"),
        ):
            self.write(f"/sys/block/{name}/device/model", model)
            self.write(f"/sys/block/{name}/nsid", "11\n")
        self.write("/sys/block/dm-0/dm/name", "vg-lv\n")
        wanted = {"sda": "os", "sdb": "resource", "sdc": "lun=12", "sdd": "lun=4", "sde": "", "sdf": "unmapped"}
        wanted.update({"sdg": "unmapped", "nvme0n1": "lun=9", "nvme0c0n1": "", "nvme1n1": "", "dm-0": "dm=vg-lv"})
        self.assertEqual(kernel.identities(self.root, wanted), wanted)

        self.scsi("sdh", DATA, 12)
        self.assertEqual(set(kernel.identities(self.root, ["sdc", "sdh"]).values()), {"unmapped"})

    def test_nfs_mounts_are_sampled_from_when_they_appear(self):
        with open(MOUNTSTATS, encoding="ascii") as file:
            first = file.read().replace("trans\\040old", "tr\xe4ns\\040old")
        later = (
            first.replace("131563520", "231563520").replace("WRITE: 2120", "WRITE: 2620").replace(" 1908 ", " 2308 ")
        )
        text = self.sample(
            17, *(lambda each=each: self.write("/proc/self/mountstats", each) for each in (first, later))
        )
        self.assertEqual(
            text.splitlines()[2:],
            [
                "nfs 10.32.2.4:/HN1-log-mnt00001 /hana/log/HN1/mnt00001",
                "nfs 10.32.2.4:/trans /usr/sap/tr\\303\\244ns\\040old",
                "1800000010.00 7.00 0 ? ? ;",
                "1800000020.00 10.00 0 0,0,0,500,100000000,400 0 ;",
            ],
        )
        rows = (f"40 1 0:51 / {mount.point} rw - nfs4 x rw\n" for mount in kernel.nfs_mounts(self.root))
        with open(self.root + "/proc/self/mountinfo", "w", encoding="latin-1") as file:
            file.writelines(rows)
        self.assertEqual([mount.counters[3] for mount in kernel.nfs_mounts(self.root)], [2620, 2620])

    def test_it_adds_to_its_own_file_after_a_torn_line_and_leaves_other_files_alone(self):
        self.write("/load.txt", HEADER + "disk sdc\n1799999990.00 10.00 5,4")
        self.assertIn("5,4\n" + HEADER, self.sample(1))
        self.fails(1, "holds no samples", "sample", "--seconds", "1", "--output", self.root + "/etc/fstab")
        self.fails(1, "No such file", "sample", "--seconds", "1", "--output", self.root + "/no/file")
        self.fails(2, "needs --seconds", "sample", "--output", self.root + "/load.txt")
        self.count()
        self.fails(1, "lists no disk", "sample", "--seconds", "1", "--output", self.root + "/load.txt")

    def test_the_service_outlasts_a_full_disk_and_says_so_once(self):
        self.link(f"{files.FOLDER}/{files.CURRENT}", "/dev/full")
        run = self.serve(27, lambda: None, lambda: None, lambda: os.unlink(self.kept()[0]))
        self.assertEqual(run.err.count("No space left"), 1)
        self.assertEqual(self.read(f"{files.FOLDER}/{files.CURRENT}"), HEADER + "disk sdc\n1800000030.00 10.00 0 ;\n")

    def test_the_folder_keeps_the_newest_samples_within_its_limit(self):
        self.patch(mock.patch.multiple(files, PIECE_BYTES=200, MOST_BYTES=1000))
        self.serve(997)
        texts = [self.read(path[len(self.root) :]) for path in self.kept()]
        self.assertTrue(500 < len("".join(texts)) <= 1000 and all(text.startswith(HEADER) for text in texts))
        self.assertIn("1800001000.00", texts[-1])

    def test_it_loads_nothing_that_it_does_not_need(self):
        program = self.folder + "/agent.pyz"
        with open(program, "wb") as file:
            file.write(install.zipapp())
        words = [sys.executable, "-vIS", program, "sample", "--help"]
        said = subprocess.check_output(words, stderr=subprocess.STDOUT, encoding="utf-8")
        loaded = set(re.findall(r"(?m)^import '?([\w.]+)", said))
        self.assertIn("diskscape_agent.sampler.kernel", loaded)
        self.assertEqual(loaded & {"ssl", "socket", "subprocess", "hashlib", "json"}, set())


class HandoverTest(SamplerTestCase):
    def setUp(self):
        super().setUp()
        self.server = StandIn(self)
        enrolment = config.Config(self.server.url, "dsa_1", None, None, None, None)
        config.save(self.root + "/etc/diskscape-agent", config.ACTIVE, enrolment)
        self.patch(mock.patch("diskscape_agent.commands.collect", lambda host: self.collect("hostname.txt")))
        self.serve(7)

    def carried(self):
        return [request.body["files"].get(handover.FILE, "").count(";") for request in self.server.sent("reports")]

    def test_each_sample_is_carried_once_while_the_sampler_runs_and_the_server_is_away(self):
        self.server.answers = [(503, {})]
        self.serve(40, lambda: None, lambda: self.fails(1, "503", "push"), lambda: None, lambda: self.succeeds("push"))
        self.succeeds("push")
        self.succeeds("push")
        self.assertEqual((self.carried(), self.kept()), ([2, 2, 2, 1, 0], []))
        self.assertTrue(self.server.requests[-2].body["files"][handover.FILE].startswith(HEADER))

    def test_samples_stay_until_a_report_with_them_is_spooled_or_delivered(self):
        with mock.patch.object(report, "MAX_BYTES", 290):
            self.succeeds("push")
        self.patch(mock.patch.object(spool.Spool, "add", side_effect=OSError(28, "No space left on device")))
        self.server.answers = [(503, {})]
        self.fails(1, "503", "push")
        self.succeeds("push")
        self.assertEqual((self.carried(), self.kept()), ([0, 1, 1], []))

    def test_a_backlog_goes_in_parts_and_oldest_first(self):
        self.patch(mock.patch.object(files, "PIECE_BYTES", 1))
        self.patch(mock.patch.object(handover, "MOST_BYTES", 320))
        self.serve(40)
        self.succeeds("push")
        self.succeeds("push")
        self.assertEqual((self.carried(), self.kept()), ([4, 1], []))
        self.assertIn("1800000050.00", self.server.requests[1].body["files"][handover.FILE])

    def test_another_server_gets_none(self):
        self.succeeds("push", "--server", self.server.url, "--token", "operator")
        self.assertEqual((self.carried(), len(self.kept())), ([0], 1))

    def test_links_pipes_and_oversized_or_foreign_files_are_not_sent(self):
        self.write("/etc/private", HEADER + "secret")
        names = [f"{files.FOLDER}/{number:012d}-00000000.txt" for number in range(1, 7)]
        self.link(names[0], self.root + "/etc/private")
        os.link(self.root + "/etc/private", self.root + names[1])
        os.mkfifo(self.root + names[2])
        self.write(names[3], HEADER + "secret")
        os.truncate(self.root + names[3], 1 << 30)
        self.write(names[4], "secret")
        self.write(names[5], HEADER + "\0\x1b\xe4")
        self.succeeds("push")
        text = self.server.requests[0].body["files"][handover.FILE]
        self.assertEqual(text, f"{HEADER}\n{HEADER}disk sdc\n1800000010.00 7.00 0 ;\n")
        self.assertEqual((self.kept(), self.read("/etc/private")), ([], HEADER + "secret"))
