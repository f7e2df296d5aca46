"""The installed `diskscape` program, run as its users run it."""

import os
import re
import subprocess
import sys
from pathlib import Path

import httpx2

from tests.support.waiting import free_port, wait_for

PROGRAM = Path(sys.executable).with_name("diskscape")


class Installation:
    def __init__(self, folder, **settings):
        self.folder, self.port, self.processes = folder, free_port(), {}
        self.url = f"http://127.0.0.1:{self.port}"
        self.env = dict(os.environ)
        self.configure(**{"data_dir": folder / "data", **settings})

    def configure(self, **settings):
        """For what is started from now on."""
        self.env = self.env | {f"DISKSCAPE_{name.upper()}": str(value) for name, value in settings.items()}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for command in list(self.processes):
            self.kill(command)
            print(f"--- {command}\n{self.log(command)}")

    def run(self, *args):
        return subprocess.run([PROGRAM, *map(str, args)], env=self.env, capture_output=True, text=True, timeout=120)

    def start(self, command, *args, name=None):
        with (self.folder / f"{name or command}.log").open("w") as log:
            self.processes[name or command] = subprocess.Popen(
                [PROGRAM, command, *map(str, args)], env=self.env, cwd=self.folder, stdout=log, stderr=log
            )

    def serve(self, *args):
        self.start("serve", "--port", self.port, *args)
        self.wait_until_served()

    def wait_until_served(self, name="serve"):
        wait_for(lambda: "Diskscape is at" in self.log(name) or self.processes[name].poll() is not None, seconds=300)
        assert self.processes[name].poll() is None, self.log(name)

    def kill(self, command):
        process = self.processes.pop(command)
        process.kill()
        process.wait()

    def stop(self, command):
        """As a service manager would, so that it finishes what it has begun."""
        self.processes[command].terminate()
        self.processes[command].wait(timeout=120)
        del self.processes[command]

    def log(self, command):
        return (self.folder / f"{command}.log").read_text()

    @property
    def first_password(self):
        return re.search(r"temporary password (\S+)", self.log("serve"))[1]

    def client(self, role="admin", **options):
        headers = {"Authorization": f"Bearer {self.run('token', 'create', '--role', role).stdout.strip()}"}
        return httpx2.Client(base_url=f"{self.url}/api/v1", headers=headers, trust_env=False, timeout=60, **options)
