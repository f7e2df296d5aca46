"""Asks the services that Diskscape depends on whether they work, and changes nothing lasting in them.

Each probe imports its own client, so that a health check that runs one of them starts quickly.
"""

import ssl
from contextlib import closing
from urllib.parse import urlsplit

from diskscape.server.errors import ProviderFailed
from diskscape.server.operations.checks import Check, counted, first_line
from diskscape.server.settings import Settings, is_loopback
from diskscape.server.settings.addresses import http_options, os_error_behind

_REDIS_SECONDS = 3
_PROBE_KEY = "diskscape.probe"
# OpenSSL's codes for a chain that ends at an authority it does not know.
_UNKNOWN_AUTHORITY = (18, 19, 20, 21)
CLUSTERED = Check(
    "failed",
    "Redis is clustered, and Celery cannot work with that.",
    "Point DISKSCAPE_REDIS_URL at one that is not. In Azure Managed Redis, choose the clustering policy NoCluster.",
)


def check_redis(settings: Settings) -> Check:
    if not (url := settings.broker_url):
        return Check("off", "Not used: the server does the background work itself.")
    import redis

    limits = {"socket_timeout": _REDIS_SECONDS, "socket_connect_timeout": _REDIS_SECONDS}
    try:
        with redis.Redis.from_url(url, **limits) as client:
            client.ping()
            try:
                # A Redis that is full, a replica or unable to save answers a ping, and takes no work.
                client.set(_PROBE_KEY, "", ex=_REDIS_SECONDS)
                # Celery names several keys in one command. These two, which never exist, lie in different slots.
                client.rpoplpush(f"{_PROBE_KEY}.a", f"{_PROBE_KEY}.b")
            except redis.ResponseError as error:
                if _is_of_a_cluster(error):
                    return CLUSTERED
                cure = "Give it memory and disk, and point DISKSCAPE_REDIS_URL at a primary that the user may write to."
                return Check("failed", f"Redis refuses writes: {first_line(error)}.", cure)
    except redis.AuthenticationError:
        return Check("failed", "Redis refused the sign-in.", "Correct the user and password in DISKSCAPE_REDIS_URL.")
    except (ValueError, TypeError):
        # The client's message would quote the address, and so perhaps a password.
        cure = "Write it like redis://:password@host:6379/0, with / ? # and % in the password percent-encoded."
        return Check("failed", "DISKSCAPE_REDIS_URL cannot be read.", cure)
    except (redis.RedisError, OSError) as error:
        if _is_of_a_cluster(error):
            return CLUSTERED
        cure = "Start Redis, or correct DISKSCAPE_REDIS_URL. Reports are kept meanwhile, and checked once it is back."
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            cure = "Use the host name that is in its certificate. For a private CA, set DISKSCAPE_REDIS_CA_FILE."
        return Check("failed", f"Redis cannot be used: {first_line(error)}.", cure)
    if "ssl_cert_reqs=none" in url:
        cure = "Remove ssl_cert_reqs from DISKSCAPE_REDIS_URL. For a private CA, set DISKSCAPE_REDIS_CA_FILE."
        return Check("warning", "Redis answers, but its certificate is not verified.", cure)
    return Check("ok", "Redis answers and takes writes.")


def _is_of_a_cluster(error: Exception) -> bool:
    from redis.exceptions import AskError, ClusterCrossSlotError, ClusterDownError

    return isinstance(error, AskError | ClusterCrossSlotError | ClusterDownError) or "cluster mode" in str(error)


def check_smtp(settings: Settings) -> Check:
    """Goes as far as naming the sender, by the steps that a real mail takes."""
    if (server := settings.smtp) is None:
        return Check("off", "No mail is sent.", "Set DISKSCAPE_SMTP_URL and DISKSCAPE_ALERT_TO to get alerts by mail.")
    from diskscape.server.alerts import smtp

    try:
        with smtp.session(settings, server, lambda: None):
            return Check("ok", f"{server.host}:{server.port} accepts the sender {settings.sender}. No mail was sent.")
    except OSError as error:
        cure = (
            "Check DISKSCAPE_SMTP_URL and DISKSCAPE_SMTP_FROM, and that the mail server accepts mail from this machine."
        )
        return Check("failed", smtp.explain(error, server).reason, cure)


