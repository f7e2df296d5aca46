"""Each migration as a change to a host: what it would open, and its steps in order."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from diskscape.core.change.applying import changed
from diskscape.core.change.effect import effect_of
from diskscape.core.fixes.commands import az_commands, az_disk, az_vm
from diskscape.core.limits.tables import vm_sizes
from diskscape.core.limits.vm import known_controllers, lacks_temporary_disk, vm_limits
from diskscape.core.model.azure import NONE, AzureVm
from diskscape.core.model.change import Change
from diskscape.core.model.gaps import Gap
from diskscape.core.model.host import Host
from diskscape.core.model.outcome import DiskChange, Downtime
from diskscape.core.model.stores import Disk, ManagedDisk
from diskscape.core.model.wording import name_areas, name_disks, name_some, name_type
from diskscape.core.performance.layout import PREMIUM_V2
from diskscape.core.readiness.speeds import Speed, speed_for
from diskscape.core.readiness.verdicts import State, Verdict, nvme_verdict, premium_v2_verdicts, worst
from diskscape.core.rules.support.context import Context
from diskscape.core.rules.support.inputs import RuleInput

_CAPACITY = "Azure has capacity for the VM. A deallocated VM gives up its place, so reserve the capacity first."
_CHECKS_FOR_V2 = (
    "The region and the zone offer Premium SSD v2.",
    "Azure Site Recovery is turned off for the VM.",
    "If Azure Backup protects the VM, it uses the Enhanced policy.",
    "No disk has changed its type twice today, and at most 50 disks of the subscription are converted at once.",
    _CAPACITY,
)
_CHECKS_FOR_NVME = (
    "SAP certifies the new size for your product, and the region and your quota offer it with NVMe.",
    "Your backup and Azure Site Recovery support VMs with NVMe.",
    "No script, and no raw device or disk string of the database, names a SCSI path.",
    _CAPACITY,
)
_TERRAFORM = "If Terraform manages the VM, put the same values into its code. The next apply undoes any other change."


@dataclass(frozen=True)
class Step:
    text: str
    in_downtime: bool = False
    command: str | None = None


@dataclass(frozen=True)
class Conversion:
    """Of volumes that share disks."""

    verdict: Verdict
    holds: str
    disks: str
    settings: list[str]
    """What Premium SSD v2 cannot have, and the commands turn off."""
    speed: Speed | None


@dataclass(frozen=True)
class Migration:
    state: State
    opens: list[str]
    """The warnings and critical findings that it would open or worsen."""
    steps: list[Step]
    to_check: list[str]
    """Conditions that Diskscape cannot see."""


@dataclass(frozen=True)
class ToPremiumV2(Migration):
    volumes: list[Conversion]


@dataclass(frozen=True)
class ToNvme(Migration):
    verdict: Verdict
    size: str | None
    """A size with NVMe and no fewer cores, memory and data disks, if Diskscape knows one."""


def to_premium_v2(inputs: RuleInput, doubts: Sequence[Gap] = ()) -> tuple[ToPremiumV2, Host]:
    """With the host as it would be. The change and its steps leave out the volumes that are blocked."""
    host, volumes, speeds = inputs.host, [], dict[Disk, Speed]()
    for use, verdict in premium_v2_verdicts(host, doubts):
        speed = None if verdict.state == "done" else speed_for(inputs, use)
        holds = name_areas(area for volume in use.volumes for area in volume.areas)
        types = ", ".join(dict.fromkeys(name_type(disk.storage_type) for disk in use.disks if disk.storage_type))
        disks = ": ".join(filter(None, [name_disks(use.disks), types]))
        volumes.append(Conversion(verdict, holds, disks, list(_settings(use.disks)), speed))
        if speed and verdict.state != "blocked":
            speeds |= dict.fromkeys(use.disks, speed)
    state = worst(each.verdict for each in volumes)
    if not speeds:
        return ToPremiumV2(state, [], [], [], volumes), host
    plain = {"storage_type": PREMIUM_V2, "caching": NONE, "write_accelerator": False}
    change = Change(disks={disk.lun: plain | {"iops": it.iops, "mbps": it.mbps} for disk, it in speeds.items()})
    steps = list(_steps_to_v2(host, [each.verdict for each in volumes], speeds))
    plan = ToPremiumV2(state, _opens(inputs, change), steps, list(_CHECKS_FOR_V2), volumes)
    return plan, changed(host, change, inputs.policy)


def to_nvme(inputs: RuleInput, doubts: Sequence[Gap] = ()) -> ToNvme:
    host = inputs.host
    if (verdict := nvme_verdict(host, doubts)).state == "done":
        return ToNvme("done", [], [], [], verdict, None)
    size = _size_with_nvme(inputs)
    opens = _opens(inputs, Change(size=size, nvme=True)) if size else []
    return ToNvme(
        verdict.state, opens, list(_steps_to_nvme(host, verdict, size)), list(_CHECKS_FOR_NVME), verdict, size
    )


def _opens(inputs: RuleInput, change: Change) -> list[str]:
    # Rules that compare reports would take the planned host for a reported one.
    shifts = effect_of(replace(inputs, context=Context(inputs.now)), change).opens
    return [
        f"{each.outcome.subject.volume or 'The host'}: {each.fault.summary}. Expected: {each.fault.expected}."
        for each in shifts
        if each.fault.severity != "info"
    ]


def _settings(disks: Sequence[Disk]) -> Iterator[str]:
    if cached := [disk for disk in disks if disk.kind == "data" and disk.caching not in (None, NONE)]:
        yield f"The host cache of {name_disks(cached)} must be turned off. Reads that it answers then reach the disk."
    if accelerated := [disk for disk in disks if disk.accelerated]:
        yield f"Write Accelerator on {name_disks(accelerated)} must be turned off. Premium SSD v2 does not need it."


def _size_with_nvme(inputs: RuleInput) -> str | None:
    """The present size if it takes NVMe, and else its successor in the D or E family."""
    size, limits = inputs.host.vm.size or "", inputs.limits
    if "NVMe" in known_controllers(size):
        return size if re.fullmatch(r"[\w-]+", size) else None
    if not (found := re.fullmatch(r"standard_([de])(\d+)(a?)[a-z]*_v[345]", size.lower())):
        return None
    family, cores, maker = found.groups()
    # A temporary disk costs more, and Windows cannot be resized to gain or lose one.
    for kind in ("s", "ds") if lacks_temporary_disk(size) else ("ds", "s"):
        name = f"standard_{family}{cores}{maker}{kind}_v6"
        new = vm_limits(AzureVm(size=name), nvme=True)
        has_slots = (new.max_data_disks or 0) >= len(inputs.host.vm.data_disks or ())
        if has_slots and limits.memory_gib and (new.memory_gib or 0) >= limits.memory_gib:
            return vm_sizes()[name][0]["name"]
    return None


def _around(host: Host, in_azure: Step, before: Iterable[Step], after: Iterable[Step]) -> Iterator[Step]:
    yield from before
    if unsaved := [each.key for each in host.on_temporary_disk]:
        yield Step(f"Move {name_some(unsaved)} off the temporary disk. Deallocating the VM destroys what is there.")
    systems = f" of {', '.join(host.sids)}" if host.sids else ""
    yield Step(
        f"If this host is in a cluster, put the cluster in maintenance. Stop SAP and any database{systems}.", True
    )
    yield in_azure
    yield Step("Check that every file system is mounted. Start what you stopped, and end any maintenance.", True)
    yield from after
    yield Step(_TERRAFORM)


def _steps_to_v2(host: Host, verdicts: list[Verdict], speeds: dict[Disk, Speed]) -> Iterator[Step]:
    before = []
    if blocked := [each.subject for each in verdicts if each.state == "blocked"]:
        before.append(Step(f"These steps leave out what is blocked: {name_some(blocked)}."))
    if any(each.state == "unknown" for each in verdicts):
        before.append(Step("First find out what is not known. Azure may refuse a disk when the VM is already stopped."))
    before.append(Step("Take a backup, and a snapshot of each disk. The only way back is through a snapshot."))
    plain = tuple(DiskChange(disk, NONE, False) for disk in speeds if disk.caching != NONE or disk.accelerated)
    updates = [
        f"az disk update {az_disk(host.vm, disk)} \\\n  --sku {PREMIUM_V2} "
        f"--disk-iops-read-write {speed.iops} --disk-mbps-read-write {speed.mbps}"
        for disk, speed in speeds.items()
    ]
    convert = Step(
        "Run these commands. They deallocate the VM, "
        + "turn off the host cache and Write Accelerator, " * bool(plain)
        + "convert the disks and start the VM.",
        True,
        az_commands(host.vm, Downtime(disks=plain), updates),
    )
    progress = "\n".join(f"az disk show {az_disk(host.vm, disk)} --query completionPercent" for disk in speeds)
    after = [
        Step(
            "The disks are slower until Azure has copied them in the background. This shows the percentage:",
            command=progress,
        ),
        Step("If the database has a replica on another host, convert that host in the same way."),
    ]
    return _around(host, convert, before, after)


def _steps_to_nvme(host: Host, verdict: Verdict, size: str | None) -> Iterator[Step]:
    before = []
    if verdict.state != "ready":
        before.append(Step("Fix each obstacle, and find out what is not known. Go on when this page says Ready."))
    if not size:
        before.append(Step("Choose a size that takes NVMe, and put it in place of NEW_SIZE below."))
    before.append(Step("Take a backup of the VM. The change leaves the data alone, and can be reversed."))
    os_disk = az_disk(host.vm, ManagedDisk(None, "os", azure=host.vm.os_disk))
    updates = [
        f"az disk update {os_disk} \\\n  --set 'supportedCapabilities.diskControllerTypes=SCSI, NVMe'",
        f"az vm update {az_vm(host.vm)} \\\n  --size {size or 'NEW_SIZE'} --disk-controller-type NVMe",
    ]
    text = "Run these commands. They deallocate the VM, change its size and its controller, and start it."
    after = []
    if host.vm.has_resource_disk or any(disk.kind == "resource" for disk in host.disks):
        after.append(Step("A temporary disk now comes unformatted. Set up swap and /mnt again if they were on it."))
    return _around(host, Step(text, True, az_commands(host.vm, Downtime(), updates)), before, after)
