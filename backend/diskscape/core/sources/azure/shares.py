"""NetApp volumes as ARM or `az netappfiles volume list` gives them, and ARM's file shares. Keys are in lower case."""

from math import ceil
from typing import Literal

from diskscape.core.model.azure import AzureShare
from diskscape.core.sources.parsing import (
    Json,
    Parsed,
    Unreadable,
    as_int,
    as_text,
    child,
    finish,
    load_object,
    objects,
)

MIB = 1 << 20
MIB_PER_TIB = {"standard": 16, "premium": 64, "ultra": 128}


def parse_netapp(text: str) -> Parsed[AzureShare]:
    document = load_object(f'{{"value": {text}}}' if text.lstrip().startswith("[") else text)
    entries = objects(document, "value") if "value" in document else [document]
    volumes = [volume for entry in entries if (volume := netapp_volume(entry))]
    if entries and not volumes:
        raise Unreadable("it describes no NetApp volume: creationToken is missing")
    return finish(volumes, [], may_be_empty=True)


def netapp_volume(entry: Json, qos: Literal["auto", "manual"] | None = None) -> AzureShare | None:
    """`qos` is that of its pool, which a volume's own body does not tell."""
    body = {**entry, **child(entry, "properties")}
    if not (path := as_text(body.get("creationtoken"))):
        return None
    level, size = as_text(body.get("servicelevel")), as_int(body.get("usagethreshold"))
    fields = ("throughputmibps", "actualthroughputmibps")
    stated = (body.get(name) for name in (fields if qos == "manual" else fields[::-1]))
    rate = next((each * MIB for each in stated if isinstance(each, int | float) and 0 < each < 1e6), None)
    if rate is None and qos == "auto" and size:
        rate = MIB_PER_TIB.get((level or "").lower(), 0) * size / MIB
    targets = objects(body, "mounttargets") if body.get("mounttargets") else []
    asked = body.get("zones")
    return AzureShare(
        service="netapp",
        path=path,
        resource_id=(as_text(body.get("id")) or "").lower() or None,
        addresses=tuple(address for each in targets if (address := as_text(each.get("ipaddress")))),
        location=_location(body),
        zone=as_text(
            body.get("provisionedavailabilityzone") or (asked[0] if asked and isinstance(asked, list) else None)
        ),
        service_level=level,
        qos=qos,
        size_bytes=size,
        bytes_per_s=round(rate) if rate else None,
    )


def pool_qos(pool: Json) -> Literal["auto", "manual"]:
    """A pool that does not say has automatic QoS."""
    return "manual" if str(child(pool, "properties").get("qostype")).lower() == "manual" else "auto"


def may_hold_nfs(account: Json) -> bool:
    """Only storage accounts for file shares on SSD offer NFS shares."""
    return str(account.get("kind")).lower() == "filestorage" and _sku(account).lower().startswith("premium")


def file_share(entry: Json, account: Json) -> AzureShare | None:
    """None for an SMB share. One that does not tell its protocol is kept, since only an NFS mount can match it."""
    body, name, account_name = child(entry, "properties"), as_text(entry.get("name")), as_text(account.get("name"))
    if not (name and account_name) or str(body.get("enabledprotocols")).lower() == "smb":
        return None
    gib, iops, mibps = (as_int(body.get(key)) for key in ("sharequota", "provisionediops", "provisionedbandwidthmibps"))
    # Under provisioned v1 the size sets the speed.
    if gib and _sku(account).lower().startswith("premium_"):
        iops, mibps = iops or min(3000 + gib, 102_400), mibps or 100 + ceil(gib * 4 / 100) + ceil(gib * 6 / 100)
    return AzureShare(
        service="azure-files",
        path=f"{account_name}/{name}".lower(),
        resource_id=(as_text(entry.get("id")) or "").lower() or None,
        location=_location(account),
        service_level=_sku(account) or None,
        size_bytes=gib << 30 if gib else None,
        bytes_per_s=mibps * MIB if mibps else None,
        iops=iops or None,
    )


def _sku(account: Json) -> str:
    return as_text(child(account, "sku").get("name")) or ""


def _location(body: Json) -> str | None:
    return (as_text(body.get("location")) or "").lower().replace(" ", "") or None
