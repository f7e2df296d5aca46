import glob
import json
import os
import unittest
from unittest import mock

from diskscape_agent import commands, config, spool
from diskscape_agent.bench import figures, runner, tools
from diskscape_agent.bench.profiles import PROFILES
from diskscape_agent.bench.result import Run
from diskscape_agent.collect import collect
from tests.diskscape_agent.bench.fake_volume import DATA, FIO, FIO_JSON, SIZE, VolumeTestCase
from tests.diskscape_agent.stand_ins import StandIn


class SendingTest(VolumeTestCase):
    def setUp(self):
        super().setUp()
        self.server = StandIn(self)
        enrolment = config.Config(self.server.url, "dsa_1", None, None, None, None)
        config.save(self.root + "/etc/diskscape-agent", config.ACTIVE, enrolment)

    def sent(self):
        return self.server.sent("reports")[-1].body["files"]

    def statuses(self):
        return [(run["file"], run["exit_status"]) for run in json.loads(self.sent()["bench.json"])["runs"]]

    def test_the_report_holds_the_runs_and_the_hosts_layout(self):
        self.patch(mock.patch.object(commands, "collect", collect))
        self.fake_fio(f"echo '{FIO_JSON}'; echo 'fio: a note' >&2")
        self.succeeds(*self.bench(output=False))
        files = self.sent()
        self.assertEqual(set(files) - set(self.collect().files), {"bench.json", "fio/01-iops.json"})
        self.assertIn("lvs.json", files)
        self.assertEqual(files["fio/01-iops.json"], f"fio: a note\n{FIO_JSON}\n")
        index = json.loads(files["bench.json"])
        self.assertRegex(index["runs"][0].pop("started_at"), r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d+Z$")
        self.assertIn("rw=randread\n", index["runs"][0].pop("job"))
        run = {"file": "fio/01-iops.json", "profile": "iops", "tool": "fio", "warm": False, "exit_status": 0}
        self.assertEqual(index, {"format": 1, "mount": DATA, "forced": False, "size_bytes": SIZE, "runs": [run]})

    def test_with_format_json_standard_output_holds_only_json(self):
        run = self.succeeds(*self.bench("--format", "json", output=False))
        read = {"direction": "read", "iops": 500, "bytes_per_second": 4096000, "median_ms": None, "p99_ms": None}
        runs = [{"profile": "iops", "exit_status": 0, "error": None, "figures": [read]}]
        self.assertEqual(json.loads(run.out), {"mount": DATA, "runs": runs})
        self.assertIn("Sent the report", run.err)

        os.unlink(self.root + "/bin/fio")
        planned = json.loads(self.succeeds(*self.bench("--format", "json", "--dry-run")).out)
        self.assertIn("rw=randread", planned["runs"][0]["job"])
        self.assertIn("fio is not installed", planned["would_stop"][0])

    def test_it_waits_in_the_spool_for_the_next_push(self):
        self.server.answers = [(503, {})]
        self.assertIn("iops ", self.fails(1, "Reports waiting", *self.bench(output=False)).out)
        self.succeeds("push")
        refused, waiting, _ = (request.body for request in self.server.requests)
        self.assertEqual(waiting["files"]["bench.json"], refused["files"]["bench.json"])
        self.assertEqual(glob.glob(self.state + "/spool/*"), [])

    def test_a_run_that_fails_is_sent_and_the_next_still_runs(self):
        self.mount("/hana/log")
        self.fake_fio(f"read section; [ $section = '[mixed-0]' ] && echo '{FIO_JSON}' || exec {FIO} --no-such-option")
        run = self.agent(*self.bench(profile="go-live", output=False))
        self.assertEqual(run.status, 1)
        self.assertRegex(run.out, "log-latency +failed with status 1: .*no-such-option")
        self.assertEqual(self.statuses(), [("fio/01-log-latency.txt", 1), ("fio/02-mixed-0.json", 0)])

    def test_a_fio_that_hangs_is_killed_and_counts_as_failed(self):
        def stop_once_deaf(process):
            self.wait_until(lambda: os.path.exists(self.root + "/deaf"))
            return stop(process)

        stop = tools._stop
        self.patch(mock.patch.object(tools, "_stop", stop_once_deaf))
        self.patch(mock.patch.object(runner, "FIO_GRACE_SECONDS", -1))
        self.patch(mock.patch.object(tools, "SECONDS_TO_FINISH", 0))
        self.fake_fio(f"trap '' INT; : > {self.root}/deaf; exec sleep 600")
        self.assertIn("did not finish in time", self.agent(*self.bench(output=False)).out)
        self.assertEqual(self.statuses(), [("fio/01-iops.txt", 137)])
        self.assert_volume_untouched()

    def test_the_timer_reports_during_a_benchmark_which_then_waits_for_it(self):
        self.fake_fio(f"until [ -e {self.root}/go ]; do sleep 0.02; done; echo '{FIO_JSON}'")
        agent = self.start(*self.bench(output=False))
        self.read_until(agent, "Run 1 of 1")
        self.succeeds("push")
        self.assertNotIn("bench.json", self.sent())
        with spool.locked(self.state):
            self.write("/go")
            self.read_until(agent, "Waiting for another run")
        self.read_until(agent, "Sent the report")
        self.assertIn("bench.json", self.sent())

    def test_a_host_that_is_not_enrolled_is_told_before_the_load_and_can_use_a_token(self):
        os.unlink(self.root + "/etc/diskscape-agent/config.json")
        self.refuses("keep the result with --output", *self.bench(output=False))
        self.succeeds(*self.bench("--server", self.server.url, "--token", "dst_1", output=False))
        self.assertEqual(self.server.requests[0].headers["Authorization"], "Bearer dst_1")
        self.assertIn("bench.json", self.sent())

    def test_output_sends_nothing_and_can_be_pushed_later(self):
        for ending in ("", ".tar.gz", ".zip"):
            with self.subTest(ending):
                self.server.requests.clear()
                self.output = self.folder + "/result" + ending
                self.succeeds(*self.bench(profile="mixed-0"))
                self.succeeds(*self.bench())
                self.assertEqual(self.server.requests, [])
                self.succeeds("push", "--capture", self.output)
                self.assertEqual([name for name in self.sent() if "/" in name], ["fio/01-iops.json"])
                self.assertEqual(self.sent()["fio/01-iops.json"], FIO_JSON + "\n")


class OutputTest(VolumeTestCase):
    def setUp(self):
        super().setUp()
        self.output = self.root + "/result"

    def test_a_path_that_cannot_take_the_result_is_refused_before_the_load(self):
        self.write("/file")
        self.write("/mine/fio/01-iops.json", "mine")
        self.link("/linked/fio", self.volume)
        for words, path in (("is not a folder", "/file/x.zip"), ("did not write", "/mine"), ("did not", "/linked")):
            with self.subTest(path):
                self.refuses(words, *self.bench("--output", self.root + path))

    def test_a_later_capture_removes_the_benchmark_and_nothing_else(self):
        self.succeeds(*self.bench())
        self.write("/result/fio/02-mine.txt", "mine")
        self.assertNotIn("fio/02-mine.txt", self.result()[1])
        self.succeeds("collect", "--output", self.output)
        self.assertEqual(os.listdir(self.output + "/fio"), ["02-mine.txt"])
        self.assertNotIn("bench.json", os.listdir(self.output))

    def test_a_damaged_result_is_not_sent(self):
        self.succeeds(*self.bench())
        push = ("push", "--capture", self.output, "--server", StandIn(self).url, "--token", "dst_1")
        os.unlink(self.output + "/fio/01-iops.json")
        self.fails(1, "lacks fio/01-iops.json", *push)
        self.write("/result/bench.json", '{"runs": 3}')
        self.fails(1, "is damaged", *push)


class FiguresTest(unittest.TestCase):
    def row(self, profile, output):
        return figures.table([Run(PROFILES[profile], "", "", 0, output, True)]).splitlines()[1].split()[1:]

    def test_fio_2_and_3_agree_and_mb_is_not_mib(self):
        for key, per_ms in (("clat", 1000), ("clat_ns", 1000000)):
            latency = {"percentile": {"50.000000": 2 * per_ms, "99.000000": 42 * per_ms, "0.00": 0}}
            job = {"read": {"iops": 16384, "bw": 131072, key: latency}, "write": {"iops": 0}}
            output = "fio: a {note}\n" + json.dumps({"jobs": [job]}, indent=1) + "\nand more"
            self.assertEqual(self.row("iops", output), ["read", "16,384", "134.2", "128.0", "2.00", "42.00"])

    def test_dd(self):
        output = "134217728 bytes (134 MB) copied, 2.0 s, 67.1 MB/s\n"
        self.assertEqual(self.row("dd-read", output), ["read", "1,024", "67.1", "64.0", "-", "-"])

    def test_output_that_cannot_be_read_costs_only_its_row(self):
        for output in ("", "{", '{"jobs": []}'):
            self.assertEqual(self.row("iops", output)[:2], ["no", "figures"])
