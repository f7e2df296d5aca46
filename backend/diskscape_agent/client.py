"""Requests to the server. http.client follows no redirect and reads no proxy variable, so a credential goes only
where it was told to."""

import base64
import contextlib
import gzip
import http.client
import json
import re
import ssl
import sys
from typing import Any, Dict, Iterator, NamedTuple, Optional
from urllib.parse import unquote, urlsplit

from diskscape_agent import __version__, urls
from diskscape_agent.errors import AgentError, describe

_SECONDS_OF_SILENCE = 60
_MAX_ANSWER_BYTES = 1 << 16
_MAX_DOWNLOAD_BYTES = 8 << 20
_MAX_TOKEN_LENGTH = 4096
_USER_AGENT = {"User-Agent": f"diskscape-agent/{__version__}"}
_CERTIFICATE = re.compile(rb"-----BEGIN CERTIFICATE-----[A-Za-z0-9+/=\s]+-----END CERTIFICATE-----")


class Answer(NamedTuple):
    status: int
    body: Dict[str, Any]
    retry_after: Optional[int] = None

    @property
    def is_busy(self) -> bool:
        return self.status in (429, 503)

    def explain(self) -> str:
        if 300 <= self.status < 400:
            return f"the server answered {self.status}, a redirect, which is never followed; give its final address"
        detail = " ".join(str(self.body.get("detail", "")).split())[:500].rstrip(".")
        return f"the server answered {self.status}" + (f": {detail}" if detail else "")


class Client:
    def __init__(self, server: str, ca_pem: Optional[str] = None, proxy: Optional[str] = None) -> None:
        self.server = urls.server_url(server)
        self.ca_pem = ca_pem
        self.proxy = proxy
        self._parts = urlsplit(self.server)
        self._proxy = urlsplit(urls.proxy_url(proxy)) if proxy else None
        try:
            self._tls = ssl.create_default_context(cadata=ca_pem) if self._parts.scheme == "https" else None
        except ssl.SSLError as error:
            raise AgentError(f"the CA certificate is damaged: {describe(error)}") from None

    def post(self, route: str, token: str, document: Dict[str, Any], compress: bool = False) -> Answer:
        """Any answer is returned; AgentError means that none came."""
        body = json.dumps(document).encode("ascii")
        headers = {"Authorization": f"Bearer {checked_token(token)}", "Content-Type": "application/json"}
        if compress:
            body = gzip.compress(body, 1)  # Samples are digits, which higher levels barely shrink.
            headers["Content-Encoding"] = "gzip"
        with self._request("POST", f"api/v1/{route}", body, headers) as response:
            return self._answer(response)

    def download(self, name: str) -> bytes:
        with self._request("GET", name, None, {}) as response:
            if response.status != 200:
                raise AgentError(f"cannot download {name}: {self._answer(response).explain()}")
            return response.read(_MAX_DOWNLOAD_BYTES)

    @contextlib.contextmanager
    def _request(
        self, method: str, path: str, body: Optional[bytes], headers: Dict[str, str]
    ) -> Iterator[http.client.HTTPResponse]:
        try:
            with contextlib.closing(self._connection()) as connection:
                connection.connect()
                # A server may refuse a body before it has all of it; its answer then says why.
                with contextlib.suppress(BrokenPipeError, ConnectionResetError, ssl.SSLEOFError):
                    connection.request(method, f"{self._parts.path}/{path}", body, {**headers, **_USER_AGENT})
                with connection.getresponse() as response:
                    yield response
        except (OSError, http.client.HTTPException, ssl.CertificateError) as error:
            raise AgentError(self._unreachable(error)) from None

    def _connection(self) -> http.client.HTTPConnection:
        if self._tls is None:  # Loopback. A proxy would see the credential in the clear.
            return http.client.HTTPConnection(self._parts.netloc, timeout=_SECONDS_OF_SILENCE)
        if self._proxy is None:
            return http.client.HTTPSConnection(self._parts.netloc, timeout=_SECONDS_OF_SILENCE, context=self._tls)
        connection = http.client.HTTPSConnection(
            self._proxy.hostname or "", self._proxy.port or 80, timeout=_SECONDS_OF_SILENCE, context=self._tls
        )
        headers = {}
        if self._proxy.username is not None:
            login = f"{unquote(self._proxy.username)}:{unquote(self._proxy.password or '')}"
            headers["Proxy-Authorization"] = "Basic " + base64.b64encode(login.encode("utf-8")).decode("ascii")
        connection.set_tunnel(self._parts.hostname or "", self._parts.port or 443, headers)
        return connection

    def _answer(self, response: http.client.HTTPResponse) -> Answer:
        if response.status < 300 and response.headers.get_content_type() == "text/html":
            # Taking a sign-in page for a receipt would lose the report.
            raise AgentError(f"{self.server} answered with a web page, not as Diskscape's API; check the address")
        try:
            body = json.loads(response.read(_MAX_ANSWER_BYTES).decode("utf-8"))
        except ValueError:
            body = None
        seconds = re.fullmatch(r"[0-9]{1,9}", response.headers.get("Retry-After", "").strip())
        return Answer(
            response.status, body if isinstance(body, dict) else {}, int(seconds.group()) if seconds else None
        )

    def _unreachable(self, error: Exception) -> str:
        through = f" through the proxy {self._proxy.hostname}" if self._proxy and self._tls else ""
        untrusted = "CERTIFICATE_VERIFY_FAILED" in str(error) and "mismatch" not in str(error)
        advice = " (for a private CA, give --ca-file)" if untrusted else ""
        return f"cannot reach {self.server}{through}: {describe(error)}{advice}"


def checked_token(token: str) -> str:
    if not re.fullmatch(r"[!-~]+", token.strip()):
        raise AgentError("the token holds spaces or other characters that no token has; copy it again")
    return token.strip()


def read_token_file(path: str) -> str:
    try:
        if path == "-":
            text = sys.stdin.readline(_MAX_TOKEN_LENGTH)
        else:
            with open(path, encoding="utf-8-sig") as file:
                text = file.read(_MAX_TOKEN_LENGTH)
    except OSError as error:
        raise AgentError(describe(error).replace(path, "the token's file")) from None  # It may be the token itself.
    except UnicodeError:
        raise AgentError("the token's file is not plain text") from None
    if not text.strip():
        raise AgentError("no token came from standard input" if path == "-" else f"{path} is empty")
    return checked_token(text)


def read_ca_file(path: str) -> str:
    """Only the certificates, so a private key in the same file is not copied into the configuration."""
    with open(path, "rb") as file:
        certificates = _CERTIFICATE.findall(file.read(4 << 20))
    if not certificates:
        raise AgentError(f"{path} holds no certificate in PEM format")
    return b"\n".join(certificates).decode("ascii") + "\n"
