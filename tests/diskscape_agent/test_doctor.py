import json
import os
from unittest import mock

from diskscape_agent.sources import imds
from tests.diskscape_agent.fake_host import HostTestCase
from tests.diskscape_agent.stand_ins import HANG_UP, StandIn, make_certificate

CONFIG = "/etc/diskscape-agent/config.json"
SAMPLES = "/var/lib/diskscape-sampler/current.txt"


class DoctorTest(HostTestCase):
    def setUp(self):
        super().setUp()
        self.server, self.imds = StandIn(self), StandIn(self, (200, {"compute": {"name": "sap01"}}))
        self.mkdir("/run/systemd/system")
        self.systemd_denies("is-failed")
        self.succeeds("enrol", "--server", self.server.url, "--token", "dse_1", "--imds-url", self.imds.url)
        self.server.usual = (422, {"detail": "format: Field required"})
        self.server.requests.clear()
        self.write(SAMPLES, "a sample")

    def systemd_denies(self, *questions, unit="diskscape-agent"):
        self.command(
            "systemctl", f'[ "$2" = "${{2#{unit}}}" ] || case $1 in {"|".join(questions)}) echo no; exit 1;; esac'
        )

    def edit_config(self, **changes):
        self.write(CONFIG, json.dumps({**json.loads(self.read(CONFIG)), **changes}), 0o600)

    def troubles(self, *options):
        run = self.agent("doctor", "--format", "json", *options)
        result = json.loads(run.out)
        found = {check["name"]: check for check in result["checks"] if check["status"] != "ok"}
        failed = any(check["status"] == "failed" for check in found.values())
        self.assertEqual((run.status, result["ok"]), (int(failed), not failed))
        return found

    def finds(self, name, status, cure, *options):
        troubles = self.troubles(*options)
        self.assertEqual({key: check["status"] for key, check in troubles.items()}, {name: status})
        self.assertIn(cure, troubles[name]["cure"])

    def test_a_healthy_host_passes_without_a_report_or_a_printed_secret(self):
        run = self.succeeds("doctor")
        self.assertEqual({line.split()[0] for line in run.out.splitlines()}, {"ok"})
        self.assertEqual([request.body for request in self.server.requests], [{}])
        self.assertNotIn("dsa_", run.out + run.err)

    def test_each_answer_of_the_server_has_its_cure(self):
        for answer, name, cure in (
            ((401, {}), "credential", "Enrol again"),
            ((409, {}), "credential", "Hosts page"),
            ((503, {}), "server", "diskscape doctor"),
            ((200, {}), "server", "proxy"),
            (HANG_UP, "server", "firewalls"),
        ):
            with self.subTest(answer):
                self.server.usual = answer
                self.finds(name, "failed", cure)

    def test_an_untrusted_certificate(self):
        self.edit_config(server=StandIn(self, certificate=make_certificate(self.folder, "other")[1]).url)
        self.finds("server", "failed", "--ca-file")

    def test_a_clone(self):
        self.write("/sys/class/dmi/id/product_uuid", "11111111-2222-4333-8444-555555555555\n")
        self.finds("credential", "failed", "Hosts page")

    def test_a_configuration_that_is_open_damaged_or_missing(self):
        os.chmod(self.root + CONFIG, 0o644)
        self.finds("enrolment", "failed", "chmod 600")
        self.write(CONFIG, "{")
        self.finds("enrolment", "failed", "Enrol again", "--imds-url", self.imds.url)
        os.unlink(self.root + CONFIG)
        self.finds("enrolment", "failed", "Add host", "--imds-url", self.imds.url)

    def test_a_missing_command_names_its_package(self):
        os.unlink(self.root + "/bin/lsscsi")
        self.finds("lsscsi.txt", "warning", "package lsscsi")
        self.command("lsscsi", "true")
        os.unlink(self.root + "/bin/lsblk")
        self.finds("lsblk.json", "failed", "package util-linux")

    def test_a_failing_command(self):
        self.command("pvs", "echo 'Reading VG failed' >&2; exit 5")
        self.finds("pvs.json", "failed", "as root")

    def test_the_metadata_service_is_asked_only_on_azure(self):
        self.patch(mock.patch.object(imds, "_AZURE_URL", self.imds.url))
        self.edit_config(imds_url=None)
        self.imds.requests.clear()
        self.finds("metadata", "warning", "chassis_asset_tag")
        self.assertEqual(self.imds.requests, [])

        self.write("/sys/class/dmi/id/chassis_asset_tag", imds.AZURE_ASSET_TAG + "\n")
        self.imds.usual = (403, {})
        self.finds("metadata", "failed", "firewall")

    def test_a_timer_that_is_off_or_whose_run_failed(self):
        for question in ("is-active", "is-enabled"):
            self.systemd_denies("is-failed", question)
            self.finds("schedule", "failed", "systemctl enable --now diskscape-agent.timer")
        self.systemd_denies("nothing")
        self.finds("schedule", "warning", "journalctl")

    def test_a_sampler_that_writes_nothing_is_stopped_or_is_missing(self):
        self.write("/proc/self/mountinfo", "25 1 8:1 / / rw - xfs /dev/sda1 rw\n")
        self.assertIn("not a shared mount", self.troubles()["sampler"]["found"])
        self.write("/proc/self/mountinfo")
        os.utime(self.root + SAMPLES, (0, 0))
        self.finds("sampler", "warning", "journalctl -u diskscape-sampler")
        self.command("systemctl", 'case "$*" in is-failed*|"is-active diskscape-sampler.service") exit 1;; esac')
        self.finds("sampler", "warning", "--sampler on")
        os.unlink(self.root + "/etc/systemd/system/diskscape-sampler.service")
        self.finds("sampler", "warning", "--sampler on")
        self.succeeds("upgrade", "--this-file", "--sampler", "off")
        self.assertEqual(self.troubles(), {})

    def test_without_systemd_it_looks_for_the_cron_file(self):
        os.rmdir(self.root + "/run/systemd/system")
        self.finds("schedule", "failed", "-59/15 * * * * root")
        self.write("/etc/cron.d/diskscape-agent")
        self.assertEqual(self.troubles(), {})

    def test_reports_that_wait_for_an_operators_token_are_counted_too(self):
        self.server.answers = [(403, {})]
        self.fails(1, "403", "push", "--token", "viewer")
        self.finds("spool", "warning", "DISKSCAPE_TOKEN")
        self.assertEqual(self.troubles()["spool"]["found"], "reports that wait: 1")

    def test_waiting_reports_and_an_unusable_state_folder(self):
        self.server.answers = [(503, {})]
        self.fails(1, "the next run will try again", "push")
        self.finds("spool", "warning", "push")
        self.finds("spool", "failed", "Create it as a writable folder", "--state-dir", self.root + "/etc/fstab/state")
