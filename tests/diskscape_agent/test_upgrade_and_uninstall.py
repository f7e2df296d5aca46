import hashlib
import io
import os
import subprocess
import sys
import zipfile

from diskscape_agent import __version__, install, spool
from diskscape_agent.sampler import service
from tests.diskscape_agent.fake_host import HostTestCase
from tests.diskscape_agent.stand_ins import StandIn

STATE = "/var/lib/diskscape-agent"


def edited_agent(*replacements):
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(install.zipapp())) as current, zipfile.ZipFile(packed, "w") as edited:
        for name in current.namelist():
            source = current.read(name).decode("utf-8")
            for old, new in replacements:
                source = source.replace(old, new)
            edited.writestr(name, source)
    return packed.getvalue()


class InstalledTestCase(HostTestCase):
    def setUp(self):
        super().setUp()
        self.log = self.folder + "/systemctl.log"
        self.mkdir("/run/systemd/system")
        self.command("systemctl", f'[ "$1" = is-active ] || [ "$1" = --version ] || echo "$*" >> {self.log}')
        self.before = self.files()
        self.server = StandIn(self)
        self.enrol = ("enrol", "--server", self.server.url, "--token", "dse_1")
        self.succeeds(*self.enrol)
        self.systemctl_calls()

    def files(self):
        found = {}
        for folder, _, names in os.walk(self.root):
            for path in (os.path.join(folder, name) for name in names):
                with open(path, "rb") as file:
                    found[path[len(self.root) :]] = hashlib.sha256(file.read()).hexdigest()
        return found

    def systemctl_calls(self):
        with open(self.log, "r+", encoding="ascii") as file:
            calls = file.read().splitlines()
            file.truncate(0)
        return calls

    def leave_a_report_waiting(self):
        self.server.answers = [(503, {})]
        self.fails(1, "Reports waiting", "push")

    def run_installed(self, *arguments):
        command = [sys.executable, "-I", self.root + install.PROGRAM, *arguments, "--root", self.root]
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8")
        return done.returncode, done.stdout


class UpgradeTest(InstalledTestCase):
    def test_the_new_agent_brings_its_units_and_keeps_the_credential_and_the_spool(self):
        self.leave_a_report_waiting()
        before = self.files()
        newer = edited_agent((f'"{__version__}"', '"99.0"'), ("Nice=10", "Nice=11"))
        self.server.answers = [(200, newer)]

        said = self.run_installed("upgrade", "--sha256", hashlib.sha256(newer).hexdigest().upper())

        self.assertEqual(said, (0, "Installed version 99.0.\n"))
        download = self.server.requests[-1]
        self.assertEqual((download.path, download.headers["Authorization"]), ("/diskscape-agent.pyz", None))
        self.assertEqual(
            {path for path, _ in self.files().items() ^ before.items()}, {install.PROGRAM, install.SERVICE}
        )
        self.assertIn("Nice=11", self.read(install.SERVICE))
        self.assertEqual(
            self.systemctl_calls(),
            ["daemon-reload", "try-restart diskscape-agent.timer", "try-restart diskscape-sampler.service"],
        )
        self.assertEqual(self.run_installed("push")[0], 0)
        versions = [report.body["agent_version"] for report in self.server.sent("reports")[-2:]]
        self.assertEqual(versions, [__version__, "99.0"])

    def test_the_same_agent_changes_nothing(self):
        before = self.files()
        self.server.usual = (200, install.zipapp())
        for options in ((), ("--this-file",)):
            self.assertIn("Already up to date", self.succeeds("upgrade", *options).out)
        self.assertEqual(self.files(), before)

    def test_a_bad_download_changes_nothing(self):
        before, good = self.files(), edited_agent()
        for answer, words, *options in (
            ((404, {}), "cannot download"),
            ((302, {}, {"Location": "/elsewhere"}), "redirect"),
            ((200, b"<html>Sign in</html>"), "not a complete agent"),
            ((200, good[:-5000]), "not a complete agent"),
            ((200, good.replace(b"Nice=10", b"Nice=99")), "not a complete agent"),
            ((200, edited_agent(("def main(", "def main(,"))), "could not install itself: SyntaxError"),
            ((200, good), "not the one given", "--sha256", "0" * 64),
        ):
            with self.subTest(words):
                self.server.answers = [answer]
                self.fails(1, words, "upgrade", *options)
                self.assertEqual(self.files(), before)

    def test_it_needs_an_installed_agent_and_the_timers_folders(self):
        for command in (("upgrade", "--this-file"), ("uninstall",)):
            self.fails(1, "uses other folders", *command, "--state-dir", self.root + "/var/lib/diskscape")
        os.unlink(self.root + install.PROGRAM)
        self.fails(1, "'enrol' installs it", "upgrade")


