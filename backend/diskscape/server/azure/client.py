"""Talks to Azure Resource Manager through the SDK, and returns plain JSON in ARM's own shape."""

from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote, urlencode

from azure.core import AzureClouds
from azure.core.credentials import TokenCredential
from azure.core.exceptions import AzureError, HttpResponseError
from azure.core.pipeline import PipelineRequest
from azure.core.rest import HttpRequest
from azure.identity import AzureAuthorityHosts, ClientSecretCredential, ManagedIdentityCredential
from azure.mgmt.compute import ComputeManagementClient

from diskscape.core.sources.parsing import Json
from diskscape.server.azure.failures import NotRegistered
from diskscape.server.settings import Settings

_CLOUDS = {
    "public": (AzureClouds.AZURE_PUBLIC_CLOUD, AzureAuthorityHosts.AZURE_PUBLIC_CLOUD),
    "usgovernment": (AzureClouds.AZURE_US_GOVERNMENT, AzureAuthorityHosts.AZURE_GOVERNMENT),
    "china": (AzureClouds.AZURE_CHINA_CLOUD, AzureAuthorityHosts.AZURE_CHINA),
}
_MOST_REQUESTS = 5000
# These know the Flexible service level, and provisioned v2 shares.
_NETAPP_VERSION, _STORAGE_VERSION = "2025-06-01", "2024-01-01"
_SAP_VERSION = "2024-09-01"
_ACTIVITY_VERSION = "2015-04-01"
_METRICS_VERSION = "2023-10-01"
_credentials: dict[tuple[object, ...], TokenCredential] = {}


def _transport(settings: Settings) -> dict[str, Any]:
    # The SDK would sleep for a whole Retry-After, however long. Owed work is postponed instead.
    # Together the time-outs stay within the lease on that work, which each request renews.
    options: dict[str, Any] = {"retry_total": 0, "connection_timeout": 10, "read_timeout": 30}
    if settings.azure_ca_file:
        options["connection_verify"] = str(settings.azure_ca_file)
    if (settings.azure_arm_url or "").startswith("https://127.0.0.1:"):
        options["use_env_settings"] = False
    return options


def _credential(settings: Settings) -> TokenCredential:
    """Kept for the life of the process, because it holds the access token."""
    key = tuple(value for name, value in settings if name.startswith("azure_"))
    if key not in _credentials:
        _credentials[key] = _new_credential(settings)
    return _credentials[key]


def _new_credential(settings: Settings) -> TokenCredential:
    if settings.azure_tenant_id and settings.azure_client_id and settings.azure_client_secret:
        return ClientSecretCredential(
            settings.azure_tenant_id,
            settings.azure_client_id,
            settings.azure_client_secret.get_secret_value(),
            authority=settings.azure_authority_url or _CLOUDS[settings.azure_cloud][1],
            # Otherwise the public login service is asked about the authority, whichever that is.
            disable_instance_discovery=True,
            **_transport(settings),
        )
    if not settings.azure_managed_identity:
        raise AzureError("no credential is configured")
    return ManagedIdentityCredential(client_id=settings.azure_client_id)


