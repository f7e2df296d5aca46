"""Checking the addresses that the agent is given. Messages never repeat one, as it may hold a password."""

import ipaddress
import re
from urllib.parse import SplitResult, urlsplit

from diskscape_agent.errors import AgentError


def server_url(url: str) -> str:
    parts = _split(url, "the server's address must look like https://diskscape.example.com", "https", "http")
    if parts.username is not None:
        raise AgentError("the server's address must not hold a user name or password")
    if parts.scheme == "http" and not _is_loopback(parts.hostname or ""):
        raise AgentError("plain http would expose the credential, so it is allowed only to loopback; use https")
    return f"{parts.scheme}://{parts.netloc.lower()}{parts.path.rstrip('/')}"


def proxy_url(url: str) -> str:
    _split(url, "the proxy's address must look like http://[USER:PASSWORD@]proxy.example.com:3128", "http")
    return url


def imds_url(url: str) -> str:
    _split(url, "the metadata service's address must look like http://127.0.0.1:8080", "http")
    return url.rstrip("/")


def _split(url: str, advice: str, *schemes: str) -> SplitResult:
    try:
        parts = urlsplit(url)
        valid = parts.scheme in schemes and parts.port != 0 and (parts.hostname or "").encode("idna")
    except ValueError:
        raise AgentError(advice) from None
    if not valid or parts.query or parts.fragment or not re.fullmatch(r"[!-~]+", url):
        raise AgentError(advice)
    return parts


def _is_loopback(name: str) -> bool:
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return name == "localhost"
