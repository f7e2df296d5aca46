"""Reads from the API of a Diskscape server."""

import json
import re
import ssl
from http.client import HTTPException
from ipaddress import ip_address
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlencode, urlsplit
from urllib.request import HTTPRedirectHandler, HTTPSHandler, ProxyHandler, Request, build_opener

_TIMEOUT = 60


class NoAnswer(Exception):
    """The message names the cause."""


class _NoRedirects(HTTPRedirectHandler):
    """A redirect would hand the token to another address."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


class Client:
    def __init__(self, url: str, token: str, ca_file: Path | None) -> None:
        try:
            parts = urlsplit(url)
            is_local = _is_loopback(parts.hostname or "")
            context = ssl.create_default_context(cafile=ca_file)
        except (ValueError, OSError) as error:
            raise NoAnswer(f"the server's address or the CA file cannot be used: {error}") from None
        if parts.scheme != "https" and not (parts.scheme == "http" and is_local):
            raise NoAnswer("the server's address must start with https://, unless it is loopback")
        if not re.fullmatch(r"[!-~]+", token.strip()):
            raise NoAnswer("the token is empty, or holds characters that no token has")
        proxies = ProxyHandler({} if is_local else None)
        self._opener = build_opener(proxies, HTTPSHandler(context=context), _NoRedirects)
        self._url, self._token = url.rstrip("/"), token.strip()

    def get(self, path: str, **query: str) -> Any:
        request = Request(
            f"{self._url}/api/v1{path}?{urlencode(query)}", headers={"Authorization": f"Bearer {self._token}"}
        )
        try:
            with self._opener.open(request, timeout=_TIMEOUT) as answer:
                return json.load(answer)
        except HTTPError as error:
            raise NoAnswer(f"the server answered {error.code}: {error.read(300).decode(errors='replace')}") from None
        except (OSError, HTTPException, ValueError) as error:
            raise NoAnswer(f"{self._url} gave no usable answer: {getattr(error, 'reason', error)}") from None


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
