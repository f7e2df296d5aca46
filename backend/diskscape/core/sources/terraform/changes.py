"""What a plan does to one host, as a `Change`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from diskscape.core.model.azure import AzureDisk, AzureShare, AzureVm
from diskscape.core.model.change import UNKNOWN, Change, Removal, Settings
from diskscape.core.model.gaps import Gap, GapKind
from diskscape.core.model.host import Host
from diskscape.core.model.stores import NfsShare
from diskscape.core.sources.azure.shares import MIB, MIB_PER_TIB
from diskscape.core.sources.parsing import as_text
from diskscape.core.sources.terraform import interruptions, settings
from diskscape.core.sources.terraform.attributes import IMPLICIT_DISK, LEGACY_VM
from diskscape.core.sources.terraform.interruptions import Interruption
from diskscape.core.sources.terraform.plan import Attached, PlannedShare, TerraformPlan
from diskscape.core.sources.terraform.resources import Resource, id_in, value_at
from diskscape.core.sources.terraform.settings import differing, of_disk, settings_in, tags_in

UNTOLD = GapKind(
    "link-unknown", "Apply the new disks and VMs first with -target. Then plan again, and check that plan."
)
_OUTDATED = GapKind("host-outdated", "Let the host report, or capture it again. Then check the plan again.")
_ONLY_NAMES = ("name", "resource_id")


@dataclass
class HostPlan:
    present: Change = field(default_factory=Change)
    """Terraform has just read Azure, so it knows best what its change starts from."""
    planned: Change = field(default_factory=Change)
    interruptions: list[Interruption] = field(default_factory=list)
    doubts: list[Gap] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    resources: set[Resource] = field(default_factory=set)
    """Those that were tied to this host."""

    @property
    def is_touched(self) -> bool:
        return self.planned != Change() or bool(self.interruptions or self.doubts)


def plan_for(plan: TerraformPlan, host: Host, vm_id: str | None) -> HostPlan:
    return _Reader(plan, host, vm_id or "no id").read()


def new_vm(vm: Resource) -> AzureVm:
    """All that tells which system it belongs to."""
    image = "storage_image_reference" if vm.type == LEGACY_VM else "source_image_reference"
    return AzureVm(
        name=as_text(vm.after.get("name")),
        resource_group=id_in(vm.after, "resource_group_name") or None,
        os_type="Windows" if "windows" in vm.type else None,
        tags=tags_in(vm.after),
        has_sql_image=str(value_at(vm.after, f"{image}.publisher")).lower() == "microsoftsqlserver",
    )


def plan_for_new(plan: TerraformPlan, vm: Resource) -> HostPlan:
    found, own = HostPlan(), _vm_settings(vm, vm.after)
    added = tuple(_new_disk(plan, each, found, has_guest=False) for each in plan.after.get(vm.address, ()))
    if vm.after.get("storage_data_disk") is UNKNOWN and not added:
        found.notes.append("The plan names no data disk for it.")
    # Where the code leaves the controller out, Azure takes that of the size.
    nvme = own.get("nvme") if own.get("nvme") is not UNKNOWN else None
    os_disk = {name: value for name, value in _os_settings(vm, vm.after).items() if name != "size_gib"}
    found.planned = Change(own.get("size", UNKNOWN), nvme, {None: os_disk}, added=added)
    found.resources = {vm, *(each.by for each in plan.after.get(vm.address, ()))}
    return found


def _vm_settings(vm: Resource, values: Mapping[str, Any]) -> Settings:
    return settings_in(values, settings.OF_LEGACY_VM if vm.type == LEGACY_VM else settings.OF_VM)


def _os_settings(vm: Resource, values: Mapping[str, Any]) -> Settings:
    if vm.type == LEGACY_VM:
        return settings_in(values.get("storage_os_disk"), settings.OF_LEGACY_OS_DISK)
    return settings_in(values.get("os_disk"), settings.OF_OS_DISK)


def _new_disk(plan: TerraformPlan, attached: Attached, found: HostPlan, has_guest: bool) -> Settings:
    """Which of several new disks it is matters only where its name has to tell its role."""
    is_untold = len(attached.disks) > 1 or attached.identity is None
    if is_untold and has_guest:
        found.notes.append(f"The plan does not tell which disk {attached.by.address} attaches.")
    elif is_untold:
        found.doubts.append(UNTOLD(f"the plan does not tell which disk {attached.by.address} attaches"))
    return {"lun": UNKNOWN, "caching": UNKNOWN, **plan.common_settings(attached.disks), **attached.settings}


class _Reader:
    def __init__(self, plan: TerraformPlan, host: Host, vm_id: str) -> None:
        self._plan, self._host, self._vm, self._found = plan, host, plan.vms.get(vm_id), HostPlan()
        self._old, self._new = plan.before.get(vm_id, []), list(plan.after.get(vm_id, ()))
        self._facts: dict[int | None, AzureDisk] = {
            it.lun: it.azure or AzureDisk() for it in host.disks if it.kind == "data"
        }
        self._facts[None] = host.vm.os_disk or AzureDisk()
        self._luns = {each.resource_id: lun for lun, each in self._facts.items() if each.resource_id}
        self._present: dict[int | None, dict[str, Any]] = {}
        self._planned: dict[int | None, dict[str, Any]] = {}
        self._removed: dict[int | None, Removal] = {}

    def read(self) -> HostPlan:
        found = self._found
        for old in self._old:
            self._attachment(old)
        for disk_id, lun in self._luns.items():
            if disk := self._plan.disks.get(disk_id):
                self._disk(disk, lun)
        added = [_new_disk(self._plan, each, found, self._host.has_guest) for each in self._new]
        found.resources |= {each.by for each in (*self._old, *self._new)}
        if self._vm:
            self._virtual_machine(self._vm)
        planned = {lun: each for lun, each in self._planned.items() if lun not in self._removed}
        kept = {planned.get(lun, {}).get("lun", lun) for lun in self._facts if lun not in self._removed}
        moved = [each["lun"] for each in planned.values() if isinstance(each.get("lun"), int)]
        taken = {each["lun"] for each in added if each["lun"] in kept and each["lun"] is not UNKNOWN}
        taken |= {
            lun
            for lun in moved
            if lun in self._facts and lun not in self._removed and "lun" not in planned.get(lun, {})
        }
        found.doubts += (_OUTDATED(f"the plan attaches a disk at LUN {lun}, which is in use") for lun in sorted(taken))
        added = [each for each in added if each["lun"] not in taken]
        # Two disks at one LUN would give the rules one disk's settings under the other's volume.
        for each in (each for each in planned.values() if each.get("lun") in taken):
            del each["lun"]
        found.present = replace(found.present, disks=self._present)
        found.planned = replace(found.planned, disks=planned, removed=self._removed, added=tuple(added))
        self._shares()
        return found

    def _edit(self, lun: int | None, old: Settings, new: Settings) -> Settings:
        changes = {name: value for name, value in differing(old, new).items() if name not in _ONLY_NAMES}
        known = self._facts[lun]
        present = {
            name: value
            for name, value in old.items()
            if value is not UNKNOWN and name != "lun" and (name in changes or getattr(known, name) is None)
        }
        for side, values in ((self._present, present), (self._planned, changes)):
            if values:
                side.setdefault(lun, {}).update(values)
        return changes

    def _attachment(self, old: Attached) -> None:
        found, disk_id = self._found, old.settings.get("resource_id")
        new = next((each for each in self._new if each.identity == old.identity), None)
        lun = self._luns.get(disk_id or "", old.settings.get("lun"))
        if new:
            self._new.remove(new)
        is_changed = (
            not new
            or new.by.is_created
            or differing(old.settings, new.settings)
            or any(it.is_changed for it in old.disks)
        )
        if lun is None or lun not in self._facts:
            if is_changed:
                found.doubts.append(_OUTDATED(f"the host is not known to have the disk of {old.by.address}"))
            return
        if disk_id and disk_id not in self._luns:
            self._luns[disk_id] = lun
            if is_changed and self._facts[lun].resource_id:
                found.doubts.append(_OUTDATED(f"the plan and the host have different disks at LUN {lun}"))
        vm_stays = not (self._vm and self._vm.is_deleted)
        if new:
            changes = self._edit(lun, old.settings, new.settings)
            if vm_stays:
                found.interruptions += interruptions.of_attachment(new.by, lun, changes)
        elif self._may_come_back(old):
            if vm_stays:
                found.interruptions.append(Interruption("detaches-disk", old.by.address, (), lun))
            found.doubts.append(UNTOLD(f"the plan does not tell whether the disk at LUN {lun} is attached again"))
        else:
            deletes = old.by.is_deleted and old.by.before.get("delete_data_disks_on_termination") is True
            self._removed[lun] = "destroyed" if deletes or old.by.type == IMPLICIT_DISK else "detached"

    def _may_come_back(self, old: Attached) -> bool:
        if any(each.is_deleted for each in old.disks) or old.by.type == IMPLICIT_DISK:
            return False
        lun = old.settings.get("lun")
        if untold := next((it for it in self._new if it.identity is None and it.settings.get("lun") == lun), None):
            self._new.remove(untold)
            return True
        return old.identity in self._plan.unplaced_disks

    def _disk(self, disk: Resource, lun: int | None) -> None:
        self._found.resources.add(disk)
        if disk.is_deleted:
            self._removed[lun] = "destroyed"
        else:
            self._edit(lun, of_disk(disk.before), settings.of_updated_disk(disk.before, disk.after))
            self._found.interruptions += interruptions.of_disk(disk, lun)

    def _virtual_machine(self, vm: Resource) -> None:
        found = self._found
        found.resources.add(vm)
        found.interruptions[:0] = interruptions.of_vm(vm)
        if vm.is_deleted:
            named = {self._luns.get(it.settings.get("resource_id", ""), it.settings.get("lun")) for it in self._old}
            # A new VM gets only the disks that the plan attaches to it.
            gone = (lun for lun in self._facts if not (vm.is_created and lun in named))
            for lun in gone:
                self._removed.setdefault(lun, "destroyed" if lun is None else "detached")
        else:
            self._edit(None, _os_settings(vm, vm.before), _os_settings(vm, vm.after))
        if vm.after.get("storage_data_disk") is UNKNOWN and not vm.is_created:
            found.doubts.append(UNTOLD(f"the data disks of {vm.address} are known only after apply"))
        if vm.after:
            old = _vm_settings(vm, vm.before)
            changes = differing(old, _vm_settings(vm, vm.after))
            if "size" in changes and isinstance(old.get("size"), str):
                found.present = Change(old["size"])
            found.planned = Change(changes.get("size"), changes.get("nvme"))

    def _shares(self) -> None:
        found, present, planned, destroyed = self._found, {}, {}, set()
        for share in {each for volume in self._host.volumes for each in volume.shares}:
            for each in (each for each in self._plan.shares.get(share.path.split("/")[1], ()) if _is_same(each, share)):
                found.resources.add(each.by)
                old = settings_in(each.before, settings.OF_SHARE)
                if not each.after:
                    destroyed.add(share.export)
                elif changes := differing(old, settings_in(each.after, settings.OF_SHARE)):
                    known = share.azure or AzureShare("netapp", "")
                    present[share.export] = {it: old[it] for it in old if it in changes or not getattr(known, it)}
                    planned[share.export] = dict(_speed(replace(known, **present[share.export]), changes)) | changes
        found.present = replace(found.present, shares=present)
        found.planned = replace(found.planned, shares=planned, destroyed_shares=frozenset(destroyed))


def _is_same(planned: PlannedShare, share: NfsShare) -> bool:
    if share.azure and share.azure.resource_id == id_in(planned.before, "id"):
        return True
    addresses = planned.before.get("mount_ip_addresses")
    is_untied = not (share.azure and share.azure.resource_id)
    return is_untied and isinstance(addresses, list) and share.address in addresses


def _speed(old: AzureShare, changes: Settings) -> Iterator[tuple[str, Any]]:
    """With automatic QoS the speed follows the size and the level, while the plan still shows the old one."""

    def automatic(level: object, size: object) -> int | None:
        rate = MIB_PER_TIB.get(str(level).lower())
        return round(rate * size / MIB) if rate and isinstance(size, int) else None

    by_size = automatic(old.service_level, old.size_bytes)
    fits = by_size and abs(by_size - (old.bytes_per_s or by_size)) <= by_size / 100
    if old.qos == "auto" or (old.qos is None and fits):
        new = automatic(changes.get("service_level", old.service_level), changes.get("size_bytes", old.size_bytes))
        yield "bytes_per_s", new or UNKNOWN