def check_azure(settings: Settings) -> Check:
    if not settings.azure_subscriptions:
        cure = "Set DISKSCAPE_AZURE_SUBSCRIPTIONS and a credential to have Azure confirm them."
        return Check("off", "Cache settings come from the VMs' own metadata.", cure)
    from diskscape.server.azure.client import ArmClient
    from diskscape.server.azure.failures import explain

    vms, failures = {}, {}
    for subscription in settings.azure_subscriptions:
        try:
            with closing(ArmClient(settings, subscription, lambda: None)) as client:
                vms[subscription] = len(client.vms())
                client.disks()
        except Exception as error:
            failures[subscription] = explain(error)
    if failures:
        return Check("failed", f"Cannot read {', '.join(failures)}.", next(iter(failures.values())))
    if empty := [subscription for subscription, number in vms.items() if not number]:
        cure = "Azure lists only what the caller may read. Give Diskscape's identity its role on the subscription."
        return Check("warning", f"No VM is visible in {', '.join(empty)}.", cure)
    return Check("ok", f"Read {counted(sum(vms.values()), 'VM')} in {counted(len(vms), 'subscription')}.")


def check_oidc(settings: Settings) -> Check:
    """Reads the provider's description as a sign-in does."""
    if not (issuer := settings.oidc_issuer):
        return Check("off", "Only local users can sign in.")
    if "groups" in settings.oidc_scopes.split() and issuer.startswith("https://login.microsoftonline."):
        cure = "Remove it from DISKSCAPE_OIDC_SCOPES, and add the groups claim in the application's registration."
        return Check("failed", "Entra ID has no scope `groups`, and refuses every sign-in that asks for it.", cure)
    from diskscape.server.accounts import oidc

    cure = "Check DISKSCAPE_OIDC_ISSUER, and that this machine may reach it. Local administrators can still sign in."
    try:
        with oidc.discovered(settings):
            return Check("ok", f"{issuer} answers. Only a sign-in tests the client's id and secret.")
    except ProviderFailed as error:
        return Check("failed", str(error), cure)


def check_public_url(settings: Settings) -> Check:
    if not (url := settings.public_url):
        cure = "Set DISKSCAPE_PUBLIC_URL to the HTTPS address that agents and people use."
        return Check("off", "Links in mail use the address that the server listens on.", cure)
    import httpx2

    health = f"{url}/healthz"
    cure = "Start `diskscape serve`, and check DISKSCAPE_PUBLIC_URL, the name in DNS, the certificate and any proxy."
    try:
        answer = httpx2.get(health, **http_options(url, None))
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        if not isinstance(cause := os_error_behind(error), ssl.SSLCertVerificationError):
            return Check("failed", f"{health} cannot be reached: {first_line(error)}.", cure)
        detail = f"The certificate of {health} is not trusted here: {cause.verify_message.rstrip('.')}."
        if cause.verify_code not in _UNKNOWN_AUTHORITY:
            return Check("failed", detail, cure)
        cure = "With a private CA, enrol agents with `--ca-file`, and name it in SSL_CERT_FILE for this check."
        return Check("warning", detail, cure)
    if answer.status_code != 200:
        return Check("failed", f"{health} answers {answer.status_code}.", cure)
    try:
        is_diskscape = answer.json()["status"] == "ok"
    except (ValueError, KeyError, TypeError):
        is_diskscape = False
    if not is_diskscape:
        return Check("failed", f"Something other than Diskscape answers at {url}.", cure)
    if url.startswith("http:") and not is_loopback(urlsplit(url).hostname or ""):
        cure = "Serve HTTPS with `--tls-cert` or through a proxy, and change DISKSCAPE_PUBLIC_URL."
        return Check("warning", f"{url} answers, but agents refuse plain HTTP.", cure)
    return Check("ok", f"{url} answers.")
