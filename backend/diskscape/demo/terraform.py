"""Made-up VMs as a Terraform plan shows them, and the demo's example of a plan that must not be applied."""

from collections.abc import Mapping

from diskscape.core.sources.parsing import Json
from diskscape.core.sources.terraform.attributes import ATTACHMENT, DISK, VMS
from diskscape.demo import arm_bodies
from diskscape.demo.machine import Machine

LATER = "(known after apply)"


def resource_change(kind: str, name: str, before: Json | None, after: Json | None, *actions: str) -> Json:
    """Without `actions`, they follow from the two sides."""
    usual = "create" if before is None else "delete" if after is None else "no-op" if before == after else "update"
    unknown = {key: True for key, value in (after or {}).items() if value == LATER}
    after = after and {key: value for key, value in after.items() if key not in unknown}
    change = {"actions": list(actions or [usual]), "before": before, "after": after, "after_unknown": unknown}
    return {"address": f"{kind}.{name}", "mode": "managed", "type": kind, "name": name, "change": change}


def resources_of(machine: Machine, edits: Mapping[str, Json | None]) -> list[Json]:
    """They are called vm, diskN and lunN. An edit of None deletes one, and one that sets `id` replaces it."""
    vm = machine.resource_id
    os_disk = [{"caching": machine.os_disk.caching, "storage_account_type": machine.os_disk.sku}]
    own = {"id": vm, "name": machine.name, "size": machine.size, "os_disk": os_disk, "admin_password": "made-up-secret"}
    found: dict[str, tuple[str, Json]] = {"vm": (VMS[0], own)}
    for entry in arm_bodies.vm(machine)["properties"]["storageProfile"]["dataDisks"]:
        disk, disk_id, name = machine.lun(entry["lun"]), entry["managedDisk"]["id"], entry["name"]
        sized = {"storage_account_type": disk.sku, "disk_size_gb": disk.gib, "location": arm_bodies.LOCATION}
        found[f"disk{disk.lun}"] = DISK, {"id": disk_id, "name": name, **sized}
        link = {"id": f"{vm}/dataDisks/{name}", "virtual_machine_id": vm, "managed_disk_id": disk_id, "lun": disk.lun}
        settings = {"caching": disk.caching, "write_accelerator_enabled": disk.write_accelerator}
        found[f"lun{disk.lun}"] = ATTACHMENT, link | settings
    changes = []
    for name, (kind, before) in found.items():
        edit = edits.get(name, {})
        actions = ("delete", "create") if edit and "id" in edit else ()
        after = None if edit is None else before | edit
        changes.append(resource_change(kind, f"{machine.name}_{name}", before, after, *actions))
    return changes


def plan_of(*resources: Json) -> Json:
    return {"format_version": "1.2", "resource_changes": list(resources), "errored": False}


def example_plan(machines: list[Machine]) -> Json:
    """It fixes the log of one node, gives the other's a write cache, and drops a disk of HANA's data."""
    edits: dict[str, dict[str, Json | None]] = {
        "ep1db01": {"lun6": {"caching": "None"}},
        "ep1db02": {"lun5": {"caching": "ReadWrite"}, "lun6": {"caching": "ReadWrite"}},
        "hdpdb02": {"lun4": None, "disk4": None},
        "s4papp01": {"vm": {"size": "Standard_D16ds_v5"}},
    }
    return plan_of(*(it for each in machines if each.name in edits for it in resources_of(each, edits[each.name])))
