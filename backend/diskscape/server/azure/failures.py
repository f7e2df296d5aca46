"""Says in plain words why a call to Azure failed, and how long Azure wants to be left alone."""

from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime

from azure.core.exceptions import (
    AzureError,
    ClientAuthenticationError,
    HttpResponseError,
    ServiceRequestError,
    ServiceResponseError,
)

from diskscape.core.sources.capture.text import printable

THROTTLED = "Azure is throttling requests (429). Diskscape waits as long as Azure asks, then tries again."
_DEFAULT_WAIT = timedelta(minutes=1)
_SHORTEST_WAIT, _LONGEST_WAIT = timedelta(seconds=1), timedelta(hours=1)
_UNREGISTERED = ("MissingSubscriptionRegistration", "SubscriptionNotRegistered", "InvalidResourceNamespace")


class NotRegistered(AzureError):
    """The SDK wanted to register a resource provider."""


def _status(error: Exception) -> int | None:
    return error.status_code if isinstance(error, HttpResponseError) else None


def explain(error: Exception) -> str:
    status = _status(error)
    if status == 403:
        cause = (
            "Azure refused access (403). Give Diskscape's identity the Diskscape Reader role (deploy/azure/role.json) "
            "on the subscription, as docs/azure.md shows."
        )
    elif status == 401:
        cause = "Azure rejected the access token (401). Check that the subscription belongs to the configured tenant."
    elif isinstance(error, ClientAuthenticationError):
        cause = "Signing in to Azure failed. Check the tenant, the client id and that the secret has not expired."
    elif status == 404:
        cause = "Azure did not find it (404). Check the subscription id and DISKSCAPE_AZURE_CLOUD."
    elif status == 429:
        cause = THROTTLED
    elif status and status >= 500:
        cause = f"Azure had an internal error ({status}). Diskscape will try again."
    elif isinstance(error, ServiceRequestError | ServiceResponseError):
        cause = "Azure could not be reached. Check the network, the proxy and the trusted certificates."
    else:
        cause = "Azure's answer could not be used."
    return f"{cause} Detail: {printable(str(error).strip().partition(chr(10))[0])[:400] or type(error).__name__}"


def is_passing(error: Exception) -> bool:
    return isinstance(error, ServiceRequestError | ServiceResponseError) or (_status(error) or 0) >= 500


def is_refusal(error: Exception) -> bool:
    return _status(error) == 403


def is_unregistered(error: Exception) -> bool:
    return isinstance(error, NotRegistered) or getattr(getattr(error, "error", None), "code", None) in _UNREGISTERED


def concerns_one_resource(error: Exception) -> bool:
    return _status(error) in (400, 403, 404, 409)


def retry_after(error: Exception, now: datetime) -> timedelta | None:
    headers = getattr(getattr(error, "response", None), "headers", {})
    if (value := headers.get("Retry-After")) is None:
        return _DEFAULT_WAIT if _status(error) == 429 else None
    try:
        wait = timedelta(seconds=int(value)) if value.isdigit() else parsedate_to_datetime(value).astimezone(UTC) - now
    except (ValueError, OverflowError):
        wait = _DEFAULT_WAIT
    return max(_SHORTEST_WAIT, min(wait, _LONGEST_WAIT))
