"""The one list of what Diskscape reads of a plan. The command line and the page drop all else before they send one."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from diskscape.core.model.signs import tag_name

VMS = ("azurerm_linux_virtual_machine", "azurerm_windows_virtual_machine")
LEGACY_VM = "azurerm_virtual_machine"
DISK = "azurerm_managed_disk"
ATTACHMENT = "azurerm_virtual_machine_data_disk_attachment"
IMPLICIT_DISK = "azurerm_virtual_machine_implicit_data_disk_from_source"
NETAPP_VOLUME = "azurerm_netapp_volume"
NETAPP_GROUPS = ("azurerm_netapp_volume_group_sap_hana", "azurerm_netapp_volume_group_oracle")
LINKS = ("virtual_machine_id", "managed_disk_id")

_VALUES = """
    id name resource_group_name location publisher size vm_size disk_controller_type ultra_ssd_enabled
    delete_data_disks_on_termination delete_os_disk_on_termination
    lun caching write_accelerator_enabled create_option virtual_machine_id managed_disk_id managed_disk_type
    storage_account_type disk_size_gb tier on_demand_bursting_enabled disk_iops_read_write disk_mbps_read_write
    max_shares logical_sector_size disk_encryption_set_id
    volume_path mount_ip_addresses service_level storage_quota_in_gb throughput_in_mibps
"""
_BLOCKS = """
    os_disk diff_disk_settings additional_capabilities source_image_reference volume
    storage_os_disk storage_data_disk storage_image_reference
"""
_DEEPEST = 64


@dataclass(frozen=True)
class Needed:
    shapes: dict[str, dict[str, str]]
    """For each shape of object, from `plan` down: the keys to keep, each with the shape of its value.

    `*` stands for any key. A key also matches in lower case without spaces, `-` and `_`. The shape `value` keeps text,
    numbers and flags, and `nothing` keeps only that the key is there. The members of a list have the list's shape.
    """
    types: list[str]
    """An object in a list is dropped if it has a `type` that is not one of these."""


def needed(tags: Iterable[str]) -> Needed:
    def all_of(keys: str, shape: str = "value") -> dict[str, str]:
        return dict.fromkeys(keys.split(), shape)

    shapes = {
        "plan": all_of("format_version errored complete")
        | all_of("planned_values values lineage @level encrypted_data", "nothing")
        | {"resource_changes": "instance", "configuration": "configuration"},
        "instance": all_of("address module_address mode type name index") | {"change": "change"},
        "change": {"actions": "value"} | all_of("before after after_unknown", "attributes"),
        "attributes": all_of(_VALUES) | all_of(_BLOCKS, "attributes") | {"tags": "tags"},
        "tags": dict.fromkeys(map(tag_name, tags), "value"),
        "configuration": {"root_module": "module"},
        "module": {"resources": "resource", "module_calls": "calls"},
        "calls": {"*": "call"},
        "call": {"module": "module"},
        "resource": all_of("mode type name") | {"expressions": "expressions"},
        "expressions": dict.fromkeys(LINKS, "expression"),
        "expression": {"references": "value"},
    }
    return Needed(shapes, [*VMS, LEGACY_VM, DISK, ATTACHMENT, IMPLICIT_DISK, NETAPP_VOLUME, *NETAPP_GROUPS])


def stripped(value: Any, keep: Needed, shape: str = "plan", depth: int = 0) -> Any:
    """frontend/src/features/terraform/strip.ts does the same in the browser."""
    if shape == "nothing" or depth > _DEEPEST:
        return None
    if isinstance(value, list):
        wanted = (each for each in value if not isinstance(each, dict) or each.get("type") in (None, *keep.types))
        return [stripped(each, keep, shape, depth + 1) for each in wanted]
    if not isinstance(value, dict):
        # `true` stands for a whole block that is not known yet.
        return value if shape == "value" or value is True else None
    keys = keep.shapes.get(shape, {})
    return {
        key: stripped(each, keep, inner, depth + 1)
        for key, each in value.items()
        if (inner := keys.get(key) or keys.get("*") or keys.get(tag_name(key)))
    }
