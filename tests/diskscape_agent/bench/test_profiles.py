import json
import os
import re
from unittest import mock

from diskscape_agent.bench import profiles, scratch
from tests.diskscape_agent.bench.fake_volume import DD, SIZE, VolumeTestCase


class RealFioTest(VolumeTestCase):
    def test_each_profile_does_its_own_kind_of_io(self):
        self.real_fio(one_pass=True)
        # Block size in KiB, depth, jobs, and the least and greatest share of reads.
        for name, (kib, depth, jobs, least, most) in {
            "ase-scan-16k": (16, 64, 1, 1, 1),
            "ase-scan-128k": (128, 64, 1, 1, 1),
            "iops": (8, 256, 4, 1, 1),
            "throughput": (64, 128, 4, 1, 1),
            "write-throughput": (64, 128, 4, 0, 0),
            "mixed-75": (64, 64, 1, 0.55, 0.95),
            "mixed-25": (64, 64, 1, 0.05, 0.45),
            "mixed-0": (64, 64, 1, 0, 0),
            "mixed-100": (64, 64, 1, 1, 1),
            "log-latency": (4, 1, 1, 0, 0),
        }.items():
            with self.subTest(name):
                self.succeeds(*self.bench("--size", "16M", "--runtime", "60", profile=name))
                output = self.result()[1][f"fio/01-{name}.json"]
                (job,) = json.loads(output[output.index("{") :])["jobs"]
                options, reads, writes = job["job options"], job["read"]["total_ios"], job["write"]["total_ios"]
                self.assertEqual((reads + writes) * kib, 16 << 10)
                self.assertTrue(least <= reads / (reads + writes) <= most, (reads, writes))
                self.assertEqual((options["iodepth"], options["numjobs"]), (str(depth), str(jobs)))
                self.assertEqual((options["direct"], options["ioengine"]), ("1", "libaio" if depth > 1 else "psync"))
                self.assertEqual(job["iodepth_level"]["1"] < 50, depth > 1)
                self.assert_volume_untouched()

    def test_a_mount_point_full_of_fio_syntax_is_measured_and_the_figures_are_printed(self):
        self.mount("/my disks/a:b;c#d,$HOME ${PATH} [x]\\:\nfilename=y - z")
        self.real_fio()
        said = self.succeeds(*self.bench()).out
        index, files = self.result()
        self.assertEqual(index["mount"], self.point)
        output = files["fio/01-iops.json"]
        read = json.loads(output[output.index("{") :])["jobs"][0]["read"]
        self.assertRegex(said, rf"iops +read +{read['iops']:,.0f} +{read['bw'] * 1024 / 1e6:,.1f} ")
        self.assertRegex(said, r"Writing the scratch file \(4 MiB\)\nRun 1 of 1: iops\n +\d+%")
        self.assert_volume_untouched()


class ChoiceTest(VolumeTestCase):
    def names(self, name, mount):
        return [profile.name for profile in profiles.chosen(name, mount)]

    def test_go_live_picks_by_role(self):
        log, data = ["log-latency", "mixed-0"], ["iops", "throughput", "mixed-75", "write-throughput"]
        for expected, *mounts in (
            (log, "/hana/log", "/hana/log/HN1/mnt00001", "/sybase/AS1/saplog_1", "/sapdb/MX1/saplog"),
            (log, "/oracle/OR1/origlogA", "/oracle/OR1/mirrlogB", "/db2/DB1/log_dir"),
            (data, "/hana/data", "/oracle/OR1/sapdata2", "/db2/DB1/sapdata1", "/sapdb/MX1/sapdata"),
            (["ase-scan-128k", *data], "/sybase/AS1/sapdata_1"),
            (["ase-scan-128k", *data, *log], "/sybase/AS1"),
            (data + log, "/hana", "/hana/logbackup", "/mnt/new"),
        ):
            for mount in mounts:
                self.assertEqual(self.names("go-live", mount), expected, mount)

    def test_go_live_is_the_default_and_follows_a_link_to_the_real_mount(self):
        self.mount("/hana/log")
        self.link("/log", "/hana/log")
        self.succeeds("bench", "/log/", "--size", "4M", "--yes", "--output", self.output)
        index, _ = self.result()
        self.assertEqual(index["mount"], "/hana/log")
        self.assertEqual([run["file"] for run in index["runs"]], ["fio/01-log-latency.json", "fio/02-mixed-0.json"])

    def test_mixed_runs_all_four_shares(self):
        self.assertEqual(self.names("mixed", "/x"), ["mixed-75", "mixed-25", "mixed-0", "mixed-100"])

    def test_bad_usage(self):
        for words, *options in (
            ("invalid choice", "--profile", "fast"),
            ("such as 512M", "--size", "1000"),
            ("such as 512M", "--size", "1.5G"),
            ("such as 512M", "--size", "8GB"),
            ("at least 4 MiB", "--size", "3M"),
            ("whole number of seconds", "--runtime", "0"),
            ("whole number of seconds", "--runtime", "1m"),
            ("sends nothing", "--server", "https://127.0.0.1", "--token", "t"),
        ):
            with self.subTest(options):
                self.fails(2, words, *self.bench(*options))
        self.fails(2, "needs --token", *self.bench("--server", "https://127.0.0.1", output=False))


