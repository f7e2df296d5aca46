"""Calls a Diskscape server from a pipeline."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit


class NoAnswer(Exception):
    """The message names the cause."""


@dataclass(frozen=True)
class Remote:
    server: str
    token: str
    ca_file: Path | None

    def get(self, path: str, **query: str) -> Any:
        return self._call("GET", path, 60, params=query)

    def post(self, path: str, body: bytes) -> Any:
        return self._call("POST", path, 600, content=body)

    def _call(self, method: str, path: str, seconds: int, **request: Any) -> Any:
        import ssl

        import httpx2

        from diskscape.server.settings import is_loopback, is_safe_url

        if not is_safe_url(self.server):
            raise NoAnswer("the server's address must start with https://, unless it is loopback")
        if not re.fullmatch(r"[!-~]+", token := self.token.strip()):
            raise NoAnswer("the token is empty, or holds characters that no token has")
        try:
            trusted = ssl.create_default_context(cafile=self.ca_file)
        except OSError as error:
            raise NoAnswer(f"the CA file cannot be used: {error}") from None
        try:
            answer = httpx2.request(
                method,
                f"{self.server.rstrip('/')}/api/v1{path}",
                headers={"Authorization": f"Bearer {token}", "Content-Type": "application/json"},
                verify=trusted,
                timeout=seconds,
                # A redirect, or a proxy on the way to plain HTTP, would hand the token to another address.
                follow_redirects=False,
                trust_env=not is_loopback(urlsplit(self.server).hostname or ""),
                **request,
            )
            if not answer.is_success:
                raise NoAnswer(f"the server answered {answer.status_code}: {answer.text[:300]}")
            return answer.json()
        # The ImportError is that of a SOCKS proxy in the environment.
        except (httpx2.HTTPError, httpx2.InvalidURL, ImportError, ValueError) as error:
            raise NoAnswer(f"{self.server} gave no usable answer: {error}") from None
