import errno
import glob
import os
import signal
from unittest import mock

from diskscape_agent.bench import scratch, scratch_folder, space, volume, watch
from diskscape_agent.host import Host
from tests.diskscape_agent.bench.fake_volume import DATA, DATABASE_FILE, DD, FIO_JSON, PAGES, SIZE, VolumeTestCase


def is_running(pid):
    try:
        with open(f"/proc/{pid}/stat") as file:
            return file.read().rpartition(")")[2].split()[0] not in "ZX"
    except (FileNotFoundError, ProcessLookupError):
        return False


class ScratchTestCase(VolumeTestCase):
    def created(self):
        opening = volume.opened(Host(self.root), DATA)
        self.addCleanup(opening.__exit__, None, None, None)
        return scratch.created(opening.__enter__(), self.state)

    def private_folder(self):
        (folder,) = glob.glob(f"{self.volume}/.diskscape-bench-*")
        return folder

    def records(self):
        return os.listdir(self.state + "/scratch")


class FileTest(ScratchTestCase):
    def test_every_block_is_written_before_the_first_run(self):
        self.fake_fio(f"{DD} if=diskscape-scratch of={self.folder}/seen status=none; echo '{FIO_JSON}'")
        self.succeeds(*self.bench("--size", "5M"))
        with open(self.folder + "/seen", "rb") as file:
            content = file.read()
        self.assertEqual(len(content), 5 << 20)
        self.assertNotIn(bytes(512), content)

    def test_it_has_no_name_and_only_the_agent_can_reach_its_link(self):
        with self.created() as file:
            link = f"{self.private_folder()}/{file.path}"
            self.assertEqual(os.fstat(file.descriptor).st_nlink, 0)
            self.assertEqual(os.readlink(link), f"/proc/self/fd/{file.descriptor}")
            self.assertEqual(os.stat(self.private_folder()).st_mode & 0o777, 0o700)
        self.assert_volume_untouched()
        self.assertEqual(self.records(), [])

    def test_no_link_is_trusted_in_a_folder_that_belongs_to_someone_else(self):
        self.patch(mock.patch("os.geteuid", return_value=os.geteuid() + 1))  # As when NFS maps root to nobody.
        with self.created() as file:
            self.assertEqual(file.path, f"/proc/self/fd/{file.descriptor}")
            self.assertEqual(os.listdir(self.private_folder()), [])

    def test_a_folder_swapped_before_a_run_does_not_lead_fio_to_a_database_file(self):
        def swap(*arguments):
            fill(*arguments)
            folder = self.private_folder()
            os.rename(folder, self.volume + "/moved")
            os.mkdir(folder)
            os.symlink(f"{self.volume}/{DATABASE_FILE}", f"{folder}/diskscape-scratch")

        fill = scratch.fill
        self.patch(mock.patch.object(scratch, "fill", swap))
        self.real_fio(one_pass=True)
        self.assertIn("is left alone", self.succeeds(*self.bench(profile="mixed-0")).err)
        self.assertEqual(self.read(f"{DATA}/{DATABASE_FILE}"), PAGES)

    def test_a_link_or_a_used_folder_in_the_new_folders_place_is_not_entered(self):
        self.write("/elsewhere/diskscape-scratch", PAGES)
        os.makedirs(self.state + "/scratch")
        for swap in (os.symlink, os.rename):

            def mkdir(name, mode, dir_fd=None, swap=swap):
                if dir_fd is None:
                    raise FileExistsError
                self.planted = f"{self.volume}/{name}"
                swap(self.root + "/elsewhere", self.planted)

            with self.subTest(swap), mock.patch("os.mkdir", mkdir):
                self.assertNotIn("Writing", self.fails(1, "is left alone", *self.bench()).out)
                self.assertEqual(os.path.getsize(self.planted + "/diskscape-scratch"), len(PAGES))

    def test_the_timers_report_does_not_take_it_for_a_database_file(self):
        with self.created():
            os.mknod(self.private_folder() + "/.nfs0000a1")
            self.assertNotIn("diskscape-bench", self.text("sap-folders.json"))