class ArmClient:
    """Listings are read to their end before they are returned, so a failure halfway yields nothing."""

    def __init__(self, settings: Settings, subscription_id: str, before_request: Callable[[], None]) -> None:
        self._settings, self._before_request = settings, before_request
        self.subscription_id = subscription_id
        self._providers = f"/subscriptions/{subscription_id}/providers"
        self._requests = 0
        self._vm_version = _version(settings.azure_vm_api_version)
        self._disk_version = _version(settings.azure_disk_api_version)
        self._compute = ComputeManagementClient(
            _credential(settings),
            subscription_id,
            base_url=settings.azure_arm_url,
            cloud_setting=_CLOUDS[settings.azure_cloud][0],
            raw_request_hook=self._check_request,
            **_transport(settings),
        )

    def close(self) -> None:
        self._compute.close()

    def vms(self) -> list[Json]:
        return _plain(self._compute.virtual_machines.list_all(**self._vm_version))

    def vm_statuses(self) -> list[Json]:
        return _plain(self._compute.virtual_machines.list_all(status_only="true", **self._vm_version))

    def disks(self) -> list[Json]:
        return _plain(self._compute.disks.list(**self._disk_version))

    def sizes(self, location: str) -> list[Json]:
        return _plain(self._compute.resource_skus.list(filter=f"location eq '{location}'"))

    def vm(self, group: str, name: str) -> Json:
        return self._compute.virtual_machines.get(group, name, expand="instanceView", **self._vm_version).as_dict()

    def disk(self, group: str, name: str) -> Json:
        return self._compute.disks.get(group, name, **self._disk_version).as_dict()

    def nics(self) -> list[Json]:
        version = self._settings.azure_network_api_version
        return self._list(f"{self._providers}/Microsoft.Network/networkInterfaces", version)

    def netapp_accounts(self) -> list[Json]:
        return self._list(f"{self._providers}/Microsoft.NetApp/netAppAccounts", _NETAPP_VERSION)

    def netapp_pools(self, account_id: str) -> list[Json]:
        return self._list(f"{account_id}/capacityPools", _NETAPP_VERSION)

    def netapp_volumes(self, pool_id: str) -> list[Json]:
        return self._list(f"{pool_id}/volumes", _NETAPP_VERSION)

    def storage_accounts(self) -> list[Json]:
        return self._list(f"{self._providers}/Microsoft.Storage/storageAccounts", _STORAGE_VERSION)

    def file_shares(self, account_id: str) -> list[Json]:
        return self._list(f"{account_id}/fileServices/default/shares", _STORAGE_VERSION)

    def sap_systems(self) -> list[Json]:
        return self._list(f"{self._providers}/Microsoft.Workloads/sapVirtualInstances", _SAP_VERSION)

    def sap_instances(self, system_id: str, tier: str) -> list[Json]:
        return self._list(f"{system_id}/{tier}Instances", _SAP_VERSION)

    def activity_log(self, start: datetime, end: datetime, field: str, value: str) -> list[Json]:
        since, until = (f"{time.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}" for time in (start, end))
        query = {"$filter": f"eventTimestamp ge '{since}' and eventTimestamp le '{until}' and {field} eq '{value}'"}
        path = f"{self._providers}/Microsoft.Insights/eventtypes/management/values"
        return self._list(path, _ACTIVITY_VERSION, query)

    def metrics(self, resource_id: str, query: Mapping[str, str]) -> Json:
        return self._get(_address(f"{resource_id}/providers/Microsoft.Insights/metrics", _METRICS_VERSION, query))

    def _list(self, path: str, version: str, query: Mapping[str, str] | None = None) -> list[Json]:
        page = self._get(_address(path, version, query))
        bodies: list[Json] = page["value"]
        while link := page.get("nextLink"):
            page = self._get(link)
            bodies += page["value"]
        return bodies

    def _get(self, address: str) -> Json:
        """Through the compute client's pipeline, which spares a large package for each other provider."""
        response = self._compute.send_request(HttpRequest("GET", address))
        if response.status_code != 200:
            raise HttpResponseError(response=response)
        body: Json = response.json()
        return body

    def _check_request(self, request: PipelineRequest[Any]) -> None:
        # After a certain 409 the SDK registers a resource provider without being asked.
        if request.http_request.method != "GET":
            raise NotRegistered(
                "the subscription is not registered for this resource provider, and Diskscape only reads"
            )
        self._requests += 1
        if self._requests > _MOST_REQUESTS:
            raise AzureError(f"the listings did not end within {_MOST_REQUESTS} pages")
        self._before_request()


def _address(path: str, version: str, query: Mapping[str, str] | None) -> str:
    return f"{quote(path)}?{urlencode({'api-version': version, **(query or {})}, quote_via=quote)}"


def _version(version: str | None) -> dict[str, Any]:
    return {"api_version": version} if version else {}


def _plain(models: Iterable[Any]) -> list[Json]:
    """As dictionaries, in which the SDK's enums are plain strings."""
    return [model.as_dict() for model in models]
