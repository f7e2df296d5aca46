"""A plan by VM: which disks each has before and after it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from diskscape.core.model.azure import NONE
from diskscape.core.model.change import UNKNOWN, Settings
from diskscape.core.model.grouping import grouped
from diskscape.core.sources.parsing import Json, as_text
from diskscape.core.sources.terraform import settings
from diskscape.core.sources.terraform.attributes import (
    ATTACHMENT,
    DISK,
    IMPLICIT_DISK,
    LEGACY_VM,
    NETAPP_GROUPS,
    NETAPP_VOLUME,
    VMS,
    needed,
    stripped,
)
from diskscape.core.sources.terraform.document import checked
from diskscape.core.sources.terraform.resources import Links, Resource, id_in, members, read_resources
from diskscape.core.sources.terraform.settings import settings_in


class Attached(NamedTuple):
    """A data disk on a VM, before or after the plan."""

    by: Resource
    """An attachment, an implicit disk or a legacy VM."""
    settings: Settings
    identity: str | None
    """Equal on both sides if it is the same disk with its data. None if the plan does not tell which disk it is."""
    disks: tuple[Resource, ...] = ()
    """The managed disks of the plan that it can be."""


class PlannedShare(NamedTuple):
    by: Resource
    before: Json
    after: Json
    """Empty if the volume is destroyed."""


class TerraformPlan:
    """A VM goes by its id in lower case, and a new one by its address."""

    def __init__(self, document: object, tags: Iterable[str]) -> None:
        plan = stripped(checked(document), needed(tags))
        self.is_errored, self.is_partial = plan.get("errored") is True, plan.get("complete") is False
        self.resources = resources = read_resources(plan)
        self._links = Links(plan, resources)
        self.vms = {key_of(each): each for each in _deletions_last(resources, *VMS, LEGACY_VM)}
        self.disks = {each.id: each for each in _deletions_last(resources, DISK) if each.id}
        shares = (share for each in resources for share in _shares(each) if share.before != share.after)
        self.shares = grouped(shares, lambda share: as_text(share.before.get("volume_path")) or "")
        """The NetApp volumes that it changes, by path."""
        self._common: dict[tuple[Resource, int], Settings] = {}
        self.before, self.after = defaultdict[str, list[Attached]](list), defaultdict[str, list[Attached]](list)
        self.unplaced: list[Resource] = []
        """Attachments of which the plan does not tell the VM."""
        for each in resources:
            if each.type in (ATTACHMENT, IMPLICIT_DISK):
                self._add_attachment(each)
        for key, vm in self.vms.items():
            if vm.type == LEGACY_VM:
                self._add_inline_disks(key, vm)
        self.unplaced_disks = {
            id_in(each.after, "managed_disk_id") or id_in(each.before, "managed_disk_id") for each in self.unplaced
        }
        # Where its VM is replaced, the doubt is that host's alone.
        replaced = {key for key, vm in self.vms.items() if vm.is_deleted and vm.is_created}
        self.unplaced = [each for each in self.unplaced if id_in(each.before, "virtual_machine_id") not in replaced]

    def common_settings(self, disks: tuple[Resource, ...]) -> Settings:
        """Of a disk that may be any of these, only what they all have in common is known."""
        if disks and (key := (disks[0], len(disks))) not in self._common:
            first, *others = (settings.of_new_disk(each.after) for each in disks)
            self._common[key] = {
                name: first.get(name) if all(other.get(name) == first.get(name) for other in others) else UNKNOWN
                for name in set(first).union(*others)
            }
        return self._common[disks[0], len(disks)] if disks else {}

    @property
    def new_vms(self) -> list[Resource]:
        return [each for each in self.vms.values() if not each.before]

    @property
    def changed_vms(self) -> set[str]:
        """The ids of the existing VMs that it changes, or whose disks it does."""
        keys = {key for key, vm in self.vms.items() if vm.is_changed}
        for key, attached in (*self.before.items(), *self.after.items()):
            if any(each.by.is_changed or any(disk.is_changed for disk in each.disks) for each in attached):
                keys.add(key)
        return keys - {each.address for each in self.new_vms}

    @property
    def loose_disks(self) -> list[Resource]:
        """Changed disks that may be attached to a VM that the plan does not name."""
        named = {each.settings.get("resource_id") for attached in self.before.values() for each in attached}
        return [
            disk
            for disk in self.disks.values()
            if disk.is_changed and (disk.id not in named or settings.of_disk(disk.before).get("shared"))
        ]

    def _add_attachment(self, resource: Resource) -> None:
        if resource.before:
            self.before[id_in(resource.before, "virtual_machine_id")].append(self._attached(resource, resource.before))
        if not resource.after:
            return
        vm = id_in(resource.after, "virtual_machine_id")
        if not vm and len(found := self._links.candidates(resource, "virtual_machine_id", *VMS, LEGACY_VM)) == 1:
            vm = key_of(found[0])
        if vm:
            self.after[vm].append(self._attached(resource, resource.after))
        else:
            self.unplaced.append(resource)

    def _attached(self, resource: Resource, values: Json) -> Attached:
        if resource.type == IMPLICIT_DISK:
            is_new = values is resource.after and resource.is_created
            found = {"caching": NONE} | settings_in(values, settings.OF_IMPLICIT_DISK)
            return Attached(resource, found, resource.address + " new" * is_new)
        found = settings_in(values, settings.OF_ATTACHMENT)
        if disk_id := id_in(values, "managed_disk_id"):
            return Attached(resource, found, disk_id, self._with_id(disk_id))
        disks = self._links.candidates(resource, "managed_disk_id", DISK)
        return Attached(resource, found, f"{resource.address} new" if disks else None, disks)

    def _with_id(self, disk_id: str) -> tuple[Resource, ...]:
        return (self.disks[disk_id],) if disk_id in self.disks else ()

    def _add_inline_disks(self, key: str, vm: Resource) -> None:
        """The list also shows disks that attachments own. Its computed values go by position, so only names count."""
        owned = [each.settings.get("lun") for each in self.before[key]]
        old = {id_in(each, "name"): each for each in members(vm.before.get("storage_data_disk"))}
        is_unknown = vm.after.get("storage_data_disk") is UNKNOWN and not vm.is_created
        new = old if is_unknown else {id_in(it, "name"): it for it in members(vm.after.get("storage_data_disk"))}
        for side, blocks in ((self.before, old), (self.after, new)):
            for name, block in blocks.items():
                # To drop one of those from the list does detach it.
                if old.get(name, {}).get("lun", UNKNOWN) in owned and (name in new or vm.is_deleted):
                    continue
                found = settings_in(block, settings.OF_LEGACY_DISK)
                is_attached = id_in(block, "create_option") == "attach"
                is_new = blocks is not old and vm.is_created and not is_attached
                is_untold = blocks is not old and is_attached and found.get("resource_id") is UNKNOWN
                if blocks is not old and not is_attached:
                    found.pop("resource_id", None)
                identity = None if is_untold else name + " new" * is_new
                side[key].append(Attached(vm, found, identity, self._with_id(str(found.get("resource_id")))))


def key_of(vm: Resource) -> str:
    return vm.id or vm.address


def _deletions_last(resources: list[Resource], *types: str) -> list[Resource]:
    """Where two instances have one id, as after a wrong import, the deletion is what happens in Azure."""
    return sorted((each for each in resources if each.type in types), key=lambda each: each.is_deleted)


def _shares(resource: Resource) -> Iterator[PlannedShare]:
    after = {} if resource.is_deleted else resource.after
    if resource.type == NETAPP_VOLUME and resource.before:
        yield PlannedShare(resource, resource.before, after)
    if resource.type in NETAPP_GROUPS:
        new = {id_in(each, "name"): each for each in members(after.get("volume"))}
        unknown = {"storage_quota_in_gb": UNKNOWN} if after.get("volume") is UNKNOWN else {}
        for old in members(resource.before.get("volume")):
            yield PlannedShare(resource, old, new.get(id_in(old, "name"), unknown))
