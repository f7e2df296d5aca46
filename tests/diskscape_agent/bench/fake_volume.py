"""A fake host with a volume: a folder that the host's mount table lists, with a database file in it."""

import json
import os
import shutil
import subprocess
import sys
import time
from unittest import mock

import diskscape_agent
from diskscape_agent import capture_files, commands
from diskscape_agent.bench import space
from diskscape_agent.collect import collect
from tests.diskscape_agent.fake_host import HostTestCase

# Found before the tests narrow PATH.
FIO, DD, SED = (shutil.which(name) or name for name in ("fio", "dd", "sed"))

DATA = "/sybase/AS1/sapdata_1"
DATABASE_FILE = "AS1_data_001.dat"
PAGES = "the database's pages"
SIZE = 4 << 20
FIO_JSON = json.dumps({"jobs": [{"read": {"iops": 500, "bw": 4000, "clat_ns": {}}, "write": {"iops": 0}}]}, indent=1)

_AGENT = """
import sys
sys.path.insert(0, {path!r})
from diskscape_agent import cli, commands
from diskscape_agent.bench import space
from diskscape_agent.collect import collect
space.RESERVE_PERCENT = 0
commands.collect = lambda host: collect(host, ["hostname.txt"])
{preamble}
cli.main()
"""


class VolumeTestCase(HostTestCase):
    temporary_files = "/var/tmp"  # /tmp may be tmpfs, without direct I/O.

    def setUp(self):
        super().setUp()
        self.patch(mock.patch.object(space, "RESERVE_PERCENT", 0))  # However full the real disk is.
        # A whole capture takes most of a test's time, and few look at it.
        self.patch(mock.patch.object(commands, "collect", lambda host: collect(host, ["hostname.txt"])))
        self.patch(mock.patch("os.fsync"))  # On a busy disk, each takes longer than a test.
        self.output = self.folder + "/result"
        self.state = self.root + "/var/lib/diskscape-agent"
        self.mount(DATA)
        self.fake_fio(f"echo '{FIO_JSON}'")
        os.symlink(DD, self.root + "/bin/dd")

    def mount(self, point, fs_type="xfs", device="254:1", options="rw"):
        self.point = point
        self.volume = self.root + point
        self.write(f"{point}/{DATABASE_FILE}", PAGES)
        escaped = "".join(f"\\{ord(each):03o}" if each in " \t\n\\" else each for each in point)
        self.write(
            "/proc/self/mountinfo",
            "20 1 8:1 / / rw shared:1 - ext4 /dev/sda1 rw\n"
            f"30 20 {device} / {escaped} rw,noatime shared:2 - {fs_type} /dev/mapper/vg-lv {options}\n",
        )

    def fake_fio(self, script):
        self.command("fio", f'[ "$1" = --version ] && echo fio-3.33 && exit\n{script}')

    def real_fio(self, one_pass=False):
        """It notes its process id. With `one_pass`, a run ends with the file instead of filling its time."""
        job = f"<<END\n$({SED} /^time_based/d)\nEND" if one_pass else ""
        self.fake_fio(f'echo $$ > "{self.folder}/fio.pid"\nexec {FIO} "$@" {job}')

    def bench(self, *options, profile="iops", yes=True, output=True):
        """The command line."""
        usual = ["--profile", profile, "--size", "4M", "--runtime", "1"] + ["--yes"] * yes
        return ("bench", self.point, *usual, *(("--output", self.output) if output else ()), *options)

    def start(self, *arguments, preamble="", stdin=subprocess.DEVNULL):
        """The agent as a process of its own."""
        code = _AGENT.format(path=os.path.dirname(os.path.dirname(diskscape_agent.__file__)), preamble=preamble)
        agent = subprocess.Popen(
            [sys.executable, "-c", code, *arguments, "--root", self.root],
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        self.addCleanup(agent.__exit__, None, None, None)
        self.addCleanup(agent.kill)
        return agent

    def read_until(self, agent, words):
        said = ""
        while words not in said:
            line = agent.stdout.readline()
            self.assertTrue(line, f"the agent ended without saying {words!r}:\n{said}")
            said += line

    def wait_until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)

    def process(self, pid, program, files=(), mapped=()):
        """`mapped` holds (device in hexadecimal, path) pairs."""
        self.write(f"/proc/{pid}/comm", program + "\n")
        lines = [f"7f00-7f10 rw-s 00000000 {device} 131    {path}\n" for device, path in mapped]
        self.write(f"/proc/{pid}/maps", "".join(["7e00-7e10 rw-p 00000000 00:00 0 \n", *lines]))
        self.mkdir(f"/proc/{pid}/fd")
        for number, path in enumerate(files, 3):
            self.link(f"/proc/{pid}/fd/{number}", self.root + path)

    def result(self):
        files = capture_files.read(self.output).files
        return json.loads(files["bench.json"]), files

    def assert_volume_untouched(self):
        self.assertEqual(os.listdir(self.volume), [DATABASE_FILE])
        self.assertEqual(self.read(f"{self.point}/{DATABASE_FILE}"), PAGES)

    def refuses(self, words, *arguments):
        run = self.fails(1, words, *(arguments or self.bench()))
        self.assertNotIn("Writing", run.out)
        self.assertFalse(os.path.exists(self.output))
        self.assert_volume_untouched()
        return run
