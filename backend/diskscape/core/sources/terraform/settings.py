"""The attributes of the azurerm provider as fields of the model. A value that makes no sense is not known."""

from collections.abc import Callable, Mapping
from typing import Any

from diskscape.core.model.azure import CACHE_SETTINGS, NEVER_CACHED, PREMIUM_V1, Tags
from diskscape.core.model.change import UNKNOWN, Settings
from diskscape.core.model.prices import FREE_OF_V2, V2_METERS
from diskscape.core.sources.azure.azure_vm import read_tags
from diskscape.core.sources.parsing import Json, as_text, child
from diskscape.core.sources.terraform.resources import value_at

Fields = Mapping[str, tuple[str, Callable[[Any], Any]]]
_TYPES = (*PREMIUM_V1, *NEVER_CACHED, "StandardSSD_LRS", "StandardSSD_ZRS", "Standard_LRS")
_LEAST_OF_V2 = {"iops": FREE_OF_V2[V2_METERS[1]], "mbps": FREE_OF_V2[V2_METERS[2]]}
_MIB, _GIB = 1 << 20, 1 << 30
# Azure keeps or chooses these where the code leaves them out, so null says nothing about them.
_ALWAYS_SET = ("lun", "caching", "storage_type", "size_gib", "size", "size_bytes")


def _one_of(*names: str) -> Callable[[Any], Any]:
    return lambda value: next((name for name in names if name.lower() == str(value).lower()), None)


def _text(value: Any) -> str | None:
    return (as_text(value) or "")[:255] or None


def _id(value: Any) -> str | None:
    return (as_text(value) or "").lower() or None


def _flag(value: Any) -> bool | None:
    return value if isinstance(value, bool) else None


def _number(value: Any) -> int | None:
    return int(value) if isinstance(value, int | float) and 0 <= value < 1e9 else None


def _times(unit: int) -> Callable[[Any], int | None]:
    return lambda value: round(value * unit) if isinstance(value, int | float) and 0 < value < 1e9 else None


_ON_VM: Fields = {
    "caching": ("caching", _one_of(*CACHE_SETTINGS)),
    "write_accelerator": ("write_accelerator_enabled", _flag),
}
_SIZED: Fields = {"name": ("name", _text), "size_gib": ("disk_size_gb", _times(1))}
_TYPED: Fields = {**_SIZED, "storage_type": ("storage_account_type", _one_of(*_TYPES))}
OF_ATTACHMENT: Fields = {**_ON_VM, "lun": ("lun", _number), "resource_id": ("managed_disk_id", _id)}
OF_IMPLICIT_DISK: Fields = {**_ON_VM, **_SIZED, "lun": ("lun", _number)}
OF_OS_DISK: Fields = {**_ON_VM, **_TYPED}
OF_LEGACY_OS_DISK: Fields = {**_ON_VM, **_SIZED, "storage_type": ("managed_disk_type", _one_of(*_TYPES))}
OF_LEGACY_DISK: Fields = {**OF_ATTACHMENT, **OF_LEGACY_OS_DISK}
_OF_DISK: Fields = {
    **_TYPED,
    "tier": ("tier", _text),
    "iops": ("disk_iops_read_write", _times(1)),
    "mbps": ("disk_mbps_read_write", _times(1)),
    "bursting": ("on_demand_bursting_enabled", _flag),
    "shared": ("max_shares", lambda value: (_number(value) or 0) > 1),
    "sector_size": ("logical_sector_size", _number),
}
OF_VM: Fields = {
    "name": ("name", _text),
    "size": ("size", _text),
    "nvme": ("disk_controller_type", lambda value: {"nvme": True, "scsi": False}.get(str(value).lower())),
}
OF_LEGACY_VM: Fields = {"name": ("name", _text), "size": ("vm_size", _text)}
OF_SHARE: Fields = {
    "size_bytes": ("storage_quota_in_gb", _times(_GIB)),
    "service_level": ("service_level", _text),
    "bytes_per_s": ("throughput_in_mibps", _times(_MIB)),
}


def settings_in(values: Any, fields: Fields) -> dict[str, Any]:
    """Those that are set."""
    settings: Json = {name: False for name, (_, read) in fields.items() if read is _flag}
    for name, (attribute, read) in fields.items():
        value = value_at(values, attribute)
        # The provider writes a number that is not set as 0.
        if value or (name == "lun" and value == 0):
            known = None if value is UNKNOWN else read(value)
            settings[name] = UNKNOWN if known is None else known
    return settings


def differing(old: Settings, new: Settings) -> dict[str, Any]:
    dropped = dict.fromkeys((name for name in _ALWAYS_SET if name in old and name not in new), UNKNOWN)
    reset = {name: value for name, value in (("tier", None), ("shared", False)) if old.get(name) and name not in new}
    return {name: value for name, value in new.items() if value != old.get(name)} | dropped | reset


def tags_in(values: Json) -> Tags:
    tags = child(values, "tags")
    return read_tags({"tags": {name: value for name, value in tags.items() if isinstance(value, str)}})


def of_disk(values: Json) -> dict[str, Any]:
    """Only Premium SSD v2 and Ultra are set to a speed. That of the others follows from their size and tier."""
    settings = settings_in(values, _OF_DISK)
    is_provisioned = settings.get("storage_type") in NEVER_CACHED
    return {name: value for name, value in settings.items() if is_provisioned or name not in ("iops", "mbps")}


def of_updated_disk(before: Json, after: Json) -> dict[str, Any]:
    """A conversion that sets no speed still shows that of the old type, which Premium SSD v2 may not even take."""
    old, new = settings_in(before, _OF_DISK), of_disk(after)
    is_converted = old.get("storage_type") != new.get("storage_type") == "PremiumV2_LRS"
    low = {name for name, least in _LEAST_OF_V2.items() if isinstance(old.get(name), int) and old[name] < least}
    return {name: value for name, value in new.items() if not (is_converted and name in low and value == old[name])}


def of_new_disk(values: Json) -> dict[str, Any]:
    """These three are unknown wherever the code leaves them to Azure's defaults."""
    settings = of_disk(values) | {"tags": tags_in(values)}
    return {
        name: it for name, it in settings.items() if not (it is UNKNOWN and name in ("tier", "shared", "sector_size"))
    }
