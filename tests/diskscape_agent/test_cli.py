import os
import re
import subprocess
import sys
from unittest import mock

from diskscape_agent import __version__, arguments, install
from tests.diskscape_agent.fake_host import HostTestCase
from tests.diskscape_agent.stand_ins import StandIn


class UsageTest(HostTestCase):
    def test_bad_usage_is_explained_without_repeating_a_secret(self):
        for words, *given in (
            ("--output", "collect"),
            ("empty", "collect", "--output", ""),
            ("seconds", "push", "--timeout", "nan"),
            ("not a folder", "push", "--root", self.root + "/missing"),
            ("--token", "enrol", "--server", "https://127.0.0.1"),
            ("must look like", "push", "--server", "127.0.0.1"),
            ("must look like", "push", "--server", "https://127.0.0.1:port"),
            ("must look like", "push", "--server", "https://["),
            ("must look like", "push", "--proxy", "socks5://u:hunter2@127.0.0.1"),
            ("must look like", "push", "--imds-url", "file:///etc"),
            ("password", "push", "--server", "https://u:hunter2@127.0.0.1"),
            ("copy it again", "push", "--token", "hunter2\nX: y"),
            ("No such file", "push", "--token-file", "hunter2"),
            ("64 digits", "upgrade", "--sha256", "abc"),
        ):
            with self.subTest(given):
                self.assertNotIn("hunter2", self.fails(2, words, *given).err)

    def test_every_example_in_the_help_is_good_usage(self):
        self.patch(mock.patch.object(arguments, "read_token_file", str))
        for command in ("collect", "enrol", "push", "bench", "doctor", "upgrade", "uninstall"):
            examples = re.findall(r"(?m)^  diskscape-agent ([^<\n]+)", self.succeeds(command, "--help").out)
            self.assertEqual({arguments.parse(example.split()).command for example in examples}, {command})


class ZipappTest(HostTestCase):
    def setUp(self):
        super().setUp()
        self.program = self.folder + "/diskscape-agent.pyz"
        with open(self.program, "wb") as file:
            file.write(install.zipapp())

    def run_zipapp(self, *arguments):
        # -I -S: nothing but the standard library can be imported.
        command = [sys.executable, "-I", "-S", self.program, *arguments]
        done = subprocess.run(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, env={**os.environ, "LC_ALL": "C"}
        )
        return done.returncode, done.stdout.decode("utf-8")

    def test_version_and_exit_status(self):
        self.assertEqual(self.run_zipapp("--version"), (0, f"diskscape-agent {__version__}\n"))
        self.assertEqual(self.run_zipapp()[0], 2)

    def test_it_installs_a_copy_of_itself_and_handles_any_text_in_the_c_locale(self):
        self.write("/etc/fstab", "/dev/sdc /d\xe4ten xfs ro 0 0\n")
        server = StandIn(self, (201, {"host_id": 1, "name": "sap01", "landscape": "Z\xfcrich"}))
        status, said = self.run_zipapp("enrol", "--root", self.root, "--server", server.url, "--token", "dse_1")
        self.assertEqual(status, 0, said)
        self.assertEqual(server.sent("reports")[0].body["files"]["fstab.txt"], "/dev/sdc /d\xe4ten xfs ro 0 0\n")
        with open(self.program, "rb") as original, open(self.root + install.PROGRAM, "rb") as copy:
            self.assertEqual(copy.read(), original.read())
