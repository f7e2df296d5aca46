"""A host made of a temporary folder and shell scripts, and the agent run against it."""

import contextlib
import io
import json
import os
import shutil
import tempfile
import unittest
from collections import namedtuple
from unittest import mock

from diskscape_agent import cli
from diskscape_agent.collect import collect
from diskscape_agent.host import Host

Run = namedtuple("Run", "status out err")

DMI_UUID = "8cd65da7-54db-5c1d-aa0e-92d301609615"
LVS = json.dumps({"report": [{"seg": [{"vg_name": "vg", "lv_name": "lv"}]}]})
PVS = json.dumps({"report": [{"pv": [{"pv_name": "/dev/sdc"}]}]})
OUTPUTS = {
    "uname": "Linux sap01 5.14.21 x86_64",
    "lsscsi": "[1:0:0:3] disk Msft Virtual Disk 1.0 /dev/sdc",
    "lsblk": '{"blockdevices": []}',
    "lvs": LVS,
    "pvs": PVS,
    "mount": "/dev/sda1 on / type xfs (rw)",
    "df": "Filesystem Type 1-blocks Used Available Capacity Mounted on",
}


class HostTestCase(unittest.TestCase):
    """PATH holds only the fakes and the root has no Azure asset tag, so nothing of the real machine is reached."""

    maxDiff = None
    temporary_files = None

    def setUp(self):
        self.folder = os.path.realpath(tempfile.mkdtemp(dir=self.temporary_files))
        self.addCleanup(shutil.rmtree, self.folder)
        self.root = os.path.join(self.folder, "root")
        self.write("/proc/sys/kernel/hostname", "sap01\n")
        self.write("/proc/uptime", "100.00 180.00\n")
        self.write("/etc/os-release", 'ID="sles"\n')
        self.write("/etc/fstab", "/dev/sda1 / xfs defaults 0 0\n")
        self.write("/sys/class/dmi/id/product_uuid", DMI_UUID + "\n")
        self.mkdir("/sys/block", "/sys/class/net")
        for name, text in OUTPUTS.items():
            self.command(name, f"echo '{text}'")
        for name in ("ls", "sleep"):
            os.symlink(shutil.which(name, path="/usr/bin:/bin"), f"{self.root}/bin/{name}")
        self.patch(mock.patch.dict(os.environ, PATH=f"{self.root}/bin"))
        for name in ("DISKSCAPE_TOKEN", "DISKSCAPE_ENROLMENT_TOKEN"):
            os.environ.pop(name, None)

    def patch(self, patcher):
        self.addCleanup(patcher.stop)
        return patcher.start()

    def mkdir(self, *paths):
        for path in paths:
            os.makedirs(self.root + path, exist_ok=True)

    def write(self, path, text="", mode=0o644):
        self.mkdir(os.path.dirname(path))
        with open(self.root + path, "w", encoding="utf-8") as file:
            file.write(text)
        os.chmod(self.root + path, mode)

    def read(self, path):
        with open(self.root + path, encoding="utf-8") as file:
            return file.read()

    def link(self, path, target):
        self.mkdir(os.path.dirname(path))
        os.symlink(target, self.root + path)

    def command(self, name, script, folder="/bin"):
        self.write(f"{folder}/{name}", f"#!/bin/sh\n{script}\n", 0o755)

    def collect(self, *names, **options):
        host = Host(self.root, **options)
        return collect(host, names) if names else collect(host)

    def text(self, name, **options):
        capture = self.collect(name, **options)
        self.assertEqual(capture.errors, {})
        return capture.files[name]

    def document(self, name, **options):
        return json.loads(self.text(name, **options))

    def error(self, name, **options):
        capture = self.collect(name, **options)
        self.assertEqual(capture.files, {})
        return capture.errors[name]

    def agent(self, *arguments):
        out, err = io.StringIO(), io.StringIO()
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err), self.assertRaises(SystemExit) as end:
            cli.main([*arguments[:1], "--root", self.root, *arguments[1:]])
        return Run(end.exception.code, out.getvalue(), err.getvalue())

    def succeeds(self, *arguments):
        run = self.agent(*arguments)
        self.assertEqual(run.status, 0, run.err)
        return run

    def fails(self, status, words, *arguments):
        run = self.agent(*arguments)
        self.assertEqual(run.status, status, run.err)
        self.assertIn(words, run.err)
        return run
