"""Every setting, with its default, its check and an example."""

import os
import re
import socket
import ssl
from contextlib import suppress
from datetime import timedelta
from ipaddress import ip_network
from pathlib import Path
from typing import Annotated, Literal, Self, get_args
from urllib.parse import parse_qsl, urlencode, urlsplit
from uuid import UUID

from pydantic import AfterValidator, Field, FilePath, SecretStr, field_validator, model_validator
from pydantic_settings import BaseSettings, NoDecode, PydanticBaseSettingsSource, SettingsConfigDict
from sqlalchemy import make_url
from sqlalchemy.exc import ArgumentError

from diskscape.server.settings.addresses import SmtpServer, check_address, is_safe_url

PREFIX = "DISKSCAPE_"
REPORT_INTERVAL = timedelta(minutes=15)
INTERVALS_UNTIL_STALE = 3

UserRole = Literal["viewer", "operator", "approver", "admin"]

_HTTPS_URL = r"^https://[^\s/]+\S*$"
_API_VERSION = r"^\d{4}-\d\d-\d\d(-\w+)?$"
_PUBLIC_ARM, _PUBLIC_PRICES = "https://management.azure.com", "https://prices.azure.com/api/retail/prices"
_GUID = "00000000-0000-4000-8000-000000000001"
_CA_FILE = "/etc/diskscape/ca.pem"


class Incomplete(ValueError):
    """A setting that is of no use without others."""

    def __init__(self, name: str, missing: list[str], alternative: str = "") -> None:
        names = ", ".join(variable(each) for each in missing)
        super().__init__(f"{variable(name)} also needs {names}{alternative}")
        self.missing = missing


def variable(name: str) -> str:
    return PREFIX + name.upper()