class GivingWayTest(ScratchTestCase):
    def test_a_full_disk_leaves_nothing_behind(self):
        limit = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({SIZE}, {SIZE}))"
        agent = self.start(*self.bench("--size", "16M"), preamble=limit)
        self.assertIn("the scratch file could not be written: File too large", agent.stdout.read())
        self.assertEqual(agent.wait(), 1)
        self.assertFalse(os.path.exists(self.output))
        self.assert_volume_untouched()

    def test_writing_stops_short_of_the_reserve_when_the_database_grows(self):
        free = [space.Space(mib << 20, 10 << 20) for mib in (30, 30, 30, 13)]
        self.patch(mock.patch.object(space, "measure", side_effect=free))
        writes = self.patch(mock.patch.object(scratch.os, "write", wraps=os.write))
        self.fails(1, "has fallen to its reserve of 10 MiB", *self.bench("--size", "16M", "--force"))
        self.assertEqual(writes.call_count, 1)
        self.assert_volume_untouched()

    def second_run_is_stopped(self, words, *options):
        """The second run makes the file `second`, and would never end by itself."""
        self.fake_fio(
            f"[ -e {self.root}/first ] && echo $$ > {self.root}/pid && : > {self.root}/second && exec sleep 600\n"
            f": > {self.root}/first; echo '{FIO_JSON}'"
        )
        self.fails(1, words, *self.bench(*options, profile="mixed"))
        self.assertFalse(is_running(int(self.read("/pid"))))
        self.assertEqual([run["profile"] for run in self.result()[0]["runs"]], ["mixed-75"])
        self.assert_volume_untouched()

    def test_a_run_stops_when_the_reserve_is_reached_and_finished_runs_are_kept(self):
        def measure(_):
            return space.Space(0 if os.path.exists(self.root + "/second") else 2 * SIZE, SIZE)

        self.patch(mock.patch.object(space, "measure", measure))
        self.second_run_is_stopped("has fallen to its reserve", "--force")

    def test_a_run_stops_when_a_database_starts(self):
        self.patch(mock.patch.object(watch, "SECONDS_BETWEEN_SCANS", 0))
        self.process(7, "dataserver", files=["/second"])
        self.second_run_is_stopped("may have come into use: dataserver (process 7)")


