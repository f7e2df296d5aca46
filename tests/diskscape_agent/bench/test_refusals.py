import errno
import os
import pty
import stat
import subprocess
from unittest import mock

from diskscape_agent.bench import objections, open_files, scratch, space
from diskscape_agent.bench.volume import Mount, Volume
from diskscape_agent.host import Host
from tests.diskscape_agent.bench.fake_volume import DATA, DATABASE_FILE, VolumeTestCase

GIB = 1 << 30


class TargetTest(VolumeTestCase):
    def refuses_even_if_forced(self, words, path=None):
        self.refuses(words, "bench", path or self.point, "--size", "4M", "--force", "--yes", "--output", self.output)

    def test_only_a_mount_point_is_accepted(self):
        self.mkdir("/sybase/AS1/saplog_1")
        os.mkfifo(self.root + "/device")
        self.refuses_even_if_forced("it is not mounted", "/sybase/AS1/saplog_1")
        self.refuses_even_if_forced("does not exist", "/sybase/AS2")
        self.refuses_even_if_forced("never a device or a file", f"{DATA}/{DATABASE_FILE}")
        self.refuses_even_if_forced("never a device or a file", "/device")

    def test_a_mount_that_another_hides_is_not_mounted(self):
        for descriptor in range(256):
            self.write(f"/proc/self/fdinfo/{descriptor}", "pos:\t0\nmnt_id:\t20\n")
        self.refuses_even_if_forced("it is not mounted")

    def test_file_systems_that_cannot_be_measured(self):
        for words, fs_type, options in (
            ("it is not mounted", "autofs", "rw"),
            ("in memory", "tmpfs", "rw"),
            ("read-only", "xfs", "ro,attr2"),
            ("turns direct I/O off", "ext4", "rw,data=journal"),
        ):
            with self.subTest(words):
                self.mount(DATA, fs_type, options=options)
                self.refuses_even_if_forced(words)

    def test_it_never_falls_back_on_the_page_cache(self):
        self.patch(mock.patch.object(scratch.fcntl, "fcntl", side_effect=OSError(errno.EINVAL, "Invalid argument")))
        self.refuses_even_if_forced("does not allow direct I/O")

    def test_a_hung_mount_is_given_up(self):
        self.patch(mock.patch("os.statvfs", lambda path: subprocess.call(["sleep", "60"])))
        self.refuses("may be hung", *self.bench("--timeout", "0.1"))