def default_data_dir() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share", "diskscape")


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True)

    data_dir: Path = Field(default_factory=default_data_dir, examples=["/var/lib/diskscape"])
    database_url: SecretStr | None = Field(None, examples=["postgresql://diskscape:PASSWORD@db.example.com/diskscape"])
    redis_url: SecretStr | None = Field(None, examples=["redis://cache.example.com:6379/0"])
    redis_ca_file: FilePath | None = Field(None, examples=[_CA_FILE])
    public_url: str | None = Field(None, examples=["https://diskscape.example.com"])
    trusted_proxies: str = Field("127.0.0.1", examples=["10.0.0.4,10.1.0.0/24"])
    log_format: Literal["text", "json"] = Field("text", examples=["json"])
    log_level: Literal["debug", "info", "warning", "error"] = Field("info", examples=["warning"])
    history_days: int = Field(1825, ge=30, le=36500, examples=["730"])

    session_hours: int = Field(12, ge=1, le=720, examples=["8"])
    session_idle_minutes: int = Field(60, ge=5, le=43200, examples=["30"])

    oidc_issuer: str | None = Field(None, examples=["https://login.microsoftonline.com/TENANT_ID/v2.0"])
    oidc_client_id: str | None = Field(None, examples=[_GUID])
    oidc_client_secret: SecretStr | None = Field(None, examples=["SECRET"])
    oidc_roles: Annotated[dict[str, str], NoDecode] = Field(
        {}, examples=["Diskscape.Admin=admin,Diskscape.Emea=operator:emea"]
    )
    oidc_claim: str = Field("roles", examples=["groups"])
    oidc_scopes: str = Field("openid profile email", examples=["openid profile"])
    oidc_token_days: int = Field(30, ge=1, le=365, examples=["7"])
    oidc_name: str = Field("single sign-on", max_length=40, examples=["Entra ID"])
    oidc_ca_file: FilePath | None = Field(None, examples=[_CA_FILE])

    smtp_url: SecretStr | None = Field(None, examples=["smtp+starttls://USER:PASSWORD@mail.example.com:587"])
    smtp_from: Annotated[str, AfterValidator(check_address)] | None = Field(None, examples=["diskscape@example.com"])
    smtp_ca_file: FilePath | None = Field(None, examples=[_CA_FILE])
    smtp_oauth_token_url: str | None = Field(
        None, examples=["https://login.microsoftonline.com/TENANT_ID/oauth2/v2.0/token"]
    )
    smtp_oauth_client_id: str | None = Field(None, examples=[_GUID])
    smtp_oauth_client_secret: SecretStr | None = Field(None, examples=["SECRET"])
    smtp_oauth_scope: str = Field(
        "https://outlook.office365.com/.default", examples=["https://outlook.office365.us/.default"]
    )
    webhook_ca_file: FilePath | None = Field(None, examples=[_CA_FILE])
    alert_to: Annotated[tuple[str, ...], NoDecode] = Field((), examples=["basis@example.com,dba@example.com"])
    alert_group_seconds: float = Field(30, ge=0, le=3600, examples=["60"])
    alert_reminder: bool = Field(False, examples=["true"])
    alert_digest: bool = Field(True, examples=["false"])
    alert_hour: int = Field(6, ge=0, le=23, examples=["7"])

    azure_subscriptions: Annotated[tuple[str, ...], NoDecode] = Field((), examples=[_GUID])
    azure_tenant_id: str | None = Field(None, pattern=r"^[A-Za-z0-9.-]+$", examples=[_GUID])
    azure_client_id: str | None = Field(None, examples=[_GUID])
    azure_client_secret: SecretStr | None = Field(None, examples=["SECRET"])
    azure_managed_identity: bool = Field(False, examples=["true"])
    azure_cloud: Literal["public", "usgovernment", "china"] = Field("public", examples=["usgovernment"])
    azure_sweep_minutes: float = Field(15, gt=0, le=1440, examples=["30"])
    azure_monitor_requests_per_hour: int = Field(2000, ge=0, le=50_000, examples=["500"])
    azure_arm_url: str | None = Field(None, pattern=_HTTPS_URL, examples=["https://management.example.com"])
    azure_authority_url: str | None = Field(None, pattern=_HTTPS_URL, examples=["https://login.example.com"])
    azure_ca_file: FilePath | None = Field(None, examples=[_CA_FILE])
    azure_vm_api_version: str | None = Field(None, pattern=_API_VERSION, examples=["2024-07-01"])
    azure_disk_api_version: str | None = Field(None, pattern=_API_VERSION, examples=["2024-03-02"])
    azure_network_api_version: str = Field("2024-05-01", pattern=_API_VERSION, examples=["2023-09-01"])
    azure_prices: bool = Field(True, examples=["false"])
    azure_prices_currency: str = Field("USD", pattern=r"^[A-Z]{3}$", examples=["EUR"])
    azure_prices_url: str | None = Field(
        None, pattern=r"^https://[^\s/@]+[^\s?]*$", examples=["https://prices.example.com/api/retail/prices"]
    )

    @property
    def prices_url(self) -> str | None:
        """Azure's own price service is the default only where ARM is Azure's own public one too."""
        if not (self.azure_subscriptions and self.azure_prices):
            return None
        is_public = self.azure_cloud == "public" and (self.azure_arm_url or _PUBLIC_ARM).rstrip("/") == _PUBLIC_ARM
        return self.azure_prices_url or (_PUBLIC_PRICES if is_public else None)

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
    def broker_url(self) -> str | None:
        """Left to itself, Celery takes any certificate. It and the Redis client both understand these options."""
        url = self.redis_url.get_secret_value() if self.redis_url else None
        if not url or not url.startswith("rediss:"):
            return url
        address, _, query = url.partition("?")
        options = dict(parse_qsl(query))
        options["ssl_cert_reqs"] = options.get("ssl_cert_reqs", "required").removeprefix("CERT_").lower()
        if self.redis_ca_file:
            options["ssl_ca_certs"] = str(self.redis_ca_file)
        return f"{address}?{urlencode(options)}"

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

    @field_validator("alert_to", mode="before")
    @classmethod
    def _addresses(cls, value: str | tuple[str, ...]) -> tuple[str, ...]:
        addresses = re.findall(r"[^\s,;]+", value) if isinstance(value, str) else value
        return tuple(dict.fromkeys(map(check_address, addresses)))

    @field_validator("redis_ca_file", "smtp_ca_file", "webhook_ca_file", "azure_ca_file", "oidc_ca_file")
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
        shape = r"rediss?://([^/?#]*@)?([\w.-]*|\[[\w:]+\])(:\d{1,5})?(/\d*)?(\?\S*)?"
        if url and not re.fullmatch(shape, url.get_secret_value()):
            raise ValueError("it must look like redis://host:6379/0, with / ? and # in a password percent-encoded")
        return url

    @field_validator("public_url")
    @classmethod
    def _origin(cls, url: str | None) -> str | None:
        if url and not re.fullmatch(r"https?://([\w.-]+|\[[\w:.]+\])(:\d{1,5})?/?", url):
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

    @field_validator("data_dir")
    @classmethod
    def _folder(cls, path: Path) -> Path:
        if any(os.path.isfile(each) for each in (path, *path.parents)):
            raise ValueError("it must be a folder, and a file is in the way")
        return path

    @field_validator("trusted_proxies")
    @classmethod
    def _networks(cls, text: str) -> str:
        try:
            for network in text.split(",") if text != "*" else ():
                ip_network(network.strip())
        except ValueError:
            raise ValueError("it must be IP addresses or networks, separated by commas") from None
        return text

    @field_validator("oidc_issuer")
    @classmethod
    def _issuer(cls, url: str | None) -> str | None:
        if url and (not is_safe_url(url) or re.search(r"[\s?#@]|/\.well-known/", url)):
            raise ValueError("it must be the provider's https:// address, without /.well-known/openid-configuration")
        if url and re.search(r"/(common|organizations|consumers)(/v2\.0)?/?$", url):
            raise ValueError("it must name your own tenant, not the address that all tenants share")
        return url

    @field_validator("oidc_scopes")
    @classmethod
    def _with_openid(cls, scopes: str) -> str:
        if "openid" not in scopes.split():
            raise ValueError("it must be scopes separated by spaces, with openid among them")
        return scopes

    @field_validator("oidc_roles", mode="before")
    @classmethod
    def _role_map(cls, value: str | dict[str, str]) -> dict[str, str]:
        pairs = value.items() if isinstance(value, dict) else (each.rpartition("=")[::2] for each in value.split(","))
        roles: dict[str, str] = {}
        for name, role in ((name.strip().casefold(), role.strip()) for name, role in pairs):
            if not name or roles.setdefault(name, role) != role:
                raise ValueError("it must be pairs of NAME=ROLE, separated by commas, with each name once")
            bare, colon, landscapes = role.partition(":")
            if bare not in get_args(UserRole) or (
                colon and not all(0 < len(each.strip()) <= 100 for each in landscapes.split("+"))
            ):
                raise ValueError(
                    "a role is viewer, operator, approver or admin, with any landscapes as in viewer:emea+apac"
                )
        return roles

    @model_validator(mode="after")
    def _can_sign_in_to_azure(self) -> Self:
        missing = self._unset("azure_tenant_id", "azure_client_id", "azure_client_secret")
        if self.azure_subscriptions and missing and not self.azure_managed_identity:
            raise Incomplete("azure_subscriptions", missing, f", or else {PREFIX}AZURE_MANAGED_IDENTITY=true")
        return self

    @model_validator(mode="after")
    def _can_sign_users_in(self) -> Self:
        needed = ("oidc_issuer", "oidc_client_id", "oidc_client_secret", "oidc_roles")
        given = [name for name in needed if getattr(self, name)]
        if given and (missing := self._unset(*needed, "public_url")):
            raise Incomplete(given[0], missing)
        return self

    @field_validator("smtp_oauth_token_url")
    @classmethod
    def _token_url(cls, url: str | None) -> str | None:
        if url and (not is_safe_url(url) or not re.fullmatch(r"[!-?A-~]+", url)):
            raise ValueError("it must be the https:// address at which your tenant gives out tokens")
        return url

    @model_validator(mode="after")
    def _can_sign_in_to_send_mail(self) -> Self:
        needed = ("smtp_oauth_token_url", "smtp_oauth_client_id", "smtp_oauth_client_secret")
        given = [name for name in needed if getattr(self, name)]
        if given and (missing := self._unset(*needed, "smtp_url")):
            raise Incomplete(given[0], missing)
        if given and self.smtp and not self.smtp.user:
            raise Incomplete(given[0], ["smtp_url"], " to name the mailbox, as smtp+starttls://MAILBOX@HOST:587 does")
        return self

    def _unset(self, *names: str) -> list[str]:
        return [name for name in names if not getattr(self, name)]


class GivenSettings(Settings):
    """Ignores the environment, so that the demo and tests can never reach a real database or Azure."""

    @classmethod
    def settings_customise_sources(
        cls, settings_cls: type[BaseSettings], init_settings: PydanticBaseSettingsSource, *_: object, **__: object
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return (init_settings,)
