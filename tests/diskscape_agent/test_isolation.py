import os
import select
import signal
import subprocess
import unittest
from unittest import mock

from diskscape_agent.errors import AgentError
from diskscape_agent.isolation import isolated


class IsolationTest(unittest.TestCase):
    def test_an_answer_larger_than_a_pipe_arrives_whole(self):
        self.assertEqual(isolated(lambda: "x" * 1000000, 30), "x" * 1000000)

    def test_a_bug_or_a_crash_becomes_an_error(self):
        with self.assertRaisesRegex(AgentError, "ZeroDivisionError"):
            isolated(lambda: 1 / 0, 30)
        with self.assertRaisesRegex(AgentError, "died"):
            isolated(lambda: os.kill(os.getpid(), signal.SIGKILL), 30)

    def test_the_time_out_also_ends_the_commands_that_were_started(self):
        reader, writer = os.pipe()
        self.addCleanup(os.close, reader)
        with self.assertRaisesRegex(AgentError, r"timed out after 0\.3 s"):
            isolated(lambda: subprocess.call(["sleep", "600"], stdout=writer), 0.3)
        os.close(writer)
        self.assertTrue(select.select([reader], [], [], 60)[0], "sleep still holds the pipe")

    def test_a_child_that_outlives_the_kill_is_left_behind(self):
        with mock.patch("os.kill") as kill, mock.patch("os.killpg"), self.assertRaisesRegex(AgentError, "timed out"):
            isolated(signal.pause, 0.05)
        child = kill.call_args[0][0]
        self.assertEqual(os.waitpid(child, os.WNOHANG), (0, 0))
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