class SpaceTest(VolumeTestCase):
    def has(self, free, total):
        self.patch(mock.patch.object(space, "RESERVE_PERCENT", 10))
        status = mock.Mock(f_frsize=4096, f_blocks=total // 4096, f_bavail=free // 4096, f_bfree=total // 4096)
        self.patch(mock.patch("os.fstatvfs", return_value=status))

    def test_a_tenth_of_the_volume_stays_free_even_if_forced(self):
        self.has(10 * GIB + (3 << 20), 100 * GIB)
        self.refuses("a reserve of 10.0 GiB; make room first", *self.bench("--force"))
        self.has(10 * GIB + (4 << 20), 100 * GIB)
        self.succeeds(*self.bench())

    def test_the_reserve_of_a_large_volume_is_capped_and_a_size_that_fits_is_named(self):
        self.has(65 * GIB, 4096 * GIB)
        self.refuses("a reserve of 64.0 GiB; --size 921M would fit", *self.bench("--size", "8G"))


class DatabaseTest(VolumeTestCase):
    def block_device(self, number, path, slaves=(), **attributes):
        folder = f"/sys/devices/{path}"
        self.mkdir(folder)
        self.link(f"/sys/dev/block/{number}", folder)
        for slave in slaves:
            self.link(f"{folder}/slaves/{os.path.basename(slave)}", f"/sys/devices/{slave}")
        for name, value in attributes.items():
            self.write(f"{folder}/{name.replace('_', '/')}", value)

    def two_disks(self):
        """The volume (254:1) and 254:2 lie on partitions of sdc; 254:3 lies on sdd."""
        self.block_device("240:32", "sdc")
        self.block_device("240:33", "sdc/sdc1", partition="1")
        self.block_device("240:34", "sdc/sdc2", partition="2")
        self.block_device("240:48", "sdd")
        self.block_device("254:1", "dm-1", ["sdc/sdc1"])
        self.block_device("254:2", "dm-2", ["sdc/sdc2"])
        self.block_device("254:3", "dm-3", ["sdd"])

    def test_a_live_process_with_an_open_file_is_named_and_only_force_overrules_it(self):
        with open(f"{self.volume}/{DATABASE_FILE}") as file:
            database = subprocess.Popen(["sleep", "600"], stdin=file)
        self.addCleanup(database.wait)
        self.addCleanup(database.kill)
        self.link(f"/proc/{database.pid}", f"/proc/{database.pid}")
        objection = f"(process {database.pid}) uses {self.volume}/{DATABASE_FILE}"
        self.assertIn("--force", self.refuses(objection).err)
        self.assertIn(objection, self.succeeds(*self.bench("--force")).out)
        self.assertIs(self.result()[0]["forced"], True)
        self.assert_volume_untouched()

    def test_a_mapped_file_counts(self):
        self.process(7, "hdbindexserver", mapped=[("fe:01", f"{DATA}/a file")])
        self.refuses(f"hdbindexserver (process 7) uses {DATA}/a file")

    def test_an_open_folder_or_a_process_that_has_ended_does_not(self):
        self.process(7, "find", files=[DATA, "/closed meanwhile"])
        self.mkdir("/proc/8")
        self.succeeds(*self.bench())

    def test_another_volume_counts_only_if_it_shares_a_disk(self):
        self.two_disks()
        self.process(7, "dataserver", mapped=[("fe:02", "/same/disk")])
        self.process(8, "oracle", mapped=[("fe:03", "/other/disk")])
        self.assertNotIn("oracle", self.refuses("dataserver (process 7) uses /same/disk").err)

    def test_a_raw_device_on_the_same_disk_counts_unless_lvm_is_reading_its_label(self):
        self.two_disks()
        try:
            os.mknod(self.root + "/raw", stat.S_IFBLK, os.makedev(240, 34))
        except PermissionError:
            self.skipTest("only root can make a device node")
        self.process(7, "dataserver", files=["/raw"])
        self.process(8, "pvs", files=["/raw"])
        self.assertNotIn("pvs", self.refuses(f"dataserver (process 7) uses {self.root}/raw").err)

    def test_a_long_list_is_cut_short(self):
        for pid in range(10, 18):
            self.process(pid, "oracle", files=[f"{DATA}/{DATABASE_FILE}"])
        self.assertEqual(self.refuses("more processes use it or its disks: 3").err.count("oracle"), 5)

    def test_a_process_that_cannot_be_looked_at_may_be_a_database(self):
        self.process(7, "dataserver")
        self.patch(mock.patch.object(open_files, "_open", side_effect=PermissionError))
        self.refuses("processes whose open files cannot be seen: 1")

    def test_so_may_any_if_the_search_hangs(self):
        self.process(7, "dataserver")
        os.unlink(self.root + "/proc/7/maps")
        os.mkfifo(self.root + "/proc/7/maps")
        self.refuses("could not be listed: timed out", *self.bench("--timeout", "1", profile="dd"))

    def test_without_root_nothing_is_taken_for_idle(self):
        self.patch(mock.patch("os.geteuid", return_value=1000))
        self.patch(mock.patch.object(objections.disks, "draws_on_a_pool", return_value=False))
        volume = Volume(Mount("30", os.makedev(254, 1), DATA, "xfs", []), -1)
        (objection,) = objections.before_starting(Host(), volume)
        self.assertIn("without root", objection)

    def test_volumes_whose_other_users_are_out_of_sight_need_force(self):
        self.mount(DATA, "btrfs", "0:52")
        self.refuses("does not show its disks")
        self.mount(DATA, "nfs4", "0:52")
        self.refuses("files that other hosts have open")
        self.succeeds(*self.bench("--force"))

    def test_a_thin_volume_needs_force(self):
        self.block_device("254:0", "dm-0", dm_uuid="LVM-abc-tpool")
        self.block_device("254:1", "dm-1", ["dm-0"], dm_uuid="LVM-def")
        self.refuses("could fill the pool")


class QuestionTest(VolumeTestCase):
    def answer(self, text, meanwhile=lambda: None):
        keyboard, terminal = pty.openpty()
        self.addCleanup(os.close, keyboard)
        self.addCleanup(os.close, terminal)
        agent = self.start(*self.bench(yes=False), stdin=terminal)
        self.read_until(agent, "Go ahead?")
        self.assert_volume_untouched()
        meanwhile()
        os.write(keyboard, text)
        said = agent.stdout.read()
        return agent.wait(), "Writing" in said

    def test_only_yes_goes_ahead(self):
        self.assertEqual(self.answer(b"\n"), (1, False))
        self.assertEqual(self.answer(b"\x04"), (1, False))
        self.assertEqual(self.answer(b"y\n"), (0, True))

    def test_a_database_that_starts_while_the_question_stands_is_seen(self):
        outcome = self.answer(b"y\n", lambda: self.process(7, "dataserver", files=[f"{DATA}/{DATABASE_FILE}"]))
        self.assertEqual(outcome, (1, False))

    def test_without_a_terminal_it_needs_yes_even_if_forced(self):
        self.patch(mock.patch("sys.stdin", mock.Mock(isatty=lambda: False, readline=lambda: "y\n")))
        self.refuses("give --yes", *self.bench("--force", yes=False))
