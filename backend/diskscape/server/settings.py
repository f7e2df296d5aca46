"""Settings, from environment variables that start with DISKSCAPE_."""

import os
import re
import socket
import ssl
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import unquote, urlsplit
from uuid import UUID

from pydantic import Field, FilePath, SecretStr, ValidationError, field_validator, model_validator
from pydantic_settings import BaseSettings, NoDecode, PydanticBaseSettingsSource, SettingsConfigDict
from sqlalchemy import make_url
from sqlalchemy.exc import ArgumentError

from diskscape.server.errors import Invalid

PREFIX = "DISKSCAPE_"
REPORT_INTERVAL = timedelta(minutes=15)
INTERVALS_UNTIL_STALE = 3

_HTTPS_URL = r"^https://[^\s/]+\S*$"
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


def default_data_dir() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share", "diskscape")


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True)

    data_dir: Path = Field(default_factory=default_data_dir)
    database_url: SecretStr | None = None
    redis_url: SecretStr | None = None
    public_url: str | None = None
    trusted_proxies: str = "127.0.0.1"
    log_format: Literal["text", "json"] = "text"
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    history_days: int = Field(1825, ge=30, le=36500)

    smtp_url: SecretStr | None = None
    smtp_from: str | None = None
    smtp_ca_file: FilePath | None = None
    webhook_ca_file: FilePath | None = None
    alert_to: Annotated[tuple[str, ...], NoDecode] = ()
    alert_group_seconds: float = Field(30, ge=0, le=3600)
    alert_reminder: bool = False
    alert_digest: bool = True
    alert_hour: int = Field(6, ge=0, le=23)

    azure_subscriptions: Annotated[tuple[str, ...], NoDecode] = ()
    azure_tenant_id: str | None = Field(None, pattern=r"^[A-Za-z0-9.-]+$")
    azure_client_id: str | None = None
    azure_client_secret: SecretStr | None = None
    azure_managed_identity: bool = False
    azure_cloud: Literal["public", "usgovernment", "china"] = "public"
    azure_sweep_minutes: float = Field(15, gt=0, le=1440)
    azure_arm_url: str | None = Field(None, pattern=_HTTPS_URL)
    azure_authority_url: str | None = Field(None, pattern=_HTTPS_URL)
    azure_ca_file: FilePath | None = None
    azure_vm_api_version: str | None = None
    azure_disk_api_version: str | None = None
    azure_network_api_version: str = "2024-05-01"

    @property
    def sweep_interval(self) -> timedelta:
        return timedelta(minutes=self.azure_sweep_minutes)

    @property
    def arm_lifetime(self) -> timedelta:
        return self.sweep_interval * INTERVALS_UNTIL_STALE

    @property
    def alert_grouping(self) -> timedelta:
        return timedelta(seconds=self.alert_group_seconds)

    @property
    def smtp(self) -> SmtpServer | None:
        return SmtpServer.parse(self.smtp_url.get_secret_value()) if self.smtp_url else None

    @property
    def sender(self) -> str:
        """A server that wants a sign-in usually takes mail only from that user."""
        hosts = (urlsplit(self.public_url or "").hostname, socket.gethostname())
        for candidate in (self.smtp_from, self.smtp and self.smtp.user, *(f"diskscape@{host or ''}" for host in hosts)):
            with suppress(ValueError):
                return check_address(candidate or "")
        return "diskscape@localhost"

    @field_validator("smtp_url")
    @classmethod
    def _smtp(cls, url: SecretStr | None) -> SecretStr | None:
        if url:
            SmtpServer.parse(url.get_secret_value())
        return url

    @field_validator("smtp_from")
    @classmethod
    def _sender(cls, address: str | None) -> str | None:
        return address and check_address(address)

    @field_validator("alert_to", mode="before")
    @classmethod
    def _addresses(cls, value: str | tuple[str, ...]) -> tuple[str, ...]:
        addresses = re.findall(r"[^\s,;]+", value) if isinstance(value, str) else value
        return tuple(dict.fromkeys(map(check_address, addresses)))

    @field_validator("smtp_ca_file", "webhook_ca_file")
    @classmethod
    def _certificates(cls, path: Path | None) -> Path | None:
        try:
            if path:
                ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(path)
        except OSError:
            raise ValueError("it must be a readable file of PEM certificates") from None
        return path

    @field_validator("database_url")
    @classmethod
    def _with_driver(cls, url: SecretStr | None) -> SecretStr | None:
        if url is None:
            return None
        text = re.sub(r"^postgres(ql)?://", "postgresql+psycopg://", url.get_secret_value())
        try:
            is_usable = make_url(text).drivername == "postgresql+psycopg"
        except (ArgumentError, ValueError):
            is_usable = False
        if not is_usable:
            raise ValueError("it must look like postgresql://user:password@host:5432/diskscape; unset, SQLite is used")
        return SecretStr(text)

    @field_validator("redis_url")
    @classmethod
    def _redis(cls, url: SecretStr | None) -> SecretStr | None:
        if url and not url.get_secret_value().startswith(("redis://", "rediss://")):
            raise ValueError("it must look like redis://host:6379/0")
        return url

    @field_validator("public_url")
    @classmethod
    def _origin(cls, url: str | None) -> str | None:
        if url and not re.fullmatch(r"https?://[\w.:\[\]-]+/?", url):
            raise ValueError("it must look like https://diskscape.example.com, with no path")
        return url and url.rstrip("/")

    @field_validator("azure_subscriptions", mode="before")
    @classmethod
    def _subscription_ids(cls, value: str | tuple[str, ...]) -> tuple[str, ...]:
        ids = value.replace(",", " ").split() if isinstance(value, str) else value
        try:
            return tuple(dict.fromkeys(str(UUID(each)) for each in ids))
        except ValueError:
            raise ValueError("it must be subscription ids (GUIDs), separated by commas") from None

    @model_validator(mode="after")
    def _can_sign_in_to_azure(self) -> Self:
        has_secret = self.azure_tenant_id and self.azure_client_id and self.azure_client_secret
        if self.azure_subscriptions and not (has_secret or self.azure_managed_identity):
            raise ValueError(
                f"{PREFIX}AZURE_SUBSCRIPTIONS also needs {PREFIX}AZURE_TENANT_ID, {PREFIX}AZURE_CLIENT_ID and "
                f"{PREFIX}AZURE_CLIENT_SECRET, or {PREFIX}AZURE_MANAGED_IDENTITY=true"
            )
        return self


class GivenSettings(Settings):
    """Ignores the environment, so that the demo and tests can never reach a real database or Azure."""

    @classmethod
    def settings_customise_sources(
        cls, settings_cls: type[BaseSettings], init_settings: PydanticBaseSettingsSource, *_: object, **__: object
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return (init_settings,)


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        # Pydantic's own message would repeat the value, which may be a secret.
        lines = (
            "".join(f"{PREFIX}{str(name).upper()}: " for name in each["loc"][:1])
            + each["msg"].removeprefix("Value error, ")
            for each in error.errors()
        )
        raise Invalid("\n".join(lines)) from None
