import io
import json
import os
import stat
import subprocess
from unittest import mock

from tests.diskscape_agent.fake_host import DMI_UUID, HostTestCase
from tests.diskscape_agent.stand_ins import HANG_UP, StandIn

CONFIG = "/etc/diskscape-agent/config.json"
PROGRAM = "/opt/diskscape-agent/diskscape-agent.pyz"


class EnrolTest(HostTestCase):
    def setUp(self):
        super().setUp()
        self.server = StandIn(self)
        self.enrol = ("enrol", "--server", self.server.url, "--token", "dse_1")

    def with_systemd(self):
        self.mkdir("/run/systemd/system")
        self.command("systemctl", f'[ "$1" = is-active ] || echo "$*" >> {self.root}/systemctl.log')

    def secrets(self):
        return [request.body["secret"] for request in self.server.sent("enrolments")]

    def test_it_enrols_installs_and_reports_and_the_installed_service_works(self):
        self.with_systemd()
        imds = StandIn(self, (200, {"compute": {"resourceId": "/vm/sap01"}}))
        run = self.succeeds(*self.enrol, "--imds-url", imds.url)
        (secret,) = self.secrets()
        enrolment = self.server.requests[0]
        self.assertRegex(secret, r"^dsa_[\w-]{43}$")
        self.assertNotIn(secret, run.out + run.err)
        self.assertEqual(enrolment.headers["Authorization"], "Bearer dse_1")
        self.assertEqual(
            enrolment.body, {"hostname": "sap01", "secret": secret, "dmi_uuid": DMI_UUID, "resource_id": "/vm/sap01"}
        )
        self.assertEqual(stat.S_IMODE(os.stat(self.root + CONFIG).st_mode), 0o600)
        self.assertNotIn("dse_1", self.read(CONFIG))
        self.assertEqual(
            self.read("/systemctl.log").splitlines(),
            [
                "daemon-reload",
                "enable --now diskscape-agent.timer",
                "--version",
                "daemon-reload",
                "enable --now diskscape-sampler.service",
            ],
        )

        service = self.read("/etc/systemd/system/diskscape-agent.service")
        self.assertNotRegex(service, r"(?m)^(Private|Protect|ReadOnly|ReadWrite|Inaccessible)")
        command = service.partition("ExecStart=")[2].splitlines()[0].split()
        self.assertIn(self.root + PROGRAM, command)
        subprocess.check_output(command)
        reports = self.server.sent("reports")
        self.assertEqual([report.headers["Authorization"] for report in reports], [f"Bearer {secret}"] * 2)
        self.assertIn("imds.json", reports[1].body["files"])

    def test_without_systemd_it_gives_a_cron_line(self):
        run = self.succeeds(*self.enrol)
        self.assertIn("does not run systemd", run.out)
        self.assertRegex(run.out, rf"\n\d+-59/15 \* \* \* \* root .*{PROGRAM} push ")
        self.assertTrue(os.path.isfile(self.root + PROGRAM))

    def test_no_timer_installs_nothing_and_the_token_can_come_from_the_environment(self):
        self.with_systemd()
        os.environ["DISKSCAPE_ENROLMENT_TOKEN"] = "dse_2"
        folders = ("--config-dir", self.folder + "/config", "--state-dir", self.folder + "/state")
        self.succeeds("enrol", "--server", self.server.url + "/", "--no-timer", *folders)
        self.assertEqual(self.server.sent("enrolments")[0].headers["Authorization"], "Bearer dse_2")
        self.assertEqual([path for path in ("/opt", "/var", "/etc/systemd") if os.path.exists(self.root + path)], [])
        self.succeeds("push", *folders)

    def test_the_secret_is_saved_before_the_request_and_reused_by_every_retry(self):
        saved = []
        self.server.on_request = lambda: saved.append(self.read("/etc/diskscape-agent/pending.json"))
        self.server.answers = [HANG_UP]
        self.fails(1, "cannot reach", *self.enrol)
        self.server.on_request = lambda: None
        self.fails(1, "not enrolled", "push")
        self.succeeds(*self.enrol)
        self.succeeds(*self.enrol)
        self.assertEqual(self.secrets(), [json.loads(saved[0])["secret"]] * 3)

    def test_a_failure_leaves_a_working_enrolment_alone_and_its_secret_unshared(self):
        self.succeeds(*self.enrol)
        before = self.read(CONFIG)
        other = StandIn(self)
        for answer, words in (((401, {}), "401. Get a new"), ((200, {}), "not enrolled")):
            other.usual = answer
            self.fails(1, words, "enrol", "--server", other.url, "--token", "dse_2")
        self.assertEqual(self.read(CONFIG), before)
        self.assertNotIn(other.requests[0].body["secret"], before)

    def test_a_host_that_awaits_acceptance_keeps_its_secret_and_gets_its_timer(self):
        self.with_systemd()
        self.server.answers = [(409, {})]
        self.fails(3, "Hosts page", *self.enrol)
        self.assertIn("enable --now", self.read("/systemctl.log"))
        self.succeeds("push")
        self.assertEqual(self.server.sent("reports")[0].headers["Authorization"], f"Bearer {self.secrets()[0]}")

    def test_a_cure_that_the_server_names_is_not_said_twice(self):
        for status, exit_status, page in ((401, 1, "Add host"), (409, 3, "Hosts page")):
            self.server.answers = [(status, {"detail": f"No. See {page}."})]
            self.assertEqual(self.fails(exit_status, str(status), *self.enrol).err.count(page), 1)

    def test_a_clone_makes_its_own_secret_and_drops_the_originals_reports(self):
        self.server.answers = [self.server.usual, (503, {})]
        self.fails(1, "503", *self.enrol)
        self.write("/sys/class/dmi/id/product_uuid", "11111111-2222-4333-8444-555555555555\n")
        self.succeeds(*self.enrol)
        self.assertEqual(len(set(self.secrets())), 2)
        self.assertEqual(len(self.server.sent("reports")), 2)

    def test_a_clone_that_was_accepted_keeps_its_secret_at_an_upgrade(self):
        self.succeeds(*self.enrol)
        self.write("/sys/class/dmi/id/product_uuid", "11111111-2222-4333-8444-555555555555\n")
        self.succeeds("push")
        self.succeeds(*self.enrol)
        self.assertEqual(len(set(self.secrets())), 1)

    def test_a_failing_systemctl_fails_the_command_but_the_report_is_sent(self):
        self.with_systemd()
        self.command("systemctl", "echo 'Access denied' >&2; exit 1")
        self.fails(1, "no timer was installed", *self.enrol)
        self.assertEqual(len(self.server.sent("reports")), 1)

    def test_a_damaged_configuration_is_named_and_enrolling_repairs_it(self):
        for text in ("{", "[]", '{"server": 1, "secret": 2}'):
            self.write(CONFIG, text)
            self.fails(1, "is damaged", "push")
        self.succeeds(*self.enrol)

    def test_the_token_can_come_from_a_file_or_standard_input(self):
        os.environ["DISKSCAPE_ENROLMENT_TOKEN"] = "dse_overruled"
        self.write("/token", "\ufeffdse_file\r\n")
        self.patch(mock.patch("sys.stdin", io.StringIO("dse_piped\n")))
        for source in (self.root + "/token", "-"):
            self.succeeds("enrol", "--server", self.server.url, "--no-timer", "--token-file", source)
        sent = [request.headers["Authorization"] for request in self.server.sent("enrolments")]
        self.assertEqual(sent, ["Bearer dse_file", "Bearer dse_piped"])
        self.fails(2, "no token came", "enrol", "--server", self.server.url, "--token-file", "-")

    def test_a_revoked_credential_is_named_and_enrolling_again_makes_a_new_one(self):
        self.succeeds(*self.enrol)
        self.server.answers = [(401, {})] * 2
        self.assertIn("Enrol again", self.fails(1, "credential was revoked", "push").err)
        self.succeeds(*self.enrol)
        old, new = self.secrets()
        self.assertNotEqual(old, new)
        waiting_and_newest = [report.headers["Authorization"] for report in self.server.sent("reports")[-2:]]
        self.assertEqual(waiting_and_newest, [f"Bearer {new}"] * 2)

    def test_it_waits_as_long_as_a_busy_server_asks_but_not_for_ever(self):
        sleep = self.patch(mock.patch("diskscape_agent.enrol.time")).sleep
        self.server.answers = [(429, {}, {"Retry-After": "3600"})] + [(429, {}, {"Retry-After": "1"})] * 6
        self.fails(1, "429", *self.enrol)
        self.fails(1, "429", *self.enrol)
        self.server.answers = [(429, {}, {"Retry-After": "7"}), (503, {}, {"Retry-After": "30"})]
        self.succeeds(*self.enrol)
        self.assertEqual([call[0][0] for call in sleep.call_args_list], [1] * 5 + [7, 30])
