"""Reads the addresses that settings hold: of hosts, mailboxes and the mail server."""

import re
from dataclasses import dataclass, field
from ipaddress import ip_address
from typing import Literal, Self
from urllib.parse import unquote, urlsplit

_ATOM, _DOMAIN = r"[A-Za-z0-9!#$%&'*+/=^_`{|}~-]+", r"[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)*"

SmtpSecurity = Literal["none", "starttls", "tls"]
_SMTP_SCHEMES: dict[str, tuple[SmtpSecurity, int]] = {
    "smtp": ("none", 25),
    "smtp+starttls": ("starttls", 587),
    "smtps": ("tls", 465),
}


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def is_safe_url(url: str) -> bool:
    """Whether what is sent there stays private: it is HTTPS, or never leaves the machine."""
    try:
        parts = urlsplit(url)
        host, _ = parts.hostname or "", parts.port
    except ValueError:
        return False
    return bool(host) and (parts.scheme == "https" or (parts.scheme == "http" and is_loopback(host)))


def check_address(address: str) -> str:
    if len(address) > 254 or not re.fullmatch(rf"{_ATOM}(\.{_ATOM})*@{_DOMAIN}", address):
        raise ValueError("a mail address must look like basis@example.com")
    return address


@dataclass(frozen=True)
class SmtpServer:
    host: str
    port: int
    security: SmtpSecurity
    user: str
    password: str = field(repr=False)

    @classmethod
    def parse(cls, url: str) -> Self:
        try:
            parts = urlsplit(url)
            security, usual_port = _SMTP_SCHEMES[parts.scheme]
            host, port = (parts.hostname or "").encode("idna").decode(), parts.port or usual_port
            if not host or parts.path.strip("/") or parts.query or parts.fragment:
                raise ValueError
        except (KeyError, ValueError):
            raise ValueError(
                "it must look like smtp://host:25, smtp+starttls://user:password@host:587 or smtps://host:465, "
                "with / ? # and % in the password percent-encoded"
            ) from None
        user, password = unquote(parts.username or ""), unquote(parts.password or "")
        if not (user + password).isascii():
            raise ValueError("its user and password must be ASCII")
        if user and security == "none" and not is_loopback(host):
            raise ValueError("smtp:// would send the password unencrypted; use smtp+starttls:// or smtps://")
        return cls(host, port, security, user, password)
