"""Delivering a report, after those that still wait."""

import hashlib
import os
import re
from typing import List, Optional

from diskscape_agent import atomic, report, spool
from diskscape_agent.client import Answer, Client
from diskscape_agent.collect import Capture, timestamp
from diskscape_agent.console import say, warn
from diskscape_agent.errors import AgentError, describe
from diskscape_agent.sampler import handover
from diskscape_agent.spool import Spool

_DELIVERED = (200, 201)
_NEVER_ACCEPTED = (413, 422)
_CONFLICT = 409
_SPOOL_NAME = re.compile(r"spool(-[0-9a-f]{12})?")

HOST_SECRET_PREFIX = "dsa_"
ENROL_AGAIN = 'Enrol again, with a new token from the dashboard\'s "Add host" page'


def ask_about_credential(client: Client, secret: str) -> Answer:
    """The server checks the sender before the body, so an empty report gets 422 if the secret is in force."""
    return client.post("reports", secret, {})


def host_spool(state_dir: str) -> Spool:
    return Spool(os.path.join(state_dir, "spool"))


def operator_spool(state_dir: str, server: str) -> Spool:
    """Apart from the host's own: these reports may be of other hosts, and meant for another server."""
    return Spool(os.path.join(state_dir, "spool-" + hashlib.sha256(server.encode("ascii")).hexdigest()[:12]))


def every_spool(state_dir: str) -> List[Spool]:
    """The host's own comes first."""
    names = sorted(os.listdir(state_dir)) if os.path.isdir(state_dir) else []
    return [Spool(os.path.join(state_dir, name)) for name in names if _SPOOL_NAME.fullmatch(name)]


class Sender:
    """Use it with the state folder locked."""

    def __init__(self, client: Client, token: str, waiting: Spool, token_advice: Optional[str] = None) -> None:
        self.client = client
        self.token = token
        self.token_advice = token_advice
        self.waiting = waiting
        self.rejected = Spool(os.path.join(os.path.dirname(waiting.folder), "rejected"), spool.REJECTED)

    def push(self, capture: Capture, samples: Optional[handover.Handover] = None) -> None:
        """Raises AgentError unless this capture reached the server."""
        hostname = capture.hostname()
        if hostname is None:
            raise AgentError("the capture has no hostname.txt, so the server cannot know which host it is from")
        newest = report.build(capture, hostname)
        if handover.FILE not in newest["files"] and handover.FILE in capture.files:
            samples = None  # There was no room for them.
        path = self._save(newest)
        if samples and path:
            samples.drop()
        try:
            self._send_backlog(path)
            answer = self._send(newest, path)
            if answer.status not in _DELIVERED + _NEVER_ACCEPTED:
                raise AgentError(self._why_it_waits(answer))
        except AgentError as error:
            count = len(self.waiting.paths())
            raise AgentError(f"{error}. Reports waiting in {self.waiting.folder}: {count}") from None
        if answer.status in _NEVER_ACCEPTED:
            raise AgentError("the report was not delivered")
        if samples:
            samples.drop()
        say(f"Sent the report of {hostname} to {self.client.server}.")

    def _save(self, newest: report.Report) -> Optional[str]:
        path = None
        try:
            path = self.waiting.add(newest)
        except OSError as error:  # A full disk is just when a report is wanted.
            warn(f"cannot spool the report, so it gets one attempt: {describe(error)}")
        dropped = self.waiting.trim()
        if dropped:
            warn(f"old reports dropped to keep the spool within its limits: {dropped}")
        self.rejected.trim()
        return path

    def _send_backlog(self, newest_path: Optional[str]) -> None:
        for path in self.waiting.paths():
            if path == newest_path:
                continue
            earlier = spool.load(path)
            if earlier is None:
                self._set_aside(path, "the file is damaged")
                continue
            answer = self._send(earlier, path)
            if answer.status == _CONFLICT:
                # This may be about one report's identity, which must not hold up today's.
                warn(f"an earlier report still waits, as {answer.explain()}")
                return
            if answer.status in _DELIVERED:
                say(f"Sent the waiting report from {earlier.get('collected_at')}.")
            elif answer.status not in _NEVER_ACCEPTED:
                raise AgentError(self._why_it_waits(answer))

    def _send(self, body: report.Report, path: Optional[str]) -> Answer:
        answer = self.client.post("reports", self.token, {**body, "sent_at": timestamp()}, compress=True)
        if answer.status in _NEVER_ACCEPTED:
            self._set_aside(path, answer.explain())
        elif answer.status in _DELIVERED and path:
            atomic.remove(path)
        return answer

    def _why_it_waits(self, answer: Answer) -> str:
        if answer.is_busy:
            return f"{answer.explain()}. It is busy or temporarily unavailable, so the next run will try again"
        if answer.status in (401, 403) and self.token_advice:
            return f"{answer.explain()}. {self.token_advice}"
        if answer.status == 401 and self.token.startswith(HOST_SECRET_PREFIX):
            return f"this host's credential was revoked or replaced ({answer.explain()}). {ENROL_AGAIN}"
        return answer.explain()

    def _set_aside(self, path: Optional[str], why: str) -> None:
        where = f" and is kept as {self.rejected.take_over(path)}" if path else ""
        self.rejected.trim()
        warn(f"a report will never be accepted{where}: {why}")
