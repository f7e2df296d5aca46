"""Azure's instance metadata, cut down to an allow-list: the full document holds keys, tags and user data."""

import http.client
import json
import time
from typing import Any, Dict, Optional, Tuple
from urllib.parse import urlsplit

from diskscape_agent.errors import AgentError, describe
from diskscape_agent.host import MAX_FILE_BYTES, Host
from diskscape_agent.sources import as_json

AZURE_ASSET_TAG = "7783-7084-3265-9085-8269-3286-77"

_AZURE_URL = "http://169.254.169.254"
_API_VERSIONS = ("2021-12-13", "2019-06-01")
_SECONDS_PER_REQUEST = 5
# The service is shared with every other program on the VM, and is briefly away while it is updated.
_PASSING_STATUSES = {404, 410, 429, 500, 503}
_RETRY_PAUSES = (1.0, 2.0, 4.0)


def _leaves(names: str) -> Dict[str, Any]:
    return dict.fromkeys(names.split())


_DISK = {
    **_leaves("lun name caching diskSizeGB writeAcceleratorEnabled isSharedDisk isUltraDisk"),
    **_leaves("opsPerSecondThrottle bytesPerSecondThrottle diskCapacityBytes"),
    "managedDisk": _leaves("id storageAccountType"),
    "diffDiskSettings": _leaves("option"),
}
_ALLOWED = {
    "compute": {
        **_leaves("name vmId resourceId resourceGroupName subscriptionId vmSize location zone osType azEnvironment"),
        "storageProfile": {"dataDisks": [_DISK], "osDisk": _DISK, "resourceDisk": _leaves("size")},
    }
}


def metadata(host: Host) -> Optional[str]:
    url = base_url(host)
    if url is None:
        return None
    try:
        document = json.loads(_fetch(url).decode("utf-8-sig"))
    except ValueError:
        document = None
    if not isinstance(document, dict) or not isinstance(document.get("compute"), dict):
        raise AgentError("the metadata service did not answer with an instance document")
    return as_json(_keep(document, _ALLOWED))


def base_url(host: Host) -> Optional[str]:
    if host.imds_url:
        return host.imds_url
    return _AZURE_URL if host.attribute("/sys/class/dmi/id/chassis_asset_tag") == AZURE_ASSET_TAG else None


def _keep(value: Any, allowed: Any) -> Any:
    """The allowed part of `value`, or None if it has another shape than expected."""
    if isinstance(allowed, dict) and isinstance(value, dict):
        kept = {key: _keep(value.get(key), allowed[key]) for key in allowed}
        return {key: part for key, part in kept.items() if part is not None}
    if isinstance(allowed, list) and isinstance(value, list):
        return [_keep(item, allowed[0]) for item in value]
    return value if allowed is None and not isinstance(value, (dict, list)) else None


def _fetch(url: str) -> bytes:
    for version in _API_VERSIONS:
        status, body = _get(url, version)
        for pause in _RETRY_PAUSES:
            if status not in _PASSING_STATUSES:
                break
            time.sleep(pause)
            status, body = _get(url, version)
        if status != 400:  # 400 is how an unknown version is refused.
            break
    if status != 200:
        raise AgentError(f"the metadata service answered {status}")
    return body


def _get(url: str, version: str) -> Tuple[int, bytes]:
    parts = urlsplit(url)
    # http.client knows nothing of proxies or redirects, which is what this service needs.
    connection = http.client.HTTPConnection(parts.netloc, timeout=_SECONDS_PER_REQUEST)
    try:
        connection.request("GET", f"{parts.path}/metadata/instance?api-version={version}", headers={"Metadata": "true"})
        response = connection.getresponse()
        return response.status, response.read(MAX_FILE_BYTES)
    except (OSError, http.client.HTTPException) as error:
        raise AgentError(f"cannot reach the metadata service: {describe(error)}") from None
    finally:
        connection.close()
