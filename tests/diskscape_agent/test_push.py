import glob
import json
import os
import subprocess
import sys
import time
from unittest import mock

from diskscape_agent import __version__, capture_files, config, install, report, spool
from tests.diskscape_agent.fake_host import HostTestCase
from tests.diskscape_agent.stand_ins import HANG_UP, StandIn


class PushTest(HostTestCase):
    def setUp(self):
        super().setUp()
        self.server = StandIn(self)
        self.state = self.root + "/var/lib/diskscape-agent"
        enrolment = config.Config(self.server.url, "dsa_1", None, None, None, None)
        config.save(self.root + "/etc/diskscape-agent", config.ACTIVE, enrolment)
        self.capture = self.collect("hostname.txt")
        capture_files.write(self.capture, self.root + "/capture")
        self.push = ("push", "--capture", self.root + "/capture")

    def kept(self, folder="spool"):
        return sorted(glob.glob(f"{self.state}/{folder}/*"))

    def ids(self):
        return [request.body["report_id"] for request in self.server.requests]

    def leave_waiting(self, count):
        for _ in range(count):
            self.server.answers = [(503, {})]
            self.fails(1, "503", *self.push)
        self.server.requests.clear()
        return [spool.load(path)["report_id"] for path in self.kept()]

    def test_a_report_is_spooled_sent_compressed_and_then_forgotten(self):
        os.unlink(self.root + "/bin/lsscsi")
        spooled = []
        self.server.on_request = lambda: spooled.extend(self.kept())
        self.succeeds("push")
        (request,) = self.server.sent("reports")
        body = request.body
        self.assertEqual(request.headers["Content-Encoding"], "gzip")
        self.assertEqual((body["format"], body["hostname"], body["agent_version"]), (1, "sap01", __version__))
        self.assertEqual(body["errors"], {"lsscsi.txt": "lsscsi is not installed"})
        self.assertEqual(body["files"]["uptime.txt"], "100.00 180.00\n")
        for field in ("collected_at", "sent_at"):
            self.assertRegex(body[field], r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d+Z$")
        self.assertEqual((len(spooled), self.kept()), (1, []))

    def test_reports_wait_through_passing_trouble_and_go_oldest_first(self):
        page = (200, b"<html>", {"Content-Type": "text/html"})
        troubles = [(409, {}), (401, {}), (403, {}), (404, b"no"), (429, {}), (500, {}), page, HANG_UP]
        for count, trouble in enumerate(troubles, 1):
            self.server.answers = [trouble]
            self.fails(1, f"/spool: {count}", *self.push)
        waiting = [spool.load(path)["report_id"] for path in self.kept()]
        self.server.answers = [(200, {})]
        self.succeeds(*self.push)
        self.assertEqual(self.ids()[:-1], [waiting[0]] * len(troubles) + waiting)
        first, again = self.server.requests[0].body, self.server.requests[len(troubles)].body
        self.assertNotEqual(first.pop("sent_at"), again.pop("sent_at"))
        self.assertEqual((first, self.kept()), (again, []))

    def test_rejected_and_damaged_reports_do_not_block_the_rest(self):
        self.leave_waiting(3)
        with open(self.kept()[0], "wb") as file:
            file.write(b"\x1f\x8b torn")
        self.server.answers = [(422, {"detail": "hostname is too long"})]
        run = self.succeeds(*self.push)
        self.assertIn("hostname is too long", run.err)
        self.assertEqual((len(self.server.requests), self.kept(), len(self.kept("rejected"))), (3, [], 2))

    def test_rejected_reports_are_bounded(self):
        self.server.usual = (413, {"detail": "too large"})
        for _ in range(7):
            self.fails(1, "too large", *self.push)
        self.assertEqual([spool.load(path)["report_id"] for path in self.kept("rejected")], self.ids()[2:])

    def test_an_earlier_report_in_conflict_waits_without_holding_up_the_newest(self):
        waiting = self.leave_waiting(1)
        self.server.answers = [(409, {})]
        self.succeeds(*self.push)
        self.assertEqual([spool.load(path)["report_id"] for path in self.kept()], waiting)

    def test_the_spool_drops_its_oldest_by_age_count_and_size(self):
        self.leave_waiting(4)
        paths = self.kept()
        os.utime(paths[0], (0, time.time() - 8 * 24 * 3600))
        for change, left in (({}, 3), ({"reports": 2}, 2), ({"size": os.path.getsize(paths[-1])}, 1)):
            self.assertEqual(spool.Spool(self.state + "/spool", spool.WAITING._replace(**change)).trim(), 1)
            self.assertEqual(self.kept(), paths[-left:])

    def test_a_full_disk_does_not_stop_the_report(self):
        with mock.patch("os.fsync", side_effect=OSError(28, "No space left on device")):
            run = self.succeeds(*self.push)
        self.assertIn("No space left", run.err)
        self.assertEqual((len(self.server.requests), os.listdir(self.state + "/spool")), (1, []))

    def test_a_second_run_stands_back(self):
        program = self.folder + "/agent.pyz"
        with open(program, "wb") as file:
            file.write(install.zipapp())
        with spool.locked(self.state):
            second = subprocess.run([sys.executable, program, "push", "--root", self.root], stderr=subprocess.PIPE)
        self.assertEqual((second.returncode, self.server.requests), (1, []))
        self.assertIn(b"another run", second.stderr)

    def test_an_operators_push_never_takes_the_hosts_reports_or_secret_elsewhere(self):
        self.leave_waiting(1)
        other = StandIn(self)
        self.fails(2, "--server needs --token", *self.push, "--server", other.url)
        os.environ["DISKSCAPE_TOKEN"] = "operator"
        self.succeeds(*self.push, "--server", other.url)
        self.assertEqual([request.headers["Authorization"] for request in other.requests], ["Bearer operator"])
        self.assertEqual(len(self.kept()), 1)

    def test_a_refused_token_is_traced_to_the_variable_only_if_it_came_from_there(self):
        os.environ["DISKSCAPE_TOKEN"] = "viewer"
        self.server.usual = (403, {"detail": "This needs the operator role."})
        self.fails(1, "DISKSCAPE_TOKEN; unset that", *self.push)
        self.fails(1, "DISKSCAPE_TOKEN, and must be an operator's", *self.push, "--server", self.server.url)
        self.assertNotIn("DISKSCAPE_TOKEN", self.fails(1, "403", *self.push, "--token", "another").err)

    def test_a_capture_keeps_its_date_and_errors_and_its_neighbours_stay_behind(self):
        self.write("/capture/notes.txt", "mine")
        self.write("/capture/errors.json", '{"lvs.json": "no root"}')
        self.succeeds(*self.push)
        body = self.server.requests[0].body
        self.assertEqual(
            (body["collected_at"], body["files"], body["errors"]),
            (self.capture.collected_at, {"hostname.txt": "sap01\n"}, {"lvs.json": "no root"}),
        )

    def test_what_is_no_capture_is_refused(self):
        self.write("/torn.tar.gz", "text")
        self.write("/torn.zip", "text")
        self.write("/nameless/mount.txt")
        for path, words in {
            "/missing": "No such file",
            "/etc": "holds no capture files",
            "/torn.tar.gz": "not a folder or a readable",
            "/torn.zip": "not a folder or a readable",
            "/nameless": "no hostname.txt",
        }.items():
            self.fails(1, words, "push", "--capture", self.root + path)
        self.assertEqual(self.server.requests, [])

    def test_an_oversized_report_loses_its_largest_file(self):
        self.capture.add_file("mount.txt", "x" * 2000)
        with mock.patch.object(report, "MAX_BYTES", 1000):
            body = report.build(self.capture, "sap01")
        self.assertEqual((list(body["files"]), list(body["errors"])), (["hostname.txt"], ["mount.txt"]))
        self.assertLess(len(json.dumps(body)), 1000)