class SignalTest(ScratchTestCase):
    def start_long_run(self, **options):
        """The agent and the process id of its fio, once fio has started its jobs."""
        self.real_fio()
        noted = self.folder + "/fio.pid"
        agent = self.start(*self.bench("--runtime", "120"), **options)
        self.wait_until(lambda: os.path.exists(noted) and os.path.getsize(noted))
        with open(noted) as file:
            fio = int(file.read())
        os.unlink(noted)
        self.wait_until(lambda: len(os.listdir(f"/proc/{fio}/task")) > 4)  # Its jobs are threads, not processes.
        return agent, fio

    def test_ctrl_c_ends_fio_and_leaves_nothing_behind(self):
        agent, fio = self.start_long_run(preamble="import signal; signal.signal(signal.SIGINT, signal.SIG_DFL)")
        agent.send_signal(signal.SIGINT)
        self.assertIn("no result is kept", agent.stdout.read())
        self.assertEqual(agent.wait(), 130)
        self.assertFalse(is_running(fio) or os.path.exists(self.output))
        self.assert_volume_untouched()

    def test_so_do_the_other_signals(self):
        def check(_, tool_pid=None, about_to_write=0):
            if tool_pid:
                fios.append(tool_pid)
                os.kill(os.getpid(), number)

        fios = []
        self.patch(mock.patch.object(watch.Watch, "check", check))
        self.fake_fio("exec sleep 600")
        for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGTSTP):
            with self.subTest(number):
                self.addCleanup(signal.signal, number, signal.signal(number, lambda *_: self.fail("not caught")))
                self.fails(128 + number, "no result is kept", *self.bench())
                self.assertFalse(is_running(fios.pop()))
                self.assert_volume_untouched()

    def test_ctrl_c_while_the_file_is_written_and_again_while_it_is_removed(self):
        def interrupting(function):
            return lambda *arguments: (os.kill(os.getpid(), signal.SIGINT), function(*arguments))[1]

        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))
        self.patch(mock.patch.object(space, "check_reserve", interrupting(space.check_reserve)))
        self.patch(mock.patch.object(scratch_folder, "_remove", interrupting(scratch_folder._remove)))
        self.fails(130, "no result is kept", *self.bench())
        self.assert_volume_untouched()

    def test_under_nohup_a_hang_up_changes_nothing(self):
        self.fake_fio(f"kill -HUP $PPID; echo '{FIO_JSON}'")
        agent = self.start(*self.bench(), preamble="import signal; signal.signal(signal.SIGHUP, signal.SIG_IGN)")
        self.assertIn("Wrote the result", agent.stdout.read())

    def test_a_second_benchmark_is_refused_and_a_kill_ends_fio_and_is_cleaned_up_by_the_next_run(self):
        agent, fio = self.start_long_run()
        with open(f"/proc/{fio}/oom_score_adj") as file:
            self.assertEqual(file.read(), "1000\n")
        self.fails(1, "another benchmark", *self.bench("--force"))
        agent.kill()
        agent.wait()
        self.wait_until(lambda: not is_running(fio))
        self.assertTrue(os.path.islink(self.private_folder() + "/diskscape-scratch"))  # The space is free already.
        self.assertIn("Removed what an earlier run left", self.succeeds(*self.bench(profile="dd-read")).out)
        self.assert_volume_untouched()
        self.assertEqual(self.records(), [])


class LeftoverTest(ScratchTestCase):
    def setUp(self):
        super().setUp()
        with mock.patch.object(scratch_folder, "_remove", side_effect=OSError(errno.EIO, "I/O error")):
            self.assertIn("the next run will try again", self.succeeds(*self.bench()).err)
        self.left = self.private_folder()

    def test_what_nfs_kept_through_a_crash_is_removed(self):
        os.mknod(self.left + "/.nfs00000000001a2b3c00000001")
        self.succeeds(*self.bench())
        self.assert_volume_untouched()

    def test_a_folder_with_no_record_stays(self):
        os.unlink(f"{self.state}/scratch/{os.path.basename(self.left)}")
        self.succeeds(*self.bench())
        self.assertEqual(os.listdir(self.left), ["diskscape-scratch"])

    def test_a_folder_with_a_damaged_record_stays(self):
        self.write(f"/var/lib/diskscape-agent/scratch/{os.path.basename(self.left)}", "[]")
        self.assertIn("its record is damaged", self.succeeds(*self.bench()).err)
        self.assertEqual(os.listdir(self.left), ["diskscape-scratch"])

    def test_another_folder_of_the_same_name_stays(self):
        os.rename(self.left, self.volume + "/moved")
        os.mkdir(self.left)
        os.mknod(self.left + "/diskscape-scratch")
        self.assertIn("not the folder that the agent made", self.succeeds(*self.bench()).err)
        self.assertEqual(os.listdir(self.left), ["diskscape-scratch"])

    def test_a_file_that_someone_put_in_it_stays(self):
        os.rename(f"{self.volume}/{DATABASE_FILE}", f"{self.left}/{DATABASE_FILE}")
        self.assertIn("someone has put files in it", self.succeeds(*self.bench()).err)
        self.assertIn(DATABASE_FILE, os.listdir(self.left))

    def test_the_record_waits_while_its_volume_is_not_mounted(self):
        self.mount("/hana/log")
        self.assertIn("the next run will try again", self.succeeds(*self.bench()).err)
        self.mount(DATA)
        self.succeeds(*self.bench())
        self.assert_volume_untouched()
