"""A made-up VM for the real agent to run on: a root folder, commands that print its output, and its metadata."""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from diskscape.demo import arm_bodies, outputs

COMMANDS = {
    "uname": "uname.txt",
    "lsscsi": "lsscsi.txt",
    "lsblk": "lsblk.json",
    "lvs": "lvs.json",
    "mount": "mount.txt",
    "df": "df.txt",
    "ls": "azure-links.txt",
}
FILES = {
    "proc/sys/kernel/hostname": "hostname.txt",
    "etc/os-release": "os-release.txt",
    "etc/fstab": "fstab.txt",
    "sys/class/dmi/id/product_uuid": "dmi-uuid.txt",
}


class AgentHost:
    def __init__(self, root, machine):
        self.root, files = root, outputs.capture(machine)
        for path, name in FILES.items():
            self._write(path, files[name])
        for command, name in COMMANDS.items():
            self._write(f"bin/{command}", f"#!/bin/sh\nexec /bin/cat '{self._write(name, files[name])}'\n").chmod(0o755)
        for folder, names in machine.folders.items():
            for name in names:
                self._write(f"{folder[1:]}/{name}", "")
        (root / "dev/disk/azure").mkdir(parents=True)

        class Metadata(BaseHTTPRequestHandler):
            def do_GET(self):
                self.send_response(200)
                self.end_headers()
                self.wfile.write(json.dumps(arm_bodies.imds(machine)).encode())

            def log_message(self, *_):
                """It would only clutter a failed test's output."""

        self.metadata = HTTPServer(("127.0.0.1", 0), Metadata)
        threading.Thread(target=self.metadata.serve_forever, daemon=True).start()

    def close(self):
        self.metadata.shutdown()
        self.metadata.server_close()

    def paste(self, lines):
        """Runs the lines of the Add host page, with `sudo` giving way to this host's root folder."""
        options = f"--root {self.root} --imds-url http://127.0.0.1:{self.metadata.server_port} --no-timer"
        sudo = f'sudo() {{ shift; PATH={self.root}/bin {sys.executable} -IS "$@" {options}; }}'
        environment = {"PATH": os.environ["PATH"]}
        return subprocess.run(
            ["bash", "-c", f"{sudo}\n{lines}"], cwd=self.root, env=environment, capture_output=True, text=True
        )

    def run(self, *args):
        """Runs the installed agent on this host."""
        options = ["--root", self.root, "--imds-url", f"http://127.0.0.1:{self.metadata.server_port}"]
        command = [Path(sys.executable).with_name("diskscape-agent"), *args, *options]
        return subprocess.run(command, env={"PATH": str(self.root / "bin")}, capture_output=True, text=True)

    @property
    def config(self):
        return self.root / "etc/diskscape-agent/config.json"

    @property
    def spooled(self):
        return sorted(self.root.glob("var/lib/diskscape-agent/spool/*.json.gz"))

    def _write(self, path, text):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        return file