class SamplerServiceTest(InstalledTestCase):
    def test_an_upgrade_brings_it_to_a_host_that_had_none_whatever_the_umask(self):
        os.unlink(self.root + service.UNIT)
        self.write(install.PROGRAM, "an earlier agent")
        os.chmod(os.path.dirname(self.root + install.PROGRAM), 0o700)
        self.addCleanup(os.umask, os.umask(0o077))
        self.succeeds("upgrade", "--this-file")
        self.assertEqual(self.systemctl_calls()[-1], "enable --now diskscape-sampler.service")
        program = self.root + install.PROGRAM
        self.assertEqual(
            [os.stat(each).st_mode & 0o777 for each in (os.path.dirname(program), program)], [0o755, 0o644]
        )

        self.write("/proc/diskstats", "8 0 sda 1 0 8 1 1 0 8 1 0 1 1\n")
        command = self.read(service.UNIT).partition("ExecStart=")[2].splitlines()[0].split()
        subprocess.check_call([*command, "--seconds", "1"])
        self.succeeds("push")
        self.assertIn("disk sda", self.server.sent("reports")[-1].body["files"]["io/samples.txt"])

    def test_it_stays_off_through_upgrades_and_enrolments_until_it_is_turned_on(self):
        self.write("/var/lib/diskscape-sampler/current.txt")
        self.server.answers = [(200, install.zipapp())]
        self.succeeds("upgrade", "--sampler", "off")
        self.assertIn("disable --now diskscape-sampler.service", self.systemctl_calls())
        self.succeeds("upgrade", "--this-file")
        self.succeeds(*self.enrol)
        self.assertEqual([path for path in self.files() if "diskscape-sampler" in path], [])
        self.succeeds("upgrade", "--this-file", "--sampler", "on")
        self.assertEqual(self.systemctl_calls()[-1], "enable --now diskscape-sampler.service")
        self.succeeds(*self.enrol, "--sampler", "off")
        self.succeeds("uninstall")
        self.assertEqual(self.files(), self.before)

    def test_it_runs_only_where_unmounts_reach_its_sandbox(self):
        for sharing, is_installed in (("", False), ("shared:1 ", True)):
            self.write("/proc/self/mountinfo", f"25 1 8:1 / / rw {sharing}- xfs /dev/sda1 rw\n")
            said = self.succeeds("upgrade", "--this-file").out
            self.assertEqual((service.UNIT in self.files(), "not a shared mount" not in said), (is_installed,) * 2)

    def test_a_systemd_that_cannot_confine_it_does_not_get_it(self):
        os.unlink(self.root + service.UNIT)
        self.command("systemctl", "echo systemd 219")
        self.assertIn("needs systemd 235", self.succeeds(*self.enrol).out)
        self.assertNotIn(service.UNIT, self.files())


class UninstallTest(InstalledTestCase):
    def test_it_leaves_the_host_as_it_was_and_can_be_repeated(self):
        self.write(install.CRON_FILE)
        self.write("/var/lib/private/diskscape-sampler/current.txt")
        self.link("/var/lib/diskscape-sampler", "private/diskscape-sampler")
        self.server.answers = [(422, {})]
        self.fails(1, "never be accepted", "push")

        status, said = self.run_installed("uninstall")

        self.assertEqual(status, 0, said)
        self.assertIn("Retire this host", said)
        self.assertEqual(
            self.systemctl_calls(),
            [
                "disable --now diskscape-agent.timer",
                "reset-failed diskscape-agent.service",
                "daemon-reload",
                "disable --now diskscape-sampler.service",
                "daemon-reload",
            ],
        )
        self.assertIn("not installed", self.succeeds("uninstall").out)
        self.assertEqual(self.files(), self.before)
        self.assertEqual([folder for folder, _, _ in os.walk(self.root) if "diskscape" in folder[len(self.root) :]], [])

    def test_waiting_reports_are_dropped_only_by_force(self):
        self.leave_a_report_waiting()
        self.fails(1, "give --force", "uninstall")
        self.assertEqual((self.systemctl_calls(), len(os.listdir(f"{self.root}{STATE}/spool"))), ([], 1))
        self.succeeds("uninstall", "--force")
        self.assertEqual(self.files(), self.before)

    def test_files_of_others_stay(self):
        self.write(STATE + "/notes.txt", "mine")
        self.assertIn("holds other files", self.succeeds("uninstall").err)
        self.assertEqual(set(self.files()) - set(self.before), {STATE + "/notes.txt"})

    def test_it_stands_back_for_a_benchmark(self):
        with spool.locked(self.root + STATE, "bench.lock"):
            status, said = self.run_installed("uninstall")
        self.assertEqual((status, self.systemctl_calls()), (1, []))
        self.assertIn("a benchmark is using", said)