class CacheTest(VolumeTestCase):
    def test_the_default_is_cold_and_warm_reads_the_whole_file_first(self):
        reads = self.patch(mock.patch.object(scratch.os, "readv", wraps=os.readv))
        for options, chunks in (((), 0), (("--warm",), 3)):
            self.succeeds(*self.bench("--size", "9M", *options, profile="ase-scan-16k"))
            (run,) = self.result()[0]["runs"]
            self.assertEqual(reads.call_count, chunks)
            self.assertEqual(run["warm"], bool(options))
            self.assertEqual("time_based" in run["job"], bool(options))  # A cold scan reads no block twice.

    def test_jobs_read_separate_parts_in_a_new_order(self):
        job = self.succeeds(*self.bench("--dry-run")).out.splitlines()
        self.assertLessEqual({f"size={SIZE // 4}", f"offset_increment={SIZE // 4}", "randrepeat=0"}, set(job))


class DryRunTest(VolumeTestCase):
    def test_it_prints_the_job_file_that_a_run_uses_and_writes_nothing(self):
        printed = self.succeeds(*self.bench("--dry-run", yes=False)).out
        self.assertFalse(os.path.exists(self.state) or os.path.exists(self.output))
        self.assert_volume_untouched()
        self.succeeds(*self.bench())
        self.assertEqual(printed, self.result()[0]["runs"][0]["job"])

    def test_it_needs_no_enrolment_and_says_what_would_stop_a_run(self):
        os.unlink(self.root + "/bin/fio")
        run = self.succeeds(*self.bench("--dry-run", "--size", "999999T", output=False))
        self.assertIn("[iops]", run.out)
        self.assertRegex(run.err, "would stop: fio is not installed.*\n.*would stop: .* too little")


class DdTest(VolumeTestCase):
    def test_without_fio_it_says_how_to_install_it_and_offers_dd(self):
        os.unlink(self.root + "/bin/fio")
        said = self.refuses("fio is not installed").err
        for words in ("zypper install fio", "dnf install fio", "--profile dd"):
            self.assertIn(words, said)

    def test_another_program_called_fio_is_not_run(self):
        self.command("fio", "echo 'fio, version 1.9.5'")
        self.refuses("is not fio 2 or later")

    def test_dd_writes_and_reads_directly_in_the_c_locale(self):
        os.unlink(self.root + "/bin/fio")
        os.unlink(self.root + "/bin/dd")
        self.command("dd", f'[ "$LC_ALL" = C ] && exec {DD} "$@"')
        os.environ["LC_ALL"] = "de_DE.UTF-8"
        said = self.succeeds(*self.bench("--runtime", "60", profile="dd")).out
        index, files = self.result()
        self.assertEqual([run["file"] for run in index["runs"]], ["fio/01-dd-write.txt", "fio/02-dd-read.txt"])
        for run, flag in zip(index["runs"], ("oflag=direct", "iflag=direct")):
            self.assertEqual((run["tool"], run["exit_status"]), ("dd", 0))
            self.assertIn(flag, run["job"])
            self.assertRegex(files[run["file"]], rf"(?s)^{re.escape(run['job'])}\n.*\n{SIZE} bytes .* copied, ")
        self.assertRegex(said, r"dd-write +write +[\d,]+ .*\ndd-read +read +[\d,]+ ")
        self.assert_volume_untouched()

    def test_dd_is_stopped_when_its_time_is_up_and_that_is_no_failure(self):
        os.unlink(self.root + "/bin/dd")
        self.command("dd", f"exec {DD} if=/dev/zero of=/dev/null bs=64k")
        self.succeeds(*self.bench(profile="dd-read"))
        index, files = self.result()
        self.assertEqual(index["runs"][0]["exit_status"], 0)
        self.assertIn(" copied, ", files["fio/01-dd-read.txt"])
