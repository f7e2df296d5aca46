"""What a Terraform plan changes in the cost. It goes by resources, since a disk costs the same attached or not."""

from collections.abc import Iterator
from dataclasses import replace

from diskscape.core.change.effect import Effect
from diskscape.core.cost.bill import Bill, bill_of
from diskscape.core.cost.billing import Billed, billed_disk, billed_share
from diskscape.core.cost.pricing import CostChange, cost_change
from diskscape.core.limits.disk import disk_limits
from diskscape.core.model.azure import AzureDisk, AzureShare
from diskscape.core.model.change import UNKNOWN, Settings
from diskscape.core.model.prices import Prices
from diskscape.core.model.stores import ManagedDisk
from diskscape.core.sources.parsing import Json, as_text
from diskscape.core.sources.terraform import attributes, settings
from diskscape.core.sources.terraform.plan import TerraformPlan
from diskscape.core.sources.terraform.resources import Resource, id_in, members, value_at
from diskscape.core.sources.terraform.settings import settings_in

_OF_A_DISK = ("storage_type", "size_gib", "tier", "iops", "mbps", "bursting")
_PRICED = (*_OF_A_DISK, "shared", "size_bytes", "service_level")
_LATER = "a value that sets its price is known only after apply"


def plan_cost(plan: TerraformPlan, prices: Prices) -> CostChange:
    before, after = list[Billed](), list[Billed]()
    for resource in (each for each in plan.resources if each.is_changed):
        before += _billed(resource, resource.before)
        after += _billed(resource, resource.after)
        if resource.type == attributes.LEGACY_VM:
            after += _left_behind(resource)
    return cost_change(before, after, prices)


def bill_after(effect: Effect) -> Bill:
    """The changed host keeps the old value for one that is not known yet, and lacks a new disk of unknown LUN."""

    def is_open(values: Settings) -> bool:
        return any(values.get(name) is UNKNOWN for name in _PRICED)

    bill, change = bill_of(effect.after), effect.change
    luns = {change.lun_after(lun) for lun, each in change.disks.items() if is_open(each)}
    luns |= {each["lun"] for each in change.added if is_open(each)}
    labels = {disk.label for disk in effect.host.disks if isinstance(disk, ManagedDisk) and disk.lun in luns}
    labels |= {export for export, each in change.shares.items() if is_open(each)}
    stores = [each._replace(unknown=_LATER) if each.label in labels else each for each in bill.stores]
    unplaced = Billed(None, "a new disk", unknown="its LUN is known only after apply")
    return bill._replace(stores=stores + [unplaced for each in change.added if each["lun"] is UNKNOWN])


def _billed(resource: Resource, values: Json) -> Iterator[Billed]:
    if not values:
        return
    kind, label, region = resource.type, resource.address, as_text(values.get("location"))
    if kind == attributes.DISK:
        is_new = resource.is_created and values is resource.after
        yield _disk((settings.of_new_disk if is_new else settings.of_disk)(values), region, label)
    elif kind == attributes.IMPLICIT_DISK:
        yield _disk(settings_in(values, settings.OF_IMPLICIT_DISK), region, label)
    elif kind in attributes.VMS and not value_at(values, "os_disk.diff_disk_settings"):
        yield _disk(settings_in(values.get("os_disk"), settings.OF_OS_DISK), region, f"the OS disk of {label}")
    elif kind == attributes.LEGACY_VM:
        for block in ("storage_os_disk", "storage_data_disk"):
            yield from _inline(resource, values, block).values()
    elif kind == attributes.NETAPP_VOLUME:
        yield _share(values, region, label)
    elif kind in attributes.NETAPP_GROUPS:
        yield from [Billed(None, label, unknown=_LATER)] * (values.get("volume") is UNKNOWN)
        yield from (_share(each, region, f"{id_in(each, 'name')} of {label}") for each in members(values.get("volume")))


def _inline(vm: Resource, values: Json, block: str) -> dict[str, Billed]:
    """The disks that a legacy VM creates itself, by name."""
    if values.get(block) is UNKNOWN:
        return {"": Billed(None, f"{block} of {vm.address}", unknown=_LATER)}
    own = {id_in(it, "name"): it for it in members(values.get(block)) if id_in(it, "create_option") != "attach"}
    region = as_text(values.get("location"))
    return {
        name: _disk(settings_in(each, settings.OF_LEGACY_OS_DISK), region, f"{name} of {vm.address}")
        for name, each in own.items()
    }


def _left_behind(vm: Resource) -> Iterator[Billed]:
    """A legacy VM only detaches a disk that it no longer lists, and deletes its disks only if it is told to."""
    for block, flag in (("storage_os_disk", "os_disk"), ("storage_data_disk", "data_disks")):
        if not (vm.is_deleted and vm.before.get(f"delete_{flag}_on_termination")):
            kept = _inline(vm, vm.after, block)
            yield from (each for name, each in _inline(vm, vm.before, block).items() if name not in kept)


def _disk(given: Settings, region: str | None, label: str) -> Billed:
    fields = {name: given[name] for name in _OF_A_DISK if name in given}
    if UNKNOWN in fields.values():
        return Billed(None, label, unknown=_LATER)
    disk = replace(AzureDisk(), **fields)
    # A plan that grows a disk still shows the tier that Azure chose for the old size.
    by_size = replace(disk, tier=None)
    is_raised = (disk_limits(disk).tier or "0")[1:].zfill(2) > (disk_limits(by_size).tier or "0")[1:].zfill(2)
    return billed_disk(disk if is_raised else by_size, region, label)


def _share(values: Json, region: str | None, label: str) -> Billed:
    """Only a Flexible volume pays for its throughput, which is often not known before the others exist."""
    known = {name: value for name, value in settings_in(values, settings.OF_SHARE).items() if value is not UNKNOWN}
    return billed_share(AzureShare("netapp", label, location=region, **known), label)._replace(id=None)
