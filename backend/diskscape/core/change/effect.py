"""Evaluates a host before and after a change, and says what the change does to it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from diskscape.core.assemble.build import from_azure_alone
from diskscape.core.change.applying import changed, is_resize
from diskscape.core.change.obstacles import obstacles
from diskscape.core.change.to_nvme import is_switch, unmet_for_nvme
from diskscape.core.evaluate import Judgement, completed
from diskscape.core.limits.vm import known_controllers
from diskscape.core.model import gaps
from diskscape.core.model.areas import DATA_AND_LOG
from diskscape.core.model.azure import READ_WRITE, AzureDisk, AzureVm
from diskscape.core.model.change import UNKNOWN, Change, Removal, Settings
from diskscape.core.model.gaps import Gap, GapKind
from diskscape.core.model.host import Host
from diskscape.core.model.levels import SEVERITY_RANK, Severity
from diskscape.core.model.outcome import Fault, Outcome, Subject
from diskscape.core.model.stores import ManagedDisk, NfsShare
from diskscape.core.model.volumes import Volume
from diskscape.core.policy.model import HostPolicy
from diskscape.core.rules.support.context import Context
from diskscape.core.rules.support.inputs import RuleInput

AFTER_APPLY = GapKind("known-after-apply", "Give it a fixed value, or first apply what it depends on.")
_ANOTHER_SYSTEM = GapKind("guest-changes", "Try the change on a copy of the VM, and check that copy.")
_CONTENT_UNKNOWN = GapKind("content-unknown", "Make sure on the host that nothing on it is still needed.")
_OF_LIMITS = (gaps.VM_LIMIT_UNKNOWN.code, gaps.DISK_LIMIT_UNKNOWN.code, gaps.SHARE_SPEED_UNKNOWN.code)
_SETTING_NAMES = {
    "lun": "LUN",
    "caching": "cache setting",
    "write_accelerator": "Write Accelerator setting",
    "storage_type": "type",
    "size_gib": "size",
    "size_bytes": "size",
    "tier": "performance tier",
    "iops": "IOPS limit",
    "mbps": "throughput",
    "bytes_per_s": "throughput",
    "shared": "sharing",
    "bursting": "bursting",
}
# Until a disk is part of a volume, no rule asks for its type, size or speed.
_OF_A_SPARE_DISK = ("lun", "caching", "write_accelerator")


class Shift(NamedTuple):
    """A finding that a change opens, worsens or fixes."""

    rule: str
    outcome: Outcome
    fault: Fault
    was: Severity | None = None
    """Set if it gets worse."""


class Loss(NamedTuple):
    """A store that holds data, or may, and that the host loses."""

    store: ManagedDisk | NfsShare
    how: Removal
    volumes: tuple[Volume, ...]


def applied(inputs: RuleInput, change: Change) -> RuleInput:
    return replace(inputs, host=changed(inputs.host, change, inputs.policy))


def effect_of(inputs: RuleInput, change: Change) -> "Effect":
    return Effect(completed(Judgement(inputs, {})), change, completed(Judgement(applied(inputs, change), {})))


def empty_vm(vm: AzureVm, now: datetime, policy: HostPolicy) -> RuleInput:
    """What a new VM starts from. The change gives it its size and its disks."""
    host = from_azure_alone(replace(vm, os_disk=AzureDisk(), data_disks=()), now, policy)
    return RuleInput(host, Context(now), policy)


@dataclass(frozen=True)
class Effect:
    before: Judgement
    change: Change
    after: Judgement

    @property
    def host(self) -> Host:
        """As the change leaves it."""
        return self.after.host

    @cached_property
    def opens(self) -> list[Shift]:
        """With those that it worsens."""
        found = []
        for rule, outcome in self.after:
            old = self._earlier.get((rule, outcome.subject.key))
            was = old.fault if old else None
            if outcome.fault and (was is None or self._is_worse(outcome.subject, was, outcome.fault)):
                found.append(Shift(rule, outcome, outcome.fault, was.severity if was else None))
        return found

    @cached_property
    def fixes(self) -> list[Shift]:
        """Only a pass fixes a finding, and not on a store that is lost or has a value that is not known."""
        change = self.change
        luns = {*change.removed, *(lun for lun, each in change.disks.items() if UNKNOWN in each.values())}
        exports = {*change.destroyed_shares, *(key for key, each in change.shares.items() if UNKNOWN in each.values())}
        doubted = {
            volume.key
            for volume in self.before.host.volumes
            if any(isinstance(disk, ManagedDisk) and disk.lun in luns for disk in volume.disks)
            or any(share.export in exports for share in volume.shares)
        }
        passes = ((rule, each.subject.key) for rule, each in self.after if each.result == "passed")
        return [
            Shift(key[0], old, old.fault)
            for key in passes
            if (old := self._earlier.get(key)) and old.fault and old.subject.volume not in doubted
            if not any(isinstance(disk, ManagedDisk) and disk.lun in luns for disk in old.fault.disks)
        ]

    @cached_property
    def losses(self) -> list[Loss]:
        host, change = self.before.host, self.change
        found = []
        for disk in (each for each in host.disks if isinstance(each, ManagedDisk) and each.lun in change.removed):
            volumes = tuple(volume for volume in host.volumes if disk in volume.disks)
            is_seen_blank = disk.device and not (disk.content or host.contents_gap or host.mounts_gap)
            if volumes or not is_seen_blank or (disk.azure and disk.azure.shared):
                found.append(Loss(disk, change.removed[disk.lun], volumes))
        for export in sorted(change.destroyed_shares):
            volumes = tuple(each for each in host.volumes if any(share.export == export for share in each.shares))
            found.append(Loss(volumes[0].shares[0], "destroyed", volumes))
        return found

    @cached_property
    def obstacles(self) -> list[str]:
        return obstacles(self.before.inputs, self.change, self.after.inputs)

    @cached_property
    def unknown(self) -> list[Gap]:
        """Why the change may open more than `opens` shows."""
        # A rule that lacks such a value would only say the same again.
        values = list(self._unknown_values()) or list(self._unknown_limits())
        return list(dict.fromkeys([*values, *self._unseen()]))

    @cached_property
    def unknown_of_controller(self) -> list[Gap]:
        host, found = self.before.host, []
        takes_nvme = "NVMe" in known_controllers(self.host.vm.size or "")
        if switches := is_switch(host, self.host):
            found += [each.given(host.lacking) for each in unmet_for_nvme(host) if isinstance(each, Gap)]
        if host.has_guest and host.nvme and not self.host.nvme:
            found.append(_ANOTHER_SYSTEM("it is not known whether Linux starts and finds its disks on SCSI"))
        elif (switches or (host.nvme and is_resize(host, self.change))) and not takes_nvme:
            found.append(_ANOTHER_SYSTEM("it is not known whether the size takes NVMe disks"))
        return found

    @cached_property
    def not_evaluated(self) -> list[tuple[str, Outcome]]:
        """Where a rule knew the limits of a volume, and no longer does."""
        return [
            (rule, outcome)
            for rule, outcome in self.after
            if outcome.gap and outcome.gap.code in _OF_LIMITS and outcome.subject.volume
            if (old := self._earlier.get((rule, outcome.subject.key))) and not old.gap
        ]

    @cached_property
    def _earlier(self) -> dict[tuple[str, str], Outcome]:
        """By the identity that each has afterwards."""
        moved = {Subject.of_lun(lun).key: Subject.of_lun(self.change.lun_after(lun)).key for lun in self.change.disks}
        return {(rule, moved.get(each.subject.key, each.subject.key)): each for rule, each in self.before}

    @cached_property
    def _may_hold_database(self) -> bool:
        """Not so an application server that has reported, or a new VM with no sign of SAP."""
        host = self.before.host
        is_unclear = self.before.essential_gaps if host.has_guest else host.sign or host.vm.size
        return bool(is_unclear) or any(volume.areas_with(*DATA_AND_LOG) for volume in self.host.volumes)

    def _is_worse(self, subject: Subject, old: Fault, new: Fault) -> bool:
        if rise := SEVERITY_RANK[new.severity] - SEVERITY_RANK[old.severity]:
            return rise > 0
        earlier = {self.change.lun_after(disk.lun): disk for disk in old.disks}
        edited = {self.change.lun_after(lun) for lun in self.change.disks}
        if any(disk.lun in edited and disk.lun not in earlier for disk in new.disks):
            return True
        gains_write_cache = any(
            disk.caching == READ_WRITE and disk.lun in earlier and earlier[disk.lun].caching != READ_WRITE
            for disk in new.disks
        )
        return new.observed != old.observed and (gains_write_cache or self._is_slower(subject.volume))

    def _is_slower(self, key: str | None) -> bool:
        old, new = (
            next((side.inputs.ceiling(each) for each in side.host.volumes if each.key == key), None)
            for side in (self.before, self.after)
        )
        bounds = zip(old.bounds, new.bounds, strict=True) if old and new else ()
        return any(then.at_most and now.at_most and now.at_most < then.at_most for then, now in bounds)

    def _unknown_values(self) -> Iterator[Gap]:
        change = self.change
        if change.size is UNKNOWN:
            yield AFTER_APPLY("the VM's size is known only after apply", "size")
        if change.nvme is UNKNOWN:
            yield AFTER_APPLY("the VM's disk controller is known only after apply", "controller")
        for lun, settings in change.disks.items():
            yield from _unknown_in(settings, "the OS disk" if lun is None else f"LUN {lun}")
        for settings in change.added:
            is_spare = self.host.has_guest or not self._may_hold_database
            needed = {name: settings.get(name) for name in _OF_A_SPARE_DISK} if is_spare else settings
            lun = settings.get("lun")
            yield from _unknown_in(needed, f"the new disk at LUN {lun}" if isinstance(lun, int) else "a new disk")
        for export, settings in change.shares.items():
            yield from _unknown_in(settings, export)

    def _unknown_limits(self) -> Iterator[Gap]:
        """Microsoft leaves out some limits of many sizes, so those count only where a host's status needs them."""
        is_new_size = is_resize(self.before.host, self.change)
        if is_new_size and self._may_hold_database and not self.after.inputs.limits.origins:
            yield self.after.inputs.limits.unknown("the disk limit")
        else:
            yield from filter(None, (outcome.essential_gap for _, outcome in self.not_evaluated))

    def _unseen(self) -> Iterator[Gap]:
        """What the evidence cannot show of the stores that the change touches."""
        host, change = self.before.host, self.change
        yield from self.unknown_of_controller
        if host.has_guest and host.mounts_gap:
            yield host.mounts_gap.so("it is not known what the disks hold")
        is_whole_vm = is_resize(host, change)
        for disk in (each for each in host.disks if isinstance(each, ManagedDisk)):
            if disk.lun in change.removed or not (is_whole_vm or disk.lun in change.disks):
                continue
            if gap := host.gap_of(disk):
                yield gap
            elif host.has_guest and disk.device is None:
                yield gaps.DISK_UNMAPPED(f"no device of the host is known to be {disk.label}", disk.key)
            elif disk.content and not host.areas_on([disk]):
                yield from (gap for subject, gap in self.before.essential_gaps if not subject.volume and host.has_guest)
        alarmed = {each.outcome.subject.volume for each in self.opens if each.fault.severity != "info"}
        for store, how, volumes in self.losses:
            if not any(volume.key in alarmed and volume.areas for volume in volumes):
                yield _CONTENT_UNKNOWN(f"{store.label} is {how}, and it is not known whether SAP needs what it holds")


def _unknown_in(settings: Settings, store: str) -> Iterator[Gap]:
    for field, name in _SETTING_NAMES.items():
        if settings.get(field) is UNKNOWN:
            yield AFTER_APPLY(f"the {name} of {store} is known only after apply", f"{store} {field}")
