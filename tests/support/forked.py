"""`diskscape` in real processes that skip most of their start-up, which takes longer than many a test.

Each is forked from a process that has loaded the program and opened nothing. This would hide a missing import, so
the tests of deployments, and some of each part of the command line, use `Installation`.
"""

import multiprocessing
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.processes import Installation

_forks = multiprocessing.get_context("forkserver")
_forks.set_forkserver_preload(["tests.support.preloaded"])


def _main(*given):
    from tests.support import preloaded

    preloaded.run(*given)


class _Process:
    """As much of `Popen` as tests use."""

    def __init__(self, args, env, folder, stdout, stderr):
        # Emptied here, so that nobody reads what an earlier process wrote.
        for file in (stdout, stderr):
            file.write_text("")
        self.args = [str(each) for each in args]
        self._fork = _forks.Process(target=_main, args=(self.args, env, folder, stdout, stderr), daemon=True)
        self._fork.start()
        self.pid, self.kill, self.terminate = self._fork.pid, self._fork.kill, self._fork.terminate

    def poll(self):
        return self._fork.exitcode

    def wait(self, timeout=None):
        self._fork.join(timeout)
        if self.poll() is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.poll()


class ForkedInstallation(Installation):
    def start(self, command, *args, name=None):
        log = self.folder / f"{name or command}.log"
        self.processes[name or command] = _Process([command, *args], self.env, self.folder, log, log)

    def run(self, *args):
        with TemporaryDirectory() as scratch:
            stdout, stderr = Path(scratch, "stdout"), Path(scratch, "stderr")
            process = _Process(args, self.env, Path.cwd(), stdout, stderr)
            try:
                return subprocess.CompletedProcess(args, process.wait(120), stdout.read_text(), stderr.read_text())
            finally:
                process.kill()
